"""The exact path of each row of L, by one lasso homotopy on the correlation matrix.

With ``G = S[:k,:k]`` and ``s = S[k,:k]``, row k is ``L_kk · (−β(h), 1)`` for some h, where

    β(h) = argmin  βᵀGβ − 2 sᵀβ + 2h Σ w_j |β_j|

Between two knots, ``β = START − h·SPEED`` on the active set, and the residual's covariance with every
variable is ``BASE + h·SLOPE``. Each estimator has its own closed form for the h of a given λ.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dagscope.arrays import Floats, Ints
from dagscope.cholesky.factor import combine, inner, remove, solve
from dagscope.cholesky.lanes import (
    LANES,
    count_from,
    if_greater,
    largest,
    load,
    magnitude,
    spread,
    store,
    total,
)

CSCS, SPARSE_CHOLESKY, SPARSE_DAG = range(3)
FREE, FORBIDDEN, REQUIRED = range(3)
# What became of a row at one λ.
CERTIFIED, UNCERTIFIED, COLLAPSED = range(3)

#: The KKT residual that certifies a row, with room for the rounding of anyone who checks 1e-7.
TOLERANCE = 4e-8
#: A share of a variable's variance that rounding cannot tell from none.
NO_VARIANCE = 1e-13

# The rows of ``work``. Over the variables: BOUND is w_j, or infinite for one that cannot enter.
# Over the active set: PULL is w_j times the sign of β_j. Int64, so that numba compiles each callee once.
BOUND, BASE, SLOPE, NEXT_SLOPE, START, SPEED, NEXT_SPEED, PULL, GIVEN, SOLVED, SAMPLE = np.arange(11)
WORK_ROWS = 11


@njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
def trace_rows(
    estimator: int,
    lambdas: Floats,
    first: int,
    rules: NDArray[np.int8],
    weights: Floats,
    scale: Floats,
    source: Floats,
    wide: bool,
    table: Floats,
    factor: Floats,
    work: Floats,
    lists: Ints,
    values: Floats,
    columns: NDArray[np.int32],
    ends: Ints,
    states: NDArray[np.int8],
) -> None:
    """Write rows ``first`` onwards at each λ, as one CSR matrix a λ: ``values``, ``columns``, ``ends``.

    ``source`` is the correlation matrix, and ``table`` is the same array. If ``wide``, ``source`` is the
    data with columns of unit length, and ``table`` has room for the active variables' correlations.
    """
    active, rows, ranked, counting = lists[0], lists[1], lists[2], lists[3]
    most = len(factor) - LANES
    for row in range(states.shape[1]):
        k = first + row
        own = most if wide else k
        if wide:
            _correlate(source, k, counting, work, table, own, k + 1)
            table[own, k] = 1.0
        for j in range(0, k + 1, LANES):
            store(work, BASE, j, load(table, own, j))
            store(work, SLOPE, j, spread(0.0))
            store(work, BOUND, j, spread(math.inf))
        for j in range(k):
            if len(rules) == 0 or rules[row, j] == FREE:
                work[BOUND, j] = weights[j]
        size = stop = steps = 0
        waiting = k if len(rules) else 0
        h = drift = 0.0
        while stop < len(lambdas):
            # Required parents enter first, with no penalty, while h is still 0.
            waiting -= 1
            if waiting >= 0 and (rules[row, waiting] != REQUIRED or size == most):
                continue
            entering, place, pull = waiting, -1, 0.0
            if waiting < 0:
                h_in, entering = _next_entry(work, k, 1e-13 + drift)
                h_out, place, length = _next_exit(work, size, h)
                knot = max(h_in, h_out)
                h = min(h, knot) if steps else knot
                drift += 4e-16 * (1 + length)
                steps += 1
                # Ties can send the steps round in a circle. The rest of the row is then left to be repaired.
                if steps > 100 + 50 * most or (size == most and h_in > h_out):
                    h = 0.0
                polished = False
                while stop < len(lambdas):
                    wanted, diagonal = _level(estimator, lambdas[stop], weights[k], work, k, size)
                    if wanted < h * (1 - 1e-12):
                        break
                    residual = drift + _write(
                        work,
                        active,
                        ranked,
                        size,
                        k,
                        wanted,
                        diagonal,
                        scale,
                        values,
                        columns,
                        ends,
                        stop,
                        row,
                    )
                    if residual * 2 * (1 if estimator == SPARSE_DAG else diagonal) < TOLERANCE:
                        states[stop, row] = CERTIFIED
                    elif not polished:
                        drift = _polish(table, own, rows, active, factor, size, work, k)
                        polished = True
                        continue
                    else:
                        states[stop, row] = UNCERTIFIED if diagonal < math.inf else COLLAPSED
                    stop += 1
                if stop == len(lambdas):
                    break
                if h_in > h_out:
                    place, pull = -1, math.copysign(weights[entering], work[BASE, entering])
            if place >= 0:
                drift += abs(work[START, place] - h * work[SPEED, place])
                work[BOUND, active[place]] = weights[active[place]]
                _leave(factor, work, active, rows, ranked, size, place)
                size -= 1
            else:
                work[BOUND, entering] = math.inf
                _enter(table, factor, work, active, rows, ranked, size, entering, pull)
                if wide:
                    _correlate(source, entering, counting, work, table, rows[size], k + 1)
                else:
                    rows[size] = entering
                size += 1
            if waiting >= 0:
                drift = _polish(table, own, rows, active, factor, size, work, k)
            else:
                _turn(table, rows, size, work, k, h)
        for j in range(0, size + 1, LANES):
            for vector in range(START, SOLVED + 1):
                store(work, vector, j, spread(0.0))
            for i in range(j, size):
                store(factor, i, j, spread(0.0))


@inner
def _correlate(
    data: Floats, j: int, counting: Ints, work: Floats, table: Floats, into: int, width: int
) -> None:
    for i in range(len(data)):
        work[SAMPLE, i] = data[i, j]
    combine(data, counting, len(data), work, SAMPLE, table, into, width)


@inner
def _next_entry(work: Floats, k: int, noise: float) -> tuple[float, int]:
    """The largest h at which an inactive variable's covariance with the residual meets its bound."""
    zero = best = where = spread(0.0)
    for j in range(0, k, LANES):
        base, slope, bound = load(work, BASE, j), load(work, SLOPE, j), load(work, BOUND, j)
        closing = bound - if_greater(base, zero, slope, zero - slope)
        # A copy of an active variable rides on its bound, and must stay out.
        h = if_greater(closing, bound * spread(1e-11), magnitude(base) / closing, zero)
        h = if_greater(magnitude(base), spread(noise), h, zero)
        where, best = if_greater(h, best, count_from(j), where), if_greater(h, best, h, best)
    top = largest(best)
    return top, int(-largest(if_greater(spread(top), best, spread(-math.inf), zero - where)))


