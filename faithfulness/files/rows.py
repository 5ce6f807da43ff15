"""Rows of feedback with predicted tags, from a file or a paste."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from faithfulness.domain import PredictedTag, Row
from faithfulness.errors import UserError
from faithfulness.files import marks, tag_columns
from faithfulness.files.answers import AnswerReader, Fields
from faithfulness.files.cells import Json, json_text
from faithfulness.files.column_names import CONTEXTS, FEEDBACK, ID, matching, name_key
from faithfulness.files.column_types import mark_types
from faithfulness.files.columns import ColumnsUsed, NamedColumns
from faithfulness.files.formats import PASTED
from faithfulness.files.sample import Sample, Source
from faithfulness.files.structure import Unreadable, opened
from faithfulness.files.table import Outline, Table, UnclearColumns, read_table
from faithfulness.files.tag_cells import count_tags, distinct_predictions, distinct_tags
from faithfulness.files.tag_columns import names_tags
from faithfulness.i18n import _

__all__ = ["PASTED", "ColumnsUsed", "Outline", "RowFile", "UnclearColumns", "read_rows"]

Cells = Sequence[str]


@dataclass(frozen=True, slots=True)
class RowFile:
    rows: list[Row]
    columns: ColumnsUsed
    outline: Outline
    headings: tuple[str, ...]
    """The names, as written, of the cells in each row's `lines`."""
    skipped: tuple[int, ...] = ()
    """The numbers of the filled lines that are no rows."""
    merged: int = 0
    """How many lines joined an earlier row."""
    unreadable: tuple[int, ...] = ()
    """The numbers of the lines whose answer could not be read, and which are left untagged."""
    question: str | None = None
    """The tagging question, if this is a ragas data set whose rows all ask the same one."""


class _Answer(NamedTuple):
    tags: tuple[str, ...]
    predictions: tuple[PredictedTag, ...]


def read_rows(
    data: bytes,
    name: str,
    *,
    feedback: str | Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    id: str | None = None,
    reviews: Sequence[str] = (),
    sheet: str | None = None,
    header_line: int | None = None,
    known: Collection[str] = (),
) -> RowFile:
    """Read a file's rows. Columns that are not named here are recognised, and `id=""` means none.

    `known` holds the `tag_key` of each listed tag. `reviews` names columns of people's labels.
    """
    named = NamedColumns([feedback] if isinstance(feedback, str) else feedback or (), tags or (), id, reviews)
    table = read_table(
        data,
        name,
        lambda header: named.fit(header, known),
        sheet,
        header_line=header_line,
        named=bool(feedback or tags),
        is_header=lambda cell: (
            name != PASTED or bool(matching([cell], [*FEEDBACK, *ID])) or names_tags(cell, ())
        ),
    )
    if table.header == ("column 1", "column 2") and not feedback and not tags:
        named = replace(named, feedback=["column 1"], tags=["column 2"])
    sample = Sample(table, known)
    table = replace(table, outline=replace(table.outline, columns=tuple(sample.sources)))
    columns = named.columns(table, sample)
    if not table.lines:
        raise UserError(_("The file has column names but no rows. Export it again, or choose another."))
    if not table.grid.typed:
        mark_types(table, [sample.sources[name].position for name in columns.feedback])
    rows, unreadable = _rows(table, columns, sample)
    merged = len(table.lines) - len(rows)
    question = _question(table, rows)
    return RowFile(rows, columns, table.outline, table.headings, table.skipped, merged, unreadable, question)


def _rows(table: Table, columns: ColumnsUsed, sample: Sample) -> tuple[list[Row], tuple[int, ...]]:
    used = {columns.feedback[-1], *columns.tags, columns.id}  # A title stays a column too, for scripts.
    others = [(name, position) for position, name in enumerate(table.header) if name not in used]
    id_source = sample.sources[columns.id] if columns.id else None
    feedback_in = _feedback_reader(columns.feedback, sample)
    answer_in = _answer_reader(columns.answer, sample)
    labels_in = _labels_reader(columns.reviews, sample) if columns.reviews else None
    marked = marks.reader(table, sample, columns.feedback, columns.tags, {*used, *columns.reviews})
    rows: list[Row] = []
    positions: dict[tuple[str, str], int] = {}
    unreadable: dict[int, str] = {}

    def add(number: int, cells: Cells) -> None:
        try:
            answer = answer_in(cells) if not marked or marked(cells) else _Answer((), ())
        except Unreadable as error:
            answer, unreadable[number] = _Answer((), ()), "" if unreadable else str(error)
        own_id = _text(id_source, cells).strip() if id_source else ""
        row = Row(
            own_id or str(len(rows) + 1),
            feedback_in(cells),
            answer.tags,
            {name: cells[position] for name, position in others},
            answer.predictions,
            (cells,),
            labels_in(cells) if labels_in else None,
        )
        position = positions.setdefault((own_id, row.feedback), len(rows)) if own_id or marked else len(rows)
        if position < len(rows):
            rows[position] = _merged(rows[position], row)
        else:
            rows.append(row)

    for number, cells in table.lines:
        try:
            add(number, cells)
        except UserError as error:
            raise UnclearColumns(str(table.grid.refusal(number, error)), table.outline) from None
    if len(unreadable) > sum(bool(row.tags) for row in rows):
        number, problem = next(iter(unreadable.items()))
        message = _(
            "{problem} Most answers in “{column}” are like it. Choose another column, import the tag list "
            "first, or have the tagger answer in JSON.",
            problem=table.grid.refusal(number, problem),
            column=columns.tags[0],
        )
        raise UnclearColumns(message, table.outline)
    return rows, tuple(unreadable)


