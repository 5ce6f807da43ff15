"""Finding a run's cases: filters, and the order of review."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sqlite_utils import Database

from faithfulness.domain import Verdict, crowded_kinds
from faithfulness.store import tags
from faithfulness.store.database import containing, listed

State = Literal["to review", "reviewed", "overridden", "disputed", "outdated", "over limit", "all"]
VerdictFilter = Literal["yes", "no", "unjudged"]

_OF_A_TAG: dict[State, str] = {
    "overridden": "d.verdict != p.verdict",
    "disputed": "d.review_id NOTNULL AND d.verdict IS NULL",
    "outdated": "d.tag_revision < (SELECT revision FROM tags WHERE id = d.tag_id)",
}
_OF_A_CASE: dict[State, str] = {
    "to review": "reviewed = 0",
    "reviewed": "reviewed = 1",
    "over limit": """+feedback_id IN (SELECT feedback_id FROM rows
                                      WHERE run_id = :run AND tags IN (SELECT value FROM json_each(:crowded)))""",
}


@dataclass(frozen=True, slots=True)
class Filter:
    run_id: int
    state: State = "to review"
    tag_id: int | None = None
    verdict: VerdictFilter | None = None
    """The verdict that stands: the people's, or else the judge's."""
    text: str = ""
    column: int | None = None
    values: tuple[str, ...] = ()
    among: tuple[int, ...] | None = None
    without: frozenset[int] = frozenset()
    spares_audit: bool = False
    """Leave out unreviewed rows that the audit has drawn, which must be met with the judge hidden."""


def _matching_tags(view: Filter, *more: str) -> str:
    """The tags that make their cases match, predicted or added. One and the same tag must meet every condition."""
    conditions = ["run_id = :run", _OF_A_TAG.get(view.state, "1"), *more]
    if view.tag_id:
        conditions.append("tag_id = :tag")
    if view.verdict:
        # The first spares most rows the second, which calls Python.
        conditions.append("(d.verdict = :verdict OR coalesce(p.verdict, 'unjudged') = :verdict)")
        conditions.append("coalesce(standing(d.verdict, p.verdict), 'unjudged') = :verdict")
    where = " AND ".join(conditions)
    predicted = "SELECT feedback_id, tag_id FROM predictions AS p LEFT JOIN decisions AS d USING (feedback_id, tag_id)"
    decided = """SELECT feedback_id, tag_id FROM decisions AS d CROSS JOIN cases USING (feedback_id)
                 LEFT JOIN predictions AS p USING (run_id, feedback_id, tag_id)"""
    added = "p.position IS NULL AND d.verdict IS NOT 'no'"
    if view.state == "to review":
        return f"{predicted} WHERE {where} AND d.review_id IS NULL"
    if view.state in _OF_A_TAG:  # There are far fewer decisions than predictions.
        return f"{decided} WHERE {where} AND (p.position NOTNULL OR {added})"
    return f"{predicted} WHERE {where} UNION ALL {decided} WHERE {where} AND {added}"


def crowded(db: Database, run_id: int) -> dict[str, int]:
    """Each stored list of tags with several of a kind that allows one, and its number of rows."""
    tag_list = tags.by_id(db)
    if not any(tag.one_a_row for tag in tag_list.values()):
        return {}
    found = db.execute(
        "SELECT tags, count(*) FROM rows WHERE run_id = ? AND feedback_id NOTNULL GROUP BY tags", [run_id]
    )
    return {ids: rows for ids, rows in found if crowded_kinds(tag_list[id] for id in json.loads(ids))}


def _source(db: Database, view: Filter) -> tuple[str, dict[str, object]]:
    conditions = ["run_id = :run", _OF_A_CASE.get(view.state, "1")]
    if view.tag_id or view.verdict or view.state in _OF_A_TAG:
        conditions.append(f"+feedback_id IN (SELECT feedback_id FROM ({_matching_tags(view)}))")
    if view.text:
        # Not FTS5, which misses two-character Chinese words.
        conditions.append("+feedback_id IN (SELECT id FROM feedback WHERE text GLOB :text)")
    if view.column is not None:
        conditions.append(
            """+feedback_id IN (SELECT feedback_id FROM rows WHERE run_id = :run
                                AND json_extract(columns, :column) IN (SELECT value FROM json_each(:values)))"""
        )
    if view.among is not None:
        conditions.append("feedback_id IN (SELECT value FROM json_each(:among))")
    if without := view.without | _waiting_in_audit(db, view):
        conditions.append("feedback_id NOT IN (SELECT value FROM json_each(:without))")
    return f"FROM cases AS c WHERE {' AND '.join(conditions)}", {
        "run": view.run_id,
        "tag": view.tag_id,
        "verdict": view.verdict,
        "text": containing(view.text),
        "column": f"$[{view.column}]",
        "values": listed(view.values),
        "crowded": listed(crowded(db, view.run_id) if view.state == "over limit" else ()),
        "among": listed(view.among or ()),
        "without": listed(without),
    }


def _waiting_in_audit(db: Database, view: Filter) -> set[int]:
    """Read apart, so that a finished audit adds no test to each of a run's rows."""
    sql = """SELECT feedback_id FROM audit_rows CROSS JOIN rows USING (run_id, number)
             CROSS JOIN cases USING (feedback_id, run_id) WHERE run_id = ? AND NOT reviewed"""
    return {id for (id,) in db.execute(sql, [view.run_id])} if view.spares_audit else set()


