"""Reviews from a file. Importing one twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews
from faithfulness.domain import Review, RightTags, Verdict
from faithfulness.project import Project
from faithfulness.store import Database, complete_reviews, feedback, reviews, tags
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.reviews import NewReview, Pair
from faithfulness.text import tag_key

_IMPORT = "import "


def import_reviews(project: Project, given: Sequence[Review | RightTags]) -> int:
    """Returns how many were new."""
    with project.writing() as db:
        tag_ids = _add_tags(db, given)
        ids = {text: id for text, (id, _first) in feedback.add(db, (r.feedback for r in given)).items()}
        saved = reviews.history(db, ids.values())
        paired = [((ids[r.feedback], tag_ids[r.tag]), r) for r in given if isinstance(r, Review)]
        in_order = sorted((r for r in given if isinstance(r, RightTags)), key=lambda r: (not r.time, r.time))
        lists = {(ids[r.feedback], r.reviewer): r for r in in_order}
        new_lists = _new_lists(db, lists, tag_ids, saved)
        # Only a reviewer's last word says whether the file has news. Their earlier ones go into the history with it.
        last_words = {(pair, r.reviewer, r.time): r for pair, r in paired}
        news = {key for key, review in last_words.items() if not _known(review, saved.get(key[0], []))}
        new = [(pair, r) for pair, r in paired if (pair, r.reviewer, r.time) in news]
        # A complete review says no to each tag that its own action is silent on.
        completed = {id for id, _review in new_lists}
        beside = [(p, r) for p, r in paired if p[0] in completed or (p, r.reviewer, r.time) in news]
        known = tags.ids_by_key(db)
        reviews.append(
            db,
            _IMPORT + uuid4().hex,
            [*_implied(db, new_lists, tag_ids, paired), *(_to_save(pair, r) for pair, r in beside)],
            complete=[_complete(id, review, known) for id, review in new_lists],
        )
        # An old export must not restore what has been retired since.
        _set_states(db, new + [(pair, review) for pair, review in paired if review.state != "active"])
    return len(new) + len(new_lists)


def _add_tags(db: Database, given: Sequence[Review | RightTags]) -> dict[str, int]:
    """Those that complete reviews never saw join the list last, as they did where the file was made."""
    names = dict.fromkeys(n for r in given for n in ([r.tag] if isinstance(r, Review) else r.right_tags))
    unseen_by = Counter(name for r in given if isinstance(r, RightTags) for name in r.later_tags)
    return tags.add(db, sorted(names, key=lambda name: unseen_by[name]))


def _complete(feedback_id: int, review: RightTags, known: Mapping[str, int]) -> NewCompleteReview:
    later = (known[key] for name in review.later_tags if (key := tag_key(name)) in known)
    last_tag_id = min((id - 1 for id in later), default=None)
    return NewCompleteReview(feedback_id, review.reviewer, review.blind, review.time, last_tag_id)


def _new_lists(
    db: Database,
    lists: Mapping[tuple[int, str], RightTags],
    tag_ids: Mapping[str, int],
    saved: Mapping[Pair, Sequence[SavedReview]],
) -> list[tuple[int, RightTags]]:
    earlier = complete_reviews.of_feedback(db, (id for id, _reviewer in lists))
    raised = defaultdict(set)
    for id, tag_id in saved:
        raised[id].add(tag_id)

    def known(id: int, review: RightTags) -> bool:
        times = [other.time for other in earlier.get(id, []) if other.reviewer == review.reviewer]
        if review.time or not times:
            return review.time in times
        right = {tag_ids[name] for name in review.right_tags}
        for tag_id in right | raised[id]:
            history = saved.get((id, tag_id), [])
            own = [other for other in history if other.reviewer == review.reviewer and not other.undone]
            by_a_file = [other.verdict for other in own if other.action.startswith(_IMPORT)] or ["no"]
            if (tag_id in right) != (by_a_file[-1] == "yes"):
                return False
        return True

    return [(id, review) for (id, _reviewer), review in lists.items() if not known(id, review)]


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


def _to_save(pair: Pair, r: Review) -> NewReview:
    return NewReview(
        *pair, r.reviewer, r.verdict, r.reason, r.statement, r.added, r.override, r.replaces, r.time, r.blind
    )


def _known(review: Review, history: Sequence[SavedReview]) -> bool:
    """One without a time counts as made now, so it may repeat an earlier file's, but not over a later correction."""
    own = [other for other in current_reviews(history) if other.reviewer == review.reviewer]
    last_said_by_a_file = bool(own) and all(other.action.startswith(_IMPORT) for other in own)
    return _among(review, own if last_said_by_a_file and not review.time else history)


def _among(review: Review, saved: Sequence[SavedReview]) -> bool:
    return any(
        (other.reviewer, other.verdict, other.reason) == (review.reviewer, review.verdict, review.reason)
        and review.time in ("", other.time)
        and not other.undone
        for other in saved
    )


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
