"""Computes ops from simpler ones, for targets that lack them.

A target says which instructions it lacks. Each becomes a call of a helper function, one for each op and list of operand
types, or is written in place if its formula is short. A formula may use other ops that the target lacks: those are
replaced in their turn.

Before:
    %r = sinh %x
After:
    fn @sinh_float(%x: float) -> float {
      return (exp(%x) - exp(-%x)) * 0.5
    }
    %r = call @sinh_float, %x
"""

from shadeloom.passes.polyfills.apply import POLYFILLS, apply_polyfills

__all__ = ["POLYFILLS", "apply_polyfills"]
