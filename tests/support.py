"""Short ways to set a scene through the real use cases."""

from dataclasses import replace

from faithfulness.domain import Review, Row
from faithfulness.store import examples, tags
from faithfulness.usecases import choice, exporting, importing, review_import, runs

DESIGN_CASE = "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。"


def rows_of(*pairs):
    """Each pair is a feedback and its tags, separated by commas."""
    return [
        Row(str(n), text, tuple(filter(None, names.split(",")))) for n, (text, names) in enumerate(pairs, 1)
    ]


def chosen(judge):
    return replace(choice.from_environment(), judge=judge)


def judged(store, rows, judge="llm", name=None):
    return importing.judge_rows(store, rows, chosen(judge), {}, name=name, suggested_name="run")


def imported(store, rows, name="run"):
    """A run that nothing has judged."""
    return runs.open_or_create(store, rows, chosen("local"), name=name)[0]


def review(store, feedback, tag, verdict, reviewer="first", **more):
    review_import.import_reviews(store, [Review(feedback, tag, verdict, reviewer=reviewer, **more)])


def records(store, run):
    return list(exporting.records(store, run.id))


def verdicts(store, run):
    return [{v["tag"]: v["verdict"] for v in record["verdicts"]} for record in records(store, run)]


def tag_id(store, name):
    with store.reading() as db:
        return tags.owner_of(db, name)


def taught(store):
    with store.reading() as db:
        return {(e.feedback, e.tag.name): e.verdict for e in examples.in_use(db, tags.by_id(db))}


def query(store, sql):
    with store.reading() as db:
        return db.execute(sql).fetchall()


def on_disk(store):
    return b"".join(
        path.read_bytes() for path in store.path.parent.glob(f"{store.path.name}*") if path.is_file()
    )
