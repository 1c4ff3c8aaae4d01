"""A whole compute shader from a seed, with the buffers that it runs on.

Each invocation has its own cell of the buffer `State` and of shared memory, so none races with another.
"""

import struct
from dataclasses import dataclass

from tools.differential.datatypes import INT, UINT, Layout, Type, array, lay_out, matrix, structure
from tools.differential.operations import FLOAT_LIMIT
from tools.differential.scope import Function, Scope
from tools.differential.statements import DIGEST, SAVE_DIGEST, Position, Statements
from tools.differential.tree import Guard, Node, Variable, fill, indented, removable

INVOCATIONS = 8
BINDINGS = {"Inputs": 0, "State": 1, "Results": 2}

_OWN = "[gl_LocalInvocationIndex]"
_PADDING = struct.pack("<f", 77.0)
_QUALIFIERS = {"in": 4, "const in": 1, "inout": 4, "out": 2}
_FORMATS = {"bool": "<I", "int": "<i", "uint": "<I", "float": "<f"}

Values = dict[str, float]


@dataclass
class Program:
    tree: Node
    buffers: dict[str, bytes]
    state: Layout

    @property
    def source(self) -> str:
        return indented(str(self.tree))

    def values(self, buffers: dict[str, bytes]) -> Values:
        """What a run left, without what may differ: padding, the sign of a zero, and the bits of a true."""
        values: Values = {f"digest {at}": word for at, word in enumerate(memoryview(buffers["Results"]).cast("I"))}
        for offset, kind in self.state.scalars:
            (number,) = struct.unpack_from(_FORMATS[kind], buffers["State"], offset)
            values[f"State byte {offset}"] = bool(number) if kind == "bool" else number
        return values


