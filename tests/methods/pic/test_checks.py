"""Evidence on direction counts only where it is valid for the columns."""

import numpy as np
import pytest
from scipy.special import betaln
from scipy.stats import zscore

from dagscope import compare, simulate
from dagscope.base.parallel import IN_PROCESS
from dagscope.data.dataset import Dataset
from dagscope.methods.pic import margins
from dagscope.methods.pic.checks import ALL_CHECKS, Check
from dagscope.methods.pic.columns import coarse_columns, without_glitches
from dagscope.methods.pic.fit import PicFit
from dagscope.methods.pic.misfit import MISFIT_BY_CHANCE, Misfits
from dagscope.methods.pic.moments import moments_of, part_of
from dagscope.methods.replication.halves import Splits
from dagscope.methods.settings import Settings


def dataset_of(*columns):
    """From one (domains, rows) array for each of x, y and so on."""
    blocks = np.stack(columns, axis=2).astype(float)
    return Dataset(tuple("xyzuvw"[: len(columns)]), tuple(map(str, range(len(blocks)))), tuple(blocks))


def learn(dataset, without=None):
    return PicFit(dataset, Settings("pic"), IN_PROCESS, ALL_CHECKS - {without}).at()


def arrows(result):
    return {edge.source + edge.target for edge in result.edges.itertuples() if edge.directed}


def glitched(rng, x):
    return x + (rng.random(x.shape) < 0.005) * rng.normal(0, 10, x.shape)


def noisy_cause(rng, x, e):
    return x + rng.normal(size=x.shape), x + 0.6 * e


