"""PC, GES and LiNGAM from causal-learn, as baselines."""

from itertools import count
from typing import Any

import numpy as np

from dagscope.base.arrays import Bools, Floats
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import arrows_where
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result
from dagscope.methods.baselines.essential import essential_graph
from dagscope.methods.catalogue import METHODS
from dagscope.methods.constraints import Constraints, closure
from dagscope.methods.problem import Problem
from dagscope.methods.settings import Settings


class BaselineFit(Fit):
    """One graph: these methods have no λ."""

    def __init__(self, result: Result) -> None:
        self._result = result

    @property
    def nbytes(self) -> int:
        return int(self._result.edges.memory_usage().sum())

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        if lam is not None:
            raise InputError(f"{METHODS[self._result.method].label} has no λ. Leave it out.")
        return self._result


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    problem = Problem.of(dataset, settings)
    if settings.method == "lingam":
        order, graph = _lingam(problem, runner)
        notes = ["LiNGAM directs every edge. Its arrows mean nothing if the noise is Gaussian."]
    else:
        graph = essential_graph(settings.method, problem.moments, problem.constraints, runner)
        order = _extension(graph, problem.constraints)
        undirected = (graph & graph.T).any()
        notes = ["An edge without an arrow fits the data equally well either way."] if undirected else []
    place = np.argsort(order)
    sources, targets = np.nonzero(graph & (place[:, None] < place))
    strengths = problem.moments.weights(sources, targets)
    edges = problem.edge_table(sources, targets, strengths, kind=arrows_where(~graph[targets, sources]))
    return BaselineFit(
        Result(dataset, settings.method, None, problem.names(order), edges, (*problem.notes, *notes))
    )


def _lingam(problem: Problem, runner: Runner) -> tuple[list[int], Bools]:
    """DirectLiNGAM on the pooled rows, each domain centred on its own mean."""
    from causallearn.search.FCMBased.lingam import DirectLiNGAM

    rows, constraints = problem.pooled_rows(), problem.constraints
    models, pairs = [], count()

    class Reporting(DirectLiNGAM):
        def _diff_mutual_info(self, *series: Floats) -> float:
            # Pair by pair, since placing one variable of many takes too long to wait for a cancel.
            if (done := next(pairs)) % 50 == 0:
                runner.report(
                    min(3 * done / rows.shape[1] ** 3, 1), "Searching for the causal order (LiNGAM)"
                )
            return super()._diff_mutual_info(*series)

        def _estimate_adjacency_matrix(self, data: Floats, prior_knowledge: Any = None) -> Any:
            # The search reads a forbidden edge as an order, so only the choice of edges is told of them.
            return super()._estimate_adjacency_matrix(data, constraints.allowed.T.astype(int))

    def search(before: Bools) -> list[int]:
        models.append(
            Reporting(prior_knowledge=np.where(before.T, 1, -1) if before.any() else None).fit(rows)
        )
        return [int(j) for j in models[-1].causal_order_]

    order = constraints.obeyed_by(search, problem.moments)
    return order, (models[-1].adjacency_matrix_.T != 0) | constraints.required


def _extension(graph: Bools, constraints: Constraints) -> list[int]:
    """An order along the arrows that, where it can, makes no new common effect (Dor and Tarsi)."""
    before = closure(graph & ~graph.T | constraints.before)
    joined = graph | graph.T | np.eye(len(graph), dtype=bool)
    left, order = np.ones(len(graph), dtype=bool), []
    while left.any():
        sinks = np.flatnonzero(left & ~before[:, left].any(axis=1))[::-1]
        safe = (j for j in sinks if joined[np.ix_(graph[j] & left, joined[j] & left)].all())
        order.append(int(next(safe, sinks[0])))
        left[order[-1]] = False
    return order[::-1]
