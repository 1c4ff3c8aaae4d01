"""Ties an entry point's parameters and result to the stage.

A parameter that is a resource becomes a global variable, which the body reads where it is. The others are filled from
stage inputs by a wrapper, which calls the body and spreads its result over the outputs. A struct gives one stage
variable for each field.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Module, Stage, Variable
from shadeloom.passes.resources.numbers import NUMBER_LIMIT
from shadeloom.sdl.interface import BUILT_IN_TYPES, LARGEST_NUMBER, Interface
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.datatypes import ERROR, VOID, Datatype
from shadeloom.sdl.language.declarations import DeclaredParameter, Signature
from shadeloom.sdl.slots import Use
from shadeloom.types import core
from shadeloom.types.core import Field, Space, Struct, Type, Value
from shadeloom.types.layouts import Layouts, Rule

# For each side of each stage: the attribute that gives a location, and those that stand for built-ins.
_NUMBERING: Final = {(Stage.VERT, Space.INPUT): "attribute", (Stage.FRAG, Space.OUTPUT): "color"}
_BUILT_INS: Final = {
    (Stage.VERT, Space.OUTPUT, "position"): "Position",
    (Stage.FRAG, Space.INPUT, "position"): "FragCoord",
    (Stage.FRAG, Space.OUTPUT, "depth"): "FragDepth",
}
_KNOWN: Final = ("attribute", "color", "position", "depth", "inputs")


@dataclass
class _Leaf:
    """A parameter, a result or a field that is no struct."""

    name: str
    type: Datatype
    attribute: tree.Attribute | None
    pos: int


class EntryBuilder:
    def __init__(self, module: Module, signature: Signature, report: Report) -> None:
        assert signature.stage is not None
        self._module = module
        self._signature = signature
        self._stage = signature.stage
        self._report = report
        self._interface = Interface(module, signature.stage, report)

    def declare_resources(self) -> dict[str, Value]:
        """A pointer to each, by its parameter's name. One that is wrong is left out."""
        resources: dict[str, Value] = {}
        owners: dict[tuple[Use, int], str] = {}
        for parameter in self._signature.parameters:
            name, attribute, use = parameter.declaration.name, parameter.declaration.attribute, parameter.use
            if use is None or attribute is None or parameter.type is ERROR:
                continue
            slot, type = self._number(attribute), self._resource_type(parameter)
            if slot is None or type is None:
                continue
            if (owner := owners.setdefault((use, slot), name.text)) != name.text:
                self._report.error("interface", attribute.pos, f"'{owner}' already has '@{attribute.name}({slot})'")
            resources[name.text] = variable = self._interface.resource(name.text, use, slot, type, name.pos)
            if use is Use.READ_BUFFER and not parameter.type.fields:
                start = Builder(self._signature.function.body)
                start.pos = name.pos
                resources[name.text] = start.member(variable, 0)
        return resources

    def _resource_type(self, parameter: DeclaredParameter) -> Type | None:
        """What a storage buffer holds is the only member of its block, unless it is a struct."""
        name, type = parameter.declaration.name, parameter.type
        if type.is_texture != (parameter.use is Use.SAMPLED) or (parameter.use is Use.UNIFORM and not type.fields):
            wanted = {Use.SAMPLED: "a texture", Use.UNIFORM: "a struct"}.get(parameter.use or Use.SAMPLED, "data")
            self._report.error(
                "interface", name.pos, f"with this attribute, '{name.text}' must be {wanted}, not {type}"
            )
            return None
        if type.is_texture:
            return type.ir
        if isinstance(type.ir, Struct):
            block = Struct(type.name, type.ir.fields, is_block=True)
        else:
            block = Struct(name.text, [Field(name.text, type.ir)], is_block=True)
        layout = Layouts().of(block, Rule.STD140 if parameter.use is Use.UNIFORM else Rule.STD430)
        if layout.size >= NUMBER_LIMIT:
            self._report.limit(name.pos, f"'{name.text}' is larger than the limit of 4 GiB for one buffer")
        return layout.type

    def wrap(self) -> EntryPoint | None:
        """Add the wrapper and the entry point to the module. None after an error."""
        signature = self._signature
        name = signature.definition.name
        passed = [parameter for parameter in signature.parameters if parameter.use is None]
        if signature.result is ERROR or any(parameter.type is ERROR for parameter in passed):
            return None
        inputs = self._declare(Space.INPUT, [_leaf(each.declaration, each.type) for each in passed])
        outputs = self._declare(Space.OUTPUT, [] if signature.result is VOID else [self._result_leaf()])
        if self._report.error_count:
            return None
        wrapper = Function(name.text, core.VOID, [], name.pos)
        b = Builder(wrapper.body)
        b.pos = name.pos
        arguments = [_gather(b, parameter.type, inputs) for parameter in passed]
        result = b.add(ops.CALL, signature.result.ir, [signature.function, *arguments])
        if signature.result is not VOID:
            _scatter(b, signature.result, result, outputs)
        self._module.functions.append(wrapper)
        return self._interface.finish(name.text, wrapper)

    def _result_leaf(self) -> _Leaf:
        """A result that is no struct is the position, or colour 0."""
        pos, type = self._signature.definition.result.pos, self._signature.result
        if self._stage is Stage.VERT and not type.fields:
            return _Leaf("position", type, tree.Attribute(pos, "position", None), pos)
        return _Leaf("color", type, None, pos)

    def _declare(self, space: Space, roots: list[_Leaf]) -> Iterator[Variable]:
        """A variable for each leaf. One that names no location takes the lowest that is free after the last such."""
        leaves = [leaf for root in roots for leaf in self._leaves(root)]
        locations = [self._stated_location(leaf, space) for leaf in leaves]
        taken = sorted(
            [(at, at + leaf.type.ir.locations) for at, leaf in zip(locations, leaves, strict=True) if at is not None],
            reverse=True,
        )
        variables: list[Variable] = []
        free = 0
        for leaf, location in zip(leaves, locations, strict=True):
            builtin = _BUILT_INS.get((self._stage, space, leaf.attribute.name if leaf.attribute else ""))
            if builtin is not None:
                variables.append(self._built_in(leaf, space, builtin))
                continue
            if leaf.type.is_texture:
                self._report.error("interface", leaf.pos, f"the texture '{leaf.name}' needs a slot: add '@texture(n)'")
            if location is None:
                while taken and taken[-1][0] < free + leaf.type.ir.locations:
                    free = max(free, taken.pop()[1])
                location, free = free, free + leaf.type.ir.locations
            variables.append(self._interface.located(leaf.name, space, location, leaf.type.ir, leaf.pos))
        return iter(variables)

    def _leaves(self, root: _Leaf) -> list[_Leaf]:
        if root.type.ir.locations > LARGEST_NUMBER:
            self._report.limit(root.pos, f"'{root.name}' takes more than the limit of {LARGEST_NUMBER:,} locations")
        attribute = root.attribute
        if attribute is not None and attribute.name not in _KNOWN:
            self._report.warning("attribute", attribute.pos, f"'@{attribute.name}' means nothing here, and is ignored")
        if not root.type.fields:
            return [root]
        if attribute is not None and attribute.name in _KNOWN and attribute.name != "inputs":
            self._report.error("attribute", attribute.pos, f"'@{attribute.name}' belongs on a field, not on a struct")
        fields = root.type.fields.values()
        return [leaf for field in fields for leaf in self._leaves(_leaf(field.declaration, field.type))]

    def _stated_location(self, leaf: _Leaf, space: Space) -> int | None:
        if leaf.attribute is None or leaf.attribute.name != _NUMBERING.get((self._stage, space)):
            return None
        return self._number(leaf.attribute)

    def _number(self, attribute: tree.Attribute) -> int | None:
        if attribute.argument is None:
            self._report.error("attribute", attribute.pos, f"'@{attribute.name}' needs a number in brackets")
        return attribute.argument

    def _built_in(self, leaf: _Leaf, space: Space, builtin: str) -> Variable:
        assert leaf.attribute is not None
        type = BUILT_IN_TYPES[builtin]
        if leaf.attribute.argument is not None:
            self._report.error("attribute", leaf.attribute.pos, f"'@{leaf.attribute.name}' takes no argument")
        if leaf.type.ir is not type:
            wanted = "float" if type.is_scalar else "float4"
            self._report.error("interface", leaf.pos, f"the {leaf.attribute.name} must be '{wanted}', not {leaf.type}")
        return self._interface.built_in(leaf.name, space, builtin, type, leaf.pos)


def _leaf(declaration: tree.Declaration, type: Datatype) -> _Leaf:
    return _Leaf(declaration.name.text, type, declaration.attribute, declaration.name.pos)


def _gather(b: Builder, type: Datatype, inputs: Iterator[Variable]) -> Value:
    if not type.fields:
        return b.load(next(inputs))
    return b.emit(ops.CONSTRUCT, type.ir, [_gather(b, field.type, inputs) for field in type.fields.values()])


def _scatter(b: Builder, type: Datatype, value: Value, outputs: Iterator[Variable]) -> None:
    if not type.fields:
        b.store(next(outputs), value)
    for field in type.fields.values():
        _scatter(b, field.type, b.extract(value, field.index), outputs)
