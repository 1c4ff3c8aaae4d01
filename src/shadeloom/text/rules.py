"""What differs between targets in how a function is arranged as statements."""

from __future__ import annotations

from shadeloom.ir.module import Inst
from shadeloom.text.intrinsics import is_intrinsic, template


class Rules:
    """These are the rules of a language like C. A target overrides what it must."""

    has_do_while = True
    has_continuing = False  # a loop can end in statements that `continue` also runs, as in WGSL
    most_steps = 4  # in the head of a `for`

    def can_choose(self, inst: Inst) -> bool:
        """Whether an `if` with a result, whose arms have no effects, can be `?:`. It can always be `&&` or `||`."""
        return inst.type.components > 0

    def must_name(self, inst: Inst) -> bool:
        """Whether a value needs a declaration of its own, as an array in braces does in HLSL."""
        return False

    def repeats_operands(self, inst: Inst) -> bool:
        """Whether the spelling of an instruction holds an operand twice, so that operands must be cheap."""
        return is_intrinsic(inst.op) and template(inst.op.name).repeats_an_operand
