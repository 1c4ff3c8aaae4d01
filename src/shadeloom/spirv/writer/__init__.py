"""Writes a module as SPIR-V: a few passes, and then one walk that spells each instruction.

From the bottom up: `binary` has the sections of words, `types` and `declarations` fill them on demand, and `code`
appends to a function. `spellings` says how each op is written, and `values`, `memory` and `images` write those that
take more than an opcode. `functions`, `variables`, `entry_points` and `source` write the module's own parts, and
`foreign` what the IR does not model. What belongs to a feature is handed to `spirv.extended`.
"""

from shadeloom.spirv.writer.module import write_spirv

__all__ = ["write_spirv"]
