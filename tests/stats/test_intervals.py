import subprocess
import sys

import pytest
from scipy.stats import binom, binomtest

from faithfulness.stats.intervals import share_interval


@pytest.mark.parametrize(("count", "size"), [(5, 10), (37, 50), (50, 50), (196, 200)])
def test_the_inner_end_is_wilsons_and_the_outer_end_no_shorter(count, size):
    wilson = binomtest(count, size).proportion_ci(method="wilson")
    found = share_interval(count / size, size)
    assert found.low == pytest.approx(wilson.low)
    assert found.high >= wilson.high - 1e-12


def test_the_outer_end_is_agresti_and_coulls():
    # statsmodels: proportion_confint(47, 50, method="agresti_coull")
    assert share_interval(0.94, 50).high == pytest.approx(0.985579, abs=1e-6)
    assert share_interval(0.06, 50).low == pytest.approx(1 - 0.985579, abs=1e-6)


@pytest.mark.parametrize("size", [50, 200])
def test_exact_coverage_of_every_whole_percentage(size):
    intervals = [share_interval(count / size, size) for count in range(size + 1)]
    for truth in (percent / 100 for percent in range(1, 100)):
        holding = [count for count, found in enumerate(intervals) if found.low <= truth <= found.high]
        assert binom.pmf(holding, size, truth).sum() >= 0.93, truth


def test_the_statistics_load_no_heavy_library():
    script = (
        "import sys, faithfulness.stats.agreement, faithfulness.stats.comparison;"
        "print(*{'numpy', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
