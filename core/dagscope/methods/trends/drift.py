"""Smooth trends that several variables share: hidden causes whose course is a polynomial of time.

They need no graph, so they show where the variables are too few, or the series too slow, for any other.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from dagscope.base.arrays import Floats
from dagscope.data.dataset import Dataset
from dagscope.graph.hidden import without_causes
from dagscope.methods.trends.slowness import beyond_chance, polynomials, timed_domains
from dagscope.stats.autocorrelation import monotone
from dagscope.stats.scaling import unit_columns

#: Two trends matter if they alone could give a squared correlation of this: half of the default λ.
_LEAST_OVERLAP = 0.005
#: How often a series with no trend may pass for one with.
_LEVEL = 1e-4
#: Without dates, a drift must explain this share of most variables, in enough rows to show that it is
#: straight. This is how often a straight one may pass for curved.
_LEAST_STEADY_SHARE, _ROWS_TO_SHOW_A_CURVE, _CURVE_LEVEL = 0.1, 100, 0.002
#: A squared partial correlation of this size counts as half an edge.
_HALF_AN_EDGE = 0.01


@dataclass(frozen=True, eq=False)
class Drift:
    #: For each domain, (rows, trends): uncorrelated, with variance 1. They are 0 where it is too short.
    courses: tuple[Floats, ...]
    #: Shape (variables, trends): total effects in the data's units, averaged over the domains.
    effects: Floats
    #: Whether the order of the rows is time. A table that is sorted by size drifts too, and holding that
    #: fixed would erase its true edges.
    is_in_time: bool

    def removed_from(self, dataset: Dataset) -> Dataset:
        return replace(dataset, blocks=tuple(map(without_causes, dataset.blocks, self.courses)))


def shared_drift(dataset: Dataset, in_time: bool) -> Drift | None:
    """The fewest trends that leave no two variables drifting together. None if none is needed.

    ``in_time`` is whether the rows are known to be times: they have dates, wander, or were given lags.
    """
    trends = [_Trends(dataset, domain, degree) for domain, degree in timed_domains(dataset)]
    # A column that is the order of the rows records whatever follows that order.
    if len(dataset.variables) < 2 or all(monotone(dataset.blocks[one.domain]).any() for one in trends):
        return None
    count = 0
    while _overlap(trends, count) > _LEAST_OVERLAP:
        count += 1
    if not count:
        return None
    drift = Drift(*_aligned(dataset, trends, count), in_time or _is_steady(trends))
    # Rows that were sorted by an unrecorded effect drift too, but holding that fixed joins its causes.
    left = drift.removed_from(dataset)
    scale = left.pooled_deviation
    return drift if scale.all() and _edges(left, scale) < _edges(dataset, scale) else None


class _Trends:
    """One domain's smooth part, as uncorrelated courses with the strongest first."""

    def __init__(self, dataset: Dataset, domain: int, degree: int) -> None:
        columns, basis = unit_columns(dataset.blocks[domain]), polynomials(dataset, domain, degree)
        smooth = basis.T @ columns
        rough = columns - basis @ smooth
        self.domain, self.rows, self.degree = domain, len(columns), degree
        #: The share of each variable that is not smooth, and that part's products with the row before.
        self.rough = np.maximum(np.sum(rough**2, axis=0), 1e-20)
        self.memory = np.sum(rough[1:] * rough[:-1], axis=0)
        #: Shape (degree, variables): the correlations with each polynomial.
        self.by_degree = smooth
        weighed = smooth / np.sqrt(self.rough)
        turn = np.linalg.eigh(weighed @ weighed.T)[1][:, ::-1]
        #: Shapes (rows, degree) and (degree, variables).
        self.courses, self.correlations = np.sqrt(self.rows) * basis @ turn, turn.T @ smooth


def _overlap(trends: list[_Trends], held_fixed: int) -> float:
    """The largest squared correlation that trends could give two variables, beyond the first so many."""
    shares = _clear_shares(trends, [one.correlations[held_fixed:] for one in trends])
    return float(np.sort(shares)[-2:].prod())


def _is_steady(trends: list[_Trends]) -> bool:
    """Whether most variables drift, in straight lines. Sorting gives an S, and grouping gives steps."""
    straight = _clear_shares(trends, [one.by_degree[:1] for one in trends]) > _LEAST_STEADY_SHARE
    curved = _clear_shares(trends, [one.by_degree[1:] for one in trends], _CURVE_LEVEL / len(straight))
    return (
        sum(one.rows for one in trends) >= _ROWS_TO_SHOW_A_CURVE
        and straight.mean() > 0.5
        and not curved.any()
    )


def _clear_shares(trends: list[_Trends], correlations: list[Floats], level: float = _LEVEL) -> Floats:
    """The share of each variable that is explained, or 0 where that could be chance.

    ``correlations`` holds, for each domain, some uncorrelated courses' correlations with the variables.
    """
    terms, spare = sum(map(len, correlations)), sum(one.rows - one.degree - 1 for one in trends)
    if not terms:
        return np.zeros_like(trends[0].rough)
    smooth = np.array([one.rows for one in trends]) @ [np.sum(part**2, axis=0) for part in correlations]
    rough = np.sum([one.rows * one.rough for one in trends], axis=0)
    memory = np.sum([one.rows * one.memory for one in trends], axis=0) / rough
    # Taking a trend out of a short series takes part of its memory too: 1 + r for each term, and 2r besides.
    rows = sum(one.rows for one in trends)
    lost = (rows - spare) / rows
    memory = np.minimum((memory + lost) / (1 - lost - 2 * len(trends) / rows), 1)
    # A trend is as uncertain as a mean: of n rows with a lag-1 correlation r, n (1 − r) / (1 + r) count.
    ratios = smooth / terms / (rough / spare) * np.minimum((1 - memory) / (1 + memory), 1)
    shares = beyond_chance(smooth, smooth + rough, terms, terms + spare)
    return np.where(fdtrc(terms, spare, ratios) < level, shares, 0.0)


def _aligned(dataset: Dataset, trends: list[_Trends], count: int) -> tuple[tuple[Floats, ...], Floats]:
    """Each course gets the sign that makes it move the variables as it does in the other domains."""
    courses = [np.zeros((rows, count)) for rows in dataset.sizes]
    loadings = np.zeros((len(courses), count, len(dataset.variables)))
    for one in trends:
        courses[one.domain][:, : one.degree] = one.courses[:, :count]
        loadings[one.domain, : one.degree] = one.correlations[:count]
    common = np.linalg.svd(loadings.swapaxes(0, 1), full_matrices=False)[2][:, 0]
    common *= np.where(common.sum(axis=1, keepdims=True) < 0, -1, 1)
    signs = np.where(np.sum(loadings * common, axis=2) < 0, -1, 1)
    effects = loadings * signs[:, :, None] * np.sqrt(dataset.variances)[:, None]
    return tuple(map(np.multiply, courses, signs)), np.average(effects, axis=0, weights=dataset.sizes).T


def _edges(dataset: Dataset, scale: Floats) -> float:
    """About how many pairs are joined, by their partial correlations in the pooled rows."""
    rows = (
        np.vstack([block - mean for block, mean in zip(dataset.blocks, dataset.means, strict=True)]) / scale
    )
    # The ridge keeps a wide table's partial correlations defined.
    precision = np.linalg.inv((rows.T @ rows + len(scale) * np.eye(len(scale))) / len(rows))
    squares = precision**2 / np.outer(precision.diagonal(), precision.diagonal())
    return float(np.sum(np.triu(squares / (squares + _HALF_AN_EDGE), k=1)))
