"""The judge that the team has chosen, once for all its projects."""

import os
from dataclasses import asdict, replace

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.settings import JudgeKind, JudgeSettings
from faithfulness.store import settings
from faithfulness.store.runs import Run
from faithfulness.workspace import Workspace


def load(workspace: Workspace) -> JudgeSettings:
    """For the pages, where what was saved on the Settings page wins."""
    if saved := workspace.first.read(settings.get, "judge"):
        return JudgeSettings(**saved | {"price": saved["price"] and tuple(saved["price"])})
    return JudgeSettings.from_environment()


def for_script(workspace: Workspace, kind: JudgeKind, model: str | None = None) -> JudgeSettings:
    """For the command line and Python, where the environment wins."""
    saved, given = load(workspace), JudgeSettings.from_environment()
    chosen = given if os.environ.get("OPENAI_BASE_URL") and given.base_url != saved.base_url else saved
    model = model or given.model or saved.model
    price = given.price or (chosen.price if model == chosen.model else None)
    return replace(chosen, kind=kind, model=model, price=price)


def for_run(run: Run, chosen: JudgeSettings) -> JudgeSettings:
    """A run keeps its judge and model. It follows the chosen address while that model is still the chosen one."""
    kept = replace(chosen, kind=run.judge.kind)
    if chosen.model != run.judge.model:
        kept = replace(kept, base_url=run.judge.base_url, model=run.judge.model, price=run.judge.price)
    if run.needs_key and not kept.api_key and kept.base_url == run.judge.base_url:
        raise JudgeError(
            _(
                "This run needs its key again. Enter it, or set OPENAI_API_KEY and OPENAI_BASE_URL, then resume."
            )
        )
    return kept


def save(workspace: Workspace, chosen: JudgeSettings) -> None:
    fields = asdict(chosen.checked())
    del fields["typed"]
    workspace.first.write(settings.put, "judge", fields)
