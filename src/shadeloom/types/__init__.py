"""Shader types and their byte layouts.

    light = types.parse("struct Light { vec3 at; float range; }")
    types.layout(light, types.STD140).offsets

The names in `__all__` are public. They live in `public`, which is imported when one is first used. The modules of this
package are private: they hold the types, constants and layout rules that the compiler itself works with.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shadeloom.types.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """`from shadeloom.types import core` asks here first, and must not pay for the public types."""
        if name[:1].isupper() or name in ("layout", "parse", "scalar", "vector", "__all__"):
            import importlib

            public = importlib.import_module("shadeloom.types.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'shadeloom.types' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
