"""Turns a case into GLSL and the data around it, and judges what a run leaves behind. No target is known here.

A check becomes a call of the overloaded `put`, which writes a tag for its argument's kind of scalar and then the
argument's bits into the buffer `Results`. A hidden operand becomes a read of the buffer `Operands`.
"""

import re
import struct
from dataclasses import dataclass

import pytest

from tests.execution import textures
from tests.support import casefile, values
from tests.support.values import Type, Value

DRAW_STAGES = ("vert", "tesc", "tese", "geom", "frag")
BUFFER_WORDS = 256

_SECTIONS = "globals main dispatch draw pixels buffer after constants uniforms textures env unconfirmed".split()
_CHECK = re.compile(r"^(?P<before>.*;)?(?P<expression>[^;\n]+?) +(?P<sign>=>|~>) (?P<value>.+)$", re.MULTILINE)
_LITERAL = r"(true|false|0[xX][\da-fA-F]+[uU]?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?:lf|LF|[fFuU])?)(?![\w.])"
_TAGS = {kind: number for number, kind in enumerate(values.KINDS, 1)}
_CONVERTS_TO = {"uint": ["int"], "float": ["int", "uint"], "double": ["int", "uint", "float"]}
_TOLERANCE = {"float": 5e-4, "double": 1e-12}
_FROM_BITS = {
    "bool": "({} != 0u)",
    "int": "int({})",
    "uint": "{}",
    "float": "uintBitsToFloat({})",
    "double": "packDouble2x32(uvec2({}, {}))",
}
_TO_BITS = {
    "bool": ["{} ? 1u : 0u"],
    "int": ["uint({})"],
    "uint": ["{}"],
    "float": ["floatBitsToUint({})"],
    "double": ["unpackDouble2x32({}).x", "unpackDouble2x32({}).y"],
}
_COVERING_TRIANGLE = """layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex == 1 ? 2.0 : 0.0, gl_VertexIndex == 2 ? 2.0 : 0.0);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.25, 1.0);
}
"""


@dataclass
class Check:
    expression: str
    expected: Value
    exact: bool
    word: int  # Where its tag is in `Results`.

    def fault(self, results):
        (tag,) = struct.unpack_from("<I", results, 4 * self.word)
        wanted = self.expected
        if tag != _TAGS[wanted.type.kind]:
            found = next((f"has components of type {kind}" for kind in _TAGS if _TAGS[kind] == tag), "was not reached")
            return f"{self.expression} {found}; expected {wanted}"
        actual = Value(wanted.type, results[4 * self.word + 4 :][: len(wanted.data)])
        if actual.is_close(wanted, 0 if self.exact else _TOLERANCE[wanted.type.kind]):
            return None
        return f"{self.expression} is {actual}; expected {wanted}"


