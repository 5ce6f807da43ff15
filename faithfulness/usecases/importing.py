"""From rows to a judged run in one go, and what that would cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from faithfulness.domain import DEFAULT_QUESTION, Case, Endpoint, Row, Tag
from faithfulness.errors import JudgeError
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import cost
from faithfulness.store import Store, judgements, tags
from faithfulness.store.runs import Run
from faithfulness.text import fold, tag_key
from faithfulness.usecases import judges, judging, runs
from faithfulness.usecases.choice import Choice, TypedKeys

_SAMPLE = 30


@dataclass(frozen=True, slots=True)
class Quote:
    """What the LLM judge is about to be sent."""

    endpoint: Endpoint
    usage: Usage
    dollars: float | None


def judge_rows(
    store: Store,
    rows: Sequence[Row],
    choice: Choice,
    typed: TypedKeys,
    *,
    name: str | None = None,
    suggested_name: str = "",
    question: str = DEFAULT_QUESTION,
    pasted: bool = False,
    again: bool = False,
    limit: int | None = None,
    on_progress: judging.OnProgress | None = None,
) -> Run:
    """Import and judge, or resume. A new run that the judge cannot even begin is refused, and leaves nothing."""
    endpoint = choice.endpoint(typed) if choice.judge == "llm" else None
    with store.reading() as db:
        known = tags.by_id(db).keys()
    run, new = runs.open_or_create(
        store, rows, choice, name=name, suggested_name=suggested_name, question=question, pasted=pasted
    )
    try:
        judging.judge(
            store,
            run.id,
            endpoint,
            again="all" if again else "unjudged",
            limit=limit,
            on_progress=on_progress,
        )
    except JudgeError:
        with store.reading() as db:
            counts, introduced = judgements.counts(db, run.id), tags.by_id(db).keys() - known
        if new and counts.due == counts.total:
            runs.delete(store, run.id, tags_too=introduced)
            raise
    return runs.get(store, run.id)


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
    usage = judges.llm(store, endpoint, question).estimate(sample, cases)
    return Quote(
        endpoint, usage, cost(endpoint, usage, choice.price if choice.model == endpoint.model else None)
    )


def spent(run: Run, choice: Choice) -> Quote:
    """What a run has really used."""
    endpoint = Endpoint(run.base_url, run.model)
    return Quote(
        endpoint, run.usage, cost(endpoint, run.usage, choice.price if choice.model == run.model else None)
    )
