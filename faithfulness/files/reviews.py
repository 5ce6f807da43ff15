"""Reviews as a file."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import PureWindowsPath

from faithfulness.domain import ExampleState, Replaces, Review
from faithfulness.errors import UserError
from faithfulness.files.cells import storable, yes_or_no
from faithfulness.files.column_names import FEEDBACK
from faithfulness.files.dates import DateColumn
from faithfulness.files.fields import read_fields
from faithfulness.files.tag_cells import count_tags, tag_name
from faithfulness.files.writing import Cell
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


def read_reviews(data: bytes, name: str) -> list[Review]:
    """Read reviews. One without a reviewer is credited to the file."""
    table = read_fields(data, name, _FIELDS, required=["feedback", "tag", "verdict"])
    position = table.header.index("time")
    times = DateColumn(cells[position] for _number, cells in table.lines)
    file = storable(PureWindowsPath(name).name)  # This flavour of path splits at either slash.
    reviews: list[Review] = []
    seen: set[str] = set()

    def add(cells: dict[str, str]) -> None:
        reviews.append(_review(cells, file, times))
        count_tags(seen, [reviews[-1].tag])

    table.each(add)
    return reviews


def review_records(reviews: Iterable[Review]) -> tuple[tuple[str, ...], Iterator[list[Cell]]]:
    """The header and records that `read_reviews` reads back."""
    return tuple(_FIELDS), ([getattr(review, field) for field in _FIELDS] for review in reviews)


def _review(cells: dict[str, str], file: str, times: DateColumn) -> Review:
    if not cells["feedback"].strip():
        raise UserError(_("The feedback is missing. Fill it in, or delete the row."))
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
        reviewer=cells["reviewer"].strip() or file,
        statement=cells["statement"],
        added=bool(yes_or_no(cells["added"])),
        override=yes_or_no(cells["override"]),
        time=_utc(times.read(cells["time"])) if cells["time"].strip() else "",
        state=_STATES[state],
        replaces=_REPLACES.get(tag_key(cells["replaces"]), "own"),
    )


def _utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
