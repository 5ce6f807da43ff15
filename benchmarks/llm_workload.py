"""The rows, examples and scripted server of the LLM judge's benchmark."""

import csv
import json
import random
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from faithfulness.domain import Case, Example, Tag
from tests.model_server import ModelServer, asked, completion, prompt_of

REVIEWED_ROWS = 200
REASON = "The user describes exactly this, and nothing else in the feedback suggests otherwise."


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


class TimedServer(ModelServer):
    """Answers stock ragas and our judge with the same statements and reasons, and keeps only totals.

    A request takes 50 ms, 0.05 ms for each token read and 2 ms for each written, at four characters a token.
    """

    def __init__(self, tags: dict[str, Tag]) -> None:
        super().__init__(delay=self._seconds)
        self._tags = tags
        self.misbehave = lambda request: completion(self.answer(request))
        self.reset()

    def reset(self) -> None:
        self.sizes: list[int] = []
        self.busy_seconds = self.first_at = self.last_at = 0.0
        self.most_in_flight = 0

    def record(self, request, headers) -> None:
        self.sizes.append(len(json.dumps(request, ensure_ascii=False)))
        self.last_at = time.monotonic()
        self.first_at = self.first_at or self.last_at

    def answer(self, request):
        prompt = prompt_of(request)
        if prompt.endswith("Output: "):
            return self._stock_answer(json.loads(prompt.rpartition("\ninput: ")[2].removesuffix("Output: ")))
        items = asked(request)["items"]
        if "feedback" in asked(request):
            return {"verdicts": [{"id": item["id"], "reason": REASON, "verdict": "yes"} for item in items]}
        return {
            "statements": [{"id": item["id"], "statement": self._statement(item["tag"])} for item in items]
        }

    def _stock_answer(self, given):
        if "answer" in given:
            return {"statements": [self._statement(name) for name in json.loads(given["answer"])]}
        return {
            "statements": [
                {"statement": each, "reason": REASON, "verdict": 1} for each in given["statements"]
            ]
        }

    def _statement(self, name: str) -> str:
        return f"The feedback is about {name}. {self._tags[name].definition}".strip()

    def _seconds(self, request) -> float:
        written = json.dumps(self.answer(request), ensure_ascii=False)
        seconds = 0.05 + 0.00005 * len(prompt_of(request)) / 4 + 0.002 * len(written) / 4
        self.busy_seconds += seconds
        return seconds
