"""Jobs and resources for buffer references, mesh shaders and rays. A `Draw` with a mesh stage runs one workgroup."""

from dataclasses import dataclass

from tools.oracles.jobs import Buffer, Dispatch


@dataclass
class AddressedBuffer(Buffer):
    """Its first eight bytes are replaced by its own address."""


@dataclass
class Scene(Buffer):
    """An acceleration structure, which is always the same.

    It has one triangle, with the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0), which is not opaque. Instance 0 moves it
    to z = 2, and has the custom index 7 and the mask 1. Instance 1 moves it to z = 4, and has 9 and 2.
    """

    data: bytes = b""


@dataclass(kw_only=True)
class Trace(Dispatch):
    """A launch of rays, with at most one shader of each stage. `groups` is the size of the launch."""
