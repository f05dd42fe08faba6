"""PIC's graph, with loops and measurement noise allowed for where the data shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.edges import KEY, Kind, arrows_where, edge_ends, edge_table
from dagscope.graph.fit import Fit
from dagscope.graph.loops import order_with_loops
from dagscope.graph.result import Result
from dagscope.methods.amended import AmendedFit
from dagscope.methods.loops.attenuation import corrected_edges
from dagscope.methods.loops.finding import LoopFinder
from dagscope.methods.pic.calibration import DEFAULT_LAMBDA, checked_lambda
from dagscope.methods.pic.columns import coarse_columns
from dagscope.methods.pic.fit import PicFit
from dagscope.methods.pic.margins import KNOWN, LEAST_MARGIN, WEAK
from dagscope.methods.pic.moments import usable
from dagscope.methods.progress import ticker
from dagscope.methods.replication.halves import Half
from dagscope.methods.replication.relearning import KINDS, Drawn, Relearner
from dagscope.methods.settings import Settings
from dagscope.stats.loop_weights import mean_weights
from dagscope.stats.measurement_noise import MeasurementNoise, measurement_noise
from dagscope.stats.simultaneous import Solution

#: Each step of the search for loops costs about the fourth power of this.
MOST_VARIABLES = 100
_ACTIVITY = "Looking for loops"
#: The share of the progress bar that the search without loops takes.
_ACYCLIC_SHARE = 0.9
_BYTES_A_CELL = 80


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    acyclic = PicFit(dataset, settings, runner.portion(0, _ACYCLIC_SHARE))
    graph, noise = acyclic.draft(), measurement_noise(dataset)
    if len(dataset.variables) <= MOST_VARIABLES:
        # What PIC left out, or mended, would mislead here too. But a strong loop can pass for a hidden cause,
        # and holding one fixed mixes the residuals. So there, loops must explain the data without it.
        rows, notes = usable(dataset) if graph.hidden else (acyclic.score.moments.dataset, acyclic.data_notes)
        finder = _finder(rows, settings, noise)
        tick = ticker(runner.portion(_ACYCLIC_SHARE, 1), _ACTIVITY, 2 * len(dataset.variables))
        found = finder.find(rows, _adjacency(graph), tick)
        if found and not (graph.hidden and _joined_pairs(found) > len(graph.edges_with_loadings())):
            return LoopFit(dataset, LoopRelearner(rows, finder, found), notes)
    return AmendedFit(acyclic, partial(_corrected, acyclic, noise, settings)) if noise else acyclic


def _finder(dataset: Dataset, settings: Settings, noise: MeasurementNoise | None) -> LoopFinder:
    allowed = settings.knowledge.allowed_mask(dataset.variables)
    required = settings.knowledge.required_mask(dataset.variables)
    # A pair that no edge may join is not known to be independent.
    return LoopFinder(allowed, required, allowed | allowed.T, coarse_columns(dataset), noise)


def _joined_pairs(solution: Solution) -> int:
    return int(np.triu(solution.graph | solution.graph.T).sum())


def _adjacency(result: Result) -> Bools:
    edges = result.edges[result.edges["kind"] != Kind.HIDDEN_CAUSE]
    graph = np.zeros((len(result.variables),) * 2, dtype=bool)
    graph[edge_ends(edges, result.variables)] = True
    return graph


def _with_noise(result: Result, noise: MeasurementNoise) -> Result:
    shares = pd.Series(noise.shares, index=result.variables, name="measurement_noise")
    note = (
        f"About {shares[shares > 0].median():.0%} of a typical {result.dataset.nouns.variable.one}'s "
        "variance is measurement noise, by the flat top of its spectrum. "
        "The edges and weights are corrected for it."
    )
    return replace(result, measurement_noise=shares, notes=(*result.notes, note))


def _corrected(recorded: PicFit, noise: MeasurementNoise, settings: Settings, result: Result) -> Result:
    """A graph without loops, corrected for measurement noise."""
    edges = corrected_edges(result, recorded.score.moments.dataset, noise.shares, settings.knowledge)
    return _with_noise(replace(result, edges=edges), noise)


@dataclass(frozen=True, eq=False)
class LoopRelearner(Relearner):
    """``whole`` is the graph of all of ``dataset``, at the finest λ."""

    dataset: Dataset
    finder: LoopFinder
    whole: Solution
    has_cheap_stops = True

    def learn(self, half: Half, lambdas: Sequence[float | None], runner: Runner) -> list[Drawn]:
        tick = ticker(runner, _ACTIVITY, 2 * len(self.dataset.variables))
        found = self.finder.find_again(half.of(self.dataset), self.whole, tick)
        # Half the data holds half the evidence.
        kinds = positions(arrows_where(self.finder.margins(found) >= LEAST_MARGIN / 2), KINDS)
        rows = np.column_stack([*np.nonzero(found.graph), np.zeros(len(kinds)), kinds]).astype(np.int64)
        strengths = np.where(self.finder.required, np.inf, found.partial_strengths)[found.graph]
        return [rows[strengths >= checked_lambda(lam)] for lam in lambdas]


class LoopFit(Fit):
    """A graph with loops. The search is done once, and each λ drops the edges that are too weak for it."""

    lambdas, default_lambda = PicFit.lambdas, DEFAULT_LAMBDA

    def __init__(self, dataset: Dataset, found: LoopRelearner, notes: Sequence[str]) -> None:
        self.dataset, self._found, self._notes = dataset, found, tuple(notes)

    @property
    def nbytes(self) -> int:
        return _BYTES_A_CELL * self._found.whole.series.columns.size

    def relearner(self) -> Relearner:
        return self._found

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        lam, finder = checked_lambda(lam), self._found.finder
        solution = finder.search(lam).pruned(self._found.whole)
        graph, series, names = solution.graph, solution.series, np.array(self.dataset.variables)
        sources, targets = np.nonzero(graph)
        margin = finder.margins(solution)
        # Two rows for one pair must both be arrows.
        directed = (margin >= LEAST_MARGIN) | graph.T[graph]
        evidence = np.where(np.isinf(margin), KNOWN.evidence, series.instrument)
        edges = edge_table(
            self.dataset,
            sources,
            targets,
            mean_weights(solution)[graph],
            kind=arrows_where(directed),
            margin=margin,
            evidence=np.where(directed, evidence, ""),
            doubt=np.where(directed, "", WEAK),
        )
        weighed = edges[np.isfinite(edges["margin"])]
        accounts = weighed[KEY].assign(
            evidence=str(series.instrument), support=weighed["margin"], set_aside=""
        )
        result = Result(
            self.dataset,
            "pic",
            lam,
            names[order_with_loops(graph)].tolist(),
            edges,
            self._notes,
            accounts=accounts,
        )
        if result.has_loop:
            note = (
                f"A graph with loops fits clearly better than one without, by the {series.instrument}. Its "
                "weights are fitted together, since least squares is biased in a loop."
            )
            result = replace(result, notes=(*self._notes, note))
        return _with_noise(result, finder.noise) if finder.noise else result
