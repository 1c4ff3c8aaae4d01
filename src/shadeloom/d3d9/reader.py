"""From the instructions of one shader to an IR module."""

from __future__ import annotations

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TAG, TableEntry, read_constant_table
from shadeloom.d3d9.lift.cleanup import remove_unused
from shadeloom.d3d9.lift.constants import Constants
from shadeloom.d3d9.lift.flow import Lifter
from shadeloom.d3d9.lift.interface import Interface
from shadeloom.d3d9.lift.machine import Machine
from shadeloom.d3d9.lift.products import Products
from shadeloom.d3d9.lift.textures import Textures
from shadeloom.d3d9.lift.uniforms import UniformBlock
from shadeloom.d3d9.rules import check
from shadeloom.d3d9.tokens import Program
from shadeloom.diagnostics import Report
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Module, Region, Stage, Variable
from shadeloom.types.core import VOID


def read_d3d9(
    program: Program,
    report: Report,
    sampler_types: dict[int, str],
    computed: dict[int, Variable] | None = None,
    entries: list[TableEntry] | None = None,
) -> tuple[Module, UniformBlock | None]:
    """Check a shader and lift it. The block is that of its `c#`.

    Args:
        sampler_types: "2d", "cube" or "3d" for each sampler that the shader does not declare.
        computed: Variables that stand in for constant registers, by `registers.key`. The caller adds them to the
            module, and sets them before the shader's own code.
        entries: The constants, in place of those in the shader's own table.
    """
    survey = check(program, report)
    comment = program.comment(TAG)
    table = entries if comment is None or entries is not None else read_constant_table(comment, report)
    if report.error_count:
        report.finish()

    module = Module()
    module.language = "d3d9"
    module.bytecode = program.bytecode
    main = Function("main", VOID, [], program.pos)
    entry = EntryPoint("main", Stage.FRAG if program.profile.is_pixel else Stage.VERT, main)
    if program.profile.is_pixel:
        entry.modes["OriginUpperLeft"] = ()
    module.entry_points.append(entry)

    # What never changes is loaded here, where all the code can see it.
    prologue = Builder(main.body)
    prologue.pos = program.pos
    code = Region()
    products = Products(module, program.profile.is_fixed_point)
    interface = Interface(program, survey, entry, prologue, products)
    constants = Constants(program, survey, table, computed or {}, module, prologue)
    machine = Machine(program.profile, Builder(code), constants, interface, products)
    Lifter(program, survey, machine, Textures(machine, survey, table or [], sampler_types, module)).run(0)
    interface.store_outputs(machine.builder, machine.registers)

    main.body.insts.extend(code.insts)
    module.variables.extend(entry.interface)
    module.functions.append(main)
    remove_unused(module, main)
    return module, constants.blocks.get(rg.FLOAT)
