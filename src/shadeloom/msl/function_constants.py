"""Makes specialisation constants fit Metal's function constants.

A function constant cannot be the length of an array, so those that a length depends on are fixed at their defaults.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Module, SpecConstant
from shadeloom.ir.walk import instructions
from shadeloom.msl.versions import Version
from shadeloom.passes.search import has_contents
from shadeloom.passes.substitute import Substitution
from shadeloom.types.core import HAS_SPECIALIZED_LENGTH, Type, Value

_INDICES: Final = 65536


def fix_array_lengths(module: Module, version: Version) -> None:
    seen: set[Node] = set()
    for type in _types(module) if has_contents(module, HAS_SPECIALIZED_LENGTH) else []:
        unseen_dependencies(type, seen)
    ids = {constant.id for constant in module.spec_constants if constant in seen}
    fixed = {constant for constant in module.spec_constants if constant.id in ids or constant.id < 0}
    for constant in module.spec_constants:
        if constant in fixed and constant.id >= 0:
            message = f"Metal's arrays have fixed lengths, so {_describe(constant)} keeps its default value"
            version.report.warning("constant-fixed", constant.pos, message).hint("set it with the option 'constants'")
        elif constant.id >= _INDICES:
            version.refuse("unsupported-limit", constant.pos, f"function constant with an index above {_INDICES - 1}")
    if fixed:
        _Defaults(fixed).apply(module)


def _describe(constant: SpecConstant) -> str:
    return f"'{constant.name}'" if constant.name else f"the constant with id {constant.id}"


def _types(module: Module) -> list[Type]:
    values: list[Value] = [*module.variables]
    for function in module.functions:
        values += [function, *function.parameters]
        values += [value for inst in instructions(function.body) for value in (inst, *inst.args)]
    return list(dict.fromkeys(value.type for value in values))


@final
class _Defaults(Substitution):
    def __init__(self, fixed: set[SpecConstant]) -> None:
        super().__init__()
        self._fixed = fixed

    def spec_constant(self, old: SpecConstant) -> Value:
        return old.default if old in self._fixed else super().spec_constant(old)