def find(db: Database, view: Filter, limit: int = -1, offset: int = 0) -> list[int]:
    """The ids of matching feedback, the most worth a person's time first."""
    source, values = _source(db, view)
    found = db.execute(
        f"SELECT feedback_id {source} ORDER BY reviewed, priority DESC, feedback_id LIMIT :limit OFFSET :offset",
        values | {"limit": limit, "offset": offset},
    )
    return [id for (id,) in found]


def count(db: Database, view: Filter) -> int:
    source, values = _source(db, view)
    return int(db.execute(f"SELECT count(*) {source}", values).fetchone()[0])


def matching_tags(db: Database, view: Filter, feedback_ids: Iterable[int]) -> set[tuple[int, int]]:
    """The feedback id and tag id of each tag that makes these feedback match."""
    found = db.execute(
        _matching_tags(view, "feedback_id IN (SELECT value FROM json_each(:ids))"),
        {"run": view.run_id, "tag": view.tag_id, "verdict": view.verdict, "ids": listed(feedback_ids)},
    )
    return set(found)


def any_doubted(db: Database, view: Filter, sure_from: float) -> bool:
    """Whether a judge rejects, is unsure of, or has yet to judge an unreviewed tag of the matching feedback."""
    source, values = _source(db, view)
    found = db.execute(
        f"""SELECT 1 {source} AND EXISTS (
                SELECT 1 FROM predictions AS p LEFT JOIN decisions USING (feedback_id, tag_id)
                WHERE p.run_id = c.run_id AND p.feedback_id = c.feedback_id AND review_id IS NULL
                  AND (p.verdict IS NULL OR probability < :sure_from OR model_verdict = 'no'))
            ORDER BY reviewed, priority DESC LIMIT 1""",
        values | {"sure_from": sure_from},
    )
    return found.fetchone() is not None


def set_priorities(db: Database, run_id: int, values: Iterable[tuple[float, int]]) -> None:
    """Each value is a priority and a feedback's id."""
    db.conn.executemany(
        f"UPDATE cases SET priority = ? WHERE feedback_id = ? AND run_id = {run_id:d}", values
    )


def in_any_run(db: Database, feedback_ids: Iterable[int]) -> set[int]:
    sql = "SELECT feedback_id FROM cases WHERE feedback_id IN (SELECT value FROM json_each(?))"
    return {id for (id,) in db.execute(sql, [listed(feedback_ids)])}


def rows_of(db: Database, run_id: int, feedback_ids: Iterable[int]) -> dict[int, tuple[int, int]]:
    """The number of each feedback's first row, and how many rows repeat it."""
    found = db.execute(
        """SELECT feedback_id, min(number), count(*) FROM json_each(?)
           CROSS JOIN rows INDEXED BY rows_by_feedback ON feedback_id = value AND run_id = ? GROUP BY feedback_id""",
        [listed(feedback_ids), run_id],
    )
    return {id: (number, count) for id, number, count in found}


def undecided(
    db: Database, run_id: int, feedback_ids: Iterable[int]
) -> list[tuple[int, int, float | None, Verdict | None]]:
    """The feedback id, tag id, probability and LLM's verdict of each tag that nobody has reviewed."""
    return db.execute(
        """SELECT feedback_id, tag_id, probability, model_verdict
           FROM predictions AS p LEFT JOIN decisions USING (feedback_id, tag_id)
           WHERE run_id = ? AND feedback_id IN (SELECT value FROM json_each(?)) AND review_id IS NULL""",
        [run_id, listed(feedback_ids)],
    ).fetchall()
