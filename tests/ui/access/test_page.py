import pytest

from faithfulness.ui.access.page import LANGUAGE_COOKIE, preferred_language


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        ("en-GB,zh;q=0.9", "en"),
        ("ja, ZH-Hant;q=0.9, en;q=0.8", "zh"),
        ("de-DE", "en"),
        ("", "en"),
    ],
)
def test_the_first_language_that_the_app_speaks_wins(header, language):
    assert preferred_language({}, {"accept-language": header}) == language


@pytest.mark.parametrize(("chosen", "language"), [("zh", "zh"), ("en", "en"), ("nonsense", "zh")])
def test_the_chosen_language_wins_over_the_browsers(chosen, language):
    assert preferred_language({LANGUAGE_COOKIE: chosen}, {"accept-language": "zh-CN"}) == language
