"""Screening: in a long row the homotopy steps among a few candidates, and surveys the rest now and then.

A survey is exact, and precedes every row that is written, so a poor guess costs only time.
``source`` is the correlation matrix or, if ``wide``, the variables as rows of unit length.
"""

import math

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.cholesky.factor import inner
from dagscope.cholesky.lanes import LANES, if_greater, largest, load, magnitude, spread, store, total
from dagscope.cholesky.segment import (
    BASE,
    BOUND,
    CANDIDATE,
    FITTED,
    GIVEN,
    NEXT_SLOPE,
    OUTER_BASE,
    OUTER_BOUND,
    OUTER_SLOPE,
    PARENT,
    SLOPE,
    SPEED,
    START,
    TABLE_ROW,
)

#: A variable becomes a candidate if it is on course for this share of its bound by the next survey,
NEAR = 0.95
#: which is due when h has fallen to this share of what it is.
AHEAD = 0.87


@inner
def correlate(
    source: Floats, wide: bool, j: int, lists: Ints, among: int, count: int, out: Floats, into: int
) -> None:
    """``out[into, i]`` is the correlation of variable j with variable ``lists[among, i]``."""
    if not wide:
        for i in range(count):
            out[np.uint64(into), i] = source[np.uint64(j), np.uint64(lists[np.uint64(among), i])]
        return
    for i in range(count):
        product = spread(0.0)
        for row in range(0, source.shape[1], LANES):
            product = product + load(source, j, row) * load(source, lists[among, i], row)
        out[into, i] = total(product)


@inner
def survey(source: Floats, wide: bool, k: int, work: Floats, lists: Ints, size: int) -> None:
    """Compute OUTER_BASE and OUTER_SLOPE, in one pass over the active variables' rows of ``source``."""
    into, width = (FITTED, source.shape[1]) if wide else (OUTER_BASE, k)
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
    for j in range(k if wide else 0):
        base = slope = spread(0.0)
        for row in range(0, width, LANES):
            x = load(source, j, row)
            base, slope = base + x * load(work, into, row), slope + x * load(work, into + 1, row)
        work[OUTER_BASE, j], work[OUTER_SLOPE, j] = total(base), total(slope)


@inner
def admit(
    source: Floats,
    wide: bool,
    k: int,
    table: Floats,
    work: Floats,
    lists: Ints,
    size: int,
    count: int,
    h: float,
) -> int:
    """Make candidates of the variables that are near their bounds at h, or soon will be.

    Returns the new count. The last row of ``table`` is variable k's.
    """
    now, later = spread(h), spread(h * AHEAD)
    for first in range(0, k if h else 0, LANES):
        base, slope = load(work, OUTER_BASE, first), load(work, OUTER_SLOPE, first)
        bound = load(work, OUTER_BOUND, first) * spread(NEAR)
        over, soon = (
            magnitude(base + now * slope) - now * bound,
            magnitude(base + later * slope) - later * bound,
        )
        over = if_greater(soon, over, soon, over)
        if largest(over) > 0:
            store(work, NEXT_SLOPE, 0, over)
            for j in range(first, first + LANES):
                if work[NEXT_SLOPE, j - first] > 0:
                    lists[CANDIDATE, count], lists[PARENT, size] = j, k
                    correlate(source, wide, j, lists, PARENT, size + 1, work, GIVEN)
                    for i in range(size):
                        table[np.uint64(lists[TABLE_ROW, i]), np.uint64(count)] = work[GIVEN, i]
                    table[-1, count], work[GIVEN, size] = work[GIVEN, size], 0.0
                    work[BASE, count], work[SLOPE, count] = work[OUTER_BASE, j], work[OUTER_SLOPE, j]
                    work[BOUND, count], work[OUTER_BOUND, j] = work[OUTER_BOUND, j], math.inf
                    count += 1
    return count
