"""Screening: the homotopy steps among a few candidates, and surveys the rest now and then.

A survey is exact, and precedes every row that is written, so a poor guess costs only time.
``source`` is the correlation matrix or, if ``wide``, the variables as rows of unit length.
"""

import math

import numpy as np

from dagscope.base.arrays import Floats, Ints
from dagscope.base.lanes import LANES, if_greater, largest, load, magnitude, spread, store, total
from dagscope.methods.cscs import coarse
from dagscope.methods.cscs.factor import inner, solve
from dagscope.methods.cscs.segment import (
    BASE,
    BOUND,
    CANDIDATE,
    FITTED,
    GIVEN,
    OUTER_BASE,
    OUTER_BOUND,
    OUTER_SLOPE,
    PARENT,
    PULL,
    SLOPE,
    SOLVED,
    SPARE,
    SPEED,
    START,
)

#: A variable becomes a candidate if it is on course for this share of its bound by the next survey,
NEAR = 0.95
#: which is due when h has fallen to this share of what it is.
AHEAD = 0.87


@inner
def correlation(source: Floats, wide: bool, one: int, other: int) -> float:
    if not wide:  # Unsigned indices spare numba the test for negative ones.
        return source[np.uint64(one), np.uint64(other)]
    product = spread(0.0)
    for row in range(0, source.shape[1], LANES):
        product = product + load(source, one, row) * load(source, other, row)
    return total(product)


@inner
def tabulate(
    source: Floats, wide: bool, table: Floats, lists: Ints, size: int, start: int, stop: int
) -> None:
    """Fill in the table's rows for new candidates."""
    for j in range(np.uint64(start), np.uint64(stop)):
        variable = lists[CANDIDATE, j]
        for i in range(size):
            table[j, i] = correlation(source, wide, variable, lists[PARENT, i])


@inner
def extend(source: Floats, wide: bool, table: Floats, lists: Ints, size: int, count: int, j: int) -> None:
    """Fill in the table's column for candidate j, which is about to become a parent."""
    parent = lists[CANDIDATE, j]
    for other in range(count):
        table[other, np.uint64(size)] = correlation(source, wide, parent, lists[CANDIDATE, other])


@inner
def survey(source: Floats, wide: bool, k: int, work: Floats, lists: Ints, size: int, count: int) -> None:
    """Compute every variable's base and slope anew, in one pass over the parents' rows of ``source``.

    In wide data, only the parents' and the candidates'. ``coarse.py`` does the others'.
    """
    into, width = (FITTED, source.shape[1]) if wide else (OUTER_BASE, k + 1)
    for j in range(0, width, LANES):
        store(work, into, j, load(source, k, j))
        store(work, into + 1, j, spread(0.0))
    for i in range(0, size, 4):
        a, b, c, d = lists[PARENT, i], lists[PARENT, i + 1], lists[PARENT, i + 2], lists[PARENT, i + 3]
        start_a, start_b = spread(work[START, i]), spread(work[START, i + 1])
        start_c, start_d = spread(work[START, i + 2]), spread(work[START, i + 3])
        speed_a, speed_b = spread(work[SPEED, i]), spread(work[SPEED, i + 1])
        speed_c, speed_d = spread(work[SPEED, i + 2]), spread(work[SPEED, i + 3])
        for j in range(0, width, LANES):
            w, x, y, z = load(source, a, j), load(source, b, j), load(source, c, j), load(source, d, j)
            store(work, into, j, load(work, into, j) - start_a * w - start_b * x - start_c * y - start_d * z)
            store(
                work,
                into + 1,
                j,
                load(work, into + 1, j) + speed_a * w + speed_b * x + speed_c * y + speed_d * z,
            )
    if wide:
        for i in range(size):
            coarse.compute(source, lists[PARENT, i], work)
        for i in range(count):
            coarse.compute(source, lists[CANDIDATE, i], work)

    if not size:  # Also for a variable that is constant in this fold.
        work[OUTER_BASE, k] = 1.0
    for i in range(count):
        variable = np.uint64(lists[CANDIDATE, i])
        work[BASE, i], work[SLOPE, i] = work[OUTER_BASE, variable], work[OUTER_SLOPE, variable]


@inner
def refine(factor: Floats, work: Floats, lists: Ints, size: int) -> None:
    """Correct START and SPEED by what the last survey found amiss among the parents."""
    for vector in range(START, SPEED + 1):
        for i in range(size):
            j = lists[PARENT, i]
            work[GIVEN, i] = work[OUTER_BASE, j] if vector == START else work[PULL, i] - work[OUTER_SLOPE, j]
        solve(factor, size, work, GIVEN, work, SOLVED)
        for i in range(0, size, LANES):
            store(work, vector, i, load(work, vector, i) + load(work, SOLVED, i))


@inner
def admit(k: int, work: Floats, lists: Ints, count: int, h: float) -> int:
    """Make candidates of the variables that are near their bounds at h, or soon will be. Counts them all."""
    now, later, known = spread(h), spread(h * AHEAD), count
    for first in range(0, k if h else 0, LANES):
        base, slope = load(work, OUTER_BASE, first), load(work, OUTER_SLOPE, first)
        bound = load(work, OUTER_BOUND, first) * spread(NEAR)
        over, soon = (
            magnitude(base + now * slope) - now * bound,
            magnitude(base + later * slope) - later * bound,
        )
        over = if_greater(soon, over, soon, over)
        if largest(over) > 0:
            store(work, SPARE, 0, over)
            for lane in range(LANES):  # Each is listed, and the next overwrites it unless it counts.
                lists[CANDIDATE, np.uint64(count)] = first + lane
                count += work[SPARE, lane] > 0
    for new in range(np.uint64(known), np.uint64(count)):
        j = np.uint64(lists[CANDIDATE, new])
        work[BASE, new], work[SLOPE, new] = work[OUTER_BASE, j], work[OUTER_SLOPE, j]
        work[BOUND, new], work[OUTER_BOUND, j] = work[OUTER_BOUND, j], math.inf
    return count


@inner
def retire(table: Floats, work: Floats, lists: Ints, size: int, j: int, last: int) -> None:
    """Candidate j has become a parent: the last one takes its place."""
    for i in range(0, size + 1, LANES):
        store(table, j, i, load(table, last, i))
    for vector in range(BOUND, SLOPE + 1):
        work[vector, j] = work[vector, last]
    lists[CANDIDATE, j], work[BOUND, last] = lists[CANDIDATE, last], math.inf


@inner
def recall(work: Floats, lists: Ints, place: int, j: int) -> None:
    """Make candidate j of the parent at ``place``, which is on its bound."""
    lists[CANDIDATE, j], work[BOUND, j] = lists[PARENT, place], abs(work[PULL, place]) or math.inf
    work[BASE, j], work[SLOPE, j] = 0.0, work[PULL, place]