def generate(seed: int) -> Program:
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed: int) -> None:
        self.scope = Scope(seed)
        self.random = self.scope.random
        self.statements = Statements(self.scope)
        self.declarations: list[Node | str] = [f"#version 450\nlayout(local_size_x = {INVOCATIONS}) in;\n"]
        self.prologue: list[Node] = []

    def program(self) -> Program:
        self._aggregates()
        inputs, state = self._inputs(), self._state()
        self.declarations.append("layout(std430, binding = 2) buffer Results { uint words[]; } results;\n")
        self.declarations.append("uint digest = 1u;\n")
        self.scope.declare(DIGEST)
        self.scope.declare(Variable("gl_LocalInvocationIndex", UINT, is_writable=False))
        self.scope.declare(Variable("int(gl_GlobalInvocationID.x)", INT, is_writable=False))
        for _ in range(self.random.randint(0, 3)):
            self._global()
        for _ in range(self.random.randint(0, 3)):
            self._function()
        self._main()
        buffers = {"Inputs": self._contents(inputs), "State": self._contents(state), "Results": bytes(4 * INVOCATIONS)}
        return Program(Node(*self.declarations), buffers, state)

    def _aggregates(self) -> None:
        scope = self.scope
        if scope.chance(0.5):
            scope.aggregates.append(matrix(self.random.randint(2, 4), self.random.randint(2, 3)))
        for _ in range(self.random.randint(1, 3)):
            if scope.chance(0.5):
                scope.aggregates.append(self._structure(self.random.randint(1, 3)))
            else:
                scope.aggregates.append(array(self._small_type(), self.random.randint(1, 4)))

    def _small_type(self) -> Type:
        while len(list((type := self.scope.any_type()).leaves())) > 6:
            pass
        return type

    def _structure(self, count: int, *fixed: Type) -> Type:
        types = [*fixed, *(self.scope.any_type() if fixed else self._small_type() for _ in range(count))]
        self.random.shuffle(types)
        type = structure(self.scope.fresh_name(), {self.scope.fresh_name(): each for each in types})
        self.declarations.append(removable(Node(f"struct {type.name} {{ {_members(type)} }};\n")))
        return type

    def _inputs(self) -> Layout:
        types = [INT, *(self.scope.any_type() for _ in range(self.random.randint(1, 3)))]
        block = structure("Inputs", {self.scope.fresh_name(): type for type in types})
        instance = self.random.choice(("", "inputs"))
        order = self.random.choice(("column_major", "row_major"))
        self.declarations.append(
            f"layout(std140, {order}, binding = 0) uniform Inputs {{ {_members(block)} }} {instance};\n"
        )
        for name, type in zip(block.members, block.parts, strict=True):
            self.scope.declare(Variable(f"{instance}.{name}".lstrip("."), type, is_writable=False))
        return lay_out(block, std140=True, row_major=order == "row_major")

    def _state(self) -> Layout:
        cell = self._structure(self.random.randint(1, 3), INT)
        rules = self.random.choice(("std140", "std430"))
        order = self.random.choice(("column_major", "row_major"))
        length = self.random.choice(("", INVOCATIONS))
        self.declarations.append(
            f"layout({rules}, {order}, binding = 1) buffer State {{ {cell.name} cells[{length}]; }} state;\n"
        )
        for name, type in zip(cell.members, cell.parts, strict=True):
            self.scope.declare(Variable(f"state.cells{_OWN}.{name}", type, in_memory=True))
        return lay_out(array(cell, INVOCATIONS), std140=rules == "std140", row_major=order == "row_major")

    def _contents(self, layout: Layout) -> bytes:
        data = bytearray(_PADDING * (layout.size // 4))
        for offset, kind in layout.scalars:
            low, high = {"bool": (0, 1), "uint": (0, 40)}.get(kind, (-FLOAT_LIMIT // 2, FLOAT_LIMIT))
            struct.pack_into(_FORMATS[kind], data, offset, self.random.randint(low, high))
        return bytes(data)

    def _global(self) -> None:
        storage = self.scope.pick({"private": 5, "const": 2, "shared": 1, "specialised": 0.7})
        type, name = INT if storage == "specialised" else self.scope.any_type(), self.scope.fresh_name()
        value = self.statements.expressions.literal(type)
        if storage == "shared":
            self.declarations.append(removable(Node(f"shared {array(type, INVOCATIONS).name} {name};\n")))
            self.prologue.append(fill(f"{name}{_OWN} = @;\n", value))
            self.scope.declare(Variable(name + _OWN, type, in_memory=True))
            return
        specialised = f"layout(constant_id = {len(self.declarations)}) const "
        qualifier = {"private": "", "const": "const ", "specialised": specialised}[storage]
        self.declarations.append(removable(fill(f"{qualifier}{type.name} {name} = @;\n", value)))
        self.scope.declare(Variable(name, type, is_writable=storage == "private"))

    def _function(self) -> None:
        scope, outer = self.scope, self.scope.variables()
        guard = Guard().keeping(outer if scope.chance(0.3) else [])
        at = Position(guard, scope.any_type() if scope.chance(0.8) else None)
        name, scope.cost = scope.fresh_name(), 1
        with scope.nested():
            parameters = [(scope.pick(_QUALIFIERS), scope.any_type()) for _ in range(self.random.randint(0, 3))]
            heads, starts = self._parameters(parameters, at)
            body = Node(starts, self.statements.body(at, self.random.randint(1, 6)))
            ending = self.statements.observe([each for each in scope.innermost() if scope.chance(0.5)], at)
            if at.result:
                ending = fill("@return @;\n", ending, self.statements.value(at.result, at))
        text = fill(f"{at.result.name if at.result else 'void'} {name}({heads}) {{\n@@}}\n", body, ending)
        self.declarations.append(removable(text))
        reads, writes = text.reads.intersection(outer), text.writes.intersection(outer)
        scope.functions.append(Function(name, at.result, parameters, reads | writes, writes, scope.cost))

    def _parameters(self, parameters: list[tuple[str, Type]], at: Position) -> tuple[str, Node]:
        """Declares them. Returns their list, and statements that give each `out` parameter a value."""
        heads, unset = [], []
        for qualifier, type in parameters:
            variable = self.scope.declare(Variable(self.scope.local_name(), type, qualifier != "const in"))
            heads.append(f"{qualifier} {type.name} {variable.name}")
            unset += [variable] * (qualifier == "out")
        guard = Guard(frozenset(unset), at.guard.unwritable.union(unset))
        starts = [fill(f"{each.name} = @;\n", self.statements.expressions.any(each.type, guard, 1)) for each in unset]
        return ", ".join(heads), Node(*starts)

    def _main(self) -> None:
        at = Position(Guard(), is_main=True)
        self.scope.cost = 0
        private = [each for each in self.scope.innermost() if each.is_writable and not each.name.startswith("state.")]
        with self.scope.nested():
            body = self.statements.body(at, self.random.randint(6, 16))
            calls = [self.statements.call_with_new_variables(each, at) for each in self.scope.functions[-1:]]
            ending = self.statements.observe(self.scope.innermost(), at)
        globals = self.statements.observe([each for each in private if each is not DIGEST], at)
        text = fill(
            f"void main() {{\n@{{\n@@}}\n@{SAVE_DIGEST}}}\n", Node(*self.prologue), Node(body, *calls), ending, globals
        )
        self.declarations.append(text)


def _members(type: Type) -> str:
    return " ".join(f"{part.name} {name};" for name, part in zip(type.members, type.parts, strict=True))
