"""Which routes a program takes, and what is kept when they disagree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tools.differential.programs import Program, Values, generate
from tools.differential.reducing import reduce
from tools.differential.routes import GLSLANG, MESA, ROUTES, Trial

EXECUTOR = "glsl/plain/executor"
ALWAYS = (EXECUTOR, "glsl/O/executor")

_OTHERS = [route for route in ROUTES if route not in ALWAYS]
_COMPLAINT_KEPT = 12  # How much of a complaint must stay the same while a program is reduced.


@dataclass
class Disagreement:
    seed: int
    route: str
    judge: str
    outcome: Values | str
    expected: Values | str

    def __str__(self) -> str:
        return f"seed {self.seed}, {self.route}: {_difference(self.outcome, self.expected)}"


def routes_for(seed: int, count: int) -> list[str]:
    """`ALWAYS`, and `count` of the others. Consecutive seeds deal those out evenly, in an order that keeps changing."""
    chosen = []
    for turn in range(seed * count, (seed + 1) * count):
        deal, index = divmod(turn, len(_OTHERS))
        chosen.append(Random(deal).sample(_OTHERS, len(_OTHERS))[index])
    return [*ALWAYS, *(chosen if count < len(_OTHERS) else _OTHERS)]


def compare(seed: int, routes: Sequence[str]) -> tuple[list[str], list[Disagreement]]:
    """The routes that ran, the judge first, and those that disagree.

    For a few programs glslang's SPIR-V is not valid. Then Mesa is the judge, and every route starts from the GLSL.
    """
    trial = Trial(generate(seed))
    judge = GLSLANG
    if isinstance(expected := trial.outcome(judge), str):
        judge, expected = MESA, trial.outcome(MESA)
        routes = [re.sub("^[^/]+/", "glsl/", route) for route in routes]
    if isinstance(expected, str):
        return [], [Disagreement(seed, judge, judge, expected, expected)]
    outcomes = {route: trial.outcome(route) for route in dict.fromkeys(routes)}
    found = [Disagreement(seed, route, judge, each, expected) for route, each in outcomes.items() if each != expected]
    return [judge, *outcomes], found


def reduced(found: Disagreement) -> Program:
    """The executor is the quickest judge, so it stands in for the first where the two agree."""
    program = generate(found.seed)
    judge = (
        EXECUTOR if found.route == found.judge or Trial(program).outcome(EXECUTOR) == found.expected else found.judge
    )

    def still_disagrees() -> bool:
        trial = Trial(program)
        if not trial.is_valid() or isinstance(expected := trial.outcome(judge), str):
            return False
        outcome = trial.outcome(found.route)
        return outcome != expected and _complaint(outcome) == _complaint(found.outcome)

    reduce(program.tree, still_disagrees)
    return program


def save(found: Disagreement, program: Program, folder: Path) -> Path:
    """Writes the source, and below it what the route and the other judges make of it."""
    trial = Trial(program)
    expected = trial.outcome(found.judge)
    routes = dict.fromkeys([found.route, EXECUTOR, MESA, GLSLANG])
    lines = [f"{route}: {_difference(trial.outcome(route), expected)}" for route in routes if route != found.judge]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{found.seed}-{found.route.replace('/', '-')}.comp"
    notes = "".join(f"// {line}\n" for line in "\n".join(lines).splitlines())
    path.write_text(program.source + notes, encoding="utf-8")
    return path


def _complaint(outcome: Values | str) -> str | None:
    return outcome[:_COMPLAINT_KEPT] if isinstance(outcome, str) else None


def _difference(outcome: Values | str, expected: Values | str) -> str:
    if isinstance(outcome, str):
        return " ".join(outcome.split())[:400]
    if isinstance(expected, str):
        return "runs, but the judge does not"
    wrong = [f"{name} is {value}, not {expected[name]}" for name, value in outcome.items() if value != expected[name]]
    return f"{wrong[0]} ({len(wrong)} differ)" if wrong else "agrees"
