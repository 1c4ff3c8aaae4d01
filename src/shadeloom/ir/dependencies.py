"""Orders the types and constants that others are made of.

They form a graph with shared nodes and very long chains, so the walk visits each once and keeps its own stack. Its
only cycles go through references to structs, which come before the struct and must be declared in two steps.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import SpecOp
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    POINTER_TYPE,
    Array,
    CooperativeMatrix,
    ForeignType,
    Pointer,
    Reference,
    Struct,
    Type,
    Value,
)
from shadeloom.types.foreign import Items

Node = Type | Value

_PHYSICAL_STORAGE_BUFFER: Final = 5349  # SPIR-V's storage class


def unseen_dependencies(root: Node, seen: set[Node]) -> list[Node]:
    """`root` and all that it needs, each after its own needs, less what is in `seen`. They are added to `seen`."""
    ordered: list[Node] = []
    if root in seen:
        return ordered
    stack: list[tuple[Node, bool]] = [(root, False)]
    pointees: list[Node] = []
    while stack or pointees:
        node, is_ready = stack.pop() if stack else (pointees.pop(), False)
        if is_ready:
            ordered.append(node)
        elif node not in seen:
            seen.add(node)
            if isinstance(node, Type) and node.components:
                ordered.append(node)
                continue
            stack.append((node, True))
            pointee = forward_pointee(node)
            if pointee is not None:
                pointees.append(pointee)
                continue
            for need in reversed(_needs(node)):
                stack.append((need, False))
    return ordered


def forward_pointee(node: Node) -> Struct | None:
    """The struct, if this is a reference to one, or a foreign pointer to one in physical storage."""
    if isinstance(node, Reference):
        return node.pointee if isinstance(node.pointee, Struct) else None
    if not isinstance(node, ForeignType) or node.name != POINTER_TYPE or not node.foreign:
        return None
    operands = node.foreign[0].operands
    pointee = operands[1] if len(operands) == 2 and operands[0] == _PHYSICAL_STORAGE_BUFFER else None
    return pointee if isinstance(pointee, Struct) else None


def named_by(items: Items) -> list[Node]:
    """The types and values among the operands of foreign items."""
    nodes: list[Node] = []
    for item in items:
        for operand in item.operands:
            if isinstance(operand, Type) or isinstance(operand, Value):
                nodes.append(operand)
    return nodes


def _needs(node: Node) -> list[Node]:
    if isinstance(node, SpecOp):
        return [node.type, *node.args]
    if isinstance(node, Constant):
        return [node.type, *node.items]
    if isinstance(node, Pointer) or isinstance(node, Reference):
        return [node.pointee]
    if isinstance(node, CooperativeMatrix):
        return [size for size in node.shape if isinstance(size, Value)]
    if isinstance(node, Array):
        return [node.element] if node.specialized is None else [node.element, node.specialized]
    if isinstance(node, ForeignType):
        return named_by(node.foreign)
    if isinstance(node, ForeignConstant):
        return [node.type, *named_by(node.foreign)]
    needs: list[Node] = []
    if isinstance(node, Struct):
        needs.append(node.plain)
        if node.foreign:
            needs.extend(named_by(node.foreign))
        for field in node.fields:
            needs.append(field.type)
            if field.decorations.foreign:
                needs.extend(named_by(field.decorations.foreign))
            if field.default is not None:
                needs.append(field.default)
    return needs
