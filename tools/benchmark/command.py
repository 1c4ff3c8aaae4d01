"""The whole `shadeloom` command beside the `glslang` command, start-up included."""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from statistics import median

from tools.oracles import find_program
from tools.table import format_table

SHADELOOM = Path(sysconfig.get_path("scripts"), "shadeloom")

# Linux counts a parent's memory in its child's peak, so the command is started from the smallest Python there is.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""


def summary(shader: Path, repeats: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.spv")
        commands: dict[str, list[str | Path]] = {
            "shadeloom compile": [SHADELOOM, "compile", shader, "-o", output],
            "glslang -V": [find_program("glslang"), "-V", "--quiet", shader, "-o", output],
        }
        _warm_up, *turns = [[run_measured(command) for command in commands.values()] for _ in range(repeats + 1)]
    lines = []
    for name, runs in zip(commands, zip(*turns, strict=True), strict=True):
        milliseconds, mebibytes = zip(*runs, strict=True)
        lines.append([name, f"{median(milliseconds):.1f}", f"{min(milliseconds):.1f}", f"{median(mebibytes):.1f}"])
    return format_table(["command", "median ms", "best ms", "peak MiB"], lines)


def run_measured(command: list[str | Path]) -> tuple[float, float]:
    """Return the milliseconds taken and the peak resident memory in MiB."""
    launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command]
    seconds, kibibytes = subprocess.run(launch, check=True, stdout=subprocess.PIPE).stdout.split()[-2:]
    return float(seconds) * 1000, int(kibibytes) / 1024
