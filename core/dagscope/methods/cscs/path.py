"""L at each of many λ, for CSCS and its two rivals.

CSCS minimises ``tr(LᵀL S) − 2 log|L| + λ Σ_{j<i} |L_ij|`` over lower-triangular L. The objective is a
sum over the rows of L, so runs of rows go to workers.
"""

import copy
import os
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.methods.cscs.problem import Problem, Rules, is_wide, prepare
from dagscope.methods.cscs.rows import Rows, solve_rows
from dagscope.methods.cscs.state import CERTIFIED, COLLAPSED, SPARSE_CHOLESKY


class CholeskyPath(Sequence[csr_array]):
    """``path[i]`` is L at ``lambdas[i]``, in the data's units: ``LᵀL`` estimates the inverse covariance.

    The first ``solved`` of them are certified. Asking for a later one raises ``InputError(failure)``.
    """

    def __init__(self, problem: Problem, lambdas: Floats, parts: list[Rows]) -> None:
        self.lambdas, self.mean, self._parts = lambdas, problem.mean, parts
        self._blank = csr_array((problem.width, problem.width))
        counts = np.vstack([part.counts for part in parts])
        self._ends = np.zeros((len(lambdas), problem.width + 1), dtype=np.int32)
        np.cumsum(counts.T, axis=1, out=self._ends[:, 1:])
        states = np.vstack([part.states for part in parts]).T
        failed = np.flatnonzero((states != CERTIFIED).any(axis=1))
        self.solved = int(failed[0]) if len(failed) else len(lambdas)
        self.failure = _explain(problem, lambdas[failed[0]], states[failed[0]]) if len(failed) else ""

    def __len__(self) -> int:
        return len(self.lambdas)

    def __getitem__(self, index: Any) -> Any:
        stop = range(len(self))[index]
        if isinstance(stop, range):
            return [self[each] for each in stop]
        if stop >= self.solved:
            raise InputError(self.failure)
        # scipy's constructor would spend longer checking a small L than it took to find.
        factor = copy.copy(self._blank)
        (factor.data, factor.indices), factor.indptr = self._entries([stop]), self._ends[stop].copy()
        return factor

    def stacked(self) -> csr_array:
        """Every L, one below the other."""
        values, columns = self._entries(range(len(self)))
        ends = np.append(0, np.diff(self._ends).cumsum())
        return csr_array((values, columns, ends), shape=(len(self) * len(self.mean), len(self.mean)))

    def _entries(self, stops: Sequence[int]) -> tuple[Floats, np.ndarray]:
        size = sum(int(self._ends[stop, -1]) for stop in stops)
        values, columns, end = np.empty(size), np.empty(size, dtype=np.int32), 0
        for stop in stops:
            for part in self._parts:
                end += part.copy_into(values[end:], columns[end:], stop)
        return values, columns

    @property
    def parent_counts(self) -> np.ndarray:
        """Shape (λ, variables)."""
        return np.diff(self._ends) - 1

    @property
    def nbytes(self) -> int:
        return sum(part.values.nbytes + part.columns.nbytes + part.starts.nbytes for part in self._parts)


def cscs_path(
    X: ArrayLike,
    lambdas: ArrayLike,
    standardize: bool = True,
    n_jobs: int | None = None,
    *,
    solver: str = "path",
    scheduler: str | None = None,
) -> CholeskyPath:
    """The CSCS estimate of L at many λ, for little more than the price of the smallest.

    Parameters
    ----------
    X
        Rows by variables, in the variables' order.
    lambdas
        The values of λ, descending, from 0 up. Larger keeps fewer edges.
    standardize
        Whether λ acts on standardised variables, so that units cannot change the graph.
    n_jobs
        The number of worker processes. By default, as many as help.
    solver
        ``"path"``, or the far slower coordinate ``"descent"``. Both give the same L.
    scheduler
        The address of a Dask scheduler, whose workers then take their place.

    Returns
    -------
    A sequence of sparse arrays: L at each λ, in the units of X. ``LᵀL`` estimates the inverse covariance.
    """
    path = cholesky_path(X, lambdas, standardize=standardize, solver=solver, runner=Runner(n_jobs, scheduler))
    if path.failure:
        raise InputError(path.failure)
    return path


