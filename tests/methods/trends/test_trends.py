"""Trends and random walks make no edge and lose none, and a sorted table is not taken for either."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from dagscope import learn
from dagscope.analysis.edits import with_graph
from dagscope.data.dataset import Dataset
from dagscope.methods.trends.drift import shared_drift
from dagscope.methods.trends.walks import changes
from dagscope.publish.publication import Publication

TIME = np.linspace(0, 1, 400)[:, None]


def dataset_of(blocks, dated=False, **more):
    names = tuple(f"X{j}" for j in range(blocks[0].shape[1]))
    dates = tuple(pd.date_range("2020", periods=len(block)) for block in blocks) if dated else None
    return Dataset(names, tuple(map(str, range(len(blocks)))), tuple(blocks), row_labels=dates, **more)


def learned(blocks, dated=False, **options):
    return learn(dataset_of(blocks, dated), method="pic", arrows="all", **options)


def pairs(result):
    return {
        "".join(sorted(ends)) for ends in zip(result.edges["source"], result.edges["target"], strict=True)
    }


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape)


WANDERING = {
    "walks": lambda steps: steps.cumsum(axis=1),
    "walks that drift": lambda steps: steps.cumsum(axis=1) + 100 * TIME,
    "totals that only grow": lambda steps: (steps + 8).cumsum(axis=1),
    "sums of walks": lambda steps: steps.cumsum(axis=1).cumsum(axis=1),
    "prices": lambda steps: np.exp(0.02 * steps.cumsum(axis=1) + TIME),
    "walks beside noise": lambda steps: np.where(np.arange(6) < 3, steps.cumsum(axis=1), steps),
}


@pytest.mark.parametrize("domains", [1, 10])
@pytest.mark.parametrize("name", WANDERING)
def test_unrelated_series_that_wander_are_not_joined(name, domains):
    result = learned(WANDERING[name](noise(domains, 400, 6)))
    assert result.edges.empty and result.levels.sizes[0] == 400


def test_an_edge_between_walks_keeps_its_weight_and_its_analysis():
    walks = noise(3, 400, 4).cumsum(axis=1)
    walks[..., 1] += 0.7 * walks[..., 0]
    result = learn(dataset_of(walks))
    assert pairs(result) == {"X0X1"}
    slope = {"X0": 0.7, "X1": 0.7 / 1.49}[result.edges["source"][0]]
    assert result.edges["weight"][0] == pytest.approx(slope, abs=0.06)
    assert result.parameters.weights["weight"].mean() == pytest.approx(slope, abs=0.06)
    assert with_graph(result.analysis, result, {}).graph is result
    size = Publication(result.analysis, result).facts()["Size"]
    assert size == "4 variables, 1,200 rows in 3 domains, with 400 each"


def test_a_series_that_follows_a_walk_stays_joined_to_it():
    """Its own noise is so large that their changes would hardly correlate."""
    steps, error = noise(2, 2000)
    result = learned([np.column_stack([steps.cumsum(), steps.cumsum() + 10 * error])])
    assert pairs(result) == {"X0X1"} and result.levels is None


def test_noisy_records_of_walks_keep_their_edge_even_with_dates():
    """Their changes would be little but the noise."""
    steps, error = noise(2, 10, 400, 4)
    walks = steps.cumsum(axis=1)
    walks[..., 1] += 0.7 * walks[..., 0]
    result = learned(walks + 4 * error, dated=True)
    assert "X0X1" in pairs(result) and result.levels is None


@pytest.mark.parametrize("lags", [0, 1])
@pytest.mark.parametrize("growth", [lambda walks: walks, lambda walks: np.exp(0.01 * walks)])
def test_series_that_grow_beside_a_quick_one_are_not_joined(growth, lags):
    steps = noise(10, 200, 7)
    edges = learned(np.where(np.arange(7), growth((steps + 1).cumsum(axis=1)), steps), lags=lags).edges
    assert (edges["source"] == edges["target"]).all()


def test_long_walks_keep_their_edges_with_lags():
    walks = noise(2000, 4).cumsum(axis=0)
    walks[:, 1] += 0.7 * walks[:, 0]
    walks[1:, 3] += 0.5 * walks[:-1, 2]
    result = learn(dataset_of([walks]), lags=1)
    assert pairs(result) == {"X0X1", "X2X3"} and result.levels
    (late,) = result.edges[result.edges["lag"] == 1].itertuples()
    assert (late.source, late.weight) == ("X2", pytest.approx(0.5, abs=0.06))


@pytest.mark.parametrize(("rows", "memory"), [(14, 0.7), (21, 0.4), (60, 0.7)])
def test_short_diaries_with_memory_have_no_trend(rows, memory):
    diaries = signal.lfilter([1], [1, -memory], noise(30, 50 + rows, 6), axis=1)[:, 50:]
    assert shared_drift(dataset_of(diaries), in_time=True) is None


def test_walks_may_stand_beside_the_year_and_its_square():
    result = learned([np.hstack([noise(400, 3).cumsum(axis=0), TIME, TIME**2])])
    assert result.levels and pairs(result) <= {"X3X4"}


def test_no_change_crosses_a_gap_and_a_clock_stays():
    numbers = np.array([0, 1, 2, 5, 6, 7])
    changed = changes(dataset_of([np.column_stack([numbers**2, numbers])], row_numbers=(numbers,)))
    assert changed.blocks[0].tolist() == [[1, 1], [3, 2], [11, 6], [13, 7]]


@pytest.mark.parametrize(
    ("domains", "width", "memory", "rise"), [(1, 6, 0, 4), (10, 6, 0, 20), (5, 6, 0.5, 4), (10, 2, 0, 4)]
)
def test_a_common_drift_is_a_cause_and_joins_no_series(domains, width, memory, rise):
    result = learned(signal.lfilter([1], [1, -memory], noise(domains, 400, width), axis=1) + rise * TIME)
    assert result.edges.empty and (result.hidden.loadings > 0.5).all(axis=None)
    assert all(np.corrcoef(scores.T, TIME.T)[0, 1] > 0.95 for scores in result.hidden.scores)


@pytest.mark.parametrize("trend", [8 * TIME ** np.array([0.5, 1, 2, 3, 4]), 5 * TIME * [1, -1, 0, 0, 0]])
def test_with_dates_a_trend_may_bend_or_move_only_a_few(trend):
    assert learned(noise(2, 400, 5) + trend, dated=True).edges.empty


@pytest.mark.parametrize("power", [1, 3])
def test_a_drift_makes_no_edge_with_a_lag(power):
    assert learned(noise(3, 400, 3) + 6 * TIME**power, lags=1).edges.empty


def test_a_drift_leaves_a_true_edge_its_weight_and_loads_directly():
    x, error, z = np.random.default_rng(0).uniform(-1, 1, (3, 2000))
    time = np.linspace(0, 3, 2000)
    block = np.column_stack([x + time, 0.7 * (x + time) + error, z + time])
    result = learned([block])
    assert result.edges[["source", "target"]].to_numpy().tolist() == [["X0", "X1"]]
    assert result.edges["weight"][0] == pytest.approx(0.7, abs=0.05)
    assert result.parameters.weights["weight"][0] == pytest.approx(0.7, abs=0.05)
    direct = np.array([1, 0, 1]) * time.std() / block.std(axis=0)
    assert result.hidden.loadings["Hidden 1"].to_numpy() == pytest.approx(direct, abs=0.05)


SORTED_BY = {
    "a column": lambda block: block[:, 0],
    "the total": lambda block: block.sum(axis=1),
    "a rank that goes with size": lambda block: block[:, 1] + 0.3 * np.sin(1e3 * block[:, 3]),
    "groups": lambda block: block[:, 1] > np.median(block[:, 1]),
}


@pytest.mark.parametrize("rows", [60, 600])
@pytest.mark.parametrize("name", SORTED_BY)
def test_sorting_a_table_changes_none_of_its_edges(name, rows):
    block = np.random.default_rng(1).gamma(3, size=(rows, 4))
    block[:, 1] += 1.5 * block[:, 0]
    block[:, 2] += block[:, 1]
    result = learned([block[np.argsort(SORTED_BY[name](block), kind="stable")]])
    assert result.hidden is None and result.levels is None
    assert pairs(result) == {"X0X1", "X1X2"}


@pytest.mark.parametrize("method", ["mc", "pc", "ges", "lingam", "fask", "fci"])
def test_the_other_methods_warn_of_walks_first(method):
    steps = noise(3, 300, 4)
    assert "Series that wander" in learn(dataset_of(steps.cumsum(axis=1)), method=method).notes[0]
    assert "wander" not in " ".join(learn(dataset_of(steps), method=method).notes)
