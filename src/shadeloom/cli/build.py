"""`shadeloom build`."""

from __future__ import annotations

import argparse
import time
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Final

from shadeloom.api.options import bad_option
from shadeloom.cli.arguments import add_diagnostic_arguments
from shadeloom.cli.console import Console
from shadeloom.cli.progress import progress_bar
from shadeloom.cli.writing import STANDARD_OUTPUT, write_output
from shadeloom.diagnostics import Error

if TYPE_CHECKING:
    from shadeloom.project.session import Session

SUMMARY: Final = "build all the shaders of a project, with their variants"
USAGE: Final = "[options] [CONFIG]"
EXAMPLES: Final = ("project -o out/",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="CONFIG", help="shadeloom.toml, pyproject.toml or their folder (default: here)")
    add("-o", "--output", metavar="DIR", help="the output folder (default: from the settings)")
    add("-j", "--jobs", type=int, metavar="N", help="worker processes (default: one for each core, if it pays)")
    add("--watch", action="store_true", help="stay, and rebuild what each save affects")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache")
    add("--cache-dir", metavar="DIR", help="where the cache is (default: the user's cache folder)")
    add("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    add("-q", "--quiet", action="store_true", help="print only errors and warnings")
    add_diagnostic_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    from shadeloom.project.session import Session

    if len(options.files) > 1:
        raise bad_option("a build takes one file of settings", "list the shaders in shadeloom.toml")
    config = options.files[0] if options.files else None
    with ExitStack() as stack:
        cache, cache_dir = options.cache, options.cache_dir
        if options.watch and not cache:  # It must still remember what a save does not affect.
            import tempfile

            cache, cache_dir = True, stack.enter_context(tempfile.TemporaryDirectory(prefix="shadeloom-"))
        session = Session(config, options.output, options.jobs, cache, cache_dir, options.scheduler)
        stack.enter_context(closing(session))
        if options.watch:
            _watch(session, options)
        else:
            _build(session, options, console)


def _watch(session: Session, options: argparse.Namespace) -> None:
    from shadeloom.project.document import find_config
    from shadeloom.project.watch import builds_due

    find_config(options.files[0] if options.files else None)
    for _ in builds_due(session):
        console = Console(options.format, options.color)
        _build(session, options, console)
        console.close()
        if not options.quiet:
            print("watching for changes; Ctrl-C stops", flush=True)


def _build(session: Session, options: argparse.Namespace, console: Console) -> None:
    from shadeloom.diagnostics.render import printable

    started = time.perf_counter()
    try:
        with progress_bar("building", is_wanted=not options.quiet) as advance:
            done = session.build(advance)
    except Error as error:
        console.fail(error)
        return
    console.show(done.warnings)
    if not options.quiet:
        variants = f"{done.variants} variant{'' if done.variants == 1 else 's'}"
        seconds = time.perf_counter() - started
        summary = f"{printable(done.manifest)}: {variants}, {done.compiled} compiled, in {seconds:.2f} s\n"
        write_output(STANDARD_OUTPUT, summary, make_folder=False)
