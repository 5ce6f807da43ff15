"""The memory of a judge that was given none."""

from faithfulness.judges.base import StatementKey


class NoMemory:
    """Keeps nothing between runs. The judge still remembers what it learns for as long as it lives."""

    def statement(self, key: StatementKey) -> str | None:
        return None

    def keep_statement(self, key: StatementKey, statement: str, proposed_kind: str) -> None:
        pass

    def reply(self, key: str) -> str | None:
        return None

    def refusals(self, base_url: str, model: str) -> frozenset[str]:
        return frozenset()

    def keep_refusals(self, base_url: str, model: str, refusals: frozenset[str]) -> None:
        pass
