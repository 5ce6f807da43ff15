import random
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom

from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import (
    MINIMUM_AUDIT,
    MINIMUM_PART,
    AuditedRow,
    Population,
    estimate_precision,
    estimate_recall,
    is_enough,
    margin_for,
)

RIGHT, WRONG = AuditedRow(1, 1), AuditedRow(1, 0)

JUDGES = {
    "none": None,
    "good": lambda right, draw: draw.betavariate(5, 2) if right else draw.betavariate(2, 3),
    "useless": lambda right, draw: draw.random(),
    "nearly perfect": lambda right, draw: float(right or draw.random() < 0.15),
}


def repeated(counts):
    return [AuditedRow(*row) for row, count in counts.items() for _ in range(count)]


def population_of(run):
    expected = [row.expected for row in run]
    return Population(len(run), sum(row.tags for row in run), None if None in expected else sum(expected))


def plain(population):
    return Population(population.rows, population.tags)


def coverage(run, size, audits=600):
    draw, population = random.Random(0), population_of(run)
    truth = sum(row.right for row in run) / population.tags
    found = [estimate_precision(draw.sample(run, size), population) for _ in range(audits)]
    return sum(each.low <= truth <= each.high for each in found) / audits


@pytest.mark.parametrize(
    ("audit", "expected_elsewhere", "ppi_python"),
    [
        (
            {(1, 1, 0.9): 900, (1, 0, 0.9): 100, (1, 1, 0.3): 400, (1, 0, 0.3): 600},
            0.9 * 550_000 + 0.3 * 450_000,
            (0.6752, 0.6574, 0.6930),
        ),
        (
            {(1, 1, 1.0): 900, (1, 0, 1.0): 200, (1, 1, 0.0): 400, (1, 0, 0.0): 500},
            450_000,
            (0.6127, 0.5935, 0.6320),
        ),
    ],
)
def test_a_large_audit_of_single_tags_matches_ppi_python(audit, expected_elsewhere, ppi_python):
    # ppi-python 0.2.3: ppi_mean_pointestimate and ppi_mean_ci(alpha=0.05), with a million unaudited rows.
    audited = repeated(audit)
    run = Population(1_002_000, 1_002_000, expected_elsewhere + sum(row.expected for row in audited))
    assert astuple(estimate_precision(audited, run)) == pytest.approx(ppi_python, abs=1e-3)


def test_rows_of_several_tags_match_a_cluster_robust_interval():
    # statsmodels 0.15: OLS of each tag's verdict on a constant, with cov_type="cluster" by row.
    audited = repeated(
        {(1, 1): 700, (1, 0): 200, (2, 2): 400, (2, 1): 100, (2, 0): 100, (4, 4): 300, (4, 0): 200}
    )
    found = estimate_precision(audited, Population(2_000_000, 4_100_000))
    assert astuple(found) == pytest.approx((0.6829, 0.6590, 0.7068), abs=1e-3)


def test_the_plain_interval_of_single_tags_is_about_wilsons():
    found = estimate_precision([RIGHT] * 35 + [WRONG] * 15, Population(10**6, 10**6))
    assert (found.low, found.high) == pytest.approx(
        binomtest(35, 50).proportion_ci(method="wilson"), abs=2e-3
    )


@pytest.mark.parametrize("right", [35, 50])
def test_tags_that_always_err_together_count_as_one(right):
    single = estimate_precision([RIGHT] * right + [WRONG] * (50 - right), Population(10**6, 10**6))
    triple = estimate_precision(repeated({(3, 3): right, (3, 0): 50 - right}), Population(10**6, 3 * 10**6))
    assert astuple(triple) == pytest.approx(astuple(single), abs=2e-3)


def test_a_fully_audited_run_is_exact_however_small():
    audited = [AuditedRow(3, 2, 0.1), AuditedRow(1, 1, 0.9)]
    assert estimate_precision(audited, Population(2, 4, 1.0)) == Estimate(0.75, 0.75, 0.75)


def test_one_unaudited_tag_may_be_right_or_wrong():
    found = estimate_precision([RIGHT] * 99, Population(100, 100))
    assert (found.low, found.high) == (0.99, 1.0)


@pytest.mark.parametrize(("rows", "size"), [(30, MINIMUM_PART), (30, 25), (100, 50), (100, 90)])
def test_exact_coverage_in_small_runs(rows, size):
    run = Population(rows, rows)
    found = [
        estimate_precision([RIGHT] * k + [WRONG] * (size - k), run, MINIMUM_PART) for k in range(size + 1)
    ]
    for right in range(rows + 1):
        holding = [k for k, each in enumerate(found) if each.low <= right / rows <= each.high]
        assert hypergeom.pmf(holding, rows, right, size).sum() >= 0.93, right


