"""A whole unit as a module."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.lower.entry_point import set_modes
from shadeloom.glsl.lower.expressions import value_of
from shadeloom.glsl.lower.state import FunctionLowering, ModuleLowering
from shadeloom.glsl.lower.statements import lower_statements, make_local
from shadeloom.glsl.qualifiers import EXTENDED_STORAGES, Storage
from shadeloom.glsl.symbols import PER_VERTEX, FunctionSymbol, SubroutineType, VariableSymbol
from shadeloom.glsl.tree import Literal
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Function, Module, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.spread_flags import spread_nonuniform, spread_precise
from shadeloom.types.core import (
    ATOMIC_UINT,
    HAS_RAY_QUERY,
    U32,
    VOID,
    Pointer,
    Space,
    Type,
    Value,
    arrayed_like,
    pointer,
    without_arrays,
)
from shadeloom.types.decorations import INVARIANT, NONUNIFORM, PRECISE, UNSET
from shadeloom.types.opaque import Texture

_SPACES: Final = {
    Storage.NONE: Space.PRIVATE,
    Storage.IN: Space.INPUT,
    Storage.OUT: Space.OUTPUT,
    Storage.SHARED: Space.WORKGROUP,
    Storage.BUFFER: Space.STORAGE,
    **EXTENDED_STORAGES,
}

# Outputs that the pipeline obeys as soon as they are declared, written or not.
_OBEYED: Final = ("ClipDistance", "CullDistance", "Layer", "ViewportIndex", "SampleMask", "FragDepth")


def lower_unit(unit: Unit, main: FunctionSymbol | None, name: str, all_invariant: bool, is_library: bool) -> Module:
    """`name` is that of the entry point. Only a library can do without `main`."""
    whole = ModuleLowering(unit)
    module = whole.module
    start = None if main is None else whole.function(main, [])
    for symbol in unit.globals:
        if _is_needed(symbol):
            variable = _global(unit, symbol)
            module.variables.append(variable)
            if all_invariant and symbol.storage is Storage.OUT:
                variable.decorations.flags |= INVARIANT
    interface = [each for each in module.variables if each.space is Space.INPUT or each.space is Space.OUTPUT]
    if is_library:
        _start_library(whole)
    while whole.pending:
        function_symbol, function = whole.pending.pop()
        _function(whole, function_symbol, function, function is start)
    entry = EntryPoint(name, unit.stage, start or Function("", VOID, []))
    entry.interface = interface
    if not is_library:
        _drop_unreached_outputs(unit, module, entry)
    set_modes(unit, entry)
    if unit.language.is_extended or unit.uses_memory_model:
        from shadeloom.glsl.extended.lowering import finish_module

        finish_module(unit, module, entry, main)
    if is_library:
        module.modes, module.workgroup_size = entry.modes.copy(), entry.workgroup_size.copy()
    if start is not None:
        module.entry_points.append(entry)
    module.spec_constants = unit.spec_constants
    module.language = "essl" if unit.language.es else "glsl"
    module.version = unit.language.version
    module.profile = "compatibility" if unit.language.compatibility and module.version >= 150 else ""
    module.opengl_bindings = not unit.language.used_vulkan
    if unit.flags_used & PRECISE:
        spread_precise(module)
    if unit.flags_used & NONUNIFORM:
        spread_nonuniform(module)
    return module


def _start_library(whole: ModuleLowering) -> None:
    """Ask for every function that has a body, and give the globals' initial values a function of their own."""
    unit, module = whole.unit, whole.module
    module.stage = unit.stage
    for symbol in unit.signatures.values():
        if symbol.body is not None:
            function = whole.function(symbol, [Value(_argument_type(each)) for each in symbol.parameters])
            for declared, parameter in zip(symbol.parameters, function.parameters, strict=True):
                parameter.is_output_only = declared.direction is Storage.OUT
    initializer = Function("initialize_globals", VOID, [])
    _initialize_globals(FunctionLowering(whole, initializer))
    if initializer.body.insts:
        module.functions.append(initializer)
        module.initializer = initializer


