"""PIC as a method: the search at the default λ, and from there the graph and its margins at any λ."""

import numpy as np
import pandas as pd

from dagscope.arrays import Bools
from dagscope.data.dataset import Dataset
from dagscope.errors import InputError
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result, edge_table
from dagscope.order.pic.moments import prepare
from dagscope.order.pic.reversal import Reversals, optimise
from dagscope.order.pic.score import Score
from dagscope.order.pic.search import Graph, Search, members
from dagscope.order.pic.regression import regress
from dagscope.parallel import DEFAULT_RUNNER, Runner
from dagscope.settings import Settings

DEFAULT_LAMBDA = 0.01


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> "PicFit":
    return PicFit(dataset, settings, runner)


class PicFit(Fit):
    lambdas = np.array(
        [s * 10.0**e for e in (-1, -2, -3) for s in (8, 6, 5, 4, 3, 2, 1.5, 1)] + [5e-4]
    ).round(6)
    default_lambda = DEFAULT_LAMBDA
    nbytes = 0

    def __init__(self, dataset: Dataset, settings: Settings, runner: Runner) -> None:
        settings.knowledge.check(dataset.variables)
        self.dataset, self.moments = dataset, prepare(dataset)
        self.names = [dataset.variables[j] for j in self.moments.positions]
        self.score = Score(self.moments)
        knowledge = settings.knowledge
        self.allowed = _masks(knowledge.allowed_mask(self.names))
        self.earlier = _masks(knowledge.precedence_mask(self.names))
        self.required = _masks(knowledge.required_mask(self.names))
        search, rng = self._search(DEFAULT_LAMBDA), np.random.default_rng(settings.seed)
        graphs = [
            optimise(search, search.graph(search.legal(rng.permutation(len(self.names)).tolist())))
            for _ in range(2)
        ]
        self.order = max(graphs, key=lambda g: g.score).order

    def _search(self, lam: float) -> Search:
        return Search(self.score.chooser(lam, self.allowed), self.earlier, self.required)

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        lam = DEFAULT_LAMBDA if lam is None else float(lam)
        search = self._search(lam)
        graph = optimise(search, search.graph(self.order))
        reversals = Reversals(search, graph)
        edges = graph.edges()
        rivals = [reversals.rough(*edge) if self.allowed[edge[0]] >> edge[1] & 1 else None for edge in edges]
        margins = np.array([max(graph.score - r.score, 0) if r else np.inf for r in rivals])
        m = self.moments
        weights = []
        for child in graph.order:
            stack, _ = regress(m.covariances, np.array([*members(graph.families[child].parents), child]))
            weights += list(np.average(stack[-1, :-1], axis=1, weights=m.sizes))
        s, t = m.positions[np.array(edges, dtype=int).reshape(-1, 2).T]
        scale = self.dataset.pooled_deviation
        evidence = np.where(margins >= 3, "the graph around it", "")
        table = edge_table(
            self.dataset,
            s,
            t,
            np.array(weights) * scale[t] / scale[s],
            margins >= 3,
            margin=margins,
            evidence=evidence,
        )
        return Result(self.dataset, "pic", lam, [self.names[v] for v in graph.order], table)


def _masks(matrix: Bools) -> list[int]:
    """Each column as a bit mask."""
    return [int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little") for column in matrix.T]
