"""Writes a module as SDL bytecode. Each entry point is lowered apart, and has its own functions in the file."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.clone import clone
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.select_entry import keep_entry_point
from shadeloom.sdl.bytecode import format
from shadeloom.sdl.bytecode.code import FunctionWriter
from shadeloom.sdl.bytecode.format import TypeKind, VarClass
from shadeloom.sdl.bytecode.lowering import lower, refuse
from shadeloom.sdl.bytecode.records import Record, encode
from shadeloom.sdl.interface import LARGEST_NUMBER, LONGEST_ARRAY
from shadeloom.sdl.slots import Slots
from shadeloom.types.core import Array, Kind, Matrix, Space, Struct, Type, Value
from shadeloom.types.opaque import Texture

_SCALAR_KINDS: Final[dict[Type, TypeKind]] = {scalar: kind for kind, scalar in format.SCALARS.items()}
_DIMS: Final = {dim: number for number, dim in format.DIMS.items()}
_FUNCTION_KINDS: Final = {stage: kind for kind, stage in format.FUNCTION_STAGES.items()}
_BUILT_INS: Final = {name: (kind, slot) for (_, kind, slot), name in format.BUILT_INS.items()}


def write_sdlbc(module: Module, report: Report, *, with_names: bool) -> bytes:
    """The module, which this leaves as it was written. Raises UnsupportedError for what the format cannot express."""
    if not module.entry_points:
        report.stop("no-entry-point", NO_POS, "this target needs an entry point")
    parts = [module] if len(module.entry_points) == 1 else [_part(module, at) for at in range(len(module.entry_points))]
    offsets: dict[Type, list[int]] = {}
    slots = [lower(part, report, offsets) for part in parts]
    report.finish()
    file = _FileWriter(report, offsets, with_names)
    for part, own_slots in zip(parts, slots, strict=True):
        file.add(part, own_slots)
    report.finish()
    module.variables, module.functions, module.entry_points = (
        [variable for part in parts for variable in part.variables],
        [function for part in parts for function in part.functions],
        [part.entry_points[0] for part in parts],
    )
    return file.finish()


def _part(module: Module, index: int) -> Module:
    part = clone(module)
    keep_entry_point(part, part.entry_points[index])
    return part


class _FileWriter:
    def __init__(self, report: Report, offsets: dict[Type, list[int]], with_names: bool) -> None:
        self.report = report
        self.with_names = with_names
        self.function_numbers: dict[Value, int] = {}
        self.places: dict[Variable, tuple[VarClass, int]] = {}
        self._offsets = offsets
        self._type_ids: dict[Type, int] = {}
        self._types: list[Record] = []
        self._names: list[Record] = []
        self._functions: list[Record] = []

    def add(self, module: Module, slots: Slots) -> None:
        entry = module.entry_points[0]
        for kind, use in format.USES.items():
            self.places |= {variable: (kind, slot) for variable, slot in slots.get(use, {}).items()}
        for variable in entry.interface:
            self._place_stage_variable(variable)
        for function in module.functions:
            is_entry = function is entry.function
            code = FunctionWriter(self, function, entry.stage).write(module.variables if is_entry else [])
            self.function_numbers[function] = len(self._functions)
            kind_number = _FUNCTION_KINDS[entry.stage if is_entry else None]
            self._functions.append(Record("FUNCTION", [kind_number], entry.name if is_entry else "", [code]))

    def finish(self) -> bytes:
        self._functions[0].blocks[0][:0] = self._types + self._names
        return encode(self._functions)

    def _place_stage_variable(self, variable: Variable) -> None:
        decorations = variable.decorations
        if decorations.location + variable.pointee.locations > LARGEST_NUMBER + 1:
            refuse(self.report, "unsupported-limit", variable.pos, f"locations past {LARGEST_NUMBER:,}")
        kind = VarClass.INPUT if variable.space is Space.INPUT else VarClass.OUTPUT
        self.places[variable] = _BUILT_INS.get(decorations.builtin, (kind, decorations.location))

    def type_id(self, type: Type, pos: int) -> int:
        type = type.plain
        if type not in self._type_ids:
            operands = self._type_operands(type, pos)
            if not operands:
                refuse(self.report, "unsupported-type", pos, f"type like {type.name}")
            id = self._type_ids[type] = len(self._type_ids) + 1
            self._types.append(Record("TYPE", [id, *operands]))
            if isinstance(type, Struct) and self.with_names:
                names = enumerate([type.name, *[field.name for field in type.fields]])
                self._names += [Record("NAME", [format.NAMES_TYPE, id, index], name) for index, name in names if name]
        return self._type_ids[type]

    def _type_operands(self, type: Type, pos: int) -> list[int]:
        """Nothing, if the format lacks the type."""
        if type in _SCALAR_KINDS:
            return [_SCALAR_KINDS[type]]
        if type.is_vector and type.rows <= 4:
            return [TypeKind.VECTOR, self.type_id(type.scalar, pos), type.rows]
        if isinstance(type, Matrix):
            return [TypeKind.MATRIX, self.type_id(type.column, pos), type.columns]
        if isinstance(type, Array) and type.length <= LONGEST_ARRAY:
            return [TypeKind.ARRAY, self.type_id(type.element, pos), type.length]
        if isinstance(type, Struct) and type.fields:
            offsets = self._offsets.get(type, [0] * len(type.fields))
            pairs = [(self.type_id(field.type, pos), at) for field, at in zip(type.fields, offsets, strict=True)]
            return [TypeKind.STRUCT, *[word for pair in pairs for word in pair]]
        if isinstance(type, Texture) and type.kind is Kind.SAMPLED_TEXTURE and type.dim in _DIMS:
            flags = format.ARRAYED * type.arrayed | format.SHADOW * type.shadow
            return [TypeKind.TEXTURE, self.type_id(type.result, pos), _DIMS[type.dim], flags]
        return []
