"""What a `Shader` can do besides compiling: run on NumPy, which is imported only then."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from shadeloom.diagnostics import SourceMap

if TYPE_CHECKING:

    from shadeloom.ir import Module

Named = Mapping[str, Any] | None


class Runnable:
    """The base class of `Shader`."""

    _module: Module
    _sources: SourceMap

    def _library(self) -> Module:
        """A module that has every function of the source."""
        return self._module
