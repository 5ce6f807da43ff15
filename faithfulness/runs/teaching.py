"""Building a judge from what a project has stored."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from faithfulness.domain import DEFAULT_QUESTION, Case, Verdict
from faithfulness.judges.base import Teaching
from faithfulness.judges.factory import Supplies
from faithfulness.project import Project
from faithfulness.runs import cascading, reference, results
from faithfulness.store import Database, complete_reviews, examples, feedback, rules, settings, tags
from faithfulness.store.caches import StoredMemory

if TYPE_CHECKING:
    from faithfulness.judges.local import LocalJudge

BeforeStudy = Callable[[Sequence[Case]], object]


def stored(project: Project, db: Database, question: str = DEFAULT_QUESTION) -> Teaching:
    """As `db` sees it."""

    def read() -> Teaching:
        tag_list = tags.by_id(db)
        return Teaching(
            list(tag_list.values()),
            examples.in_use(db, tag_list),
            complete_reviews.in_use(db, tag_list),
            rules.in_use(db),
        )

    version = settings.revision(db), complete_reviews.version(db)
    return replace(project.cache.get("teaching", version, read), question=question)


def current(project: Project, question: str = DEFAULT_QUESTION) -> Teaching:
    with project.reading() as db:
        return stored(project, db, question)


def supplies(
    project: Project, run_id: int | None = None, before_study: BeforeStudy | None = None
) -> Supplies:
    """For a run's judge, or without a run for the judge of pastes."""
    return Supplies(
        project.embed,
        StoredMemory(project.store),
        lambda text: project.read(_reviewed, text),
        partial(_taught, project, run_id, before_study),
        partial(cascading.run_so_far, project, run_id),
    )


def local(project: Project, run_id: int | None = None) -> tuple["LocalJudge", Teaching]:
    """Its cases must be made from the tags that come with it, since the stored ones may be edited meanwhile."""
    teaching = current(project)
    judge = _taught(project, run_id, None, teaching)
    return judge.weigh_model(cascading.weighing(project, run_id, teaching)), teaching


def local_if_ready(project: Project, run_id: int) -> "LocalJudge | None":
    """For a page that cannot wait. It may be a few reviews behind, but it knows every tag."""
    version, judge = project.cache.peek(("taught", run_id))
    return cast("LocalJudge", judge) if version and version[1].by_id == project.read(tags.by_id) else None


def _taught(
    project: Project, run_id: int | None, before_study: BeforeStudy | None, teaching: Teaching
) -> "LocalJudge":
    from faithfulness.judges.local import LocalJudge

    with project.reading() as db:
        revision, earlier = settings.revision(db).without_reviews, reference.earlier_runs(db, run_id)
    version = (revision, teaching.tags, earlier)
    from_runs = project.cache.get(
        ("reference", run_id), version, lambda: project.read(reference.from_runs, run_id, teaching.by_id)
    )
    cases = [*from_runs, *project.read(reference.from_reviews, teaching.by_id, len(from_runs))]

    def study() -> LocalJudge:
        if before_study:
            before_study(cases)
        return LocalJudge(project.embed, teaching.tags, cases)

    studied = project.cache.get(("studied", run_id), (teaching.tags, cases), study)
    return project.cache.get(
        ("taught", run_id),
        (studied, replace(teaching, question="", rules=())),
        lambda: studied.learn(teaching),
    )


def _reviewed(db: Database, text: str) -> dict[str, Verdict]:
    id = feedback.find(db, text) or 0
    decided, names = results.decisions_of(db, [id])[id], tags.by_id(db)
    return {names[tag].name: d.verdict for tag, d in decided.items() if d.verdict and tag in names}
