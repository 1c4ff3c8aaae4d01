"""Replaces instructions by their formulas, in place or in helper functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions
from shadeloom.passes.polyfills import algebra, bits, numbers, packing
from shadeloom.passes.polyfills.terms import Formula, Term
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.core import VOID, Type, Value
from shadeloom.types.decorations import PRECISE, RELAXED

POLYFILLS: Final[dict[Op, Formula]] = numbers.FORMULAS | algebra.FORMULAS | bits.FORMULAS | packing.FORMULAS


def apply_polyfills(module: Module, lacks: Callable[[Inst], bool], formulas: dict[Op, Formula] = POLYFILLS) -> None:
    """Replace each instruction that has a formula and that the target `lacks`. The rest are left to the target."""
    polyfiller = _Polyfiller(module, lacks, formulas)
    for function in module.functions:  # grows as helpers are added
        while polyfiller.has_work(function.body):
            present = [inst.op for inst in instructions(function.body) if inst.op in formulas]
            rewrite(function, dict.fromkeys(present, polyfiller.lower))


@final
class _Polyfiller:
    def __init__(self, module: Module, lacks: Callable[[Inst], bool], formulas: dict[Op, Formula]) -> None:
        self._module = module
        self._formulas = formulas
        self._lacks = lacks
        self._helpers: dict[tuple[Op, int, tuple[Type, ...]], Function] = {}

    def has_work(self, region: Region) -> bool:
        for inst in region.insts:
            if (inst.op in self._formulas and self._lacks(inst)) or any(self.has_work(each) for each in inst.regions):
                return True
        return False

    def lower(self, builder: Builder, inst: Inst) -> Value | None:
        if not self._lacks(inst):
            return None
        formula = self._formulas[inst.op]
        if formula.is_short:
            return formula.build(*[Term(builder, arg) for arg in inst.args]).value
        call = builder.add(ops.CALL, inst.type, [self._helper(inst, formula), *inst.args])
        call.name = inst.name
        call.flags = inst.flags & RELAXED
        return call

    def _helper(self, inst: Inst, formula: Formula) -> Function:
        types = tuple([arg.type for arg in inst.args])
        key = (inst.op, inst.flags & PRECISE, types)
        if key not in self._helpers:
            parameters = [Parameter(name, type) for name, type in zip(formula.parameters, types, strict=True)]
            helper = Function(f"{inst.op.name}_{types[0].name}", inst.type, parameters, inst.pos)
            builder = Builder(helper.body)
            builder.pos = inst.pos
            builder.flags = inst.flags & PRECISE
            result = formula.build(*[Term(builder, parameter) for parameter in parameters])
            builder.add(ops.RETURN, VOID, [result.value])
            self._helpers[key] = helper
            self._module.functions.append(helper)
        return self._helpers[key]
