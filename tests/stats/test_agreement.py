import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, permutation_test
from sklearn.metrics import accuracy_score, cohen_kappa_score, recall_score

from faithfulness.stats.agreement import agreement, chance_of_difference, seems_to_hurt

verdicts = st.sampled_from(["yes", "no"])


@settings(max_examples=40)
@given(st.lists(st.tuples(verdicts, verdicts)), verdicts, verdicts)
def test_agreement_matches_scikit_learn(more, on_right, on_wrong):
    pairs = [("yes", on_right), ("no", on_wrong), *more]
    people, judge = zip(*pairs, strict=True)
    found = agreement(iter(pairs))
    assert (found.tags, found.right, found.wrong) == (len(pairs), people.count("yes"), people.count("no"))
    assert found.kappa == pytest.approx(cohen_kappa_score(people, judge))
    assert found.agreed.estimate == pytest.approx(accuracy_score(people, judge))
    assert found.caught.estimate == pytest.approx(recall_score(people, judge, pos_label="no"))
    assert found.wrongly_rejected.estimate == pytest.approx(1 - recall_score(people, judge, pos_label="yes"))


def test_no_reviews_give_no_figures():
    found = agreement([])
    assert found.tags == 0
    assert found.caught is found.wrongly_rejected is found.agreed is found.kappa is None


def test_without_a_wrong_tag_nothing_is_said_about_catching_them():
    found = agreement([("yes", "yes")] * 9 + [("yes", "no")])
    assert found.caught is found.kappa is None
    assert found.wrongly_rejected.estimate == 0.1


@pytest.mark.parametrize(("fixed", "broke"), [(5, 0), (6, 0), (2, 9), (60, 40), (62, 40), (520, 450)])
def test_single_tags_give_mcnemars_exact_test(fixed, broke):
    found = chance_of_difference([1] * fixed + [-1] * broke + [0] * 30)
    assert found == pytest.approx(binomtest(fixed, fixed + broke).pvalue, abs=1e-3)


@pytest.mark.parametrize(("rows", "tolerance"), [(12, 1e-9), (150, 0.015)])
def test_rows_of_several_tags_match_scipys_sign_flips(rows, tolerance):
    nets = random.Random(3).choices([-3, -1, -1, 1, 1, 1, 2], k=rows)
    flips = permutation_test((nets,), np.sum, permutation_type="samples", n_resamples=20_000, rng=0)
    assert chance_of_difference(nets) == pytest.approx(flips.pvalue, abs=tolerance)


@pytest.mark.parametrize("nets", [[], [0, 0], [2, -2], [10], [1] * 101 + [-1] * 100])
def test_no_change_or_a_single_row_could_well_be_chance(nets):
    assert chance_of_difference(nets) == 1


@pytest.mark.parametrize(
    ("agreed", "overrode", "usual", "hurts"),
    [(0, 0, 0.1, False), (0, 2, 0.1, False), (0, 3, 0.1, True), (2, 8, 0.2, True), (70, 30, 0.3, False)],
)
def test_an_example_hurts_only_on_clear_evidence(agreed, overrode, usual, hurts):
    assert seems_to_hurt(agreed, overrode, usual) is hurts
