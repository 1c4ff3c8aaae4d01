"""The reader's tables of extensions, looked up backwards: from an op, a built-in or a number to its name."""

from __future__ import annotations

from functools import cache
from typing import Final

from shadeloom.glsl.builtins.overload import Overload
from shadeloom.glsl.builtins.rows import Table
from shadeloom.glsl.builtins.variables import BuiltinVariable, read_variable
from shadeloom.glsl.extended.function_table import FUNCTIONS
from shadeloom.glsl.extended.functions import all_overloads
from shadeloom.glsl.extended.variable_table import VARIABLES
from shadeloom.ir.module import Stage
from shadeloom.ir.op import Op
from shadeloom.types.core import Pointer, Space, Type, Value
from shadeloom.types.opaque import Texture

_FUNCTIONS: Final = Table(FUNCTIONS)
_VARIABLES: Final = Table(VARIABLES)


@cache
def overloads_of(op: Op) -> list[Overload]:
    """Those of every function whose calls become this op."""
    names = [name for name, rows in _FUNCTIONS.by_name().items() if any(f"= {op.name}" in row.text for row in rows)]
    return [overload for name in names for overload in all_overloads(name) if overload.op is op]


def overloads_named(names: str, args: list[Value]) -> list[Overload]:
    """Those that take exactly these arguments."""
    types = parameter_types(args)
    return [overload for name in names.split() for overload in all_overloads(name) if overload.params == types]


def parameter_types(args: list[Value]) -> list[Type]:
    types = [arg.type.pointee if isinstance(arg.type, Pointer) else arg.type for arg in args]
    return [type.with_format("") if isinstance(type, Texture) else type.plain for type in types]


def builtin_row(builtin: str, stage: Stage, space: Space) -> BuiltinVariable | None:
    """The first variable that stands for one of SPIR-V's. A member of a mesh shader's array has a dotted name."""
    for name, rows in _VARIABLES.by_name().items():
        for row in rows:
            if builtin in row.text.split():
                variable = read_variable(name, row)
                if variable.space is space and stage in (variable.gate.stages or [stage]):
                    return variable
    return None


@cache
def _constants(prefix: str) -> dict[int, str]:
    named = [read_variable(name, rows[0]) for name, rows in _VARIABLES.by_name().items() if name.startswith(prefix)]
    return {each.value.integer: each.name for each in named if each.value is not None}


def constant_name(prefix: str, number: int) -> str:
    """The built-in constant of a family, such as `gl_Scope`, that has this value; or else the number."""
    return _constants(prefix).get(number, str(number))


def mask_name(prefix: str, mask: int) -> str:
    """Likewise for a set of bits."""
    bits = [1 << place for place in range(mask.bit_length()) if mask >> place & 1]
    return " | ".join(constant_name(prefix, bit) for bit in bits or [0])
