"""`shadeloom render`."""

from __future__ import annotations

import argparse
import math
import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Final

from shadeloom.api.options import bad_option
from shadeloom.api.running import prepared, running
from shadeloom.api.shader import Shader, load_source
from shadeloom.cli.arguments import add_source_arguments, number_of, read_options, settings, source_of
from shadeloom.cli.console import Console
from shadeloom.cli.progress import progress_bar
from shadeloom.cli.writing import files_read, protect_inputs, write_output
from shadeloom.diagnostics import CompileError

if TYPE_CHECKING:
    from shadeloom.run.lanes import Dense
    from shadeloom.run.rendering import Renderer

SUMMARY: Final = "draw a fragment shader or a Shadertoy file, without a GPU"
USAGE: Final = "[-o IMAGE] [options] FILE"
EXAMPLES: Final = ("raymarch.glsl -o raymarch.png --size 320x180 --time 1.5",)

_FORMATS: Final = {".png": "PNG", ".gif": "GIF", ".jpg": "JPEG", ".jpeg": "JPEG"}
_GIF_SECONDS: Final = 2.0
_MOST_FRAMES: Final = 10_000
_LONGEST_SIDE: Final = 32_768


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="IMAGE", help="a .png, .gif or .jpg file (default: FILE.png, in this folder)")
    add("--size", default="640x360", metavar="WIDTHxHEIGHT", help="in pixels (default: 640x360)")
    add("--time", type=float, default=0.0, metavar="SECONDS", help="iTime, or that of the first frame (default: 0)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="set a uniform, as in tint=1,0.5,0")
    add("--input", action="append", default=[], metavar="NAME=VALUE", help="give a varying one value everywhere")
    add("--constant", action="append", default=[], metavar="ID_OR_NAME=VALUE", help="set a specialisation constant")
    add("--texture", action="append", default=[], metavar="NAME=FILE", help="bind a picture, or six with commas")
    add("--filter", choices=("linear", "nearest"), default="linear", help="of all textures (default: linear)")
    add("--wrap", choices=("repeat", "clamp", "mirror", "border"), default="repeat", help="likewise (default: repeat)")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--frames", type=int, metavar="COUNT", help="animate so many frames")
    length("--duration", type=float, metavar="SECONDS", help="animate for so long (default for a GIF: 2)")
    add("--fps", type=float, default=25.0, help="frames a second (default: 25)")
    add("--checked", action="store_true", help="stop at the first NaN, infinity, unset read or index out of range")
    add("--max-steps", type=int, metavar="COUNT", help="the operations that a pixel may take (default: 10 million)")
    add("-O", dest="optimize", action="store_true", help="optimise first")
    add_source_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    from shadeloom.run.launch import Settings
    from shadeloom.run.pictures import encode_picture
    from shadeloom.run.rendering import Renderer

    file, output, format = _files(options)
    size, count = _size(options.size), _frame_count(options, format)
    uniforms, inputs = _values("--set", options.set), _values("--input", options.input)
    constants = _values("--constant", options.constant)
    textures = settings("--texture", "NAME=FILE", options.texture)
    shader = _load(file, options)
    pictures_read = [each for paths in textures.values() for each in (paths, *paths.split(","))]
    protect_inputs([output], [file, *files_read([options.header], shader._sources), *pictures_read])
    console.show(shader.warnings)
    with running(shader._sources) as report, progress_bar("Rendering") as show:
        module = prepared(shader._module, report, constants, options.optimize)
        pictures = {name: _texture(path, options) for name, path in textures.items()}
        given = Settings(uniforms, pictures, None, options.checked, options.max_steps)
        frames = _frames(Renderer(module, report, size, inputs, given), options, count, math.prod(size), show)
        has_alpha = format == "PNG" and not module.is_shadertoy  # the site ignores it, so toys leave anything there
        content = encode_picture(frames, format, has_alpha, 1 / options.fps)
    write_output(output, content, make_folder=False)


def _load(file: str, options: argparse.Namespace) -> Shader:
    """A source that does not show its stage is a fragment shader."""
    reading = read_options(options)
    if file != "-" or reading.stage is not None:
        try:
            return load_source(source_of(file), options.language, reading)
        except CompileError as error:
            if reading.stage is not None or error.diagnostics[0].code != "stage":
                raise
    return load_source(source_of(file), options.language, reading.replace(stage="frag"))


def _frames(
    renderer: Renderer, options: argparse.Namespace, count: int, pixels: int, show: Callable[[int, int], object] | None
) -> Iterator[Dense]:
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        if show is not None:
            show(done, count * pixels)

    for frame in range(count):
        yield renderer.draw(options.time + frame / options.fps, options.fps if count > 1 else None, advance)


def _files(options: argparse.Namespace) -> tuple[str, str, str]:
    """The source, the output and its format."""
    if len(options.files) > 1:
        raise bad_option("render takes one shader")
    (file,) = options.files
    output = options.output or f"{'stdin' if file == '-' else os.path.basename(file)}.png"
    format = "PNG" if output == "-" else _FORMATS.get(os.path.splitext(output)[1].lower())
    if format is None:
        raise bad_option(f"'{output}' does not say what kind of picture to write", "end it in .png, .gif or .jpg")
    return file, output, format


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})[xX,]([0-9]{1,9})", text.strip())
    if match is None or not all(1 <= int(side) <= _LONGEST_SIDE for side in match.groups()):
        raise bad_option(f"--size takes WIDTHxHEIGHT, each from 1 to {_LONGEST_SIDE}, not {text!r}")
    return int(match[1]), int(match[2])


def _frame_count(options: argparse.Namespace, format: str) -> int:
    if not 0.1 <= options.fps <= 1000:
        raise bad_option(f"--fps must be from 0.1 to 1000, not {options.fps}")
    count = options.fps * _GIF_SECONDS if format == "GIF" else 1
    if options.frames is not None or options.duration is not None:
        count = options.frames if options.duration is None else options.duration * options.fps
    if not 0 < count <= _MOST_FRAMES:
        raise bad_option(f"an animation must have from 1 to {_MOST_FRAMES} frames")
    if count > 1 and format == "JPEG":
        raise bad_option("a JPEG cannot be animated", "write a .gif or a .png")
    return max(round(count), 1)


def _values(flag: str, given: list[str]) -> dict[Any, Any]:
    """Numbers with commas or spaces between them, which may stand in brackets or in a constructor."""
    values: dict[Any, Any] = {}
    for name, text in settings(flag, "NAME=VALUE", given).items():
        enclosed = re.fullmatch(r"\w*[(\[](.*)[)\]]", text)
        words = (enclosed[1] if enclosed else text).replace(",", " ").split() or [text]
        numbers = [number_of(flag, word) for word in words]
        values[int(name) if name.isdecimal() else name] = numbers if len(numbers) > 1 else numbers[0]
    return values


def _texture(path: str, options: argparse.Namespace) -> dict[str, Any]:
    """Several paths are the faces of a cube, or layers."""
    from shadeloom.run.pictures import read_picture

    is_list = "," in path and not os.path.exists(path)
    data = [read_picture(each) for each in path.split(",")] if is_list else read_picture(path)
    return {"data": data, "filter": options.filter, "wrap": options.wrap}
