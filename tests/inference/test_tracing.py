from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from dagscope import Settings
from dagscope.data import Dataset
from dagscope.inference import trace
from dagscope.methods import fit


def test_a_pair_that_is_joined_at_two_lags_is_followed_by_its_stronger_edge():
    rows = np.random.default_rng(0).normal(size=(600, 2))
    rows[2:, 1] += 0.4 * rows[1:-1, 0] - 0.9 * rows[:-2, 0]
    fitted = fit(Dataset(("x", "y"), ("a", "b"), (rows[:300], rows[300:])), Settings("pic", lags=2))
    path = trace(fitted, [("x", "y")]).strengths["x", "y"]
    edges = fitted.edges_at(fitted.lambdas[-1]).query("source == 'x' and target == 'y'")
    assert {1, 2} <= set(edges["lag"]) and path[-1] == edges["strength"].min() < -0.5


def test_an_edge_is_followed_from_either_end():
    rows = np.random.default_rng(0).normal(size=(600, 2))
    rows[:, 1] += 0.8 * rows[:, 0]
    fitted = fit(Dataset(("x", "y"), ("a",), (rows,)), Settings("pic", arrows="all"))
    paths = trace(fitted, [("x", "y"), ("y", "x")]).strengths
    assert paths["x", "y"][-1] == paths["y", "x"][-1] == pytest.approx(np.corrcoef(rows.T)[0, 1], abs=0.01)


def test_an_edge_of_a_loop_falls_to_zero_while_the_other_stays():
    loop = pd.DataFrame({"source": ["x", "y"], "target": ["y", "x"], "strength": [0.6, 0.2], "lag": 0})
    fitted = SimpleNamespace(lambdas=[0.4, 0.1], edges_at=lambda lam: loop[loop["strength"] > lam])
    paths = trace(fitted, [("x", "y"), ("y", "x")]).strengths
    assert paths["x", "y"].tolist() == [0.6, 0.6] and paths["y", "x"].tolist() == [0, 0.2]
