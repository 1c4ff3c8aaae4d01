"""The constant registers. A `def` beats a computed value, and that beats the application's."""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry
from shadeloom.d3d9.lift import bindings
from shadeloom.d3d9.lift.indexing import indexed_reader, member_reader, shifted
from shadeloom.d3d9.lift.lanes import ZERO, Lane, clamp, gather, named, padded, spread
from shadeloom.d3d9.lift.uniforms import Member, UniformBlock, load_by_registers, plain_entry
from shadeloom.d3d9.profiles import DEVICE_FLOAT_REGISTERS
from shadeloom.d3d9.rules import Survey
from shadeloom.d3d9.tokens import Program
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Module, Variable
from shadeloom.types.constants import Constant, from_bits, int_constant
from shadeloom.types.core import BOOL, F32, I32, Matrix, Value, vector

# For each kind: how the names of its block's type and instance end, and the block's place among those of the stage.
_BLOCKS: Final = {
    rg.FLOAT: ("Constants", "", bindings.FLOAT_BLOCK),
    rg.INTEGER: ("Integers", "_int", bindings.INTEGER_BLOCK),
    rg.BOOLEAN: ("Booleans", "_bool", bindings.BOOLEAN_BLOCK),
}


@final
class Column:
    """A register that is column `index` of a matrix."""

    def __init__(self, matrix: Value, index: int) -> None:
        self.matrix = matrix
        self.index = index


@final
class Constants:
    """`table` is None for a shader without one. Registers are given by their `registers.key`."""

    def __init__(
        self,
        program: Program,
        survey: Survey,
        table: list[TableEntry] | None,
        computed: dict[int, Variable],
        module: Module,
        prologue: Builder,
    ) -> None:
        self.columns: dict[int, Column] = {}  # of the registers that have been read
        self.blocks: dict[int, UniformBlock] = {}  # by the kind of register
        self._profile = program.profile
        self._survey = survey
        self._computed = computed
        self._module = module
        self._prologue = prologue
        self._matrices: dict[int, Value] = {}  # by their first register
        self._general_reader: Function | None = None
        self._member_readers: dict[Member, Function] = {}
        registers = sorted([each for each in survey.constants if not self._is_given(each)])
        for kind in (rg.FLOAT, rg.INTEGER, rg.BOOLEAN):
            entries = [entry for entry in table or [] if entry.kind == kind]
            numbers = [rg.number_of(each) for each in registers if rg.kind_of(each) == kind]
            if entries or numbers or (kind == rg.FLOAT and survey.indexed):
                self._add_block(kind, entries, numbers, table is not None)

    def _is_given(self, register: int) -> bool:
        return register in self._survey.definitions or register in self._computed

    def _add_block(self, kind: int, entries: list[TableEntry], numbers: list[int], has_table: bool) -> None:
        """Registers that are read, and that the table does not name, get entries of their own."""
        pos = self._prologue.pos
        block = self._block_of(kind, entries)
        unnamed = [plain_entry(kind, number, 1, pos) for number in numbers if block.member_at(number) is None]
        bases = sorted(self._survey.indexed) if kind == rg.FLOAT else []
        strays = [base for base in bases if block.member_at(base) is None and not self._is_given(rg.key(kind, base))]
        if strays or (bases and not has_table):
            end = max(DEVICE_FLOAT_REGISTERS, max(bases + numbers) + 1)
            unnamed = _gaps(block.members, end, pos)
        if unnamed:
            block = self._block_of(kind, unnamed + entries)
        self.blocks[kind] = block
        if block.members:
            self._module.variables.append(block.variable)

    def _block_of(self, kind: int, entries: list[TableEntry]) -> UniformBlock:
        type_name, suffix, place = _BLOCKS[kind]
        is_pixel = self._profile.is_pixel
        stage, short = ("Pixel", "ps") if is_pixel else ("Vertex", "vs")
        return UniformBlock(kind, entries, stage + type_name, short + suffix, bindings.block_binding(is_pixel, place))

    def lanes(self, register: int) -> list[Lane]:
        """They are loaded in the prologue."""
        lanes = self._unclamped(register)
        if not self._profile.is_fixed_point:
            return lanes
        value = lanes[0].value if lanes[3] is ZERO else gather(self._prologue, lanes)
        return padded(named(clamp(self._prologue, value, -1.0, 1.0), "clamped"), lanes)

    def _unclamped(self, register: int) -> list[Lane]:
        kind, number, builder = rg.kind_of(register), rg.number_of(register), self._prologue
        if register in self._survey.definitions:
            return spread(self._defined(register), 4)
        if register in self._computed:
            return spread(builder.load(self._computed[register]), 4)
        block = self.blocks[kind]
        member = block.member_at(number)
        assert member is not None
        address, line = block.locate(builder, member, number)
        type = pointee_of(address)
        if isinstance(type, Matrix):
            matrix = self._matrices.get(number - line)
            if matrix is None:
                matrix = self._matrices[number - line] = load_by_registers(builder, address, member.name)
            if not self._profile.is_fixed_point:
                self.columns[register] = Column(matrix, line)
            if type.row_major:
                return padded(named(builder.extract(matrix, line), "row"), [ZERO] * 4)
        return block.load(builder, address, int_constant(line))

    def _defined(self, register: int) -> Constant:
        words, kind = self._survey.definitions[register], rg.kind_of(register)
        if kind == rg.BOOLEAN:
            return Constant(BOOL, [1 if words[0] else 0])
        scalar = F32 if kind == rg.FLOAT else I32
        return Constant(vector(scalar, 4), [from_bits(word, scalar) for word in words])

    def indexed(self, builder: Builder, base: int, index: Value) -> Value:
        """The register `c[base + index]`."""
        block = self.blocks[rg.FLOAT]
        general = self._general_reader or self._make_general_reader(block)
        member = block.member_at(base)
        function = general if member is None else self._member_readers.get(member)
        if function is None:
            assert member is not None
            numbers = range(member.first, member.first + member.count)
            is_overridden = any(self._is_given(rg.key(rg.FLOAT, number)) for number in numbers)
            function = general if is_overridden or len(block.members) == 1 else member_reader(block, member, general)
            self._member_readers[member] = function
            if function is not general:
                self._module.functions.append(function)
        first = 0 if member is None or function is general else member.first
        return builder.add(ops.CALL, function.type, [function, shifted(builder, index, base - first)])

    def _make_general_reader(self, block: UniformBlock) -> Function:
        floats = [each for each in self._survey.definitions if rg.kind_of(each) == rg.FLOAT]
        definitions = {rg.number_of(each): self._defined(each) for each in floats}
        computed = {rg.number_of(each): value for each, value in self._computed.items() if rg.kind_of(each) == rg.FLOAT}
        function = self._general_reader = indexed_reader("constant_at", block, definitions, computed)
        self._module.functions.append(function)
        return function


def _gaps(members: list[Member], end: int, pos: int) -> list[TableEntry]:
    """Arrays for all the registers before `end` that no member has."""
    entries: list[TableEntry] = []
    start = 0
    for member in members:
        if start < member.first:
            entries.append(plain_entry(rg.FLOAT, start, member.first - start, pos))
        start = member.first + member.count
    return [*entries, plain_entry(rg.FLOAT, start, end - start, pos)] if start < end else entries
