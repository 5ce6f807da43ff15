"""What reviewers found of each tag, over all runs: how often it is right or missed, and what it is confused with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from faithfulness.domain import Example, Tag
from faithfulness.project import Project
from faithfulness.store import Database, examples, runs, settings, tags
from faithfulness.text import shingles

_ROWS_A_SIDE = 3


class Slip(NamedTuple):
    """The tagger gave a tag that is wrong, missed one that is right, or gave the one for the other."""

    wrong: Tag | None
    right: Tag | None


@dataclass(frozen=True, slots=True)
class TrackRecord:
    """By tag id. Reviews favour the hard rows, so these are counts and not estimates."""

    rows: Mapping[int, int]
    right: Counter[int]
    wrong: Counter[int]
    missed: Counter[int]
    confusions: Mapping[tuple[int, int], Sequence[int]]
    """The feedback ids for each wrong tag and the right one in its place."""


class Instance(NamedTuple):
    feedback: str
    reasons: Sequence[str]
    mistaken: bool
    """The tagger gave it the other tag."""


class Confusion(NamedTuple):
    other: Tag
    given_instead: int
    """Rows that were given the tag, and belong under the other."""
    lost_to: int
    own: Sequence[Instance]
    others: Sequence[Instance]


def slips(wrong: Sequence[Tag], missed: Sequence[Tag], found: Sequence[Tag]) -> Iterator[Slip]:
    """Those of one feedback. A wrong tag stood in for the missed ones of its kind, or beside the only right one."""
    for tag in wrong:
        instead, beside = ([other for other in each if other.kind == tag.kind] for each in (missed, found))
        rivals = instead or (beside if len(beside) == 1 else [])
        yield from (Slip(tag, other) for other in rivals) if rivals else [Slip(tag, None)]
    yield from (Slip(None, tag) for tag in missed if all(other.kind != tag.kind for other in wrong))


def of_project(project: Project) -> TrackRecord:
    with project.reading() as db:
        version = settings.revision(db), runs.ids(db)
        return project.cache.get("track record", version, lambda: _count(db, uses(project, db)))


def uses(project: Project, db: Database) -> Mapping[int, int]:
    """Counting them reads every run, and no review changes them."""
    version = settings.revision(db).without_reviews, runs.ids(db)
    return project.cache.get("uses", version, lambda: tags.uses(db))


def confusions(project: Project, tag: Tag, most: int) -> list[Confusion]:
    """The commonest first, each with rows that truly have the one tag and rows that truly have the other."""
    pairs, sizes = of_project(project).confusions, Counter[int]()
    for pair, ids in pairs.items():
        if tag.id in pair:
            sizes[sum(pair) - tag.id] += len(ids)
    with project.reading() as db:
        tag_list, found = tags.by_id(db), []
        for other_id, _size in sizes.most_common(most):
            if other_id in tag_list:
                instead, lost = pairs.get((tag.id, other_id), []), pairs.get((other_id, tag.id), [])
                known = examples.of_tags(db, [tag.id, other_id], tag_list)
                own, others = _side(known, tag.id, lost, instead), _side(known, other_id, instead, lost)
                found.append(Confusion(tag_list[other_id], len(instead), len(lost), own, others))
    return found


def _count(db: Database, rows: Mapping[int, int]) -> TrackRecord:
    tag_list = tags.by_id(db)
    wrong, missed, found = (defaultdict[int, list[Tag]](list) for _each in range(3))
    for feedback_id, tag_id, verdict, predicted in examples.against_the_tagger(db):
        if verdict == "yes":
            (found if predicted else missed)[feedback_id].append(tag_list[tag_id])
        elif predicted:
            wrong[feedback_id].append(tag_list[tag_id])
    pairs = defaultdict(list)
    for id in sorted(wrong):
        for slip in slips(wrong[id], missed[id], found[id]):
            if slip.wrong and slip.right:
                pairs[slip.wrong.id, slip.right.id].append(id)
    return TrackRecord(rows, _tally(found), _tally(wrong), _tally(missed), dict(pairs))


def _tally(by_feedback: Mapping[int, Sequence[Tag]]) -> Counter[int]:
    return Counter(tag.id for each in by_feedback.values() for tag in each)


def _side(
    known: Sequence[Example], tag_id: int, mistaken: Sequence[int], opposite: Sequence[int]
) -> list[Instance]:
    """Rows that truly have the tag: those that the tagger got wrong, then those most like the opposite mistakes."""
    reasons: defaultdict[int, list[str]] = defaultdict(list)
    for example in known:
        reasons[example.feedback_id] += [example.reason] if example.reason else []
    here, there = set(mistaken), set(opposite[-_ROWS_A_SIDE:])
    contrast = frozenset[str]().union(*(shingles(e.feedback) for e in known if e.feedback_id in there))

    def merit(example: Example) -> tuple[bool, float]:
        if example.feedback_id in here:
            return True, len(reasons[example.feedback_id])
        wording = shingles(example.feedback)
        return False, len(wording & contrast) / len(wording | contrast)

    both = {e.feedback_id for e in known if e.tag.id != tag_id and e.verdict == "yes"}
    belong = [e for e in known if e.tag.id == tag_id and e.verdict == "yes" and e.feedback_id not in both]
    return [
        Instance(e.feedback, list(dict.fromkeys(reasons[e.feedback_id])), e.feedback_id in here)
        for e in sorted(belong, key=merit, reverse=True)[:_ROWS_A_SIDE]
    ]
