"""Pairs that a hidden cause of their own explains better than either arrow.

Take ``a → x ↔ y ← b``. An arrow x → y would carry a's effect on to y, so it needs an edge a → y that cancels
that exactly, in every domain. The reverse arrow needs the same of b. A hidden cause needs neither: y then
depends on x's noise, and not on x. That shows where each end has a cause that the other lacks.

Any pair can show it across domains. An arrow's covariance grows with its cause's variance, while a hidden
cause that never changes leaves the same covariance, whatever the two noises do.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats, Ints
from dagscope.graph.edges import Kind, strongest_first, with_kinds
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.pic.effects import is_changing, random_effect, scatter
from dagscope.methods.pic.margins import STRUCTURE
from dagscope.methods.pic.regression import kernel, regress
from dagscope.methods.pic.score import Score, Trust
from dagscope.methods.pic.screening import shrunk
from dagscope.methods.pic.search import Graph
from dagscope.methods.pic.sets import members

#: Stands for what its parents leave of x, as if that were one more variable.
_NOISE = -1
STEADY_COVARIANCE = "a covariance that never changes"


class HiddenPair(NamedTuple):
    """What the graph has as an edge ``first`` → ``second``."""

    first: int
    second: int
    #: The log likelihood by which the hidden cause beats the better arrow.
    margin: float
    #: The slope of the second's noise on the first's, averaged over the domains.
    weight: float
    #: The second's parents that were only there to cancel the arrow.
    needless: frozenset[int]
    evidence: str


def hidden_pairs(score: Score, graph: Graph, knowledge: Knowledge, least: float) -> list[HiddenPair]:
    """Those with a margin of ``least``: one at most for each ``second``. Every required edge stays."""
    required = knowledge.required_mask(score.moments.names)
    # What may have no causes, as a lagged copy, has no hidden one either.
    uncaused = set(np.flatnonzero(~knowledge.allowed_mask(score.moments.names).any(axis=0)).tolist())
    parents = [set(members(family.parents)) for family in graph.families]
    pairs = []
    for y in graph.order.tolist():
        given, found = set(np.flatnonzero(required[:, y]).tolist()), []
        for x in sorted(parents[y] - given - uncaused):
            others = parents[y] - {x}
            still_a_cause = any(graph.ancestors[other] >> x & 1 for other in others)
            if still_a_cause:
                continue
            if parents[x] and others - parents[x]:
                found.append(_contest(score, x, y, parents[x], others, given))
            if (margin := _steadiness(score, x, y, parents[x], others)) >= least:
                local = _Neighbourhood(score, x, y, parents[x], others, given)
                found.append(local.pair(margin, STEADY_COVARIANCE))
        best = max(filter(None, found), key=lambda pair: pair.margin, default=None)
        if best and best.margin >= least:
            pairs.append(best)
    return pairs


def with_hidden_pairs(
    edges: pd.DataFrame, score: Score, graph: Graph, pairs: list[HiddenPair]
) -> pd.DataFrame:
    """The graph's edge table, with those pairs in place of their arrows and the edges that cancelled them."""
    if not pairs:
        return edges
    names, scales = score.moments.names, score.moments.scales
    edges = edges.set_index(["source", "target"])
    for x, y, margin, weight, needless, evidence in pairs:
        edges = edges.drop([(names[parent], names[y]) for parent in needless])
        own = [parent for parent in members(graph.families[y].parents) if parent not in {x, *needless}]
        weights = *score.mean_weights(y, sum(1 << parent for parent in own)), weight
        for parent, new in zip([*own, x], weights, strict=True):
            edge = names[parent], names[y]
            change = new * scales[y] / scales[parent] / edges.loc[edge, "weight"]
            edges.loc[edge, ["weight", "strength"]] *= change
        verdict = {"kind": Kind.HIDDEN_CAUSE.value, "margin": margin, "evidence": evidence, "doubt": ""}
        for column in edges.columns.intersection(list(verdict)):
            edges.loc[(names[x], names[y]), column] = verdict[column]
    edges = strongest_first(edges.reset_index())
    return with_kinds(edges, edges["kind"])


def _contest(
    score: Score, x: int, y: int, of_x: set[int], of_y: set[int], given: set[int]
) -> HiddenPair | None:
    """The hidden cause against both arrows. None unless each arrow needs more edges."""
    local = _Neighbourhood(score, x, y, of_x, of_y, given)
    with_arrow, with_noise = local.parents_beside(x), local.parents_beside(_NOISE)
    if len(with_noise) >= len(with_arrow):
        return None
    own = with_noise - {_NOISE}
    with_reverse = local.kept(x, {y, *of_x} - own, own)
    if len(of_x) + 1 >= len(with_reverse):
        return None
    forward = local.value(x, of_x) + local.value(y, with_arrow)
    backward = local.value(x, with_reverse) + local.value(y, own)
    margin = local.value(x, of_x) + local.value(y, with_noise) - max(forward, backward)
    return local.pair(margin, STRUCTURE)


