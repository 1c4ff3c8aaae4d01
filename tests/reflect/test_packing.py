"""NumPy types and packing. The expected bytes are worked out from the std140 and std430 rules."""

import struct
from collections import namedtuple
from pathlib import Path

import numpy
import pytest

import shadeloom

SHADER = Path(__file__).parent / "data" / "everything.vert"


@pytest.fixture(scope="module")
def blocks():
    return shadeloom.load(SHADER).reflection.blocks


def floats(data, offset, count):
    return list(struct.unpack_from(f"<{count}f", data, offset))


def test_padding_and_majorness(blocks):
    data = blocks["Params"].pack(
        {"flags": [False, True], "turn": range(1, 10), "skew": [[1, 2, 3], [4, 5, 6]]},
        weights=[7, 8, 9],
        lights=[{}, {"range": 2, "on": True}],
    )
    assert len(data) == 224
    assert struct.unpack_from("<f4x2I", data) == (0, 0, 1)
    assert floats(data, 16, 12) == [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0]
    assert floats(data, 64, 12) == [1, 4, 0, 0, 2, 5, 0, 0, 3, 6, 0, 0]
    assert floats(data, 112, 12)[::4] == [7, 8, 9]
    assert struct.unpack_from("<fI", data, 204) == (2, 1)
    assert blocks["Params"].unpack(data)["flags"][1] is True


def test_a_part_goes_by_its_name_in_opengl(blocks):
    params = blocks["Params"]
    whole = params.pack(weights=[7, 5, 9], lights=[{}, {"range": 2, "on": True}])
    assert params.pack({"weights[1]": 5, "lights[1].range": 2, "lights[1].on": True}, weights=[7, 8, 9]) == whole
    for name, message in [
        ("weights[3]", "no element 3"),
        ("weights.x", "no member 'x'"),
        ("lights[0].rang", "'range'"),
    ]:
        with pytest.raises(ValueError, match=message):
            params.pack({name: 1})


def test_filling_the_dtype_gives_the_same_bytes(blocks):
    record = numpy.zeros((), blocks["Params"].dtype)
    record["weights"] = [7, 8, 9]
    record["turn"][:, :3] = numpy.eye(3)
    record["lights"]["range"] = [1, 2]
    expected = blocks["Params"].pack(weights=[7, 8, 9], turn=numpy.eye(3), lights=[{"range": 1}, {"range": 2}])
    assert record.tobytes() == expected
    assert blocks["Params"].unpack(record)["weights"] == [7, 8, 9]


def test_a_runtime_array_takes_lists_and_structured_arrays(blocks):
    table = blocks["Table"]
    expected = table.pack(count=2, entries=[{"at": (1, 2, 3)}, {"at": (4, 5, 6)}])
    assert len(expected) == table.size_for(2) == 80 and floats(expected, 48, 3) == [4, 5, 6]
    for dtype in (table.dtype["entries"].base, numpy.dtype([("at", "f8", 3)])):
        entries = numpy.zeros(2, dtype)
        entries["at"] = [(1, 2, 3), (4, 5, 6)]
        assert table.pack(count=2, entries=entries) == expected
    assert table.unpack(table.pack(entries=[])) == {"count": 0, "entries": []}


def test_defaults_fill_what_is_left_out():
    source = "#version 330\nuniform vec2 a = vec2(1, 2); uniform float fn = 3.0, c; void main() {}"
    block = shadeloom.compile(source, "wgsl", stage="frag").reflection.blocks["gl_DefaultUniformBlock"]
    assert floats(block.default_bytes, 0, 4) == [1, 2, 3, 0]
    assert floats(block.pack(fn=5), 0, 4) == floats(block.pack({block.members["fn"].name: 5}), 0, 4) == [1, 2, 5, 0]


@pytest.mark.parametrize(
    ("block", "values", "message"),
    [
        ("Params", {"gian": 1}, "Params has no member 'gian': did you mean 'gain'?"),
        ("Params", {"lights": [{}, {"x": 1}]}, "Params.lights[1] has no member 'x': it has at, range, on"),
        ("Params", {"turn": numpy.eye(4)}, "Params.turn: mat3 takes the shape (3, 3), not (4, 4)"),
        ("Params", {"weights": 1}, "Params.weights: float[3] takes the shape (3,), not one number"),
        ("Params", {"gain": "1"}, "Params.gain: float takes numbers, not '1'"),
        ("Params", {"gain": None}, "Params.gain: float takes numbers, not None"),
        ("Params", {"skew": [[1], [2, 3]]}, "Params.skew: mat2x3 cannot take sequences of unequal lengths"),
        ("Params", {"lights": [{}]}, "Params.lights: Light[2] takes 2 elements, not 1"),
        ("Params", {"lights": [1, 2]}, "Params.lights[0] takes a mapping from the names of its members, not 1"),
        ("Table", {"count": -1}, "Table.count: uint cannot hold -1"),
        ("Table", {"count": 1.5}, "Table.count: uint cannot hold 1.5"),
        ("Table", {"count": 2**70}, f"Table.count: uint cannot hold {2**70}"),
        ("Table", {"entries": 3}, "Table.entries: Light[] takes a sequence, not 3"),
    ],
)
def test_wrong_values(blocks, block, values, message):
    with pytest.raises(ValueError) as caught:
        blocks[block].pack(values)
    assert str(caught.value) == message


def test_wrong_lengths(blocks):
    with pytest.raises(ValueError, match="takes 224 bytes, but there are only 3"):
        blocks["Params"].unpack(b"abc")
    with pytest.raises(ValueError, match="no runtime-sized array"):
        blocks["Params"].dtype_for(1)


def test_a_struct_takes_its_members_in_order_or_by_name(blocks):
    light = namedtuple("Light", "on range at")(True, 2, (3, 4, 5))
    expected = blocks["Table"].pack(entries=[light._asdict()])
    assert blocks["Table"].pack(entries=[light]) == blocks["Table"].pack(entries=[((3, 4, 5), 2, True)]) == expected
    with pytest.raises(ValueError, match=r"entries\[0\] takes 3 values in order, not 2"):
        blocks["Table"].pack(entries=[((3, 4, 5), 2)])
