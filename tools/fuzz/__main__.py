"""The command, and the files in which it keeps faults."""

import argparse
import json
import sys
import zlib
from contextlib import closing
from pathlib import Path

from tools.fuzz.campaign import Campaign, Judge, Score, shrunk
from tools.fuzz.judging import ChildJudge, Trial, Verdict
from tools.fuzz.reader import READERS, Sample

_VERSION = 1


def fuzz(name: str, options: argparse.Namespace, child: ChildJudge) -> Score:
    campaign = Campaign(name, options.corpus and options.corpus.absolute(), options.seed, options.seconds)
    seen = set()
    for trial, verdict in campaign.run(child):
        if verdict.fault not in seen:
            seen.add(verdict.fault)
            print(f"{name}: after {campaign.score.seconds:.0f} s: {verdict.fault}", flush=True)
            if options.keep:
                print(f"    kept as {keep(shrunk(trial, verdict.fault, child), verdict, options.keep)}", flush=True)
    for fault, times in campaign.score.faults.most_common():
        print(f"{name}: {times} times: {fault}")
    print(f"{name}: {campaign.score}", flush=True)
    return campaign.score


def keep(trial: Trial, verdict: Verdict, folder: Path) -> Path:
    """Write the file, and beside it what `replay` needs. There is one pair for each kind of fault."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{zlib.crc32(verdict.fault.encode()):08x}.{trial.reader}"
    path.write_bytes(trial.sample.data)
    record = {"version": _VERSION, "options": trial.sample.options, "steps": trial.steps, "fault": verdict.fault}
    Path(f"{path}.trial").write_text(json.dumps({**record, "details": verdict.details.splitlines()}, indent=2) + "\n")
    return path


def replay(folder: Path, judge: Judge) -> int:
    """Returns how many still fail."""
    records = sorted(folder.glob("*.trial"))
    failures = 0
    for record_path in records:
        path, record = record_path.with_suffix(""), json.loads(record_path.read_text())
        verdict = judge(Trial(path.suffix[1:], Sample(path.read_bytes(), record["options"]), record["steps"]))
        if verdict.fault:
            print(f"{path}: {verdict.fault}\n{verdict.details}", flush=True)
            failures += 1
    print(f"{len(records)} kept faults, {failures} still fail")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.fuzz", description="Feed shadeloom damaged files.")
    add = parser.add_argument
    add("readers", nargs="*", metavar="READER", help=f"any of {', '.join(READERS)} (default: all)")
    add("--seconds", type=float, default=10.0, help="CPU seconds that each reader gets to use (default: 10)")
    add("--corpus", type=Path, metavar="FOLDER", help="start from its files too")
    add("--seed", type=int, default=0)
    add("--keep", type=Path, metavar="FOLDER", help="write a small example of each kind of fault here")
    add("--replay", type=Path, metavar="FOLDER", help="only run what --keep wrote there")
    options = parser.parse_args()
    if unknown := [name for name in options.readers if name not in READERS]:
        parser.error(f"there is no reader {unknown[0]!r}")
    for folder in (options.corpus, options.replay):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is no folder")
    with closing(ChildJudge()) as judge:
        if options.replay:
            return 1 if replay(options.replay, judge) else 0
        scores = [fuzz(name, options, judge) for name in options.readers or READERS]
    return 1 if any(score.faults for score in scores) else 0


if __name__ == "__main__":
    sys.exit(main())
