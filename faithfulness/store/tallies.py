"""Counts over a whole run, for the statistics."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Verdict
from faithfulness.store.database import listed, one

_SHUFFLED = "(number * 2654435761) % 4294967296"
"""Knuth's multiplicative hash, which spreads any start of this order evenly over a file."""
_PROBED_ROWS = 100

Uses = Mapping[int, int]
"""On how many of a feedback's rows each tag stands, by the tag's id."""


class TagTally(NamedTuple):
    """One tag's rows in a run."""

    rows: int
    judged: int
    supported: int
    expected: float | None
    """The sum of the local judge's probabilities, if it has one for every row."""


class Decided(NamedTuple):
    """An undisputed decision on a feedback of a run. The run need not have predicted the tag."""

    feedback_id: int
    tag_id: int
    verdict: Verdict
    predicted: bool
    judge: Verdict | None
    probability: float | None


def by_tag(db: Database, run_id: int) -> dict[int, TagTally]:
    found = db.execute(
        """SELECT tag_id, sum(rows), sum(rows * (verdict NOTNULL)), sum(rows * (verdict IS 'yes')),
                  iif(count(probability) = count(*), sum(rows * probability), NULL)
           FROM predictions WHERE run_id = ? GROUP BY tag_id""",
        [run_id],
    )
    return {tag_id: TagTally(*tally) for tag_id, *tally in found}


def decided(db: Database, run_id: int) -> list[Decided]:
    found = db.execute(
        """SELECT d.feedback_id, d.tag_id, d.verdict, p.tag_id NOTNULL, p.verdict, probability FROM decisions AS d
           CROSS JOIN cases AS c ON c.feedback_id = d.feedback_id AND c.run_id = ?
           LEFT JOIN predictions AS p ON p.run_id = c.run_id AND p.feedback_id = d.feedback_id AND p.tag_id = d.tag_id
           WHERE d.verdict NOTNULL""",
        [run_id],
    )
    return [Decided(*row) for row in found]


def by_column(db: Database, run_id: int, position: int) -> dict[str, tuple[int, int]]:
    """Rows and predicted tags for each value of a column."""
    found = db.execute(
        """SELECT json_extract(columns, ?), count(*), sum(json_array_length(tags)) FROM rows
           WHERE run_id = ? AND feedback_id NOTNULL AND tags != '[]' GROUP BY 1""",
        [f"$[{position}]", run_id],
    )
    return {value: (rows, tags) for value, rows, tags in found}


def side_by_side(db: Database, first_id: int, second_id: int) -> Iterator[tuple[int, int, Uses, Uses]]:
    """For each feedback that both runs hold: its id, the rows they share, and its tags in the first and the second."""

    @cache
    def uses(listing: str, rows: int, shared: int) -> Uses:
        """Where one run repeats a feedback more often than the other, its counts are scaled to the rows they share."""
        counts = json.loads(listing)
        return {int(tag_id): max(1, round(count * shared / rows)) for tag_id, count in counts.items()}

    tags = "SELECT json_group_object(tag_id || '', p.rows) FROM predictions AS p WHERE p.feedback_id = rows.feedback_id"
    for id, in_first, in_second, first, second in db.execute(
        f"""SELECT feedback_id, sum(run_id = ?1) AS in_first, sum(run_id = ?2) AS in_second,
                   ({tags} AND p.run_id = ?1), ({tags} AND p.run_id = ?2)
            FROM rows INDEXED BY rows_by_feedback
            WHERE feedback_id NOTNULL AND run_id IN (?1, ?2) GROUP BY feedback_id HAVING in_first AND in_second""",
        [first_id, second_id],
    ):
        shared = min(in_first, in_second)
        yield id, shared, uses(first, in_first, shared), uses(second, in_second, shared)


def answers(db: Database, run_id: int) -> tuple[list[int], list[int], list[tuple[int, ...]]]:
    """Of the rows with feedback, shuffled: their feedback ids, and their places among the distinct sets of tags."""
    places: dict[str, int] = {}
    found = db.execute(
        f"SELECT feedback_id, tags FROM rows WHERE run_id = ? AND feedback_id NOTNULL ORDER BY {_SHUFFLED}",
        [run_id],
    ).fetchall()
    chosen = [places.setdefault(tags, len(places)) for _id, tags in found]
    return [id for id, _tags in found], chosen, list(map(tuple, json.loads(f"[{','.join(places)}]")))


