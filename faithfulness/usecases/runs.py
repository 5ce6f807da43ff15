"""Making, finding, renaming and deleting runs."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal
from uuid import uuid4

from filelock import Timeout

from faithfulness.domain import DEFAULT_QUESTION, Row
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.i18n import _
from faithfulness.store import Database, Store, caches, feedback, judgements, queue, runs, settings, tags
from faithfulness.store.database import listed
from faithfulness.store.runs import Run
from faithfulness.usecases import results
from faithfulness.usecases.choice import Choice

State = Literal["running", "paused", "interrupted", "done"]


@dataclass(frozen=True, slots=True)
class Status:
    run: Run
    state: State
    counts: judgements.Counts
    errors: dict[str, int]
    cases: int
    reviewed: int


def known_tags(store: Store) -> Collection[str]:
    with store.reading() as db:
        return tags.ids_by_key(db).keys()


def open_or_create(
    store: Store,
    rows: Sequence[Row],
    choice: Choice,
    *,
    name: str | None = None,
    suggested_name: str = "",
    question: str = DEFAULT_QUESTION,
    pasted: bool = False,
) -> tuple[Run, bool]:
    """The same rows with the same judge and model resume their run, unless given a new name. True if it is new."""
    if not any(row.feedback.strip() and row.tags for row in rows):
        raise UserError(_("No row has both feedback and tags. Check which columns hold them."))
    rows = _without_results(rows)
    digest, model = _digest(rows, question), _model_of(choice)
    name, suggested_name = name and storable(name).strip(), storable(suggested_name)
    with store.writing() as db:
        for run in [] if pasted else runs.alike(db, digest, choice.judge, model):
            if not name or run.name == name:
                return run, False
        name = _free(db, name) if name else _first_free(db, uuid4().hex if pasted else suggested_name)
        id = runs.create(
            db,
            rows,
            name=name,
            digest=digest,
            question=question,
            judge=choice.judge,
            model=model,
            pasted=pasted,
        )
        return existing(db, id), True


def existing(db: Database, run_id: int) -> Run:
    if run := runs.get(db, run_id):
        return run
    raise UserError(_("That run has been deleted."))


def get(store: Store, run_id: int) -> Run:
    with store.reading() as db:
        return existing(db, run_id)


def named(store: Store, name: str) -> Run:
    with store.reading() as db:
        if run := runs.named(db, storable(name)):
            return run
        names = ", ".join(run.name for run in runs.newest_first(db, limit=10))
    if not names:
        raise UserError(_("There are no runs yet. Make one with: faithfulness judge FILE --name RUN"))
    raise UserError(_("There is no run named {name}. The latest are: {names}", name=name, names=names))


def newest_first(store: Store) -> list[Run]:
    with store.reading() as db:
        return runs.newest_first(db)


def status(store: Store, run_id: int) -> Status:
    running = is_running(store, run_id)  # Asked first: a run that ends in between then reads as complete.
    with store.reading() as db:
        run, counts = existing(db, run_id), judgements.counts(db, run_id)
        errors = judgements.errors(db, run_id) if counts.unjudged else {}
        cases, reviewed = (queue.count(db, queue.Filter(run_id, state)) for state in ("all", "reviewed"))
    stopped: State = "interrupted" if run.going else "paused"
    return Status(
        run, "running" if running else stopped if counts.due else "done", counts, errors, cases, reviewed
    )


def without_verdict(store: Store, run_id: int) -> int:
    with store.reading() as db:
        return judgements.without_verdict(db, run_id)


def rows_over_limit(store: Store, run_id: int) -> int:
    """The rows with several tags of a kind that allows one."""
    with store.reading() as db:
        tag_list = tags.by_id(db)
        if not any(tag.one_a_row for tag in tag_list.values()):
            return 0
        sets = runs.tag_sets(db, run_id)
    return sum(rows for ids, rows in sets.items() if results.crowded_kinds(tag_list[id] for id in ids))


def incomplete_rows(store: Store, run_id: int, limit: int) -> list[Row]:
    """The rows that lack feedback or tags."""
    with store.reading() as db:
        tag_list = tags.by_id(db)
        found = runs.rows(db, run_id, runs.numbers(db, run_id, judgeable=False)[:limit])
    return [Row(row.id, row.feedback, tuple(tag_list[id].name for id in row.tag_ids)) for row in found]


def rename(store: Store, run_id: int, name: str) -> None:
    with store.writing() as db:
        if name.strip() != existing(db, run_id).name:
            runs.rename(db, run_id, _free(db, name.strip()))


def delete(store: Store, run_id: int, *, tags_too: Collection[int] = ()) -> None:
    """Its rows, judgements and audit go. Reviews, with their feedback, and tags stay."""
    from faithfulness.judges.local import encoded_texts

    with exclusively(store, run_id), store.writing() as db:
        pasted = existing(db, run_id).pasted
        runs.delete(db, run_id)
        caches.delete_vectors(
            db, (part for text in feedback.delete_unused(db) for part in encoded_texts(text))
        )
        for tag_id in tags_too:
            tags.delete_if_unused(db, tag_id)
        if not pasted:
            settings.advance(db, "tags")


@contextmanager
def exclusively(store: Store, run_id: int) -> Iterator[None]:
    try:
        held = store.lock(f"run-{run_id}").acquire(timeout=1)  # `is_running` holds it for a moment.
    except Timeout:
        raise UserError(_("This run is being judged right now. Wait for it, or pause it first.")) from None
    with held:
        yield


def is_running(store: Store, run_id: int) -> bool:
    try:
        with store.lock(f"run-{run_id}").acquire(timeout=0.02, poll_interval=0.005):
            return False
    except Timeout:
        return True


def _without_results(rows: Sequence[Row]) -> Sequence[Row]:
    """An export's verdicts are not the user's columns. Kept, their reasons would quote examples past erasure."""
    if not set(results.COLUMNS) <= rows[0].columns.keys():
        return rows
    return [
        replace(row, columns={k: v for k, v in row.columns.items() if k not in results.COLUMNS})
        for row in rows
    ]


def _model_of(choice: Choice) -> str:
    from faithfulness.usecases.encoding import encoder

    return choice.model if choice.judge == "llm" else encoder().name


def _digest(rows: Sequence[Row], question: str) -> bytes:
    hashed = hashlib.blake2b(question.encode(), digest_size=16)
    for row in rows:
        hashed.update(listed((row.id, row.feedback, row.tags, *row.columns.items())).encode())
    return hashed.digest()


def _free(db: Database, name: str) -> str:
    if not name:
        raise UserError(_("A run needs a name."))
    if runs.named(db, name):
        raise UserError(_("Another run is named {name}. Choose a different name.", name=name))
    return name


def _first_free(db: Database, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(name for name in names if not runs.named(db, name))
