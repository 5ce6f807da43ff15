"""From rows to a judged run in one go."""

from collections.abc import Sequence

from faithfulness.domain import DEFAULT_QUESTION, Row
from faithfulness.errors import JudgeError
from faithfulness.store import Store, judgements, tags
from faithfulness.store.runs import Run
from faithfulness.usecases import judging, runs
from faithfulness.usecases.choice import Choice, TypedKeys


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
