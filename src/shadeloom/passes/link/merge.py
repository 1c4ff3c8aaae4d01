"""Joins the files of one stage, each read as a library, into one module.

Globals of one name are one variable, structs of one name and content are one type, and each prototype stands for the
definition that has its signature. The other files' globals get their initial values before those of the main file.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import NO_POS, Report, SourceMap
from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, SpecConstant, Stage, Variable
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.link.compare import block_of, link_name, report_both, same_constant, shader_name, type_difference
from shadeloom.passes.link.edges import grow_to_match
from shadeloom.passes.link.layouts import merge_layouts
from shadeloom.passes.link.uniforms import number_difference, share_numbers
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.substitute import Substitution
from shadeloom.types.core import VOID, Field, Pointer, Space, Struct, Value
from shadeloom.types.decorations import CENTROID, FLAT, NOPERSPECTIVE, PATCH, RELAXED, SAMPLE, SIZED_BY_USE, UNSET

_MATCHING_FLAGS: Final = FLAT | NOPERSPECTIVE | CENTROID | SAMPLE | PATCH
_FILES: Final = ("another file", "this file")
_SPACE_WORDS: Final = {Space.PRIVATE: "plain", Space.LOOSE: "uniform", Space.WORKGROUP: "shared"}


def merge_libraries(parts: list[Module], main: Module, header: str | None, report: Report) -> Module | None:
    """`main` is the part with the entry point, and becomes the whole. None after an error.

    `header` is the name of the text that was read before each part.
    """
    errors = report.error_count
    types = _SharedTypes(report)
    for part in parts:
        types.apply(part)
    entry = main.entry_points[0]
    merge_layouts(parts, entry, report)
    replaced: dict[Value, Value] = {}
    variables = _share_globals(parts, replaced, report)
    functions = _share_functions(parts, replaced, header, report)
    for function in functions:
        rewrite(function, {}, replaced)
    others = [part.initializer for part in parts if part is not main and part.initializer is not None]
    entry.function.body.insts[:0] = [Inst(ops.CALL, VOID, [each], (), entry.function.pos) for each in others]
    reached = reached_globals(entry.function)
    _check_calls(functions, reached, entry.stage, report)
    if report.error_count > errors:
        return None
    main.functions = [function for function in functions if function in reached]
    main.variables = [each for each in variables if each in reached or _is_declared(each)]
    main.spec_constants = list(dict.fromkeys(each for part in parts for each in part.spec_constants))
    main.version = max(part.version for part in parts)
    main.profile = max(part.profile for part in parts)
    main.opengl_bindings = all(part.opengl_bindings for part in parts)
    main.stage = main.initializer = None
    _list_interface(main, entry)
    return main


def _is_declared(variable: Variable) -> bool:
    """Whether it stays although nothing uses it. A built-in would have an effect just by being there."""
    is_builtin = bool(variable.decorations.builtin) or variable.name.startswith("gl_")
    return variable.decorations.xfb_offset != UNSET or not (is_builtin or variable.space is Space.PRIVATE)


def _list_interface(module: Module, entry: EntryPoint) -> None:
    entry.interface = [each for each in module.variables if each.space in (Space.INPUT, Space.OUTPUT)]
    outputs = [each.decorations for each in entry.interface if each.space is Space.OUTPUT]
    for builtin, mode in (("FragDepth", "DepthReplacing"), ("FragStencilRefEXT", "StencilRefReplacingEXT")):
        entry.modes.pop(mode, None)
        if any(output.builtin == builtin for output in outputs):
            entry.modes[mode] = ()
    if any(output.xfb_buffer != UNSET for output in outputs):
        entry.modes["Xfb"] = ()


@final
class _SharedTypes(Substitution):
    """Members are remade before their struct, so equal structs have identical types for them."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report
        self._structs: dict[object, Struct] = {}
        self._constants: dict[str, SpecConstant] = {}
        self._by_id: dict[int, SpecConstant] = {}  # of those with names: a workgroup size may share any id

    def struct(self, old: Struct, fields: list[Field], plain: Struct | None) -> Struct:
        key = (old.name, old.is_block, plain, *[_identity(field) for field in fields])
        return self._structs.setdefault(key, super().struct(old, fields, plain))

    def spec_constant(self, old: SpecConstant) -> Value:
        first = self._constants.setdefault(old.name, old) if old.name else old
        if (first.id, first.type) == (old.id, old.type) and same_constant(first, old):
            if first is old and old.name and old.id != UNSET:
                self._check_id(old)
            return first
        error = self._report.error("link-global", old.pos, f"'{old.name}' has another id, type or value in this file")
        error.note(first.pos, "another file declares it here")
        return old

    def _check_id(self, constant: SpecConstant) -> None:
        """Two names for one id are harmless only if they agree."""
        owner = self._by_id.setdefault(constant.id, constant)
        if owner.type is not constant.type or not same_constant(owner, constant):
            message = f"'{constant.name}' has the constant_id of '{owner.name}', but another type or value"
            self._report.error("link-global", constant.pos, message).note(owner.pos, "another file declares it here")


def _identity(field: Field) -> tuple[object, ...]:
    own = field.decorations
    return field.name, field.type, field.offset, own.flags & ~RELAXED, own.location, own.component, own.xfb_offset


