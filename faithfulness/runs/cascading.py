"""What a project knows of a model's verdicts on a run."""

from faithfulness.domain import Case
from faithfulness.judges.base import Teaching
from faithfulness.judges.cascade import RunSoFar
from faithfulness.project import Project
from faithfulness.runs import reference
from faithfulness.store import judgements, runs


def run_so_far(project: Project, run_id: int | None, teaching: Teaching) -> RunSoFar:
    if run_id is None:
        return RunSoFar()
    with project.reading() as db:
        ids = judgements.feedback_ids(db, run_id)
        return RunSoFar(
            len(ids),
            judgements.cases(db, run_id, reference.own_sample(ids), teaching.by_id),
            weighing(project, run_id, teaching),
            lambda cases: project.read(judgements.model_answers, run_id, cases),
        )


def weighing(project: Project, run_id: int | None, teaching: Teaching) -> list[Case]:
    """The reviewed cases that show how far the run's model can be trusted."""
    with project.reading() as db:
        run = runs.get(db, run_id or 0)
        if not (run and run.judge.asks_a_model):
            return []
        return judgements.answered_and_reviewed(db, run.judge.model, teaching.by_id)
