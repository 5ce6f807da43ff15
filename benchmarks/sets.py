"""Sets of rows with people's labels, which are not part of this repository."""

import csv
import json
import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.base import Embed
from faithfulness.judges.encoder import DEFAULT_ENCODER, Encoder
from faithfulness.text import digest

REVIEWED_ROWS = 200


@dataclass
class LabelledSet:
    """A folder with tags.csv and rows.jsonl (feedback, predicted `tags`, and people's `gold` tags)."""

    name: str
    tags: dict[str, Tag]
    rows: list[dict]

    @classmethod
    def read(cls, folder: Path) -> "LabelledSet":
        with (folder / "tags.csv").open(encoding="utf-8") as file:
            tags = {row["tag"]: Tag(row["tag"], definition=row["definition"]) for row in csv.DictReader(file)}
        with (folder / "rows.jsonl").open(encoding="utf-8") as file:
            rows = [row for row in map(json.loads, file) if row["tags"]]
        random.Random(0).shuffle(rows)
        return cls(folder.name, tags, rows)

    @classmethod
    def all_in(cls, folder: Path) -> list["LabelledSet"]:
        return [cls.read(path.parent) for path in sorted(folder.glob("*/rows.jsonl"))]

    def examples(self, count: int | None = None) -> list[Example]:
        """The reviews of the first 200 rows, or `count` reviews made by numbering copies of those."""
        reviews = [(row, name) for row in self.rows[:REVIEWED_ROWS] for name in row["tags"]]
        return [
            Example(
                id,
                row["feedback"] if id < len(reviews) else f"{row['feedback']} ({id})",
                self.tags[name],
                "yes" if name in row["gold"] else "no",
                reason="" if name in row["gold"] else "The feedback is about something else.",
                override=name not in row["gold"],
            )
            for id, (row, name) in enumerate(islice(cycle(reviews), count or len(reviews)))
        ]

    def unreviewed(self) -> list[Case]:
        rows = self.rows[REVIEWED_ROWS:]
        return [Case(row["feedback"], tuple(self.tags[name] for name in row["tags"])) for row in rows]

    def three_tag_cases(self, count: int):
        """Distinct unreviewed rows, each topped up to three tags."""
        draw = random.Random(0)
        for id, case in enumerate(islice(cycle(self.unreviewed()), count)):
            tags = dict.fromkeys([*case.tags, *draw.sample(list(self.tags.values()), 3)])
            yield Case(f"{case.feedback} #{id}", tuple(tags)[:3], id)


def cached_encoder(texts: list[str]) -> Embed:
    encoder = Encoder(DEFAULT_ENCODER)
    name = digest(repr((DEFAULT_ENCODER, texts))).hex()
    path = Path(tempfile.gettempdir(), f"faithfulness-audit-{name}.npy")
    if not path.exists():
        np.save(path, encoder.encode(texts))
    known = dict(zip(texts, np.load(path), strict=True))

    def embed(asked: Sequence[str]) -> np.ndarray:
        if new := [text for text in asked if text not in known]:
            known.update(zip(new, encoder.encode(new), strict=True))
        return np.array([known[text] for text in asked])

    return embed
