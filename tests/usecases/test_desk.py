from dataclasses import replace
from threading import Barrier, Thread

import pytest

from faithfulness.domain import Row
from faithfulness.store import queue
from faithfulness.store.queue import Filter
from faithfulness.usecases import audit, desk, opinions, tag_list
from faithfulness.usecases.desk import Sitting, View
from tests.model_server import FILTERED, feedback_of
from tests.support import imported, judged, review, rows_of, tag_id


def texts(hand):
    return [card.case.feedback for card in hand.cards]


def ids(hand):
    return [card.case.id for card in hand.cards]


def numbered(count):
    return rows_of(*((f"row {number}", "Feed") for number in range(count)))


def test_each_filter_finds_its_rows_and_only_their_matching_tags(store, model):
    model.misbehave = lambda request: FILTERED if feedback_of(request) == "refused" else None
    tagged = {
        "排序不对": "Feed,BUG",
        "100% Slow": "Feed",
        "refused": "Feed",
        "argued": "BUG",
        "half": "Feed,BUG",
    }
    rows = [Row(text, text, tuple(names.split(",")), {"os": text[0]}) for text, names in tagged.items()]
    run = judged(store, rows)
    review(store, "half", "BUG", "yes")
    review(store, "argued", "BUG", "no")
    review(store, "argued", "BUG", "yes", "second")
    bug = tag_id(store, "BUG")

    def found(state="all", **more):
        lines = desk.page_of(store, Filter(run.id, state, **more), 10, 1)
        return {f"{case.feedback}/{result.tag.name}" for case, result in lines}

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
    tag_list.save(store, [replace(tag_list.by_id(store)[bug], definition="Something is broken")])
    assert found("outdated") == {"half/BUG", "argued/BUG"}


def test_a_tag_filter_passes_over_rows_where_that_tag_is_reviewed(store):
    run = imported(store, rows_of(("settled", "Feed,BUG"), ("waiting", "Feed,BUG")))
    review(store, "settled", "BUG", "no")
    hand = desk.deal(store, View(Filter(run.id, tag_id=tag_id(store, "BUG"))), Sitting("first"))
    assert (texts(hand), hand.done, hand.total) == (["waiting"], 1, 2)


def test_reviewers_who_start_at_once_each_get_a_full_hand_of_their_own(store):
    view, hands, start = View(Filter(imported(store, numbered(300)).id)), [], Barrier(12)

    def deal(name):
        start.wait()
        hands.append(ids(desk.deal(store, view, Sitting(name))))

    threads = [Thread(target=deal, args=[str(number)]) for number in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len({id for hand in hands for id in hand}) == 12 * desk.HAND


def test_rows_given_up_are_free_soon_and_a_silent_reviewers_later(store, monkeypatch):
    view = View(Filter(imported(store, numbered(3)).id))
    skipped, *kept = ids(desk.deal(store, view, Sitting("first")))
    desk.deal(store, view, Sitting("first", skipped=[skipped], open=kept[:1]))
    began = queue.time.time()
    for seconds, free in ((0, []), (60, [skipped]), (queue.CLAIM_SECONDS + 1, [skipped, *kept])):
        monkeypatch.setattr(queue.time, "time", lambda seconds=seconds: began + seconds)
        assert sorted(ids(desk.deal(store, view, Sitting("second")))) == sorted(free)


def test_near_duplicates_do_not_come_in_a_run(store):
    copies = [(f"The app crashes when I open the editor, attempt {n}", "BUG") for n in range(30)]
    others = [("Lovely colours", "BUG"), ("会员太贵了", "BUG"), ("How do I export?", "BUG")]
    view = View(Filter(imported(store, rows_of(*copies, *others)).id))
    hand = desk.deal(store, view, Sitting("first"))
    assert texts(hand)[:4] == [copies[0][0], *(text for text, _tags in others)]
    later = desk.deal(store, view, Sitting("first", confirmed=ids(hand)[:2]))
    assert texts(later)[:2] == ["会员太贵了", "How do I export?"]


def test_rejected_tags_come_first_and_the_rest_then_look_right(store, model):
    run = judged(store, rows_of(("fine", "Feed"), ("doubted", "BUG"), ("also good", "Feed")))
    hand = desk.deal(store, View(Filter(run.id)), Sitting("first"))
    assert (texts(hand)[0], hand.looks_right) == ("doubted", False)
    assert not desk.deal(store, View(Filter(run.id)), Sitting("first", skipped=ids(hand)[:1])).looks_right
    review(store, "doubted", "BUG", "no")
    hand = desk.deal(store, View(Filter(run.id)), Sitting("first"))
    assert (hand.done, hand.total, hand.looks_right) == (1, 3, True)


@pytest.mark.parametrize("wrong", ["price", "crash"])
def test_reviews_bring_rows_like_the_wrong_ones_forward(store, wrong):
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
    run = judged(store, rows_of(*((text, "Urgent") for some in kinds.values() for text in some)), "local")
    for kind, some in kinds.items():
        for text in some[:4]:
            review(store, text, "Urgent", "no" if kind == wrong else "yes")
    opinions.adapt_queue(store, run.id)
    assert texts(desk.deal(store, View(Filter(run.id)), Sitting("first")))[0] == kinds[wrong][4]


def test_an_audit_is_dealt_in_the_order_of_its_draw(store):
    run = imported(store, numbered(50))
    drawn = [row.feedback for row in audit.draw(store, run.id, 10, seed=0)]
    review(store, drawn.pop(3), "Feed", "no")
    hand = desk.deal(store, View(Filter(run.id), audit=True), Sitting("first"))
    assert (texts(hand), hand.done, hand.total) == (drawn, 1, 10)


def test_a_comparison_deals_only_the_differing_rows_with_the_tags_of_both(store):
    first = imported(store, rows_of(("same", "Feed"), ("changed", "BUG")), "first")
    second = imported(store, rows_of(("same", "Feed"), ("changed", "Praise")), "second")
    [card] = desk.deal(store, View(Filter(second.id), against=first.id), Sitting("first")).cards
    assert (card.case.feedback, [result.tag.name for result in card.case.tags]) == (
        "changed",
        ["BUG", "Praise"],
    )
