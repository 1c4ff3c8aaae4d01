"""mypyc's machine integer, without a dependency on the package that defines it.

Once compiled, an `i64` is never checked for overflow, so use it only for counts and offsets.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_extensions import i64
else:
    i64 = int

__all__ = ["i64"]
