"""Short ways to set a scene through the real code."""

import time
from dataclasses import replace

from faithfulness.domain import DEFAULT_QUESTION, Review, Row
from faithfulness.judges.settings import JudgeSettings
from faithfulness.library import erasure
from faithfulness.review import review_import
from faithfulness.runs import exporting, importing
from faithfulness.runs.judging import Judging, Order
from faithfulness.store import examples, reviews, tags
from faithfulness.store.feedback import texts
from faithfulness.workspace import Workspace

DESIGN_CASE = "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。"


def rows_of(*pairs):
    """Each pair is a feedback and its tags, separated by commas."""
    return [
        Row(str(n), text, tuple(filter(None, names.split(",")))) for n, (text, names) in enumerate(pairs, 1)
    ]


def chosen(kind, **more):
    return replace(JudgeSettings.from_environment(), kind=kind, **more)


def judged(project, rows, judge="llm", name=None, question=DEFAULT_QUESTION, **order):
    """`judge` is a kind of judge, or its settings."""
    judge = chosen(judge) if isinstance(judge, str) else judge
    new = importing.open_or_create(project, rows, judge, name=name, suggested_name="run", question=question)
    return importing.judge(project, new, Order(judge, **{"again": "unjudged"} | order))


def judge_again(project, run, again):
    Judging(project, run.id, Order(chosen(run.judge.kind), again)).finish()


def imported(project, rows, name="run", judge="local"):
    """A run that nothing has judged."""
    return importing.open_or_create(project, rows, chosen(judge), name=name).run


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def review(project, feedback, tag, verdict, reviewer="first", **more):
    review_import.import_reviews(project, [Review(feedback, tag, verdict, reviewer=reviewer, **more)])


def curate(project, state):
    """Pin, retire or restore every example in use."""
    found, _total = project.read(examples.search, "in use")
    project.write(reviews.curate, [(example.id, state) for example in found])


def erase(project, feedback_id):
    """With all its rows, as another process would."""
    workspace, text = Workspace(project.store.path), project.read(texts, [feedback_id])[feedback_id]
    erasure.carry_out(workspace, [match for match in erasure.find(workspace, text)[0] if match.whole])


def records(project, run):
    return list(exporting.records(project, run.id))


def verdicts(project, run):
    return [{v["tag"]: v["verdict"] for v in record["verdicts"]} for record in records(project, run)]


def tag_id(project, name):
    with project.reading() as db:
        return tags.owner_of(db, name)


def taught(project):
    with project.reading() as db:
        return {(e.feedback, e.tag.name): e.verdict for e in examples.in_use(db, tags.by_id(db))}


def query(project, sql):
    with project.reading() as db:
        return db.execute(sql).fetchall()


def on_disk(project):
    return b"".join(
        path.read_bytes()
        for path in project.store.path.parent.glob(f"{project.store.path.name}*")
        if path.is_file()
    )
