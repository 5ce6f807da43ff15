"""What is still to be judged, and what the judge said."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Case, Judgement, Tag, Verdict
from faithfulness.judges.base import Exchange, Judged
from faithfulness.store.database import listed, now, one

Again = Literal["all", "unjudged", "outdated"]

_MOST_WEIGHING = 1_000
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
    contested: bool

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
                j.created_at, model, cannot_tell, better_tag, rules, contested"""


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


def all_cases(db: Database, run_id: int, feedback_ids: Iterable[int], tags: Mapping[int, Tag]) -> list[Case]:
    """Those that are in the run, tagged or not."""
    texts = dict(
        db.execute(
            """SELECT feedback_id, text FROM json_each(?) AS wanted
               CROSS JOIN cases ON feedback_id = wanted.value AND run_id = ?
               JOIN feedback ON feedback.id = feedback_id""",
            [listed(feedback_ids), run_id],
        )
    )
    tagged = {case.id: case for case in cases(db, run_id, texts, tags)}
    return [tagged.get(id) or Case(text, (), id) for id, text in texts.items()]


def case_ids(db: Database, run_id: int) -> list[int]:
    """The run's feedback, tagged or not."""
    return [id for (id,) in db.execute("SELECT feedback_id FROM cases WHERE run_id = ? ORDER BY 1", [run_id])]


def answered_and_reviewed(db: Database, model: str, tags: Mapping[int, Tag]) -> list[Case]:
    """The reviewed feedback that a model has judged, each as in the latest run where it did."""
    by_run = defaultdict(list)
    for feedback_id, run_id in db.execute(
        """SELECT c.feedback_id, max(c.run_id) FROM (SELECT DISTINCT feedback_id FROM decisions) AS d
           CROSS JOIN cases AS c ON c.feedback_id = d.feedback_id JOIN runs ON runs.id = c.run_id AND model = ?
           JOIN predictions AS p ON p.run_id = c.run_id AND p.feedback_id = c.feedback_id AND model_verdict NOTNULL
           GROUP BY 1 ORDER BY 1 DESC LIMIT ?""",
        [model, _MOST_WEIGHING],
    ):
        by_run[run_id].append(feedback_id)
    return [case for run_id, ids in by_run.items() for case in cases(db, run_id, ids, tags)]


def model_answers(db: Database, run_id: int, wanted: Sequence[Case]) -> dict[int, Judged]:
    """A model's latest judgements, whether or not they stand, of those cases whose every tag it has judged."""
    latest = {
        (feedback_id, judgement[0]): SavedJudgement(*judgement)
        for feedback_id, *judgement in db.execute(
            f"""SELECT p.feedback_id, {_JUDGEMENT} FROM json_each(?) AS wanted
                CROSS JOIN predictions AS p ON p.run_id = ? AND p.feedback_id = wanted.value
                CROSS JOIN judgements AS j ON j.feedback_id = p.feedback_id AND j.run_id = p.run_id
                WHERE j.tag_id = p.tag_id AND model != '' AND j.verdict = model_verdict ORDER BY j.id""",
            [listed(case.id for case in wanted), run_id],
        )
    }
    answers = {}
    for case in wanted:
        saved = [latest[case.id, tag.id] for tag in case.tags if (case.id, tag.id) in latest]
        if saved and len(saved) == len(case.tags):
            said = tuple(
                Judgement(tag, j.statement, j.reason, j.verdict, examples=tuple(j.examples), rules=tuple(j.rules),
                          model=j.model, better_tag=j.better_tag)
                for tag, j in zip(case.tags, saved, strict=True)
            )  # fmt: skip
            answers[case.id] = Judged(case, said, exchange(db, saved[0].exchange_id or 0))
    return answers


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
            WHERE p.run_id = ? AND p.feedback_id IN (SELECT value FROM json_each(?))
            ORDER BY p.feedback_id, position""",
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
             listed(j.examples), exchange_id, time, j.model, listed(j.rules), j.cannot_tell, j.better_tag, j.contested)
            for j in result.judgements
        ]  # fmt: skip
    db.conn.executemany(f"INSERT INTO judgements VALUES (NULL{', ?' * 17})", records)
    saved = ((result, j) for result in results for j in result.judgements)
    # A tag may have been merged away while it was being judged. Its verdict is then out of date.
    merged = dict(db.execute("SELECT id, merged_into FROM tags WHERE merged_into NOTNULL"))
    db.conn.executemany(
        """UPDATE predictions
           SET due = ?9, judgement_id = ?1, verdict = ?2, tag_revision = ?3, probability = coalesce(?4, probability),
               model_verdict = iif(?5 = '', model_verdict, ?2)
           WHERE run_id = ?6 AND feedback_id = ?7 AND tag_id = ?8""",
        (
            (id, j.verdict, -1 if j.tag.id in merged else tag_revisions[j.tag.id], j.probability, j.model, run_id,
             result.case.id, merged.get(j.tag.id, j.tag.id), result.provisional)
            for id, (result, j) in enumerate(saved, first)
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


def delete_unused_exchanges(db: Database) -> None:
    db.execute(
        "DELETE FROM exchanges WHERE id NOT IN (SELECT exchange_id FROM judgements WHERE exchange_id NOTNULL)"
    )


def set_probabilities(db: Database, run_id: int, values: Iterable[tuple[float, int, int]]) -> None:
    """Each value is a probability, a feedback's id and a tag's."""
    db.conn.executemany(
        f"UPDATE predictions SET probability = ? WHERE run_id = {run_id:d} AND feedback_id = ? AND tag_id = ?",
        values,
    )


def make_due(db: Database, run_id: int, which: Again) -> None:
    """What a model said under an earlier definition is no longer evidence."""
    db.execute(
        f"""UPDATE predictions SET due = 1, model_verdict = iif({_OUTDATED}, NULL, model_verdict)
            WHERE run_id = ?1 AND {_WHICH[which]}""",
        [run_id],
    )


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
