"""Which columns hold the feedback, its tags and its id: those that the user names, or else those recognised."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from faithfulness.files import column_names as names
from faithfulness.files import marks, tag_columns
from faithfulness.files.answers import Fields
from faithfulness.files.column_names import FEEDBACK, ID, INPUT, TITLE, matching, name_key, original
from faithfulness.files.sample import Sample
from faithfulness.files.table import Table, listing
from faithfulness.i18n import _
from faithfulness.text import fold


@dataclass(frozen=True, slots=True)
class ColumnsUsed:
    feedback: tuple[str, ...]
    """One, or a title and a body."""
    tags: tuple[str, ...]
    id: str | None
    reviews: tuple[str, ...] = ()
    """People's labels, which are brought in as complete reviews."""
    answer: Fields = field(default=Fields(), compare=False)
    """Which of `tags` are flags, and which other columns hold the tagger's confidence and reason."""
    by_people: tuple[str, ...] = field(default=(), compare=False)
    """Those that seem to hold people's labels."""


@dataclass(frozen=True, slots=True)
class NamedColumns:
    """What the user said about the columns. The rest is recognised, and an id of "" means none."""

    feedback: Sequence[str] = ()
    tags: Sequence[str] = ()
    id: str | None = None
    reviews: Sequence[str] = ()

    def fit(self, header: Sequence[str], known: Collection[str]) -> int:
        def has(name: str) -> bool:
            return bool(_named(header, name) or _named(header, name.partition(".")[0]))

        # A "column 3" has no heading, and so says nothing of where the header is.
        given = [name for name in (*self.feedback, *self.tags) if not re.fullmatch(r"column \d+", name)]
        if given and all(map(has, given)):
            return 3
        feedback = matching(header, FEEDBACK)
        tags = any(tag_columns.names_tags(column, known) for column in header if column not in feedback)
        return 2 if feedback and (tags or matching(feedback, [names.CONTEXTS])) else 0

    def columns(self, table: Table, sample: Sample) -> ColumnsUsed:
        every = list(sample.sources)
        for name in (*self.feedback, *self.tags, self.id, *self.reviews):
            if name and not _named(every, name):
                raise table.unclear(_("There is no column “{name}”.", name=name))
        tags, reviews = _all_named(every, self.tags), _all_named(every, self.reviews)
        feedback = [_named(every, name)[0] for name in self.feedback]
        if _is_export(table.header):
            feedback, tags = feedback or [table.header[1]], tags or [table.header[2]]
        feedback = feedback or _feedback(table, sample, [c for c in every if c not in (*tags, *reviews)])
        free = [column for column in every if column not in (*feedback, *reviews, *_results(table.header))]
        tags = tags or _tags(table, sample, free, feedback)
        for name in feedback:
            if name in tags:
                raise table.unclear(
                    _("“{name}” cannot hold both the feedback and the tags. Choose another.", name=name)
                )
        for name in reviews:
            if name in (*tags, *feedback):
                raise table.unclear(
                    _("“{name}” cannot also hold people's labels. Choose another.", name=name)
                )
        free = [column for column in free if column not in tags]
        answer = tag_columns.fields(sample, tags, free)
        by_people = tag_columns.by_people(sample, [*free, *reviews], tags)
        id = self._id(every, [column for column in free if column in table.header])
        return ColumnsUsed(tuple(feedback), tuple(tags), id, tuple(reviews), answer, tuple(by_people))

    def _id(self, every: Sequence[str], free: Sequence[str]) -> str | None:
        if self.id is not None:
            return next(iter(_named(every, self.id)), None)
        found = ["id"] if "id" in free else matching(free, ID)
        # Rows are numbered when the id is unclear, which loses nothing.
        return found[0] if len(found) == 1 else None


def _feedback(table: Table, sample: Sample, columns: Sequence[str]) -> list[str]:
    # In a chat, "user" is what the user wrote. As a column of its own, it is who they are.
    skipped = sample.containers | {column for column in columns if name_key(column) in ("user", "human")}
    texts = [column for column in columns if column not in skipped and not _lies_in_answer(column)]

    def best(wanted: names.Names, among: Sequence[str]) -> list[str]:
        lasts = matching([column.rpartition(".")[2] for column in among], wanted)
        found = matching(among, wanted) or [c for c in among if c.rpartition(".")[2] in lasts]
        return [column for column in found if column.count(".") == min(c.count(".") for c in found)]

    found = best([*FEEDBACK, *INPUT], texts)
    if not found:
        raise table.unclear(_("No column of feedback was found. Name one “feedback”, or choose it."))
    # A tracker calls an issue's title its summary. Beside any other body, a summary may be a model's.
    if sorted(name_key(column.rpartition(".")[2]) for column in found) == ["description", "summary"]:
        return sorted(found, key=name_key, reverse=True)
    if len(found) > 1:
        raise table.unclear(
            _("The feedback could be in any of {columns}. Choose one.", columns=listing(found))
        )
    holder = found[0].rpartition(".")[0]
    titles = best(TITLE, [c for c in texts if c != found[0] and c.rpartition(".")[0] == holder])
    return titles[:1] + found


def _lies_in_answer(column: str) -> bool:
    return any(
        names.is_output(part)
        or names.is_prediction(part)
        or names.tag_name_parts(part)
        or names.by_people(part)
        or names.is_reply(part)
        for part in column.split(".")[:-1]
    )


def _tags(table: Table, sample: Sample, columns: Sequence[str], feedback: Sequence[str]) -> list[str]:
    groups = tag_columns.predicted(sample, columns)
    if groups and sample.holds_ticks(groups[0][0]):  # A "predicted" of 1 or 0 may only mark each line's tag.
        worded = tag_columns.predicted(sample, [name for name in columns if not sample.holds_ticks(name)])
        if worded and marks.lines_by_feedback(table, sample, feedback, worded[0]):
            groups = worded
    if not groups:
        raise table.unclear(
            _(
                "No column of predicted tags was found. Name one “tags”, or choose it. "
                "If each tag has a column of its own, import the tag list first."
            )
        )
    if len(groups) > 1:
        rivals = listing([group[0] for group in groups])
        raise table.unclear(_("The predicted tags could be in any of {columns}. Choose.", columns=rivals))
    return groups[0]


def _is_export(header: Sequence[str]) -> bool:
    """Whether this is a run's export, in which the user's own columns must not rival the first three."""
    return tuple(header[:3]) == ("id", "feedback", "tags") and "corrected_tags" in header


def _results(header: Sequence[str]) -> Sequence[str]:
    """The columns that an export added, which are full of tags."""
    if {"faithfulness_score", "corrected_tags"} <= set(header):
        return header[header.index("faithfulness_score") : header.index("corrected_tags") + 1]
    return ()


def _all_named(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(column for name in wanted for column in _named(header, name)))


def _named(header: Sequence[str], name: str) -> list[str]:
    """The column of this name and its repeats, in any letter case if none has it exactly."""
    exact = [column for column in header if name in (column, original(column))]
    return exact or [column for column in header if fold(original(column)) == fold(name)]