@inner
def _next_exit(work: Floats, size: int, now: float) -> tuple[float, int, float]:
    """The largest h at which a weight falls to 0, and its place. Also the scale of rounding errors."""
    zero = best = where = length = spread(0.0)
    for i in range(0, size, LANES):
        start, speed = load(work, START, i), load(work, SPEED, i)
        h = if_greater(zero, load(work, PULL, i) * start, start / speed, zero)
        where, best = if_greater(h, best, count_from(i), where), if_greater(h, best, h, best)
        length = length + magnitude(start) + spread(now) * magnitude(speed)
    top = largest(best)
    return top, int(largest(if_greater(spread(top), best, zero, where))), total(length)


@inner
def _level(estimator: int, lam: float, weight: float, work: Floats, k: int, size: int) -> tuple[float, float]:
    """The h that λ asks for, were this segment to reach it, and ``L_kk`` there: infinite on a collapse."""
    rest = work[BASE, k] if work[BASE, k] > NO_VARIANCE else 0.0
    if estimator == CSCS:
        gain = lam * work[SLOPE, k]
        root = (gain + math.sqrt(gain * gain + 16 * rest)) / 4
        return lam * root / 2, 1 / root
    if estimator == SPARSE_DAG:
        return lam * weight / 2, 1 / weight
    # Alternating from β = 0 settles on the first h that equals λ·RSS/2, where RSS = rest + curve·h².
    curve = 0.0
    for i in range(size):
        curve += work[PULL, i] * work[SPEED, i]
    lam /= weight
    variance = 2 * rest / (1 + math.sqrt(abs(1 - lam * lam * curve * rest)))
    return lam * variance / 2, 1 / math.sqrt(variance)


@inner
def _write(
    work: Floats,
    active: Ints,
    ranked: Ints,
    size: int,
    k: int,
    h: float,
    diagonal: float,
    scale: Floats,
    values: Floats,
    columns: NDArray[np.int32],
    ends: Ints,
    stop: int,
    row: int,
) -> float:
    """Write the row at h in the data's units, and return its largest breach of the lasso's KKT conditions."""
    level, worst = spread(h), spread(0.0)
    for j in range(0, k, LANES):
        over = magnitude(load(work, BASE, j) + level * load(work, SLOPE, j)) - level * load(work, BOUND, j)
        worst = if_greater(over, worst, over, worst)
    # ``_level`` rounds a tiny residual variance to 0, which the diagonal's condition feels.
    breach = largest(worst) + (0.0 if work[BASE, k] > NO_VARIANCE else abs(work[BASE, k]))
    dropped = 0.0
    end = np.uint64(ends[stop, row])
    for rank in range(size):
        i = np.uint64(ranked[rank])
        j = np.uint64(active[i])
        off = abs(work[BASE, j] + h * (work[SLOPE, j] - work[PULL, i]))
        breach = breach if breach > off else off
        beta = work[START, i] - h * work[SPEED, i]
        if work[PULL, i] and beta * math.copysign(1.0, work[PULL, i]) < 1e-14:
            dropped += abs(beta)
        else:
            values[stop, end], columns[stop, end] = -beta * diagonal * scale[j], j
            end += np.uint64(1)
    values[stop, end], columns[stop, end] = diagonal * scale[k], k
    ends[stop, row + 1] = end + np.uint64(1)
    return breach + dropped


