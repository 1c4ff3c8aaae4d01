"""What SPIR-V says and the IR does not model. It rides along, so that it can be written as SPIR-V again.

An item has the name that the Khronos grammar gives it. On an instruction, a type or a constant that is itself foreign,
the first item is its SPIR-V instruction, such as `OpTypeRayQueryKHR()`. Any other item is a decoration, such as
`NoSignedWrap()`, or a set of optional operands, such as `MemoryAccess(#2, #16)`.

A pass must assume the worst of an instruction that has items, and a writer must refuse those that it does not know.
"""

from __future__ import annotations

from typing import Final, final


@final
class Foreign:
    """An item. It never changes.

    An operand is a word (int), a string, a type or a constant value. None stands for the next of the `args` of the
    instruction that has the item. Only the items of a module may name its variables.
    """

    def __init__(self, name: str, operands: list[object]) -> None:
        self.name = name
        self.operands = operands


Items = tuple[Foreign, ...]

# The items that are neither instructions nor decorations.
MEMORY_ACCESS: Final = "MemoryAccess"  # of a load or a store
IMAGE_OPERANDS: Final = "ImageOperands"  # of an image's load or store, beyond those that its literal names
LOOP_CONTROL: Final = "LoopControl"
FUNCTION_CONTROL: Final = "FunctionControl"
EXECUTION_MODEL: Final = "ExecutionModel"  # of an entry point, whose other items are execution modes
CAPABILITY: Final = "Capability"  # of a module, as are the next two; its other items decorate their first operand
EXTENSION: Final = "Extension"
MEMORY_MODEL: Final = "MemoryModel"
