"""The product's words as types. docs/method.md defines each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from faithfulness.text import Language

Verdict = Literal["yes", "no"]
ExampleState = Literal["active", "pinned", "retired"]
Replaces = Literal["own", "all", "none"]
"""A review replaces its reviewer's earlier one; a settlement, everyone's; one carried by a merge, nobody's."""

DEFAULT_QUESTION = "Which tags fit this feedback? Give at most one module, and any types that apply."


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    kind: str = ""
    definition: str = ""
    aliases: tuple[str, ...] = ()
    one_a_row: bool = False
    """Whether a row may hold only one tag of this kind."""
    reworded: Mapping[Language, str] = field(default_factory=dict, hash=False)
    """A reviewer's own statements, which win over any judge's."""
    id: int = 0
    parent: str = ""
    """The name of the tag that it lies under."""


@dataclass(frozen=True, slots=True)
class Rule:
    """One sentence on where a tag's line lies. Without a tag, it holds for all."""

    text: str
    tag_id: int | None = None
    id: int = 0


class PredictedTag(NamedTuple):
    """A predicted tag, with what the tagger said of it."""

    tag: str
    confidence: float | None = None
    """From 0 to 1."""
    reason: str = ""
    parent: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a file or a paste. Its feedback or its tags may be empty."""

    id: str
    feedback: str
    tags: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The file's other columns, as written."""
    predictions: tuple[PredictedTag, ...] = field(default=(), compare=False)
    """Those of its tags of which the tagger gave more than the name."""
    lines: tuple[Sequence[str], ...] = field(default=(), compare=False)
    """All its cells as the file has them. Rows that were merged leave several lines."""
    right_tags: tuple[str, ...] | None = None
    """People's own labels, where the file has them and they were asked for."""


@dataclass(frozen=True, slots=True)
class Case:
    """What a judge is asked about: one feedback and its predicted tags."""

    feedback: str
    tags: tuple[Tag, ...]
    id: int = 0
    confidence: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The tagger's own, from 0 to 1, by tag name."""
    model_verdicts: Mapping[str, Verdict] = field(default_factory=dict, hash=False)
    """What an LLM judge has said so far, by tag name."""


@dataclass(frozen=True, slots=True)
class Judgement:
    """A judge's answer on one tag. Without a verdict the tag is unjudged, and `error` says why."""

    tag: Tag
    statement: str
    reason: str = ""
    verdict: Verdict | None = None
    probability: float | None = None
    unsure: bool = False
    error: str = ""
    examples: tuple[int, ...] = ()
    """The ids of the examples that the judge saw."""
    rules: tuple[int, ...] = ()
    """The ids of the rules that it saw."""
    model: str = ""
    """The LLM that made it. Empty for the local judge."""
    cannot_tell: bool = False
    """The evidence is so thin that the verdict is only a lean."""
    better_tag: str = ""
    """A listed tag that the judge says fits better."""
    contested: bool = False
    """In a cascade, the other judge said the opposite."""


@dataclass(frozen=True, slots=True)
class Review:
    """A person's verdict on one tag of one feedback."""

    feedback: str
    tag: str
    verdict: Verdict
    reason: str = ""
    reviewer: str = ""
    statement: str = ""
    added: bool = False
    """Whether the reviewer supplied a tag that the tagger had not predicted."""
    override: bool | None = None
    """Whether it differs from the judge. Stored judgements decide that, where there are any."""
    time: str = ""
    """ISO 8601 in UTC, to the microsecond, so that times compare as text. Empty means now."""
    state: ExampleState | None = None
    replaces: Replaces = "own"
    blind: bool = True
    """Whether it was made without seeing any judge's verdict."""
    outdated: bool = False
    """Whether it was made under an earlier definition of its tag."""


@dataclass(frozen=True, slots=True)
class RightTags:
    """One person's complete review, as a file holds it."""

    feedback: str
    right_tags: tuple[str, ...]
    reviewer: str = ""
    time: str = ""
    blind: bool = True
    later_tags: tuple[str, ...] = ()
    """Tags that joined the list after it was made, so that it says nothing of them."""


@dataclass(frozen=True, slots=True)
class Example:
    """A current, undisputed review that a judge may learn from."""

    id: int
    feedback: str
    tag: Tag
    verdict: Verdict
    reason: str = ""
    statement: str = ""
    added: bool = False
    override: bool = False
    pinned: bool = False
    retired: bool = False
    """A retired one teaches nothing, and is only listed."""
    feedback_id: int = 0
    reviewer: str = ""
    time: str = ""


@dataclass(frozen=True, slots=True)
class CompleteReview:
    """People's word that a feedback has these tags and no others, out of the tags then on the list."""

    case: Case
    """With the tags that the tagger last predicted for it. None, if it is in no run."""
    right_tags: tuple[Tag, ...]
    last_tag_id: int
    """Tags with a higher id joined the list later, so it says nothing of them."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """An OpenAI-compatible server, and the model to ask there."""

    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    concurrency: int = 8


def score(verdicts: Iterable[Verdict | None]) -> float | None:
    """Supported tags over predicted tags. No tags, or an unjudged one, leaves a row without a score."""
    given = list(verdicts)
    if not given or None in given:
        return None
    return given.count("yes") / len(given)


def verdict_for(probability: float) -> Verdict:
    """No means more likely wrong than right."""
    return "yes" if probability >= 0.5 else "no"


def is_unsure(probability: float) -> bool:
    return 0.35 < probability < 0.65


def standing(people: Verdict | None, judge: Verdict | None) -> Verdict | None:
    """A review wins. The store lends this to SQL under the same name."""
    return people or judge


def crowded_kinds(predicted: Iterable[Tag]) -> list[str]:
    """The kinds that allow one tag a row, and have more among these."""
    counts = Counter(tag.kind for tag in predicted if tag.one_a_row)
    return [kind for kind, count in counts.items() if count > 1]