def titled(title: str, body: str) -> str:
    if not body.strip():
        return title
    # Where a user gives no title, tools make one from the body's first words.
    repeats = body.lstrip().startswith(title.strip().rstrip(".…"))
    return body if repeats else f"{title}\n{body}"


def _feedback_reader(names: Sequence[str], sample: Sample) -> Callable[[Cells], str]:
    sources = [sample.sources[name] for name in names]
    listed = bool(matching(names, [CONTEXTS]))  # ragas keeps the feedback in a list.

    def read(cells: Cells) -> str:
        whole = ""
        for source in sources:
            text = _text(source, cells, listed)
            whole = titled(whole, text)
        return whole

    return read


def _text(source: Source, cells: Cells, listed: bool = False) -> str:
    if not (source.keys or listed):
        return str(cells[source.position])
    try:
        value = source.value(cells)
    except Unreadable:
        return ""
    if listed and isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = opened(value)
    return "\n".join(map(json_text, value)) if isinstance(value, list) else str(json_text(value))


def _answer_reader(fields: Fields, sample: Sample) -> Callable[[Cells], _Answer]:
    seen: set[str] = set()
    answer_in: Callable[[Cells], Json]
    sources = {
        n: sample.sources[n] for n in (*fields.tags, *fields.flags, *fields.confidence, *fields.reason)
    }
    if len(sources) == 1 and fields.tags:
        answer_in = sources[fields.tags[0]].value
        reader = AnswerReader(sample.known, sample.values(fields.tags[0]))
    else:
        answer_in = partial(_values, sources)
        reader = AnswerReader(sample.known, sample.readable(answer_in), fields)
    cells_read = itemgetter(*{source.position for source in sources.values()})
    answers: dict[object, _Answer] = {}  # Plain tags repeat.

    def read(cells: Cells) -> _Answer:
        if (answer := answers.get(cells_read(cells))) is None:
            predicted = distinct_predictions(reader.read(answer_in(cells)))
            noted = tuple([one for one in predicted if one[1:] != (None, "", "")])
            answer = _Answer(tuple(dict.fromkeys([one.tag for one in predicted])), noted)
            count_tags(seen, answer.tags)
            if not noted:
                answers[cells_read(cells)] = answer
        return answer

    return read


def _values(sources: Mapping[str, Source], cells: Cells) -> Json:
    return {name: source.value(cells) for name, source in sources.items()}


def _labels_reader(names: Sequence[str], sample: Sample) -> Callable[[Cells], tuple[str, ...] | None]:
    """Gives None where nobody labelled the row. Only an empty list says that no tag belongs."""
    answer_in = _answer_reader(tag_columns.fields(sample, list(names), ()), sample)
    # An annotation tool's list is one of annotations, and so is empty until somebody makes one.
    blanks = {
        name: ("", "[]") if name_key(name).endswith(("annotations", "responses")) else ("",) for name in names
    }

    def read(cells: Cells) -> tuple[str, ...] | None:
        if all(json_text(sample.sources[name].value(cells)).strip() in blanks[name] for name in names):
            return None
        return answer_in(cells).tags

    return read


def _merged(first: Row, later: Row) -> Row:
    labelled = first.right_tags is not None or later.right_tags is not None
    return replace(
        first,
        tags=distinct_tags(first.tags + later.tags),
        columns={name: value or later.columns[name] for name, value in first.columns.items()},
        predictions=distinct_predictions(first.predictions + later.predictions),
        lines=first.lines + later.lines,
        right_tags=distinct_tags((first.right_tags or ()) + (later.right_tags or ())) if labelled else None,
    )


def _question(table: Table, rows: Sequence[Row]) -> str | None:
    # Only beside ragas's contexts is "question" the tagging question. Elsewhere it is a survey's.
    names = ["userinput", "question"] if matching(table.header, [CONTEXTS]) else ["userinput"]
    asked = {row.columns.get(name, "").strip() for name in matching(table.header, names) for row in rows}
    return (asked.pop() or None) if len(asked) == 1 else None
