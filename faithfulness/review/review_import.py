"""Reviews from a file. Importing one twice changes nothing, unless a definition has changed in between."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews
from faithfulness.domain import Review, RightTags, Verdict
from faithfulness.project import Project
from faithfulness.store import Database, complete_reviews, feedback, reviews, tags
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.database import now
from faithfulness.store.reviews import NewReview, Pair
from faithfulness.text import tag_key

_IMPORT = "import "
_FURTHEST_ZONE = timedelta(hours=14)
_INSTANT = timedelta(microseconds=1)


def import_reviews(project: Project, given: Sequence[Review | RightTags]) -> int:
    """Returns how many were new."""
    with project.writing() as db:
        tag_ids = _add_tags(db, given)
        ids = {text: id for text, (id, _first) in feedback.add(db, (r.feedback for r in given)).items()}
        in_order = sorted(given, key=lambda r: (not r.time, r.time))
        paired = [((ids[r.feedback], tag_ids[r.tag]), r) for r in in_order if isinstance(r, Review)]
        lists = {(ids[r.feedback], r.reviewer): r for r in in_order if isinstance(r, RightTags)}
        past = _Past(db, ids.values())
        new_lists = [(id, r) for (id, _by), r in lists.items() if not past.has_list(id, r, tag_ids)]
        # Only a reviewer's last word says whether the file has news. Their earlier ones go into the history with it.
        last_words = {(pair, r.reviewer, r.time): r for pair, r in paired}
        news = {key for key, review in last_words.items() if not past.has(key[0], review)}
        new = [(pair, r) for pair, r in paired if (pair, r.reviewer, r.time) in news]
        # A complete review says no to each tag that its own action is silent on.
        completed = {id for id, _review in new_lists}
        beside = [(p, r) for p, r in paired if p[0] in completed or (p, r.reviewer, r.time) in news]
        known = tags.ids_by_key(db)
        reviews.append(
            db,
            _IMPORT + uuid4().hex,
            [
                *_implied(db, new_lists, tag_ids, paired),
                *(_to_save(p, r, past.date(p, r)) for p, r in beside),
            ],
            complete=[_complete(id, review, known) for id, review in new_lists],
        )
        # An old export must not restore what has been retired since.
        _set_states(db, new + [(pair, review) for pair, review in paired if review.state != "active"])
    return len(new) + len(new_lists)


class _Past:
    """What has been said of a file's feedback before."""

    def __init__(self, db: Database, feedback_ids: Iterable[int]) -> None:
        ids = set(feedback_ids)
        live, self._revisions, self._now = tags.by_id(db), tags.revisions(db), now()
        self._complete = complete_reviews.of_feedback(db, ids)
        self._said: defaultdict[int, dict[int, list[SavedReview]]] = defaultdict(dict)
        for (id, tag_id), history in reviews.history(db, ids).items():
            if tag_id in live:
                self._said[id][tag_id] = [review for review in history if not review.undone]

    def has(self, pair: Pair, review: Review) -> bool:
        """One without a time counts as made now: it may repeat an earlier file's, but not over a later correction."""
        history = self._said[pair[0]].get(pair[1], [])
        if review.time:
            return _among(review, history)
        own = [other for other in current_reviews(history) if other.reviewer == review.reviewer]
        if own and all(map(_imported, own)):
            return _among(review, [other for other in own if review.outdated or not self._outdated(other)])
        return _among(review, history)

    def has_list(self, id: int, review: RightTags, tag_ids: Mapping[str, int]) -> bool:
        earlier = [other for other in self._complete.get(id, []) if other.reviewer == review.reviewer]
        if any(other.time == review.time for other in earlier):
            return True
        if not any(other.action.startswith(_IMPORT) for other in earlier):
            return False
        last = {
            tag_id: other
            for tag_id, history in self._said[id].items()
            for other in sorted(history, key=lambda other: other.time)
            if other.reviewer == review.reviewer and _imported(other)
        }
        was_right = {tag_id for tag_id, other in last.items() if other.verdict == "yes"}
        same = was_right == {tag_ids[name] for name in review.right_tags}
        return same and not any(map(self._outdated, last.values()))

    def date(self, pair: Pair, review: Review) -> str:
        """A time that lies ahead is in an unknown zone. It yields to any correction that may have come after it."""
        if not review.time:
            return ""
        earliest = _before(review.time, _FURTHEST_ZONE) if review.time > self._now else review.time
        later = [
            _before(other.time, _INSTANT)
            for other in self._said[pair[0]].get(pair[1], [])
            if other.reviewer == review.reviewer or other.replaces == "all"
            if (other.stated_at > review.time if _imported(other) else other.time > earliest)
        ]
        return min([review.time, *later])

    def _outdated(self, review: SavedReview) -> bool:
        return review.tag_revision < self._revisions[review.tag_id]


