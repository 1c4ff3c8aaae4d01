"""The arguments of the commands that can link their files into one program."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from shadeloom.api.options import bad_option
from shadeloom.cli.arguments import read_options, settings, source_of

if TYPE_CHECKING:
    from shadeloom.api.program import Program


def add_link_arguments(parser: argparse.ArgumentParser, *, optional: bool = True) -> None:
    """A command that always links is not `optional`, and has no --link."""
    add = parser.add_argument_group("linking").add_argument
    if optional:
        add("--link", action="store_true", help="link the files into one program")
    add("--binding", action="append", default=[], metavar="NAME=[SET:]N", help="bind a resource there")
    add("--separable", action="store_true", help="keep the varyings that no stage reads")
    add(
        "--feedback",
        action="append",
        default=[],
        metavar="NAMES",
        help="capture these outputs by transform feedback: a,b",
    )
    add("--feedback-mode", metavar="MODE", help="interleaved (default), or separate for a buffer each")


def has_link_arguments(options: argparse.Namespace) -> bool:
    return bool(options.binding or options.separable or options.feedback or options.feedback_mode)


def refuse_stray_link_arguments(options: argparse.Namespace) -> None:
    """For a run without --link."""
    if has_link_arguments(options):
        raise bad_option("--binding, --separable and --feedback are options of linking", "add --link")


def link_files(options: argparse.Namespace) -> Program:
    from shadeloom.api.program import link_options, link_parts

    places = settings("--binding", "NAME=[SET:]N", options.binding)
    bindings = {name: _numbers(text) for name, text in places.items()}
    feedback = [name.strip() for names in options.feedback for name in names.split(",")]
    linking = link_options(bindings, options.separable, feedback, options.feedback_mode or "interleaved")
    parts = [(source_of(file), None) for file in options.files]
    return link_parts(parts, options.language, read_options(options), linking)


def _numbers(text: str) -> list[int]:
    words = [word.strip() for word in text.replace(",", ":").split(":")]
    if not all(word.isascii() and word.isdigit() and len(word) <= 10 for word in words):
        raise bad_option(f"{text!r} is not a value for --binding", "write 3, or 1:3 for set 1")
    return [int(word) for word in words]
