"""An effect as JSON."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Final

from shadeloom.d3d9.constant_table import TableEntry
from shadeloom.d3d9.effects import preshader as pre
from shadeloom.d3d9.effects.evaluate import state_value
from shadeloom.d3d9.effects.listing import list_preshader
from shadeloom.d3d9.effects.reader import EffectFile
from shadeloom.d3d9.effects.records import Named, Parameter, Pass, State, Technique, ValueType
from shadeloom.d3d9.effects.shaders import EffectShader, register_name
from shadeloom.d3d9.effects.states import value_name
from shadeloom.diagnostics import Error
from shadeloom.types.constants import round_float

JSON_VERSION: Final = 1


def effect_json(effect: EffectFile, shaders: Sequence[EffectShader | Error]) -> dict[str, Any]:
    describer = _Describer(effect.parameters)
    return {
        "version": JSON_VERSION,
        "format": "fx_2_0",
        "parameters": [describer.parameter(parameter) for parameter in effect.parameters],
        "techniques": [describer.technique(technique) for technique in effect.techniques],
        "shaders": [
            {"name": each.name, **_shader(shader)} for each, shader in zip(effect.shaders, shaders, strict=True)
        ],
    }


def shortest(number: float) -> float:
    """The float with the fewest digits that is the same in single precision: 0.1 for 0.10000000149."""
    candidates = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return next((each for each in candidates if round_float(each, 32) == number), number)


class _Describer:
    def __init__(self, parameters: Named[Parameter]) -> None:
        self._parameters = parameters

    def parameter(self, parameter: Parameter) -> dict[str, Any]:
        return {
            "name": parameter.name,
            "semantic": parameter.semantic,
            **_type(parameter.type),
            "is_shared": parameter.is_shared,
            "value": self._value(parameter.value),
            "annotations": self._annotations(parameter.annotations),
        }

    def technique(self, technique: Technique) -> dict[str, Any]:
        passes = [self._pass(each) for each in technique.passes]
        return {"name": technique.name, "annotations": self._annotations(technique.annotations), "passes": passes}

    def _pass(self, each: Pass) -> dict[str, Any]:
        states = [self._state(state) for state in each.states]
        return {"name": each.name, "annotations": self._annotations(each.annotations), "states": states}

    def _annotations(self, annotations: Named[Parameter]) -> list[dict[str, Any]]:
        return [{"name": each.name, **_type(each.type), "value": self._value(each.value)} for each in annotations]

    def _state(self, state: State) -> dict[str, Any]:
        shown: dict[str, Any] = {"name": state.name, "index": state.index, "type": str(state.type)}
        if state.parameter is not None:
            shown["parameter"] = state.parameter
        if state.expression is not None:
            shown["expression"] = _preshader(state.expression)
        if state.parameter is None:
            shown["value"] = self._value(state_value(state, self._parameters, {}))
            if name := value_name(state.name, shown["value"]):
                shown["value_name"] = name
        return shown

    def _value(self, value: Any) -> Any:
        if isinstance(value, float):
            return shortest(value) if math.isfinite(value) else str(value)  # JSON has no infinity and no NaN.
        if isinstance(value, dict):
            return {name: self._value(member) for name, member in value.items()}
        if isinstance(value, list | Named):
            return [self._value(item) for item in value]
        return self._state(value) if isinstance(value, State) else value


def _type(type: ValueType) -> dict[str, Any]:
    shown: dict[str, Any] = {"type": str(type)}
    if type.members:
        shown["members"] = [{"name": each.name, "semantic": each.semantic, **_type(each.type)} for each in type.members]
    return shown


def _shader(shader: EffectShader | Error) -> dict[str, Any]:
    if isinstance(shader, Error):
        return {"error": shader.diagnostics[0].message}
    profile = shader.program.profile
    return {
        "stage": "frag" if profile.is_pixel else "vert",
        "profile": profile.name,
        "constants": [_constant(entry) for entry in shader.entries],
        "preshader": shader.preshader and _preshader(shader.preshader),
    }


def _constant(entry: TableEntry) -> dict[str, Any]:
    return {"name": entry.name, "register": register_name(entry.kind, entry.first), "count": entry.count}


def _preshader(preshader: pre.Preshader) -> dict[str, Any]:
    return {
        "inputs": [_constant(entry) for entry in preshader.inputs],
        "outputs": [register_name(pre.OUTPUT_KINDS[table], number) for table, number in preshader.outputs],
        "code": list_preshader(preshader),
    }
