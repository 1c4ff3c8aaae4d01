"""Makes each value once: folds it if it is constant, offers it to the rules, and else looks for its twin.

Equal constants become one object, so two instructions compute the same if their operands are the same objects. A twin
serves only while it is in sight, which its `mark` says.

Before:
    %a = add %x, %y
    %n = mul 2, 3
    %b = add %y, %x
    %c = mul %b, %n
After:
    %a = add %x, %y
    %c = mul %a, 6
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.diagnostics import NO_POS
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Region
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant, to_bits
from shadeloom.types.core import HAS_ENCODED_FLOAT, HAS_FLOAT, Kind, Type, Value, part_type
from shadeloom.types.decorations import PRECISE

COMMUTATIVE: Final = frozenset(
    [ops.ADD, ops.MUL, ops.EQ, ops.NE, ops.AND, ops.OR, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR, ops.DOT]
)
TIMELESS: Final = 0  # the version of what depends on its operands alone

_OUT_OF_SIGHT: Final = 0
_IN_SIGHT: Final = 1
_DEEPEST_RULES: Final = 16

Key = tuple[object, ...]


def is_in_sight(value: Value) -> bool:
    return not isinstance(value, Inst) or value.mark == _IN_SIGHT


def hide(region: Region) -> None:
    """Nothing that follows can use its values."""
    for inst in region.insts:
        inst.mark = _OUT_OF_SIGHT


@final
class Values:
    """New instructions go to the end of `region`, and take `pos` and `flags`.

    `simplify` gives a simpler value for an instruction, or None. Without `knows_rounding`, floats are left alone.
    """

    def __init__(
        self, simplify: Callable[[Values, Inst], Value | None], *, fast_math: bool, knows_rounding: bool
    ) -> None:
        self.region = Region()
        self.pos = NO_POS
        self.flags = 0
        self.fast_math = fast_math
        self._left_alone = HAS_ENCODED_FLOAT if knows_rounding else HAS_ENCODED_FLOAT | HAS_FLOAT
        self._simplify = simplify
        self._constants: dict[Key, Constant] = {}
        self._twins: dict[Key, Value] = {}
        self._depth = 0

    def constant(self, value: Constant) -> Constant:
        """The one object for this scalar, vector or matrix."""
        if not value.numbers:
            return value
        key: list[object] = [value.type]
        for number in value.numbers:
            # `==` cannot tell zeros apart, nor find a NaN.
            is_plain = isinstance(number, int) or number > 0.0 or number < 0.0
            key.append(number if is_plain else (to_bits(number, value.type.scalar),))
        return self._constants.setdefault(tuple(key), value)

    def new(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = ()) -> Inst:
        """An instruction that is in no region yet."""
        inst = Inst(op, type, args, literals, self.pos)
        inst.flags = self.flags if type.kind is Kind.FLOAT else self.flags & ~PRECISE
        return inst

    def make(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = ()) -> Value:
        return self.reduce(self.new(op, type, args, literals))

    def extract(self, whole: Value, path: tuple[int, ...]) -> Value:
        type = whole.type
        for index in path:
            type = part_type(type, index)
        return self.make(ops.EXTRACT, type, [whole], path) if path else whole

    def keep(self, inst: Inst) -> Inst:
        inst.mark = _IN_SIGHT
        self.region.insts.append(inst)
        return inst

    def reduce(self, inst: Inst) -> Value:
        """The value of an instruction that has no effects."""
        may_change = len(inst.args) > 0 and not (inst.type.contents | inst.args[0].type.contents) & self._left_alone
        if may_change and self._depth < _DEEPEST_RULES:
            folded = _fold(inst)
            if folded is not None:
                return self.constant(folded)
            self._depth += 1
            simpler = self._simplify(self, inst)
            self._depth -= 1
            if simpler is not None:
                return simpler
        return self.share(inst, TIMELESS)

    def share(self, inst: Inst, version: int) -> Value:
        """An earlier instruction that is the same, and of the same version of what it depends on; else this one."""
        twin = self.find(inst, version)
        if twin is not None:
            return twin
        self.remember(inst, version, inst)
        return self.keep(inst)

    def find(self, inst: Inst, version: int) -> Value | None:
        twin = self._twins.get(_key(inst, inst.args, version))
        if (twin is None or not is_in_sight(twin)) and inst.op in COMMUTATIVE:
            twin = self._twins.get(_key(inst, [inst.args[1], inst.args[0]], version))
        return twin if twin is not None and is_in_sight(twin) else None

    def remember(self, inst: Inst, version: int, value: Value) -> None:
        self._twins[_key(inst, inst.args, version)] = value


def _key(inst: Inst, args: list[Value], version: int) -> Key:
    flags = inst.flags & ~PRECISE if inst.op is ops.LOAD else inst.flags
    key: list[object] = [inst.op, inst.type, flags, version, inst.literals]
    key.extend(args)
    return tuple(key)


def _fold(inst: Inst) -> Constant | None:
    fold = inst.op.fold
    if fold is None:
        return None
    constants: list[Constant] = []
    for arg in inst.args:
        if not isinstance(arg, Constant):
            return None
        constants.append(arg)
    if inst.op is ops.CONVERT and 1 < inst.type.bit_size < 32:
        return None  # a module may be allowed to store such numbers, but not to have them as constants
    return fold(inst.type, constants, inst.literals)