def _share_globals(parts: list[Module], replaced: dict[Value, Value], report: Report) -> list[Variable]:
    kept: list[Variable] = []
    known: dict[tuple[str, Space | None], Variable] = {}
    for part in parts:
        for variable in part.variables:
            name = link_name(variable)
            has_namespace = block_of(variable) is not None or name.startswith("gl_")
            first = known.setdefault((name, variable.space if has_namespace else None), variable) if name else variable
            if first is variable:
                kept.append(variable)
            else:
                _unite(first, variable, report)
                replaced[variable] = first
    return kept


def _unite(first: Variable, second: Variable, report: Report) -> None:
    grow_to_match(first, second)
    difference = type_difference(first.pointee, second.pointee) or number_difference(first, second)
    if first.space is not second.space:
        words = [_SPACE_WORDS.get(each.space, each.space) for each in (first, second)]
        difference = f"is declared as {words[0]}", f"is declared as {words[1]}"
    elif (first.decorations.flags ^ second.decorations.flags) & _MATCHING_FLAGS:
        difference = "has other qualifiers", "has these qualifiers"
    elif difference is None and first.pointee is not second.pointee:
        difference = "has other qualifiers on its members", "has these qualifiers on its members"
    if difference is not None:
        report_both(report, "link-global", (first, second), _FILES, difference)
        return
    share_numbers([first, second])
    first.decorations.flags |= second.decorations.flags & ~(RELAXED | SIZED_BY_USE)
    first.decorations.flags &= second.decorations.flags | ~SIZED_BY_USE  # a length that any file states is final
    if second.decorations.xfb_offset != UNSET:
        second.decorations.flags = first.decorations.flags
        first.decorations = second.decorations


def _signature(function: Function) -> str:
    types = [each.type.pointee if isinstance(each.type, Pointer) else each.type for each in function.parameters]
    return f"{function.name}({', '.join(type.name for type in types)})"


def _share_functions(
    parts: list[Module], replaced: dict[Value, Value], header: str | None, report: Report
) -> list[Function]:
    """All that have a body. One file has several of a signature if it passes images of several formats."""
    defined: dict[str, list[Function]] = {}
    kept: list[Function] = []
    for part in parts:
        own: dict[str, list[Function]] = {}
        for function in part.functions:
            if not function.is_prototype:
                kept.append(function)
                if function is not part.initializer:
                    own.setdefault(_signature(function), []).append(function)
        for signature, functions in own.items():
            first = defined.setdefault(signature, functions)[0]
            if first is not functions[0] and not _is_included_twice(first, functions[0], header, report.sources):
                error = report.error("link-function", functions[0].pos, f"'{signature}' is defined in two files")
                error.note(first.pos, "the other definition is here")
    for part in parts:
        for prototype in part.functions:
            if prototype.is_prototype and (candidates := defined.get(_signature(prototype))):
                replaced[prototype] = _definition_for(prototype, candidates, report)
    return kept


def _is_included_twice(one: Function, other: Function, header: str | None, sources: SourceMap) -> bool:
    """Each file then keeps its own copy, which its macros may have changed."""
    places = [sources.origin(each.pos) for each in (one, other)]
    first, second = [sources.file_at(place) for place in places]
    is_included = first.name == header or NO_POS not in (first.included_at, second.included_at)
    return is_included and (first.name, places[0] - first.base) == (second.name, places[1] - second.base)


def _definition_for(prototype: Function, candidates: list[Function], report: Report) -> Function:
    types = [parameter.type for parameter in prototype.parameters]
    fitting = [each for each in candidates if [parameter.type for parameter in each.parameters] == types]
    definition = (fitting or candidates)[0]
    name = _signature(prototype)
    if definition.type is not prototype.type:
        message = f"'{name}' returns '{prototype.type.name}' here, but its definition returns '{definition.type.name}'"
    elif not fitting:
        message = f"the parameters of '{name}' have other qualifiers, structs or image formats where it is defined"
    else:
        return definition
    report.error("link-function", prototype.pos, message).note(definition.pos, "the definition is here")
    return definition


def _check_calls(functions: list[Function], reached: set[Value], stage: Stage, report: Report) -> None:
    """No function may recurse, reached or not. Those that are reached need a body."""
    calls = {each: [inst for inst in instructions(each.body) if inst.op is ops.CALL] for each in functions}
    done: set[Value] = set()
    for root in functions:
        stack = [root]
        active = {root}
        while stack:
            caller = stack[-1]
            if not calls[caller]:
                active.remove(stack.pop())
                done.add(caller)
                continue
            call = calls[caller].pop()
            callee = call.args[0]
            assert isinstance(callee, Function)
            if callee in active:
                error = report.error("recursion", call.pos, f"this call of '{callee.name}' is recursive")
                error.note(NO_POS, "GLSL has no recursion")
            elif callee.is_prototype and caller in reached:
                message = f"'{_signature(callee)}' is called, but no file of {shader_name(stage)} defines it"
                report.error("undefined", call.pos, message).note(callee.pos, "declared here")
            elif not callee.is_prototype and callee not in done:
                stack.append(callee)
                active.add(callee)