def upper_half(x, y):
    kept = np.sort(y.argsort()[:, y.shape[1] // 2 :])
    return np.take_along_axis(x, kept, 1), np.take_along_axis(y, kept, 1)


@pytest.mark.parametrize(
    ("check", "record"),
    [
        (Check.COARSE, lambda rng, x, e: (x, x + e > 2.2)),
        (None, lambda rng, x, e: (x, x + e > 0)),
        (Check.GLITCHES, lambda rng, x, e: (glitched(rng, x), x + e)),
        (Check.OFFSETS, lambda rng, x, e: (x + rng.normal(0, 2, (10, 1)), x + e)),
        (Check.BENT_RIVAL, lambda rng, x, e: (x, np.exp(0.7 * x) + e / 2)),
        (Check.BENT_RIVAL, lambda rng, x, e: (x, np.exp(0.3 * (x + e)))),
        (Check.BENT_RIVAL, lambda rng, x, e: (x, x * (1 + 0.9 * e) + rng.normal(0, 0.5, x.shape))),
        (Check.LONE_SHAPE, lambda rng, x, e: (x + rng.exponential(0.7, x.shape), x + e)),
        (Check.LONE_SHAPE, lambda rng, x, e: upper_half(x, x + e)),
        (Check.NOISY_RECORD, lambda rng, x, e: noisy_cause(rng, e * rng.lognormal(0, 0.3, (10, 1)), x)),
        (None, lambda rng, x, e: (x, np.clip(np.round(x + e), -2, 2))),
        (None, lambda rng, x, e: (x, rng.poisson(np.exp(1 + x / 2)))),
        (None, lambda rng, x, e: (x, np.maximum(x + e, 0))),
        (None, lambda rng, x, e: (x, np.minimum(x + e, 2.6))),
    ],
)
def test_how_a_pair_was_recorded_does_not_reverse_it_and_without_its_check_it_does(check, record):
    draws = [np.random.default_rng(seed) for seed in range(6)]
    datasets = [dataset_of(*record(rng, *rng.normal(size=(2, 10, 500)))) for rng in draws]
    assert not any("yx" in arrows(learn(dataset)) for dataset in datasets)
    if check:
        assert sum("yx" in arrows(learn(dataset, check)) for dataset in datasets) >= 3


@pytest.mark.parametrize(
    ("cause", "noise", "doubt"),
    [
        ("uniform", "uniform", ""),
        ("exponential", "normal", ""),
        ("uniform", "normal", margins.LONE),
        ("normal", "exponential", margins.LONE),
    ],
)
def test_shape_directs_a_pair_unless_one_fault_in_the_reverse_pair_would_give_it(cause, noise, doubt):
    rng = np.random.default_rng(0)
    x, e = (zscore(getattr(rng, name)(size=(1, 5000)), axis=1) for name in (cause, noise))
    result = learn(dataset_of(x, x + e))
    assert result.edges[["source", "doubt"]].to_numpy().tolist() == [["x", doubt]]


def test_valid_evidence_survives_glitches_and_a_binary_effect_keeps_its_collider():
    rng = np.random.default_rng(0)
    x, y, e = rng.normal(size=(3, 10, 500)) * rng.lognormal(0, 0.4, (3, 10, 1))
    result = learn(dataset_of(glitched(rng, x), x + e))
    assert arrows(result) == {"xy"} and "lone extreme values in “x”" in result.notes[0]
    result = learn(dataset_of(x, y, x + y + e > 0))
    assert arrows(result) == {"xz", "yz"}
    counted = result.accounts[result.accounts["set_aside"] == ""]
    assert set(counted["evidence"]) == {margins.STRUCTURE}


@pytest.mark.parametrize("domains", [4, 10])
def test_a_cause_that_alone_changes_is_not_taken_for_a_noisy_record(domains):
    x, e = np.random.default_rng(0).normal(size=(2, domains, 1000))
    levels = np.linspace(0.5, 2, domains)[:, None]
    for cause in x * levels, x + levels:
        assert arrows(learn(dataset_of(cause, cause + e))) == {"xy"}


def test_a_collider_directs_nothing_if_its_causes_are_only_uncorrelated():
    # One hidden cause in two classes sets both the level of x and the scatter of y.
    rng = np.random.default_rng(0)
    x, y, e = rng.normal(size=(3, 1, 4000))
    group = rng.random(x.shape) < 0.3
    x, y = np.round(x + 2 * group, 1), y * (1 + group)
    dataset = dataset_of(x, y, np.round((x + y + e) / 2))
    result = learn(dataset)
    assert not arrows(result) and "still depend on each other" in result.notes[-1]
    assert arrows(learn(dataset, Check.UNJOINED)) == {"xz", "yz"}


def test_holding_a_hidden_cause_fixed_does_not_make_skewed_noise_seem_dependent():
    scans = simulate(
        "bold",
        variables=10,
        density=0.2,
        domains=12,
        rows=400,
        measurement_noise=0.45,
        hidden_causes=1,
        seed=1,
    )
    result = learn(scans.dataset)
    assert result.hidden and compare(result.edges, scans.truth).directions.f1 > 0.8


def test_a_missing_edge_is_worth_the_beta_binomial_odds_against_it():
    rng = np.random.default_rng(0)
    x, y, e = rng.normal(size=(3, 1, 2000))
    dataset = dataset_of(x, y, x + y + e)
    # Two of the three pairs have an edge, and the rival joins the last. The plain price of an edge is 2.
    odds = betaln(1 + 2, 7 + 1) - betaln(1 + 3, 7)
    plain, priced = (learn(dataset, without).edges["margin"].to_numpy() for without in (Check.DENSE, None))
    assert plain - priced == pytest.approx(2 - odds)


def test_kinds_of_evidence_that_disagree_give_no_arrow():
    # The rows are drawn as x → y, but with the covariances of a y → x in which only the weight changes.
    rng = np.random.default_rng(0)
    shared = rng.uniform(-2, 2, (20, 1))
    of_x = shared**2 + 1
    x, e = rng.uniform(-(3**0.5), 3**0.5, (2, 20, 500)) * np.sqrt([of_x, 1 / of_x])
    dataset = dataset_of(x, shared / of_x * x + e)
    assert learn(dataset).edges["doubt"].tolist() == [margins.CONFLICT]
    assert arrows(learn(dataset, Check.CONFLICT)) == {"xy"}


def test_which_columns_are_coarse():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(4, 1000))
    stimulus = np.tile(np.arange(1000) // 20 % 2, (4, 1))
    columns = z > 1, np.minimum(z, 2), np.round(z), np.round(z, 2), rng.integers(80, size=z.shape), stimulus
    assert coarse_columns(dataset_of(*columns)).tolist() == [True, True, True, False, False, False]


def test_a_lone_extreme_is_mended_and_one_that_is_passed_on_is_not():
    x, e = np.random.default_rng(0).normal(size=(2, 1, 400))
    x[0, 7] = 12
    y = x + e
    x[0, 3] = 9999
    mended, counts = without_glitches(dataset_of(x, y), np.zeros(2, dtype=bool))
    assert counts.tolist() == [1, 0]
    assert mended.blocks[0][[3, 7], 0].tolist() == [pytest.approx(np.median(x)), 12]


def test_a_misfit_is_the_likelihood_that_a_curve_would_gain():
    x, e = np.random.default_rng(0).normal(size=(2, 4, 5000))
    found = []
    for bend in 0, 0.1:
        moments = moments_of(dataset_of(x, x + bend * x**2 + e))
        parent, child = map(moments.names.index, "xy")
        found.append(Misfits(moments).straight(parent, child, 1 << parent))
    assert abs(found[0]) < MISFIT_BY_CHANCE
    assert found[1] == pytest.approx(x.size / 2 * np.log(1 + 2 * 0.1**2), rel=0.25)


@pytest.mark.parametrize("unit", ["domains", "rows"])
def test_a_halfs_moments_are_those_of_its_rows(unit):
    rng = np.random.default_rng(0)
    whole = moments_of(dataset_of(*rng.normal(size=(3, 6, 100)) + rng.normal(size=(3, 6, 1))))
    half = Splits(whole.dataset, unit, 0).half(3)
    part, _ = part_of(whole, half)
    own = half.of(whole.dataset).select(variables=whole.names)
    covariances = part.covariances.transpose(1, 0, 2) * np.outer(part.scales, part.scales)
    assert covariances == pytest.approx(own.covariances)
    assert np.diff(part.means.T * part.scales, axis=0) == pytest.approx(np.diff(own.means, axis=0))
    assert part.sizes.tolist() == own.sizes.tolist()
