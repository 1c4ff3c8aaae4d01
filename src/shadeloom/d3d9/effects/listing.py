"""A preshader as assembly. As in Microsoft's listings, inputs and outputs are both called `c#`."""

from typing import Final

from shadeloom.d3d9.effects import preshader as pre
from shadeloom.d3d9.effects.preshader import Operand, Preshader

_PREFIXES: Final = {
    pre.LITERALS: "literals",
    pre.INPUTS: "c",
    pre.FLOAT_OUTPUTS: "c",
    pre.BOOL_OUTPUTS: "b",
    pre.INT_OUTPUTS: "i",
    pre.TEMPORARIES: "r",
}


def list_preshader(preshader: Preshader) -> list[str]:
    return [
        f"{each.name} {', '.join(_operand(operand, preshader) for operand in (each.destination, *each.sources))}"
        for each in preshader.instructions
    ]


def _operand(operand: Operand, preshader: Preshader) -> str:
    if operand.table == pre.LITERALS and operand.index is None:
        numbers = preshader.literals[operand.offset : operand.offset + operand.width]
        return f"({', '.join(f'{number:.9g}' for number in numbers)})"
    number, lane = divmod(operand.offset, 4)
    index = "" if operand.index is None else f"[{_operand(operand.index, preshader)}]"
    lanes = "xyzwxyz"[lane : lane + operand.width]
    return f"{_PREFIXES[operand.table]}{number}{index}{'' if lanes == 'xyzw' else '.' + lanes}"
