"""Runs one sample and says how it ended.

In a child process, a crash, a hang or a huge allocation costs one sample. The limit on time counts CPU seconds, so a
busy machine raises no false alarm.
"""

import resource
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import TypeVar

import shadeloom
from tools.child import Child, ChildDied
from tools.fuzz.reader import Fault, Sample, find_reader

_Result = TypeVar("_Result")

_CPU_SECONDS = 10.0
_SECONDS_OF_A_DEATH = 0.5  # The child cannot say, and shrinking must not go on for ever.
_WALL_SECONDS = 3600.0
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
    return f"{type(error).__name__} in {frame.name}, {'/'.join(Path(frame.filename).parts[-2:])}"


class ChildJudge:
    """A process of its own, which works on a thread with the smallest stack that shadeloom supports."""

    def __init__(self) -> None:
        self._child = Child({"OPENBLAS_NUM_THREADS": "1"}, seconds=_WALL_SECONDS)

    def __call__(self, trial: Trial) -> Verdict:
        try:
            return self.call(judge_in_time, trial)
        except ChildDied as death:
            return verdict_on(death)

    def call(self, function: Callable[..., _Result], *arguments: object) -> _Result:
        result: _Result = self._child.call(f"{__name__}:_within_limits", function, *arguments)
        return result

    def close(self) -> None:
        self._child.close()


def judge_in_time(trial: Trial) -> Verdict:
    """Only for the child: nothing handles the timer's signal, so it ends the process."""
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    verdict = judge(trial)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return verdict


def verdict_on(death: ChildDied) -> Verdict:
    if str(death) == signal.SIGPROF.name:
        return Verdict(_CPU_SECONDS, fault=f"no end within {_CPU_SECONDS:g} CPU seconds")
    return Verdict(_SECONDS_OF_A_DEATH, fault=f"the process died: {death}")


def _within_limits(function: Callable[..., _Result], *arguments: object) -> _Result:
    return _limited_thread().submit(function, *arguments).result()


@cache
def _limited_thread() -> ThreadPoolExecutor:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    threading.stack_size(_STACK_BYTES)
    return ThreadPoolExecutor(1)
