"""What the LLM judge is about to cost, and what it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from faithfulness.domain import Case, Endpoint, Row, Tag
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import cost
from faithfulness.store import Store, judgements, tags
from faithfulness.store.runs import Run
from faithfulness.text import fold, tag_key
from faithfulness.usecases import judges
from faithfulness.usecases.choice import Choice, TypedKeys

_SAMPLE = 30


@dataclass(frozen=True, slots=True)
class Quote:
    """What the LLM judge is about to be sent."""

    endpoint: Endpoint
    usage: Usage
    dollars: float | None


def quote_rows(store: Store, rows: Sequence[Row], choice: Choice, typed: TypedKeys, question: str) -> Quote:
    with store.reading() as db:
        tag_list, ids = tags.by_id(db), tags.ids_by_key(db)
    distinct = list({fold(row.feedback): row for row in rows if row.feedback.strip() and row.tags}.values())
    sample = [
        Case(row.feedback, tuple(tag_list.get(ids.get(tag_key(name), 0)) or Tag(name) for name in row.tags))
        for row in distinct[:: max(1, len(distinct) // _SAMPLE)]
    ]
    return quote(store, sample, len(distinct), choice.endpoint(typed), choice, question)


def quote_run(
    store: Store, run: Run, endpoint: Endpoint, choice: Choice, again: judgements.Again | None
) -> Quote:
    with store.reading() as db:
        ids = judgements.feedback_ids(db, run.id, again or "due")
        sample = judgements.cases(db, run.id, ids[:: max(1, len(ids) // _SAMPLE)], tags.by_id(db))
    return quote(store, sample, len(ids), endpoint, choice, run.question)


def quote(
    store: Store, sample: Sequence[Case], cases: int, endpoint: Endpoint, choice: Choice, question: str
) -> Quote:
    return _priced(endpoint, judges.llm(store, endpoint, question).estimate(sample, cases), choice)


def spent(run: Run, choice: Choice) -> Quote:
    """What a run has really used."""
    return _priced(Endpoint(run.base_url, run.model), run.usage, choice)


def _priced(endpoint: Endpoint, usage: Usage, choice: Choice) -> Quote:
    own_price = choice.price if choice.model == endpoint.model else None
    return Quote(endpoint, usage, cost(endpoint, usage, own_price))
