"""Hints for mypyc, without a dependency on the package that defines them.

Once compiled, an `i64` is never checked for overflow, so use it only for counts and offsets.
`mypyc_attr` does nothing when uncompiled.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_extensions import i64, mypyc_attr
else:
    i64 = int

    def mypyc_attr(**hints: object) -> object:
        return lambda definition: definition


__all__ = ["i64", "mypyc_attr"]
