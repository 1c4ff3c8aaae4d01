"""A short run of the fuzzer on every reader, and the fuzzer's own parts."""

import os
import signal
from contextlib import closing
from itertools import islice

import pytest

from tools.fuzz.__main__ import keep, replay
from tools.fuzz.campaign import Score, shrunk, trials
from tools.fuzz.judging import ChildJudge, Trial, judge
from tools.fuzz.reader import READERS, Sample, find_reader


@pytest.mark.parametrize("name", READERS)
def test_mutants_end_in_a_result_or_an_error(name):
    score = Score()
    for _, verdict in trials(name, find_reader(name).originals(None), 0, judge):
        assert not verdict.fault, verdict.details
        score.add(verdict)
        if score.accepted >= 12 and score.mutants >= 100:
            break
        assert score.mutants < 1000, "too few mutants get past the reader"
    assert score.accepted < score.mutants


def test_the_seed_decides_the_mutants():
    def first(seed):
        return [trial for trial, _ in islice(trials("d3dasm", [Sample(b"ps_2_0\nmov oC0, c0\n")], seed, judge), 10)]

    assert first(1) == first(1) != first(2)


def test_a_fault_is_shrunk_kept_and_replayed(monkeypatch, tmp_path):
    trial = Trial("ir", Sample(b"one\ntwo\nbad\nthree\n"), 0)
    with monkeypatch.context() as patch:
        patch.setattr("shadeloom.load", lambda data, **options: [][0] if b"bad" in data else {}[0])
        verdict = judge(trial)
        patch.setattr("tools.fuzz.judging._kind_of", lambda error: type(error).__name__)
        assert verdict.fault.startswith("IndexError in <lambda>")
        assert keep(shrunk(trial, "IndexError", judge), verdict, tmp_path).read_bytes() == b"bad\n"
        assert replay(tmp_path, judge) == 1
    assert replay(tmp_path, judge) == 0


def test_a_death_is_a_fault_and_costs_one_mutant():
    trial = Trial("ir", Sample(b"shadeloom-ir 1\n"), 0)
    with closing(ChildJudge()) as in_child:
        assert in_child(trial).is_accepted
        os.kill(in_child._child.call("os:getpid"), signal.SIGPROF)
        assert in_child(trial).fault.startswith("no end within")
        assert in_child(trial).is_accepted
