"""Runs a program's MSL as C++, through the stand-in for Metal. Data is bound where the reflection says.

Only a compute shader without textures can run. Any other is compiled, and that is all. A block named `Memory`
starts with its own address, for buffer references.
"""

import re
import struct
from collections import defaultdict

import shadeloom
from tests.execution.programs import BUFFER_WORDS
from tests.execution.routes import DIRECT
from tests.support import spirv_interface
from tools.oracles import metal


def translate(program, stage, route=DIRECT):
    return route.translate_fixing(program.sources[stage], stage, "msl", program.constant_values)


def can_run(outputs):
    return "comp" in outputs and not re.search(r"\[\[texture\(", outputs["comp"].code)


def run(program, output):
    """Return the buffers by name."""
    contents = dict(program.buffers)
    for variable in spirv_interface.variables(shadeloom.compile(program.sources["comp"], stage="comp").code):
        if variable.members.keys() & program.uniforms.keys():
            contents[variable.name] = bytearray(4 * BUFFER_WORDS)
            variable.fill(program.uniforms, contents[variable.name])
    constants = {number: value.data for number, value in program.constants.items()}
    return contents | dispatch(output, contents, program.groups, constants)


def dispatch(output, contents, groups=(1, 1, 1), constants=None):
    """`contents` and the result have buffers by the source's names."""
    blocks = output.reflection.blocks
    indices = {
        name: block.binding + element
        for block in blocks.values()
        if block.binding is not None
        for element, name in enumerate(_element_names(block))
    }
    contents = defaultdict(lambda: bytes(4 * BUFFER_WORDS), contents)
    if "BufferSizes" in blocks:
        measured = [blocks[member.source_name] for member in blocks["BufferSizes"].members]
        sizes = [len(contents[name]) for block in measured for name in _element_names(block)]
        contents["BufferSizes"] = struct.pack(f"<{len(sizes)}I", *sizes)
    buffers = {index: bytes(contents[name]) for name, index in indices.items()}
    heaps = (indices["Memory"],) if "Memory" in indices else ()
    size = _group_size(output.code, constants or {})
    result = metal.run(metal.Kernel(output.code, buffers, groups, size, constants or {}, heaps))
    return {name: result[index] for name, index in indices.items()}


def _element_names(block):
    if block.count == 1:
        return [block.source_name]
    return [f"{block.source_name}[{element}]" for element in range(block.count)]


def _group_size(code, constants):
    line = re.search(r"// Threads per threadgroup: (.*)", code)[1]
    return tuple(
        int.from_bytes(constants[int(index)], "little") if index and int(index) in constants else int(default)
        for default, index in re.findall(r"(\d+)(?: \(or function constant (\d+)\))?", line)
    )
