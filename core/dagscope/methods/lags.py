"""Edges from earlier rows: a method is run on each row beside copies of the rows before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dagscope.base.errors import InputError
from dagscope.base.limits import require_within
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.fit import Fit
from dagscope.graph.hidden import HiddenCauses
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result
from dagscope.methods.pic.moments import FEWEST_ROWS, MOST_VARIABLES
from dagscope.methods.replication.halves import Half
from dagscope.methods.replication.relearning import LAG, SOURCE, Drawn, Relearnable, Relearner
from dagscope.methods.settings import Settings

Fitter = Callable[[Dataset, Settings, Runner], Fit]


def with_lags(fitter: Fitter, dataset: Dataset, settings: Settings, runner: Runner) -> Fit:
    """The fitter's own fit if the settings ask for no lags."""
    if settings.lags:
        return LaggedFit(fitter, dataset, settings, runner)
    return fitter(dataset, settings, runner)


class LaggedFit(Fit):
    """Variable j at lag k is column ``k x variables + j`` of the data that ``fitter`` gets."""

    def __init__(self, fitter: Fitter, dataset: Dataset, settings: Settings, runner: Runner) -> None:
        self.dataset, self._lags = dataset, settings.lags
        self._copies = with_copies(dataset, settings.lags)
        knowledge = _knowledge_of_copies(settings.knowledge, dataset.variables, self._copies.variables)
        self._inner = fitter(self._copies, replace(settings, knowledge=knowledge), runner)
        self.lambdas, self.default_lambda = self._inner.lambdas, self._inner.default_lambda

    @property
    def nbytes(self) -> int:
        return self._copies.nbytes + getattr(self._inner, "nbytes", 0)

    def at(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        return self._result(self._inner.at(lam, runner))

    def draft(self, lam: float | None = None, runner: Runner = DEFAULT_RUNNER) -> Result:
        return self._result(self._inner.draft(lam, runner))

    def _result(self, result: Result) -> Result:
        names = self.dataset.variables
        lost = [name for name in self.dataset.domains if name not in self._copies.domains]
        notes = [f"{listing(lost)} had too few rows in a run for the lags, and gave none."] if lost else []
        return Result(
            self.dataset,
            result.method,
            result.lam,
            [name for name in result.order if name in names],
            self._with_lags(result.edges),
            (*notes, *result.notes),
            hidden=result.hidden and self._hidden(result.hidden),
            accounts=None if result.accounts is None else self._with_lags(result.accounts),
        )

    def edges_at(self, lam: float) -> pd.DataFrame:
        return self._with_lags(self._inner.edges_at(lam))

    def relearner(self) -> Relearner:
        assert isinstance(self._inner, Relearnable)
        inner = self._inner.relearner()
        return _LaggedRelearner(inner.dataset.select(variables=self.dataset.variables), inner)

    def _with_lags(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of edges among the copies, as one among the variables."""
        columns = np.array(positions(table["source"], self._copies.variables), dtype=np.int64)
        lags, sources = np.divmod(columns, len(self.dataset.variables))
        table = table.assign(source=pd.array(self.dataset.variables, dtype="str").take(sources), lag=lags)
        if "evidence" in table:
            table["evidence"] = np.where(lags > 0, "order in time", table["evidence"])
        return table

    def _hidden(self, hidden: HiddenCauses) -> HiddenCauses:
        """With a score for every row: 0, the mean, where a row has no past."""
        found, scores = dict(zip(self._copies.domains, hidden.scores, strict=True)), []
        for e, name in enumerate(self.dataset.domains):
            scores.append(np.zeros((self.dataset.sizes[e], hidden.loadings.shape[1])))
            if name in found:
                scores[e][self.dataset.unbroken(e, self._lags)] = found[name]
        return replace(
            hidden, loadings=hidden.loadings.loc[list(self.dataset.variables)], scores=tuple(scores)
        )


@dataclass(frozen=True, eq=False)
class _LaggedRelearner(Relearner):
    """A half is cut from the rows that already have their past beside them, so it loses none to its gaps."""

    dataset: Dataset
    inner: Relearner
    has_cheap_stops = True

    def learn(self, half: Half, lambdas: Sequence[float | None], runner: Runner) -> list[Drawn]:
        graphs = [graph.copy() for graph in self.inner.learn(half, lambdas, runner)]
        for graph in graphs:
            graph[:, LAG], graph[:, SOURCE] = np.divmod(graph[:, SOURCE], len(self.dataset.variables))
        return graphs


def with_copies(dataset: Dataset, lags: int) -> Dataset:
    """The rows whose ``lags`` rows before were recorded just before them, each beside those rows."""
    width = len(dataset.variables) * (lags + 1)
    variables, domain = dataset.nouns.variable.many, dataset.nouns.domain
    require_within(
        width, MOST_VARIABLES, f"{variables} and lagged copies", f"Choose fewer lags or {variables}"
    )
    rows = {e: np.flatnonzero(dataset.unbroken(e, lags)) for e in range(len(dataset.domains))}
    rows = {e: kept for e, kept in rows.items() if len(kept) >= FEWEST_ROWS}
    if not rows:
        raise InputError(
            f"With {counted(lags, 'lag')}, {domain.indefinite} needs {FEWEST_ROWS} rows that each follow "
            f"{lags} others without a gap, and none has. Choose fewer lags."
        )
    return replace(
        dataset.select(domains=[dataset.domains[e] for e in rows]),
        variables=_names_of_copies(dataset.variables, lags),
        blocks=tuple(
            np.hstack([dataset.blocks[e][kept - lag] for lag in range(lags + 1)]) for e, kept in rows.items()
        ),
        row_labels=None,
        row_numbers=tuple(dataset.numbers_of_rows(e)[kept] for e, kept in rows.items()),
        constants=(),
        variable_facts=None,
    )


def _names_of_copies(variables: Sequence[str], lags: int) -> tuple[str, ...]:
    names = dict.fromkeys(variables)
    for lag in range(1, lags + 1):
        for variable in variables:
            name = f"{variable} (lag {lag})"
            while name in names:
                name += "′"
            names[name] = None
    return tuple(names)


def _knowledge_of_copies(knowledge: Knowledge, variables: Sequence[str], columns: Sequence[str]) -> Knowledge:
    """The past has no causes here. What may not cause a variable at once may not do so later either."""
    width, past = len(variables), columns[len(variables) :]
    banned = np.tile(~knowledge.allowed_mask(variables) & ~np.eye(width, dtype=bool), (len(past) // width, 1))
    tiers = knowledge.tiers or (tuple(variables),)
    untiered = [name for name in variables if not any(name in tier for tier in tiers)]
    return Knowledge(
        [past, *tiers],
        [0, *(tier + 1 for tier in knowledge.closed_tiers)],
        [
            *knowledge.forbidden,
            *((past[copy], variables[effect]) for copy, effect in np.argwhere(banned)),
            *((name, copy) for name in untiered for copy in past),
        ],
        knowledge.required,
    )
