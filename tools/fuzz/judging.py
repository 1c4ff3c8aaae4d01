"""Runs one sample and says how it ended.

In a child process, a crash, a hang or a huge allocation costs one sample. The limit on time counts CPU seconds, so a
busy machine raises no false alarm.
"""

import resource
import signal
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import shadeloom
from tools.child import Child, ChildDied
from tools.fuzz.reader import Fault, Sample, find_reader

_CPU_SECONDS = 10.0
_WALL_SECONDS = 600.0
_MEMORY_BYTES = 1 << 30
_STACK_BYTES = 1 << 20


@dataclass(frozen=True)
class Trial:
    """`steps` seeds the choice of what is done with a sample that is accepted."""

    reader: str
    sample: Sample
    steps: int


@dataclass(frozen=True)
class Verdict:
    """`fault` is empty, or names a kind of fault in one line."""

    seconds: float
    is_accepted: bool = False
    fault: str = ""
    details: str = ""


def judge(trial: Trial) -> Verdict:
    run = find_reader(trial.reader).run
    start = time.process_time()
    try:
        try:
            run(trial.sample, Random(trial.steps))
        except shadeloom.Error as error:
            str(error).encode()  # Showing a message can fail too.
            return Verdict(time.process_time() - start)
    except Exception as error:
        return Verdict(time.process_time() - start, fault=_kind_of(error), details=traceback.format_exc(limit=-12))
    return Verdict(time.process_time() - start, is_accepted=True)


def _kind_of(error: Exception) -> str:
    if isinstance(error, Fault):
        return str(error.args[0])
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((each for each in reversed(frames) if "shadeloom" in Path(each.filename).parts), frames[-1])
    return f"{type(error).__name__} in {frame.name}, {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"


class ChildJudge:
    """`judge` in a process of its own, on a thread with the smallest stack that shadeloom supports."""

    def __init__(self) -> None:
        self._child = Child({"OPENBLAS_NUM_THREADS": "1"}, seconds=_WALL_SECONDS)

    def __call__(self, trial: Trial) -> Verdict:
        try:
            verdict: Verdict = self._child.call(f"{__name__}:_judge_within_limits", trial)
        except ChildDied as death:
            if str(death) == signal.SIGPROF.name:
                return Verdict(_CPU_SECONDS, fault=f"no end within {_CPU_SECONDS:g} CPU seconds")
            return Verdict(0.0, fault=f"the process died: {death}")
        return verdict

    def close(self) -> None:
        self._child.close()


def _judge_within_limits(trial: Trial) -> Verdict:
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # Nothing handles the signal, so it ends the process.
    return _limited_thread().submit(judge, trial).result()


@cache
def _limited_thread() -> ThreadPoolExecutor:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    threading.stack_size(_STACK_BYTES)
    return ThreadPoolExecutor(1)
