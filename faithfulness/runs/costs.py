"""What a judge is about to cost, and what it has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, TypeVar

from faithfulness.domain import Case, Endpoint, Row
from faithfulness.i18n import _, ngettext
from faithfulness.judges import factory
from faithfulness.judges.base import Usage
from faithfulness.judges.cascade import most_asked
from faithfulness.judges.providers import cost
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import reference, teaching
from faithfulness.store import caches, feedback, judgements, tags
from faithfulness.store.runs import Run
from faithfulness.text import fold

if TYPE_CHECKING:
    from faithfulness.judges.llm import LlmJudge

T = TypeVar("T")

_SAMPLE = 30
_REUSE_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Quote:
    endpoint: Endpoint
    usage: Usage
    dollars: float | None

    @property
    def in_advance(self) -> str:
        if not self.usage.requests:
            return _(
                "{model} has already answered these rows, so expect no requests and no cost.",
                model=self.endpoint.model,
            )
        return self.destination + " " + _("Expect about: {use}", use=_use(self))

    @property
    def destination(self) -> str:
        return _(
            "The feedback and the examples will be sent to {model} at {address}.",
            model=self.endpoint.model,
            address=self.endpoint.base_url,
        )

    @property
    def in_brief(self) -> str:
        return _("About {use}", use=_use(self))

    @property
    def so_far(self) -> str:
        return _("Used so far: {use}", use=_use(self))


def quote_rows(project: Project, rows: Sequence[Row], judge: JudgeSettings, question: str) -> Quote | None:
    """For a new run."""
    distinct = list({fold(row.feedback): row for row in rows if row.feedback.strip() and row.tags}.values())
    with project.reading() as db:
        resolve = tags.resolver(db)
        sample = [
            Case(row.feedback, resolve(row.tags), feedback.find(db, row.feedback) or 0)
            for row in _some(distinct, _REUSE_SAMPLE)
        ]
    asked = most_asked(len(distinct)) if judge.asks_selectively else len(distinct)
    return _quote_unanswered(project, sample, asked, judge, question)


def quote_run(
    project: Project, run: Run, judge: JudgeSettings, again: judgements.Again | None
) -> Quote | None:
    """For what is due, and what `again` makes due."""
    with project.reading() as db:
        ids = sorted(
            {id for which in ("due", again) if which for id in judgements.feedback_ids(db, run.id, which)}
        )
        sample = judgements.cases(db, run.id, _some(ids, _REUSE_SAMPLE), tags.by_id(db))
    if judge.asks_selectively and ids:
        return _quote_doubtful(project, run, ids, judge)
    return _quote_unanswered(project, sample, len(ids), judge, run.question)


def quote(
    project: Project, sample: Sequence[Case], cases: int, judge: JudgeSettings, question: str
) -> Quote | None:
    """None if nothing would leave the machine."""
    if not judge.asks_a_model:
        return None
    return priced(judge, _llm(project, judge, question).estimate(_some(sample, _SAMPLE), cases))


def spent(run: Run, chosen: JudgeSettings) -> Quote:
    """What a run has really used."""
    own_price = chosen.price if chosen.model == run.judge.model else None
    return priced(replace(run.judge, price=own_price or run.judge.price), run.usage)


def priced(judge: JudgeSettings, usage: Usage) -> Quote:
    endpoint = Endpoint(judge.base_url, judge.model)
    return Quote(endpoint, usage, cost(endpoint, usage, judge.price))


def _quote_doubtful(project: Project, run: Run, ids: Sequence[int], judge: JudgeSettings) -> Quote | None:
    taught, some = teaching.current(project, run.question), reference.own_sample(ids)
    cases = project.read(judgements.cases, run.id, some, taught.by_id)
    asked = factory.cascade(judge.endpoint, taught, teaching.supplies(project, run.id)).worth_asking(cases)
    count = math.ceil(len(asked) * len(ids) / len(some))
    return _quote_unanswered(project, _some(asked, _REUSE_SAMPLE), count, judge, run.question)


def _quote_unanswered(
    project: Project, sample: Sequence[Case], cases: int, judge: JudgeSettings, question: str
) -> Quote | None:
    """A stored reply costs nothing. Only feedback that the model has seen is looked up, since that takes encoding."""
    if not judge.asks_a_model:
        return None
    seen = project.read(caches.seen_by, judge.model, [case.id for case in sample])
    llm = _llm(project, judge, question)
    answered = set(llm.answered([case for case in sample if case.id in seen]))
    left = [case for case in sample if case not in answered]
    return priced(
        judge, llm.estimate(_some(left, _SAMPLE), math.ceil(cases * len(left) / max(len(sample), 1)))
    )


def _llm(project: Project, judge: JudgeSettings, question: str) -> "LlmJudge":
    return factory.llm(judge.endpoint, teaching.current(project, question), teaching.supplies(project))


def _some(items: Sequence[T], most: int) -> Sequence[T]:
    return Random(0).sample(items, min(most, len(items)))


def _use(quoted: Quote) -> str:
    usage, dollars = quoted.usage, quoted.dollars
    tokens = _(
        "{sent:,} tokens in, {received:,} out",
        sent=usage.input_tokens,
        received=usage.output_tokens,
    )
    if dollars is None:
        price = _("price unknown (enter yours in Settings)")
    else:
        price = _("under $0.01") if 0 < dollars < 0.01 else f"${dollars:,.2f}"
    return " · ".join([ngettext("{n} request", "{n} requests", usage.requests), tokens, price])
