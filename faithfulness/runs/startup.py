"""What the app does once, behind its first page."""

from importlib import import_module

from faithfulness.project import encoder
from faithfulness.runs import choosing, judging, teaching
from faithfulness.workspace import Workspace

OPENING, WARMING = "opening", "warming"


def open_projects(workspace: Workspace) -> None:
    """Upgrade each project that needs it, and resume its interrupted runs."""

    def work() -> None:
        for project in workspace.projects():
            judging.resume_interrupted(project, choosing.load(workspace))

    workspace.jobs.start(OPENING, work)


def warm_up(workspace: Workspace, *, again: bool = False) -> None:
    """Once, or `again` if the encoder failed to load."""

    def work() -> None:
        if choosing.load(workspace).asks_a_model:
            import_module("faithfulness.judges.llm")
        encoder().load()
        teaching.local(workspace.first)

    if not workspace.jobs.ended(WARMING) or (again and not encoder().is_loaded):
        workspace.jobs.start(WARMING, work)
