import csv

import numpy as np
import pytest

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.encoder import Encoder
from faithfulness.judges.local import LocalJudge
from faithfulness.paths import DEMO_DATA


@pytest.fixture(scope="session")
def embed():
    encoder, known = Encoder(), {}

    def cached(texts):
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, encoder.encode(new).astype(np.float16), strict=True))
        return np.array([known[text] for text in texts], np.float32)

    return cached


class Demo:
    """The demo's run, with a review of each predicted tag."""

    def __init__(self, embed):
        self.tags = {
            row["tag"]: Tag(
                row["tag"],
                row["kind"],
                row["definition"],
                (row["aliases"],),
                row["one_a_row"] == "yes",
                id=id,
            )
            for id, row in enumerate(self._read("tags.csv"), 1)
        }
        self.cases, self.examples = [], []
        for row in {row["feedback"]: row for row in self._read("feedback.csv") if row["tags"]}.values():
            case = Case(row["feedback"], tuple(self.tags[name] for name in row["tags"].split("; ")))
            self.cases.append(case)
            for tag in case.tags:
                verdict = "yes" if tag.name in row["right_tags"].split("; ") else "no"
                self.examples.append(Example(len(self.examples) + 1, case.feedback, tag, verdict))
        self.judge = LocalJudge(embed, list(self.tags.values()), self.cases)

    @staticmethod
    def _read(name):
        with (DEMO_DATA / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def demo(embed):
    return Demo(embed)
