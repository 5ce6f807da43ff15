"""A verdict's reason: what in this row pointed its way, in the feedback's language."""

from typing import NamedTuple

from faithfulness.domain import Example, Tag, Verdict
from faithfulness.judges.statements import name_in
from faithfulness.text import Language, shorten

_QUOTE_LENGTH = {"en": 80, "zh": 32}
_NOTABLE_SHIFT = 0.3
_CLOSE = 0.15

_SENTENCES = {
    "example yes": (
        "It resembles “{example}”, where a reviewer accepted this tag.",
        "它与「{example}」相似，复核人认可了那条反馈的这个标签。",
    ),
    "example no": (
        "It resembles “{example}”, where a reviewer rejected this tag.",
        "它与「{example}」相似，复核人否定了那条反馈的这个标签。",
    ),
    "reviews yes": (
        "Reviewers mostly accepted “{tag}” on rows like this one.",
        "在类似的反馈上，复核人大多认可「{tag}」。",
    ),
    "reviews no": (
        "Reviewers often rejected tags on rows like this one.",
        "在类似的反馈上，标签常被复核人否定。",
    ),
    "mention": ("It says “{mention}”.", "反馈提到了「{mention}」。"),
    "close": ("“{passage}” is close to what “{tag}” means.", "「{passage}」与「{tag}」的含义相近。"),
    "far": ("“{passage}” is far from what “{tag}” means.", "「{passage}」与「{tag}」的含义相去较远。"),
    "rival": ("“{passage}” sounds more like “{rival}”.", "「{passage}」更像是「{rival}」。"),
    "catch-all yes": ("No other tag clearly fits “{passage}”.", "没有别的标签明显符合「{passage}」。"),
    "catch-all no": ("A more specific tag fits “{passage}”.", "有更具体的标签符合「{passage}」。"),
    "rows": (
        "The tagger gave this tag to {with_tag} of the {rows} most similar rows.",
        "最相似的 {rows} 条反馈中，有 {with_tag} 条带这个标签。",
    ),
    "rows rival": (
        "The tagger gave that tag to {with_rival} of the {rows} most similar rows, and this one to {with_tag}.",
        "最相似的 {rows} 条反馈中，有 {with_rival} 条带那个标签，{with_tag} 条带这个标签。",
    ),
    "stands": (
        "Nothing in “{passage}” speaks clearly against “{tag}”.",
        "「{passage}」中没有明显不符合「{tag}」的内容。",
    ),
    "outweighed": (
        "“{passage}” is unlike most feedback tagged “{tag}”.",
        "「{passage}」与多数带「{tag}」的反馈不太像。",
    ),
    "cannot tell": (
        "Its wording does not settle “{tag}”, and too few other rows have this tag to compare it with.",
        "单凭这条反馈的措辞无法判断「{tag}」，可供比较的同标签反馈也太少。",
    ),
}


class Clues(NamedTuple):
    tag: Tag
    catch_all: bool
    passage: str
    """The piece of the feedback that is closest to the rival, or without one to the tag."""
    meaning: float
    mention: str
    rival: Tag | None
    """A tag that the tagger passed over, and that fits better."""
    neighbours: tuple[int, int, int]
    """How many similar rows were looked at, how many got the tag, and how many its rival."""
    from_reviews: float
    example: Example | None
    """The closest one that was decided the verdict's way."""


def reason(language: Language, verdict: Verdict, clues: Clues, *, cannot_tell: bool) -> str:
    keys = ["cannot tell"] if cannot_tell else _for(clues) if verdict == "yes" else _against(clues)
    rows, with_tag, with_rival = clues.neighbours
    return ("" if language == "zh" else " ").join(
        _SENTENCES[key][language == "zh"].format(
            tag=name_in(clues.tag, language),
            rival=clues.rival and name_in(clues.rival, language),
            passage=shorten(clues.passage, _QUOTE_LENGTH[language]),
            example=clues.example and shorten(clues.example.feedback, _QUOTE_LENGTH[language]),
            mention=clues.mention,
            rows=rows,
            with_tag=with_tag,
            with_rival=with_rival,
        )
        for key in keys
    )


def _for(clues: Clues) -> list[str]:
    rows, with_tag, _ = clues.neighbours
    keys = ["example yes"] if clues.example else []
    if clues.catch_all:
        keys.append("catch-all yes")
    elif clues.mention:
        keys.append("mention")
    elif clues.meaning > _CLOSE:
        keys.append("close")
    if with_tag > 1 and with_tag >= 0.3 * rows:
        keys.append("rows")
    if not keys and clues.from_reviews > _NOTABLE_SHIFT:
        keys.append("reviews yes")
    return keys or ["stands"]


def _against(clues: Clues) -> list[str]:
    rows, with_tag, with_rival = clues.neighbours
    keys = []
    if clues.example:
        keys.append("example no")
    elif clues.from_reviews < -_NOTABLE_SHIFT:
        keys.append("reviews no")
    if clues.rival:
        keys.append("rival")
    elif clues.catch_all and not keys:
        keys.append("catch-all no")
    elif clues.meaning < _CLOSE and not (clues.mention or clues.catch_all):
        keys.append("far")
    if clues.rival and with_rival > with_tag:
        keys.append("rows rival")
    elif rows > 2 and with_tag < 0.3 * rows:
        keys.append("rows")
    return keys or ["outweighed"]
