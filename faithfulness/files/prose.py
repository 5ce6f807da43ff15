"""Tags in plain text: between separators, dressed up as a chat model does, or in a sentence of listed tags."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from faithfulness import limits
from faithfulness.domain import PredictedTag
from faithfulness.files.cells import Json, flag, said
from faithfulness.files.field_names import role
from faithfulness.files.structure import SEPARATORS, Unreadable
from faithfulness.i18n import _
from faithfulness.text import shorten, tag_key

_PIECE = re.compile(f"[^{SEPARATORS}]+")
_MOST_PIECES = 8  # Of one listed tag. The bounds keep the searches linear.
_MOST_TOKENS = 24
_BARE_LIST = re.compile(r"\[([^\[\]]*)\]|\{([^{}:：]*)\}")

_BULLET = re.compile(r"^\s*+(?:[-*•] |\d\d?[.)] |\d\d?[、．）]|\d\d?\.(?=[\u3400-\u9fff]))")
_TICKED = re.compile(
    r"(?:[-*•] )?(?:(?P<yes>\[[xX✓]\] |[✅✓✔☑])|\[ \] |[❌✗✘☐])\ufe0f?(?P<item>[^\n\[✅✓✔☑❌✗✘☐]*+)"
)
_NAME = re.compile(r"(?!(?:and|及|以及) )[^\W\d]\w*+(?: \w++)*+")
_EMPHASIS = re.compile(r"\*\*|`")
_DRESSED = re.compile(r"""(?:(?:and|及|以及) )?["'“‘「【\[#]?(.*?)["'”’」】\]]?[.。]?""")
_SCORED = re.compile(
    r"(?P<tag>.+?) ?(?:[(（\[]|[:：=] ?|- )(?:(?:confidence|score|置信度)[:：= ]*+)?"
    r"(?P<score>[01]?\.\d+|\d{1,3}(?:\.\d+)?%|(?<=[:：] )\w+|(?<=[:：=])\w+)[)）\]]?[.。]?",
    re.IGNORECASE,
)
_PERCENTAGE = re.compile(r"(?P<tag>.+) (?P<score>\d{1,3}(?:\.\d+)?%)")
_TICK_AFTER = re.compile(r"(?P<tag>.+?)[:：]? ?(?P<tick>[✅✓✔❌✗✘])\ufe0f?")
_ASIDE = re.compile(r"(?:high|medium|low|[高中低])$|not ", re.IGNORECASE)
_FRACTION = re.compile(r"0\.[0-9]+")
_EXPLAINED = re.compile(r"(?P<head>.{1,200}?)(?:[:：]| [-–—] |——|[(（](?!\d))(?P<reason>.+?)[)）]?")
_FIELD = re.compile(
    r"(?:(?P<line>^)[-*#• ]*+(?:\d\. )?|[;；,，|。.] ?)\**+(?P<name>[^\W\d][\w ]{0,40}+)\**+[:：]\**+",
    re.MULTILINE,
)
_ANSWER = re.compile(r"(?:final )?(?:answer|output|result|prediction)s?|答案|结果|输出", re.IGNORECASE)
_LEFTOVER = re.compile(r"""[{}]|```|--:?\s?\||</?\w+>|<\w+\.\w+:|["']\s?:|=['"]|\[\s?["']|^\[[^\]]*+$""")

_TOKEN = re.compile(r"[^\W\u3400-\u9fff]+|\S")
_WORD = re.compile(r"[^\s\u3400-\u9fff，。、]+|[\u3400-\u9fff]{1,2}")
_STOP = re.compile(r"[.!。！]$|[a-z][.!?] [A-Z]|[。！？].")
_OPENER = re.compile(
    r"(?:sorry|unfortunately|as an ai|i(?:'m|’m| am) (?:sorry|unable|not sure)|i (?:think|would|apologi[sz]e)"
    r"|(?:this|it) (?:is|looks|seems)|th(?:e|is) (?:user|customer|feedback|review|text|tags?) )\b"
    r"|\w*(?:error|exception):|很?抱歉|对不起|[该这此]条?(?:用户)?(?:反馈|评论)|用户(?:表示|提到|认为|希望|说)",
    re.IGNORECASE,
)
_JOINERS = frozenset(["and", *"./\\&+>-–—·→和与及[]【】()（）"])
# No word that could deny or doubt a tag, such as "not", "or", "than" or 不.
_FILLING = (
    "a about also an and applicable applies apply appropriate are area as assign assigned be belongs best "
    "both categories categorised categorized category classified classify clearly comment concerns "
    "correct d describes falls feature feedback fit fits following for here i in into is issue it its "
    "label labeled labelled labels like looks message module most of one plus problem regarding related "
    "relates relevant report reports review s should so tag tagged tags text that the therefore think "
    "this to topic type under well with would "
)
_FILLERS = _JOINERS | {
    *_FILLING.split(),
    *"这该此条个一用户反馈评论属于是为应被归类入到分标签记打上模块型问题的关有相涉同时也并且以主要内容",
    *".,;:!'\"’‘“”。，；：、！「」",
}

key = lru_cache(maxsize=4 * limits.DISTINCT_TAGS)(tag_key)  # A file repeats a few tags many times.


def pieces(text: str, known: Collection[str] = ()) -> Iterator[str]:
    """What lies between the separators. A listed tag stays whole, though it holds one."""
    if match := _BARE_LIST.fullmatch(text):
        text = match[match.lastindex or 0]
    found = list(_PIECE.finditer(text))
    first = 0
    while first < len(found):
        start = found[first].start()
        longest_first = reversed(range(first + 1, min(first + _MOST_PIECES, len(found)))) if known else ()
        last = next((i for i in longest_first if key(text[start : found[i].end()]) in known), first)
        if piece := text[start : found[last].end()].strip():
            yield piece
        first = last + 1


def labelled_fields(text: str, known: Collection[str]) -> dict[str, Json]:
    """The fields of "Module: Export; Type: BUG", or of such lines. Text before the first has the name ""."""
    if (":" not in text and "：" not in text) or any(
        key(piece) in known for piece in pieces(text, known) if ":" in piece or "：" in piece
    ):
        return {}
    fields: dict[str, list[str]] = {}
    name, start = "", 0
    for match in _FIELD.finditer(text):
        found = "tags" if _ANSWER.fullmatch(match["name"].strip()) else match["name"].strip()
        inline = role(found) != "unknown" and (role(name) != "reason" or length(found) < 3)
        if key(found) not in known and (inline or match["line"] is not None):
            fields.setdefault(name, []).append(text[start : match.start()].strip())
            name, start = found, match.end()
    fields.setdefault(name, []).append(text[start:].strip())
    if not any(role(name) in ("tags", "confidence", "reason") for name in fields):
        return {}
    return {name: value for name, values in fields.items() if (value := "\n".join(values).strip()) or name}


def plain_tags(text: str, known: Collection[str], loosely: bool) -> list[PredictedTag]:
    """The quick way through most cells: short names between separators. Empty if there is anything else."""
    names = [] if text.startswith(("[", "{")) else list(pieces(text, known))
    plain = all(map(_is_name, names)) and not (loosely and any(key(name) not in known for name in names))
    return list(map(PredictedTag, names)) if plain else []


@lru_cache(maxsize=limits.DISTINCT_TAGS)
def _is_name(piece: str) -> bool:
    return bool(_NAME.fullmatch(piece)) and length(piece) <= 3 and not _OPENER.match(piece)


def tags_in(text: str, known: Collection[str], loosely: bool) -> list[PredictedTag]:
    """The tags in text without structure. If `loosely`, a space or a slash may part two listed tags."""
    if match := _BARE_LIST.fullmatch(text):
        text = match[match.lastindex or 0]
    text = _only_ticked(text, known)
    found: list[PredictedTag] = []
    remarks: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if _LEFTOVER.search(line) and not all(key(piece) in known for piece in pieces(line, known)):
            raise Unreadable(text)
        if found or not line.endswith((":", "：")):
            tags = _line(line, known, loosely)
            found += tags or []
            remarks += [line] * (tags is None)
    if not remarks and (found or not text.rstrip().endswith((":", "："))):
        return found
    # Beside a line of listed tags, a sentence is their reason. Beside any other line, it is all prose.
    if not found or any(key(one.tag) not in known for one in found):
        raise Unreadable(text)
    return [one._replace(reason=one.reason or " ".join(remarks)) for one in found]


def length(text: str) -> int:
    """In words, of which two Chinese characters make one."""
    return len(_WORD.findall(text))


def is_sentence(line: str) -> bool:
    longest = max((length(piece) for piece in pieces(line)), default=0)
    return longest > 12 or bool(_OPENER.match(line)) or (longest > 3 and bool(_STOP.search(line)))


def score(text: str) -> float | None:
    """A number as written, or a percentage as a fraction."""
    try:
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None
    return number if 0 <= number <= 100 else None


def _only_ticked(text: str, known: Collection[str]) -> str:
    """A checklist without its crossed-out items. A tag's own name may begin with a mark too: "❌ Broken"."""
    items = list(_TICKED.finditer(text))
    if not items or not all(item["item"].strip(SEPARATORS + " ") for item in items):
        return text
    both_marks = len({bool(item["yes"]) for item in items}) == 2
    as_written, bare = (
        any(key(item[part].strip(SEPARATORS + " ")) in known for item in items) for part in (0, "item")
    )
    boxes = all("[" in item[0] for item in items)
    if as_written or not (both_marks or bare or boxes):
        return text
    return _TICKED.sub(lambda item: f"\n{item['item']}" if item["yes"] else "\n", text)


def _line(line: str, known: Collection[str], loosely: bool) -> list[PredictedTag] | None:
    """None for a sentence that is not made of listed tags."""
    if all(key(piece) in known for piece in pieces(line, known)):
        return [PredictedTag(piece) for piece in pieces(line, known)]
    line = _EMPHASIS.sub("", _BULLET.sub("", line)).strip()
    tags = _tags(line, known, loosely)
    if all(key(one.tag) in known for one in tags):
        return tags
    explained = _EXPLAINED.fullmatch(line)
    if explained and (key(head := explained["head"].strip()) in known or _is_name(head)):
        applies, reason = said(explained["reason"].strip())
        more = any(key(one.tag) in known for one in tags[1:]) or any(
            _is_verdict(piece) or (key(head) not in known and _may_be_a_tag(piece))
            for piece in pieces(reason)
        )
        if applies is not None and not more:
            return [PredictedTag(head, reason=reason)] * applies
    sentence = is_sentence(line)
    if (sentence or any(length(one.tag) > 3 for one in tags)) and (
        named := _made_of_listed(line, known, _FILLERS)
    ):
        return [PredictedTag(name) for name in named]
    if explained and _explains(explained["reason"]):
        heads = _tags(explained["head"], known, loosely)
        if heads and all(key(one.tag) in known for one in heads):
            return [one._replace(reason=explained["reason"].strip()) for one in heads]
    return None if sentence else tags


def _is_verdict(piece: str) -> bool:
    """Such as "Search: no"."""
    explained = _EXPLAINED.fullmatch(piece)
    return explained is not None and said(explained["reason"].strip())[0] is not None


def _may_be_a_tag(piece: str) -> bool:
    return length(piece) == 1 or (piece[0].isupper() and _is_name(piece))


def _explains(text: str) -> bool:
    """A word or two after a listed tag, as in "Search (web)", make a new tag. More are its reason."""
    return length(next(pieces(text), "")) > 2 or role(text) == "confidence"


def _tags(text: str, known: Collection[str], loosely: bool) -> list[PredictedTag]:
    found: list[PredictedTag] = []
    for piece in pieces(text, known):
        if found and _FRACTION.fullmatch(piece) and key(piece) not in known:
            found[-1] = found[-1]._replace(confidence=float(piece))
        else:
            found += _piece(piece, known, loosely)
    return found


def _piece(piece: str, known: Collection[str], loosely: bool) -> list[PredictedTag]:
    if key(piece) in known or len(piece) > limits.TAG_CHARACTERS:
        return [PredictedTag(piece)]
    piece, confidence = _BULLET.sub("", piece), None
    if match := _EXPLAINED.fullmatch(piece):
        head, aside = match["head"].strip(), match["reason"].strip()
        applies, reason = said(aside)
        if applies is not None and not reason:
            return [PredictedTag(head)] * applies
        if key(head) in known and _ASIDE.match(aside):
            return [PredictedTag(head, reason=f"({aside})")]
    if (match := _TICK_AFTER.fullmatch(piece)) and key(match["tag"]) in known:
        return [PredictedTag(match["tag"])] * bool(flag(match["tick"]))
    if (match := _PERCENTAGE.fullmatch(piece)) and key(match["tag"]) in known:
        return [PredictedTag(match["tag"], score(match["score"]))]
    if match := _SCORED.fullmatch(piece):
        if not match["score"].isalnum():
            piece, confidence = match["tag"], score(match["score"])
        elif key(match["tag"]) in known and (applies := flag(match["score"])) is not None:
            return [PredictedTag(match["tag"])] * applies
    bare = _DRESSED.fullmatch(piece)
    name = bare[1].strip() if bare and key(bare[1]) in known else piece.rstrip(".。")
    if key(name) in known:
        return [PredictedTag(name, confidence)]
    names = _hashed(name, known)
    if loosely and len(joined := _made_of_listed(name, known, _JOINERS)) > 1:
        names = joined
    return [PredictedTag(name, confidence) for name in names if name]


def _hashed(name: str, known: Collection[str]) -> list[str]:
    """Export#BUG is two tags and FOOD#QUALITY is one, which only the tag list can tell."""
    parts = [part.strip() for part in name.split("#") if part.strip()]
    if len(parts) < 2 or any(part.isdigit() for part in parts):
        return [name]
    if name.startswith("#") or any(key(part) in known for part in parts):
        return parts
    if not re.search(r"\w#\w", name) or any("#" in listed for listed in known):
        return [name]
    problem = _("“{name}” may be one tag or several. Import the tag list first.", name=shorten(name, 60))
    raise Unreadable(name, problem)


def _made_of_listed(text: str, known: Collection[str], between: Collection[str]) -> list[str]:
    """The listed tags in `text`, if all its other words are among `between`."""
    tokens = list(_TOKEN.finditer(text)) if known else []
    names: list[str] = []
    first, end = 0, -1
    while first < len(tokens):
        start = tokens[first].start()
        ends = reversed(range(first, min(first + _MOST_TOKENS, len(tokens))))
        last = next((i for i in ends if tag_key(text[start : tokens[i].end()]) in known), None)
        if last is None and tokens[first][0].lower() in between:
            first += 1
            continue
        if last is None or start == end:  # Chinese has no spaces: 导出性能 is a word of its own.
            return []
        first, end = last + 1, tokens[last].end()
        names.append(text[start:end])
    return names
