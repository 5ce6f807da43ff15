"""Small named values: the team's choices, and the counters that tell caches when to refill."""

import json
from typing import Any, Literal, NamedTuple

from sqlite_utils import Database


class Revision(NamedTuple):
    identity: str
    """Tells one database from another that took its place."""
    tags: int
    """Rises with each change to the tag list or its rules."""
    erasures: int
    reviews: int
    """Rises by one for each changed decision."""

    @property
    def without_reviews(self) -> "Revision":
        return self._replace(reviews=0)

    @property
    def total(self) -> int:
        return self.tags + self.erasures + self.reviews


def get(db: Database, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else None


def put(db: Database, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value, ensure_ascii=False)])


def revision(db: Database) -> Revision:
    return Revision(get(db, "identity"), *(get(db, f"{name}_revision") for name in Revision._fields[1:]))


def advance(db: Database, counter: Literal["erasures", "reviews"], steps: int = 1) -> None:
    db.execute("UPDATE settings SET value = value + ? WHERE name = ?", [steps, f"{counter}_revision"])
