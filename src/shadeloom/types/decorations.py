"""What a variable or a struct member says about itself besides its type."""

from __future__ import annotations

from typing import Final, final

from shadeloom.types.foreign import Items

UNSET: Final = -1

# Bits of `Decorations.flags`.
FLAT: Final = 1
NOPERSPECTIVE: Final = 2
CENTROID: Final = 4
SAMPLE: Final = 8
PATCH: Final = 16
INVARIANT: Final = 32
READONLY: Final = 64
WRITEONLY: Final = 128
COHERENT: Final = 256
VOLATILE: Final = 512
RESTRICT: Final = 1024
RELAXED: Final = 2048  # 16 bits of precision are enough
PRECISE: Final = 4096  # neither fused nor reordered
NONUNIFORM: Final = 8192  # may differ between the invocations of one draw or dispatch

PER_PRIMITIVE: Final = 1 << 14  # a mesh shader's output, or a fragment shader's input, that a whole primitive shares
# Bits 15 to 19 are left to readers and to instructions.
UNINTERPOLATED: Final = 1 << 20  # a fragment shader's input that is an array of each vertex's own value
# These go with COHERENT, and say among which invocations, if not those of one family of queues.
DEVICE_COHERENT: Final = 1 << 21
WORKGROUP_COHERENT: Final = 1 << 22
SUBGROUP_COHERENT: Final = 1 << 23
SHADER_CALL_COHERENT: Final = 1 << 24
NONPRIVATE: Final = 1 << 25  # barriers order it, though it is not coherent
NONTEMPORAL: Final = 1 << 26  # unlikely to be used again soon
IN_HEAP: Final = 1 << 27  # an unsized array of resources that has no binding: it is the descriptor heap
SIZED_BY_USE: Final = 1 << 28  # an array that was declared without a length, which linking may raise

COHERENCE_SCOPES: Final = DEVICE_COHERENT | WORKGROUP_COHERENT | SUBGROUP_COHERENT | SHADER_CALL_COHERENT
MEMORY_MODEL_FLAGS: Final = COHERENCE_SCOPES | NONPRIVATE | NONTEMPORAL
MEMORY_FLAGS: Final = READONLY | WRITEONLY | COHERENT | VOLATILE | RESTRICT | MEMORY_MODEL_FLAGS

FLAG_NAMES: Final = {
    FLAT: "flat",
    NOPERSPECTIVE: "noperspective",
    CENTROID: "centroid",
    SAMPLE: "sample",
    PATCH: "patch",
    INVARIANT: "invariant",
    READONLY: "readonly",
    WRITEONLY: "writeonly",
    COHERENT: "coherent",
    VOLATILE: "volatile",
    RESTRICT: "restrict",
    RELAXED: "relaxed",
    PRECISE: "precise",
    NONUNIFORM: "nonuniform",
    PER_PRIMITIVE: "perprimitive",
    UNINTERPOLATED: "pervertex",
    DEVICE_COHERENT: "devicecoherent",
    WORKGROUP_COHERENT: "workgroupcoherent",
    SUBGROUP_COHERENT: "subgroupcoherent",
    SHADER_CALL_COHERENT: "shadercallcoherent",
    NONPRIVATE: "nonprivate",
    NONTEMPORAL: "nontemporal",
    IN_HEAP: "descriptor_heap",
}


@final
class Decorations:
    """Numbers are UNSET unless given. `builtin` is SPIR-V's name for a built-in variable, such as "Position"."""

    def __init__(self, flags: int = 0, builtin: str = "") -> None:
        self.flags = flags
        self.builtin = builtin
        self.location = UNSET
        self.component = UNSET
        self.index = UNSET  # of a fragment output, for dual-source blending
        self.set = UNSET
        self.binding = UNSET
        self.offset = UNSET  # of an atomic counter in its buffer
        self.input_attachment_index = UNSET
        self.stream = UNSET
        self.xfb_buffer = UNSET
        self.xfb_stride = UNSET
        self.xfb_offset = UNSET
        self.slot = UNSET  # the HLSL register number or MSL index, where the writer may not choose it
        self.sampler_slot = UNSET  # likewise for the sampler that is split off a texture, and its WGSL binding
        self.semantic = ""  # of a Direct3D 9 stage variable, such as "TEXCOORD0"
        self.register = ""  # of a Direct3D 9 constant or sampler, such as "c4"
        self.subroutines: tuple[tuple[str, int], ...] = ()  # the functions that a subroutine uniform chooses by index
        self.foreign: Items = ()

    def copy(self) -> Decorations:
        other = Decorations(self.flags, self.builtin)
        other.location = self.location
        other.component = self.component
        other.index = self.index
        other.set = self.set
        other.binding = self.binding
        other.offset = self.offset
        other.input_attachment_index = self.input_attachment_index
        other.stream = self.stream
        other.xfb_buffer = self.xfb_buffer
        other.xfb_stride = self.xfb_stride
        other.xfb_offset = self.xfb_offset
        other.slot = self.slot
        other.sampler_slot = self.sampler_slot
        other.semantic = self.semantic
        other.register = self.register
        other.subroutines = self.subroutines
        other.foreign = self.foreign
        return other
