"""Each case is a module in the IR's text form, which must give valid SPIR-V for every environment, with `debug` or not.

[has ENV...]      each line is part of the disassembly, in those environments or else in all
[lacks ENV...]    no line is
[refused ENV...]  those environments refuse it, with this message
[run ID=N...]     with those specialisation constants, the uints at binding 0 go from the first line to the second
"""

import struct
import subprocess
from pathlib import Path

import pytest

from shadeloom.diagnostics import UnsupportedError
from shadeloom.ir.op import BY_NAME
from shadeloom.ir.walk import instructions
from shadeloom.spirv.writer import write_spirv
from tests.support import casefile
from tests.support.irtext import HEADER, parse
from tools.oracles import find_program
from tools.oracles.jobs import Buffer, Dispatch, Slot

DATA = Path(__file__).parent / "data"
ENVS = ["auto", "opengl", "vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"]


def write(case, env, debug=False):
    return write_spirv(*parse(HEADER + case.text), env=env, debug=debug)


def lines_for(case, name, env):
    return [line for section in case.all(name) if env in (section.args or ENVS) for line in section.lines]


def disassemble(code):
    command = [find_program("spirv-dis"), "--no-indent", "-"]
    return subprocess.run(command, input=code, capture_output=True, check=True).stdout.decode()


@casefile.parametrize(DATA)
def test_valid(case, spirv_val):
    case.allow_only("has", "lacks", "refused", "run")
    for env in ENVS:
        if refusals := lines_for(case, "refused", env):
            with pytest.raises(UnsupportedError) as raised:
                write(case, env)
            assert [diagnostic.message for diagnostic in raised.value.diagnostics] == refusals
            continue
        code = write(case, env)
        assert spirv_val.validate(code, env) is None, env
        assert spirv_val.validate(write(case, env, debug=True), env) is None, env
        wanted, unwanted = lines_for(case, "has", env), lines_for(case, "lacks", env)
        if wanted or unwanted:
            text = disassemble(code)
            assert [line for line in wanted if line not in text] == [], f"{env}\n{text}"
            assert [line for line in unwanted if line in text] == [], f"{env}\n{text}"


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
@pytest.mark.parametrize("case", [case for case in casefile.collect(DATA) if case.all("run")], ids=lambda case: case.id)
def test_run(case, env, lavapipe):
    for section in case.all("run"):
        before, after = ([int(word) for word in line.split()] for line in section.lines)
        layout = struct.Struct(f"<{len(before)}I")
        job = Dispatch(
            stages={"comp": write(case, env)},
            resources={Slot(0, 0): Buffer(layout.pack(*before))},
            constants={int(id): struct.pack("<i", int(value)) for id, value in section.options.items()},
        )
        assert list(layout.unpack(lavapipe.run(job).buffers[Slot(0, 0)])) == after


def test_each_op_without_a_signature_has_a_case():
    """`test_ops` covers those that have one."""
    modules = [parse(HEADER + case.text)[0] for case in casefile.collect(DATA)]
    used = {inst.op for module in modules for function in module.functions for inst in instructions(function.body)}
    assert [name for name, op in BY_NAME.items() if not op.signature and not op.feature and op not in used] == []
