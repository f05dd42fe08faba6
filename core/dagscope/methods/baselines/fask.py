"""FASK, fast adjacency skewness (Sanchez-Romero et al. 2019), on the pooled rows with each domain centred."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from scipy.special import ndtri

from dagscope.base.arrays import Bools, Floats
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.graph.fit import Fit
from dagscope.graph.loops import on_loops, order_with_loops
from dagscope.graph.result import Result
from dagscope.methods.baselines.fit import BaselineFit
from dagscope.methods.constraints import Constraints
from dagscope.methods.problem import Problem
from dagscope.methods.settings import Settings
from dagscope.stats.instruments import Series
from dagscope.stats.loop_weights import mean_weights, pooled_solution
from dagscope.stats.measurement_noise import measurement_noise

#: The multiple of BIC's price that an adjacency must earn.
PENALTY = 2.0
#: The level of the test for a two-way loop.
LOOP_LEVEL = 1e-5
#: A pair is also joined if its correlations where x > 0 and where y > 0 differ by more than this.
EXTRA_EDGE = 0.3
#: Below this correlation, the rule for direction turns round.
DELTA = -0.1
#: The most variables that a test holds fixed. The sets to try grow as a power of this.
MOST_GIVEN = 4
_SETS_AT_ONCE = 256
NOTE = (
    "FASK directs every edge by skew, and assumes that the input to each series is skewed to the right, as "
    "in simulated BOLD. Its arrows mean nothing otherwise."
)


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    problem = Problem.of(dataset, settings)
    graph = fask(problem.pooled_rows(), problem.constraints, runner)
    sources, targets = np.nonzero(graph)
    if on_loops(graph).any():
        ordered = dataset.select(variables=problem.variables)
        series = Series.of(ordered, measurement_noise(ordered), ~np.eye(len(graph), dtype=bool))
        scale = ordered.pooled_deviation
        weights = mean_weights(pooled_solution(series, graph))[sources, targets]
        strengths = np.array([weights * scale[sources] / scale[targets]])
    else:
        strengths = problem.moments.weights(sources, targets)
    edges = problem.edge_table(sources, targets, strengths)
    order = problem.names(order_with_loops(graph))
    return BaselineFit(Result(dataset, "fask", None, order, edges, (*problem.notes, NOTE)))


def fask(rows: Floats, constraints: Constraints, runner: Runner = DEFAULT_RUNNER) -> Bools:
    """The arrows ``[cause, effect]``, from standardised rows."""
    allowed, required = constraints.allowed, constraints.required
    whole = _Rows(rows)
    adjacent = _adjacencies(whole, allowed | allowed.T, runner)
    above = [_Rows(rows[column > 0]) for column in rows.T]
    # Row i of each is taken where variable i is above its mean.
    correlations = np.array([part.correlations[i] for i, part in enumerate(above)])
    cosines = np.array([part.cosines[i] for i, part in enumerate(above)])
    joined = adjacent | (np.abs(correlations - correlations.T) > EXTRA_EDGE) & (allowed | allowed.T)
    skews = np.sign(np.mean(rows**3, axis=0))
    signed = whole.correlations * np.outer(skews, skews)
    forward = (cosines - cosines.T) * np.sign(signed) * np.where(signed < DELTA, -1, 1) > 0
    graph, pairs = required.copy(), np.argwhere(np.triu(joined & ~required & ~required.T))
    for done, (x, y) in enumerate(pairs):
        runner.report(0.8 + 0.2 * done / len(pairs), "Directing edges by skew (FASK)")
        others = np.setdiff1d(np.flatnonzero(adjacent[x] | adjacent[y]), [x, y]).tolist()
        if not (allowed[x, y] and allowed[y, x]):
            graph[x, y], graph[y, x] = allowed[x, y], allowed[y, x]
        elif _is_two_way(x, y, others, whole, above[x], above[y]):
            graph[x, y] = graph[y, x] = True
        else:
            graph[(x, y) if forward[x, y] else (y, x)] = True
    return graph


class _Rows:
    """The moments of some rows."""

    def __init__(self, rows: Floats) -> None:
        self.count, centred = len(rows), rows - rows.mean(axis=0)
        self.cosines = _normalised(rows.T @ rows / len(rows))
        self.correlations = _normalised(centred.T @ centred / len(rows))

    def partial_z(self, x: int, y: int, sets: list[tuple[int, ...]]) -> Floats:
        """Fisher's z of the partial correlation of x and y given each set."""
        members = np.array([(x, y, *given) for given in sets])
        among = self.correlations[members[:, :, None], members[:, None, :]]
        precision = np.linalg.inv(among + 1e-10 * np.eye(members.shape[1]))
        return np.arctanh(-precision[:, 0, 1] / np.sqrt(precision[:, 0, 0] * precision[:, 1, 1]))


def _normalised(products: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    return products / np.outer(lengths, lengths)


def _batches(members: Sequence[int], size: int) -> Iterator[list[tuple[int, ...]]]:
    sets = combinations(members, size)
    while batch := list(islice(sets, _SETS_AT_ONCE)):
        yield batch


def _adjacencies(whole: _Rows, adjacent: Bools, runner: Runner) -> Bools:
    """PC-stable's search, where a pair is independent if an edge would not improve BIC."""
    least = math.atanh(math.sqrt(1 - whole.count ** (-PENALTY / whole.count)))
    adjacent, width = adjacent.copy(), len(adjacent)
    for size in range(MOST_GIVEN + 1):
        neighbours = [np.flatnonzero(row).tolist() for row in adjacent]
        for x in range(width):
            runner.report(0.8 * (size + x / width) / (MOST_GIVEN + 1), "Testing independences (FASK)")
            for y in np.flatnonzero(adjacent[x]).tolist():
                batches = _batches([other for other in neighbours[x] if other != y], size)
                if any(np.abs(whole.partial_z(x, y, sets)).min() < least for sets in batches):
                    adjacent[x, y] = adjacent[y, x] = False
    return adjacent


def _is_two_way(x: int, y: int, others: list[int], whole: _Rows, above_x: _Rows, above_y: _Rows) -> bool:
    """Whether, whatever is held fixed, each variable's being high changes the pair's correlation."""
    cutoff = ndtri(1 - LOOP_LEVEL / 2)
    for size in range(MOST_GIVEN + 1):
        for sets in _batches(others, size):
            z = whole.partial_z(x, y, sets)
            by_x, by_y = (
                (z - part.partial_z(x, y, sets))
                / math.sqrt(1 / max(whole.count - 3, 1) + 1 / max(part.count - 3, 1))
                for part in (above_x, above_y)
            )
            # One clear change is enough where it is a rise, and the other is a fall.
            opposed = (by_x < -cutoff) & (by_y > 0) | (by_y < -cutoff) & (by_x > 0)
            if not (opposed | (np.abs(by_x) > cutoff) & (np.abs(by_y) > cutoff)).all():
                return False
    return True
