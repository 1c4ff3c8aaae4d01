"""Turns the stage inputs and outputs, which are global variables in the IR, into what a text target has.

GLSL needs only `split`: `split_builtin_blocks`, and `split_stage_blocks` for versions without in and out blocks.

HLSL, MSL and WGSL pass one scalar or vector for each location, in a parameter and a result. They subclass `Hooks`
and call `wrap_entry_point`, after locations are assigned and before anything prunes, or passes globals as parameters.
It does both splits itself. Afterwards the entry function is

    fn main(input: Input, <built-ins placed as PARAMETER>) -> Output

less a struct that would be empty. The fields of both structs have `decorations`: a location, an index and flags, or
else a built-in. `Wrapped.parameters` has those of the other parameters. The IR's validator refuses such an entry point.

Tessellation and mesh stages have more structs than those two, which `bundles` makes.

What each target asks of the hooks:

    all     `carriers`: uint for VertexIndex, InstanceIndex, SampleId, Layer and the like, and one uint for SampleMask.
            The conversions follow from the types. `place`: report a built-in that the target lacks, and DROP it.
            To use a built-in that the source does not (a base vertex), call `builtin_variable` and load it first.
    HLSL    `arriving` inverts FragCoord.w. `carriers` spreads clip and cull distances over vectors of four, whose
            `Member.part` numbers the semantics. PointSize is DROP. `clears_outputs` is set. What is a call and not a
            semantic (NumWorkgroups, HelperInvocation) is ALONE, and stays a variable for the target's own pass.
            In a geometry shader `input` is an array with an element for each vertex, inputs that are not per vertex
            are always parameters, and there is no result: `emit` gets the `Output` value at each `emit_vertex`.
    MSL     Built-in inputs are PARAMETER, since `[[stage_in]]` holds only attributes. ClipDistance stays an array.
    WGSL    `required` has Position, `keeps_unused_inputs` is off, and PointSize is DROP.
"""

from shadeloom.passes.stage_io.hooks import Hooks, Place
from shadeloom.passes.stage_io.members import Member
from shadeloom.passes.stage_io.split import split_builtin_blocks, split_stage_blocks
from shadeloom.passes.stage_io.wrap import Wrapped, builtin_variable, split_interface, wrap_entry_point

__all__ = [
    "Hooks",
    "Member",
    "Place",
    "Wrapped",
    "builtin_variable",
    "split_builtin_blocks",
    "split_interface",
    "split_stage_blocks",
    "wrap_entry_point",
]
