"""Total effects: what a change in one variable does to another, summed over all paths."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import block_array, csc_array, csr_array, eye_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import splu

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.data.dataset import positions
from dagscope.graph.edges import Kind, edge_ends
from dagscope.graph.result import Result
from dagscope.stats.least_squares import least_squares

#: Each undirected neighbour doubles the orientations to try. With more, the effect is left undetermined.
MOST_UNDIRECTED = 8
#: In standard deviations. Effects that differ by less differ by rounding.
_SAME = 1e-8


def total_effects(result: Result, variable: str) -> pd.DataFrame:
    """The effects of ``variable`` on those that it may cause, and theirs on it that may cause it.

    Where a path has an undirected edge, the effect may depend on which way that runs. ``lowest`` and
    ``highest`` then span the orientations that fit, as in IDA (Maathuis, Kalisch and Bühlmann 2009), and
    ``total`` is NaN unless they agree. All three are NaN where no range can be given: with loops or FCI's
    circles in the graph, or too many undirected edges at the source.

    ``direct`` is the weight of an arrow between the two, and NaN for an edge of unknown direction.
    ``strength`` is the total in pooled standard deviations. Edges with a lag are no part of any path.
    """
    graph = _Graph(result)
    (own,) = positions([variable], result.variables)
    names, deviation = np.array(result.variables, dtype=object), result.dataset.pooled_deviation
    both_ways: Iterable[Any] = zip(graph.paths(own, onward=True), graph.paths(own, onward=False), strict=True)
    sources, targets, totals, unsure = (np.concatenate(parts) for parts in both_ways)
    lowest, highest = totals.copy(), totals.copy()
    for source in np.unique(sources[unsure]):
        rows = unsure & (sources == source)
        lowest[rows], highest[rows] = graph.span(source, targets[rows])
    scale = deviation[targets] / deviation[sources]
    strength = np.where(highest - lowest < _SAME, highest, np.nan)
    table = pd.DataFrame(
        {
            "source": names[sources],
            "target": names[targets],
            "direct": graph.direct(sources, targets) * scale,
            "total": strength * scale,
            "lowest": lowest * scale,
            "highest": highest * scale,
            "strength": strength,
        }
    )
    size = np.maximum(np.abs(lowest), np.abs(highest))
    # An effect that no orientation allows is none.
    ranked = [row for row in np.argsort(-size, kind="stable") if not (unsure[row] and size[row] < _SAME)]
    return table.take(ranked).reset_index(drop=True)


class _Graph:
    """A result's edges within one row, as matrices ``[source, target]``, in pooled standard deviations."""

    def __init__(self, result: Result) -> None:
        edges = result.edges[result.edges["lag"] == 0]
        self.result, self.width = result, len(result.variables)

        def matrix(*kinds: Kind, column: str | None = None) -> csr_array:
            rows = edges[edges["kind"].isin(kinds)]
            ends = edge_ends(rows, result.variables)
            values = rows[column].to_numpy() if column else np.ones(len(rows))
            return csr_array((values, ends), shape=(self.width, self.width))

        self.arrows, self.weights = matrix(Kind.DIRECTED), matrix(Kind.DIRECTED, column="strength")
        either_way = matrix(Kind.UNDIRECTED, Kind.CIRCLES)
        self.unsure = either_way + either_way.T + matrix(Kind.CIRCLE_ARROW)
        # The orientation that the table lists, which is one that fits.
        self.listed = matrix(Kind.DIRECTED, Kind.UNDIRECTED)
        self.listed_weights = matrix(Kind.DIRECTED, Kind.UNDIRECTED, column="strength")
        self.acyclic = connected_components(self.listed, connection="strong")[0] == self.width
        self.orientable = self.acyclic and not matrix(Kind.CIRCLES, Kind.CIRCLE_ARROW).nnz

    def direct(self, sources: Ints, targets: Ints) -> Floats:
        if not len(sources):
            return np.empty(0)
        return np.where(self.unsure[sources, targets] > 0, np.nan, self.weights[sources, targets])

    def paths(self, own: int, *, onward: bool) -> tuple[Ints, Ints, Floats, Bools]:
        """Sources, targets, sums over paths of arrows, and whether some path has an unsure edge."""
        arrows, unsure = (self.arrows, self.unsure) if onward else (self.arrows.T, self.unsure.T)
        # A walk moves to a second copy of the graph at its first unsure edge.
        copies = block_array([[arrows, unsure], [None, arrows + unsure]], format="csr")
        by_arrows, by_unsure = _reached(copies, own).reshape(2, self.width)
        others = np.setdiff1d(np.flatnonzero(by_arrows | by_unsure), [own])
        ends = np.full_like(others, own)
        sources, targets = (ends, others) if onward else (others, ends)
        return sources, targets, self._sums(own, others, onward), by_unsure[others]

    def _sums(self, own: int, others: Ints, onward: bool) -> Floats:
        system = splu(csc_array(eye_array(self.width) - self.weights), permc_spec="NATURAL")
        response = system.solve(np.eye(1, self.width, own)[0], "T" if onward else "N")
        if self.acyclic:
            return response[others]
        # Setting a source's value cuts the loops that lead back to it, and so their amplification.
        amplification = system.solve(np.eye(self.width)).diagonal()
        return response[others] / amplification[own if onward else others]

    def span(self, source: int, targets: Ints) -> tuple[Floats, Floats]:
        """The least and greatest effects, by adjusting for each set of parents that the source may have."""
        neighbours = self.unsure[[source]].indices.tolist()
        if not self.orientable or len(neighbours) > MOST_UNDIRECTED:
            return np.full(len(targets), np.nan), np.full(len(targets), np.nan)
        effects = []
        for parents in self._parent_sets(source, neighbours):
            given = np.array([source, *parents])
            products = self.covariance[np.ix_(given, given)]
            effects.append(least_squares(products, self.covariance[np.ix_(given, targets)]).weights[0])
        return np.min(effects, axis=0), np.max(effects, axis=0)

    def _parent_sets(self, child: int, neighbours: list[int]) -> list[list[int]]:
        """Those that make no loop, and no new common effect of two undirected edges.

        An arrow into the child rules nothing out: had it settled an edge beside it, that would be drawn.
        """
        listed = self.listed_edges
        certain = [one for one in np.flatnonzero(listed[:, child]).tolist() if one not in neighbours]
        descendants, ancestors = _reached(self.arrows, child), _reached(csr_array(self.arrows.T), child)
        certain += [one for one in neighbours if ancestors[one]]
        free = [one for one in neighbours if not ancestors[one] and not descendants[one]]

        def may_share(one: int, other: int) -> bool:
            return listed[one, other] or listed[other, one] or (listed[one, child] and listed[other, child])

        subsets = (subset for size in range(len(free) + 1) for subset in combinations(free, size))
        allowed = (subset for subset in subsets if all(may_share(*pair) for pair in combinations(subset, 2)))
        return [[*certain, *subset] for subset in allowed]

    @cached_property
    def listed_edges(self) -> Bools:
        return self.listed.toarray() > 0

    @cached_property
    def covariance(self) -> Floats:
        """What the table's weights imply, so that the listed orientation gives their sums over paths."""
        dataset, remainder = self.result.dataset, np.eye(self.width) - self.listed_weights.toarray()
        pooled = np.average(self.result.held_fixed.covariances, axis=0, weights=dataset.sizes)
        pooled /= np.outer(dataset.pooled_deviation, dataset.pooled_deviation)
        noise = np.einsum("ij,ij->j", remainder, pooled @ remainder)
        response = np.linalg.inv(remainder)
        return response.T * noise @ response


def _reached(steps: csr_array, start: int) -> Bools:
    reached = np.zeros(steps.shape[0], dtype=bool)
    reached[breadth_first_order(steps, start, return_predecessors=False)] = True
    return reached
