"""The exact path of each row of L, by one lasso homotopy on the correlation matrix S.

With ``G = S[:k,:k]`` and ``s = S[k,:k]``, row k is ``L_kk · (−β(h), 1)`` for some h, where

    β(h) = argmin  βᵀGβ − 2 sᵀβ + 2h Σ w_j |β_j|

β is linear in h between knots, and each estimator has a closed form for the h of a given λ.
"""

import math

import numpy as np

from dagscope.base.arrays import Floats
from dagscope.base.lanes import LANES
from dagscope.methods.cscs import coarse, screening, segment
from dagscope.methods.cscs.factor import kernel, phase
from dagscope.methods.cscs.segment import (
    BASE,
    BOUND,
    CANDIDATE,
    NO_VARIANCE,
    OUTER_BASE,
    OUTER_BOUND,
    OUTER_SLOPE,
    OWN,
    PARENT,
    PULL,
    RANKED,
    SLOPE,
    SPEED,
    START,
)
from dagscope.methods.cscs.state import (
    CERTIFIED,
    CSCS,
    FREE,
    REQUIRED,
    SPARSE_DAG,
    UNCERTIFIED,
    Output,
    Space,
    Task,
    Walk,
)

#: The KKT residual that certifies a row, with room for the rounding of anyone who checks 1e-7.
TOLERANCE = 4e-8
# A λ that falls on a knot, as λ_max does, takes the segment above it whatever the rounding.
JUST_BELOW = 1 - 1e-12
# A survey that finds a covariance this far past its bound has found a variable that was missed.
MISSED = 1e-12
# A weight this small is on its way in or out, and is not written.
NO_WEIGHT = 1e-14


@kernel
def trace_rows(task: Task, space: Space, walk: Walk, output: Output) -> None:
    """Write each of the task's rows at each λ. A collapse in one row ends the path there for the rest."""
    stops = len(task.lambdas)
    for row in range(len(output.states)):
        _open_row(task, space, walk, task.first + row)
        stop = 0
        while stop < stops:
            _go_to_start(task, space, walk)
            stop, stops = _follow(task, space, walk, output, stop, stops)
        segment.clear(space.factor, space.work, walk.size)
        walk.size = 0


@phase
def _follow(task: Task, space: Space, walk: Walk, output: Output, stop: int, stops: int) -> tuple[int, int]:
    """Go from knot to knot, and write the row at each λ on the way, until the last or a missed variable.

    Returns the first λ that is not written, and the number of λ that have an estimate.
    """
    knot_is_known = False
    while stop < stops:
        if not knot_is_known:
            _find_knot(space, walk)
        wanted, diagonal = _level(task, space.work, walk, stop)
        arrived, knot_is_known = not wanted < walk.knot * JUST_BELOW, False
        if not walk.surveyed and (arrived or walk.knot < walk.survey_due):
            if _survey_finds_a_miss(task, space, walk, stop):
                break
        elif not arrived:
            _pass_knot(task, space, walk)
        else:
            count, certified = _write(task, space, walk, output, wanted, diagonal)
            if certified or (walk.refined and diagonal < math.inf):
                output.states[walk.k - task.first, stop] = CERTIFIED if certified else UNCERTIFIED
                output.counts[walk.k - task.first, stop], walk.written = count, walk.written + count
                stop, knot_is_known, walk.refined = stop + 1, True, False
            elif walk.refined:
                stops = stop
            else:  # Polishing can move the knot, also for the variables that are screened out.
                _polish(task, space, walk)
                walk.drift, walk.refined, walk.surveyed = 0.0, True, False
    return stop, stops


@phase
def _open_row(task: Task, space: Space, walk: Walk, k: int) -> None:
    """Set the bounds and the first candidates: k itself, and its required parents."""
    work, lists = space.work, space.lists
    for j in range(k + LANES):
        work[BOUND, j] = math.inf
    for j in range(k):
        work[OUTER_BOUND, j] = task.weights[j]
    for j in range(k, k + LANES):
        work[OUTER_BOUND, j] = math.inf
    lists[CANDIDATE, OWN], walk.count = k, 1
    for j in range(k if len(task.rules) else 0):
        rule = task.rules[k - task.first, j]
        if rule != FREE:
            work[OUTER_BOUND, j] = math.inf
        if rule == REQUIRED:
            lists[CANDIDATE, walk.count] = j
            walk.count += 1
    walk.k, walk.survey_due, walk.refined = k, math.inf, False