def column(db: Database, run_id: int, position: int) -> list[str]:
    """A column's values, in the order of `answers`."""
    found = db.execute(
        f"SELECT json_extract(columns, ?) FROM rows WHERE run_id = ? AND feedback_id NOTNULL ORDER BY {_SHUFFLED}",
        [f"$[{position}]", run_id],
    )
    return [value for (value,) in found]


def holders(db: Database, run_id: int) -> list[set[int]]:
    """For some rows spread evenly over a run, the ids of the other runs that hold their feedback."""
    last = one(db, "SELECT max(number) FROM rows WHERE run_id = ?", run_id)
    numbers = {1 + last * step // _PROBED_ROWS for step in range(_PROBED_ROWS)}
    found = db.execute(
        """SELECT (SELECT json_group_array(c.run_id) FROM cases AS c JOIN runs ON runs.id = c.run_id
                   WHERE c.feedback_id = rows.feedback_id AND c.run_id != rows.run_id AND NOT pasted)
           FROM json_each(?) CROSS JOIN rows ON run_id = ? AND number = value WHERE feedback_id NOTNULL""",
        [listed(numbers), run_id],
    )
    return [set(json.loads(ids)) for (ids,) in found]


def right_tags(db: Database, feedback_ids: Iterable[int]) -> dict[int, tuple[int, ...]]:
    found: defaultdict[int, tuple[int, ...]] = defaultdict(tuple)
    for id, tag_id in db.execute(
        """SELECT feedback_id, tag_id FROM json_each(?) CROSS JOIN decisions ON feedback_id = value
           WHERE verdict = 'yes'""",
        [listed(feedback_ids)],
    ):
        found[id] += (tag_id,)
    return dict(found)


def rows_among(db: Database, feedback_ids: Iterable[int]) -> dict[int, int]:
    """How many rows each run has with this feedback."""
    sql = "SELECT run_id, sum(rows) FROM json_each(?) CROSS JOIN cases ON feedback_id = value GROUP BY run_id"
    return dict(db.execute(sql, [listed(feedback_ids)]))


def audited_runs(db: Database) -> set[int]:
    return {
        id
        for (id,) in db.execute(
            "SELECT id FROM runs WHERE EXISTS (SELECT 1 FROM audit_rows WHERE run_id = id)"
        )
    }


def last_judgement(db: Database) -> int:
    return one(db, "SELECT max(id) FROM judgements")


def run_ids(db: Database) -> list[int]:
    return [id for (id,) in db.execute("SELECT id FROM runs WHERE NOT pasted")]


def marks(db: Database) -> list[tuple[object, ...]]:
    """What the revision does not count: each run's audit and judging, and complete reviews that decide no tag."""
    return [
        *db.execute(
            """SELECT id, name, new_tagger, goal, progress, learned ISNULL,
                      (SELECT max(position) FROM audit_rows WHERE run_id = runs.id) FROM runs WHERE NOT pasted"""
        ),
        *db.execute("SELECT (SELECT max(id) FROM complete_reviews), (SELECT max(rowid) FROM undos)"),
    ]


def outdated_among(db: Database, feedback_ids: Iterable[int]) -> int:
    """How many of them have a tag that was reviewed under an earlier definition."""
    return one(
        db,
        """SELECT count(DISTINCT feedback_id) FROM json_each(?) CROSS JOIN decisions ON feedback_id = value
           JOIN tags ON tags.id = tag_id WHERE tag_revision < revision""",
        listed(feedback_ids),
    )


def not_rejected(db: Database, run_id: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """The feedback ids of those predictions that people, or else the judge, did not call wrong."""
    found = db.execute(
        """SELECT p.feedback_id FROM json_each(?) CROSS JOIN predictions AS p
           ON run_id = ? AND p.feedback_id = json_extract(value, '$[0]') AND p.tag_id = json_extract(value, '$[1]')
           LEFT JOIN decisions AS d USING (feedback_id, tag_id) WHERE standing(d.verdict, p.verdict) IS NOT 'no'""",
        [listed(pairs), run_id],
    )
    return [id for (id,) in found]
