"""Depfiles: the rules that tell Make and Ninja which files an output was made from."""

from collections.abc import Iterable

from shadeloom.api.options import bad_option


def make_rule(output: str, inputs: Iterable[str], spelled_target: str | None = None) -> str:
    """A `spelled_target` stands in for the output, and is already in Make's syntax."""
    return f"{spelled_target or _escape(output)}: {' '.join(map(_escape, inputs))}\n"


def _escape(path: str) -> str:
    """As GCC does, which is what both tools read. Backslashes are special only before an escaped character."""
    if "\n" in path or "\r" in path:
        raise bad_option(f"a depfile cannot name {path!r}, which has a line break")
    if ";" in path or path.endswith("\\"):  # No escape serves both tools, and Make runs what follows a `;`.
        raise bad_option(f"a depfile cannot name {path!r}, which Make would read as more than a name")
    escaped = ""
    for character in path:
        if character in " \t#:":
            backslashes = len(escaped) - len(escaped.rstrip("\\"))
            is_drive = character == ":" and len(escaped) == 1 and path[2:3] in ("/", "\\")
            escaped += "" if is_drive else "\\" * (backslashes + 1)
        escaped += "$$" if character == "$" else character
    return escaped
