"""A short run of the fuzzer on every reader, and the fuzzer's own parts."""

import os
import signal
from contextlib import closing
from itertools import chain, count

import pytest

from tools.fuzz.__main__ import keep, replay
from tools.fuzz.campaign import Breeder, Campaign, Score, shrunk
from tools.fuzz.judging import ChildJudge, Trial, judge
from tools.fuzz.reader import READERS, Sample


@pytest.mark.parametrize("name", READERS)
def test_mutants_end_in_a_result_or_an_error(name):
    score, breeder = Score(), Breeder(name, None, 0)
    for _, verdict in chain.from_iterable(breeder.family(number, judge) for number in count()):
        assert not verdict.fault, verdict.details
        score.add(verdict)
        if score.accepted >= 12 and score.mutants >= 100:
            break
        assert score.mutants < 1000, "too few mutants get past the reader"
    assert score.accepted < score.mutants


def test_the_seed_decides_the_mutants():
    def first(seed):
        return [trial for trial, _ in Breeder("d3dasm", None, seed).family(0, judge)]

    assert first(1) == first(1) != first(2)


def test_a_fault_is_shrunk_kept_and_replayed(monkeypatch, tmp_path):
    trial = Trial("ir", Sample(b"one\ntwo\nbad\nthree\n"), 0)
    with monkeypatch.context() as patch:
        patch.setattr("shadeloom.load", lambda data, **options: [][0] if b"bad" in data else {}[0])
        verdict = judge(trial)
        assert verdict.fault.startswith("IndexError in <lambda>")
        assert keep(shrunk(trial, verdict.fault, judge), verdict, tmp_path).read_bytes() == b"bad\n"
        assert replay(tmp_path, judge) == 1
    assert replay(tmp_path, judge) == 0


def test_a_death_is_a_fault_and_the_next_child_goes_on():
    trial = Trial("ir", Sample(b"shadeloom-ir 1\n"), 0)
    campaign = Campaign("d3dasm", None, 0, seconds=0.01)
    with closing(ChildJudge()) as child:
        os.kill(child.call(os.getpid), signal.SIGPROF)
        assert child(trial).fault.startswith("no end within")
        assert list(campaign.run(child)) == [] and campaign.score.mutants > 0
