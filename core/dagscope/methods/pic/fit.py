"""PIC's graph without loops at any λ, with each edge's margin and the evidence for its direction."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.edges import KEY, Kind, arrows_where, edge_table
from dagscope.graph.fit import Fit
from dagscope.graph.result import Result
from dagscope.methods.pic.calibration import DEFAULT_LAMBDA, calibrate, checked_lambda
from dagscope.methods.pic.checks import ALL_CHECKS, Check
from dagscope.methods.pic.gaps import are_independences
from dagscope.methods.pic.halves import PicRelearner
from dagscope.methods.pic.margins import (
    KNOWN,
    LEAST_MARGIN,
    LOST_AT_FINE_LAMBDA,
    UNJOINED,
    WEAK,
    Contested,
    Judge,
    Testimony,
    Verdict,
)
from dagscope.methods.pic.pairs import hidden_pairs, with_hidden_pairs
from dagscope.methods.pic.reversal import Reversals, best_rivals, optimise, unbeaten
from dagscope.methods.pic.search import TOLERANCE, Graph, Search
from dagscope.methods.progress import ticker
from dagscope.methods.settings import Settings

#: Arrows must also hold at this λ: see ``Check.FINE_LAMBDA``.
FINE_LAMBDA = 0.001
#: Rows that are worth less than this share of their number get a note.
_ALIKE = 0.9
_WEIGHING = "Weighing the evidence for each arrow"
_MOST_RESULTS = 32
_BYTES_AN_EDGE = 600


class PicFit(Fit):
    """λ is no evidence of direction. So orders are sought and arrows weighed only at the default λ and at
    the fine one, and any other λ just picks the edges: along the fine order if it is below the default.
    """

    lambdas = np.array([*(m / 10**e for e in (2, 3, 4) for m in (80, 60, 50, 40, 30, 20, 15, 10)), 0.0005])
    default_lambda = DEFAULT_LAMBDA

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        runner: Runner = DEFAULT_RUNNER,
        checks: Collection[Check] = ALL_CHECKS,
    ) -> None:
        found = calibrate(dataset, settings, runner, checks)
        self.dataset, self.score, self._evidence_notes = dataset, found.score, found.evidence_notes
        self._hidden = found.removal.causes_in(dataset) if found.removal else None
        self._refit = found.refit
        self._settings, self._checks = settings, checks
        #: The notes on what was left out of the data, or mended.
        self.data_notes = found.data_notes
        tick = ticker(runner.portion(0.7, 1), "Measuring how sure each arrow is", 8 * len(dataset.variables))
        search = replace(found.search, tick=tick)
        self._default = Contested.of(search, *unbeaten(search, found.graph))
        # The default's edges need neither of these, so they wait.
        self._judges: tuple[Judge, Judge] | None = None
        self._results: dict[float, Result] = {}

    @property
    def nbytes(self) -> int:
        edges = sum(len(found.contests) for found in self._judges or [self._default])
        edges += sum(len(result.edges) for result in self._results.values())
        return self.score.nbytes + _BYTES_AN_EDGE * edges

    def prepare(self, runner: Runner = DEFAULT_RUNNER) -> None:
        self.at(None, runner)

    def draft(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        """Every edge is an arrow along the order, with no evidence weighed."""
        lam = checked_lambda(lam)
        _, graph = self._graph(lam, runner)
        return self._result(lam, graph, self._table(graph))

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        lam = checked_lambda(lam)
        result = self._results.get(lam)
        if result is None:
            search, graph = self._graph(lam, runner)
            judges, reversals = self._judged_graphs(runner.portion(0, 0.9)), Reversals(search, graph)
            tick, verdicts = ticker(runner.portion(0.9, 1), _WEIGHING, len(graph.order)), {}
            for edge in graph.edges():
                tick()
                verdicts[edge] = self._verdict(edge, *judges, reversals)
            result = self._judged(lam, graph, verdicts)
            # A new dictionary, so that no other thread sees one half changed.
            self._results = dict([*self._results.items(), (lam, result)][-_MOST_RESULTS:])
        return replace(result, edges=result.edges.copy())

    def edges_at(self, lam: float) -> pd.DataFrame:
        return (self.at(lam) if lam in self._results else self.draft(lam)).edges

    def relearner(self) -> PicRelearner:
        settings = self._settings
        return PicRelearner(
            self.score.moments, self.score.trust, settings.knowledge, settings.seed, self._refit
        )

    def _graph(self, lam: float, runner: Runner) -> tuple[Search, Graph]:
        search = self.score.search(lam, self._settings.knowledge)
        if lam == DEFAULT_LAMBDA:
            return search, self._default.graph
        guide = self._default if lam > DEFAULT_LAMBDA else self._judged_graphs(runner)[1]
        return search, search.graph(guide.graph.order)

    def _judged_graphs(self, runner: Runner) -> tuple[Judge, Judge]:
        """At the default λ and at the fine one."""
        if self._judges is None:
            score, usual = self.score, self._default
            tick = ticker(runner, _WEIGHING, 10 * len(usual.graph.order))
            search = score.search(FINE_LAMBDA, self._settings.knowledge, tick)
            graph = optimise(search, search.graph(usual.graph.order))
            fine = Contested.of(search, graph, best_rivals(search, graph))
            names, hidden = score.moments.names, self._hidden
            allowed = self._settings.knowledge.allowed_mask(names)
            loadings = hidden.loadings.loc[names].to_numpy() if hidden else np.empty((len(names), 0))
            independent = are_independences(score, usual.graph, graph, FINE_LAMBDA, allowed, loadings)
            judge = partial(Judge, score, independent=independent, checks=self._checks)
            self._judges = judge(usual), judge(fine)
        return self._judges

    def _verdict(self, edge: tuple[int, int], usual: Judge, fine: Judge, reversals: Reversals) -> Verdict:
        """That at the default λ, unless the arrow leads by less at the fine one."""
        if edge not in usual.contests:
            if edge in fine.contests:
                return fine.verdict(edge)
            return KNOWN if reversals.rough(*edge) is None else Verdict(0.0, "", WEAK)
        own = usual.verdict(edge)
        if own.doubt or usual.contests[edge] is None or Check.FINE_LAMBDA not in self._checks:
            return own
        margin = min(own.margin, fine.lead(edge))
        if margin < LEAST_MARGIN:
            return Verdict(margin, "", LOST_AT_FINE_LAMBDA, own.account)
        return own._replace(margin=margin)

    def _judged(self, lam: float, graph: Graph, verdicts: dict[tuple[int, int], Verdict]) -> Result:
        names = self.score.moments.names
        doubts = np.array([verdict.doubt for verdict in verdicts.values()], dtype=str)
        margins = np.array([verdict.margin for verdict in verdicts.values()])
        table = self._table(
            graph,
            kind=arrows_where(doubts == ""),
            margin=np.where(margins > TOLERANCE, margins, 0.0),
            evidence=np.array([verdict.evidence for verdict in verdicts.values()], dtype=str),
            doubt=doubts,
        )
        testimonies = [
            (names[parent], names[child], 0, *testimony)
            for (parent, child), verdict in verdicts.items()
            for testimony in verdict.account
        ]
        accounts = pd.DataFrame(testimonies, columns=[*KEY, *Testimony._fields])
        return self._result(lam, graph, table, accounts)

    def _result(
        self, lam: float, graph: Graph, table: pd.DataFrame, accounts: pd.DataFrame | None = None
    ) -> Result:
        moments, notes = self.score.moments, self.data_notes.copy()
        rows, worth = moments.starts[-1], moments.sizes.sum()
        if worth < _ALIKE * rows:
            notes.append(
                f"Neighbouring rows are related, as in a time series, so the {rows:,} rows count as "
                f"{worth:,.0f} independent ones."
            )
        if len(table):
            notes += self._evidence_notes
        if accounts is not None and (accounts["set_aside"] == UNJOINED).any():
            notes.append(
                "Many pairs without an edge still depend on each other, which suggests a hidden cause, or "
                "classes among the rows. So the graph around an edge cannot direct it."
            )
        full = sum(family.parents.bit_count() == moments.most_parents for family in graph.families)
        if full and moments.most_parents < len(graph.order) - 1:
            variable = self.dataset.nouns.variable
            notes.append(
                f"PIC can give {variable.indefinite} {moments.most_parents} causes at most in these data, "
                f"and {variable.counted(full)} reached that. Some edges may be missing."
            )
        pairs = hidden_pairs(self.score, graph, self._settings.knowledge, LEAST_MARGIN)
        table = with_hidden_pairs(table, self.score, graph, pairs)
        if pairs and accounts is not None:
            # An account weighs one arrow against the other, and a hidden pair has neither.
            accounts = accounts.merge(table.loc[table["kind"] != Kind.HIDDEN_CAUSE, KEY])
        order = [moments.names[v] for v in graph.order]
        return Result(
            self.dataset, "pic", lam, order, table, tuple(notes), hidden=self._hidden, accounts=accounts
        )

    def _table(self, graph: Graph, **details: np.ndarray) -> pd.DataFrame:
        moments = self.score.moments
        causes, effects = np.array(graph.edges(), dtype=np.int64).reshape(-1, 2).T
        weights = np.concatenate(
            [self.score.mean_weights(v, graph.families[v].parents) for v in graph.order.tolist()]
        )
        weights *= moments.scales[effects] / moments.scales[causes]
        column = np.array(positions(moments.names, self.dataset.variables))
        return edge_table(self.dataset, column[causes], column[effects], weights, **details)
