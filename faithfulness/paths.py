"""Where the app's files and the user's data are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent

# A wheel carries app.py, pages/ and db/ inside the package; a checkout has them beside it.
APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DEMO_DATA = _PACKAGE / "demo"


def database() -> Path:
    chosen = os.environ.get("FAITHFULNESS_DB")
    return Path(chosen).expanduser() if chosen else user_data_path("tag-faithfulness") / "faithfulness.db"
