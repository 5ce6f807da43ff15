"""Runs and their rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlite_utils import Database

from faithfulness.domain import DEFAULT_QUESTION, PredictedTag, Row
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.base import Usage
from faithfulness.judges.settings import JudgeSettings
from faithfulness.store import feedback, judgements, originals, reviews, tags
from faithfulness.store.database import listed, now, one

Goal = Literal["all", "some"]
"""What a judge has been set to do: all that is due, or a few rows to try it."""


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    name: str
    pasted: bool
    question: str
    columns: tuple[str, ...]
    judge: JudgeSettings
    """Its kind, model, address and price."""
    needs_key: bool
    rows: int
    no_feedback: int
    no_tags: int
    goal: Goal | None
    stopped_because: str
    progress: float
    seconds_left: float | None
    usage: Usage
    max_cost: float | None
    learned: int | None
    created_at: str
    new_tagger: bool
    """Whether someone has marked that the tagger changed with this run."""

    @property
    def judgeable_rows(self) -> int:
        return self.rows - self.no_feedback - self.no_tags

    @property
    def lock(self) -> str:
        return lock_name(self.id)


class StoredRow(NamedTuple):
    number: int
    id: str
    feedback_id: int | None
    feedback: str
    tag_ids: list[int]
    columns: list[str]


def lock_name(run_id: int) -> str:
    return f"run-{run_id}"


def create(
    db: Database,
    rows: Sequence[Row],
    *,
    name: str,
    digest: bytes,
    question: str,
    judge: JudgeSettings,
    pasted: bool,
) -> int:
    columns = list(dict.fromkeys(column for row in rows for column in row.columns))
    tag_ids = tags.add(db, (tag for row in rows for tag in row.tags))
    stored = feedback.add(db, (row.feedback for row in rows if row.feedback.strip()))
    run_id = one(
        db,
        """INSERT INTO runs (name, pasted, digest, question, columns, judge_kind, model,
                             rows, no_feedback, no_tags, created_at)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        *(name, pasted, digest, question, listed(columns), judge.kind, judge.model, len(rows)),
        sum(row.feedback not in stored for row in rows),
        sum(row.feedback in stored and not row.tags for row in rows),
        now(),
    )
    cases: list[tuple[int, Sequence[int]]] = []
    said: dict[tuple[int, int], PredictedTag] = {}

    def records() -> Iterator[tuple[object, ...]]:
        for number, row in enumerate(rows, 1):
            feedback_id, text = stored.get(row.feedback, (None, ""))
            ids = tuple(dict.fromkeys(tag_ids[tag] for tag in row.tags))
            if feedback_id:
                cases.append((feedback_id, ids))
                for predicted in row.predictions:
                    said.setdefault((feedback_id, tag_ids[predicted.tag]), predicted)
            spelling = None if text == row.feedback else row.feedback
            values = listed(row.columns.get(column, "") for column in columns)
            yield run_id, number, row.id, feedback_id, spelling, listed(ids), values

    db.conn.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", records())
    _add_cases(db, run_id, cases, {ids: predicted.confidence for ids, predicted in said.items()})
    originals.save_reasons(db, run_id, said)
    reviews.apply_to_run(db, run_id)
    return run_id


def _add_cases(
    db: Database,
    run_id: int,
    cases: Sequence[tuple[int, Sequence[int]]],
    confidence: Mapping[tuple[int, int], float | None],
) -> None:
    repeats = Counter(feedback_id for feedback_id, _ids in cases)
    db.conn.executemany(
        "INSERT INTO cases (run_id, feedback_id, rows) VALUES (?, ?, ?)",
        ((run_id, feedback_id, count) for feedback_id, count in repeats.items()),
    )
    uses: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for feedback_id, ids in cases:
        counts = uses[feedback_id]
        for tag_id in ids:
            counts[tag_id] = counts.get(tag_id, 0) + 1
    db.conn.executemany(
        "INSERT INTO predictions (run_id, feedback_id, tag_id, position, rows, confidence) VALUES (?, ?, ?, ?, ?, ?)",
        (
            (run_id, feedback_id, tag_id, position, count, confidence.get((feedback_id, tag_id)))
            for feedback_id, counts in uses.items()
            for position, (tag_id, count) in enumerate(counts.items())
        ),
    )


def get(db: Database, run_id: int) -> Run | None:
    return next(_select(db, "id = ?", run_id), None)


def existing(db: Database, run_id: int) -> Run:
    if run := get(db, run_id):
        return run
    raise UserError(_("That run has been deleted."))


def named(db: Database, name: str) -> Run | None:
    return next(_select(db, "name = ?", name), None)


def alike(db: Database, digest: bytes, judge: JudgeSettings) -> list[Run]:
    return list(
        _select(
            db, "digest = ? AND judge_kind = ? AND model = ? AND NOT pasted", digest, judge.kind, judge.model
        )
    )


def newest_first(db: Database, *, pasted: bool = False, limit: int = -1) -> list[Run]:
    return list(_select(db, "pasted = ?", pasted, limit=limit))


def ids(db: Database) -> list[int]:
    """Of files and pastes alike."""
    return [id for (id,) in db.execute("SELECT id FROM runs ORDER BY id")]


def latest_question(db: Database) -> str:
    """What the tagger was last asked."""
    row = db.execute("SELECT question FROM runs ORDER BY id DESC").fetchone()
    return str(row[0]) if row else DEFAULT_QUESTION


