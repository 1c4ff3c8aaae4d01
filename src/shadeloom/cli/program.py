"""Choosing the subcommand, and turning whatever happens into an exit status."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Final, NoReturn

import shadeloom
from shadeloom.cli.arguments import spell_out_fast_math
from shadeloom.cli.console import BUG, INTERRUPTED, WRONG_INPUT, WRONG_USAGE, Console
from shadeloom.diagnostics import Error

# Each is a module of this package, with `SUMMARY`, `USAGE`, `EXAMPLES`, `add_arguments` and `run`.
COMMANDS: Final = ("compile", "check", "reflect", "dis", "render", "build", "pack", "unpack")
_DESCRIPTION: Final = """\
A shader compiler. It reads GLSL, SPIR-V, Direct3D 9 and SDL shaders, and writes SPIR-V, GLSL, HLSL,
MSL and WGSL."""
_PASTED_DASHES: Final = ("\u2013", "\u2014", "\u2212")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """A fixed width spares argparse from importing shutil, which takes longer than compiling a small shader."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32, width=100)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str, hint: str = "") -> NoReturn:
        from shadeloom.diagnostics.render import printable

        hint = hint or f"'{self.prog} --help' lists the options"
        self.exit(
            WRONG_USAGE, f"{self.format_usage()}{self.prog}: error: {printable(message)}\nhint: {printable(hint)}\n"
        )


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
    words = spell_out_fast_math(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    try:
        if not words or words[0] not in COMMANDS:
            _run_without_command(words)
            return 0
        options = _parse(command_parser(words[0]), words[1:])
    except SystemExit as stop:
        return WRONG_USAGE if stop.code else 0
    console = Console(options.format, options.color)
    try:
        import_module(f"shadeloom.cli.{words[0]}").run(options, console)
    except Error as error:
        console.fail(error)
    return console.close()


def command_parser(name: str) -> _Parser:
    """Only this command is imported."""
    command = import_module(f"shadeloom.cli.{name}")
    parser = _Parser(
        f"shadeloom {name}",
        usage=f"%(prog)s {command.USAGE}",
        description=f"{command.SUMMARY[0].upper()}{command.SUMMARY[1:]}.",
        epilog="examples:" + "".join(f"\n  shadeloom {name} {example}" for example in command.EXAMPLES),
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    return parser


def _parse(parser: _Parser, words: list[str]) -> argparse.Namespace:
    options, leftovers = parser.parse_known_args(words)
    # Files may stand on both sides of an option, and argparse takes only the first run of them.
    if unknown := [word for word in leftovers if word.startswith("-") and word != "-"]:
        from shadeloom.cli.mistakes import advice_for_flag

        flags = [flag for action in parser._actions for flag in action.option_strings]
        parser.error(f"unrecognized arguments: {' '.join(unknown)}", advice_for_flag(unknown[0], flags))
    options.files += leftovers
    for file in options.files:
        if file.startswith(_PASTED_DASHES) and not os.path.exists(file):
            parser.error(f"'{file}' starts with a typographic dash", "type the option again, with '-' or '--'")
    if options.files.count("-") > 1:
        parser.error("standard input can be read only once")
    return options


def _run_without_command(words: list[str]) -> None:
    """Show the version or the help, or say what is wrong."""
    parser = _Parser(
        "shadeloom", usage="%(prog)s COMMAND [options] FILE...", description=_DESCRIPTION, formatter_class=_Formatter
    )
    parser.add_argument("--version", action="store_true", help="show the version, and whether it runs compiled")
    if words[:1] != ["--version"]:
        rows = [f"  {name:<9}{import_module(f'shadeloom.cli.{name}').SUMMARY}" for name in COMMANDS]
        parser.epilog = "\n".join(["commands:", *rows, "", "'shadeloom COMMAND --help' has its options, and examples."])
    if words and not words[0].startswith("-"):
        from shadeloom.cli.mistakes import advice_for_command

        parser.error(f"there is no command '{words[0]}'", advice_for_command(words[0], COMMANDS))
    if not parser.parse_known_args(words[:1])[0].version:
        parser.error(f"a command must come first: {', '.join(COMMANDS)}")
    print(_version())


def _version() -> str:
    from shadeloom.preprocess import lexer

    is_pure = lexer.__file__.endswith((".py", ".pyc"))
    return f"shadeloom {shadeloom.__version__} ({'pure Python' if is_pure else 'compiled'})"


def _report_bug(problem: Exception) -> None:
    import traceback

    from shadeloom.diagnostics.render import printable

    frame = traceback.extract_tb(problem.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.name}"
    print(f"shadeloom: internal error at {where}: {printable(repr(problem))}", file=sys.stderr)
    print(
        f"This is a bug in shadeloom {shadeloom.__version__}. "
        "Please report it in the project's issue tracker, with the command and the shader.",
        file=sys.stderr,
    )
