"""Reads and writes what belongs to the IR's `features`. A module that uses none of them never imports this.

`op_table` pairs ops with instructions, for both `lift` and `write`. `prepare` readies a module for the writer, with the
help of `scopes`, `meshes`, `memory_model` and `narrow`, and `refusals` has what it cannot mend. `types` and `heaps`
declare what the writer's own modules hand over.
"""
