"""The steps of writing a whole module, in order."""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module
from shadeloom.passes.buffer_bools import store_bools_as_uints
from shadeloom.passes.resources import prepare_resources
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.spirv.writer.entry_points import require_stages, write_entry_points
from shadeloom.spirv.writer.foreign import annotate_module, declare_environment
from shadeloom.spirv.writer.functions import FunctionWriter
from shadeloom.spirv.writer.lowering import lower
from shadeloom.spirv.writer.source import write_source
from shadeloom.spirv.writer.variables import write_variables
from shadeloom.types.decorations import UNSET


def write_spirv(module: Module, report: Report, *, env: str, debug: bool, version: int = UNSET) -> bytes:
    """The module, which this changes, as little-endian SPIR-V. Raises UnsupportedError if `env` cannot express it.

    With `debug` the result has file names, lines and the source text. A minor `version` overrides that of `env`.
    """
    binary = Binary(report, env, module.spirv_version)
    if version != UNSET:
        binary.version, binary.may_raise_version = version, False
    if not binary.as_declared:
        prepare_resources(module, report, vulkan=binary.vulkan)
    store_bools_as_uints(module)
    lower(module, binary)

    if module.foreign:
        declare_environment(binary, module)
    require_stages(binary, module)
    lines = write_source(binary, module, debug)
    declarations = Declarations(binary)
    for constant in module.spec_constants:
        declarations.value_id(constant)
    write_variables(declarations, module, lines)
    if module.foreign:
        annotate_module(declarations, module)
    for function in module.functions:
        function.mark = binary.new_id()
    writer = FunctionWriter(Code(declarations, module), lines)
    for function in module.functions:
        writer.write(function)
    write_entry_points(declarations, module)
    return binary.finish()
