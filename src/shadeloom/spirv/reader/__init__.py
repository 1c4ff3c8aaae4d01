"""Lifts a decoded SPIR-V module into the IR.

Whatever is known of an id is kept on the instruction that defines it, which `context` finds.
`declarations` reads what stands before the functions, through `annotations`, `types`, `constants` and
`entry_points`. For each function, `blocks` classifies the control flow and `structure` emits it as regions, while
`instructions` hands each instruction to `arithmetic`, `composites`, `memory` or `images`. What the IR has no op for
becomes a foreign item. The first problem ends the read, and what is read has passed the IR's validator.
"""

from shadeloom.spirv.reader.declarations import read_spirv

__all__ = ["read_spirv"]
