"""What extensions' functions ask of their arguments, and the functions that no row of a table can describe."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import IN, REFERENCE, Overload
from shadeloom.glsl.check.builtin_calls import call_builtin, check_first_argument
from shadeloom.glsl.check.constructors import has_invalid
from shadeloom.glsl.check.conversions import constant_integer, convert, read
from shadeloom.glsl.check.overloads import Candidate, best_of
from shadeloom.glsl.check.writing import check_writable
from shadeloom.glsl.extended.functions import all_overloads
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.tree import Assign, BuiltinCall, Expr, Index, Invalid, Literal, Name, Sequence, variable_of
from shadeloom.glsl.unit import Unit
from shadeloom.ir import features, ops
from shadeloom.ir.module import default_of
from shadeloom.ir.op import Op
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    BF16,
    HAS_NARROW,
    I32,
    I64,
    U32,
    U64,
    VOID,
    Array,
    CooperativeMatrix,
    Kind,
    Type,
    Value,
    cooperative_matrix,
    vector,
)
from shadeloom.types.decorations import UNSET

_ORDERINGS: Final = ops.ACQUIRE | ops.RELEASE | ops.ACQUIRE_RELEASE
_ACQUIRING: Final = ops.ACQUIRE | ops.ACQUIRE_RELEASE
_RELEASING: Final = ops.RELEASE | ops.ACQUIRE_RELEASE
_SEMANTICS: Final = _ORDERINGS | ops.MAKE_AVAILABLE | ops.MAKE_VISIBLE | ops.VOLATILE_ATOMIC
_STORAGES: Final = ops.BUFFER_MEMORY | ops.WORKGROUP_MEMORY | ops.IMAGE_MEMORY | ops.OUTPUT_MEMORY
_ORDERED_CALLS: Final = gate("KHR_memory_scope_semantics")
_VOTES: Final = (ops.VOTE_ALL, ops.VOTE_ANY, ops.VOTE_EQUAL)
_PAYLOADS: Final = {
    ops.TRACE_RAY: (Storage.RAY_PAYLOAD, Storage.INCOMING_RAY_PAYLOAD),
    ops.EXECUTE_CALLABLE: (Storage.CALLABLE_DATA, Storage.INCOMING_CALLABLE_DATA),
}
_MATRIX_OPERANDS: Final = 0x1F


def call_of_op(name: Token, op: Op, result: Type, args: list[Expr], literals: tuple[int, ...] = ()) -> BuiltinCall:
    """A call that is one op on the values of its arguments, whatever their types."""
    overload = Overload(name.text, result, [arg.type for arg in args], [IN] * len(args), gate(""))
    overload.op, overload.literals = op, literals
    return BuiltinCall(overload, name.pos, NO_PRECISION, args)


def check_call(unit: Unit, call: BuiltinCall) -> Expr:
    """Of an overload from the extended table."""
    overload = call.overload
    op = overload.op
    given = dict(zip(overload.roles, call.args, strict=True))
    if op is not None and op.feature == features.SUBGROUPS:
        _check_subgroup_call(unit, call, given)
    elif op in _VOTES:
        unit.needs.setdefault("GroupNonUniformVote", call.pos)
    elif op is ops.DOT and overload.result is BF16:
        unit.needs.setdefault("BFloat16DotProductKHR", call.pos)
    elif op is ops.BEGIN_INTERLOCK or op is ops.END_INTERLOCK:
        _check_interlock(unit, call.pos, op)
    elif op is ops.SET_MESH_OUTPUTS:
        _check_mesh_counts(unit, call)
    elif op in _PAYLOADS:
        return _with_payload(unit, call)
    elif "scope" in given:
        _check_ordering(unit, call)
    if "committed" in given and not _is_plain_constant(given["committed"]):
        unit.error(
            "not-constant",
            given["committed"].pos,
            f"'{overload.name}' must be told by a constant which intersection is meant",
        )
    if op is not None and op.feature == features.RAY_QUERIES:
        return call
    return check_first_argument(unit, call)


def _is_plain_constant(expr: Expr) -> bool:
    return isinstance(expr, Literal) and isinstance(expr.value, Constant)


def _check_subgroup_call(unit: Unit, call: BuiltinCall, given: dict[str, Expr]) -> None:
    name = call.overload.name
    type = call.args[0].type if call.args else VOID
    if type.contents & HAS_NARROW or type.scalar in (I64, U64):
        needed = gate("EXT_shader_subgroup_extended_types_" + type.scalar.name.removeprefix("u").removesuffix("_t"))
        unit.language.require(needed, call.pos, f"'{name}' on '{type.name}'")
    cluster = given.get("cluster")
    size = default_of(cluster.value) if isinstance(cluster, Literal) else None
    if cluster is not None and size is None:
        unit.error("not-constant", cluster.pos, f"the size of a cluster in '{name}' must be a constant expression")
    elif cluster is not None and size is not None and size.integer.bit_count() != 1:
        unit.error("out-of-range", cluster.pos, f"the size of a cluster must be a power of 2, but is {size.integer}")


def _check_interlock(unit: Unit, pos: int, op: Op) -> None:
    body = unit.body
    if body is None or body.function.name != "main":
        unit.error("control-flow", pos, "an interlock can begin and end only in main")
    elif body.loops or body.switches or body.branches or body.has_return:
        unit.error("control-flow", pos, "an interlock cannot begin or end inside control flow, or after a return")
    elif unit.interlocks != ([] if op is ops.BEGIN_INTERLOCK else [ops.BEGIN_INTERLOCK]):
        unit.error("control-flow", pos, "an interlock must begin once, and then end once")
    unit.interlocks.append(op)


def _check_mesh_counts(unit: Unit, call: BuiltinCall) -> None:
    for count, group in zip(call.args, ("max_vertices", "max_primitives"), strict=True):
        limit = unit.settings.get((Storage.OUT, group))
        if limit is not None and isinstance(count, Literal) and isinstance(count.value, Constant):
            if count.value.integer > limit.value:
                unit.error("out-of-range", count.pos, f"this is more than '{group}', which is {limit.value}")


def _with_payload(unit: Unit, call: BuiltinCall) -> Expr:
    """The last argument is a location, and stands for the variable that has it."""
    overload = call.overload
    storages = _PAYLOADS[overload.main_op]
    last = call.args.pop()
    location = constant_integer(unit, last, "the location of the payload")
    if location is None:
        return Invalid(call.pos)
    for symbol in unit.globals:
        if symbol.storage in storages and symbol.decorated().location == location != UNSET:
            symbol.is_used = True
            by_pointer = overload.with_types(VOID, [*overload.params[:-1], symbol.type], overload.gate)
            by_pointer.directions = [*overload.directions[:-1], REFERENCE]
            return BuiltinCall(by_pointer, call.pos, NO_PRECISION, [*call.args, Name(symbol, last.pos)])
    return unit.invalid("location", last.pos, f"no '{storages[0]}' or '{storages[1]}' has the location {location}")


def _check_ordering(unit: Unit, call: BuiltinCall) -> None:
    overload = call.overload
    unit.language.require(_ORDERED_CALLS, call.pos, f"'{overload.name}' with a scope")
    numbers: dict[str, list[int]] = {"scope": [], "storage": [], "semantics": []}
    for role, arg in zip(overload.roles, call.args, strict=True):
        if role in numbers:
            number = constant_integer(unit, arg, f"the {role} of '{overload.name}'")
            if number is None:
                return
            numbers[role].append(number)
    problem = _ordering_problem(overload.main_op, numbers["scope"], numbers["storage"], numbers["semantics"])
    if problem:
        unit.error("operands", call.pos, f"'{overload.name}' {problem}")


def _ordering_problem(op: Op, scopes: list[int], storages: list[int], all_semantics: list[int]) -> str:
    semantics, unequal = all_semantics[0], all_semantics[-1]
    is_barrier = not op.name.startswith("atomic_")
    rules = [
        (not all(ops.SCOPE_DEVICE <= scope <= ops.SCOPE_SHADER_CALL for scope in scopes), "knows no such scope"),
        (any(storage & ~_STORAGES for storage in storages), "knows no such storage semantics"),
        (any(each & ~_SEMANTICS for each in all_semantics), "knows no such semantics"),
        (any((each & _ORDERINGS).bit_count() > 1 for each in all_semantics), "takes one of acquire, release and both"),
        (op is ops.ATOMIC_STORE and semantics & _ACQUIRING, "cannot acquire"),
        (op is ops.ATOMIC_LOAD and semantics & _RELEASING, "cannot release"),
        (op is ops.MEMORY_BARRIER and not semantics & _ORDERINGS, "must acquire or release"),
        (op is ops.BARRIER_ARRIVE and storages[0] and semantics & _ORDERINGS != ops.RELEASE, "takes only release"),
        (op is ops.BARRIER_WAIT and storages[0] and semantics & _ORDERINGS != ops.ACQUIRE, "takes only acquire"),
        (is_barrier and semantics and not storages[0], "needs storage semantics, to say which memory it orders"),
        (is_barrier and semantics & ops.VOLATILE_ATOMIC, "cannot be volatile"),
        (len(all_semantics) > 1 and unequal & _RELEASING, "cannot release when the values differ"),
        ((semantics ^ unequal) & ops.VOLATILE_ATOMIC, "must be volatile in both outcomes or in neither"),
        (
            any(each & ops.MAKE_AVAILABLE and not each & _RELEASING for each in all_semantics),
            "makes available only if it releases",
        ),
        (
            any(each & ops.MAKE_VISIBLE and not each & _ACQUIRING for each in all_semantics),
            "makes visible only if it acquires",
        ),
    ]
    return next((problem for is_broken, problem in rules if is_broken), "")


def call_generic(unit: Unit, name: Token, args: list[Expr]) -> Expr | None:
    """A built-in function on cooperative matrices or long vectors. None if it is no such call."""
    if name.text in ("coopMatLoad", "coopMatStore") and unit.language.enabled("GL_KHR_cooperative_matrix"):
        return _load_or_store(unit, name, args)
    if name.text == "coopMatMulAdd" and unit.language.enabled("GL_KHR_cooperative_matrix"):
        return _multiply_add(unit, name, args)
    if name.text == "saturatedConvertEXT" and len(args) == 2:
        target, source = args[0].type, args[1].type
        if isinstance(target, CooperativeMatrix) and isinstance(source, CooperativeMatrix):
            return _saturate_matrix(unit, name, args, target, source)
    if len(args) == 1 and isinstance(args[0].type, CooperativeMatrix):
        return _bitcast_matrix(unit, name, args[0], args[0].type)
    if any(arg.type.is_vector and arg.type.rows > 4 for arg in args):
        return _on_long_vectors(unit, name, args)
    return None


def _load_or_store(unit: Unit, name: Token, args: list[Expr]) -> Expr:
    """The arguments are the matrix, an array, the index of an element, a stride and a layout."""
    if len(args) != 5 or not isinstance(args[0].type, CooperativeMatrix):
        return unit.invalid(
            "no-overload", name.pos, f"'{name.text}' takes a matrix, an array, an index, a stride and a layout"
        )
    subject, memory = args[:2]
    owner = variable_of(memory)
    element = memory.type.element if isinstance(memory.type, Array) else VOID
    if (
        owner is None
        or owner.storage not in (Storage.BUFFER, Storage.SHARED)
        or not (element.is_numeric and element.is_scalar_or_vector)
    ):
        return unit.invalid(
            "type-mismatch", memory.pos, f"'{name.text}' takes an array of numbers in a buffer or in shared memory"
        )
    index, stride = convert(unit, args[2], U32, "the index"), convert(unit, args[3], U32, "the stride")
    layout = convert(unit, args[4], I32, "the layout")
    is_load = name.text == "coopMatLoad"
    if has_invalid([index, stride, layout]) or not check_writable(unit, subject if is_load else memory):
        return Invalid(name.pos)
    if not isinstance(layout, Literal):
        return unit.invalid("not-constant", layout.pos, "the layout must be a constant expression")
    start = Index(element, name.pos, memory, index)
    if is_load:
        call = call_of_op(name, ops.COOPERATIVE_LOAD, subject.type, [read(unit, start), layout, stride])
    else:
        call = call_of_op(name, ops.COOPERATIVE_STORE, VOID, [start, read(unit, subject), layout, stride])
    call.overload.directions[0] = REFERENCE
    if not is_load:
        return call
    assignment = Assign(name.pos, subject, None, call)
    return Sequence(name.pos, [assignment, Literal(Value(VOID), name.pos)])


def _multiply_add(unit: Unit, name: Token, args: list[Expr]) -> Expr:
    types = [arg.type for arg in args[:3] if isinstance(arg.type, CooperativeMatrix)]
    if len(types) != 3 or len(args) > 4:
        return unit.invalid("no-overload", name.pos, f"'{name.text}' takes three matrices, and may take options")
    a, b, c = (type.shape for type in types)
    pairs = [(a[0], b[0]), (a[0], c[0]), (a[1], c[1]), (a[2], b[1]), (b[2], c[2]), (a[3], 0), (b[3], 1), (c[3], 2)]
    if any(isinstance(one, int) and isinstance(other, int) and one != other for one, other in pairs):
        error = unit.error("no-overload", name.pos, f"these matrices do not fit '{name.text}'")
        error.hint("it takes an M by K matrix A, a K by N matrix B and an M by N accumulator, all of one scope")
        return Invalid(name.pos)
    options = constant_integer(unit, args[3], "the options") if len(args) > 3 else 0
    if options is None:
        return Invalid(name.pos)
    if options & ~_MATRIX_OPERANDS:
        return unit.invalid("out-of-range", args[3].pos, f"'{name.text}' knows no such options")
    for bit, type in enumerate([*types, types[2]]):
        options |= (type.element.kind is Kind.INT) << bit
    return call_of_op(name, ops.COOPERATIVE_MUL_ADD, types[2], [read(unit, arg) for arg in args[:3]], (options,))


def _bitcast_matrix(unit: Unit, name: Token, arg: Expr, type: CooperativeMatrix) -> Expr | None:
    for overload in all_overloads(name.text):
        is_bitcast = overload.op is ops.BITCAST and overload.result.is_scalar
        if is_bitcast and overload.params == [type.element] and unit.language.allows(overload.gate):
            return call_of_op(name, ops.COOPERATIVE_BITCAST, cooperative_matrix(overload.result, type.shape), [arg])
    return None


def _saturate_matrix(
    unit: Unit, name: Token, args: list[Expr], target: CooperativeMatrix, source: CooperativeMatrix
) -> Expr | None:
    for overload in all_overloads(name.text):
        if overload.params == [target.element, source.element] and target.shape == source.shape:
            return call_builtin(unit, overload.with_types(VOID, [target, source], overload.gate), name.pos, args)
    return None


def _on_long_vectors(unit: Unit, name: Token, args: list[Expr]) -> Expr | None:
    """A function that takes vectors of two and of four components alike takes them of any length."""
    lengths = {arg.type.rows for arg in args if not arg.type.is_scalar}
    if len(lengths) > 1 or not all(arg.type.is_scalar_or_vector for arg in args):
        return None
    candidates = [Candidate(each) for each in all_overloads(name.text) if unit.language.allows(each.gate)]
    found: list[Overload] = []
    for length in (2, 4):
        types = [_resized(arg.type, length) for arg in args]
        viable = [candidate for candidate in candidates if candidate.accepts(unit, types)]
        best = best_of(unit, viable, types) if viable else None
        if best is None or not isinstance(best.callee, Overload):
            return None
        found.append(best.callee)
    short, model = found
    if (short.result.rows, model.result.rows) not in ((0, 0), (1, 1), (2, 4)) or model.result.is_matrix:
        return None
    if model.op is ops.BITCAST and model.result.is_scalar:
        return None
    length = lengths.pop()
    overload = model.with_types(
        _resized(model.result, length), [_resized(each, length) for each in model.params], model.gate
    )
    return call_builtin(unit, overload, name.pos, args)


def _resized(type: Type, length: int) -> Type:
    return vector(type.scalar, length) if type.is_vector else type
