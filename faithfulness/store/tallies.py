"""Counts over a whole run, for the statistics."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Verdict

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
