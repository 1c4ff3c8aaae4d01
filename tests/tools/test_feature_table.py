"""docs/features.md says what the writers do."""

from shadeloom.glsl.writer.extended.features import EXTENSIONS
from shadeloom.ir import features
from tools import feature_table


def test_the_page_is_current():
    written = feature_table.PAGE.read_text(encoding="utf-8")
    assert written == feature_table.page(), "run `python -m tools.feature_table`"


def test_every_feature_has_a_row():
    assert set(EXTENSIONS) == {value for name, value in vars(features).items() if name.isupper()}
