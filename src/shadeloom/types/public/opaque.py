"""Types that have no components and no parts: textures, images, samplers and the like."""

from __future__ import annotations

from typing import Final

from shadeloom.types.public.base import Type
from shadeloom.types.public.kinds import Dim, Kind, member_of
from shadeloom.types.public.numbers import F32, I32, I64, U32, U64, Scalar, scalar

_DIM_SPELLINGS: Final = {
    Dim.D1: "1D",
    Dim.D2: "2D",
    Dim.D3: "3D",
    Dim.CUBE: "Cube",
    Dim.RECT: "2DRect",
    Dim.BUFFER: "Buffer",
    Dim.EXTERNAL: "ExternalOES",
    Dim.MULTISAMPLE: "2DMS",
    Dim.SUBPASS: "Input",
    Dim.SUBPASS_MULTISAMPLE: "InputMS",
}
_SUBPASS_DIMS: Final = (Dim.SUBPASS, Dim.SUBPASS_MULTISAMPLE)
_LAYERED_DIMS: Final = (Dim.D1, Dim.D2, Dim.CUBE, Dim.MULTISAMPLE)
COMPARABLE_DIMS: Final = (Dim.D1, Dim.D2, Dim.CUBE, Dim.RECT)

# OpenGL's texture targets in the order of their numbers, each as a shape and whether it is arrayed.
_GL_TARGETS: Final = (
    *((Dim.MULTISAMPLE, False), (Dim.MULTISAMPLE, True), (Dim.CUBE, True), (Dim.BUFFER, False)),
    *((Dim.D2, True), (Dim.D1, True), (Dim.EXTERNAL, False), (Dim.CUBE, False)),
    *((Dim.D3, False), (Dim.RECT, False), (Dim.D2, False), (Dim.D1, False)),
)


class Void(Type):
    name = "void"
    kind = Kind.VOID
    is_void = True

    def __init__(self) -> None:
        self._define({})

    def __repr__(self) -> str:
        return "VOID"


class AtomicCounter(Type):
    name = "atomic_uint"
    kind = Kind.ATOMIC_UINT
    is_opaque = True

    def __init__(self) -> None:
        self._define({})

    def __repr__(self) -> str:
        return "ATOMIC_UINT"


VOID: Final = Void()
ATOMIC_UINT: Final = AtomicCounter()


class Subroutine(Type):
    """The type of a subroutine uniform, which holds the index of a function."""

    kind = Kind.SUBROUTINE
    bit_size = 32

    def __init__(self, name: str) -> None:
        self._define({"name": name})


class Pointer(Type):
    """The 64-bit address of a buffer. `target` only names what is there, since that may hold such a pointer itself."""

    kind = Kind.POINTER
    bit_size = 64
    target: str

    def __init__(self, target: str) -> None:
        self._define({"target": target})
        self._derive(name=f"{target}*")


class Foreign(Type):
    """A handle that only its name describes, such as `accelerationStructureEXT`."""

    kind = Kind.FOREIGN
    bit_size = 64
    is_opaque = True

    def __init__(self, name: str) -> None:
        self._define({"name": name})


class Sampler(Type):
    """Sampler state without a texture: GLSL's `sampler` and `samplerShadow`."""

    kind = Kind.SAMPLER
    bit_size = 64
    is_sampler = is_bare_sampler = is_opaque = True
    result = VOID
    arrayed = False
    shadow = False

    def __init__(self, shadow: bool = False) -> None:
        self._define({}, shadow=bool(shadow))
        self._derive(name="samplerShadow" if shadow else "sampler")


class Texels(Type):
    """A texture or an image. `result` is the scalar that a read gives, and `arrayed` says that it has layers."""

    bit_size = 64
    is_opaque = True
    dim: Dim
    result: Type
    arrayed = False
    shadow = False
    _results: tuple[Type, ...] = (F32, I32, U32)
    _missing_dims: tuple[Dim, ...] = _SUBPASS_DIMS

    def _shape(self, dim: Dim | str, result: Type | str, arrayed: bool, shadow: bool) -> None:
        dim = member_of(Dim, dim)
        if isinstance(result, str):
            result = VOID if result == Kind.VOID else scalar(result)
        what = type(self).__name__
        if dim in self._missing_dims:
            raise ValueError(f"there is no {dim} {what}")
        if result not in self._results:
            raise ValueError(f"the result of a {what} is one of {', '.join(map(str, self._results))}, not {result}")
        if arrayed and dim not in _LAYERED_DIMS:
            raise ValueError(f"a {dim} {what} cannot be arrayed")
        if shadow and (dim not in COMPARABLE_DIMS or result != F32):
            raise ValueError("only a 1D, 2D, cube or rect texture of floats can be shadow")
        self._define({"dim": dim, "result": result}, arrayed=bool(arrayed), shadow=bool(shadow))
        prefix = result._prefix if isinstance(result, Scalar) else "v"
        stem = "subpass" if dim in _SUBPASS_DIMS else self.kind
        suffix = ("Array" if arrayed else "") + ("Shadow" if shadow else "")
        self._derive(name=f"{prefix}{stem}{_DIM_SPELLINGS[dim]}{suffix}")

    @property
    def coordinate_count(self) -> int:
        """Without a depth reference or a sample index. A cube image's third coordinate holds its layer too."""
        axes = 1 if self.dim in (Dim.D1, Dim.BUFFER) else 3 if self.dim in (Dim.D3, Dim.CUBE) else 2
        return axes + (self.arrayed and not (self.is_image and self.dim is Dim.CUBE))

    @property
    def gl_target(self) -> int:
        """The number of its OpenGL texture target, from 0 for 2D multisample to 11 for 1D."""
        if self.dim in _SUBPASS_DIMS:
            raise ValueError(f"OpenGL has no texture target for {self}")
        return _GL_TARGETS.index((self.dim, self.arrayed))


class SampledTexture(Texels):
    """A texture together with its sampler, such as `sampler2D`."""

    kind = Kind.SAMPLER
    is_sampler = True

    def __init__(self, dim: Dim | str, result: Type | str = F32, arrayed: bool = False, shadow: bool = False) -> None:
        self._shape(dim, result, arrayed, shadow)

    @property
    def texture(self) -> Texture:
        return Texture(self.dim, self.result, self.arrayed)


class Texture(Texels):
    """A texture that is read through a separate sampler, such as `texture2D`."""

    kind = Kind.TEXTURE
    is_texture = True

    def __init__(self, dim: Dim | str, result: Type | str = F32, arrayed: bool = False) -> None:
        self._shape(dim, result, arrayed, False)

    def with_sampler(self, shadow: bool = False) -> SampledTexture:
        return SampledTexture(self.dim, self.result, self.arrayed, shadow)


class Image(Texels):
    """A storage image or a subpass input."""

    kind = Kind.IMAGE
    is_image = True
    _results = (F32, I32, U32, I64, U64, VOID)
    _missing_dims = (Dim.EXTERNAL,)

    def __init__(self, dim: Dim | str, result: Type | str = F32, arrayed: bool = False) -> None:
        self._shape(dim, result, arrayed, False)
