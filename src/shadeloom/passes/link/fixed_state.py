"""The values that the fixed-function uniforms have in a new OpenGL context. An old program may never set them."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Module
from shadeloom.types.constants import Constant, round_float, zero
from shadeloom.types.core import Array, Space, Struct, Type

_Numbers = tuple[float, ...]

_BLACK: Final = (0, 0, 0, 1)
_WHITE: Final = (1, 1, 1, 1)
_DIM: Final = (0.2, 0.2, 0.2, 1)
_BRIGHT: Final = (0.8, 0.8, 0.8, 1)

# By the name of a struct, and then of a member. Matrices are the identity, and what no table has is zero.
_VALUES: Final[dict[str, dict[str, _Numbers]]] = {
    "gl_DepthRangeParameters": {"far": (1,), "diff": (1,)},
    "gl_PointParameters": dict.fromkeys(("size", "sizeMax", "fadeThresholdSize", "distanceConstantAttenuation"), (1,)),
    "gl_MaterialParameters": {"emission": _BLACK, "ambient": _DIM, "diffuse": _BRIGHT, "specular": _BLACK},
    "gl_LightSourceParameters": {
        **dict.fromkeys(("ambient", "diffuse", "specular"), _BLACK),
        "position": (0, 0, 1, 0),
        "halfVector": (0, 0, 1, 1),
        "spotDirection": (0, 0, -1),
        "spotCutoff": (180,),
        "spotCosCutoff": (-1,),
        "constantAttenuation": (1,),
    },
    "gl_LightModelParameters": {"ambient": _DIM},
    "gl_LightModelProducts": {"sceneColor": (0.04, 0.04, 0.04, 1)},
    "gl_LightProducts": dict.fromkeys(("ambient", "diffuse", "specular"), _BLACK),
    "gl_FogParameters": dict.fromkeys(("density", "end", "scale"), (1,)),
}
# Where the first light differs from the others.
_FIRST_LIGHT: Final[dict[str, dict[str, _Numbers]]] = {
    "gl_LightSourceParameters": {"diffuse": _WHITE, "specular": _WHITE},
    "gl_LightProducts": {"diffuse": _BRIGHT},
}
_PLAIN: Final[dict[str, _Numbers]] = {
    "gl_NormalScale": (1,),
    **dict.fromkeys(("gl_EyePlaneS", "gl_ObjectPlaneS"), (1, 0, 0, 0)),
    **dict.fromkeys(("gl_EyePlaneT", "gl_ObjectPlaneT"), (0, 1, 0, 0)),
}


def initialize_fixed_state(module: Module) -> None:
    for variable in module.variables:
        if variable.space is Space.LOOSE and variable.name.startswith("gl_"):
            variable.initializer = _initial(variable.pointee, _PLAIN.get(variable.name, ()))


def _initial(type: Type, numbers: _Numbers, is_first: bool = False) -> Constant:
    if isinstance(type, Array):
        return Constant(type, [], [_initial(type.element, numbers, index == 0) for index in range(type.length)])
    if isinstance(type, Struct):
        values = _VALUES.get(type.name, {}) | (_FIRST_LIGHT.get(type.name, {}) if is_first else {})
        return Constant(type, [], [_initial(field.type, values.get(field.name, ())) for field in type.fields])
    if type.columns > 1:
        numbers = tuple(row == column for column in range(type.columns) for row in range(type.rows))
    return Constant(type, [round_float(float(number), 32) for number in numbers]) if numbers else zero(type)
