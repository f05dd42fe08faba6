"""How many hidden causes of many variables there are, by structural EM.

Fit the causes on a graph, search for a graph with the causes held fixed, and repeat. One more cause is kept
if it gains more than it costs, in a better fit and in edges that it makes needless.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from dagscope.base.arrays import Bools, Floats
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.pic.factors import FactorModel, Factors, Posterior
from dagscope.methods.pic.moments import Moments
from dagscope.methods.pic.score import Score
from dagscope.methods.pic.search import Graph
from dagscope.methods.pic.sets import counts
from dagscope.stats.autocorrelation import effective_sizes

_MOST_CAUSES = 10
#: Fewer variables, or fewer effective rows, cannot tell one more cause from edges or from chance.
_VARIABLES_A_CAUSE, _ROWS_A_CAUSE = 5, 20
#: Domains with fewer effective rows than this share their loadings.
_SHORT_DOMAIN = 2 * _ROWS_A_CAUSE
#: The price of a loading, in edges. Where there is no hidden cause, one seldom gains half an edge a variable.
_LOADING_PRICE = 0.7
#: A variable that tells more than this share of what is known of a cause all but records it.
_MOST_LEVERAGE = 0.6
#: The causes must also win at this λ. Or one could weaken true edges until λ drops them, and win their price.
_FINE_LAMBDA = 0.003
#: An edge with this share of its source's precision is too strong to be the trace of a hidden cause.
_STRONG_EDGE = 0.03
#: Up to this width a guess is often far off, and cheap to follow up. Among more variables it is neither.
NARROW = 60
#: Up to this width weak edges can absorb much of a cause. Searches at these λs get away from that.
_FEW, _COARSE_LAMBDAS = 15, (0.1, 0.05, 0.2)
#: The share of its price that a guess must earn at once to be followed up, among few variables and many.
_PROMISING_NARROW, _PROMISING_WIDE = 0.25, 0.8
_MOST_ROUNDS, _MOST_GUESSES = 8, 4
#: Rounds end once one gains less than this share of a cause's price.
_SETTLED = 0.03


class Explanation(NamedTuple):
    graph: Graph
    factors: Factors
    #: The log likelihood, less what chance would give and the price of the edges and loadings.
    value: float


_VALUE = attrgetter("value")


def explain(
    score: Score, graph: Graph, lam: float, knowledge: Knowledge, tick: Callable[[], None]
) -> Explanation | None:
    """The best graph with hidden causes, if it beats ``graph``, which is the best without.

    A variable that the knowledge allows no causes gets no hidden ones either.
    """
    moments = score.moments
    moved = _moved(moments, knowledge).sum()
    if moved < _VARIABLES_A_CAUSE:
        return None
    moments = replace(moments, sizes=_sizes_of_noise(moments))
    model = factor_model(moments, knowledge)
    score = Score(moments, replace(score.trust, shape=0.0))
    usual, fine = (Explainer(score, model, at, knowledge, tick) for at in (lam, _FINE_LAMBDA))
    plain = best = usual.without_causes(graph)
    rows = moments.sizes.sum() if model.shared else np.median(moments.sizes)
    most = min(_MOST_CAUSES, moved // _VARIABLES_A_CAUSE, int(rows) // _ROWS_A_CAUSE)
    for causes in range(1, most + 1):
        richer = usual.with_causes(best, causes)
        if richer is None or richer.value <= best.value:
            break
        best = richer
    if best is plain:
        return None
    best = fine.improved(best.graph, best.factors.posterior, move=False)
    return best if best.value > fine.without_causes(graph).value else None


def _moved(moments: Moments, knowledge: Knowledge) -> Bools:
    return np.asarray(knowledge.allowed_mask(moments.names).any(axis=0))


def factor_model(moments: Moments, knowledge: Knowledge) -> FactorModel:
    shared = bool(np.median(moments.sizes) < _SHORT_DOMAIN)
    return FactorModel(moments.covariances.swapaxes(0, 1), moments.sizes, _moved(moments, knowledge), shared)


def covariances_held_fixed(moments: Moments, posterior: Posterior) -> Moments:
    """Only the covariances change, which is all that a score without shape reads."""
    left = posterior.held_fixed(moments.covariances.swapaxes(0, 1)).swapaxes(0, 1)
    return replace(moments, covariances=np.ascontiguousarray(left))


def _sizes_of_noise(moments: Moments) -> Floats:
    """The effective sizes, or those without each domain's first component if that more than doubles them.

    A slow cause makes the rows resemble one another, and so would hide the evidence for itself.
    """
    dataset = moments.dataset
    if 2 * moments.sizes.sum() > dataset.sizes.sum():
        return moments.sizes
    blocks = []
    for columns in np.split(moments.columns, moments.starts[1:-1], axis=1):
        axis = np.linalg.eigh(columns @ columns.T)[1][:, -1]
        blocks.append(columns.T - np.outer(axis @ columns, axis))
    sizes = effective_sizes(replace(dataset, blocks=tuple(blocks)))
    return sizes if sizes.sum() > 2 * moments.sizes.sum() else moments.sizes


class Explainer:
    """Explanations at one λ."""

    def __init__(
        self, score: Score, model: FactorModel, lam: float, knowledge: Knowledge, tick: Callable[[], None]
    ) -> None:
        self.score, self.model, self.lam, self.knowledge, self.tick = score, model, lam, knowledge, tick
        self.edge_price = score.price(lam) + math.log(model.sizes.sum()) / 2
        self.cause_price = _LOADING_PRICE * self.edge_price * model.moved.sum()

    def valued(self, graph: Graph, factors: Factors) -> Explanation:
        causes = factors.loadings.shape[2]
        # A cause that a variable records may be that variable, with cheaper edges. So it pays twice.
        recorded = (factors.leverage > _MOST_LEVERAGE).sum()
        price = self.edge_price * counts(graph.parents).sum() + self.cause_price * (causes + recorded)
        return Explanation(
            graph, factors, factors.likelihood - self.model.chance(graph.parents, causes) - price
        )

    def without_causes(self, graph: Graph) -> Explanation:
        graph = self.score.search(self.lam, self.knowledge).graph(graph.order)
        return self.valued(graph, self.model.plain(graph.parents))

    def with_causes(self, fewer: Explanation, causes: int) -> Explanation | None:
        """The best explanation found with that many causes. None if no guess at them shows promise."""
        if len(fewer.graph.order) <= NARROW:
            found = self._by_many_guesses(fewer, causes)
            return self._shaken(found, causes) if found and len(fewer.graph.order) <= _FEW else found
        start = self.model.guess(fewer.factors.unmixing, causes, _STRONG_EDGE)
        return self._followed_up([self._round(fewer.graph, start, move=False)], fewer, _PROMISING_WIDE)

    def _by_many_guesses(self, fewer: Explanation, causes: int) -> Explanation | None:
        """Guess from the strong edges and from none, then again from the outcome, for as long as it helps."""
        model, best = self.model, None
        for _ in range(_MOST_GUESSES):
            graph, factors, _ = best or fewer
            starts = (
                model.guess(factors.unmixing, causes, _STRONG_EDGE),
                self._without_edges(best or fewer, causes),
            )
            guesses = [self.improved(graph, start, move=False) for start in starts]
            found = self._followed_up(guesses, fewer, _PROMISING_NARROW)
            if found is None or (best and found.value < best.value + self.edge_price):
                break
            best = found
        return best

    def _without_edges(self, like: Explanation, causes: int) -> Posterior:
        """That of plain factor analysis."""
        guess = self.model.guess(like.factors.unmixing, causes, math.inf)
        return self.model.fit(np.zeros_like(like.graph.parents), guess).posterior

    def _shaken(self, best: Explanation, causes: int) -> Explanation:
        """Drop all but the strongest edges, so that the causes take up what the others had absorbed."""
        bare = self._without_edges(best, causes)
        for _ in range(_MOST_GUESSES):
            last = best
            for lam, afresh in product(_COARSE_LAMBDAS, (False, True)):
                coarse = Explainer(self.score, self.model, lam, self.knowledge, self.tick)
                graph, factors, _ = coarse.improved(
                    best.graph, bare if afresh else best.factors.posterior, move=True
                )
                best = max(best, self.improved(graph, factors.posterior, move=True), key=_VALUE)
            if best.value < last.value + self.edge_price:
                break
        return best

    def _followed_up(
        self, guesses: list[Explanation], fewer: Explanation, share: float
    ) -> Explanation | None:
        """The best end of the guesses whose last cause already earns that share of its price."""
        least = fewer.value - (1 - share) * self.cause_price
        ends = (
            self.improved(one.graph, one.factors.posterior, move=True) for one in guesses if one.value > least
        )
        return max(ends, key=_VALUE, default=None)

    def improved(self, graph: Graph, posterior: Posterior, move: bool) -> Explanation:
        """Alternate between the graph and the causes. The order stays as it is, unless ``move``."""
        best = self._round(graph, posterior, move)
        for _ in range(_MOST_ROUNDS - 1):
            last, best = best, max(best, self._round(best.graph, best.factors.posterior, move), key=_VALUE)
            if best.value < last.value + _SETTLED * self.cause_price:
                break
        return best

    def _round(self, graph: Graph, posterior: Posterior, move: bool) -> Explanation:
        self.tick()
        score = Score(covariances_held_fixed(self.score.moments, posterior), self.score.trust)
        search = score.search(self.lam, self.knowledge, self.tick)
        graph = search.graph(graph.order)
        if move:
            graph = search.climb(graph)
        return self.valued(graph, self.model.fit(graph.parents, posterior))
