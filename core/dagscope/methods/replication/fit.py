"""A fit whose arrows must come back in half-samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.graph.edges import edge_keys, with_kinds
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result
from dagscope.graph.stability import LEAST_REPLICATION
from dagscope.methods.catalogue import METHODS
from dagscope.methods.constraints import closure
from dagscope.methods.replication.halves import Splits
from dagscope.methods.replication.relearning import Ballot, Relearner, ballots, drawn
from dagscope.methods.replication.summary import advice, stability_of
from dagscope.methods.replication.tally import Tally
from dagscope.methods.settings import Settings

NOT_REPLICATED = "the direction does not replicate"
UNCHECKED = "too little data to check"
PENDING = "being checked"
#: The share of the progress bar that comes before the halves.
_WHOLE_SHARE = 0.2


class ReplicatedFit(Fit):
    """The edges are those of ``whole``, the fit to all the data. Only their kinds can be withdrawn."""

    def __init__(self, whole: Fit, relearner: Relearner, settings: Settings) -> None:
        self.whole, self._relearner, self._settings = whole, relearner, settings
        self._splits = Splits(relearner.dataset, settings.split, settings.seed)
        self._ballots: dict[float | None, list[Ballot]] = {}
        self._given = _given_directions(settings, relearner.dataset.variables)

    # A method may work these out on first use, so they are not copied.
    lambdas = property(lambda self: self.whole.lambdas)
    default_lambda = property(lambda self: self.whole.default_lambda)
    scores = property(lambda self: self.whole.scores)
    score_name = property(lambda self: self.whole.score_name)

    @property
    def nbytes(self) -> int:
        cast = [ballot for at_lambda in self._ballots.values() for ballot in at_lambda]
        return sum(getattr(part, "nbytes", 0) for part in (self.whole, *cast))

    def prepare(self, runner: Runner = DEFAULT_RUNNER) -> None:
        self.whole.prepare(runner.portion(0, _WHOLE_SHARE))
        self._vote([self.default_lambda, *self._cheap_stops()], runner)

    def is_ready(self, lam: float | None = None) -> bool:
        return self._voted_at(self.default_lambda if lam is None else lam) in self._ballots

    def draft(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        result = self.whole.draft(lam, runner)
        return replace(result, edges=self._standing(result, False, PENDING))

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        result = self.whole.at(lam, runner.portion(0, _WHOLE_SHARE))
        stop = self._voted_at(result.lam)
        if stop not in self._ballots:
            # Whoever asks for a second λ will ask for more.
            self._vote([stop, *(self._cheap_stops() if self._ballots else ())], runner)
        tally = Tally(self._ballots[stop], result.variables)
        if tally.has_quorum:
            edges = self._standing(result, _replicated(result, tally), NOT_REPLICATED)
            own, unsure = drawn(edges, result.variables), edges["kind"] == self.whole.unsure_kind
            edges["replication"] = np.where(unsure, tally.frequency(own), tally.as_drawn(own))
        else:
            edges = self._standing(result, False, UNCHECKED)
        result = replace(result, edges=edges)
        found = stability_of(result, tally, self._splits)
        if stop != result.lam:
            found = replace(found, notes=(f"The halves' edges are those at λ = {stop:g}.", *found.notes))
        notes = (found.summary, *advice(result, self._splits), *found.notes, *result.notes)
        return replace(result, replication=found, notes=notes)

    def edges_at(self, lam: float) -> pd.DataFrame:
        return self.whole.edges_at(lam)

    def _cheap_stops(self) -> list[float]:
        return self.lambdas.tolist() if self._relearner.has_cheap_stops else []

    def _voted_at(self, lam: float | None) -> float | None:
        """Between two cheap stops, the nearer one's votes serve: the directions are the same at all."""
        stops = self._cheap_stops()
        if lam is None or not stops or not min(stops) <= lam <= max(stops):
            return lam
        return min(stops, key=lambda stop: abs(stop - lam))

    def _vote(self, lambdas: Sequence[float | None], runner: Runner) -> None:
        if missing := [lam for lam in dict.fromkeys(lambdas) if lam not in self._ballots]:
            rest = runner.portion(_WHOLE_SHARE, 1)
            cast = ballots(self._relearner, self._splits, self._settings.halves, missing, rest)
            # A new dictionary, so that no other thread sees one half changed.
            self._ballots = self._ballots | dict(zip(missing, cast, strict=True))

    def _standing(self, result: Result, replicated: Bools | bool, doubt: str) -> pd.DataFrame:
        """The result's edges, where those whose kind has not replicated lose it, and say why."""
        edges, unsure = result.edges, self.whole.unsure_kind
        sources, targets, lags, _ = drawn(edges, result.variables).T
        given = edges["directed"].to_numpy() & (self._given[sources, targets] | (lags > 0))
        failed = np.logical_not(replicated) & ~given & (edges["kind"] != unsure).to_numpy()
        edges = with_kinds(edges, np.where(failed, unsure, edges["kind"]))
        edges["doubt"] = np.where(failed, doubt, edges.get("doubt", ""))
        if "evidence" in edges:
            edges["evidence"] = np.where(failed, "", edges["evidence"])
        return _one_row_a_pair(edges, failed) if failed.any() else edges


def _replicated(result: Result, tally: Tally) -> Bools:
    """Whether each edge came back often enough as it is drawn.

    Where halves often disagree, some of the many doubtful arrows get their votes by luck. There an arrow must
    also have no half against it.
    """
    own, (_, agreement) = drawn(result.edges, result.variables), tally.agreement()
    often = tally.as_drawn(own) >= LEAST_REPLICATION
    return often if agreement is None or agreement >= LEAST_REPLICATION else often & ~tally.opposed(own)


def _given_directions(settings: Settings, variables: Sequence[str]) -> Bools:
    """``[i, j]`` is whether an edge i → j has its direction from the user, and so needs no votes."""
    if METHODS[settings.method].uses_column_order:
        return np.ones((len(variables), len(variables)), dtype=bool)
    knowledge = settings.knowledge
    return ~knowledge.allowed_mask(variables).T | closure(knowledge.precedence_mask(variables))


def _one_row_a_pair(edges: pd.DataFrame, failed: Bools) -> pd.DataFrame:
    """Of a two-way loop, the arrow that failed goes. If both failed, the stronger stays as a plain line."""
    keys = edge_keys(edges)
    taken = {key.pair() for key, lost in zip(keys, failed, strict=True) if not lost}
    kept = ~failed
    for row in np.flatnonzero(failed):
        kept[row] = keys[row].pair() not in taken
        taken.add(keys[row].pair())
    return edges[kept].reset_index(drop=True)
