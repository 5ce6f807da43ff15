"""The one interface of all judges, and what they need from their caller."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from faithfulness.domain import DEFAULT_QUESTION, Case, CompleteReview, Example, Judgement, Rule, Tag
from faithfulness.text import Language

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Embed = Callable[[Sequence[str]], "NDArray[np.float32]"]
"""One unit vector for each text. The caller caches, so asking again for a text is cheap."""


@dataclass(frozen=True, slots=True)
class Teaching:
    """All that people have told the judges. Each tag in it is one of `tags`."""

    tags: Sequence[Tag] = ()
    examples: Sequence[Example] = ()
    complete_reviews: Sequence[CompleteReview] = ()
    rules: Sequence[Rule] = ()
    question: str = DEFAULT_QUESTION

    @property
    def by_id(self) -> dict[int, Tag]:
        return {tag.id: tag for tag in self.tags}


@dataclass(frozen=True, slots=True)
class Exchange:
    """The exact prompt and reply behind a case's judgements."""

    prompt: str
    reply: str
    key: str | None = None
    """Names the endpoint, model and prompt. None for a reply that must not be reused."""


@dataclass(frozen=True, slots=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True, slots=True)
class Judged:
    """A case with one judgement for each of its tags, in their order."""

    case: Case
    judgements: tuple[Judgement, ...]
    exchange: Exchange | None = None
    usage: Usage = field(default_factory=Usage)
    provisional: bool = False
    """The case is not finished. These judgements stand until later ones come."""


class Judge(Protocol):
    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        """Yield results as they finish, in any order.

        Cases are drawn lazily, and none is begun in place of a finished one until the caller has taken
        that result. So a caller that saves each batch loses only the work in flight, and pauses by ending
        `cases`. A feedback's own reviews are never among its examples. Raises `JudgeError`.

        While a model is awaited, empty lists are yielded. Closing the iterator abandons its requests.
        """


@dataclass(frozen=True, slots=True)
class StatementKey:
    """Everything that a statement depends on."""

    tag: Tag
    question: str
    language: Language
    writer: str


class Memory(Protocol):
    """What the LLM judge keeps between runs. Any thread may call it."""

    def statement(self, key: StatementKey) -> str | None: ...

    def keep_statement(self, key: StatementKey, statement: str, proposed_kind: str) -> None: ...

    def reply(self, key: str) -> str | None:
        """The reply of a saved `Exchange`."""

    def refusals(self, base_url: str, model: str) -> frozenset[str]:
        """What this endpoint has been seen to refuse or require."""

    def keep_refusals(self, base_url: str, model: str, refusals: frozenset[str]) -> None: ...
