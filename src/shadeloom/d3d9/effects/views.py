"""An effect as text that looks like its source. It is made from the JSON, so that both show the same.

A name that is no identifier is quoted, and all that is quoted is escaped, so nothing in the file can forge a line.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

_INDENT: Final = "    "

_Shown = dict[str, Any]


def effect_text(effect: _Shown, listings: Sequence[str] | None = None) -> str:
    """`listings` has the assembly of each shader. Without it, no code is shown."""
    counts = ", ".join(f"{what} {len(effect[what])}" for what in ("parameters", "techniques", "shaders"))
    lines = [f"// fx_2_0 effect: {counts}", ""]
    for parameter in effect["parameters"]:
        lines += _parameter(parameter)
    for technique in effect["techniques"]:
        passes = [
            line for each in technique["passes"] for line in _braced(_head("pass", each), _states(each["states"]))
        ]
        lines += ["", *_braced(_head("technique", technique), passes)]
    for number, shader in enumerate(effect["shaders"]):
        lines += ["", *_shader(number, shader, None if listings is None else listings[number])]
    return "".join(line.rstrip() + "\n" for line in lines)


def _name(name: str) -> str:
    plain = name.translate(str.maketrans("", "", "[].$"))
    return name if plain.isascii() and plain.replace("_", "a").isalnum() else json.dumps(name)


def _braced(head: str, body: Iterable[str], end: str = "}") -> list[str]:
    return [f"{head} {{", *(_INDENT + line for line in body), end]


def _head(keyword: str, item: _Shown) -> str:
    return " ".join(filter(None, [keyword, item["name"] and _name(item["name"]), _annotations(item)]))


def _annotations(item: _Shown) -> str:
    each = [f"{_declaration(note)} = {_literal(note['value'], note['type'])};" for note in item["annotations"]]
    return f"<{' '.join(each)}>" if each else ""


def _declaration(item: _Shown) -> str:
    type, bracket, length = item["type"].partition("[")
    if "members" in item:
        type += f" {{ {' '.join(_declaration(member) + ';' for member in item['members'])} }}"
    semantic = f" : {_name(item['semantic'])}" if item.get("semantic") else ""
    return f"{type} {_name(item['name'])}{bracket}{length}{semantic}"


def _parameter(parameter: _Shown) -> list[str]:
    words = ["shared" if parameter["is_shared"] else "", _declaration(parameter), _annotations(parameter)]
    head, type, value = " ".join(filter(None, words)), parameter["type"], parameter["value"]
    if type.startswith("sampler") and type.endswith("]"):
        samplers = [line for states in value for line in _braced("sampler_state", _states(states), "},")]
        return _braced(f"{head} =", samplers, "};")
    if type.startswith("sampler"):
        return _braced(f"{head} = sampler_state", _states(value), "};")
    return [f"{head};" if _is_zero(value) and "shader" not in type else f"{head} = {_literal(value, type)};"]


def _is_zero(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_zero, value.values() if isinstance(value, dict) else value))
    return not value


def _literal(value: Any, type: str) -> str:
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return f"{{{', '.join([_literal(item, type) for item in items])}}}"
    if value is None:
        return "NULL"
    return f"shader {value}" if "shader" in type else json.dumps(value)


def _states(states: list[_Shown]) -> Iterator[str]:
    for state in states:
        head = state["name"] + (f"[{state['index']}] =" if state["index"] else " =")
        if "expression" in state:
            code = _preshader(state["expression"], with_code=True)
            if "parameter" in state:
                yield from _braced(f"{head} {_name(state['parameter'])}[preshader", code, "}];")
            else:
                yield from _braced(f"{head} preshader", code, "};")
        elif "parameter" in state:
            yield f"{head} <{_name(state['parameter'])}>;"
        elif state["type"].startswith("sampler") and not state["type"].endswith("]"):
            yield from _braced(f"{head} sampler_state", _states(state["value"]), "};")
        else:
            yield f"{head} {state.get('value_name') or _literal(state['value'], state['type'])};"


def _constants(constants: list[_Shown]) -> list[str]:
    return [f"// {each['register']:5}{each['count']:3}  {_name(each['name'])}" for each in constants]


def _preshader(preshader: _Shown, *, with_code: bool) -> list[str]:
    code = preshader["code"] if with_code else [f"// fills {', '.join(preshader['outputs'])}"]
    return [*_constants(preshader["inputs"]), *code]


def _shader(number: int, shader: _Shown, listing: str | None) -> list[str]:
    head = f"shader {number} {_name(shader['name'])}"
    if "error" in shader:
        return _braced(head, [f"// cannot be read: {json.dumps(shader['error'])}"])
    body = []
    if shader["preshader"]:
        body += _braced("preshader", _preshader(shader["preshader"], with_code=listing is not None))
    body += _constants(shader["constants"]) if listing is None else listing.splitlines()
    return _braced(f"{head} : {shader['profile']}", body)
