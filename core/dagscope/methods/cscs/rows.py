"""A run of rows of L at every λ: traced by the homotopy, and repaired where that is not certified."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dagscope.base.arrays import Floats, Ints
from dagscope.base.kernels import compiled
from dagscope.base.lanes import LANES, padded_zeros
from dagscope.methods.cscs.descent import descend
from dagscope.methods.cscs.homotopy import TOLERANCE, trace_rows
from dagscope.methods.cscs.problem import Problem
from dagscope.methods.cscs.segment import LIST_ROWS, WORK_ROWS
from dagscope.methods.cscs.state import (
    CERTIFIED,
    COLLAPSED,
    CSCS,
    SPARSE_CHOLESKY,
    UNCERTIFIED,
    WALK,
    Output,
    Space,
    Task,
)

# Descent gives a row up after this many sweeps, or multiplications.
SWEEPS, PRODUCTS = 300_000, 2 * 10**10
Columns = NDArray[np.int32]
# A row as its columns, the diagonal last, and its values in the data's units.
Row = tuple[Columns, Floats]


@dataclass(frozen=True)
class Rows:
    """The entries of a row at each λ, then the next row's, in CSR form. ``states`` has shape (rows, λ)."""

    values: Floats
    columns: Columns
    starts: Ints
    states: NDArray[np.int8]

    @property
    def counts(self) -> Ints:
        return np.diff(self.starts).reshape(self.states.shape)

    def copy_into(self, values: Floats, columns: Columns, stop: int) -> int:
        """Write every row's entries at one λ, and count them."""
        return _copy_every(
            self.states.shape[1], stop, self.starts, self.values, self.columns, values, columns
        )


@compiled
def _copy_every(
    step: int,
    first: int,
    starts: Ints,
    values: Floats,
    columns: Columns,
    to_values: Floats,
    to_columns: Columns,
) -> int:
    count = 0
    for row in range(first, len(starts) - 1, step):
        for i in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            to_values[np.uint64(count)], to_columns[np.uint64(count)] = values[i], columns[i]
            count += 1
    return count


def solve_rows(job: tuple[Problem, Floats, str], rows: range) -> Rows:
    problem, lambdas, solver = job
    if solver == "descent":
        return _descend_rows(problem, lambdas, rows, None)
    traced = _trace(problem, lambdas, rows)
    return _descend_rows(problem, lambdas, rows, traced) if (traced.states == UNCERTIFIED).any() else traced


def _trace(problem: Problem, lambdas: Floats, rows: range) -> Rows:
    # The rank bounds the active set, but for near copies on their way in and out.
    most = min(rows.stop, problem.size + LANES)
    # An odd number of cache lines to a row keeps the rows out of each other's place in the cache.
    length = LANES * (max(rows.stop, problem.size if problem.wide else 0) // LANES + 3 | 1)
    # Room for the densest rows there can be. Pages that are never written take no memory.
    values = np.empty(len(lambdas) * (np.minimum(np.arange(rows.start, rows.stop), most) + 1).sum())
    columns = np.empty(values.shape, dtype=np.int32)
    counts = np.zeros((len(rows), len(lambdas)), dtype=np.int64)
    states = np.full(counts.shape, COLLAPSED, dtype=np.int8)
    task = Task(
        estimator=problem.estimator,
        lambdas=lambdas,
        first=rows.start,
        rules=np.empty((0, 0), dtype=np.int8) if problem.rules is None else problem.rules.codes(rows),
        weights=problem.weights,
        scale=1 / problem.deviation,
        source=problem.source,
        wide=problem.wide,
        coarse=problem.coarse,
    )
    space = Space(
        table=padded_zeros(length, most + 2 * LANES),
        factor=padded_zeros(most + LANES, most + 2 * LANES),
        work=padded_zeros(WORK_ROWS, length),
        lists=np.zeros((LIST_ROWS, length), dtype=np.int64),
        sums=np.zeros((2, length), dtype=np.float32),
    )
    trace_rows(task, space, np.zeros(1, WALK)[0], Output(values, columns, counts, states))
    starts = np.append(0, counts.cumsum())
    # In place, since fresh memory for a copy is slow to come by. No view of these exists.
    values.resize(starts[-1], refcheck=False)
    columns.resize(starts[-1], refcheck=False)
    return Rows(values, columns, starts, states)


def _descend_rows(problem: Problem, lambdas: Floats, rows: range, traced: Rows | None) -> Rows:
    """Descend to every row that ``traced`` lacks, from the same row at the λ before."""
    parentless: list[Row] = [(np.array([k], dtype=np.int32), 1 / problem.deviation[[k]]) for k in rows]
    found = [entries for entries in parentless for _ in lambdas]
    states = np.full((len(rows), len(lambdas)), UNCERTIFIED, dtype=np.int8)
    if traced is not None:
        cuts, states = traced.starts[1:-1], traced.states
        found = list(zip(np.split(traced.columns, cuts), np.split(traced.values, cuts), strict=True))
    penalties = problem.penalties(rows) * problem.row_factors()[rows, None]
    for stop, row in np.argwhere(states.T == UNCERTIFIED).tolist():
        # One row that fails is enough to fail this λ, and smaller ones are harder still.
        if stop and (states[:, stop - 1] != CERTIFIED).any():
            break
        k, here = rows[row], row * len(lambdas) + stop
        start = found[here - 1] if stop else parentless[row]
        bounds = penalties[row, :k].copy()
        bounds[np.isfinite(bounds)] *= lambdas[stop]
        found[here], states[row, stop] = _descend_row(problem, bounds, start)
        if states[row, stop] != CERTIFIED:
            break
    columns, values = zip(*found, strict=True)
    return Rows(np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, columns)]), states)


def _descend_row(problem: Problem, penalties: Floats, start: Row) -> tuple[Row, int]:
    """Coordinate descent on a set of variables that grows until none outside it breaks its KKT condition."""
    k = len(penalties)
    x = np.zeros(k + 1)
    x[start[0]] = start[1] * problem.deviation[start[0]]
    if problem.estimator != CSCS:
        x /= x[k]
    chosen = np.flatnonzero(x)
    while True:
        across = problem.correlations(chosen, slice(k + 1))
        part = x[chosen]
        block = np.ascontiguousarray(across[:, chosen])
        state = descend(
            problem.estimator, block, penalties[chosen[:-1]], part, min(SWEEPS, PRODUCTS // block.size)
        )
        x[chosen], product = part, part @ across
        variance = product @ x if problem.estimator == SPARSE_CHOLESKY else 1.0
        if state != CERTIFIED:
            return start, state
        breach = 2 * np.abs(product[:k]) - penalties * variance
        breach[chosen[:-1]] = 0.0
        worst = np.argsort(-breach, kind="stable")[: 10 + len(chosen)]
        joining = worst[breach[worst] >= TOLERANCE * np.sqrt(variance)]
        if not len(joining):
            break
        chosen = np.union1d(chosen, joining)
    if problem.estimator != CSCS:
        x /= np.sqrt(variance) if problem.estimator == SPARSE_CHOLESKY else problem.weights[k]
    kept = np.flatnonzero(x).astype(np.int32)
    return (kept, x[kept] / problem.deviation[kept]), CERTIFIED
