"""A program as a tree of text, which knows what each piece reads and writes and how it may be made smaller."""

from collections.abc import Iterable
from dataclasses import dataclass

from tools.differential.datatypes import Type


@dataclass(frozen=True, eq=False)
class Variable:
    """Or anything else that is spelled as one and has a value of its own, such as a member of a block."""

    name: str
    type: Type
    is_writable: bool = True
    in_memory: bool = False  # Whether atomic functions take it.
    below: int = 0  # If not 0, the value is known to be a valid index into this many elements.


class Node:
    """`role` is the name of an expression's type, or "statement". Nodes of one role can stand in for each other.

    A node without a role is part of what keeps the program well defined, and is never replaced.
    """

    def __init__(self, *parts: "Node | str", reads: Iterable[Variable] = (), writes: Iterable[Variable] = ()) -> None:
        self.parts = list(parts)
        self.reads, self.writes = set(reads), set(writes)
        self.role = ""
        self.simplest = ""
        self.is_place = False  # Whether its value may still be lying in a variable.
        for child in self.children():
            self.reads |= child.reads
            self.writes |= child.writes

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


def fill(template: str, *operands: Node | str) -> Node:
    """The template with an operand in place of each `@`."""
    first, *pieces = template.split("@")
    return Node(first, *(part for pair in zip(operands, pieces, strict=True) for part in pair))


def joined(nodes: Iterable[Node | str], separator: str = ", ") -> Node:
    return Node(*[part for node in nodes for part in (separator, node)][1:])


def removable(node: Node) -> Node:
    statement = Node(node)
    statement.role = "statement"
    return statement


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in text.splitlines():
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)


@dataclass(frozen=True)
class Guard:
    """What an expression must keep away from, because the order in which it runs among others is not specified."""

    unreadable: frozenset[Variable] = frozenset()
    unwritable: frozenset[Variable] = frozenset()

    def beside(self, other: Node) -> "Guard":
        return Guard(self.unreadable | other.writes, self.unwritable | other.reads | other.writes)

    def keeping(self, variables: Iterable[Variable]) -> "Guard":
        return Guard(self.unreadable, self.unwritable.union(variables))

    def hiding(self, variable: Variable) -> "Guard":
        return Guard(self.unreadable | {variable}, self.unwritable | {variable})

    def allows(self, reads: Iterable[Variable], writes: Iterable[Variable]) -> bool:
        return self.unreadable.isdisjoint(reads) and self.unwritable.isdisjoint(writes)
