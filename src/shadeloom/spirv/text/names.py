"""Friendly names for ids, by the rules that spirv-dis follows, so that the two texts can be compared.

An id takes the first name that the module suggests for it: by OpName, as a built-in, or from what it declares, as in
`_ptr_Function_v4float` and `int_n1`. Else it keeps its number. A name holds only letters, digits and underscores, and
no two ids share one.
"""

from __future__ import annotations

import re
from typing import Final

from shadeloom.spirv import grammar
from shadeloom.spirv.binary import FlatModule, Instruction, string_at
from shadeloom.spirv.text import numbers

# A type's name holds those of its parts, so without a bound a small module could ask for any amount of text.
_LONGEST_NAME: Final = 1024

_NOT_IN_NAMES: Final = re.compile(rb"[^0-9A-Za-z_]")
_INTEGERS: Final = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS: Final = {16: "half", 32: "float", 64: "double"}
_ENCODINGS: Final = {"BFloat16KHR": "bfloat16", "Float8E4M3EXT": "fp8e4m3", "Float8E5M2EXT": "fp8e5m2"}

# The fields are the instruction's operands, with the result as 0: ids by name, and all else as in assembly.
_PATTERNS: Final = {
    "OpTypeVoid": "void",
    "OpTypeBool": "bool",
    "OpTypeVector": "v{2}{1}",
    "OpTypeMatrix": "mat{2}{1}",
    "OpTypeArray": "_arr_{1}_{2}",
    "OpTypeRuntimeArray": "_runtimearr_{1}",
    "OpTypeNodePayloadArrayAMDX": "_payloadarr_{1}",
    "OpTypePointer": "_ptr_{1}_{2}",
    "OpTypeUntypedPointerKHR": "_ptr_{1}",
    "OpTypeStruct": "_struct_{0}",
    "OpTypeOpaque": "Opaque_{1}",
    "OpTypePipe": "Pipe{1}",
    "OpTypeEvent": "Event",
    "OpTypeDeviceEvent": "DeviceEvent",
    "OpTypeReserveId": "ReserveId",
    "OpTypeQueue": "Queue",
    "OpTypePipeStorage": "PipeStorage",
    "OpTypeNamedBarrier": "NamedBarrier",
    "OpConstantTrue": "true",
    "OpConstantFalse": "false",
}

# The built-ins that give a name: as GLSL spells them, or as SPIR-V does.
_GLSL_BUILT_INS: Final = """
    Position PointSize ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId Layer ViewportIndex
    TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing SampleId SamplePosition
    SampleMask FragDepth HelperInvocation NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId
    LocalInvocationIndex VertexIndex InstanceIndex BaseInstance
""".split()
_PLAIN_BUILT_INS: Final = """
    WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId SubgroupSize SubgroupMaxSize NumSubgroups
    NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId SubgroupEqMaskKHR SubgroupGeMaskKHR SubgroupGtMaskKHR
    SubgroupLeMaskKHR SubgroupLtMaskKHR
""".split()


class FriendlyNames:
    def __init__(self, module: FlatModule) -> None:
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()
        self._next_suffix: dict[str, int] = {}
        for inst in module.instructions:
            if inst.row.name == "OpName":
                self._offer(inst.words[0], string_at(inst.words, 1, "surrogateescape"))
            elif inst.row.name == "OpDecorate" and grammar.enumerant("Decoration", inst.words[1]).name == "BuiltIn":
                if name := _built_in_name(grammar.enumerant("BuiltIn", inst.words[2])):
                    self._offer(inst.words[0], name)
            elif inst.result_id and inst.result_id not in self._names:
                self._offer(inst.result_id, self._declared_name(inst))

    def of(self, id: int) -> str:
        if id not in self._names:  # Nothing defines it, but its number may be the name of another.
            self._offer(id, str(id))
        return self._names[id]

    def _offer(self, id: int, wish: str) -> None:
        if id in self._names:
            return
        stem = _NOT_IN_NAMES.sub(b"_", wish.encode("utf-8", "surrogateescape")).decode() or "_"
        name = stem = stem if len(stem) <= _LONGEST_NAME else str(id)
        while name in self._taken:
            suffix = self._next_suffix.get(stem, 0)
            self._next_suffix[stem] = suffix + 1
            name = f"{stem}_{suffix}"
        self._taken.add(name)
        self._names[id] = name

    def _so_far(self, id: int) -> str:
        return self._names.get(id) or str(id)

    def _declared_name(self, inst: Instruction) -> str:
        name, words = inst.row.name, inst.words
        if name in _PATTERNS:
            return _PATTERNS[name].format(*self._fields(inst))
        if name == "OpTypeInt":
            if words[1] in _INTEGERS:
                return ("" if words[2] else "u") + _INTEGERS[words[1]]
            return f"{'i' if words[2] else 'u'}{words[1]}"
        if name == "OpTypeFloat":
            encoding = grammar.enumerant("FPEncoding", words[2]).name if len(words) > 2 else ""
            return _ENCODINGS.get(encoding) or _FLOATS.get(words[1]) or f"fp{words[1]}"
        if name == "OpConstant" and inst.number_type is not None:
            return f"{self._so_far(inst.type_id)}_{numbers.to_text(words[2:], inst.number_type).replace('-', 'n')}"
        return str(inst.result_id)

    def _fields(self, inst: Instruction) -> list[str]:
        fields: list[str] = []
        for operand in inst.operands():
            word = inst.words[operand.start]
            if operand.kind.category <= grammar.ID:
                fields.append(self._so_far(word))
            elif operand.kind.category == grammar.STRING:
                fields.append(string_at(inst.words, operand.start, "surrogateescape"))
            elif operand.kind.category == grammar.VALUE_ENUM:
                fields.append(grammar.enumerant(operand.kind.name, word).name)
            else:
                fields.append(str(word))
        return fields


def _built_in_name(row: grammar.Row) -> str:
    if row.name in _GLSL_BUILT_INS:
        return "gl_" + row.name.replace("Id", "ID").replace("Workgroup", "WorkGroup")
    return next((name for name in (row.name, *row.aliases) if name in _PLAIN_BUILT_INS), "")
