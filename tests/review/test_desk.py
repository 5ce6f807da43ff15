from dataclasses import replace
from threading import Barrier, Thread

import pytest

from faithfulness.domain import RightTags, Row
from faithfulness.library import tag_list
from faithfulness.quality import audit, comparison
from faithfulness.review import cards, desk, reviewing
from faithfulness.review.desk import Sitting, View
from faithfulness.review.review_import import import_reviews
from faithfulness.runs import opinions
from faithfulness.store import claims, tags
from faithfulness.store.queue import Filter
from tests.model_server import FILTERED, feedback_of
from tests.support import imported, judged, review, rows_of, tag_id


def texts(hand):
    return [card.case.feedback for card in hand.cards]


def ids(hand):
    return [card.case.id for card in hand.cards]


def numbered(count):
    return rows_of(*((f"row {number}", "Feed") for number in range(count)))


def test_each_filter_finds_its_rows_and_only_their_matching_tags(project, model):
    model.misbehave = lambda request: FILTERED if feedback_of(request) == "refused" else None
    tagged = {
        "排序不对": "Feed,BUG",
        "100% Slow": "Feed",
        "refused": "Feed",
        "argued": "BUG",
        "half": "Feed,BUG",
    }
    rows = [Row(text, text, tuple(names.split(",")), {"os": text[0]}) for text, names in tagged.items()]
    run = judged(project, rows)
    review(project, "half", "BUG", "yes")
    review(project, "argued", "BUG", "no")
    review(project, "argued", "BUG", "yes", "second")
    bug = tag_id(project, "BUG")

    def found(state="all", **more):
        lines = project.read(cards.page_of, Filter(run.id, state, **more), 10, 1)
        return {f"{case.feedback}/{result.tag.name}" for case, result, _predicted in lines}

    assert found("to review") == {
        "排序不对/Feed",
        "排序不对/BUG",
        "100% Slow/Feed",
        "refused/Feed",
        "half/Feed",
    }
    assert found("reviewed") == found("disputed") == {"argued/BUG"}
    assert found("overridden") == found(tag_id=bug, verdict="yes") == {"half/BUG"}
    assert found(verdict="no") == {"排序不对/BUG", "argued/BUG"}
    assert found(verdict="unjudged") == found(column=0, values=("r",)) == {"refused/Feed"}
    assert found(text="排序", tag_id=bug) == {"排序不对/BUG"}
    assert found(text="%") == found(text="sLOW") == {"100% Slow/Feed"}
    assert found("outdated") == found(among=()) == set()
    tag_list.save(project, [replace(project.read(tags.by_id)[bug], definition="Something is broken")])
    assert found("outdated") == {"half/BUG", "argued/BUG"}


def test_a_tag_filter_passes_over_rows_where_that_tag_is_reviewed(project):
    run = imported(project, rows_of(("settled", "Feed,BUG"), ("waiting", "Feed,BUG")))
    review(project, "settled", "BUG", "no")
    hand = desk.deal(project, View(Filter(run.id, tag_id=tag_id(project, "BUG"))), Sitting("first"))
    assert (texts(hand), hand.done, hand.total) == (["waiting"], 1, 2)


