"""PIC as a method: the graph at any λ, with each edge's margin and the evidence for its direction."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from dagscope.data.dataset import Dataset, positions
from dagscope.data.findings import counted
from dagscope.errors import InputError
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result, edge_table
from dagscope.order.pic.calibration import DEFAULT_LAMBDA, calibrate, ticker
from dagscope.order.pic.reversal import Rivals, best_rivals, optimise, unbeaten
from dagscope.order.pic.search import Graph, Search
from dagscope.parallel import DEFAULT_RUNNER, Runner
from dagscope.settings import Settings

#: An edge whose margin is smaller is left undirected.
LEAST_MARGIN = 3.0
_MOST_RESULTS = 32


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> "PicFit":
    return PicFit(dataset, settings, runner)


class PicFit(Fit):
    """Every λ's search starts from the best order at the default, and shares one cache of scores."""

    lambdas = np.array([*(m / 10**e for e in (2, 3, 4) for m in (80, 60, 50, 40, 30, 20, 15, 10)), 0.0005])
    default_lambda = DEFAULT_LAMBDA

    def __init__(self, dataset: Dataset, settings: Settings, runner: Runner) -> None:
        found = calibrate(dataset, settings.knowledge, settings.seed, runner)
        self.dataset, self.score, self._notes = dataset, found.score, found.notes
        tick = ticker(runner, 0.9, 1.0, "Measuring how sure each arrow is", len(dataset.variables))
        search = replace(found.search, tick=tick)
        graph, rivals = unbeaten(search, found.graph)
        self._order, self._knowledge = graph.order, (search.earlier, search.required, search.allowed)
        self._default = self._result(DEFAULT_LAMBDA, graph, rivals)
        self._results: dict[float, Result] = {}

    @property
    def nbytes(self) -> int:
        tables = [result.edges for result in (self._default, *self._results.values())]
        return self.score.nbytes + 200 * sum(map(len, tables))

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        lam = DEFAULT_LAMBDA if lam is None else float(lam)
        result = self._default if lam == DEFAULT_LAMBDA else self._results.get(lam)
        if result is None:
            search, graph = self._search(lam, runner)
            result = self._result(lam, graph, best_rivals(search, graph))
            # A new dictionary, so that no other thread sees one half changed.
            self._results = dict([*self._results.items(), (lam, result)][-_MOST_RESULTS:])
        return replace(result, edges=result.edges.copy())

    def edges_at(self, lam: float) -> pd.DataFrame:
        if lam == DEFAULT_LAMBDA or lam in self._results:
            return self.at(lam).edges
        return self._table(self._search(lam, DEFAULT_RUNNER)[1])

    def _search(self, lam: float, runner: Runner) -> tuple[Search, Graph]:
        if not 0 <= lam < math.inf:
            raise InputError(f"λ must be a number, 0 or more, and not {lam:g}.")
        earlier, required, allowed = self._knowledge
        tick = ticker(runner, 0.0, 1.0, "Searching over causal orders", 5 * len(self._order))
        search = Search(self.score.chooser(min(lam, 1e3), allowed), earlier, required, allowed, tick)
        return search, optimise(search, search.graph(self._order))

    def _result(self, lam: float, graph: Graph, rivals: Rivals) -> Result:
        edges = graph.edges()
        margins = np.array(
            [max(graph.score - rivals[e].score, 0.0) if e in rivals else np.inf for e in edges]
        )
        directed = margins >= LEAST_MARGIN
        evidence = [
            self._evidence(lam, graph, rivals.get(edge)) if sure else ""
            for edge, sure in zip(edges, directed, strict=True)
        ]
        table = self._table(graph, directed=directed, margin=margins, evidence=np.array(evidence, dtype=str))
        moments, notes = self.score.moments, self._notes.copy()
        full = sum(family.parents.bit_count() == moments.most_parents for family in graph.families)
        if full and moments.most_parents < len(graph.order) - 1:
            notes.append(
                f"PIC can give a variable {moments.most_parents} causes at most in these data, "
                f"and {counted(full, 'variable')} reached that. Some edges may be missing."
            )
        return Result(self.dataset, "pic", lam, [moments.names[v] for v in graph.order], table, tuple(notes))

    def _table(self, graph: Graph, **details: np.ndarray) -> pd.DataFrame:
        moments = self.score.moments
        causes, effects = np.array(graph.edges(), dtype=np.int64).reshape(-1, 2).T
        weights = np.concatenate([self.score.mean_weights(v, graph.families[v].parents) for v in graph.order])
        weights *= moments.scales[effects] / moments.scales[causes]
        column = np.array(positions(moments.names, self.dataset.variables))
        return edge_table(self.dataset, column[causes], column[effects], weights, **details)

    def _evidence(self, lam: float, graph: Graph, rival: Graph | None) -> str:
        """The kind of evidence on which the graph gains most over its rival."""
        if rival is None:
            return "background knowledge"
        score, gained, noise, weights = self.score, np.zeros(4), 0.0, 0.0
        for v, (ours, theirs) in enumerate(zip(graph.families, rival.families, strict=True)):
            if ours.parents != theirs.parents:
                gained += np.subtract(score.parts(v, ours.parents), score.parts(v, theirs.parents))
                gained[0] += score.price(lam) * (theirs.parents.bit_count() - ours.parents.bit_count())
                terms = score.terms(v, ours.parents)
                noise, weights = max(noise, terms.noise_change), max(weights, terms.weight_change)
        # The wrong direction makes both seem to change, so name the one that changes in the right direction.
        changes = "changing weights" if weights > noise else "changing noise"
        return ("the graph around it", changes, "shifting means", "shape of the residuals")[gained.argmax()]
