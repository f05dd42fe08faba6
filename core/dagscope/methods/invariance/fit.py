"""IB, MC and HSIC as methods: find an order once, then draw edges along it at any λ."""

from typing import Any

import numpy as np

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result
from dagscope.methods.baselines.essential import essential_graph
from dagscope.methods.cscs.fit import OrderedFit
from dagscope.methods.invariance.arrows import Arrows
from dagscope.methods.invariance.ordering import find_order
from dagscope.methods.invariance.threshold import ThresholdFit
from dagscope.methods.problem import Problem
from dagscope.methods.settings import Settings
from dagscope.stats.differences import changing_pairs


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    problem = Problem.of(dataset, settings)
    moments, constraints = problem.moments, problem.constraints
    graph = ~np.eye(len(problem.variables), dtype=bool)
    if settings.start != "none":
        graph = essential_graph(settings.start, moments, constraints, runner)
    changing = changing_pairs(dataset)[np.ix_(problem.columns, problem.columns)]
    # A kernel of median width is the same for any two points.
    changing &= settings.method != "hsic" or len(dataset.domains) > 2
    order = constraints.obeyed_by(
        lambda before: find_order(moments, settings, graph, before, runner, search=bool(changing.any())),
        moments,
    )

    known = constraints.before | ~constraints.allowed.T | (graph & ~graph.T)
    arrows = Arrows(problem, settings, known, changing)
    allowed = (graph | graph.T) & constraints.allowed
    if settings.edge_rule == "threshold":
        return ThresholdFit(settings, problem, order, allowed, arrows.mark)
    places = np.argsort(problem.columns)
    mask = None if settings.start == "none" else allowed[np.ix_(places, places)]
    return _VotedFit(arrows, dataset, settings, problem.columns[order], allowed=mask, runner=runner)


class _VotedFit(OrderedFit):
    """CSCS along the order in each domain, with a vote."""

    def __init__(self, arrows: Arrows, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._arrows = arrows

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._arrows.problem.moments.covariances.nbytes

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        return self._arrows.mark(super().at(lam, runner))