def test_reviewers_who_start_at_once_each_get_a_full_hand_of_their_own(project):
    view, hands, start = View(Filter(imported(project, numbered(300)).id)), [], Barrier(12)

    def deal(name):
        start.wait()
        hands.append(ids(desk.deal(project, view, Sitting(name))))

    threads = [Thread(target=deal, args=[str(number)]) for number in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len({id for hand in hands for id in hand}) == 12 * desk.HAND


def test_rows_given_up_are_free_soon_and_a_silent_reviewers_later(project, monkeypatch):
    view = View(Filter(imported(project, numbered(3)).id))
    skipped, *kept = ids(desk.deal(project, view, Sitting("first")))
    desk.deal(project, view, Sitting("first", skipped=[skipped], open=kept[:1]))
    began = claims.time.time()
    for seconds, free in ((0, []), (60, [skipped]), (claims.SECONDS + 1, [skipped, *kept])):
        monkeypatch.setattr(claims.time, "time", lambda seconds=seconds: began + seconds)
        assert sorted(ids(desk.deal(project, view, Sitting("second")))) == sorted(free)


def test_near_duplicates_do_not_come_in_a_run(project):
    copies = [(f"The app crashes when I open the editor, attempt {n}", "BUG") for n in range(30)]
    others = [("Lovely colours", "BUG"), ("会员太贵了", "BUG"), ("How do I export?", "BUG")]
    view = View(Filter(imported(project, rows_of(*copies, *others)).id))
    hand = desk.deal(project, view, Sitting("first"))
    assert texts(hand)[:4] == [copies[0][0], *(text for text, _tags in others)]
    later = desk.deal(project, view, Sitting("first", confirmed=ids(hand)[:2]))
    assert texts(later)[:2] == ["会员太贵了", "How do I export?"]


def test_rejected_tags_come_first_and_the_rest_then_look_right(project, model):
    run = judged(project, rows_of(("fine", "Feed"), ("doubted", "BUG"), ("also good", "Feed")))
    hand = desk.deal(project, View(Filter(run.id)), Sitting("first"))
    assert (texts(hand)[0], hand.looks_right) == ("doubted", False)
    assert not desk.deal(project, View(Filter(run.id)), Sitting("first", skipped=ids(hand)[:1])).looks_right
    review(project, "doubted", "BUG", "no")
    hand = desk.deal(project, View(Filter(run.id)), Sitting("first"))
    assert (hand.done, hand.total, hand.looks_right) == (1, 3, True)


@pytest.mark.parametrize("wrong", ["price", "crash"])
def test_reviews_bring_rows_like_the_wrong_ones_forward(project, wrong):
    kinds = {
        "price": [
            "The price is too high",
            "Far too expensive",
            "It costs too much",
            "Lower the price",
            "Too costly",
        ],
        "crash": [
            "It crashes on start",
            "The app crashed",
            "Crash after update",
            "It keeps crashing",
            "A crash",
        ],
    }
    run = judged(project, rows_of(*((text, "Urgent") for some in kinds.values() for text in some)), "local")
    for kind, some in kinds.items():
        for text in some[:4]:
            review(project, text, "Urgent", "no" if kind == wrong else "yes")
    opinions.adapt_queue(project, run.id)
    assert texts(desk.deal(project, View(Filter(run.id)), Sitting("first")))[0] == kinds[wrong][4]


def test_an_audit_is_dealt_in_the_order_of_its_draw(project):
    run = imported(project, numbered(50))
    drawn = [row.feedback for row in audit.draw(project, run.id, 10, seed=0)]
    import_reviews(project, [RightTags(drawn.pop(3), ())])
    drawn.append(drawn.pop(0))  # It lacks only its missed tags.
    review(project, drawn[-1], "Feed", "no")
    hand = desk.deal(project, View(Filter(run.id), audit=True), Sitting("first"))
    assert (texts(hand), hand.done, hand.total) == (drawn, 1, 10)


def test_the_queue_leaves_waiting_audit_rows_alone(project):
    run = imported(project, numbered(10))
    drawn = {row.feedback for row in audit.draw(project, run.id, 6)}
    hand = desk.deal(project, View(Filter(run.id)), Sitting("first"))
    assert (len(hand.cards), hand.total, drawn & set(texts(hand))) == (4, 4, set())


def test_a_samples_remainder_is_shared_and_an_idle_desk_keeps_none_of_it(project):
    run = imported(project, numbered(9))
    audit.draw(project, run.id, 9)
    view = View(Filter(run.id), audit=True)
    shown, *rest = ids(desk.deal(project, view, Sitting("first")))
    desk.deal(project, view, Sitting("first", open=[shown]))
    assert ids(desk.deal(project, view, Sitting("second"))) == rest[4:]
    assert ids(desk.deal(project, view, Sitting("first", open=[shown]))) == rest[:4]

    hand = desk.deal(project, view, Sitting("second", confirmed=rest))
    assert (hand.cards, hand.holders) == ([], ["first"])
    desk.deal(project, view, Sitting("first", open=[shown], idle=desk.IDLE_SECONDS + 1))
    assert ids(desk.deal(project, view, Sitting("second", confirmed=rest))) == [shown]


def test_added_tags_and_disputes_over_them_are_found(project):
    run = imported(project, rows_of(("agreed", "Feed"), ("argued", "Feed"), ("bare", "")))
    for text, verdict, reviewer in (("agreed", "yes", "a"), ("argued", "yes", "a"), ("argued", "no", "b")):
        review(project, text, "Speed", verdict, reviewer, added=True)
    [card] = desk.deal(project, View(Filter(run.id, "disputed")), Sitting("first")).cards
    assert (card.case.feedback, [result.tag.name for result in card.contested]) == ("argued", ["Speed"])
    lines = project.read(cards.page_of, Filter(run.id, "all"), 10, 1)
    assert [
        (line.case.feedback, line.result and line.result.tag.name) for line in lines if not line.predicted
    ] == [
        ("agreed", "Speed"),
        ("argued", "Speed"),
        ("bare", None),
    ]


def test_a_comparison_deals_only_the_differing_rows_with_the_tags_of_both(project):
    first = imported(project, rows_of(("same", "Feed"), ("changed", "BUG")), "first")
    second = imported(project, rows_of(("same", "Feed"), ("changed", "Praise")), "second")
    [card] = desk.deal(project, View(Filter(second.id), against=first.id), Sitting("first")).cards
    assert (card.case.feedback, [result.tag.name for result in card.case.tags]) == (
        "changed",
        ["BUG", "Praise"],
    )


def test_rows_that_the_new_run_left_untagged_can_be_reviewed_to_an_answer(project):
    rows = rows_of(*((f"row {number}", "Feed") for number in range(5)))
    old = imported(project, rows, "old")
    new = imported(project, [replace(row, tags=()) for row in rows[:2]] + rows[2:], "new")
    view = View(Filter(new.id), against=old.id)
    for card in desk.deal(project, view, Sitting("first")).cards:
        reviewing.save(project, [reviewing.review_of(r, card.case.id, "first", "no") for r in card.case.tags])
    hand = desk.deal(project, view, Sitting("first"))
    assert (hand.cards, hand.done, hand.total) == ([], 2, 2)
    assert comparison.compare(project, old.id, new.id).precision.change is not None


def test_suggestions_come_when_comparing_with_a_run_imported_later(project):
    first = judged(project, rows_of(("It crashes", "Crash"), ("Too dear", "Price")), "local")
    later = imported(project, rows_of(("It crashes", "Brand new")), "later")
    dealt = desk.deal(project, View(Filter(first.id), against=later.id), Sitting("first")).cards
    assert desk.suggestions(project, first.id, dealt) == {}  # The judge in memory does not know the new tag.
    opinions.adapt_queue(project, first.id)
    [suggested] = desk.suggestions(project, first.id, dealt).values()
    assert [tag.name for tag, _probability in suggested] == ["Price"]


def test_rows_that_wait_in_the_audit_are_not_offered_as_similar(project):
    run = judged(
        project, rows_of(*((f"The feed is slow to load, day {n}", "Feed") for n in range(5))), "local"
    )
    drawn = {row.feedback for row in audit.draw(project, run.id, 2, seed=0)}
    first, *others = desk.deal(project, View(Filter(run.id)), Sitting("first")).cards
    sitting = Sitting("first", confirmed=[first.case.id])
    offered = desk.similar(project, run.id, first.case.id, tag_id(project, "Feed"), sitting)
    assert {result.feedback for result in offered.values()} == {card.case.feedback for card in others}
    assert not drawn & {result.feedback for result in offered.values()}
