"""causal-learn's FCI, which allows hidden causes, with PC's test of independence."""

import numpy as np

from dagscope.base.arrays import Bools
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import Kind
from dagscope.graph.fit import Fit
from dagscope.graph.loops import on_loops, order_with_loops
from dagscope.graph.result import Result
from dagscope.methods.baselines.essential import REGISTERED_TEST, independence_arguments
from dagscope.methods.baselines.fit import BaselineFit
from dagscope.methods.constraints import Constraints
from dagscope.methods.problem import Problem
from dagscope.methods.settings import Settings

#: How causal-learn marks the end of an edge. Anything else is a circle.
_TAIL, _HEAD = -1, 1
NOTE = (
    "FCI allows hidden causes. A circle is an end that the data cannot settle, and ↔ is a hidden cause of "
    "both. Only → says that one end causes the other."
)


class FciFit(BaselineFit):
    unsure_kind = Kind.CIRCLES


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    problem = Problem.of(dataset, settings)
    joined, heads, tails = _marks(_search(problem, runner), problem.constraints)
    pointing = heads & ~heads.T
    order = order_with_loops(pointing | problem.constraints.before)
    place = np.argsort(order)
    sources, targets = np.nonzero(pointing | joined & (heads == heads.T) & (place[:, None] < place))
    kinds = np.select(
        [heads & heads.T, pointing & tails, pointing],
        [Kind.HIDDEN_CAUSE, Kind.DIRECTED, Kind.CIRCLE_ARROW],
        Kind.CIRCLES,
    )[sources, targets]

    def result(strengths: np.ndarray) -> Result:
        edges = problem.edge_table(sources, targets, strengths, kind=kinds)
        return Result(dataset, "fci", None, problem.names(order), edges, (*problem.notes, NOTE))

    # A hidden cause's edge is no regression weight, so the weights come from the graph's own parameters.
    # Equal strengths keep the table in the order given.
    weights = result(np.zeros((1, len(sources)))).parameters.weights["weight"].to_numpy()
    scale = dataset.pooled_deviation[problem.columns]
    return FciFit(result(weights.reshape(-1, len(dataset.domains)).T * scale[sources] / scale[targets]))


def _search(problem: Problem, runner: Runner) -> np.ndarray:
    """``[i, j]`` is the mark at i of the edge between i and j."""
    from causallearn.search.ConstraintBased import FCI

    # It prints edges even when told to be quiet. Redirecting the output would silence other threads too.
    FCI.print = lambda *_: None
    arguments = independence_arguments(problem.moments, problem.constraints, runner, "FCI")
    return FCI.fci(np.empty(problem.constraints.allowed.shape), REGISTERED_TEST, **arguments)[0].graph


def _marks(ends: np.ndarray, constraints: Constraints) -> tuple[Bools, Bools, Bools]:
    """Whether i and j are joined, whether that edge has a head at j, and whether it has a tail at i."""
    allowed, required = constraints.allowed, constraints.required
    joined = (ends != 0) & (allowed | allowed.T) | required | required.T
    # What cannot cause the other end has a head.
    heads = joined & ((ends.T == _HEAD) | ~allowed.T | required) & ~required.T
    # Tests can contradict one another. Heads that lead round in a circle are then no evidence.
    heads &= ~on_loops(heads & ~heads.T | constraints.before) | ~allowed.T | required
    return joined, heads, (ends == _TAIL) | required
