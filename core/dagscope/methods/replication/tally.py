"""Counting the half-samples' votes on each edge."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.graph.edges import SYMMETRIC, Kind
from dagscope.methods.replication.relearning import KIND, KINDS, LAG, SOURCE, TARGET, Ballot, Drawn

_DIRECTED = KINDS.index(Kind.DIRECTED)
_SYMMETRIC = [KINDS.index(kind) for kind in SYMMETRIC]


class Tally:
    """The ballots at one λ. Edges are counted as whole numbers, one for each source, target and lag."""

    def __init__(self, ballots: Sequence[Ballot], variables: Sequence[str]) -> None:
        self._ballots, self._variables = ballots, variables
        self.refusals = Counter(ballot for ballot in ballots if isinstance(ballot, str))
        self._graphs = [ballot for ballot in ballots if not isinstance(ballot, str)]
        self.voters = len(self._graphs)
        self._joined = [np.unique(self._pairs(graph)) for graph in self._graphs]

    @property
    def has_quorum(self) -> bool:
        """Whether the method took at least half of the half-samples."""
        return self.voters >= self.refusals.total()

    def frequency(self, edges: Drawn) -> Floats:
        """The share of the halves that join each edge's variables in any way."""
        return self._share(self._pairs(edges), self._joined)

    def as_drawn(self, edges: Drawn) -> Floats:
        """The share of the halves that have each edge with the same kind and direction."""
        return self._share(self._claims(edges), [self._claims(graph) for graph in self._graphs])

    def opposed(self, edges: Drawn) -> Bools:
        """Whether any half has each edge as an arrow the other way, and not this way too."""
        against = np.zeros(len(edges), dtype=bool)
        for graph in self._graphs:
            arrows = self._keys(_arrows(graph))
            against |= np.isin(self._keys(_reversed(edges)), arrows) & ~np.isin(self._keys(edges), arrows)
        return against

    def table(self, own: Drawn) -> pd.DataFrame:
        """``Stability.edges``, for the graph ``own``."""
        everyone = np.concatenate([own[:0], *self._graphs])
        pairs, first = np.unique(self._pairs(everyone), return_index=True)
        edges = np.concatenate([own, everyone[first[~np.isin(pairs, self._pairs(own))]]])
        in_graph = np.arange(len(edges)) < len(own)
        arrows = [_arrows(graph) for graph in self._graphs]
        codes = [self._keys(graph) for graph in arrows]
        forward = self._share(self._keys(edges), codes)
        backward = np.where(edges[:, LAG] == 0, self._share(self._keys(_reversed(edges)), codes), 0.0)
        turned = ~in_graph & (backward > forward)
        edges = np.where(turned[:, None], _reversed(edges), edges)
        plain = [self._pairs(graph[graph[:, KIND] != _DIRECTED]) for graph in self._graphs]
        names = np.array(self._variables, dtype=object)
        table = pd.DataFrame(
            {
                "source": names[edges[:, SOURCE]],
                "target": names[edges[:, TARGET]],
                "frequency": self.frequency(edges),
                "forward": np.where(turned, backward, forward),
                "backward": np.where(turned, forward, backward),
                "undirected": self._share(self._pairs(edges), plain),
                "in_graph": in_graph,
                "lag": edges[:, LAG],
            }
        )
        return table.sort_values(["frequency", "forward"], ascending=False, ignore_index=True)

    def agreement(self) -> tuple[float | None, float | None]:
        """``Stability.edge_agreement`` and ``arrow_agreement``, between halves that share no data."""
        edges = shared_edges = arrows = same_arrows = 0
        for one, other in zip(self._ballots[::2], self._ballots[1::2], strict=False):
            if isinstance(one, str) or isinstance(other, str):
                continue
            ours, theirs = (set(self._pairs(graph).tolist()) for graph in (one, other))
            edges, shared_edges = edges + len(ours) + len(theirs), shared_edges + 2 * len(ours & theirs)
            # Time directs an edge with a lag, so the halves cannot differ on it.
            one, other = (_arrows(graph[graph[:, LAG] == 0]) for graph in (one, other))
            for graph, rival in (one, other), (other, one):
                arrows += int(np.isin(self._pairs(graph), self._pairs(rival)).sum())
                same_arrows += int(np.isin(self._keys(graph), self._keys(rival)).sum())
        return shared_edges / edges if edges else None, same_arrows / arrows if arrows else None

    def _keys(self, edges: Drawn) -> Ints:
        width = len(self._variables)
        return (edges[:, LAG] * width + edges[:, SOURCE]) * width + edges[:, TARGET]

    def _pairs(self, edges: Drawn) -> Ints:
        """As ``EdgeKey.pair``: the same for both directions, unless there is a lag."""
        keys = self._keys(edges)
        return np.where(edges[:, LAG] > 0, keys, np.minimum(keys, self._keys(_reversed(edges))))

    def _claims(self, edges: Drawn) -> Ints:
        keys = np.where(np.isin(edges[:, KIND], _SYMMETRIC), self._pairs(edges), self._keys(edges))
        return keys * len(KINDS) + edges[:, KIND]

    def _share(self, wanted: Ints, votes: list[Ints]) -> Floats:
        cast = np.sort(np.concatenate([wanted[:0], *votes]))
        return (np.searchsorted(cast, wanted, "right") - np.searchsorted(cast, wanted)) / max(self.voters, 1)


def _arrows(edges: Drawn) -> Drawn:
    return edges[edges[:, KIND] == _DIRECTED]


def _reversed(edges: Drawn) -> Drawn:
    return edges[:, [TARGET, SOURCE, LAG, KIND]]
