"""Makes a reader's mutants, and keeps the score.

Mutants come in families. The first is an original with a little damage, and each that is accepted becomes the parent of
the next, so damage piles up in files that still get past the reader. A family depends only on the seed, its number and
the originals.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

from tools.fuzz.judging import Trial, Verdict
from tools.fuzz.reader import Sample, find_reader

Judge = Callable[[Trial], Verdict]

_FAMILY_SIZE = 24
_SHRINKING_SECONDS = 3.0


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


def trials(name: str, originals: Sequence[Sample], seed: int, judge: Judge) -> Iterator[tuple[Trial, Verdict]]:
    """There is no end to them."""
    mutate = find_reader(name).mutator(originals)
    for family in count():
        chance = Random(f"{name} {seed} {family}")
        parent = chance.choice(originals)
        for _ in range(_FAMILY_SIZE):
            data = parent.data
            for _ in range(chance.choice([1, 1, 1, 1, 2, 3])):
                data = mutate(data, chance)
            if data == parent.data:
                continue
            trial = Trial(name, replace(parent, data=data), chance.getrandbits(32))
            verdict = judge(trial)
            yield trial, verdict
            if verdict.is_accepted:
                parent = trial.sample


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
        seconds += verdict.seconds
        return verdict.fault == fault

    return with_data(find_reader(trial.reader).shrink(trial.sample.data, still_fails))