def test_too_few_rows_with_tags_give_no_estimate():
    run = Population(1000, 900)
    assert estimate_precision([], Population(0, 0)) is None
    assert estimate_precision([RIGHT] * (MINIMUM_AUDIT - 1) + [AuditedRow(0, 0)] * 5, run) is None
    assert estimate_precision([RIGHT] * MINIMUM_AUDIT, run).estimate == 1
    assert estimate_precision([RIGHT] * MINIMUM_PART, run, MINIMUM_PART).estimate == 1
    assert estimate_precision([RIGHT], run, minimum=1) is None


def test_a_good_judge_corrects_an_unlucky_draw_and_narrows_the_interval():
    audited = repeated({(1, 1, 0.9): 27, (1, 0, 0.9): 3, (1, 1, 0.1): 2, (1, 0, 0.1): 18})
    run = Population(10_000, 10_000, 7_000)
    found, alone = estimate_precision(audited, run), estimate_precision(audited, plain(run))
    assert (alone.estimate, found.estimate) == pytest.approx((0.58, 0.7))
    assert found.width < 0.7 * alone.width


@pytest.mark.parametrize(
    "audit",
    [
        {(1, 1, 0.1): 30, (1, 0, 0.9): 20},
        {(3, 2, 2.1): 30, (1, 0, 0.7): 20},
        {(1, 1, 0.9): 30, (1, 0, 0.1): 19, (1, 0, None): 1},
    ],
    ids=["says the opposite", "says the same of all", "left a row unjudged"],
)
def test_a_judge_that_is_no_help_is_left_out(audit):
    audited, run = repeated(audit), Population(1000, 1000, 200)
    assert estimate_precision(audited, run) == estimate_precision(audited, plain(run))


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize("precision", [0.7, 0.98])
@pytest.mark.parametrize("size", [MINIMUM_AUDIT, 50])
def test_the_interval_holds_the_truth(size, precision, judge):
    draw, run = random.Random(1), []
    for _ in range(1000):
        tags, together = draw.choice([1, 1, 2, 3]), draw.random()
        verdicts = [draw.choice([together, draw.random()]) < precision for _ in range(tags)]
        expected = JUDGES[judge] and sum(JUDGES[judge](right, draw) for right in verdicts)
        run.append(AuditedRow(tags, sum(verdicts), expected))
    assert coverage(run, size) >= 0.93


def test_it_holds_when_the_audit_may_miss_rare_rows_full_of_wrong_tags():
    assert coverage(repeated({(1, 1): 855, (1, 0): 95, (10, 0): 50}), MINIMUM_AUDIT) >= 0.93


@st.composite
def judged_rows(draw):
    tags = draw(st.integers(0, 6))
    return AuditedRow(tags, draw(st.integers(0, tags)), draw(st.floats(0, tags)))


@settings(max_examples=100)
@given(st.lists(judged_rows().filter(lambda row: row.tags), min_size=3), st.lists(judged_rows()))
def test_any_interval_is_in_order_and_no_wider_than_the_plain_one(audited, others):
    run = population_of(audited + others)
    found = estimate_precision(audited, run, minimum=3)
    assert 0 <= found.low <= found.estimate <= found.high <= 1
    assert found.width <= estimate_precision(audited, plain(run), minimum=3).width


@pytest.mark.parametrize(("size", "rows"), [(50, 1000), (200, 1000), (400, 100_000)])
def test_the_promised_margin_is_that_of_an_evenly_split_audit(size, rows):
    found = estimate_precision([RIGHT, WRONG] * (size // 2), Population(rows, rows))
    assert margin_for(size, rows) == pytest.approx(found.width / 2, abs=2e-3)


def test_the_margin_runs_from_knowing_nothing_to_knowing_all():
    assert margin_for(0, 100) == pytest.approx(0.5)
    assert margin_for(100, 100) == margin_for(500, 100) == margin_for(0, 0) == 0


@pytest.mark.parametrize("size", [30, 200])
def test_the_interval_of_recall_holds_the_truth(size):
    draw = random.Random(size)
    belonging = draw.choices([0, 1, 2, 4], [1, 5, 3, 1], k=1000)
    rows = [AuditedRow(tags, tags if draw.random() < 0.7 else draw.randint(0, tags)) for tags in belonging]
    truth = sum(row.right for row in rows) / sum(belonging)
    found = [estimate_recall(draw.sample(rows, size), size, len(rows)) for _ in range(500)]
    assert sum(each.low <= truth <= each.high for each in found if each) >= 0.93 * sum(map(bool, found))
    assert estimate_recall(rows, len(rows), len(rows)) == Estimate(truth, truth, truth)
    assert estimate_recall(rows[:19], 19, len(rows)) is None


def test_an_audit_is_enough_once_more_rows_would_hardly_narrow_it():
    assert not is_enough(Estimate(0.75, 0.66, 0.83), 100, 10_000)
    assert is_enough(Estimate(0.75, 0.71, 0.79), 400, 10_000)
    assert not is_enough(Estimate(0.75, 0.73, 0.77), 400, 500)
    assert is_enough(Estimate(0.75, 0.75, 0.75), 500, 500)
