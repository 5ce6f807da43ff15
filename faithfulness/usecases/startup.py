"""What the app does once, behind its first page."""

from importlib import import_module

from faithfulness.store import Store
from faithfulness.usecases import background, choice, judges, judging
from faithfulness.usecases.encoding import encoder

_WARMING = "warming"


def resume_runs(store: Store) -> None:
    judging.resume_interrupted(store, choice.load(store))


def warm_up(store: Store) -> None:
    def work() -> None:
        if choice.load(store).judge == "llm":
            import_module("faithfulness.judges.llm")
        encoder().load()
        judges.local(store)

    if not background.began(_WARMING):
        background.start(_WARMING, work)


def warming() -> bool:
    return background.running(_WARMING) or not background.began(_WARMING)


def trouble() -> str | None:
    return background.failure(_WARMING)
