"""One straight piece of a lasso path, and the steps from it to the next.

Between two knots, ``β = START − h·SPEED`` on the active set, and each variable's covariance with the
residual is ``BASE + h·SLOPE``. Here the variables are the *candidates*: the rows of ``table``, which hold
their correlations with the active variables.
"""

import math

import numpy as np

from dagscope.base.arrays import Floats, Ints
from dagscope.base.lanes import (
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
from dagscope.methods.cscs.factor import inner, products, remove, solve

#: A share of a variable's variance that rounding cannot tell from none.
NO_VARIANCE = 1e-13
ROUNDING = 4e-16

# The rows of ``work``. They are int64 because numba compiles a function anew for each plain int constant.
WORK_ROWS = 15
# Over the candidates: BOUND is the penalty's weight w_j, or infinite for one that cannot enter.
BOUND, BASE, SLOPE = np.arange(3)
# Over the active set: PULL is w_j times the sign of β_j.
START, SPEED, NEXT_SPEED, PULL, GIVEN, SOLVED = np.arange(3, 9)
# Over all the variables, as BOUND, BASE and SLOPE are, with no bound for a candidate or parent.
# Then two over the data's rows, and one through which a value's lanes can be read.
OUTER_BOUND, OUTER_BASE, OUTER_SLOPE, FITTED, FITTED_SLOPE, SPARE = np.arange(9, WORK_ROWS)
# The rows of ``lists``. Over the active set: the variable, and the places in order of variable. Over the
# candidates: the variable.
LIST_ROWS = 3
PARENT, RANKED, CANDIDATE = np.arange(LIST_ROWS)
#: The first candidate is the row's own variable, which never enters. Its BASE is the residual variance.
OWN = 0


@inner
def next_entry(work: Floats, bounds: int, count: int, noise: float) -> tuple[float, int]:
    """The largest h at which a covariance meets its bound, and whose. ``bounds`` is BOUND or OUTER_BOUND."""
    zero = best = where = spread(0.0)
    for j in range(0, count, LANES):
        bound, base, slope = load(work, bounds, j), load(work, bounds + 1, j), load(work, bounds + 2, j)
        closing = bound - if_greater(base, zero, slope, zero - slope)
        # A copy of an active variable rides on its bound, and rounding must not let it in.
        h = if_greater(closing, bound * spread(1e-11), magnitude(base) / closing, zero)
        h = if_greater(magnitude(base), spread(noise), h, zero)
        where, best = if_greater(h, best, count_from(j), where), if_greater(h, best, h, best)
    top = largest(best)
    return top, int(-largest(if_greater(spread(top), best, spread(-math.inf), zero - where)))


@inner
def next_exit(work: Floats, size: int, now: float) -> tuple[float, int, float]:
    """The largest h at which a weight falls to 0, and its place. Also the rounding error of one step."""
    zero = best = where = length = spread(0.0)
    for i in range(0, size, LANES):
        start, speed = load(work, START, i), load(work, SPEED, i)
        h = if_greater(zero, load(work, PULL, i) * start, start / speed, zero)
        where, best = if_greater(h, best, count_from(i), where), if_greater(h, best, h, best)
        length = length + magnitude(start) + spread(now) * magnitude(speed)
    top = largest(best)
    return top, int(largest(if_greater(spread(top), best, zero, where))), ROUNDING * (1 + total(length))


@inner
def excess(work: Floats, bounds: int, count: int, h: float) -> float:
    """How far the worst covariance is past its bound at h, or 0."""
    level, worst = spread(h), spread(0.0)
    for j in range(0, count, LANES):
        covariance = load(work, bounds + 1, j) + level * load(work, bounds + 2, j)
        over = magnitude(covariance) - level * load(work, bounds, j)
        worst = if_greater(over, worst, over, worst)
    return largest(worst)


@inner
def enter(factor: Floats, table: Floats, work: Floats, lists: Ints, size: int, j: int, pull: float) -> None:
    """Make candidate j active and set NEXT_SPEED.

    Where they all but explain j, the floor on the pivot makes it push one of them out.
    """
    unexplained = 1 - solve(factor, size, table, j, work, SOLVED)
    unexplained = unexplained if unexplained > NO_VARIANCE else NO_VARIANCE
    work[SOLVED, size] = -1.0
    length, step = spread(-1 / math.sqrt(unexplained)), spread((work[SLOPE, j] - pull) / unexplained)
    for i in range(0, size + 1, LANES):
        store(factor, size, i, length * load(work, SOLVED, i))
        store(work, NEXT_SPEED, i, load(work, SPEED, i) + step * load(work, SOLVED, i))
    variable, rank = lists[CANDIDATE, j], 0
    lists[PARENT, size], work[PULL, size], work[BOUND, j] = variable, pull, math.inf
    for i in range(size):
        rank += lists[PARENT, i] < variable
    moving = load(lists, RANKED, rank)
    for i in range(rank, size, LANES):
        following = load(lists, RANKED, i + LANES)
        store(lists, RANKED, i + 1, moving)
        moving = following
    lists[RANKED, rank] = size


@inner
def leave(
    factor: Floats, table: Floats, work: Floats, lists: Ints, size: int, count: int, place: int
) -> None:
    """Take out the active variable at ``place``, close the gap and set NEXT_SPEED."""
    remove(factor, size, place, work, SOLVED)
    for i in range(place, size, LANES):
        store(lists, PARENT, i, load(lists, PARENT, i + 1))
        for j in range(count):
            store(table, j, i, load(table, j, i + 1))
        for vector in range(START, PULL + 1):
            store(work, vector, i, load(work, vector, i + 1))
    kept = 0
    for rank in range(size):
        i = lists[RANKED, rank]
        lists[RANKED, kept] = i - (i > place)
        kept += i != place
    work[SOLVED, size - 1] = 0.0
    solve(factor, size - 1, work, PULL, work, NEXT_SPEED)


@inner
def turn(table: Floats, work: Floats, size: int, count: int, h: float) -> None:
    """Go on at NEXT_SPEED from the knot h.

    The slope comes afresh from the correlations, so BASE and SLOPE stay true to START and SPEED however
    inexact the factor is. That is what makes them a certificate.
    """
    knot = spread(h)
    for j in range(0, count, LANES):
        slope = products(table, j, work, NEXT_SPEED, size)
        store(work, BASE, j, load(work, BASE, j) + knot * (load(work, SLOPE, j) - slope))
        store(work, SLOPE, j, slope)
    for i in range(0, size, LANES):
        speed = load(work, NEXT_SPEED, i)
        store(work, START, i, load(work, START, i) + knot * (speed - load(work, SPEED, i)))
        store(work, SPEED, i, speed)


@inner
def clear(factor: Floats, work: Floats, size: int) -> None:
    """Empty the active set."""
    for j in range(0, size + 1, LANES):
        for vector in range(START, SOLVED + 1):
            store(work, vector, j, spread(0.0))
        for i in range(j, size):
            store(factor, i, j, spread(0.0))
