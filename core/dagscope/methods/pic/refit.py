"""How a half-sample fits the hidden causes for itself.

In a small, dense graph, loadings and edges can stand in for one another, and causes that were fitted with it
would favour its arrows in every half.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dagscope.data.dataset import Dataset
from dagscope.graph.hidden import without_causes
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.pic.factors import Posterior
from dagscope.methods.pic.hidden import NARROW, Explainer, covariances_held_fixed, factor_model
from dagscope.methods.pic.moments import Moments, moments_of
from dagscope.methods.pic.score import Score
from dagscope.methods.pic.search import Graph
from dagscope.methods.pic.sets import Sets, from_columns

#: With fewer edges a variable than this, the pairs that no edge joins fix the causes.
_DENSE = 2


@dataclass(frozen=True, eq=False)
class Refit:
    """What a half is told of the causes: only their number, and which pairs are joined."""

    #: The data as it was before the causes were held fixed.
    recorded: Moments
    causes: int
    neighbours: Sets

    @classmethod
    def of(cls, recorded: Dataset, causes: int, held: Moments, graph: Graph) -> "Refit | None":
        """``graph`` was fitted to ``held``. None where many variables, or few edges, fix the causes."""
        width = len(held.names)
        if width > NARROW or len(graph.edges()) < _DENSE * width:
            return None
        moments = replace(moments_of(recorded, held.names), sizes=held.sizes, most_parents=held.most_parents)
        return cls(moments, causes, from_columns(graph.joined()))

    def held_fixed(
        self,
        half: Score,
        lam: float,
        knowledge: Knowledge,
        rng: np.random.Generator,
        tick: Callable[[], None],
    ) -> Moments:
        """The moments of ``half``, which is part of ``recorded``, given causes fitted to it alone."""
        moments = half.moments
        model = factor_model(moments, knowledge)
        score = Score(moments, replace(half.trust, shape=0.0))
        search = score.search(lam, knowledge)
        order = search.legal(rng.permutation(len(moments.names)))
        graph = replace(search, allowed=search.allowed & self.neighbours).graph(order)
        guess = model.guess(model.plain(graph.parents).unmixing, self.causes, math.inf)
        start = model.fit(graph.parents, guess).posterior
        found = Explainer(score, model, lam, knowledge, tick).improved(graph, start, move=True)
        return _with_rows_held_fixed(moments, found.factors.posterior)


def _with_rows_held_fixed(moments: Moments, posterior: Posterior) -> Moments:
    _, own = posterior.covariances(moments.covariances.swapaxes(0, 1))
    weights = np.linalg.solve(np.linalg.cholesky(own), posterior.weights)
    domains = zip(np.split(moments.columns, moments.starts[1:-1], axis=1), weights, strict=True)
    rows = np.vstack([without_causes(columns.T, (to_scores @ columns).T) for columns, to_scores in domains])
    return replace(covariances_held_fixed(moments, posterior), columns=np.ascontiguousarray(rows.T))
