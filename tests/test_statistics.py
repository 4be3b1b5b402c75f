import math
import random

import numpy as np
import pytest
from hypothesis import strategies as st
from properties import given
from scipy import stats

from vlmbias.baselines.snapshot import SNAPSHOTS, baseline_path
from vlmbias.core.result import Result
from vlmbias.gate.sample import Sample, correct
from vlmbias.gate.statistics import interval, lower_bound, sign_flip_p


def scipys_p(changes):
    test = stats.permutation_test(
        (np.array(changes),),
        np.sum,
        permutation_type="samples",
        alternative="less",
        n_resamples=np.inf,
    )
    return test.pvalue


@given(
    st.lists(st.tuples(st.integers(-6, 6), st.sampled_from([12, 18, 30])), min_size=2, max_size=10)
)
def test_p_values_are_scipys_exact_ones(changes):
    whole = [rows * 180 // size for rows, size in changes]
    assert sign_flip_p([rows / size for rows, size in changes]) == pytest.approx(scipys_p(whole))


def test_p_values_hold_for_weights_with_no_common_step():
    rng = random.Random(1)
    changes = [rng.gauss(-0.5, 1) for _ in range(14)]
    assert sign_flip_p(changes) == pytest.approx(scipys_p(changes), abs=5e-4)


def test_many_equal_changes_give_the_sign_test():
    expected = stats.binomtest(1400, 3000, alternative="less").pvalue
    assert sign_flip_p([1 / 7] * 1400 + [-1 / 7] * 1600) == pytest.approx(expected)


@pytest.mark.parametrize("pictures", [20, 60, 100, 200, 500])
def test_a_real_drop_of_the_tolerance_is_seldom_ruled_out(pictures):
    def passes(fallen):
        return lower_bound([-1 / pictures] * fallen, 1 / pictures) > -0.05

    chance = sum(stats.binom.pmf(k, pictures, 0.05) for k in range(1, pictures) if passes(k))
    assert chance <= 0.05


def results(rights, rows_a_picture):
    facts = {"source": "s", "domain": "d", "width": 1, "prompt": "?", "truth": 5}
    return [
        Result(id=f"{n}.{row}", picture=str(n), outcome="correct" if right else "wrong", **facts)
        for n, right in enumerate(rights)
        for row in range(rows_a_picture)
    ]


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(1, 6))
def test_rows_that_agree_are_worth_one_in_an_interval(rights, rows):
    rate = Sample(results(rights, rows)).rate(correct)
    wilson = stats.binomtest(sum(rights), len(rights)).proportion_ci(method="wilson")
    assert math.isclose(rate.value, sum(rights) / len(rights))
    assert (rate.low, rate.high) == pytest.approx((wilson.low, wilson.high), abs=1e-9)


NAMES = st.text("ab-/:.% ", min_size=1, max_size=6)


@given(NAMES)
def test_a_baseline_never_leaves_its_folder(name):
    path = baseline_path(name)
    assert path.parent == SNAPSHOTS
    assert not path.name.startswith(".")


def test_models_of_like_names_have_their_own_baselines():
    names = ["org/m", "other/m", "org--m", "org-m", "org:m", "/org/m", "../org/m", "a-/b", "a/-b"]
    assert len({baseline_path(name) for name in names}) == len(names)
    assert baseline_path("./ckpt/v1/") == baseline_path("ckpt/v1") == SNAPSHOTS / "ckpt--v1"


def test_two_pictures_a_domain_are_not_taken_for_many():
    # Each domain's mean is fitted to its two pictures, so their small pulls prove little.
    weights, pulls = [1 / 14] * 14, [0.005, -0.005] * 7
    assert interval(0.25, weights, pulls, 84, domains=7) == interval(0.25, weights, [0.0] * 14, 14)
