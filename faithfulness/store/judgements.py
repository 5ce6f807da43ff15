"""What is still to be judged, and what the judge said."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Case, Tag, Verdict
from faithfulness.judges.base import Exchange, Judged
from faithfulness.store.database import listed, now, one

Again = Literal["all", "unjudged", "outdated"]

_UNJUDGED = "judgement_id NOTNULL AND verdict IS NULL"
_OUTDATED = "judgement_id NOTNULL AND tag_revision < (SELECT revision FROM tags WHERE id = tag_id)"
_WHICH = {
    "all": "1",
    "due": "due",
    "encoded": "probability NOTNULL",
    "unjudged": _UNJUDGED,
    # The whole case, since a judge weighs a tag beside the others of its row.
    "outdated": f"feedback_id IN (SELECT feedback_id FROM predictions WHERE run_id = ?1 AND {_OUTDATED})",
}


class SavedJudgement(NamedTuple):
    tag_id: int
    statement: str
    reason: str
    verdict: Verdict | None
    probability: float | None
    unsure: bool
    error: str
    examples_json: str
    exchange_id: int | None
    time: str
    model: str
    cannot_tell: bool
    better_tag: str
    rules_json: str

    @property
    def rules(self) -> list[int]:
        return list(json.loads(self.rules_json))

    @property
    def examples(self) -> list[int]:
        return list(json.loads(self.examples_json))


class Prediction(NamedTuple):
    tag_id: int
    judgement: SavedJudgement | None
    probability: float | None
    outdated: bool


class Counts(NamedTuple):
    """A run's distinct predicted tags, by how far the judge has got with them."""

    total: int
    due: int
    unjudged: int
    outdated: int


_JUDGEMENT = """j.tag_id, statement, reason, j.verdict, j.probability, unsure, error, examples, exchange_id,
                j.created_at, model, cannot_tell, better_tag, rules"""


def cases(
    db: Database, run_id: int, feedback_ids: Iterable[int], tags: Mapping[int, Tag], *, due_only: bool = False
) -> list[Case]:
    """Those with predicted tags. A tag that joined the list after `tags` was read is left out."""
    found: dict[tuple[int, str], dict[Tag, Verdict | None]] = defaultdict(dict)
    confidence: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for feedback_id, text, tag_id, model_verdict, sure in db.execute(
        """SELECT feedback_id, text, tag_id, model_verdict, confidence FROM json_each(?) AS wanted
           CROSS JOIN predictions ON run_id = ? AND feedback_id = wanted.value
           JOIN feedback ON feedback.id = feedback_id
           WHERE due OR NOT ? ORDER BY wanted.key, position""",
        [listed(feedback_ids), run_id, due_only],
    ):
        if tag_id in tags:
            found[feedback_id, text][tags[tag_id]] = model_verdict
            if sure is not None:
                confidence[feedback_id][tags[tag_id].name] = sure
    return [
        Case(
            text,
            tuple(predicted),
            id,
            confidence=confidence.get(id, {}),
            model_verdicts={tag.name: said for tag, said in predicted.items() if said},
        )
        for (id, text), predicted in found.items()
    ]


def feedback_ids(db: Database, run_id: int, which: Again | Literal["due", "encoded"] = "all") -> list[int]:
    found = db.execute(
        f"SELECT DISTINCT feedback_id FROM predictions WHERE run_id = ?1 AND {_WHICH[which]} ORDER BY feedback_id",
        [run_id],
    )
    return [id for (id,) in found]


def predictions(db: Database, run_id: int, feedback_ids: Iterable[int]) -> dict[int, list[Prediction]]:
    found = defaultdict(list)
    for feedback_id, tag_id, probability, outdated, *judgement in db.execute(
        f"""SELECT p.feedback_id, p.tag_id, p.probability, p.tag_revision < revision, {_JUDGEMENT}
            FROM predictions AS p JOIN tags ON tags.id = p.tag_id LEFT JOIN judgements AS j ON j.id = judgement_id
            WHERE p.run_id = ? AND p.feedback_id IN (SELECT value FROM json_each(?)) ORDER BY position""",
        [run_id, listed(feedback_ids)],
    ):
        saved = SavedJudgement(*judgement) if judgement[0] else None
        found[feedback_id].append(Prediction(tag_id, saved, probability, bool(saved and outdated)))
    return dict(found)


