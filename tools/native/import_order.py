"""A mypy plugin that the build uses to have modules checked after the modules they import.

mypyc makes the modules of one group depend on each other, with the same weight that mypy gives to
`from package import module`. mypy can then check the importer first, and fail with "Cannot determine type" on code that
it otherwise accepts. Giving those imports the weight of `from module import name` restores the order.
"""

from pathlib import Path

from mypy.build import PRI_HIGH
from mypy.nodes import ImportFrom, MypyFile
from mypy.plugin import Plugin

_SOURCES = Path(__file__).resolve().parents[2] / "src"


class ImportOrder(Plugin):
    def get_additional_deps(self, file: MypyFile) -> list[tuple[int, str, int]]:
        return [
            (PRI_HIGH, f"{statement.id}.{name}", statement.line)
            for statement in file.imports
            if isinstance(statement, ImportFrom) and statement.is_top_level and not statement.is_mypy_only
            for name, _ in statement.names
            if _SOURCES.joinpath(*statement.id.split("."), f"{name}.py").is_file()
        ]


def plugin(version: str) -> type[Plugin]:
    return ImportOrder
