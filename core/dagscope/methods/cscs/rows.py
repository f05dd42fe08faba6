"""A run of rows of L at every λ: traced by the homotopy, and repaired where that is not certified."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dagscope.base.arrays import Floats, Ints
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
# A row as its columns, the diagonal last, and its values in the data's units.
Row = tuple[NDArray[np.int32], Floats]


@dataclass(frozen=True)
class Rows:
    """The entries λ after λ and row after row. ``counts`` and ``states`` have shape (λ, rows)."""

    values: Floats
    columns: NDArray[np.int32]
    counts: Ints
    states: NDArray[np.int8]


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
    values = np.empty((len(lambdas), (np.minimum(np.arange(rows.start, rows.stop), most) + 1).sum()))
    columns = np.empty(values.shape, dtype=np.int32)
    ends = np.zeros((len(lambdas), len(rows) + 1), dtype=np.int64)
    states = np.full((len(lambdas), len(rows)), COLLAPSED, dtype=np.int8)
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
    trace_rows(task, space, np.zeros(1, WALK)[0], Output(values, columns, ends, states))
    ends = np.maximum.accumulate(ends, axis=1)  # The rows after a collapse are empty.
    used = list(enumerate(ends[:, -1].tolist()))
    return Rows(
        np.concatenate([values[stop, :end] for stop, end in used]),
        np.concatenate([columns[stop, :end] for stop, end in used]),
        np.diff(ends),
        states,
    )


def _descend_rows(problem: Problem, lambdas: Floats, rows: range, traced: Rows | None) -> Rows:
    """Descend to every row that ``traced`` lacks, from the same row at the λ before."""
    parentless: list[Row] = [(np.array([k], dtype=np.int32), 1 / problem.deviation[[k]]) for k in rows]
    found = parentless * len(lambdas)
    states = np.full((len(lambdas), len(rows)), UNCERTIFIED, dtype=np.int8)
    if traced is not None:
        cuts, states = np.cumsum(traced.counts)[:-1], traced.states
        found = list(zip(np.split(traced.columns, cuts), np.split(traced.values, cuts), strict=True))
    penalties = problem.penalties(rows) * problem.row_factors()[rows, None]
    for stop, row in np.argwhere(states == UNCERTIFIED).tolist():
        # One row that fails is enough to fail this λ, and smaller ones are harder still.
        if stop and (states[stop - 1] != CERTIFIED).any():
            break
        k, here = rows[row], stop * len(rows) + row
        start = found[here - len(rows)] if stop else parentless[row]
        bounds = penalties[row, :k].copy()
        bounds[np.isfinite(bounds)] *= lambdas[stop]
        found[here], states[stop, row] = _descend_row(problem, bounds, start)
        if states[stop, row] != CERTIFIED:
            break
    columns, values = zip(*found, strict=True)
    counts = np.array([len(entries) for entries in columns]).reshape(states.shape)
    return Rows(np.concatenate(values), np.concatenate(columns), counts, states)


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