@inner
def _enter(
    table: Floats,
    factor: Floats,
    work: Floats,
    active: Ints,
    rows: Ints,
    ranked: Ints,
    size: int,
    j: int,
    pull: float,
) -> None:
    """Make j active and set NEXT_SPEED.

    Where the active variables all but explain j, the floor on the pivot makes it push one of them out.
    """
    for i in range(size):
        work[GIVEN, i] = table[rows[i], j]
    unexplained = max(1 - solve(factor, size, work, GIVEN, SOLVED), NO_VARIANCE)
    work[SOLVED, size] = -1.0
    length, step = spread(-1 / math.sqrt(unexplained)), spread((work[SLOPE, j] - pull) / unexplained)
    for i in range(0, size + 1, LANES):
        store(factor, size, i, length * load(work, SOLVED, i))
        store(work, NEXT_SPEED, i, load(work, SPEED, i) + step * load(work, SOLVED, i))
    active[size], work[PULL, size] = j, pull
    rank = size
    while rank and active[ranked[rank - 1]] > j:
        ranked[rank] = ranked[rank - 1]
        rank -= 1
    ranked[rank] = size


@inner
def _leave(
    factor: Floats, work: Floats, active: Ints, rows: Ints, ranked: Ints, size: int, place: int
) -> None:
    """Close the gap at ``place`` and set NEXT_SPEED."""
    remove(factor, size, place, work, SOLVED)
    for i in range(place, size - 1):
        active[i], rows[i], rows[i + 1] = active[i + 1], rows[i + 1], rows[i]
    for i in range(place, size, LANES):
        for vector in range(START, PULL + 1):
            store(work, vector, i, load(work, vector, i + 1))
    kept = 0
    for rank in range(size):
        i = ranked[rank]
        ranked[kept] = i - (i > place)
        kept += i != place
    work[GIVEN, size - 1] = work[SOLVED, size - 1] = 0.0
    solve(factor, size - 1, work, PULL, NEXT_SPEED)


@inner
def _turn(table: Floats, rows: Ints, size: int, work: Floats, k: int, h: float) -> None:
    """Go on at NEXT_SPEED from the knot h.

    The slope comes afresh from the correlations, so BASE and SLOPE stay true to START and SPEED however
    inexact the factor is. That is what makes them a certificate.
    """
    combine(table, rows, size, work, NEXT_SPEED, work, NEXT_SLOPE, k + 1)
    knot = spread(h)
    for j in range(0, k + 1, LANES):
        slope = load(work, NEXT_SLOPE, j)
        store(work, BASE, j, load(work, BASE, j) + knot * (load(work, SLOPE, j) - slope))
        store(work, SLOPE, j, slope)
    for i in range(0, size, LANES):
        speed = load(work, NEXT_SPEED, i)
        store(work, START, i, load(work, START, i) + knot * (speed - load(work, SPEED, i)))
        store(work, SPEED, i, speed)


@inner
def _polish(
    table: Floats, own: int, rows: Ints, active: Ints, factor: Floats, size: int, work: Floats, k: int
) -> float:
    """Refine the segment against the correlations themselves. Returns the rounding that is left."""
    for round_ in range(3):
        combine(table, rows, size, work, SPEED, work, SLOPE, k + 1)
        combine(table, rows, size, work, START, work, BASE, k + 1)
        for j in range(0, k + 1, LANES):
            store(work, BASE, j, load(table, own, j) - load(work, BASE, j))
        for vector in range(START, SPEED + 1 if round_ < 2 else START):
            for i in range(size):
                j = active[i]
                work[GIVEN, i] = work[BASE, j] if vector == START else work[PULL, i] - work[SLOPE, j]
            solve(factor, size, work, GIVEN, SOLVED)
            for i in range(0, size, LANES):
                store(work, vector, i, load(work, vector, i) + load(work, SOLVED, i))
    return 4e-16 * (1 + _next_exit(work, size, 0.0)[2])
