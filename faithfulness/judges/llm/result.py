"""What the metric hands to ragas."""

from collections.abc import Mapping, Sequence

from ragas.metrics.result import MetricResult

from faithfulness.domain import Judgement, Verdict


class RowScore(MetricResult):
    """A row's score with all that led to it. NaN where the row has none, and `reason` says why."""

    def __init__(
        self, value: float, judged: Sequence[tuple[Judgement, Verdict | None]] = (), refusal: str = ""
    ) -> None:
        self.judgements = tuple(judgement for judgement, _review in judged)
        """The judge's own, whatever people said."""
        self.verdicts = [_entry(judgement, review) for judgement, review in judged]
        """For each tag, as `faithfulness judge --format jsonl` prints it."""
        reason = refusal or "\n".join(map(_summary, self.verdicts))
        super().__init__(value=value, reason=reason, traces={"output": self.verdicts})


def _entry(judgement: Judgement, review: Verdict | None) -> dict[str, str | None]:
    entry = {
        "tag": judgement.tag.name,
        "statement": judgement.statement,
        "reason": judgement.reason,
        "verdict": review or judgement.verdict,
        "source": "review" if review else "judge",
    }
    if judgement.better_tag and not review:
        entry["better_tag"] = judgement.better_tag
    return entry if entry["verdict"] else entry | {"error": judgement.error}


def _summary(entry: Mapping[str, str | None]) -> str:
    """ragas saves only a result's value and reason, so the reason carries the statements too."""
    if not entry["verdict"]:
        return f"{entry['tag']}: unjudged. {entry['error']}"
    why = "(review)" if entry["source"] == "review" else entry["reason"]
    return f"{entry['tag']}: {entry['verdict']}. {entry['statement']} {why}"
