"""What a test does without its oracle."""

import os

import pytest


def give_up(reason):
    """A visible skip, or in CI a failure."""
    (pytest.fail if os.environ.get("SHADELOOM_REQUIRE_ORACLES") == "1" else pytest.skip)(reason)
