"""What a judge is about to cost, and what it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from faithfulness.domain import Case, Endpoint, Row
from faithfulness.i18n import _, ngettext
from faithfulness.judges import factory
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import cost
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import teaching
from faithfulness.store import judgements, tags
from faithfulness.store.runs import Run
from faithfulness.text import fold

_SAMPLE = 30


@dataclass(frozen=True, slots=True)
class Quote:
    endpoint: Endpoint
    usage: Usage
    dollars: float | None

    @property
    def in_advance(self) -> str:
        return _(
            "The feedback and the examples will be sent to {model} at {address}. Expect about: {use}",
            model=self.endpoint.model,
            address=self.endpoint.base_url,
            use=_use(self),
        )

    @property
    def so_far(self) -> str:
        return _("Used so far: {use}", use=_use(self))


def quote_rows(project: Project, rows: Sequence[Row], judge: JudgeSettings, question: str) -> Quote | None:
    distinct = list({fold(row.feedback): row for row in rows if row.feedback.strip() and row.tags}.values())
    with project.reading() as db:
        resolve = tags.resolver(db)
    sample = [Case(row.feedback, resolve(row.tags)) for row in distinct[:: max(1, len(distinct) // _SAMPLE)]]
    return quote(project, sample, len(distinct), judge, question)


def quote_run(
    project: Project, run: Run, judge: JudgeSettings, again: judgements.Again | None
) -> Quote | None:
    with project.reading() as db:
        ids = judgements.feedback_ids(db, run.id, again or "due")
        sample = judgements.cases(db, run.id, ids[:: max(1, len(ids) // _SAMPLE)], tags.by_id(db))
    return quote(project, sample, len(ids), judge, run.question)


def quote(
    project: Project, sample: Sequence[Case], cases: int, judge: JudgeSettings, question: str
) -> Quote | None:
    """None if nothing would leave the machine."""
    if not judge.asks_a_model:
        return None
    llm = factory.llm(judge.endpoint, teaching.current(project, question), teaching.supplies(project))
    return _priced(judge.endpoint, llm.estimate(sample, cases), judge)


def spent(run: Run, chosen: JudgeSettings) -> Quote:
    """What a run has really used."""
    return _priced(Endpoint(run.judge.base_url, run.judge.model), run.usage, chosen)


def _priced(endpoint: Endpoint, usage: Usage, chosen: JudgeSettings) -> Quote:
    own_price = chosen.price if chosen.model == endpoint.model else None
    return Quote(endpoint, usage, cost(endpoint, usage, own_price))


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
