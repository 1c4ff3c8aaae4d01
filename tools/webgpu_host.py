"""Binds data to our WGSL as an application would: by the names in the source, knowing only the reflection."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tools.oracles.jobs import Buffer, Image, Job, Resource, Slot

# Stages are numbered apart, so those of the fragment stage are moved out of the vertex stage's way.
_FIRST_BINDING = {"vert": 0, "frag": 500, "comp": 0}
_LOOSE_UNIFORMS = "gl_DefaultUniformBlock"
_BLANK_BYTES = 1024


@dataclass
class Host:
    """What there is to bind. A block without data holds zeros.

    `uniforms` has the columns of each loose scalar, vector or matrix, under a name like "lights[1].colour".
    """

    job: Job
    blocks: Mapping[str, bytes] = field(default_factory=dict)
    uniforms: Mapping[str, Sequence[bytes]] = field(default_factory=dict)
    textures: Mapping[str, Sequence[Resource]] = field(default_factory=dict)
    block_slots: dict[str, Slot] = field(default_factory=dict)

    def add_stage(self, stage: str, output: Any) -> None:
        """Put what `shadeloom.compile` gave in the job, with all that it needs."""
        first = _FIRST_BINDING[stage]
        code = re.sub(r"@binding\((\d+)\)", lambda match: f"@binding({first + int(match[1])})", output.code)
        self.job.stages[stage] = code.encode()
        reflection, resources = output.reflection, self.job.resources
        for block, index in _numbered(reflection.blocks.values()):
            name = block.source_name if index is None else f"{block.source_name}[{index}]"
            slot = Slot(block.set, first + block.binding)
            resources[slot] = self._buffer(name, block)
            self.block_slots[name] = slot
        for texture, index in _numbered([*reflection.textures.values(), *reflection.images.values()]):
            resources[Slot(texture.set, first + texture.binding)] = self._opaque(texture.source_name)[index or 0]
        for sampler, index in _numbered(reflection.samplers.values()):
            found = self._opaque(sampler.source_name)[index or 0]
            resources[Slot(sampler.set, first + sampler.binding)] = found.sampler if isinstance(found, Image) else found

    def _buffer(self, name: str, block: Any) -> Resource:
        if name == _LOOSE_UNIFORMS:
            return Buffer(_laid_out(self.uniforms, block), block.kind)
        if name in self.block_slots:
            return self.job.resources[self.block_slots[name]]
        return Buffer(self.blocks.get(name, bytes(_BLANK_BYTES)), block.kind)

    def _opaque(self, source_name: str) -> Sequence[Resource]:
        textures = {_letters_and_digits(name): elements for name, elements in self.textures.items()}
        return textures[_letters_and_digits(source_name)]


def _numbered(resources: Collection[Any]) -> list[tuple[Any, int | None]]:
    """Each with its index in an array, if it has one. The elements are bound one by one, and share a source name."""
    arrays: dict[str, list[Any]] = {}
    for resource in resources:
        arrays.setdefault(resource.source_name, []).append(resource)
    return [(each, index if len(array) > 1 else None) for array in arrays.values() for index, each in enumerate(array)]


def _letters_and_digits(name: str) -> str:
    """A sampler taken out of a struct may be named `material.albedo` or `material_albedo`."""
    return re.sub(r"[\W_]", "", name)


def _laid_out(uniforms: Mapping[str, Sequence[bytes]], block: Any) -> bytes:
    """A name that the block lacks is another stage's."""
    data = bytearray(block.size)
    for name, columns in uniforms.items():
        type, offset = block.type, 0
        steps = re.findall(r"\w+", name)
        for step in steps if steps[0] in block.members else []:
            if type.is_array:
                type, offset = type.element, offset + int(step) * type.stride
            elif type.has_fields:
                member = type.fields[type.field_index(step)]
                type, offset = member.type, offset + member.offset
        for index, column in enumerate(columns if type is not block.type else []):
            start = offset + index * type.stride
            data[start : start + len(column)] = column
    return bytes(data)
