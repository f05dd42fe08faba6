"""How badly an edge's straight line with even scatter fits, and whether a bent one would fit the other way.

A misfit is the log likelihood that a residual loses by depending on its cause, so it has the units of the
evidence on direction.
"""

import numpy as np

from dagscope.base.arrays import Floats
from dagscope.methods.pic.moments import Moments
from dagscope.methods.pic.regression import regress
from dagscope.methods.pic.sets import members
from dagscope.stats.scaling import domain_means, normal_scores

#: Powers up to this one catch a bend, an S-shape, a fan and a bulge.
_DEGREE = 4
#: The products of powers, but for the plain correlation, which least squares makes 0.
_FREEDOM = _DEGREE**2 - 1
#: Chance gives a larger misfit than this once in a thousand: χ² with that many degrees of freedom is 37.7.
MISFIT_BY_CHANCE = (37.7 - _FREEDOM) / 2
#: A fan narrows to this share of its mean width at most, or a few rows would rule.
_LEAST_SCATTER = 0.2


class Misfits:
    """Of edges that are named by parent, child, and all the child's parents as a bit mask."""

    def __init__(self, moments: Moments) -> None:
        self._moments, self._rows = moments, np.diff(moments.starts)
        self._straight: dict[tuple[int, int], dict[int, float]] = {}
        self._bent: dict[tuple[int, int, int], tuple[float, float]] = {}

    def straight(self, parent: int, child: int, parents: int) -> float:
        """Of the edge as PIC fits it."""
        if (child, parents) not in self._straight:
            residual, columns = self._powers(self._residual(child, parents)), self._moments.columns
            found = {v: self._dependence(self._powers(columns[v]), residual) for v in members(parents)}
            self._straight[child, parents] = found
        return self._straight[child, parents][parent]

    def bent_back(self, parent: int, child: int, parents: int) -> tuple[float, float]:
        """Of the reversed edge: as a curve or with its effect on another scale, and as a curve that fans."""
        if (parent, child, parents) not in self._bent:
            cause, effect = (self._residual(v, parents & ~(1 << parent)) for v in (child, parent))
            powers = self._powers(cause)
            curved = self._left_by([cause, cause**2, cause**3, *powers[:3]], effect)
            rescaled = self._left_by([cause], self._normal_scores(effect))
            lefts = curved, rescaled, self._evened(curved, powers)
            *even, fanning = (self._dependence(powers, self._powers(left)) for left in lefts)
            self._bent[parent, child, parents] = min(even), fanning
        return self._bent[parent, child, parents]

    def tails(self, child: int, parents: int) -> float:
        """How many times more than a normal one the residual's variance scatters by chance. At least 1."""
        squares = self._residual(child, parents) ** 2
        return max(float(np.var(squares / (self._means(squares) + 1e-100))) / 2, 1.0)

    def _dependence(self, ours: Floats, theirs: Floats) -> float:
        """N times the mutual information of two series, less what chance gives, from their powers.

        That is about half the sum of the squared canonical correlations.
        """
        covariance = np.cov(ours, theirs)
        # A coarse column's powers repeat one another.
        covariance[np.diag_indices_from(covariance)] += 1e-9
        own, other = slice(_DEGREE), slice(_DEGREE, None)
        there = np.linalg.solve(covariance[own, own], covariance[own, other])
        back = np.linalg.solve(covariance[other, other], covariance[other, own])
        return float(self._moments.sizes.sum() * np.sum(there * back.T) - _FREEDOM) / 2

    def _residual(self, child: int, parents: int) -> Floats:
        family, columns = np.array([*members(parents), child]), self._moments.columns
        weights = regress(self._moments.covariances, family)[0][-1, :-1]
        return columns[child] - np.einsum("ij,ij->j", np.repeat(weights, self._rows, 1), columns[family[:-1]])

    def _powers(self, centred: Floats) -> Floats:
        """Of the series, standardised in each domain and squeezed into (−1, 1) so that no few rows rule."""
        squares = centred**2
        powers = np.empty((_DEGREE, len(centred)))
        powers[0] = centred / np.sqrt(2 * self._means(squares) + squares + 1e-100)
        for degree in range(1, _DEGREE):
            powers[degree] = powers[degree - 1] * powers[0]
        return powers

    def _left_by(self, predictors: list[Floats], target: Floats) -> Floats:
        """The residual of least squares in each domain, by Gram and Schmidt."""
        series = np.array([*predictors, target])
        series -= self._means(series)
        for done, basis in enumerate(series[:-1], start=1):
            series[done:] -= basis * self._means(series[done:] * basis) / (self._means(basis**2) + 1e-12)
        return series[-1]

    def _evened(self, residual: Floats, powers: Floats) -> Floats:
        """The residual over its typical size, as a parabola in the cause gives it."""
        size = np.abs(residual)
        typical = size - self._left_by([*powers[:2]], size)
        return residual / np.maximum(typical, _LEAST_SCATTER * self._means(size) + 1e-100)

    def _normal_scores(self, centred: Floats) -> Floats:
        """The series, made normal in each domain by its ranks."""
        domains = np.split(centred, self._moments.starts[1:-1])
        return np.concatenate([normal_scores(series) for series in domains])

    def _means(self, series: Floats) -> Floats:
        return domain_means(series, self._moments.starts)