def _select(db: Database, condition: str, *values: object, limit: int = -1) -> Iterator[Run]:
    records: list[dict[str, Any]] = list(
        db.query(f"SELECT * FROM runs WHERE {condition} ORDER BY id DESC LIMIT ?", [*values, limit])
    )
    for record in records:
        del record["digest"]
        record["usage"] = Usage(
            record.pop("requests"), record.pop("input_tokens"), record.pop("output_tokens")
        )
        price = record.pop("price")
        record["judge"] = JudgeSettings(
            record.pop("judge_kind"),
            record.pop("base_url"),
            record.pop("model"),
            price=price and tuple(json.loads(price)),
        )
        record["columns"] = tuple(json.loads(record["columns"]))
        yield Run(**record)


def rows(db: Database, run_id: int, numbers: Iterable[int]) -> list[StoredRow]:
    """The rows with these numbers, in the order asked for."""
    found = db.execute(
        """SELECT number, rows.id, feedback_id, coalesce(spelling, text, ''), tags, columns
           FROM json_each(?) AS wanted
           CROSS JOIN rows ON run_id = ? AND number = wanted.value
           LEFT JOIN feedback ON feedback.id = feedback_id
           ORDER BY wanted.key""",
        [listed(numbers), run_id],
    )
    return [
        StoredRow(n, id, f, text, json.loads(ids), json.loads(columns))
        for n, id, f, text, ids, columns in found
    ]


def numbers(db: Database, run_id: int, *, judgeable: bool | None = None) -> list[int]:
    """The numbers of a run's rows: all, those with both feedback and tags, or the others."""
    found = db.execute(
        "SELECT number FROM rows WHERE run_id = ?1 AND (?2 IS NULL OR (feedback_id NOTNULL AND tags != '[]') = ?2)",
        [run_id, judgeable],
    )
    return [number for (number,) in found]


def column_values(db: Database, run_id: int, position: int) -> list[str]:
    found = db.execute(
        "SELECT DISTINCT json_extract(columns, ?) FROM rows WHERE run_id = ?", [f"$[{position}]", run_id]
    )
    return sorted(value for (value,) in found)


def rename(db: Database, run_id: int, name: str) -> None:
    db.execute("UPDATE runs SET name = ? WHERE id = ?", [name, run_id])


def mark_new_tagger(db: Database, run_id: int, changed: bool) -> None:
    db.execute("UPDATE runs SET new_tagger = ? WHERE id = ?", [changed, run_id])


def set_goal(db: Database, run_id: int, goal: Goal | None, stopped_because: str = "") -> None:
    sql = "UPDATE runs SET goal = ?, stopped_because = ?, seconds_left = NULL WHERE id = ?"
    db.execute(sql, [goal, stopped_because, run_id])


def set_progress(db: Database, run_id: int, progress: float, seconds_left: float | None) -> bool:
    """Returns whether the run is still meant to go on."""
    sql = "UPDATE runs SET progress = ?, seconds_left = ? WHERE id = ? RETURNING goal NOTNULL"
    return bool(one(db, sql, progress, seconds_left, run_id))


def set_judge(db: Database, run_id: int, judge: JudgeSettings) -> None:
    """Where the run is being sent, so that it can resume there."""
    if judge.asks_a_model:
        sql = "UPDATE runs SET base_url = ?, needs_key = ?, price = coalesce(?, price) WHERE id = ?"
        db.execute(sql, [judge.base_url, bool(judge.api_key), judge.price and listed(judge.price), run_id])


def set_max_cost(db: Database, run_id: int, dollars: float | None) -> None:
    db.execute("UPDATE runs SET max_cost = ? WHERE id = ?", [dollars, run_id])


def set_learned(db: Database, run_id: int, revision: int) -> None:
    db.execute("UPDATE runs SET learned = ? WHERE id = ?", [revision, run_id])


def set_usage(db: Database, run_id: int, usage: Usage) -> None:
    db.execute(
        "UPDATE runs SET requests = ?, input_tokens = ?, output_tokens = ? WHERE id = ?",
        [usage.requests, usage.input_tokens, usage.output_tokens, run_id],
    )


def delete(db: Database, run_id: int) -> None:
    db.execute("DELETE FROM runs WHERE id = ?", [run_id])
    judgements.delete_unused_exchanges(db)


def merge_tag(db: Database, source_id: int, target_id: int) -> None:
    """Put the target in the source's place in every row. A row that had both counts once."""
    found = db.execute(
        """SELECT run_id, number, feedback_id, tags FROM rows
           WHERE EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ?)""",
        [source_id],
    ).fetchall()
    gained: Counter[tuple[int, int]] = Counter()
    for run_id, number, feedback_id, ids in found:
        before = json.loads(ids)
        after = dict.fromkeys(target_id if id == source_id else id for id in before)
        db.execute(
            "UPDATE rows SET tags = ? WHERE run_id = ? AND number = ?", [listed(after), run_id, number]
        )
        gained[run_id, feedback_id] += target_id not in before
    db.conn.executemany(
        "UPDATE predictions SET rows = rows + ? WHERE run_id = ? AND feedback_id = ? AND tag_id = ?",
        ((count, run_id, feedback_id, target_id) for (run_id, feedback_id), count in gained.items()),
    )
    db.execute(
        f"""UPDATE OR IGNORE predictions SET tag_id = :target, tag_revision = {tags.REVISION_AFTER_MERGE}
            WHERE tag_id = :source""",
        {"source": source_id, "target": target_id},
    )
    db.execute("DELETE FROM predictions WHERE tag_id = ?", [source_id])
    reviews.apply_to(db, {feedback_id for _run, feedback_id in gained})