@phase
def _go_to_start(task: Task, space: Space, walk: Walk) -> None:
    """Keep the candidates, but of the parents only the required ones, which have no penalty."""
    work, lists = space.work, space.lists
    for place in range(walk.size):
        screening.recall(work, lists, place, walk.count + place)
    segment.clear(space.factor, work, walk.size)
    walk.count += walk.size
    walk.size, walk.steps, walk.h, walk.drift, walk.surveyed = 0, 0, 0.0, 0.0, False
    screening.survey(task.source, task.wide, walk.k, work, lists, walk.size, walk.count)
    for j in range(walk.count - 1 if len(task.rules) else -1, -1, -1):
        required = j != OWN and task.rules[walk.k - task.first, lists[CANDIDATE, j]] == REQUIRED
        if required and walk.size < _most_parents(space):
            _enter(task, space, walk, j, 0.0)
            _polish(task, space, walk)


@phase
def _find_knot(space: Space, walk: Walk) -> None:
    work, most = space.work, _most_parents(space)
    # A near copy of a parent stays out while it cannot breach the tolerance.
    walk.noise = NO_VARIANCE + walk.drift + TOLERANCE / 4 * math.sqrt(abs(work[BASE, OWN]))
    h_in, walk.entering = segment.next_entry(work, BOUND, walk.count, walk.noise)
    h_out, leaving, walk.rounding = segment.next_exit(work, walk.size, walk.h)
    knot, walk.leaving = (h_in, -1) if h_in > h_out else (h_out, leaving)
    walk.knot = walk.h if walk.steps and walk.h < knot else knot
    # Ties can send the steps round in a circle. The rest of the row is then repaired.
    if walk.steps > 100 + 50 * most or (walk.size == most and walk.leaving < 0):
        walk.knot = 0.0


@phase
def _survey_finds_a_miss(task: Task, space: Space, walk: Walk, stop: int) -> bool:
    """Make candidates of the variables that will soon enter, and tell whether one should have already."""
    work, lists, k, h, begun = space.work, space.lists, walk.k, walk.h, walk.steps > 0
    if begun:
        screening.survey(task.source, task.wide, k, work, lists, walk.size, walk.count)
    if task.wide:
        lowest = math.inf
        for later in range(stop, len(task.lambdas)):
            lowest = min(lowest, _level(task, work, walk, later)[0])
        # Lower than this segment can be used, with room for the survey to have moved its knot.
        lowest = max(lowest, walk.knot) * screening.NEAR
        coarse.estimate(task.coarse, k, work, space.sums)
        coarse.sharpen(task.source, task.coarse, k, work, lowest, max(h, lowest))
    missed = begun and segment.excess(work, OUTER_BOUND, k, h) > MISSED + walk.noise
    h_in = segment.next_entry(work, OUTER_BOUND, k, walk.noise)[0]
    knot = h if missed or (begun and h < h_in) else max(h_in, walk.knot)
    known, walk.count = walk.count, screening.admit(k, work, lists, walk.count, knot)
    screening.tabulate(task.source, task.wide, space.table, lists, walk.size, known, walk.count)
    if task.wide and walk.count > known:  # A candidate's figures must be exact.
        screening.survey(task.source, task.wide, k, work, lists, walk.size, walk.count)
    walk.surveyed = True
    if not missed:
        walk.survey_due = knot * screening.AHEAD
    return missed


@phase
def _pass_knot(task: Task, space: Space, walk: Walk) -> None:
    work, j = space.work, walk.entering
    walk.h, walk.steps, walk.drift = walk.knot, walk.steps + 1, walk.drift + walk.rounding
    walk.surveyed, walk.refined = False, False
    if walk.leaving >= 0:
        _leave(task, space, walk, walk.leaving)
    else:
        _enter(task, space, walk, j, math.copysign(work[BOUND, j], work[BASE, j]))
    segment.turn(space.table, work, walk.size, walk.count, walk.h)


