"""Arguments that are not of the plainest type. Compiled code checks types, so these matter most in that build."""

import enum
import pickle

import numpy
import pytest

import shadeloom

TEXT = "#version 450\nlayout(location = 0) out float o;\nvoid main() { o = 1.0; }\n"


def as_member(text):
    """Unlike that of a StrEnum, its `str()` is not its value."""
    return enum.Enum("Choice", {"ONLY": text}, type=str).ONLY


@pytest.mark.parametrize("wrap", [as_member, numpy.str_])
def test_any_kind_of_str_names_a_choice(wrap):
    options = {"stage": "frag", "fast_math": "frag", "env": "vulkan1.1", "language": "glsl", "unroll": "never"}
    wrapped = {name: wrap(value) for name, value in options.items()} | {"fast_math": [wrap("frag")]}
    assert shadeloom.compile(TEXT, **wrapped).code == shadeloom.compile(TEXT, **options).code


def test_a_pickle_may_look_for_output_beside_shader():
    assert pickle.loads(b"cshadeloom.api.shader\nOutput\n.") is shadeloom.Output
