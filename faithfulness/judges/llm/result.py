"""What the metric hands to ragas."""

import math
from collections.abc import Mapping, Sequence

from ragas.metrics.result import MetricResult

from faithfulness.domain import Judgement, Verdict, score
from faithfulness.text import tag_key


class TagResult(MetricResult):
    """A row's score with all that led to it. NaN where the row has none, and `reason` says why."""

    def __init__(
        self, judgements: Sequence[Judgement], reviews: Mapping[str, Verdict], refusal: str = ""
    ) -> None:
        self.judgements = tuple(judgements)
        """The judge's own, whatever people said."""
        by_tag = {tag_key(name): verdict for name, verdict in reviews.items()}
        self.verdicts = [_entry(each, by_tag.get(tag_key(each.tag.name))) for each in judgements]
        """For each tag, as `faithfulness judge --format jsonl` prints it."""
        value = score(by_tag.get(tag_key(each.tag.name), each.verdict) for each in judgements)
        super().__init__(
            value=math.nan if value is None else value,
            reason=refusal or "\n".join(map(_summary, self.verdicts)),
            traces={"output": self.verdicts},
        )


def _entry(judgement: Judgement, review: Verdict | None) -> dict[str, str | None]:
    entry = {
        "tag": judgement.tag.name,
        "statement": judgement.statement,
        "reason": judgement.reason,
        "verdict": review or judgement.verdict,
        "source": "review" if review else "judge",
    }
    return entry if entry["verdict"] else entry | {"error": judgement.error}


def _summary(entry: Mapping[str, str | None]) -> str:
    """ragas saves only a result's value and reason, so the reason carries the statements too."""
    if not entry["verdict"]:
        return f"{entry['tag']}: unjudged. {entry['error']}"
    why = "(review)" if entry["source"] == "review" else entry["reason"]
    return f"{entry['tag']}: {entry['verdict']}. {entry['statement']} {why}"