@phase
def _enter(task: Task, space: Space, walk: Walk, j: int, pull: float) -> None:
    screening.extend(task.source, task.wide, space.table, space.lists, walk.size, walk.count, j)
    segment.enter(space.factor, space.table, space.work, space.lists, walk.size, j, pull)
    screening.retire(space.table, space.work, space.lists, walk.size, j, walk.count - 1)
    walk.size, walk.count = walk.size + 1, walk.count - 1


@phase
def _leave(task: Task, space: Space, walk: Walk, place: int) -> None:
    work, lists, count = space.work, space.lists, walk.count
    walk.drift += abs(work[START, place] - walk.h * work[SPEED, place])
    screening.recall(work, lists, place, count)
    segment.leave(space.factor, space.table, work, lists, walk.size, count, place)
    walk.size, walk.count = walk.size - 1, count + 1
    screening.tabulate(task.source, task.wide, space.table, lists, walk.size, count, count + 1)


@phase
def _polish(task: Task, space: Space, walk: Walk) -> None:
    for rounds in range(3):
        if rounds:
            screening.refine(space.factor, space.work, space.lists, walk.size)
        screening.survey(task.source, task.wide, walk.k, space.work, space.lists, walk.size, walk.count)


@phase
def _most_parents(space: Space) -> int:
    return len(space.factor) - LANES


@phase
def _level(task: Task, work: Floats, walk: Walk, stop: int) -> tuple[float, float]:
    """The h that λ asks for, were this segment to reach it, and ``L_kk`` there: infinite on a collapse."""
    lam, weight = task.lambdas[stop], task.weights[walk.k]
    rest = work[BASE, OWN] if work[BASE, OWN] > NO_VARIANCE else 0.0
    if task.estimator == CSCS:
        gain = lam * work[SLOPE, OWN]
        root = (gain + math.sqrt(gain * gain + 16 * rest)) / 4
        return lam * root / 2, 1 / root
    if task.estimator == SPARSE_DAG:
        return lam * weight / 2, 1 / weight
    # Alternating from β = 0 settles on the first h that equals λ·RSS/2, where RSS = rest + curve·h².
    curve = 0.0
    for i in range(walk.size):
        curve += work[PULL, i] * work[SPEED, i]
    lam /= weight
    variance = 2 * rest / (1 + math.sqrt(abs(1 - lam * curve * rest * lam)))
    return lam * variance / 2, 1 / math.sqrt(variance)


@phase
def _write(
    task: Task, space: Space, walk: Walk, output: Output, h: float, diagonal: float
) -> tuple[int, bool]:
    """Write the row at h in the data's units. Count its entries, and tell if it meets its KKT conditions."""
    work, lists, k = space.work, space.lists, walk.k
    # ``_level`` rounds a tiny residual variance to 0, which the diagonal's condition feels.
    breach, dropped = 0.0 if work[OUTER_BASE, k] > NO_VARIANCE else abs(work[OUTER_BASE, k]), 0.0
    end = np.uint64(walk.written)
    for rank in range(walk.size):
        i = np.uint64(lists[RANKED, rank])
        parent = np.uint64(lists[PARENT, i])
        off = abs(work[OUTER_BASE, parent] + h * (work[OUTER_SLOPE, parent] - work[PULL, i]))
        breach = breach if breach > off else off
        beta = work[START, i] - h * work[SPEED, i]
        if work[PULL, i] and beta * math.copysign(1.0, work[PULL, i]) < NO_WEIGHT:
            dropped += abs(beta)
        else:
            output.values[end], output.columns[end] = -beta * diagonal * task.scale[parent], parent
            end += np.uint64(1)
    output.values[end], output.columns[end] = diagonal * task.scale[k], k
    breach = max(breach, segment.excess(work, BOUND, walk.count, h), segment.excess(work, OUTER_BOUND, k, h))
    breach += dropped + walk.drift + walk.rounding
    certified = 2 * breach * (1 if task.estimator == SPARSE_DAG else diagonal) < TOLERANCE
    return np.int64(end) + 1 - walk.written, certified
