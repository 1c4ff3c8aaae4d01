"""Choosing the subcommand, and turning whatever happens into an exit status."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Final

import shadeloom
from shadeloom.cli.arguments import spell_out_fast_math
from shadeloom.cli.console import BUG, INTERRUPTED, WRONG_INPUT, WRONG_USAGE, Console
from shadeloom.diagnostics import Error

# Each is a module of this package, with `SUMMARY`, `add_arguments` and `run`.
_COMMANDS: Final = ("compile", "check", "reflect", "dis", "render", "build", "pack", "unpack")


class _Formatter(argparse.HelpFormatter):
    """A fixed width spares argparse from importing shutil, which takes longer than compiling a small shader."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32, width=100)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    return guarded(lambda: _run(arguments))


def guarded(command: Callable[[], int]) -> int:
    """Run a command, and turn what it did not expect into an exit status."""
    try:
        return command()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return WRONG_INPUT
    except MemoryError:
        print("shadeloom: error: out of memory", file=sys.stderr)
        return WRONG_INPUT
    except Exception as problem:
        _report_bug(problem)
        return BUG


def _run(arguments: Sequence[str] | None) -> int:
    arguments = spell_out_fast_math(sys.argv[1:] if arguments is None else arguments)
    parser = _make_parser(arguments)
    try:
        options = _parse(parser, arguments)
    except SystemExit as stop:
        return WRONG_USAGE if stop.code else 0
    if options.version:
        print(_version())
        return 0
    console = Console(options.format, options.color)
    try:
        import_module(f"shadeloom.cli.{options.command}").run(options, console)
    except Error as error:
        console.fail(error)
    return console.close()


def _make_parser(arguments: list[str]) -> argparse.ArgumentParser:
    """Only the command that is named is imported, unless the help needs them all."""
    parser = argparse.ArgumentParser("shadeloom", description="A shader compiler.", formatter_class=_Formatter)
    parser.add_argument("--version", action="store_true", help="show the version, and whether it runs compiled")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in arguments[:1] if arguments and arguments[0] in _COMMANDS else _COMMANDS:
        command = import_module(f"shadeloom.cli.{name}")
        command.add_arguments(
            commands.add_parser(
                name, help=command.SUMMARY, description=command.SUMMARY, formatter_class=_Formatter, allow_abbrev=False
            )
        )
    return parser


def _parse(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> argparse.Namespace:
    options, leftovers = parser.parse_known_args(arguments)
    # Files may stand on both sides of an option, and argparse takes only the first run of them.
    unknown = [word for word in leftovers if word.startswith("-") and word != "-"]
    if unknown or (leftovers and options.command is None):
        parser.error(f"unrecognized arguments: {' '.join(unknown or leftovers)}")
    if options.command is not None:
        options.files += leftovers
        if options.files.count("-") > 1:
            parser.error("standard input can be read only once")
    elif not options.version:
        parser.error(f"a command is needed: {', '.join(_COMMANDS)}")
    return options


def _version() -> str:
    from shadeloom.preprocess import lexer

    is_pure = lexer.__file__.endswith((".py", ".pyc"))
    return f"shadeloom {shadeloom.__version__} ({'pure Python' if is_pure else 'compiled'})"


def _report_bug(problem: Exception) -> None:
    import traceback

    from shadeloom.diagnostics.render import printable

    frame = traceback.extract_tb(problem.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    print(f"shadeloom: internal error at {where}: {printable(repr(problem))}", file=sys.stderr)
    print(
        f"This is a bug in shadeloom {shadeloom.__version__}. "
        "Please report it in the project's issue tracker, with the command and the shader.",
        file=sys.stderr,
    )