def _argument_type(parameter: VariableSymbol) -> Type:
    if parameter.type.contains_opaque:
        is_counter = without_arrays(parameter.type) is ATOMIC_UINT
        return pointer(Space.COUNTER if is_counter else Space.LOOSE, _stored_type(parameter))
    is_value = parameter.direction is Storage.IN and not parameter.type.contents & HAS_RAY_QUERY
    return parameter.type if is_value else pointer(Space.FUNCTION, parameter.type)


def _is_needed(symbol: VariableSymbol) -> bool:
    """All that the user declared is kept, so that numbering does not depend on use."""
    if not symbol.is_builtin:
        return True
    is_captured = symbol.decorated().xfb_offset != UNSET
    return (symbol.is_used or is_captured) and without_arrays(symbol.type) is not PER_VERTEX


def _drop_unreached_outputs(unit: Unit, module: Module, entry: EntryPoint) -> None:
    """Only a function that is never called, as from an included library, may have named such an output."""
    outputs = [each for (space, name), each in unit.builtins.items() if space is Space.OUTPUT and name in _OBEYED]
    if not outputs:
        return
    reached = reached_globals(entry.function)
    for symbol in outputs:
        variable = symbol.lowered
        if isinstance(variable, Variable) and variable not in reached and variable.decorations.xfb_offset == UNSET:
            symbol.is_used = False
            module.variables.remove(variable)
            entry.interface.remove(variable)


def _global(unit: Unit, symbol: VariableSymbol) -> Variable:
    decorations = symbol.decorated()
    decorations.flags = symbol.flags
    element = without_arrays(symbol.type)
    if isinstance(element, SubroutineType):
        decorations.subroutines = tuple([(each.name, unit.subroutines[each]) for each in element.implementations])
    variable = Variable(symbol.name, _space(symbol), _stored_type(symbol), decorations, symbol.pos)
    if isinstance(symbol.initializer, Literal):
        variable.initializer = symbol.initializer.value
    symbol.lowered = variable
    return variable


def _space(symbol: VariableSymbol) -> Space:
    if symbol.block is not None and symbol.block.is_shader_record:
        return Space.SHADER_RECORD
    if symbol.storage is not Storage.UNIFORM:
        return _SPACES[symbol.storage]
    if symbol.block is not None:
        return Space.PUSH_CONSTANT if symbol.block.is_push_constant else Space.UNIFORM
    return Space.COUNTER if without_arrays(symbol.type) is ATOMIC_UINT else Space.LOOSE


def _stored_type(symbol: VariableSymbol) -> Type:
    element = without_arrays(symbol.type)
    if isinstance(element, SubroutineType):
        return arrayed_like(U32, symbol.type)
    if isinstance(element, Texture) and symbol.format:
        return arrayed_like(element.with_format(symbol.format), symbol.type)
    return symbol.type


def _function(whole: ModuleLowering, symbol: FunctionSymbol, function: Function, is_entry: bool) -> None:
    if symbol.body is None:
        function.is_prototype = True
        return
    f = FunctionLowering(whole, function)
    f.b.pos = symbol.pos
    for index, declared in enumerate(symbol.parameters):
        parameter = declared.lowered = function.parameters[index]
        if declared.needs_address and not isinstance(parameter.type, Pointer):
            f.b.store(make_local(f, declared), parameter)
    if is_entry and whole.module.initializer is not None:
        f.b.add(ops.CALL, VOID, [whole.module.initializer])
    elif is_entry:
        _initialize_globals(f)
    lower_statements(f, symbol.body)


def _initialize_globals(f: FunctionLowering) -> None:
    """Initial values that are not constant are worked out at the start of the entry point, in order."""
    for symbol in f.whole.unit.globals:
        if symbol.initializer is not None and not isinstance(symbol.initializer, Literal):
            assert symbol.lowered is not None
            f.b.store(symbol.lowered, value_of(f, symbol.initializer))
