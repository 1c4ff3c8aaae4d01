"""Lets a case run on a target that can express only some of its lines."""

from functools import partial

import shadeloom


def drop_refused_lines(program, target):
    """Of every stage. Returns the refusals."""
    translate = partial(shadeloom.compile, target=target)
    refusals = [each for stage in program.sources for each in translate_the_rest(program, stage, translate)[1]]
    assert program.checks_something
    return refusals


def translate_the_rest(program, stage, translate):
    """Leave out each line that is refused, and then each that needed one. Returns the output and the refusals."""
    refusals = []
    while True:
        try:
            return translate(program.sources[stage], stage=stage), refusals
        except shadeloom.UnsupportedError as error:
            refusals += error.diagnostics
            lines = {each.line for each in error.diagnostics}
        except shadeloom.CompileError as error:
            if not refusals:
                raise
            lines = {error.diagnostics[0].line}
        before = program.sources[stage]
        program.drop_lines(stage, lines)
        assert program.sources[stage] != before, f"nothing is left to run after {refusals}"
