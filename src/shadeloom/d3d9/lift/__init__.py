"""Turns register code into the IR that a person would have written.

No register becomes a variable. The lifter runs through the code once, and keeps for each lane of each register the
value that it holds. So moves vanish, a result has as many components as its write mask, and only what must cross a
branch or a loop goes through a variable.

    lanes        a component of a value, and gathering several into one
    machine      the registers, and reading and writing operands
    arithmetic   the instructions that calculate       products    Direct3D's rule that zero times anything is zero
    textures     the instructions that sample          flow        the walk, with branches, loops and calls
    interface    inputs and outputs                    bindings    the numbers that resources get
    constants    `c#`, `i#` and `b#`                   uniforms    the blocks that hold them
    indexing     relative addressing                   cleanup     removes what nothing uses
"""