def history(db: Database, feedback_id: int) -> list[SavedJudgement]:
    found = db.execute(
        f"SELECT {_JUDGEMENT} FROM judgements AS j WHERE feedback_id = ? ORDER BY j.id", [feedback_id]
    )
    return [SavedJudgement(*judgement) for judgement in found]


def save(db: Database, run_id: int, results: Sequence[Judged], tag_revisions: Mapping[int, int]) -> None:
    """Append judgements and make them current."""
    time = now()
    first = one(db, "SELECT max(id) FROM judgements") + 1
    records = []
    for result in results:
        exchange_id = _save_exchange(db, result.exchange) if result.exchange else None
        records += [
            (run_id, result.case.id, j.tag.id, j.statement, j.reason, j.verdict, j.probability, j.unsure, j.error,
             listed(j.examples), exchange_id, time, j.model, listed(j.rules), j.cannot_tell, j.better_tag)
            for j in result.judgements
        ]  # fmt: skip
    db.conn.executemany(f"INSERT INTO judgements VALUES (NULL{', ?' * 16})", records)
    saved = ((result.case.id, j) for result in results for j in result.judgements)
    # A tag may have been merged away while it was being judged. Its verdict is then out of date.
    merged = dict(db.execute("SELECT id, merged_into FROM tags WHERE merged_into NOTNULL"))
    db.conn.executemany(
        """UPDATE predictions
           SET due = 0, judgement_id = ?1, verdict = ?2, tag_revision = ?3, probability = coalesce(?4, probability),
               model_verdict = iif(?5 = '', model_verdict, ?2)
           WHERE run_id = ?6 AND feedback_id = ?7 AND tag_id = ?8""",
        (
            (id, j.verdict, -1 if j.tag.id in merged else tag_revisions[j.tag.id], j.probability, j.model, run_id,
             feedback_id, merged.get(j.tag.id, j.tag.id))
            for id, (feedback_id, j) in enumerate(saved, first)
        ),
    )  # fmt: skip


def _save_exchange(db: Database, exchange: Exchange) -> int:
    return one(db, "SELECT id FROM exchanges WHERE key = ?", exchange.key) or one(
        db,
        "INSERT INTO exchanges VALUES (NULL, ?, ?, ?) RETURNING id",
        exchange.key,
        exchange.prompt,
        exchange.reply,
    )


def exchange(db: Database, exchange_id: int) -> Exchange | None:
    row = db.execute("SELECT prompt, reply, key FROM exchanges WHERE id = ?", [exchange_id]).fetchone()
    return Exchange(*row) if row else None


def set_probabilities(db: Database, run_id: int, values: Iterable[tuple[float, int, int]]) -> None:
    """Each value is a probability, a feedback's id and a tag's."""
    db.conn.executemany(
        f"UPDATE predictions SET probability = ? WHERE run_id = {run_id:d} AND feedback_id = ? AND tag_id = ?",
        values,
    )


def make_due(db: Database, run_id: int, which: Again) -> None:
    db.execute(f"UPDATE predictions SET due = 1 WHERE run_id = ?1 AND {_WHICH[which]}", [run_id])


def counts(db: Database, run_id: int) -> Counts:
    return Counts(
        *db.execute(
            f"""SELECT count(*), count(*) FILTER (WHERE due), count(*) FILTER (WHERE NOT due AND {_UNJUDGED}),
                       count(*) FILTER (WHERE NOT due AND {_OUTDATED})
                FROM predictions WHERE run_id = ?""",
            [run_id],
        ).fetchone()
    )


def without_verdict(db: Database, run_id: int) -> int:
    """The distinct predicted tags that neither the judge nor people have decided."""
    return one(
        db,
        """SELECT count(*) FROM predictions AS p LEFT JOIN decisions AS d USING (feedback_id, tag_id)
           WHERE run_id = ? AND standing(d.verdict, p.verdict) IS NULL""",
        run_id,
    )


def errors(db: Database, run_id: int) -> dict[str, int]:
    """The commonest causes of unjudged tags."""
    return dict(
        db.execute(
            """SELECT error, count(*) FROM predictions AS p JOIN judgements AS j ON j.id = judgement_id
               WHERE p.run_id = ? AND p.verdict IS NULL GROUP BY error ORDER BY 2 DESC LIMIT 5""",
            [run_id],
        )
    )
