"""Random layouts, which follow no rule, must keep every number where it was.

A shader copies a struct out of a buffer and back in elsewhere, both whole and number by number.
"""

import random
from array import array
from itertools import product

import pytest

import shadeloom
from shadeloom.ir.validate import validate
from shadeloom.passes import padding_forms
from shadeloom.passes.padding import pad_buffers
from shadeloom.spirv.writer import write_spirv
from shadeloom.types.core import Array, Matrix, Struct
from shadeloom.types.layouts import round_up
from tests.support.irtext import HEADER, parse

SEEDS = range(24)
RULES = ["STD140", "STD430", "METAL", "WGSL_UNIFORM", "WGSL_STORAGE"]


class Shape:
    """A type's text with and without its layout, its bytes, and the offset of each number by its indices."""

    def __init__(self, text, plain, size, offsets):
        self.text, self.plain, self.size, self.offsets = text, plain, size, offsets


class Shader:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._unit = 16 if seed % 2 else 4  # Strides are multiples of it.
        self._lines = []
        self.shape = self._struct(3)
        self.stride = round_up(self.shape.size, 16)
        self._lines += [
            f"block $Data {{ copies: array<{self.shape.text}, 3, stride={self.stride}> at 0 }}",
            "storage @data: $Data [binding=0]\nfn @main() {",
            "%from = access @data, 0, 0\n%whole = load %from\n%to = access @data, 0, 1\nstore %to, %whole",
        ]
        for n, path in enumerate(self.shape.offsets):
            indices = ", ".join(map(str, path))
            self._lines.append(f"%p.{n} = access %from, {indices}\n%x.{n} = load %p.{n}")
            self._lines.append(f"%q.{n} = access @data, 0, 2, {indices}\nstore %q.{n}, %x.{n}")
        self.text = HEADER + "\n".join([*self._lines, "}\nentry comp main = @main {\nworkgroup_size 1u, 1u, 1u\n}\n"])
        self.before = array("f", range(3 * self.stride // 4)).tobytes()

    def assert_copied(self, after):
        words = array("f", after)
        for copy, offset in product((0, 1, 2), self.shape.offsets.values()):
            assert words[(copy * self.stride + offset) // 4] == offset // 4

    def _spaced(self, size):
        return round_up(size, self._unit) + self._unit * self._random.choice([0, 0, 1])

    def _shape(self, depth):
        kind = self._random.choice(["float", "vector", "vector", "matrix", *["array", "struct"] * bool(depth)])
        columns, rows = self._random.randint(2, 4), self._random.randint(2, 4)
        if kind == "float":
            return Shape("float", "float", 4, {(): 0})
        if kind == "vector":
            return Shape(f"vec{rows}", f"vec{rows}", 4 * rows, {(row,): 4 * row for row in range(rows)})
        if kind == "matrix":
            return self._matrix(columns, rows, self._random.random() < 0.5)
        return self._array(self._shape(depth - 1)) if kind == "array" else self._struct(depth - 1)

    def _matrix(self, columns, rows, row_major):
        stride = self._spaced(4 * (columns if row_major else rows))
        places = product(range(columns), range(rows))
        offsets = {(c, r): r * stride + 4 * c if row_major else c * stride + 4 * r for c, r in places}
        plain = f"mat{columns}" if columns == rows else f"mat{columns}x{rows}"
        size = stride * (rows if row_major else columns)
        return Shape(f"{plain}<stride={stride}{', row_major' * row_major}>", plain, size, offsets)

    def _array(self, element):
        length = 9 if element.size <= 16 else 2
        stride = self._spaced(element.size)
        offsets = {(i, *path): i * stride + at for i in range(length) for path, at in element.offsets.items()}
        text = f"array<{element.text}, {length}, stride={stride}>"
        return Shape(text, f"array<{element.plain}, {length}>", stride * length, offsets)

    def _struct(self, depth):
        members = [self._shape(depth) for _ in range(self._random.randint(1, 4))]
        starts, end = {}, 0
        for index in self._random.sample(range(len(members)), len(members)):
            starts[index] = self._spaced(end) if members[index].size > 4 else end
            end = starts[index] + members[index].size
        name = f"$S{len(self._lines)}"
        plain = ", ".join(f"m{index}: {member.plain}" for index, member in enumerate(members))
        placed = ", ".join(f"m{index}: {member.text} at {starts[index]}" for index, member in enumerate(members))
        self._lines += [f"struct {name} {{ {plain} }}", f"struct {name}.1 layout_of {name} {{ {placed} }}"]
        offsets = {(i, *path): starts[i] + at for i, each in enumerate(members) for path, at in each.offsets.items()}
        return Shape(f"{name}.1", name, round_up(end, self._unit), offsets)


def natural_layout(type, rules, padding, is_packed=False):
    """The size and alignment that a target gives a type. Each offset and stride must be what the target calculates."""
    if isinstance(type, Struct):
        end, alignment = 0, rules.rounding
        for field in type.fields:
            size, own = natural_layout(field.type, rules, padding, padding.is_packed(field))
            assert field.offset == round_up(end, own)
            assert not field.type.depth or field.offset % rules.demanded == 0
            end, alignment = field.offset + (padding.stated_size(field) or size), max(alignment, own)
        return round_up(end, alignment), alignment
    if isinstance(type, Array | Matrix):
        is_array = isinstance(type, Array)
        size, alignment = natural_layout(type.element if is_array else type.column, rules, padding)
        alignment = max(alignment, rules.rounding)
        assert type.stride == round_up(size, alignment)
        assert type.stride % rules.demanded == 0 if is_array else not type.row_major
        return type.stride * (type.length if is_array else type.columns), alignment
    padded = 16 if type.rows == 3 else 4 * type.rows
    return (4 * type.rows, 4) if is_packed else (padded if rules.packed_vectors else 4 * type.rows, padded)


@pytest.mark.parametrize("name", RULES)
def test_a_padded_buffer_follows_the_rules_and_holds_the_same_numbers(name, lavapipe):
    rules = getattr(padding_forms, name)
    padded = 0
    for shader in map(Shader, SEEDS):
        module, report = parse(shader.text)
        (buffer,) = module.variables
        padding = pad_buffers(module, {buffer: rules})
        validate(module, report)
        report.finish()
        if not padding.failed:
            padded += 1
            natural_layout(buffer.pointee, rules, padding)
            shader.assert_copied(lavapipe.compute(write_spirv(module, report, env="auto", debug=False), shader.before))
    assert padded >= (len(SEEDS) if name == "METAL" else len(SEEDS) // 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_msl_writes_the_numbers_and_nothing_between_them(seed, metal):
    shader = Shader(seed)
    after = metal.run(metal.Kernel(shadeloom.compile(shader.text, "msl").code, {0: shader.before}))[0]
    shader.assert_copied(after)
    numbers = set(shader.shape.offsets.values())
    gaps = [word for word in range(len(after) // 4) if 4 * word % shader.stride not in numbers]
    assert [array("f", after)[word] for word in gaps] == gaps