def _steadiness(score: Score, x: int, y: int, of_x: set[int], of_y: set[int]) -> float:
    """The log likelihood by which one covariance for all domains beats a slope in either direction."""
    moments, trust = score.moments, score.trust
    if trust.coarse & (1 << x | 1 << y):
        return 0.0
    families = (np.array([*sorted(parents), child]) for parents, child in ((of_x, x), (of_y, y)))
    return trust.changes * _lead_of_covariance(moments.covariances, moments.sizes, *families)


@kernel
def _lead_of_covariance(covariances: Floats, sizes: Floats, first: Ints, second: Ints) -> float:
    """Between the residuals of two families, each listed with its child last. 0 if the covariance changes."""
    ours, theirs = regress(covariances, first)[0][-1], regress(covariances, second)[0][-1]
    own, other, shared = ours[-1].copy(), theirs[-1].copy(), np.zeros(len(sizes))
    ours[-1], theirs[-1] = -1.0, -1.0
    for i in range(len(first)):
        for j in range(len(second)):
            shared += ours[i] * theirs[j] * covariances[first[i], :, second[j]]
    doubts = (own * other + shared**2) / np.maximum(sizes - len(first) - len(second), 1.0)
    _, q, _ = scatter(shared, doubts)
    if is_changing(q, len(sizes)):
        return 0.0
    best = -np.inf
    for cause in (own, other):
        # A tight relation's slope is far surer than this. But a change that the covariance could not have
        # shown is no sign that the covariance is the steadier.
        errors = doubts / cause**2
        # A common value is free on both sides, so the slope's price for it is given back.
        best = max(best, random_effect(shared / cause, errors) + np.log(np.sum(1 / errors)) / 2)
    return -q / 2 - best


class _Neighbourhood:
    """Families among two variables, their parents and ``_NOISE``."""

    def __init__(self, score: Score, x: int, y: int, of_x: set[int], of_y: set[int], given: set[int]) -> None:
        self._x, self._y, self._of_y, self._optional = x, y, of_y, of_x - given
        variables = sorted({x, y, *of_x, *of_y})
        self._whole, self._sizes = score, score.moments.sizes
        # λ is a taste for few edges, and no evidence of what joins a pair.
        self._price = score.price(0)
        self._cost = self._price + math.log(self._sizes.sum()) / 2
        self._variables = [*variables, _NOISE]
        # The noise begins as a copy of x, and then loses what the parents explain.
        places = [*variables, x]
        among = score.moments.covariances.swapaxes(1, 2)[np.ix_(places, places)].swapaxes(1, 2)
        self._covariances = among = np.ascontiguousarray(among)
        weights, rows = self.regressed(x, sorted(of_x))[:-1], self._places(sorted(of_x))
        among[-1] -= np.einsum("re,rev->ev", weights, among[rows])
        among[:, :, -1] = among[-1].T

    def parents_beside(self, parent: int) -> set[int]:
        """y's parents with this one among them, less those of x's that it then has no need of."""
        return self.kept(self._y, {parent, *self._of_y} - self._optional, self._optional)

    def pair(self, margin: float, evidence: str) -> HiddenPair:
        own = self.parents_beside(_NOISE) & self._of_y
        weight = np.average(self.regressed(self._y, [_NOISE, *sorted(own)])[0], weights=self._sizes)
        return HiddenPair(self._x, self._y, margin, float(weight), frozenset(self._of_y - own), evidence)

    def _places(self, variables: list[int]) -> np.ndarray:
        return np.array([self._variables.index(variable) for variable in variables], np.int64)

    def regressed(self, child: int, parents: list[int]) -> Floats:
        """The weights and, last, the noise variance: (parents + 1, domains)."""
        return regress(self._covariances, self._places([*parents, child]))[0][-1]

    def kept(self, child: int, forced: set[int], optional: set[int]) -> set[int]:
        """The forced parents, and those of the optional ones that are worth their cost."""
        family = self._places([*sorted(forced), *sorted(optional), child])
        return {
            self._variables[i]
            for i in shrunk(self._covariances, self._sizes, family, len(forced), self._cost)
        }

    def value(self, child: int, parents: set[int]) -> float:
        mask = sum(1 << self._variables.index(parent) for parent in parents)
        return sum(self._score.parts(self._variables.index(child), mask)) - self._price * len(parents)

    @cached_property
    def _score(self) -> Score:
        """Only the covariances speak here: a noise has no mean, and the shape of a mixture says nothing."""
        among, trust = self._covariances, self._whole.trust
        names, means = list(map(str, self._variables)), np.zeros(among.shape[:2])
        moments = replace(
            self._whole.moments,
            names=names,
            covariances=among,
            means=means,
            loadings=np.empty((0, *means.shape)),
        )
        return Score(moments, Trust(changes=trust.changes, means=0.0, gains=trust.gains))
