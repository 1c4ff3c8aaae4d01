"""Makes a reader's mutants, and keeps the score.

Mutants come in families. The first is an original with a little damage, and each that is accepted becomes the parent of
the next, so damage piles up in files that still get past the reader. A family depends only on the seed, its number and
the originals.
"""

import os
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from tempfile import NamedTemporaryFile
from typing import Self

from tools.child import ChildDied
from tools.fuzz.judging import ChildJudge, Trial, Verdict, judge_in_time, verdict_on
from tools.fuzz.reader import find_reader

Judge = Callable[[Trial], Verdict]

_FAMILY_SIZE = 24
_BATCH_SECONDS = 10.0
_SHRINKING_SECONDS = 2.0
_SECONDS_TO_ASK = 0.002  # what it costs to put a question to the child


@dataclass
class Score:
    mutants: int = 0
    accepted: int = 0
    seconds: float = 0.0  # of CPU, in shadeloom and the checks of its results
    faults: Counter[str] = field(default_factory=Counter)

    def add(self, verdict: Verdict) -> None:
        self.mutants += 1
        self.accepted += verdict.is_accepted
        self.seconds += verdict.seconds
        if verdict.fault:
            self.faults[verdict.fault] += 1

    def __str__(self) -> str:
        faults = f"{self.faults.total()} faults of {len(self.faults)} kinds"
        return f"{self.mutants} mutants in {self.seconds:.0f} CPU seconds, {self.accepted} accepted, {faults}"


class Breeder:
    def __init__(self, name: str, corpus: Path | None, seed: int) -> None:
        reader = find_reader(name)
        self._name = name
        self._seed = seed
        self._originals = reader.originals(corpus)
        self._mutate = reader.mutator(self._originals)

    def family(self, number: int, judge: Judge) -> Iterator[tuple[Trial, Verdict]]:
        chance = Random(f"{self._name} {self._seed} {number}")
        parent = min(chance.choices(self._originals, k=2), key=lambda each: len(each.data))  # Small ones are quick.
        for _ in range(_FAMILY_SIZE):
            data = parent.data
            for _ in range(chance.choice([1, 1, 1, 1, 2, 3])):
                data = self._mutate(data, chance)
            if data == parent.data:
                continue
            trial = Trial(self._name, replace(parent, data=data), chance.getrandbits(32))
            verdict = judge(trial)
            yield trial, verdict
            if verdict.is_accepted:
                parent = trial.sample


@dataclass
class Campaign:
    """Families run in the child in batches, since a word with it for each mutant would take longer than most do."""

    name: str
    corpus: Path | None
    seed: int
    seconds: float
    score: Score = field(default_factory=Score)
    next_family: int = 0

    def run(self, child: ChildJudge) -> Iterator[tuple[Trial, Verdict]]:
        """Yields each mutant that shows a fault."""
        with NamedTemporaryFile() as journal:
            while self.score.seconds < self.seconds:
                try:
                    reached, faults = child.call(self._run_batch, journal.name)
                except ChildDied as death:
                    reached, trial = pickle.loads(Path(journal.name).read_bytes())
                    faults = [(trial, verdict_on(death))]
                    reached.score.add(verdict_on(death))
                self.score, self.next_family = reached.score, reached.next_family
                yield from faults

    def _run_batch(self, journal_path: str) -> tuple[Self, list[tuple[Trial, Verdict]]]:
        """It ends with the first family that has a fault. Should the process die, the journal says where."""
        breeder = _breeder(self.name, self.corpus, self.seed)
        end = min(self.score.seconds + _BATCH_SECONDS, self.seconds)
        faults: list[tuple[Trial, Verdict]] = []
        with open(journal_path, "wb") as journal:

            def judge(trial: Trial) -> Verdict:
                os.pwrite(journal.fileno(), pickle.dumps((self, trial)), 0)
                return judge_in_time(trial)

            while self.score.seconds < end and not faults:
                self.next_family += 1
                for trial, verdict in breeder.family(self.next_family - 1, judge):
                    self.score.add(verdict)
                    if verdict.fault:
                        faults.append((trial, verdict))
        return self, faults


_breeder = lru_cache(maxsize=1)(Breeder)


def shrunk(trial: Trial, fault: str, judge: Judge) -> Trial:
    """As small a trial with the same kind of fault as a few seconds can find."""
    seconds = 0.0

    def with_data(data: bytes) -> Trial:
        return replace(trial, sample=replace(trial.sample, data=data))

    def still_fails(data: bytes) -> bool:
        nonlocal seconds
        if seconds > _SHRINKING_SECONDS:
            return False
        verdict = judge(with_data(data))
        seconds += verdict.seconds + _SECONDS_TO_ASK
        return verdict.fault == fault

    return with_data(find_reader(trial.reader).shrink(trial.sample.data, still_fails))
