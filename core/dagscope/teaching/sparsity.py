"""What λ does to a Cholesky factor, how CSCS's rivals fare, and what more workers gain."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.parallel import DEFAULT_RUNNER, IN_PROCESS, Runner
from dagscope.base.wording import counted
from dagscope.methods.cscs.path import cholesky_path, cscs_path
from dagscope.methods.cscs.problem import ESTIMATORS

#: From Khare and Rahman, "Understanding high-dimensional networks for continuous variables using ECL".
SLIDES_FACTOR = np.array([[2, 0, 0, 0], [0.2, 2, 0, 0], [0.3, 0.3, 2, 0], [0.4, 0.4, 0.4, 2]])


def slides_factor(lam: float) -> Floats:
    """CSCS's L for data whose covariance is exactly the example's. At λ = 0 it is the example's own."""
    # Eight rows with mean 0 and the identity as their covariance.
    white = 2 * np.vstack([np.eye(4), -np.eye(4)])
    rows = np.linalg.solve(SLIDES_FACTOR, white.T).T
    return cscs_path(rows, [lam], standardize=False, n_jobs=1)[0].toarray()


def sparse_model(variables: int, rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    """A true L with about two parents a variable and unequal noise variances, and rows drawn from it."""
    rng = np.random.default_rng(seed)
    shape = (variables, variables)
    edges = np.tril(rng.random(shape) < 4 / variables, k=-1)
    weights = edges * rng.uniform(0.3, 0.7, shape) * rng.choice([-1, 1], shape)
    factor = (np.eye(variables) - weights) / np.sqrt(rng.uniform(1, 5, (variables, 1)))
    return factor, np.linalg.solve(factor, rng.standard_normal((variables, rows))).T


def rival_paths(variables: int, rows: int, seed: int = 0) -> pd.DataFrame:
    """For each ``method`` and ``lam``: ``true`` and ``false`` edges, and the ``divergence`` from the truth.

    ``true`` is a share of the true edges, and ``false`` a count. ``collapses`` marks the last λ of a method
    that has no estimate at the next.
    """
    truth, table = sparse_model(variables, rows, seed)
    real, root = np.tril(truth, k=-1) != 0, np.linalg.inv(truth)
    points = []
    for method in ESTIMATORS:
        path = cholesky_path(table, np.geomspace(2, 0.1, 80), estimator=method, runner=IN_PROCESS)
        for stop in range(path.solved):
            factor = path[stop].toarray()
            found, ratio = np.tril(factor, k=-1) != 0, factor @ root
            divergence = ((ratio**2).sum() - variables) / 2 - np.log(np.diag(ratio)).sum()
            hits = (found & real).sum()
            collapses = path.solved < len(path) and stop == path.solved - 1
            points.append(
                (method, path.lambdas[stop], hits / real.sum(), found.sum() - hits, divergence, collapses)
            )
    return pd.DataFrame(points, columns=["method", "lam", "true", "false", "divergence", "collapses"])


def timings(
    widths: Sequence[int], workers: int, solver: str, runner: Runner = DEFAULT_RUNNER
) -> pd.DataFrame:
    """Wall-clock seconds for a path of 20 λs on 200 rows, ``serial`` and ``parallel``, by ``variables``.

    ``same`` is whether the two gave the same L. Compiling, and starting the workers, are not timed.
    """
    lambdas = np.geomspace(2, 0.15, 20)
    tables = [sparse_model(width, 200)[1] for width in widths]
    rows: list[tuple[int | float, ...]] = []
    # The largest problem goes first and is done twice, since only a large one starts the workers.
    for table in [tables[-1], *tables]:
        seconds, factors = [], []
        for n_jobs in (1, workers):
            activity = (
                f"{table.shape[1]:,} variables on {counted(n_jobs, 'worker')}" if rows else "Warming up"
            )
            timed = Runner(n_jobs, progress=partial(_relay, runner, activity))
            started = time.perf_counter()
            path = cholesky_path(table, lambdas, solver=solver, runner=timed)
            seconds.append(time.perf_counter() - started)
            factors.append(path[path.solved - 1])
        same = (factors[0] != factors[1]).nnz == 0
        rows.append((table.shape[1], *seconds, same))
    return pd.DataFrame(rows[1:], columns=["variables", "serial", "parallel", "same"])


def _relay(runner: Runner, activity: str, share: float, _: str) -> None:
    runner.report(share, activity)
