import numpy as np
import pytest

from faithfulness.stats.counts import Grounds, Unreviewed, estimate_counts
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.movers import Counted, contradicts, movers, surprise
from faithfulness.stats.samples import Labelled, Tally

SHARES = np.array([0.35, 0.25, 0.2, 0.1, 0.082, 0.018])
RARE = 5
TOPICS = np.random.default_rng(0).normal(size=(len(SHARES), 16))


def week(draw, rows=500, true=None, slips=0.2, confused=0.4):
    """The tagger puts any tag on a fifth of the rows, and often takes tag 1 for tag 0."""
    truth = draw.choice(len(SHARES), rows, p=SHARES)
    if true is not None:
        truth = draw.permutation(np.r_[draw.choice(RARE, rows - true), np.full(true, RARE)])
    said = np.where(draw.random(rows) < slips, draw.choice(len(SHARES), rows, p=SHARES), truth)
    said = np.where((truth == 1) & (draw.random(rows) < confused), 0, said)
    one_hot = np.eye(len(SHARES), dtype=bool)
    return one_hot[said], one_hot[truth], TOPICS[truth] + 1.5 * draw.normal(size=(rows, 16))


def audit(rows, size=200):
    given, right, _vectors = rows
    return Labelled(given[:size], right[:size], np.ones_like(given[:size]))


def tally(given):
    return Tally(len(given), given.sum(axis=0))


def borrowing(past, now, size=200, text=True, audited=None):
    vectors = past[2][:size] if text else None
    grounds = Grounds(
        audited or audit(past, size), np.zeros(size, bool), np.ones(size), vectors, tally(past[0])
    )
    return Counted(tally(now[0]), estimate_counts(grounds, Unreviewed(tally(now[0]), now[0], now[2])))


@pytest.mark.parametrize("text", [True, False])
def test_counts_beat_the_taggers_and_their_intervals_hold(text):
    draw, ours, taggers, held = np.random.default_rng(1), 0, 0, []
    for _ in range(60):
        past, now = week(draw), week(draw)
        counts, truth = borrowing(past, now, text=text).counts, now[1].sum(axis=0)
        ours += sum(abs(count.estimate - true) for count, true in zip(counts, truth, strict=True))
        taggers += abs(now[0].sum(axis=0) - truth).sum()
        held += [count.low <= true <= count.high for count, true in zip(counts, truth, strict=True)]
    assert ours < 0.65 * taggers
    assert np.mean(held) >= 0.93


def test_a_tagger_that_is_never_wrong_keeps_its_counts_but_is_not_taken_for_certain():
    draw = np.random.default_rng(2)
    past, now = (week(draw, slips=0, confused=0) for _ in range(2))
    for count, true in zip(borrowing(past, now).counts, now[1].sum(axis=0), strict=True):
        assert count.estimate == pytest.approx(true, abs=0.6)
        assert count.low < true < count.high


def test_a_tag_that_rises_is_flagged_and_not_shrunk_back():
    draw, flagged, estimates, tagged = np.random.default_rng(3), [], [], []
    for _ in range(40):
        past, now = week(draw, true=9), week(draw, true=47)
        after = borrowing(past, now)
        flagged.append(movers(borrowing(past, past), after, same_tagger=True)[RARE] == "up")
        estimates.append(after.counts[RARE].estimate)
        tagged.append(after.tally.tagged[RARE])
    assert np.mean(flagged) >= 0.85
    assert abs(np.mean(estimates) - 47) < min(4, abs(np.mean(tagged) - 47))


def test_at_most_one_in_ten_pairs_of_like_weeks_has_a_flag_or_contradicts():
    draw, flags, contradictions = np.random.default_rng(4), 0, 0
    for _ in range(150):
        past, now = week(draw), week(draw)
        flags += any(movers(borrowing(past, past), borrowing(past, now), same_tagger=True))
        contradictions += contradicts(audit(now), audit(past))
    assert flags <= 15
    assert contradictions <= 15


def test_with_no_audit_the_taggers_counts_are_compared_unless_the_tagger_changed():
    before, after = (Counted(Tally(500, np.array([count, 100])), [None, None]) for count in (9, 47))
    assert movers(before, after, same_tagger=True) == ["up", None]
    assert movers(after, before, same_tagger=True) == ["down", None]
    assert movers(before, after, same_tagger=False) == [None, None]


def test_shares_are_compared_and_not_counts():
    before, after = (Counted(Tally(rows, np.array([rows // 10])), [None]) for rows in (500, 5000))
    assert movers(before, after, same_tagger=True) == [None]


def test_true_counts_overrule_the_taggers_either_way():
    def exact(tagged, true):
        return Counted(Tally(500, np.array(tagged)), [Estimate(count, count, count) for count in true])

    assert movers(exact([9, 9], [9, 9]), exact([9, 47], [47, 9]), same_tagger=True) == ["up", None]


def test_an_audit_of_another_tagger_contradicts_but_a_rise_does_not():
    draw = np.random.default_rng(5)
    old = audit(week(draw, true=9))
    assert contradicts(audit(week(draw, slips=0.6)), old)
    assert contradicts(audit(week(draw, slips=0.3, confused=0)), audit(week(draw, slips=0.1, confused=0.9)))
    assert not contradicts(audit(week(draw, true=100)), old)


def test_too_small_an_audit_gives_nothing_nor_does_one_older_than_the_tag():
    draw = np.random.default_rng(6)
    past, now = week(draw), week(draw)
    assert borrowing(past, now, size=19).counts == [None] * len(SHARES)
    older = audit(past)
    older.asked[:, RARE] = False
    assert [count is None for count in borrowing(past, now, audited=older).counts] == [False] * RARE + [True]


def test_surprise_is_near_fishers_test():
    from scipy.stats import fisher_exact, norm

    for before, after in [(9, 24), (40, 60), (2, 12)]:
        score = surprise(Tally(500, np.array([before])), Tally(400, np.array([after])))[0]
        chance = fisher_exact([[before, 500 - before], [after, 400 - after]]).pvalue
        assert score == pytest.approx(norm.isf(chance / 2), abs=0.15)
