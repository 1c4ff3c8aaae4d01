"""The words for atomic operations that GLSL and HLSL share: what follows `atomic` or `Interlocked` in a name.

Neither has a plain load, store or subtraction. A load is an `Or` with zero, and a subtraction adds the negated value.
"""

from typing import Final

from shadeloom.ir import ops

ATOMIC_WORDS: Final = {
    ops.ATOMIC_LOAD: "Or",
    ops.ATOMIC_STORE: "Exchange",
    ops.ATOMIC_ADD: "Add",
    ops.ATOMIC_SUB: "Add",
    ops.ATOMIC_MIN: "Min",
    ops.ATOMIC_MAX: "Max",
    ops.ATOMIC_AND: "And",
    ops.ATOMIC_OR: "Or",
    ops.ATOMIC_XOR: "Xor",
    ops.ATOMIC_EXCHANGE: "Exchange",
}
