"""Reviews as a file."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PureWindowsPath

from faithfulness.domain import ExampleState, Replaces, Review, RightTags
from faithfulness.errors import UserError
from faithfulness.files.cells import storable, yes_or_no
from faithfulness.files.column_names import FEEDBACK, TITLE, matching, name_key, shows_verdicts
from faithfulness.files.dates import DateColumn
from faithfulness.files.fields import as_fields
from faithfulness.files.rows import titled
from faithfulness.files.structure import structure
from faithfulness.files.table import Table, read_table
from faithfulness.files.tag_cells import count_tags, parse_tags, split_names, tag_name
from faithfulness.files.writing import Cell, json_line
from faithfulness.i18n import _
from faithfulness.text import shorten, tag_key

_FIELDS = {
    "feedback": FEEDBACK,
    "tag": ("tag", "predictedtag predictedlabel 预测标签", "tagname label 标签 标签名称 標籤"),
    "verdict": (
        "verdict",
        "correct iscorrect supported judgement judgment decision "
        "判定 结论 是否正确 审核结果 复核结果 判定结果",
        "result 判断 结果",
    ),
    "reason": ("reason", "rationale explanation 理由 原因", "note notes 备注"),
    "reviewer": ("reviewer", "reviewedby annotator 审核人 复核人 评审人 标注人"),
    "statement": ("statement", "陈述"),
    "added": ("added", "补充"),
    "override": ("override", "改判"),
    # A plain "date" is usually the feedback's, and would make a new review lose to older ones.
    "time": ("time", "reviewedat reviewtime 审核时间 复核时间", "timestamp 时间"),
    "state": ("state", "examplestate 示例状态"),
    "replaces": ("replaces",),
    "blind": ("blind", "盲审"),
    "outdated": ("outdated", "已过时"),
    "right_tags": ("righttags", "correcttags truetags goldtags gold 正确标签 正確標籤 人工标签"),
    "later_tags": ("latertags",),
}
_STATES: dict[str, ExampleState | None] = {
    "": None,
    "active": "active",
    "pinned": "pinned",
    "retired": "retired",
    "启用": "active",
    "置顶": "pinned",
    "停用": "retired",
}
_REPLACES: dict[str, Replaces] = {"all": "all", "none": "none"}
_MANY_EMPTY = 10


def read_reviews(
    data: bytes,
    name: str,
    known: Collection[str] = (),
    reviewer: str = "",
    stored: Callable[[list[str]], Sized] = lambda texts: (),
) -> list[Review | RightTags]:
    """A line holds a tag and its verdict, or all the right tags. One that names nobody is `reviewer`'s, or the file's.

    `known` is as for `parse_tags`. `stored` picks out the texts that the project holds.
    """
    found = _with_titles(read_table(data, name, _fit), stored)
    takes_complete = bool(matching(found.header, _FIELDS["right_tags"]))
    takes_verdicts = bool(matching(found.header, _FIELDS["verdict"]))
    table = as_fields(found, _FIELDS, ["feedback"] if takes_complete else ["feedback", "tag", "verdict"])
    beside_verdicts = shows_verdicts(found.header)
    position = table.header.index("time")
    times = DateColumn(cells[position] for _number, cells in table.lines)
    by_default = storable(reviewer) or named_after(name)
    reviews: list[Review | RightTags] = []
    seen: set[str] = set()
    untouched: list[bool] = []

    def add(cells: dict[str, str]) -> None:
        if not cells["feedback"].strip():
            raise UserError(_("The feedback is missing. Fill it in, or delete the row."))
        reviewer = cells["reviewer"].strip() or by_default
        time = _utc(times.read(cells["time"])) if cells["time"].strip() else ""
        blind = yes_or_no(cells["blind"]) is not False and not beside_verdicts
        of_one_tag = takes_verdicts and cells["tag"].strip() and not cells["right_tags"].strip()
        if of_one_tag or not takes_complete:
            review = _review(cells, reviewer, time, blind)
            names = _listed_tags(review.tag, known)
            reviews.extend(replace(review, tag=name) for name in names)
            count_tags(seen, names)
        else:
            right = parse_tags(cells["right_tags"], known)
            later = _later_tags(cells["later_tags"])
            reviews.append(RightTags(cells["feedback"], right, reviewer, time, blind, later))
            count_tags(seen, right)
            untouched.append(not cells["right_tags"].strip())

    table.each(add)
    if "later_tags" not in found.header:  # Which only an export has, and every line of that is a review.
        _refuse_unfinished(untouched)
    return reviews


def named_after(path: str) -> str:
    """A file as its own reviewer. A second download of it is the same one."""
    name = PureWindowsPath(path).name  # This flavour of path splits at either slash.
    return storable(re.sub(r" ?\(\d+\)(?=\.\w+$)", "", name))


def review_records(reviews: Iterable[Review | RightTags]) -> tuple[tuple[str, ...], Iterator[list[Cell]]]:
    """The header and records that `read_reviews` reads back."""
    return tuple(_FIELDS), ([_cell(review, field) for field in _FIELDS] for review in reviews)


def _refuse_unfinished(empty: Sequence[bool]) -> None:
    """An empty cell says that no tag belongs. So many may as well be rows that nobody has got to."""
    if sum(empty) >= _MANY_EMPTY and (2 * sum(empty) > len(empty) or all(empty[-_MANY_EMPTY:])):
        raise UserError(
            _(
                "The right tags are empty in {empty:,} of {rows:,} rows. Delete the rows that nobody has reviewed, "
                "and write [] where no tag belongs.",
                empty=sum(empty),
                rows=len(empty),
            )
        )


def _cell(review: Review | RightTags, field: str) -> Cell:
    value = getattr(review, field, None)
    if field == "later_tags":
        return json_line(value).strip() if value else None
    return list(value) if isinstance(value, tuple) else value


def _with_titles(table: Table, stored: Callable[[list[str]], Sized]) -> Table:
    """A title is joined to its body as in a run, unless the runs were made of the bodies alone."""
    found = matching(table.header, FEEDBACK)
    if sorted(map(name_key, found)) == ["description", "summary"]:
        found.sort(key=name_key, reverse=True)
    elif len(found) == 1 and (titles := matching([c for c in table.header if c not in found], TITLE)):
        found.insert(0, titles[0])
    else:
        return table
    title, body = map(table.header.index, found)
    bodies = [cells[body] for _number, cells in table.lines]
    joined = [titled(cells[title], cells[body]) for _number, cells in table.lines]
    texts = max(joined, bodies, key=lambda each: len(stored(each)))
    lines = [(number, [text, *cells]) for text, (number, cells) in zip(texts, table.lines, strict=True)]
    return replace(table, header=("feedback", *("" if c in found else c for c in table.header)), lines=lines)


def _later_tags(cell: str) -> tuple[str, ...]:
    """An export lists them as JSON, and there may be more than one row could have."""
    listed = structure(cell.strip())
    return tuple(map(str, listed)) if isinstance(listed, list) else split_names(cell)


def _listed_tags(cell: str, known: Collection[str]) -> Sequence[str]:
    """A cell is one tag, separators and all, unless it is several of the listed ones."""
    if not known or tag_key(cell) in known:
        return [cell]
    names = split_names(cell)
    return names if names and all(tag_key(name) in known for name in names) else [cell]


def _fit(header: Sequence[str]) -> int:
    has = {field for field, names in _FIELDS.items() if matching(header, names)}
    return len(has) if has >= {"feedback", "tag", "verdict"} or has >= {"feedback", "right_tags"} else 0


def _review(cells: dict[str, str], reviewer: str, time: str, blind: bool) -> Review:
    if (verdict := yes_or_no(cells["verdict"])) is None:
        raise UserError(_("The verdict is missing. Write yes or no, or delete the row."))
    if (state := tag_key(cells["state"])) not in _STATES:
        raise UserError(
            _(
                "“{value}” is not an example's state. Write active, pinned or retired.",
                value=shorten(cells["state"], 40),
            )
        )
    return Review(
        feedback=cells["feedback"],
        tag=tag_name(cells["tag"]),
        verdict="yes" if verdict else "no",
        reason=cells["reason"],
        reviewer=reviewer,
        statement=cells["statement"],
        added=bool(yes_or_no(cells["added"])),
        override=yes_or_no(cells["override"]),
        time=time,
        state=_STATES[state],
        replaces=_REPLACES.get(tag_key(cells["replaces"]), "own"),
        blind=blind,
        outdated=bool(yes_or_no(cells["outdated"])),
    )


def _utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
