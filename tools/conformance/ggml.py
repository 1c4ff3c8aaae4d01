"""Whether ggml's shaders compile, and give the same numbers as glslang's SPIR-V.

    python -m tools.conformance.ggml CORPUS

Each row of the set must give valid SPIR-V. Those that have a launch below then run on lavapipe, from random buffers:
glslang's module, ours, and ours optimised. Every buffer must end with the same bits. It fails if any row is refused or
differs, or if too few are equal.
"""

import argparse
import random
import struct
import sys
from collections import Counter
from typing import NamedTuple

import shadeloom
from tools import corpus
from tools.oracles import Refused, lavapipe, shaderc, spirv_val
from tools.oracles.jobs import Buffer, Dispatch, Resource, Slot

_BINDINGS = 6
_HALVES = 1 << 15


class Launch(NamedTuple):
    pushed: tuple[float, ...]  # The push constants, as 32-bit integers and floats.
    groups: tuple[int, int, int] = (2, 1, 1)
    constants: tuple[int, ...] = (32,)  # The specialisation constants from id 0 on. That one is the workgroup's size.


_DEQUANTISE = Launch((1, 1024, 0, 0, 1024), (1, 1, 1))
_ROWS = Launch((100, 2, 0.001, 0.0, 0.0, 0.0))
_TIMES_VECTOR = Launch((512, 512, 512, 4, 2048, 512, 4, 0, 0, 1, 1, 1, 1), (4, 1, 1))
_SUMS = (100, 2, 1, 100, 200, 200, 100, 200, 200, 1.0, 0, 1, 1, 1, 1)
LAUNCHES = {
    "argmax": _ROWS,
    "cumsum": Launch(_SUMS, constants=(32, 8)),
    "dequant_iq2_xs": _DEQUANTISE,
    "mul_mat_vec": _TIMES_VECTOR,
    "mul_mat_vec_q2_k": _TIMES_VECTOR,
    "mul_mat_vec_q4_k": _TIMES_VECTOR,
    "mul_mat_vec_q6_k": _TIMES_VECTOR,
    "norm": Launch((200, 100, 2, 1, 1, 1, 100, 200, 200, 100, 2, 1, 1, 1, 100, 200, 200, 0, 0.001)),
    "quantize_q8_1": Launch((512, 4)),
    "soft_max": Launch((100, 0, 100, 2, 1, 1, 1, 0, 0, 0, 1.0, 0.0, 0.0, 0.0, 1, 2, 0)),
    "sum_rows": Launch(_SUMS),
}


def _random_buffers() -> dict[Slot, bytes]:
    """Moderate numbers, whether they are taken for floats or for halves."""
    generator = random.Random(0)
    return {
        Slot(0, binding): struct.pack(
            f"{_HALVES}H", *(0x3C00 | generator.getrandbits(16) & 0x83FF for _ in range(_HALVES))
        )
        for binding in range(_BINDINGS)
    }


def _run(code: bytes, launch: Launch, buffers: dict[Slot, bytes]) -> dict[Slot, bytes]:
    resources: dict[Slot, Resource] = {slot: Buffer(data) for slot, data in buffers.items()}
    pushed = b"".join(struct.pack("I" if isinstance(number, int) else "f", number) for number in launch.pushed)
    job = Dispatch(
        stages={"comp": code},
        resources=resources,
        push_constants=pushed.ljust(128, b"\0"),
        constants={id: struct.pack("I", value) for id, value in enumerate(launch.constants)},
        groups=launch.groups,
    )
    return lavapipe.run(job).buffers


def _compile(row: corpus.Row, optimize: bool) -> bytes:
    code = shadeloom.compile(row.path, env=row.env, optimize=optimize, **row.options).code
    assert isinstance(code, bytes)
    if complaint := spirv_val.validate(code, row.env, scalar=row.scalar):
        raise Refused(complaint)
    return code


def _judge(row: corpus.Row, buffers: dict[Slot, bytes]) -> tuple[str, str]:
    """The verdict, and what to say of it."""
    if not row.path.is_file():
        return "absent", ""
    try:
        plain = _compile(row, False)
        launch = LAUNCHES.get(row.path.stem)
        if launch is None:
            return "compiled", ""
        theirs = shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs).run()
        expected = _run(theirs, launch, buffers)
        if expected == buffers:
            return "failed", "the launch writes nothing"
        for name, code in (("plain", plain), ("optimised", _compile(row, True))):
            if _run(code, launch, buffers) != expected:
                return "failed", f"the {name} module gives other numbers"
    except (shadeloom.Error, Refused) as error:
        return "failed", str(error).partition("\n")[0]
    return "equal", ""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.ggml", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--at-least", type=int, default=5, metavar="N", help="how many rows must give the same numbers")
    arguments = parser.parse_args()
    arguments.set = ["ggml"]
    buffers = _random_buffers()
    verdicts: Counter[str] = Counter()
    for row in corpus.selected_rows(parser, arguments):
        verdict, remark = _judge(row, buffers)
        verdicts[verdict] += 1
        if remark:
            print(f"{row.name}: {remark}")
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("equal", "compiled", "failed", "absent")))
    return 1 if verdicts["failed"] or verdicts["equal"] < arguments.at_least else 0


if __name__ == "__main__":
    sys.exit(main())