class Program:
    """`sources` by stage; `buffers`, `uniforms` and `textures` by name; `constants` by id.

    With `hidden`, operands come from a buffer. Otherwise pure expressions initialise global constants, so that they
    must be folded.
    """

    def __init__(self, case, *, hidden):
        case.allow_only(*_SECTIONS, *DRAW_STAGES)
        self._case = case
        self._hidden = hidden
        self._operands = bytearray()
        self._checks = []
        self._result_words = 0
        stages = {stage: case.section(stage).text for stage in DRAW_STAGES if case.get(stage)}
        if stages:
            stages = {"vert": _COVERING_TRIANGLE, "frag": "void main() {}", **stages}
        else:
            stages = {"comp": self._compute_shader()}
        self.sources = {stage: self._complete(text) for stage, text in stages.items()}
        if not self.checks_something:
            raise ValueError(f"{case.location}: the case checks nothing")

        self.buffers = {section.args[0]: _initial_words(section) for section in case.all("buffer")}
        self.buffers |= {"Operands": bytes(self._operands) + bytes(4), "Results": bytes(4 * self._result_words + 4)}
        self.uniforms = values.parse_assignments(case.get("uniforms"))
        self.constants = {int(key): value for key, value in values.parse_assignments(case.get("constants")).items()}
        self.textures = textures.declared_in("\n".join(stages.values()))
        for mark, line in enumerate(self._text("textures").splitlines(), 1):
            type_name, name = line.split()
            self.textures[name] = [textures.make(type_name, name, mark)]
        self.groups = tuple(map(int, case.section("dispatch").args)) if case.get("dispatch") else (1, 1, 1)
        self.draw = case.section("draw").options if case.get("draw") else {}

    def faults(self, buffers, pixels):
        """What is wrong with the buffers, by name, and the picture that a run left."""
        found = [check.fault(buffers["Results"]) for check in self._checks]
        for section in self._case.all("after"):
            name = section.args[0]
            expected = _set_words(self.buffers.get(name, bytes(4 * BUFFER_WORDS)), section)
            pairs = zip(memoryview(buffers[name]).cast("I"), memoryview(expected).cast("I"), strict=True)
            found += [f"{name}, word {i} is {a:#x}; expected {b:#x}" for i, (a, b) in enumerate(pairs) if a != b]
        if section := self._case.get("pixels"):
            expected = [number for line in section.lines for number in values.parse(line).components]
            found.append(None if pixels == expected else f"the picture is {pixels}; expected {expected}")
        return [fault for fault in found if fault]

    def drop_lines(self, stage, numbers):
        """Blank these lines of a stage's source, counting from 1, and forget the checks that were on them."""
        lines = self.sources[stage].split("\n")
        for number in numbers:
            words = set(map(int, re.findall(r"\bput\((\d+),", lines[number - 1])))
            self._checks = [check for check in self._checks if check.word not in words]
            lines[number - 1] = ""
        self.sources[stage] = "\n".join(lines)

    @property
    def checks_something(self):
        return bool(self._checks or self._case.all("after") or self._case.get("pixels"))

    @property
    def constant_values(self):
        """As `shadeloom.compile` takes them."""
        return {number: value.components[0] for number, value in self.constants.items()}

    @property
    def draw_settings(self):
        """The keywords of a job that draws."""
        options = {name: int(value) if value.isdigit() else value for name, value in self.draw.items()}
        return {"size": (options.pop("width", 1), options.pop("height", 1)), **options}

    def _text(self, name):
        section = self._case.get(name)
        return section.text if section else ""

    def _compute_shader(self):
        declarations, body = [self._text("globals")], [self._text("main")]
        if "local_size" not in declarations[0]:
            declarations.append("layout(local_size_x = 1) in;")
        for number, line in enumerate(filter(str.strip, self._case.text.splitlines())):
            match = _CHECK.fullmatch(line)
            if match is None:
                raise ValueError(f"{self._case.location}: not a check: {line}")
            expression = match["expression"]
            if self._hidden:
                body.append(self._put(match, re.sub(rf"(?<![\w.]){_LITERAL}", r"$\1", expression)))
            else:
                declarations.append(f"const {values.parse(match['value']).type} folded{number} = {expression};")
                body.append(self._put(match, f"folded{number}"))
        return "\n".join([*declarations, "void main() {", *body, "}\n"])

    def _complete(self, text):
        text = _CHECK.sub(lambda match: (match["before"] or "") + self._put(match, match["expression"].strip()), text)
        text = re.sub(rf"\${_LITERAL}", lambda match: self._operand(match[1]), text)
        extensions, text = re.fullmatch(r"((?:#extension.*\n)*)((?s:.*))", text).groups()
        lines = ["#version 460", extensions]
        if "operands." in text:
            lines.append("layout(std430, binding = 30) readonly buffer Operands { uint words[]; } operands;")
        if "put(" in text:
            lines.append("layout(std430, binding = 31) buffer Results { uint words[]; } results;")
            lines += map(_put_overload, self._overloaded_types())
        return "\n".join([*lines, text])

    def _put(self, match, expression):
        check = Check(
            match["expression"].strip(), values.parse(match["value"]), match["sign"] == "=>", self._result_words
        )
        self._checks.append(check)
        self._result_words += 1 + len(check.expected.data) // 4
        return f"put({check.word}, ({expression}));"

    def _operand(self, literal):
        if not self._hidden:
            return literal
        value = values.parse(literal)
        first = len(self._operands) // 4
        self._operands += value.data
        return _FROM_BITS[value.type.kind].format(f"operands.words[{first}]", f"operands.words[{first + 1}]")

    def _overloaded_types(self):
        """The expected types and those that convert to them, so that a wrong type is seen and not converted."""
        types = {}
        for wanted in (check.expected.type for check in self._checks):
            for kind in [wanted.kind, *_CONVERTS_TO.get(wanted.kind, [])]:
                if wanted.columns == 1 or kind in ("float", "double"):
                    types[Type(kind, wanted.rows, wanted.columns)] = None
        return types


def assert_no_faults(case, faults):
    if faults:
        pytest.fail("\n".join([case.location, *faults]), pytrace=False)


def assert_notices_a_wrong_expectation(run, folder):
    """`run` gives the faults of a program."""
    path = folder / "wrong.test"
    path.write_text("[case wrong]\n1 + 1 => 3\n")
    faults = run(Program(casefile.read(path)[0], hidden=True))
    assert faults == ["1 + 1 is int(2); expected int(3)"], faults


def _put_overload(value_type):
    components = ["v"]
    for count in (value_type.columns, value_type.rows):
        if count > 1:
            components = [f"{outer}[{index}]" for outer in components for index in range(count)]
    words = [f"{_TAGS[value_type.kind]}u"]
    words += [bits.format(component) for component in components for bits in _TO_BITS[value_type.kind]]
    stores = " ".join(f"results.words[at + {index}] = {word};" for index, word in enumerate(words))
    return f"void put(int at, {value_type} v) {{ {stores} }}"


def _initial_words(section):
    if count := section.options.get("count"):
        return _set_words(Type(count, BUFFER_WORDS).packing.pack(*range(BUFFER_WORDS)), section)
    return _set_words(bytes(4 * BUFFER_WORDS), section)


def _set_words(data, section):
    data = bytearray(data)
    for line in section.lines:
        word, literals = line.split(":")
        new = b"".join(values.parse(literal).data for literal in literals.split())
        data[4 * int(word) : 4 * int(word) + len(new)] = new
    return bytes(data)
