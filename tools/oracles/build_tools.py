"""The programs that users' builds are made of: CMake, Ninja, Make and a C compiler."""

import os
import subprocess
import sysconfig
from pathlib import Path

from tools.oracles import Missing

_PROGRAMS = ("cmake", "ninja", "make", "cc")


def probe() -> None:
    for program in _PROGRAMS:
        try:
            run([program, "--version"], Path.cwd())
        except (OSError, subprocess.CalledProcessError):
            raise Missing(f"{program} does not run") from None


def run(command: list[str], folder: Path) -> str:
    """The output of a command that succeeds. Those that came with this Python are found first."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    done = subprocess.run(command, cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, f"{command}\n{done.stdout}{done.stderr}")
    return done.stdout
