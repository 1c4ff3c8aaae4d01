"""Declarations of variables and constants."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check import arrays, feedback, precisions, resources, stage_variables
from shadeloom.glsl.check.constructors import complete_sizes, initialize
from shadeloom.glsl.check.functions import check_not_builtin_function, takes_memory_flags
from shadeloom.glsl.check.layout_ids import VARIABLE, check_layout, forbid
from shadeloom.glsl.check.names import use_name
from shadeloom.glsl.check.operators import ARRAY_VALUES
from shadeloom.glsl.check.redeclarations import redeclare_builtin
from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import (
    AUXILIARY_FLAGS,
    EXTENDED_STORAGES,
    INTERPOLATION_FLAGS,
    RATE_FLAGS,
    SMOOTH,
    Qualifiers,
    Storage,
    flag_name,
)
from shadeloom.glsl.symbols import SubroutineType, VariableSymbol
from shadeloom.glsl.tree import Assign, Declare, Evaluate, Expr, InitializerList, Literal, Name, Stmt
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import SpecConstant, SpecOp, Stage
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    ATOMIC_UINT,
    ERROR,
    HAS_ARRAY,
    HAS_COOPERATIVE_MATRIX,
    HAS_NARROW,
    HAS_NO_CONSTANTS,
    HAS_RAY_QUERY,
    HAS_SPECIALIZED_LENGTH,
    HAS_UNSIZED,
    UNSIZED,
    VOID,
    Array,
    Kind,
    Type,
    without_arrays,
)
from shadeloom.types.decorations import (
    INVARIANT,
    MEMORY_FLAGS,
    NONPRIVATE,
    NONUNIFORM,
    READONLY,
    RESTRICT,
    UNSET,
    WRITEONLY,
)

_COMPUTED_CONSTANTS: Final = gate("420 ARB_shading_language_420pack")
_COMPUTED_GLOBALS: Final = gate("110 EXT_shader_non_constant_global_initializers")
_UNIFORM_INITIALIZERS: Final = gate("120")
_IN_AND_OUT: Final = gate("130 300es ARB_explicit_attrib_location ARB_separate_shader_objects")
_STAGES_OF_STORAGE: Final = {"attribute": gate("vert"), "varying": gate("vert frag"), "shared": gate("comp task mesh")}


def declare_variable(unit: Unit, qualifiers: Qualifiers, type: Type, name: Token, value: Expr | None) -> Stmt | None:
    """Declare a variable. Returns the statement for a local that needs storage."""
    if name.text.startswith("gl_") and unit.body is None and value is None:
        if redeclare_builtin(unit, qualifiers, type, name):
            return None
    unit.check_declarable(name)
    if unit.body is None and unit.language.es:
        check_not_builtin_function(unit, name.text, name.pos, None)
    type = _check_type(unit, qualifiers, type, name)
    earlier = _earlier_array(unit, qualifiers, type, name)
    if earlier is not None:
        return _redeclare_array(unit, earlier, type, name, value)
    symbol = VariableSymbol(name.text, name.pos, type, qualifiers.storage)
    symbol.is_const = qualifiers.is_const
    symbol.precision = precisions.resolve(unit, name.pos, qualifiers.precision, type)
    symbol.flags = qualifiers.flags & ~SMOOTH | precisions.relaxed_flag(symbol.precision)
    symbol.is_per_vertex = arrays.is_per_vertex(unit.stage, symbol.storage, symbol.flags)
    if value is not None:
        value = _initialize(unit, symbol, value)
    else:
        _check_uninitialized(unit, symbol)
    if qualifiers.count:
        _apply_qualifiers(unit, qualifiers, symbol)
    unit.declare(symbol)
    if symbol.value is not None:
        return None
    if unit.body is not None:
        return Declare(symbol, value)
    symbol.initializer = value
    unit.globals.append(symbol)
    return None


def check_storage(unit: Unit, qualifiers: Qualifiers) -> None:
    """Check the qualifiers that all variables of a declaration share, and drop a storage that cannot be."""
    storage, word, pos = qualifiers.storage, qualifiers.storage_word, qualifiers.pos
    if storage is not Storage.NONE:
        problem = ""
        if unit.body is not None:
            problem = f"a variable inside a function cannot be '{word}'"
        elif storage is Storage.INOUT:
            problem = "only a parameter can be 'inout'"
        elif storage is Storage.BUFFER:
            problem = "only a block can be 'buffer'"
        elif qualifiers.is_const:
            problem = f"'const' cannot go with '{word}'"
        elif word == "in" or word == "out":
            if not unit.language.allows_quietly(_IN_AND_OUT):
                unit.language.require(_IN_AND_OUT, pos, f"a global '{word}' variable")
        elif word in _STAGES_OF_STORAGE:
            unit.language.require(_STAGES_OF_STORAGE[word], pos, f"'{word}'")
        if problem:
            unit.error("qualifier", pos, problem)
            qualifiers.storage = Storage.NONE
            qualifiers.is_const = False
            qualifiers.layout = []
    check_layout(unit, qualifiers, "const" if qualifiers.is_const else qualifiers.storage, VARIABLE)


def declare_nothing(unit: Unit, qualifiers: Qualifiers, type: Type, pos: int) -> None:
    """A type and no name, as in `struct S {...};` or `layout(binding = 0, offset = 8) uniform atomic_uint;`."""
    if type is ATOMIC_UINT and qualifiers.setting("binding") is not None:
        resources.set_counter_offset(unit, qualifiers)
    elif qualifiers.layout:
        unit.report.warning("layout", qualifiers.layout[0].pos, "this layout has no variable to apply to")
    elif unit.language.es:
        arrays.sized(unit, pos, type, False)


def _check_type(unit: Unit, qualifiers: Qualifiers, type: Type, name: Token) -> Type:
    if type.contents & (HAS_NARROW | HAS_NO_CONSTANTS) or qualifiers.storage is Storage.TILE_IMAGE:
        from shadeloom.glsl.extended.declarations import check_variable_type

        return check_variable_type(unit, qualifiers, type, name)
    if type.components and not qualifiers.is_subroutine:
        return type
    is_uniform = qualifiers.storage is Storage.UNIFORM
    element = without_arrays(type)
    problem = ""
    if type is VOID:
        problem = f"'{name.text}' cannot be 'void'"
    elif element.kind is Kind.ATTACHMENT:
        problem = f"'{type.name}' can only be the type of a 'tileImageEXT' variable or a parameter"
    elif type.contains_opaque and not is_uniform:
        problem = f"'{type.name}' can only be the type of a uniform or a parameter"
    elif isinstance(element, SubroutineType) != qualifiers.is_subroutine and type is not ERROR:
        problem = "a 'subroutine uniform', and nothing else, has a subroutine type"
    elif qualifiers.is_subroutine and not is_uniform:
        problem = "a subroutine variable must be a uniform"
    return unit.invalid("type-mismatch", name.pos, problem).type if problem else type


def _earlier_array(unit: Unit, qualifiers: Qualifiers, type: Type, name: Token) -> VariableSymbol | None:
    """Desktop GLSL lets an array that was declared without a size be declared again."""
    if not isinstance(type, Array) or unit.language.es or qualifiers.is_const:
        return None
    earlier = unit.scopes.in_this_scope(name.text)
    if not isinstance(earlier, VariableSymbol) or earlier.storage is not qualifiers.storage:
        return None
    old = earlier.type
    if not isinstance(old, Array) or complete_sizes(type.element, old.element) is not old.element:
        return None
    is_open = old.length == UNSIZED or (earlier.is_per_vertex and type.length in (old.length, UNSIZED))
    return earlier if is_open else None


def _redeclare_array(unit: Unit, earlier: VariableSymbol, type: Type, name: Token, value: Expr | None) -> Stmt | None:
    if value is not None:
        again = VariableSymbol(name.text, name.pos, type, earlier.storage)
        value = _initialize(unit, again, value)
        type = again.type
    if isinstance(type, Array) and isinstance(earlier.type, Array):
        arrays.resize(unit, name.pos, earlier, type.with_element(earlier.type.element))
    if value is not None and unit.body is not None:
        return Evaluate(Assign(name.pos, Name(earlier, name.pos), None, value))
    earlier.initializer = value
    return None


def _check_uninitialized(unit: Unit, symbol: VariableSymbol) -> None:
    if symbol.is_const and symbol.type is not ERROR:
        unit.error("not-constant", symbol.pos, f"the constant '{symbol.name}' needs a value")
        symbol.type = ERROR
    elif isinstance(symbol.type, Array):
        is_descriptor_array = symbol.type.contains_opaque and unit.language.enabled("GL_EXT_nonuniform_qualifier")
        may_lack_size = not unit.language.es or symbol.is_per_vertex or is_descriptor_array
        symbol.type = arrays.sized(unit, symbol.pos, symbol.type, may_lack_size)


def _initialize(unit: Unit, symbol: VariableSymbol, value: Expr) -> Expr | None:
    storage = symbol.storage
    if storage is Storage.UNIFORM:
        unit.language.require(_UNIFORM_INITIALIZERS, symbol.pos, "an initial value for a uniform")
    is_zero = isinstance(value, InitializerList) and not value.items
    may_have_value = (
        not symbol.type.contains_opaque if storage is Storage.UNIFORM else is_zero and storage is Storage.SHARED
    )
    if storage is not Storage.NONE and not may_have_value:
        what = f"a uniform of type '{symbol.type.name}'" if storage is Storage.UNIFORM else f"'{storage}' variables"
        unit.error("qualifier", symbol.pos, f"{what} cannot have an initial value")
        return None
    if symbol.type.contents & HAS_RAY_QUERY:
        symbol.type = unit.invalid("type-mismatch", symbol.pos, "a ray query cannot have an initial value").type
    if symbol.type.contents & HAS_SPECIALIZED_LENGTH and not is_zero:
        message = "an array that is sized by a specialisation constant cannot have an initial value"
        symbol.type = unit.invalid("array-size", symbol.pos, message).type
    if symbol.type.contents & HAS_ARRAY:
        unit.language.require(ARRAY_VALUES, symbol.pos, "an initial value for an array")
    value = initialize(unit, symbol.type, value, "the initial value")
    if value.type is ERROR:
        if symbol.is_const or symbol.type.contents & HAS_UNSIZED:
            symbol.type = ERROR
        return None
    symbol.type = value.type
    if isinstance(value, Literal):
        if symbol.is_const:
            _name_constant(symbol, value)
    elif not _may_be_computed(unit, symbol, value.pos) and symbol.is_const:
        symbol.type = ERROR
    return value


def _name_constant(symbol: VariableSymbol, literal: Literal) -> None:
    symbol.value = literal.value
    if isinstance(literal.value, SpecOp) and not literal.value.name:
        literal.value.name = symbol.name


def _may_be_computed(unit: Unit, symbol: VariableSymbol, pos: int) -> bool:
    """Whether a variable may start with a value that is no constant expression."""
    if unit.body is not None:
        return not symbol.is_const or unit.language.require(_COMPUTED_CONSTANTS, pos, "a 'const' that is not constant")
    if symbol.type.contents & HAS_COOPERATIVE_MATRIX:  # which is never folded
        return True
    if not symbol.is_const and symbol.storage is Storage.NONE:
        return unit.language.require(_COMPUTED_GLOBALS, pos, "a global whose initial value is not constant")
    error = unit.error("not-constant", pos, f"the value of '{symbol.name}' must be a constant expression")
    if unit.spec_constants:
        error.hint("of specialisation constants, only integer and bool arithmetic stays constant")
    return False


def _apply_qualifiers(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    storage, flags = symbol.storage, qualifiers.flags
    if symbol.type is ERROR:
        return
    is_stage_variable = storage is Storage.IN or storage is Storage.OUT
    wrong = 0 if takes_memory_flags(symbol.type) else MEMORY_FLAGS
    if storage is Storage.SHARED and wrong:
        wrong = READONLY | WRITEONLY | RESTRICT
    elif storage is Storage.UNIFORM and symbol.type.contains_opaque:
        wrong &= ~NONPRIVATE
    if not is_stage_variable:
        wrong |= INTERPOLATION_FLAGS | AUXILIARY_FLAGS | RATE_FLAGS | INVARIANT
    if storage is not Storage.IN and (storage is not Storage.NONE or symbol.is_const):
        wrong |= NONUNIFORM
    if flags & wrong:
        unit.error("qualifier", symbol.pos, f"'{flag_name(flags & wrong)}' does not apply to '{symbol.name}'")
    if is_stage_variable:
        _declare_stage_variable(unit, qualifiers, symbol)
    elif storage is Storage.UNIFORM:
        resources.declare_uniform(unit, qualifiers, symbol)
    elif storage in EXTENDED_STORAGES:
        symbol.decorated().location = qualifiers.number("location")
    elif qualifiers.layout:
        _declare_spec_constant(unit, qualifiers, symbol)


def _declare_stage_variable(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    stage_variables.check_flags(unit, symbol.pos, symbol.storage, qualifiers.flags)
    stage_variables.check_variable_type(unit, symbol.pos, symbol.storage, qualifiers.flags, symbol.type)
    stage_variables.check_per_vertex(unit, symbol)
    decorations = symbol.decorated()
    if qualifiers.layout:
        forbid(unit, qualifiers, ("origin_upper_left", "pixel_center_integer"), "gl_FragCoord")
        forbid(unit, qualifiers, ("depth",), "gl_FragDepth")
        stage_variables.place(unit, qualifiers, symbol.type, decorations)
    if symbol.storage is Storage.OUT and unit.stage is not Stage.FRAG:
        feedback.decorate_output(unit, qualifiers, decorations)
        decorations.xfb_offset = feedback.captured_at(unit, qualifiers, symbol.type)
    if decorations.location == UNSET:
        forbid(unit, qualifiers, ("component",), "what has a 'location'")
        stage_variables.require_location(unit, symbol.pos, qualifiers, symbol.name)


def specialize_builtin(unit: Unit, qualifiers: Qualifiers, name: Token) -> None:
    """`layout(constant_id = 3) gl_MaxImageUnits;`"""
    check_layout(unit, qualifiers, "const", VARIABLE)
    builtin = use_name(unit, name)
    if isinstance(builtin, Literal) and name.text.startswith("gl_") and qualifiers.layout:
        symbol = VariableSymbol(name.text, name.pos, builtin.type)
        symbol.is_const = True
        symbol.precision = builtin.precision
        symbol.value = builtin.value
        _declare_spec_constant(unit, qualifiers, symbol)
        unit.declare(symbol)
    elif builtin.type is not ERROR:
        unit.error("layout", name.pos, "only a built-in constant can be given a 'constant_id' after its declaration")


def _declare_spec_constant(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    id, default = qualifiers.number("constant_id"), symbol.value
    if unit.body is not None or not symbol.type.is_scalar or not isinstance(default, Constant):
        unit.error(
            "layout", symbol.pos, "a specialisation constant must be a global scalar with a plain constant value"
        )
        return
    earlier = unit.constant_ids.setdefault(id, symbol.pos)
    if earlier != symbol.pos:
        unit.error("layout", symbol.pos, f"the constant_id {id} is taken").note(earlier, "by this constant")
    specialized = SpecConstant(symbol.name, id, default, symbol.pos)
    unit.spec_constants.append(specialized)
    symbol.value = specialized
