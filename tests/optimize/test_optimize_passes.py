"""Each case is a module, and then a section for each pass to run on it, holding the functions that must result.

`[optimize]` runs them all, and takes `fast_math` and `unroll=MODE`. A section that is empty only runs its pass. The
module is validated after each.
"""

import re
from pathlib import Path

from shadeloom.ir.printer import print_module
from shadeloom.ir.validate import validate
from shadeloom.passes.optimize.branches import simplify_branches
from shadeloom.passes.optimize.dead_code import remove_dead_code
from shadeloom.passes.optimize.inlining import inline_calls
from shadeloom.passes.optimize.memory import Globals
from shadeloom.passes.optimize.pipeline import optimize
from shadeloom.passes.optimize.splitting import split_aggregates
from tests.support import casefile
from tests.support.irtext import HEADER, parse

ON_FUNCTIONS = {
    "split": lambda function, _: split_aggregates(function),
    "branches": lambda function, _: simplify_branches(function),
    "dead-code": lambda function, module: remove_dead_code(function, Globals(module)),
}


def run_pass(section, module, report):
    """Returns the text of the functions."""
    if section.name == "optimize":
        optimize(module, report, fast_math="fast_math" in section.args, unroll=section.options.get("unroll", "auto"))
    elif section.name == "inline":
        inline_calls(module)
    else:
        for function in module.functions:
            ON_FUNCTIONS[section.name](function, module)
    validate(module, report)
    report.finish()
    return "".join(re.findall(r"^fn .*?^}\n", print_module(module), re.MULTILINE | re.DOTALL))


@casefile.parametrize(Path(__file__).parent / "data")
def test_pass(case):
    case.allow_only("optimize", "inline", *ON_FUNCTIONS)
    assert case.sections[-1].text
    module, report = parse(HEADER + case.text)
    for section in case.sections:
        functions = run_pass(section, module, report)
        if section.text:
            assert functions == section.text
