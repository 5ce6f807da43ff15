import tomllib

import pytest

from faithfulness import limits
from faithfulness.paths import APP

CONFIG = tomllib.loads((APP / ".streamlit/config.toml").read_text("utf-8"))


def luminance(colour):
    channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def test_uploads_have_the_limit_of_files():
    assert CONFIG["server"]["maxUploadSize"] * 1024 * 1024 == limits.FILE_BYTES


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_text_links_and_primary_buttons_pass_wcag_aa(mode):
    theme = CONFIG["theme"][mode]
    texts = [colour for name, colour in theme.items() if name.lower().endswith(("textcolor", "linkcolor"))]
    for background in (theme["backgroundColor"], theme["secondaryBackgroundColor"]):
        assert min(contrast(text, background) for text in texts) >= 4.5
        assert contrast(theme["primaryColor"], background) >= 3
    assert contrast("#FFFFFF", theme["primaryColor"]) >= 4.5
