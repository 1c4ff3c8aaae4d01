"""Metal's rules on attributes and address spaces, which clang does not know, checked in the text.

This expects shadeloom's layout: one member or statement a line, and the first line names the version.
"""

import re
from dataclasses import dataclass

_ENTRY = re.compile(r"^(vertex|fragment|kernel) (\w+) (\w+)\((.*?)\)\s*\{$", re.MULTILINE | re.DOTALL)
_PARAMETER = re.compile(r"\s*(.+?) (\w+) \[\[(.+?)\]\],?")
_MEMBER = re.compile(r"^ +(.+?) (\w+)(?: \[\[(.+?)\]\])?( ?\[\d+\])?;$", re.MULTILINE)
_REFERENCE = re.compile(r"(?:^ *|[(,] *)((?:\w+ )*)\w+(?:<[^()\n]*?>)?[&*](?: \w|\))", re.MULTILINE)
_SLOTS = {"buffer": 31, "texture": 128, "sampler": 16}
_NUMBERS = "(?:float|half|u?int|u?short|u?char)[234]?"
_INTERPOLATIONS = "flat|(?:center|centroid|sample)_(?:no_)?perspective"

# Where an attribute may stand (section 5.2): a pattern for it, one for its type, and the first version to have it.
_ATTRIBUTES = {
    "vertex parameter": [
        ("vertex_id|instance_id|base_vertex|base_instance", "uint", 200),
        ("amplification_id", "uint", 230),
    ],
    "vertex input": [(r"attribute\((?:[12]?\d|30)\)", _NUMBERS, 200)],
    "vertex output": [
        ("position", "float4", 200),
        ("invariant", "float4", 210),
        ("point_size|clip_distance", "float", 200),
        ("render_target_array_index|viewport_array_index", "uint", 200),
        (r"user\(\w+\)", _NUMBERS, 200),
    ],
    "fragment parameter": [
        ("position", "float4", 200),
        ("front_facing", "bool", 200),
        ("point_coord", "float2", 200),
        ("sample_id|sample_mask|render_target_array_index|viewport_array_index", "uint", 200),
        ("primitive_id", "uint", 220),
        ("amplification_id", "uint", 230),
        (f"barycentric_coord|{_INTERPOLATIONS}", "float3", 220),
        ("threads_per_simdgroup|thread_index_in_simdgroup", "uint", 220),
    ],
    "fragment input": [
        (rf"user\(\w+\)|{_INTERPOLATIONS}", _NUMBERS, 200),
        (r"user\(\w+\)", "interpolant<.*>", 230),
    ],
    "fragment output": [
        (r"color\([0-7]\)|index\([01]\)", "(?:float|half|u?int|u?short)[234]?", 200),
        (r"depth\((?:any|greater|less)\)", "float", 200),
        ("sample_mask", "uint", 200),
        ("stencil", "uint", 210),
    ],
    "kernel parameter": [
        ("thread_position_in_(?:grid|threadgroup)|threadgroup_position_in_grid|threadgroups_per_grid", "uint3", 200),
        ("thread_index_in_threadgroup", "uint", 200),
        ("threads_per_simdgroup|thread_index_in_simdgroup|simdgroups_per_threadgroup", "uint", 200),
        ("simdgroup_index_in_threadgroup", "uint", 200),
    ],
}


@dataclass
class Parameter:
    type: str
    name: str
    attribute: str


@dataclass
class Entry:
    stage: str
    result: str
    name: str
    parameters: list[Parameter]


def version_of(code: str) -> int:
    """As `__METAL_VERSION__` gives it."""
    found = re.match(r"// Metal Shading Language (\d)\.(\d)", code)
    return int(f"{found[1]}{found[2]}0") if found else 200


def entry_of(code: str) -> Entry | None:
    """None unless there is an entry point, and each of its parameters has an attribute."""
    found = _ENTRY.search(code)
    if found is None or _PARAMETER.sub("", found[4]).strip():
        return None
    return Entry(found[1], found[2], found[3], [Parameter(*parts) for parts in _PARAMETER.findall(found[4])])


