"""Checks of the model against a fitted graph, which decide how far each kind of evidence is trusted.

Each kind of evidence on direction rests on an independence: of the mechanisms' changes, of their shifts, or
of the residuals. Where it fails, the evidence grows with the data and points anywhere.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dagscope.base.arrays import Bools, Floats
from dagscope.methods.pic.regression import regress
from dagscope.methods.pic.score import Score, Trust
from dagscope.methods.pic.search import Graph
from dagscope.methods.pic.sets import members
from dagscope.stats.scaling import standardised

_GAIN_SHARES = (0.25, 0.5, 0.75, 1.0)
#: The log likelihood ratio at which gains are believed.
_GAIN_EVIDENCE = 3.0
#: Intercepts shift if their squares are this many times what sampling alone would give.
_SHIFTING = 2


class Diagnosis:
    """One graph's regressions in every domain, and what they say of the assumptions."""

    def __init__(self, score: Score, graph: Graph) -> None:
        self.moments = moments = score.moments
        self._coarse = score.trust.coarse
        self.parents = [family.parents for family in graph.families]
        self.causes, self.effects = np.array(graph.edges(), dtype=np.int64).reshape(-1, 2).T
        self.families = [np.array([*members(mask), child]) for child, mask in enumerate(self.parents)]
        # Each variable's weights and, last, its noise variance: (k + 1, domains).
        self.regressions = [regress(moments.covariances, family)[0][-1] for family in self.families]
        self.noise = np.array([regression[-1] for regression in self.regressions])

    def _residuals_of(self, values: Floats, repeats: np.ndarray | int) -> Floats:
        return np.array(
            [
                values[family[-1]] - (np.repeat(regression[:-1], repeats, 1) * values[family[:-1]]).sum(0)
                for family, regression in zip(self.families, self.regressions, strict=True)
            ]
        )

    @cached_property
    def residuals(self) -> Floats:
        """Shape (variables, rows), standardised in each domain."""
        rows = np.diff(self.moments.starts)
        return self._residuals_of(self.moments.columns, rows) / np.repeat(np.sqrt(self.noise), rows, 1)

    def non_normality(self) -> float:
        """The share of the shape term that is more than chance: 0 for residuals that look normal."""
        score = Score(self.moments, Trust(shape=1.0, coarse=self._coarse))
        smooth = [child for child in range(len(self.parents)) if not self._coarse >> child & 1]
        if not smooth:
            return 0.0
        # For normal residuals, each variable's term is exponential with mean 1.
        found = np.mean([score.terms(child, self.parents[child]).shape for child in smooth])
        return float(1 - 1 / found) if found > 1 + 3 / np.sqrt(len(smooth)) else 0.0

    def artefacts(self) -> Bools:
        """The rows that are far out in several residuals at once, which independent noise does not do."""
        squares, freedom = self.residuals**2, len(self.parents) - 1
        others = squares.sum(axis=0) - squares.max(axis=0)
        # A bound on χ² that normal noise would pass in under one data set in a hundred.
        rarity = np.log(100 * len(others))
        return others > freedom + 2 * np.sqrt(freedom * rarity) + 2 * rarity

    def residual_dependence(self) -> float:
        """How many times more than by chance the residuals at the ends of an edge depend on each other."""
        u = self.residuals
        bell = (1 + u * u / 4) ** -2
        tilt = bell * u
        even = standardised(bell, axis=1)
        odd = standardised(tilt - u * (tilt * u).mean(axis=1, keepdims=True), axis=1)
        pairs = (even, even), (even, u), (u, even), (odd, u), (u, odd)
        products = [a[i] @ b[j] for a, b in pairs for i, j in zip(self.causes, self.effects, strict=True)]
        return _overdispersion(np.array(products) / u.shape[1], self.moments.sizes.sum())

    def coskewness(self) -> Floats:
        """``[i, j]`` is the correlation of one residual's size with the other residual."""
        sides = self.residuals / np.sqrt(2 + self.residuals**2)
        return standardised(sides**2, axis=1) @ standardised(sides, axis=1).T / sides.shape[1]

    def shift_dependence(self) -> float:
        """How many times more than by chance the intercepts shift together. 1 if they do not shift."""
        intercepts, domains = self._residuals_of(self.moments.means, 1), len(self.moments.sizes)
        shifting = intercepts[(intercepts**2 * self.moments.sizes / self.noise).mean(axis=1) > _SHIFTING]
        shifts = standardised(shifting, axis=1)
        correlations = shifts @ shifts.T / domains
        return _overdispersion(correlations[np.triu_indices(len(shifting), 1)], domains - 1)

    def common_gains(self) -> tuple[float, ...]:
        """The part of each domain's log noise variances that all variables share, if there is one."""
        width, domains = self.noise.shape
        if domains < 3 or width < 2:
            return ()
        logs = np.log(self.noise) - np.log(self.noise).mean(axis=1, keepdims=True)
        common = logs.mean(axis=0)
        # The F ratio of a two-way analysis of variance, and James and Stein's shrinkage by it.
        between, within = width * np.sum(common**2), np.sum((logs - common) ** 2) / (width - 1)
        if between <= within * (1 + 3 * np.sqrt(2 / (domains - 1) * width / (width - 1))):
            return ()
        return tuple(common * (1 - within / between))

    def gain_share(self, gains: tuple[float, ...]) -> float:
        """How much of each variable's changes in noise is a gain on its measurement.

        A gain rescales the weights into and out of the variable along with its noise, so they do not change
        independently. The share is the one whose undoing leaves the weights most alike across the domains.
        """
        m = self.moments
        if len(m.sizes) < 2:
            return 0.0
        logs = np.log(self.noise) - np.array(gains or 0.0)
        logs -= logs.mean(axis=1, keepdims=True)
        spread = np.maximum(logs.var(axis=1, ddof=1, keepdims=True) - np.mean(2 / m.sizes), 0)
        logs *= spread / (spread + 2 / m.sizes)

        def likeness(share: float) -> float:
            undo = np.exp(-share * logs / 2)
            score = Score(
                replace(m, covariances=m.covariances * undo[:, :, None] * undo.T.copy()), Trust(gains=gains)
            )
            return sum(score.terms(child, mask).weights for child, mask in enumerate(self.parents))

        best, share = max((likeness(share), share) for share in _GAIN_SHARES)
        return share if best > likeness(0.0) + _GAIN_EVIDENCE else 0.0


def _overdispersion(correlations: Floats, freedom: float) -> float:
    """Mean squared correlation over the most that independence would plausibly give, and at least 1."""
    if not len(correlations):
        return 1.0
    return max(1.0, float(freedom * np.mean(correlations**2) / (1 + 2 * np.sqrt(2 / len(correlations)))))
