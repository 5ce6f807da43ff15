import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from faithfulness.stats.comparison import DifferingRow, estimate_difference, estimate_found, outcome
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import MINIMUM_AUDIT

FIXED, BROKEN, STILL_WRONG = DifferingRow(1, 0, 1, 1), DifferingRow(1, 1, 1, 0), DifferingRow(1, 0, 1, 0)
DROPPED_WRONG, DROPPED_RIGHT = DifferingRow(2, 1, 1, 1), DifferingRow(2, 2, 1, 1)
ADDED_RIGHT, ADDED_WRONG = DifferingRow(0, 0, 1, 1), DifferingRow(1, 1, 3, 1)


def compare(reviewed, differing, same_tags, same_precision=None):
    first = same_tags + sum(row.first_tags for row in differing)
    second = same_tags + sum(row.second_tags for row in differing)
    return estimate_difference(reviewed, len(differing), first, second, same_tags, same_precision)


def truth(differing, same_tags, same_right):
    first = (same_right + sum(row.first_right for row in differing)) / (
        same_tags + sum(row.first_tags for row in differing)
    )
    second = (same_right + sum(row.second_right for row in differing)) / (
        same_tags + sum(row.second_tags for row in differing)
    )
    return second - first


def ends(found):
    return found.estimate, found.low, found.high


def test_all_rows_reviewed_with_equal_totals_is_exact_however_few():
    rows = [FIXED, FIXED, FIXED, BROKEN, STILL_WRONG]
    assert ends(compare(rows, rows, 95)) == pytest.approx((0.02, 0.02, 0.02))


def test_identical_runs_do_not_differ():
    assert compare([], [], 100) == Estimate(0, 0, 0)


def test_too_few_reviews_or_a_run_without_tags_give_nothing():
    assert compare([FIXED] * (MINIMUM_AUDIT - 1), [FIXED] * 100, 500) is None
    assert compare([ADDED_RIGHT], [ADDED_RIGHT], 0) is None


def test_unequal_totals_without_an_audit_span_all_that_the_same_tags_could_be():
    rows = [DROPPED_WRONG] * 10
    found = compare(rows, rows, 80)
    assert (found.low, found.high) == pytest.approx((10 / 90 - 10 / 100, 90 / 90 - 90 / 100))


def test_an_audit_of_the_same_tags_narrows_that():
    rows = [DROPPED_WRONG] * 10
    found = compare(rows, rows, 80, Estimate(0.75, 0.625, 0.875))
    assert ends(found) == pytest.approx([truth(rows, 80, right) for right in (60, 50, 70)])


def test_a_large_sample_gives_the_paired_t_interval():
    rows = [FIXED] * 900 + [BROKEN] * 500 + [STILL_WRONG] * 600
    paired = ttest_1samp([row.second_right - row.first_right for row in rows], 0).confidence_interval()
    found = estimate_difference(rows, 10**7, 10**7, 10**7, 0, None)
    assert ends(found) == pytest.approx((0.2, paired.low, paired.high), abs=5e-4)


def test_a_sample_in_which_nothing_changed_is_not_certainty():
    found = compare([STILL_WRONG] * 20, [STILL_WRONG] * 1000, 0)
    assert found.low < -0.1 < found.estimate < 0.1 < found.high


@pytest.mark.parametrize("size", [20, 50, 190])
@pytest.mark.parametrize(
    "differing",
    [
        [FIXED] * 90 + [BROKEN] * 70 + [STILL_WRONG] * 40,
        [FIXED] * 194 + [BROKEN] * 6,
        [FIXED] * 8 + [STILL_WRONG] * 192,
        [DROPPED_WRONG] * 170 + [DROPPED_RIGHT] * 30,
        [ADDED_RIGHT] * 100 + [ADDED_WRONG] * 30 + [DROPPED_WRONG] * 70,
        [DifferingRow(5, 0, 5, 5)] * 20 + [BROKEN] * 60 + [STILL_WRONG] * 120,
    ],
    ids=["mixed", "nearly all fixed", "few changed", "drops tags", "adds tags", "whole rows fixed"],
)
def test_the_interval_holds_the_truth(differing, size):
    draw, true = random.Random(0), truth(differing, 500, 400)
    found = [
        compare(draw.sample(differing, size), differing, 500, Estimate(0.8, 0.8, 0.8)) for _ in range(500)
    ]
    assert sum(each.low <= true <= each.high for each in found) >= 0.93 * 500


@st.composite
def differing_rows(draw):
    first, second = draw(st.integers(0, 5)), draw(st.integers(1, 5))
    return DifferingRow(first, draw(st.integers(0, first)), second, draw(st.integers(0, second)))


@settings(max_examples=50)
@given(st.lists(differing_rows(), min_size=20, max_size=40), st.integers(1, 300))
def test_swapping_the_runs_mirrors_the_answer(rows, same_tags):
    swapped = [DifferingRow(r.second_tags, r.second_right, r.first_tags, r.first_right) for r in rows]
    found, back = compare(rows[:20], rows, same_tags), compare(swapped[:20], swapped, same_tags)
    assert -1 <= found.low <= found.estimate <= found.high <= 1
    assert ends(back) == pytest.approx((-found.estimate, -found.high, -found.low))


def test_tagging_less_wins_only_if_no_right_tags_are_lost():
    loses_right, loses_wrong = DifferingRow(2, 2, 1, 1), DifferingRow(2, 1, 1, 1)
    assert outcome([loses_wrong] * 30 + [loses_right], 100) == "better"
    assert outcome([loses_wrong] * 30 + [loses_right] * 10, 100) == "stricter"
    assert outcome([loses_wrong] * 10 + [loses_right] * 30, 100) == "worse"
    assert outcome([loses_wrong] * 3, 3) == "too close"
    assert outcome([loses_wrong] * 19, 100) == "unknown"


def test_the_right_tags_that_are_lost_are_scaled_up_from_a_sample():
    rows = [DifferingRow(2, 2, 1, 1)] * 30 + [DifferingRow(2, 1, 1, 1)] * 10
    assert ends(estimate_found(rows, 40)) == (-30, -30, -30)
    sampled = estimate_found(rows[::2], 40)
    assert sampled.low < -30 < sampled.high < 0