def _imported(review: SavedReview) -> bool:
    return review.action.startswith(_IMPORT)


def _before(time: str, by: timedelta) -> str:
    return (datetime.fromisoformat(time) - by).isoformat(timespec="microseconds")


def _among(review: Review, saved: Sequence[SavedReview]) -> bool:
    return any(
        (other.reviewer, other.verdict, other.reason) == (review.reviewer, review.verdict, review.reason)
        and review.time in ("", other.time, other.stated_at)
        for other in saved
    )


def _add_tags(db: Database, given: Sequence[Review | RightTags]) -> dict[str, int]:
    """Those that complete reviews never saw join the list last, as they did where the file was made."""
    names = dict.fromkeys(n for r in given for n in ([r.tag] if isinstance(r, Review) else r.right_tags))
    unseen_by = Counter(name for r in given if isinstance(r, RightTags) for name in r.later_tags)
    return tags.add(db, sorted(names, key=lambda name: unseen_by[name]))


def _complete(feedback_id: int, review: RightTags, known: Mapping[str, int]) -> NewCompleteReview:
    later = (known[key] for name in review.later_tags if (key := tag_key(name)) in known)
    last_tag_id = min((id - 1 for id in later), default=None)
    return NewCompleteReview(feedback_id, review.reviewer, review.blind, review.time, last_tag_id)


def _implied(
    db: Database,
    lists: Sequence[tuple[int, RightTags]],
    tag_ids: Mapping[str, int],
    paired: Sequence[tuple[Pair, Review]],
) -> Iterator[NewReview]:
    """A yes for each right tag, and a no for each that only others in the file call right."""
    predicted = reviews.predicted(db, {id for id, _review in lists})
    raised: dict[int, dict[int, str]] = defaultdict(dict)
    spoken: dict[Pair, list[Review]] = defaultdict(list)
    for pair, line in paired:
        spoken[pair].append(line)
        raised[pair[0]][pair[1]] = line.tag
    for id, review in lists:
        raised[id].update({tag_ids[name]: name for name in review.right_tags})
    for id, review in lists:
        right = {tag_ids[name] for name in review.right_tags}
        for tag_id, name in raised[id].items():
            verdict: Verdict = "yes" if tag_id in right else "no"
            # A line on that one tag says more: its reason, and who settled it.
            if any(r.reviewer == review.reviewer or r.verdict == verdict for r in spoken[id, tag_id]):
                continue
            if tag_id in right or name not in review.later_tags:
                added = tag_id in right and (id, tag_id) not in predicted
                yield NewReview(
                    id, tag_id, review.reviewer, verdict, added=added, time=review.time, blind=review.blind
                )


def _to_save(pair: Pair, r: Review, time: str) -> NewReview:
    return NewReview(
        *pair, r.reviewer, r.verdict, r.reason, r.statement, r.added, r.override, r.replaces, time, r.blind
    )._replace(outdated=r.outdated, stated_at=r.time)


def _set_states(db: Database, paired: Sequence[tuple[Pair, Review]]) -> None:
    """A state comes only with a review that now counts."""
    stated = [(pair, review, review.state) for pair, review in paired if review.state]
    saved = reviews.history(db, {pair[0] for pair, _review, _state in stated})
    reviews.curate(
        db,
        (
            (each.id, state)
            for pair, r, state in stated
            for each in current_reviews(saved[pair])
            if _among(r, [each])
        ),
    )
