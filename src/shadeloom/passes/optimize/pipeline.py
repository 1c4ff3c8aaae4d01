"""Runs the optimiser's passes: inlining once, and then a few rounds of the others while they give each other work.

Inputs, outputs, resources and specialisation constants all stay, used or not. The passes go by each op's declared
effects, and assume the worst of anything foreign.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.optimize.branches import simplify_branches
from shadeloom.passes.optimize.dead_code import remove_dead_code
from shadeloom.passes.optimize.faults import hide_faulty_constants
from shadeloom.passes.optimize.inlining import inline_calls
from shadeloom.passes.optimize.memory import Globals
from shadeloom.passes.optimize.mentions import Mentions
from shadeloom.passes.optimize.privates import localize_privates
from shadeloom.passes.optimize.propagation import Propagation
from shadeloom.passes.optimize.splitting import split_aggregates
from shadeloom.passes.optimize.unrolling import Unroller
from shadeloom.types.core import Struct, without_arrays
from shadeloom.types.decorations import INVARIANT

_MOST_ROUNDS: Final = 8
_FLOAT_MODES: Final = ("DenormFlushToZero", "RoundingModeRTZ")


def optimize(module: Module, report: Report, *, fast_math: bool, unroll: str) -> None:
    """`unroll` is "auto", "never" or "always"."""
    fast_math = fast_math and not _has_invariant_output(module)
    knows_rounding = not _has_float_modes(module)
    globals = Globals(module)
    unroller = Unroller(unroll)
    mentions = Mentions(module, len(globals.volatile) > 0)
    inline_calls(module)
    unsettled = module.functions
    for rounds_left in range(_MOST_ROUNDS - 1, -1, -1):
        localize_privates(module)
        functions, unsettled = unsettled, []
        for function in functions:
            split_aggregates(function)
            found = Propagation(function, globals, fast_math=fast_math, knows_rounding=knows_rounding)
            remove_dead_code(function, globals)
            has_unrolled = unroll != "never" and rounds_left > 1 and unroller.unroll(function, found.counters)
            if simplify_branches(function) or has_unrolled or found.has_fixed_index:
                unsettled.append(function)
        if not unsettled:
            break
    if len(module.functions) > 1 and module.entry_points:
        reached = reached_globals(*[entry.function for entry in module.entry_points])
        module.functions = [function for function in module.functions if function in reached]
    for function in module.functions:
        hide_faulty_constants(function)
    mentions.add()
    module.is_optimized = True


def _has_invariant_output(module: Module) -> bool:
    """Two shaders must then agree to the last bit, which rules that see each one's own code would spoil."""
    for variable in module.variables:
        flags = variable.decorations.flags
        block = without_arrays(variable.pointee)
        if isinstance(block, Struct):
            for field in block.fields:
                flags |= field.decorations.flags
        if flags & INVARIANT:
            return True
    return False


def _has_float_modes(module: Module) -> bool:
    """Whether it asks for arithmetic other than what folding does."""
    for entry in module.entry_points:
        for name in [*entry.modes, *[item.name for item in entry.foreign]]:
            if name in _FLOAT_MODES:
                return True
    return False
