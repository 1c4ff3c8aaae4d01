"""Running the command line in this process."""

import pytest

from shadeloom.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """A function from a command to its status, output and diagnostics. It runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(command.split()), *capfd.readouterr())
