"""The rows from which the local judge learns what the tagger usually does."""

from collections.abc import Mapping, Sequence

from faithfulness.domain import Case, Tag
from faithfulness.store import Database, examples, judgements, runs

_TOPPED_UP_TO = 1_500


def from_runs(db: Database, run_id: int | None, tag_list: Mapping[int, Tag]) -> list[Case]:
    """A run's own cases, evenly sampled. A small run or a paste borrows from earlier runs."""
    own = own_sample(judgements.feedback_ids(db, run_id)) if run_id else []
    chosen = {case.id: case for case in judgements.cases(db, run_id or 0, own, tag_list)}
    for earlier_id in earlier_runs(db, run_id):
        if len(chosen) < _TOPPED_UP_TO:
            ids = [id for id in judgements.feedback_ids(db, earlier_id, "encoded") if id not in chosen]
            borrowed = judgements.cases(db, earlier_id, _spread(ids, _TOPPED_UP_TO - len(chosen)), tag_list)
            chosen.update((case.id, case) for case in borrowed)
    return list(chosen.values())


def own_sample(feedback_ids: Sequence[int]) -> Sequence[int]:
    from faithfulness.judges.local import REFERENCE_SIZE

    return _spread(feedback_ids, REFERENCE_SIZE)


def from_reviews(db: Database, tag_list: Mapping[int, Tag], found_in_runs: int) -> list[Case]:
    """Imported reviews show what the tagger does, unless they are a collection of its mistakes.

    Feedback that is in a run is left out, so that reviewing it never changes the rows it is judged by.
    """
    if (room := _TOPPED_UP_TO - found_in_runs) <= 0:
        return []
    cases, confirmed = examples.outside_runs(db, tag_list)
    return cases[:room] if confirmed >= 0.5 else []


def earlier_runs(db: Database, run_id: int | None) -> list[int]:
    scored = (run.id for run in runs.newest_first(db) if run.learned is not None)
    return [id for id in scored if not run_id or id < run_id]


def _spread(ids: Sequence[int], room: int) -> Sequence[int]:
    return ids if len(ids) <= room else [ids[i * len(ids) // room] for i in range(room)]
