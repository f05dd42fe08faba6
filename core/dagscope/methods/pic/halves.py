"""PIC on a half-sample: the calibration of all the data, and a search of its own from nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dagscope.base.parallel import Runner
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.edges import Kind
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.pic.calibration import DEFAULT_LAMBDA, restarted
from dagscope.methods.pic.margins import LEAST_MARGIN
from dagscope.methods.pic.moments import Moments, part_of
from dagscope.methods.pic.pairs import HiddenPair, hidden_pairs
from dagscope.methods.pic.refit import Refit
from dagscope.methods.pic.reversal import best_rivals
from dagscope.methods.pic.score import Score, Trust
from dagscope.methods.pic.search import Graph
from dagscope.methods.progress import ticker
from dagscope.methods.replication.halves import Half
from dagscope.methods.replication.relearning import KINDS, Drawn, Relearner

#: Half the data holds half the evidence.
_LEAST_MARGIN = LEAST_MARGIN / 2
#: Each half votes once among many, so it gets fewer starts than the whole.
_MOST_STARTS = 4


@dataclass(frozen=True, eq=False)
class PicRelearner(Relearner):
    """λ is no evidence of direction, so a half finds its order once, and each λ only picks the edges."""

    moments: Moments
    trust: Trust
    knowledge: Knowledge
    seed: int
    refit: Refit | None
    has_cheap_stops = True

    @property
    def dataset(self) -> Dataset:  # type: ignore[override]
        return self.moments.dataset

    def learn(self, half: Half, lambdas: Sequence[float | None], runner: Runner) -> list[Drawn]:
        moments, domains = part_of(self.refit.recorded if self.refit else self.moments, half)
        gains = tuple(self.trust.gains[e] for e in domains) if self.trust.gains else ()
        score = Score(moments, replace(self.trust, gains=gains))
        tick = ticker(runner, "Searching over causal orders", 10 * len(moments.names))
        rng = np.random.default_rng([self.seed, half.number])
        if self.refit:
            moments = self.refit.held_fixed(score, DEFAULT_LAMBDA, self.knowledge, rng, tick)
            score = Score(moments, score.trust)
        search = score.search(DEFAULT_LAMBDA, self.knowledge, tick)
        # A start from the whole's order would only inherit its local optimum.
        graph = restarted(search, None, rng, _MOST_STARTS)
        rivals = best_rivals(search, graph)
        unsure = {edge for edge, rival in rivals.items() if graph.score - rival.score < _LEAST_MARGIN}
        pairs = hidden_pairs(score, graph, self.knowledge, _LEAST_MARGIN)
        graphs = []
        for lam in lambdas:
            tick()
            if lam is None or lam == DEFAULT_LAMBDA:
                graphs.append(graph)
            else:
                graphs.append(score.search(lam, self.knowledge).graph(graph.order))
        return [self._drawn(graph, unsure, pairs) for graph in graphs]

    def _drawn(self, graph: Graph, unsure: set[tuple[int, int]], pairs: list[HiddenPair]) -> Drawn:
        column = positions(self.moments.names, self.dataset.variables)
        kinds = dict.fromkeys(unsure, Kind.UNDIRECTED)
        kinds |= {(pair.first, pair.second): Kind.HIDDEN_CAUSE for pair in pairs}
        needless = {(parent, pair.second) for pair in pairs for parent in pair.needless}
        rows = [
            (column[parent], column[child], 0, KINDS.index(kinds.get((parent, child), Kind.DIRECTED)))
            for parent, child in graph.edges()
            if (parent, child) not in needless
        ]
        return np.array(rows, dtype=np.int64).reshape(-1, 4)
