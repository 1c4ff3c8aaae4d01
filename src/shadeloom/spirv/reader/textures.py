"""Reads the types of images.

SPIR-V may leave open whether an image holds depths, and whether it is sampled. The first becomes "no", which stops no
comparison. The second is decided by what the module does with the type.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.reader.context import Context
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.core import ForeignType, Kind, Scalar
from shadeloom.types.opaque import COMPARABLE_DIMS, LAYERED_DIMS, Dim, Texture, texture

# By SPIR-V's Dim, and whether it is multisampled.
_DIMS: Final = {
    (enums.DIM_1D, 0): Dim.D1,
    (enums.DIM_2D, 0): Dim.D2,
    (enums.DIM_2D, 1): Dim.MULTISAMPLE,
    (enums.DIM_3D, 0): Dim.D3,
    (enums.DIM_CUBE, 0): Dim.CUBE,
    (enums.DIM_RECT, 0): Dim.RECT,
    (enums.DIM_BUFFER, 0): Dim.BUFFER,
    (enums.DIM_SUBPASS_DATA, 0): Dim.SUBPASS,
    (enums.DIM_SUBPASS_DATA, 1): Dim.SUBPASS_MULTISAMPLE,
}
_ODD_FORMATS: Final = {"R11fG11fB10f": "r11f_g11f_b10f", "Rgb10A2": "rgb10_a2", "Rgb10a2ui": "rgb10_a2ui"}
_SAMPLED: Final = 1
_STORAGE: Final = 2


@final
class Textures:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._used_as_storage: set[int] | None = None

    def read(self, inst: Instruction) -> Texture | None:
        """None if the IR has no such type."""
        if inst.opcode == opcodes.TYPE_IMAGE:
            return self._image(inst)
        image = self.context.type(inst.word(1))
        if isinstance(image, ForeignType):
            return None
        if not isinstance(image, Texture) or image.kind is not Kind.TEXTURE:
            self.context.wrong_id(inst.word(1), "the type of an image to sample")
        return image.with_sampler(image.shadow)

    def _image(self, inst: Instruction) -> Texture | None:
        result = self.context.type(inst.word(1))
        number, depth, arrayed, multisampled, sampled, format = inst.words[2:8]
        if depth > 2 or arrayed > 1 or multisampled > 1 or sampled > _STORAGE:
            self.context.fail("Depth and Sampled go up to 2, and Arrayed and MS up to 1")
        dim = _DIMS.get((number, multisampled))
        if dim is None or not isinstance(result, Scalar) or not result.is_numeric or inst.size > 8:
            return None
        is_subpass = number == enums.DIM_SUBPASS_DATA
        if (arrayed and dim not in LAYERED_DIMS) or (is_subpass and format):
            return None
        if is_subpass or sampled == _STORAGE or (sampled != _SAMPLED and self._is_storage(inst.result_id)):
            return texture(Kind.IMAGE, dim, result, arrayed != 0, False, _format_name(format))
        shadow = depth == 1 and result.kind is Kind.FLOAT and dim in COMPARABLE_DIMS
        return texture(Kind.TEXTURE, dim, result, arrayed != 0, shadow, _format_name(format))

    def _is_storage(self, id: int) -> bool:
        if self._used_as_storage is None:
            self._used_as_storage = _storage_types(self.context)
        return id in self._used_as_storage


def _storage_types(context: Context) -> set[int]:
    """The types of all images that are read or written without a sampler."""
    found: set[int] = set()
    for inst in context.flat.instructions:
        opcode = inst.opcode
        if opcode in (opcodes.IMAGE_READ, opcodes.IMAGE_SPARSE_READ, opcodes.IMAGE_WRITE, opcodes.IMAGE_TEXEL_POINTER):
            image = context.definitions.get(inst.words[0 if opcode == opcodes.IMAGE_WRITE else 2])
            type = None if image is None else context.definitions.get(image.type_id)
            if type is not None:
                found.add(type.words[2] if type.opcode == opcodes.TYPE_POINTER else type.result_id)
    return found


def _format_name(number: int) -> str:
    """As GLSL spells it."""
    if not number:
        return ""
    name = enumerant("ImageFormat", number).name
    return _ODD_FORMATS.get(name, name.replace("Snorm", "_snorm").lower())
