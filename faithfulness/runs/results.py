"""Where each tag stands, once the judge and the people have both had their say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from faithfulness.decisions import Decision, current_reviews, decide
from faithfulness.domain import Tag, Verdict, score, standing
from faithfulness.i18n import _, percent
from faithfulness.judges.statements import plain_statement
from faithfulness.project import Project
from faithfulness.store import Database, feedback, judgements, originals, reviews, runs, tags
from faithfulness.store.judgements import SavedJudgement
from faithfulness.text import language_of

COLUMNS = (
    "faithfulness_score",
    "verdicts",
    "verdict_reasons",
    "decided_by",
    "supported_tags",
    "tag_changes",
    "corrected_tags",
)
"""What an export adds to the user's own columns."""

_CHUNK = 2_000


@dataclass(slots=True)
class TagResult:
    tag: Tag
    feedback: str
    judgement: SavedJudgement | None
    decision: Decision | None
    second_opinion: float | None = None
    outdated: bool = False
    tagger_confidence: float | None = None
    tagger_reason: str = ""

    @property
    def judge_verdict(self) -> Verdict | None:
        return self.judgement.verdict if self.judgement else None

    @property
    def people_verdict(self) -> Verdict | None:
        return self.decision.verdict if self.decision else None

    @property
    def verdict(self) -> Verdict | None:
        return standing(self.people_verdict, self.judge_verdict)

    @property
    def source(self) -> Literal["judge", "review"]:
        return "review" if self.people_verdict else "judge"

    @property
    def is_a_lean(self) -> bool:
        """Whether all that stands is the guess of a judge that cannot tell."""
        return bool(self.judgement and self.judgement.cannot_tell and self.source == "judge")

    @property
    def disputed(self) -> bool:
        return self.decision is not None and self.decision.verdict is None

    @property
    def reason(self) -> str:
        """The reason for the verdict that stands. The judge's does not explain an override."""
        if (
            self.decision
            and self.people_verdict
            and (self.decision.lead.reason or self.verdict != self.judge_verdict)
        ):
            return self.decision.lead.reason
        return self.judgement.reason if self.judgement else ""

    @property
    def statement(self) -> str:
        """The one that was judged, even if it has been reworded since."""
        if self.judgement and self.judgement.statement:
            return self.judgement.statement
        language = language_of(self.feedback)
        return self.tag.reworded.get(language) or plain_statement(self.tag, language)

    @property
    def tagger_said(self) -> str:
        """The tagger's own confidence and reason, as one line for a reviewer."""
        if self.tagger_confidence is None:
            return self.tagger_reason and _("Tagger: {reason}", reason=self.tagger_reason)
        sure = percent(self.tagger_confidence)
        if self.tagger_reason:
            return _("Tagger, {sure} sure: {reason}", sure=sure, reason=self.tagger_reason)
        return _("Tagger: {sure} sure", sure=sure)

    @property
    def error(self) -> str:
        if self.verdict:
            return ""
        return self.judgement.error if self.judgement else _("Not judged yet.")


@dataclass(slots=True)
class CaseResult:
    id: int
    feedback: str
    tags: Sequence[TagResult]
    added: Sequence[TagResult]
    """Tags that people found right and the tagger had not predicted. They do not count in the score."""

    @property
    def score(self) -> float | None:
        return score(result.verdict for result in self.tags)

    @property
    def no_score_because(self) -> str:
        if not self.feedback.strip():
            return _("This row has no feedback.")
        return _("This row has no tags.") if not self.tags else _("A tag is unjudged.")

    @property
    def supported_tags(self) -> list[str]:
        return [result.tag.name for result in (*self.tags, *self.added) if result.verdict != "no"]


def decisions_of(db: Database, feedback_ids: Iterable[int]) -> defaultdict[int, dict[int, Decision]]:
    """By feedback, then by tag."""
    found: defaultdict[int, dict[int, Decision]] = defaultdict(dict)
    for (feedback_id, tag_id), history in reviews.history(db, feedback_ids).items():
        if decision := decide(current_reviews(history)):
            found[feedback_id][tag_id] = decision
    return found


def of_cases(db: Database, run_id: int, feedback_ids: Sequence[int]) -> dict[int, CaseResult]:
    tag_list, texts = tags.by_id(db), feedback.texts(db, feedback_ids)
    predicted, decided = judgements.predictions(db, run_id, feedback_ids), decisions_of(db, feedback_ids)
    said = originals.said(db, run_id, feedback_ids)
    found = {}
    for id in filter(texts.__contains__, feedback_ids):
        text, decisions = texts[id], decided[id]
        own = [
            TagResult(
                tag_list[p.tag_id],
                text,
                p.judgement,
                decisions.pop(p.tag_id, None),
                p.probability,
                p.outdated,
                *said.get((id, p.tag_id), (None, "")),
            )
            for p in predicted.get(id, ())
        ]
        added = [
            TagResult(tag_list[tag_id], text, None, decision)
            for tag_id, decision in decisions.items()
            if decision.verdict == "yes" and tag_id in tag_list
        ]
        found[id] = CaseResult(id, text, own, added)
    return found


def of_rows(project: Project, run_id: int) -> Iterator[tuple[runs.StoredRow, CaseResult]]:
    """Every row in input order, each with only its own tags."""
    with project.reading() as db:
        numbers = runs.numbers(db, run_id)
        for start in range(0, len(numbers), _CHUNK):
            rows = runs.rows(db, run_id, numbers[start : start + _CHUNK])
            cases = of_cases(db, run_id, list({row.feedback_id for row in rows if row.feedback_id}))
            for row in rows:
                yield row, _narrowed(cases.get(row.feedback_id or 0), row)


def _narrowed(case: CaseResult | None, row: runs.StoredRow) -> CaseResult:
    if case is None:
        return CaseResult(0, row.feedback, [], [])
    others = {result.tag.id: result for result in case.tags}
    own = [others.pop(tag_id) for tag_id in row.tag_ids]
    confirmed = [result for result in others.values() if result.people_verdict == "yes"]
    return CaseResult(case.id, row.feedback, own, [*confirmed, *case.added])
