"""The manual is true: its examples run, its links lead somewhere, and its lists are complete.

`tests/support/manual.py` says how to write an example.
"""

import importlib
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import shadeloom
from shadeloom.cli import main
from shadeloom.cli.program import COMMANDS, command_parser
from tests.effects.samples import files as effect_files
from tests.support import manual
from tests.support.manual import PAGES, ROOT, prose

SOURCE = ROOT / "src" / "shadeloom"
ORACLES = {"webgpu.md": ["naga", "lavapipe"], "cmake.md": ["build_tools"], "building.md": ["build_tools"]}
STARTS_PROCESSES = {*ORACLES, "unit-tests.md", "architecture.md"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    for name in ("examples", "docs/images"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("build", "__pycache__"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHADELOOM_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page.name in STARTS_PROCESSES else [])
        for page in PAGES
        if manual.blocks(page)
    ],
)
def test_examples(page, in_a_clone, request, monkeypatch, capfd):
    oracles = {name: request.getfixturevalue(name) for name in ORACLES.get(page.name, [])}
    for name, value in oracles["lavapipe"].environment().items() if "lavapipe" in oracles else ():
        monkeypatch.setenv(name, value)
    Path("effect.xnb").write_bytes(effect_files()[1])
    manual.Reader(capfd).follow(page)


def test_the_examples_of_the_help(in_a_clone, monkeypatch):
    monkeypatch.chdir("examples")
    for name in COMMANDS:
        for example in importlib.import_module(f"shadeloom.cli.{name}").EXAMPLES:
            assert main([name, *shlex.split(example)]) == 0, example


def quoted(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


@each_page
def test_commands_and_paths_in_the_prose(page):
    for text in quoted(page):
        if re.match(r"shadeloom [a-z]|python -m |pytest |\.ci/", text):
            manual.check_without_running(text)
        elif re.fullmatch(r"(src|tests|tools|examples)/[\w./]*", text):
            assert (ROOT / text).exists(), text
        elif page.name == "architecture.md" and re.fullmatch(r"\w+/[\w./]*", text):
            assert (SOURCE / text).exists(), text


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


@each_page
def test_links(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {ROOT / path for path, _ in links(PAGES[0])}


def test_every_flag_and_keyword_is_described():
    words = {word for page in PAGES for text in quoted(page) for word in re.findall(r"[\w-]+", text)}
    for name in COMMANDS:
        assert manual.flags_of(command_parser(name)) - {"-h"} <= words
    for name in shadeloom.__all__:
        if inspect.isfunction(function := getattr(shadeloom, name)):
            parameters = inspect.signature(function).parameters.values()
            assert {name, *(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)} <= words


# A code is a literal. One with a hyphen may stand anywhere, and a single word is known by where it stands.
HYPHENATED = r'"([a-z][a-z0-9]*(?:-[a-z0-9]+)+)"'
REPORTED = r"\b(?:error|warning|warn|invalid|unsupported|stop|nonstandard|error_without_source|Draft|Diagnostic)"
SINGLE_WORD = rf'(?:{REPORTED}\(\s*(?:"warning", )?|\bcode(?:: str)? = |CODE: Final = )"([a-z]+)"'
LACKED_BY_WEBGPU = r'lacks\(\s*[\w.]+,\s*"([\w-]+)"'
NO_CODES = {
    *"code error warning utf-8 utf-16 utf-16-le utf-16-be latin-1 any-hit closest-hit".split(),
    *"shadeloom-ir shadeloom-reflection shadeloom-statistics".split(),
    *"non-filtering read-only-storage read-write unfilterable-float".split(),  # words of WebGPU's descriptors
}


def test_the_list_of_codes_is_that_of_the_source():
    rows = re.findall(r"(?m)^\| (`.*?) \|", prose(ROOT / "docs" / "diagnostics.md"))
    listed = [code for row in rows for code in re.findall(r"`(.+?)`", row)]
    assert len(listed) == len(set(listed))
    found, in_wgsl = set(), set()
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        found.update(re.findall(HYPHENATED, text), re.findall(SINGLE_WORD, text))
        if path.parent.name == "wgsl":
            found.update(f"webgpu-lacks-{word}" for word in re.findall(LACKED_BY_WEBGPU, text))
            in_wgsl.update(f"webgpu-lacks-{word}" for word in re.findall(r'"([\w-]+)"', text))
    assert {code for code in found - NO_CODES if {code, f"webgpu-lacks-{code}"}.isdisjoint(listed)} == set()
    assert set(listed) - found - in_wgsl == set()