def cholesky_path(
    X: ArrayLike,
    lambdas: ArrayLike,
    *,
    estimator: str = "cscs",
    standardize: bool = True,
    solver: str = "path",
    rules: Rules | None = None,
    runner: Runner = DEFAULT_RUNNER,
) -> CholeskyPath:
    """As ``cscs_path``, for any of ``ESTIMATORS``. Where the estimator fails, the path ends early."""
    return trace(prepare(X, estimator, standardize, rules), checked_lambdas(lambdas), solver, runner)


def trace(problem: Problem, lambdas: Floats, solver: str, runner: Runner) -> CholeskyPath:
    if solver not in ("path", "descent"):
        raise InputError(f"There is no solver {solver!r}. Choose from path, descent.")
    if lambdas[-1] == 0 and problem.size <= problem.width and problem.rules is None:
        raise InputError(
            f"At λ = 0 there is no estimate: the covariance of {problem.width:,} variables from "
            f"{problem.size:,} rows is singular. Use a λ above 0."
        )
    costs = row_seconds(problem.size, problem.width, lambdas[-1] * np.median(problem.weights), solver)
    runs = _runs(costs)
    # The dearest rows go first, so that no worker is left with a long task at the end.
    parts = runner.map(
        solve_rows, (problem, lambdas, solver), runs[::-1], activity="Fitting rows", seconds=costs.sum()
    )
    return CholeskyPath(problem, lambdas, parts[::-1])


def checked_lambdas(lambdas: ArrayLike) -> Floats:
    try:
        checked = np.array(lambdas, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise InputError(f"λ must be a number, not {lambdas!r}.") from None
    if checked.ndim != 1 or not checked.size or not (np.isfinite(checked) & (checked >= 0)).all():
        raise InputError("λ must be one or more finite numbers, 0 or above.")
    if (np.diff(checked) > 0).any():
        raise InputError("The values of λ must descend.")
    return checked


def row_seconds(size: int, width: int, lam: float, solver: str = "path") -> Floats:
    """A guess at each row's time, from how many parents noise alone would give it at λ."""
    k = np.arange(width)
    by_chance = k * np.exp(-min(0.5 * lam * size**0.5 + lam * lam * size / 10, 50))
    parents = np.minimum(k, 4 + 1 / (1 / (by_chance + 1e-9) + 1 / size))
    steps = parents * (2e-7 + 6e-11 * parents**2)
    surveys = k * (
        1e-8 + 1e-9 * parents + (6e-11 * size * np.minimum(parents, 25) if is_wide(size, width) else 0)
    )
    return (3e-6 + steps + surveys) * (100 if solver == "descent" else 1)


def _runs(costs: Floats) -> list[range]:
    """Runs of rows, each short enough for progress, cancelling and small buffers.

    Every task costs a millisecond to send, so only those that run last, the first rows, are small.
    """
    seconds = np.clip(costs.cumsum() / (2 * (os.cpu_count() or 1)), 0.008, 0.25)
    share = np.maximum(costs / seconds, 1 / 256).cumsum()
    cuts = np.flatnonzero(np.diff(np.floor(share))) + 1
    return [range(*ends) for ends in pairwise([0, *cuts.tolist(), len(costs)])]


def _explain(problem: Problem, lam: float, states: np.ndarray) -> str:
    if (states == COLLAPSED).any():
        column = f"variable {(states == COLLAPSED).argmax() + 1} of {problem.width}"
        if problem.estimator == SPARSE_CHOLESKY:
            return (
                f"Sparse Cholesky fails at λ = {lam:.4g}: the noise variance of {column} collapses to 0. "
                "Use a larger λ, or CSCS, which cannot collapse."
            )
        remedy = "Use a λ above 0." if lam == 0 else "Require fewer edges into it."
        return (
            f"At λ = {lam:.4g} there is no estimate: the covariance is singular, and {column} is an exact "
            f"combination of earlier ones. {remedy}"
        )
    return (
        f"At λ = {lam:.4g} the solution cannot be certified, because the variables are too nearly dependent. "
        "Use a larger λ, and the exact path as the solver."
    )
