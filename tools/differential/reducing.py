"""Makes a program smaller while something stays true of it.

A step removes a statement, or replaces a node with a zero or with a node of the same role inside it. The masks, bounds
and first assignments that keep a program well defined have no role, so they stay. A step that leaves a name
undeclared is turned down by the test, like any other that loses the fault.
"""

from collections.abc import Callable, Iterator

from tools.differential.tree import Node


def reduce(tree: Node, still_holds: Callable[[], bool]) -> None:
    """Changes the tree in place, until no step keeps `still_holds` true."""
    size = None
    while size != (size := len(str(tree))):
        for statements in (True, False):
            _reduce_below(tree, statements, still_holds)


def _reduce_below(node: Node, statements: bool, still_holds: Callable[[], bool]) -> None:
    """From the end to the start, so that uses go before their declarations."""
    if node.role and (node.role == "statement") == statements:
        parts, size = node.parts, len(str(node))
        candidates: list[Node | str] = [node.simplest, *_nearest(node, node.role)]
        for smaller in candidates:
            node.parts = [smaller]
            if len(str(smaller)) < size and still_holds():
                break
            node.parts = parts
    for child in reversed(node.children()):
        _reduce_below(child, statements, still_holds)


def _nearest(node: Node, role: str) -> Iterator[Node]:
    for child in node.children():
        if child.role == role:
            yield child
        else:
            yield from _nearest(child, role)
