"""Check the tags that a model puts on user feedback."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from faithfulness.judges.llm import TagFaithfulness

# ragas reads this once, and takes no spelling but "true".
os.environ["RAGAS_DO_NOT_TRACK"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# OpenMP's threads otherwise spin while they wait, which makes a busy machine several times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def load_metric(
    model: str | None = None, *, database: str | Path | None = None, project: str | None = None
) -> "TagFaithfulness":
    """The app's LLM judge as a ragas metric, with its tag list, statements, examples and reviews.

    The model, address and key are the ones that `faithfulness judge --judge llm` would use.
    """
    from faithfulness import paths
    from faithfulness.judges import factory
    from faithfulness.runs import choosing, teaching
    from faithfulness.store import unlisted
    from faithfulness.workspace import Workspace

    workspace = Workspace(Path(database) if database else paths.database())
    chosen = workspace.named(project or os.environ.get("FAITHFULNESS_PROJECT"))
    endpoint = choosing.for_script(workspace, "llm", model).endpoint
    no_tag_words = chosen.read(unlisted.no_tag_keys)
    return factory.metric(endpoint, teaching.current(chosen), teaching.supplies(chosen), no_tag_words)
