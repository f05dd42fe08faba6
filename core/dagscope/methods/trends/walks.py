"""Series that wander, as prices and running totals do, and their changes from row to row.

Two unrelated random walks correlate however long they are. But a linear model of the levels holds of their
changes too, with the same weights, and those do not wander.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betainc

from dagscope.base.arrays import Bools, Floats
from dagscope.data.dataset import Dataset
from dagscope.methods.trends.slowness import beyond_chance, polynomials, timed_domains
from dagscope.stats.autocorrelation import monotone
from dagscope.stats.scaling import unit_columns

#: A series wanders if a trend explains this share of it, and the next degrees as much of what is left. In a
#: random walk both are about 0.65, and in a brain scan under 0.1.
_LEAST_SHARE = 0.25
#: Those degrees go up to this multiple of the trend's.
_FURTHER = 3
#: How often independent rows may pass for a wandering series, in any of the columns.
_LEVEL = 0.01
#: Successive steps of a sorted sample differ by half of their sum on average. Those of growth differ by less.
_UNEVEN_STEPS = 0.4
#: The lag-1 correlation of the steps is 0 in a random walk, and −½ in independent rows around any curve.
_SPRINGS_BACK = -0.3
#: The variance of a series' changes is this share of its own at a lag-1 correlation of 0.975.
_CREEP = 0.05
_ROUNDING = 1e-12


def wandering(dataset: Dataset) -> Bools:
    """The variables that wander, or none unless two of them could correlate by coincidence."""
    slow, wanders = _slow_and_wandering(dataset)
    if wanders.sum() < 2:
        return np.zeros_like(wanders)
    blocks = [dataset.blocks[domain] for domain, _ in timed_domains(dataset)]
    slow &= ~_clocks(dataset) & ~np.all([_is_sort_key(block) for block in blocks], axis=0)
    steps = [np.diff(block, axis=0) for block in blocks]
    wanders &= slow & ~_springs_back(steps)
    if not dataset.row_labels:
        # In a table that is sorted or grouped, a column can stand still in most rows.
        wanders &= np.mean(np.vstack(steps) != 0, axis=0) > 0.5
    if wanders.sum() < max(2, slow.sum() / 2) or _share_one_course(dataset, slow):
        return np.zeros_like(wanders)
    return wanders


def changes(dataset: Dataset) -> Dataset:
    """Each row less the one just before it. A clock, whose changes would say nothing, stays as it is."""
    steps = [np.diff(dataset.numbers_of_rows(e)) for e in range(len(dataset.domains))]
    # A series that was thinned has no step of 1.
    follows = {e: np.append(False, step == step.min()) for e, step in enumerate(steps) if len(step)}
    earlier = [dataset.blocks[e][np.roll(kept, -1)] for e, kept in follows.items()]
    later = dataset.select(domains=[dataset.domains[e] for e in follows]).keep_rows(list(follows.values()))
    blocks = [now - before for now, before in zip(later.blocks, earlier, strict=True)]
    clocks = _clocks(dataset)
    return replace(
        later, blocks=tuple(np.where(clocks, *both) for both in zip(later.blocks, blocks, strict=True))
    )


def creeping(dataset: Dataset) -> Bools:
    """The variables that are nearly what they were a row before, whose levels mislead even with lags.

    A cause then tells of its effect's next value only together with its own past, which a search that adds
    one edge at a time cannot see. And any series that drifts stands in for another's drift.
    """
    return changes(dataset).pooled_deviation ** 2 < _CREEP * dataset.pooled_deviation**2


def _slow_and_wandering(dataset: Dataset) -> tuple[Bools, Bools]:
    """Which variables a trend explains much of, and which of those keep straying from it."""
    trend, further, total = np.zeros((3, len(dataset.variables)))
    terms = freedom = 0
    for domain, degree in timed_domains(dataset):
        columns = unit_columns(dataset.blocks[domain])
        squares = len(columns) * (polynomials(dataset, domain, _FURTHER * degree).T @ columns) ** 2
        trend += squares[:degree].sum(axis=0)
        further += squares[degree:].sum(axis=0)
        total += len(columns)
        terms, freedom = terms + degree, freedom + len(columns) - 1
    if not terms:
        return np.zeros(len(total), dtype=bool), np.zeros(len(total), dtype=bool)
    fast = np.clip(1 - (trend + further) / total, 0, 1)
    clear = betainc((freedom - _FURTHER * terms) / 2, _FURTHER * terms / 2, fast) < _LEVEL / len(total)
    slow = clear & (beyond_chance(trend, total, terms, freedom) > _LEAST_SHARE)
    strays = beyond_chance(further, total - trend, (_FURTHER - 1) * terms, freedom - terms) > _LEAST_SHARE
    return slow, slow & strays


def _share_one_course(dataset: Dataset, slow: Bools) -> bool:
    """Whether nothing slow is left once their first component is out. Then they are truly related."""
    blocks = []
    for block in dataset.blocks:
        columns = unit_columns(block[:, slow])
        axis = np.linalg.eigh(columns.T @ columns)[1][:, -1]
        blocks.append(columns - np.outer(columns @ axis, axis))
    names = tuple(np.array(dataset.variables)[slow].tolist())
    left = Dataset(names, dataset.domains, tuple(blocks), row_numbers=dataset.row_numbers)
    return not any(map(np.any, _slow_and_wandering(left)))


def _springs_back(steps: list[Floats]) -> Bools:
    """The columns whose steps are mostly noise, as in a sorted table or a noisy record: they show no edge."""
    ranks = [unit_columns(pd.DataFrame(step).rank().to_numpy()) for step in steps]
    # A short series understates its lag-1 correlation by about one over its length.
    memory = np.mean([np.sum(one[1:] * one[:-1], axis=0) + 1 / len(one) for one in ranks], axis=0)
    return np.asarray(memory <= _SPRINGS_BACK)


def _is_sort_key(block: Floats) -> Bools:
    """The columns that the rows were sorted by. One that merely keeps growing is not."""
    steps = np.diff(block, axis=0)
    sums = np.abs(steps[1:] + steps[:-1])
    unevenness = np.abs(np.diff(steps, axis=0)) / np.where(sums > 0, sums, 1.0)
    return monotone(block) & (unevenness.sum(axis=0) > _UNEVEN_STEPS * np.count_nonzero(sums, axis=0))


def _clocks(dataset: Dataset) -> Bools:
    """The columns that are nothing but a trend in some domain, as the year and its square are."""
    clocks = np.zeros(len(dataset.variables), dtype=bool)
    for domain, degree in timed_domains(dataset):
        smooth = polynomials(dataset, domain, degree).T @ unit_columns(dataset.blocks[domain])
        clocks |= np.sum(smooth**2, axis=0) > 1 - _ROUNDING
    return clocks
