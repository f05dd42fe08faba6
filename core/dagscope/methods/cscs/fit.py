"""CSCS and its rivals as methods: a graph along a known order, in one domain or by a vote of several."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.checks import require_varying
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.edges import edge_table
from dagscope.graph.fit import Fit
from dagscope.graph.knowledge import Edge
from dagscope.graph.result import Result
from dagscope.methods.cscs.path import CholeskyPath, checked_lambdas, cholesky_path
from dagscope.methods.cscs.problem import ESTIMATORS, Rules
from dagscope.methods.cscs.selection import SCORE_NAMES, Choice, choose_lambda
from dagscope.methods.cscs.vote import REFIT_SCORE_NAMES, Election, Votes, choose_by_refit, vote
from dagscope.methods.settings import Settings
from dagscope.stats.autocorrelation import redundancies


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    """Along the columns, except that those in tiers take each other's places to follow the tiers."""
    order = np.arange(len(dataset.variables))
    tiered = [j for tier in settings.knowledge.tiers for j in sorted(positions(tier, dataset.variables))]
    if len(set(tiered)) < len(tiered):
        raise InputError("A variable cannot be in two tiers, or twice in one.")
    order[sorted(tiered)] = tiered
    notes = () if tiered == sorted(tiered) else ("The columns were reordered to follow your tiers.",)
    return OrderedFit(dataset, settings, order, runner=runner, notes=notes)


class OrderedFit(Fit):
    """Graphs along ``order``, which lists the variables' positions, causes first.

    ``allowed[i, j]`` is whether i → j may be drawn, besides what ``settings.knowledge`` says, by position
    in the data. The grid and the choice of λ are worked out on first use, so a λ set by hand does not pay
    for them.
    """

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        order: Sequence[int] | Ints,
        *,
        allowed: Bools | None = None,
        notes: Sequence[str] = (),
        runner: Runner = DEFAULT_RUNNER,
    ) -> None:
        require_varying(dataset)
        self._dataset, self._settings, self._order = dataset, settings, np.asarray(order)
        self._notes = tuple(notes)
        # A fit outlives the call that made it, and so must not report to that call's progress bar.
        self._runner = Runner(runner.n_jobs, runner.scheduler)
        self._names = [dataset.variables[j] for j in self._order]
        self._estimator = settings.method if settings.method in ESTIMATORS else "cscs"
        self._rules = self._gather_rules(allowed)
        self._several = len(dataset.domains) > 1
        self.score_name = (REFIT_SCORE_NAMES if self._several else SCORE_NAMES)[settings.selection]
        self._choice: Choice[Any] | None = None
        self._lock = threading.Lock()

    def prepare(self, runner: Runner = DEFAULT_RUNNER) -> None:
        self._chosen(runner)

    @property
    def lambdas(self) -> Floats:  # type: ignore[override]
        path = self._chosen(self._runner).path
        return path.lambdas[: path.solved]

    @property
    def scores(self) -> Floats:  # type: ignore[override]
        return self._chosen(self._runner).scores[: len(self.lambdas)]

    @property
    def default_lambda(self) -> float:  # type: ignore[override]
        return self._chosen(self._runner).lam

    @property
    def nbytes(self) -> int:
        return self._choice.path.nbytes if self._choice else 0

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        runner = self._runner if runner is DEFAULT_RUNNER else runner
        wanted = checked_lambdas([self._chosen(runner).lam if lam is None else lam])
        if self._choice and wanted[0] in self._choice.path.lambdas:
            path, notes = self._choice.path, self._notes + _notes_on(self._choice)
        else:
            path, notes = self._solve(wanted, runner), self._notes
        lam = float(wanted[0])
        stop = path.lambdas.tolist().index(lam)
        factor, details = None, {}
        if isinstance(path, Votes):
            sources, targets, summed, counts = path.at(stop)
            weights, details["vote"] = (
                summed / len(self._dataset.domains),
                counts / len(self._dataset.domains),
            )
        else:
            factor = path[stop]
            found = factor.tocoo()
            below = found.col < found.row
            sources, targets = found.col[below], found.row[below]
            weights = -found.data[below] / found.data[~below][targets]
        sources, targets = self._order[sources], self._order[targets]
        edges = edge_table(self._dataset, sources, targets, weights, **details)
        return Result(self._dataset, self._settings.method, lam, list(self._names), edges, notes, factor)

    def _solve(self, lambdas: Floats, runner: Runner) -> CholeskyPath | Votes:
        if self._several:
            return vote(self._election(), lambdas, runner)
        return cholesky_path(self._blocks()[0], lambdas, runner=runner, **self._options())

    def _chosen(self, runner: Runner) -> Choice[Any]:
        with self._lock:
            if self._choice is None:
                self._choice = self._choose(self._settings.selection, runner)
            return self._choice

    def _choose(self, selection: str, runner: Runner) -> Choice[Any]:
        memory = redundancies(self._dataset)[:, self._order]
        # One variable's figure is noisy, and too low a figure would let chance edges in.
        worth = self._dataset.sizes[:, None] / np.maximum(memory, memory.mean(axis=1, keepdims=True))
        if self._several:
            return choose_by_refit(self._election(), selection, worth, runner)
        return choose_lambda(
            self._blocks()[0], selection=selection, effective_rows=worth[0], runner=runner, **self._options()
        )

    def _options(self) -> dict[str, Any]:
        return {"estimator": self._estimator, "solver": self._settings.solver, "rules": self._rules}

    def _blocks(self) -> Sequence[Floats]:
        in_order = tuple(self._names) == self._dataset.variables
        return self._dataset.blocks if in_order else self._dataset.select(variables=self._names).blocks

    def _election(self) -> Election:
        return Election(self._dataset.domains, self._blocks(), self._settings.vote, **self._options())

    def _gather_rules(self, allowed: Bools | None) -> Rules | None:
        knowledge = self._settings.knowledge
        if not knowledge and allowed is None:
            return None
        forbidden, required = self._places(knowledge.forbidden), self._places(knowledge.required)
        groups = np.zeros(len(self._names), dtype=np.int64)
        for closed in knowledge.closed_tiers:
            groups[positions(knowledge.tiers[closed], self._names)] = closed + 1
        for (source, target), (i, j) in zip(knowledge.required, required, strict=True):
            if (source, target) in knowledge.forbidden or 0 < groups[i] == groups[j]:
                raise InputError(f"The edge {source} → {target} is both required and forbidden.")
            if i >= j:
                raise InputError(
                    f"The edge {source} → {target} is required, but {source} does not come before {target}. "
                    f"Reorder the {self._dataset.nouns.variable.many}, or put the two in tiers."
                )
        if allowed is not None:
            forbidden = np.vstack(
                [forbidden, np.argwhere(np.triu(~allowed[np.ix_(self._order, self._order)]))]
            )
        return Rules(forbidden, required, groups)

    def _places(self, edges: Sequence[Edge]) -> Ints:
        places = positions((name for edge in edges for name in edge), self._names)
        return np.array(places, dtype=np.int64).reshape(-1, 2)


def _notes_on(choice: Choice[Any]) -> tuple[str, ...]:
    unscored = (
        ("No λ could be scored, so the default is the largest.",) if np.isnan(choice.scores).all() else ()
    )
    return (*unscored, choice.path.failure) if choice.path.failure else unscored