def complaint(code: str) -> str | None:
    entry = entry_of(code)
    if entry is None or entry.name == "main":
        return "there is no well-formed entry point"
    problems = [*_space_problems(code, entry), *_slot_problems(entry), *_attribute_problems(code, entry)]
    return problems[0] if problems else None


def _space_problems(code: str, entry: Entry) -> list[str]:
    problems = [
        f"a reference or pointer has no address space: {found[0].strip()}"
        for found in _REFERENCE.finditer(code)
        if len({"thread", "threadgroup", "device", "constant"}.intersection(found[1].split())) != 1
    ]
    for line in re.findall(r"^(?!constant |struct |template |using )\w[^(\n]*(?:=.*|;)$", code, re.MULTILINE):
        problems.append(f"a global variable is not constant: {line}")
    if entry.stage != "kernel" and re.search(r"\bthreadgroup(?:_barrier\(| )", code):
        problems.append("only a kernel has a threadgroup")
    if entry.stage != "fragment" and re.search(r"\b(?:discard_fragment|dfd[xy]|fwidth)\(", code):
        problems.append("only a fragment function can discard or take derivatives")
    if entry.stage == "vertex" and re.search(r"\b(?:simd|quad)_(?!any\(|all\()\w+\(", code):
        problems.append("a vertex function has no SIMD-group")
    if re.search(r"\b(?:double|goto|long long)\b", code):
        problems.append("Metal has no double, goto or long long")
    return problems


def _slot_problems(entry: Entry) -> list[str]:
    problems = []
    taken: set[tuple[str, int]] = set()
    for parameter in entry.parameters:
        kind, _, number = parameter.attribute.rstrip(")").partition("(")
        if kind in _SLOTS:
            array = re.fullmatch(r"array<(.*), (\d+)>", parameter.type)
            element, count = (array[1], int(array[2])) if array else (parameter.type, 1)
            wanted = {"buffer": "(?:const |volatile )*(?:device|constant) .*[&*]", "texture": "(?:texture|depth).*"}
            slots = {(kind, int(number) + offset) for offset in range(count)}
            if not re.fullmatch(wanted.get(kind, kind), element) or slots & taken or int(number) + count > _SLOTS[kind]:
                problems.append(f"'{parameter.name}' cannot be [[{parameter.attribute}]]")
            taken |= slots
    return problems


def _attribute_problems(code: str, entry: Entry) -> list[str]:
    groups = {"parameter": [], "input": [], "output": _members(code, entry.result)}
    for parameter in entry.parameters:
        if parameter.attribute == "stage_in":
            groups["input"] += _members(code, parameter.type)
        elif parameter.attribute.partition("(")[0] not in _SLOTS:
            groups["parameter"].append(parameter)
    problems = []
    for role, items in groups.items():
        allowed = [row for row in _ATTRIBUTES.get(f"{entry.stage} {role}", []) if row[2] <= version_of(code)]
        for item in items:
            for attribute in item.attribute.split(", "):
                if not any(re.fullmatch(name, attribute) and re.fullmatch(of, item.type) for name, of, _ in allowed):
                    problems.append(f"a {entry.stage} {role} of type {item.type} cannot be [[{attribute}]]")
        if len({item.attribute for item in items}) < len(items):
            problems.append(f"two of a {entry.stage} function's {role}s have the same attribute")
    if entry.stage == "vertex" and groups["output"] and "[[position" not in code:
        problems.append("a vertex function's result has no position")
    return problems


def _members(code: str, struct: str) -> list[Parameter]:
    found = re.search(rf"^struct {struct} \{{\n(.*?)^\}};", code, re.MULTILINE | re.DOTALL)
    return [Parameter(*parts[:3]) for parts in _MEMBER.findall(found[1])] if found else []
