"""Learning the graph again from each half-sample, on the workers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from dagscope.base.arrays import Ints
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError
from dagscope.base.parallel import IN_PROCESS, Runner
from dagscope.data.dataset import Dataset, positions
from dagscope.graph.edges import Kind, edge_ends
from dagscope.graph.fit import Fit
from dagscope.methods.replication.halves import Half, Splits

#: A graph, a row for each edge. Its ends are positions among the variables, and its kind one in ``KINDS``.
Drawn = Ints
#: The columns of ``Drawn``.
SOURCE, TARGET, LAG, KIND = range(4)
KINDS = list(Kind)
#: One half's graph, or why the method refused that half.
Ballot = Drawn | str
_ACTIVITY = "Checking the arrows in half-samples"


def drawn(edges: pd.DataFrame, variables: Sequence[str]) -> Drawn:
    kinds = positions(edges["kind"].tolist(), KINDS)
    return np.array([*edge_ends(edges, variables), edges["lag"].tolist(), kinds], dtype=np.int64).T


class Relearner(ABC):
    """A method, ready to learn from halves of ``dataset``. It is sent to the workers."""

    dataset: Dataset
    #: Whether λ only picks among edges that a half has directed, so every stop costs little more than one.
    has_cheap_stops = False

    @abstractmethod
    def learn(self, half: Half, lambdas: Sequence[float | None], runner: Runner) -> list[Drawn]:
        """The half's graph at each λ. ``InputError`` refuses the half."""


@runtime_checkable
class Relearnable(Protocol):
    """A fit that has a quicker way to learn from a half than to start from nothing."""

    def relearner(self) -> Relearner: ...


@dataclass(frozen=True)
class Refitting(Relearner):
    """Any method, run on each half as if it were all the data."""

    dataset: Dataset
    fit: Callable[..., Fit]

    def learn(self, half: Half, lambdas: Sequence[float | None], runner: Runner) -> list[Drawn]:
        fitted = self.fit(half.of(self.dataset), runner=runner)
        return [drawn(fitted.at(lam, runner).edges, self.dataset.variables) for lam in lambdas]


def ballots(
    relearner: Relearner, splits: Splits, count: int, lambdas: Sequence[float | None], runner: Runner
) -> list[list[Ballot]]:
    """For each λ, the ballots of the first ``count`` halves."""
    job, started = (relearner, splits, lambdas), time.perf_counter()
    # The first half tells whether the rest are worth sending to the workers. With none, each shows progress.
    has_workers = runner.n_jobs != 1 or runner.scheduler
    here, own = Runner(1, progress=runner.report), 1 if has_workers else count
    cast = [_learn(job, number, here.stage(number, count, _ACTIVITY)) for number in range(own)]
    seconds = (time.perf_counter() - started) * (count - own)
    if own < count:
        cast += runner.portion(own / count, 1).map(
            _learn, job, range(own, count), activity=_ACTIVITY, seconds=seconds
        )
    return [list(at_lambda) for at_lambda in zip(*cast, strict=True)]


def _learn(
    job: tuple[Relearner, Splits, Sequence[float | None]], number: int, runner: Runner = IN_PROCESS
) -> Sequence[Ballot]:
    relearner, splits, lambdas = job
    try:
        return relearner.learn(splits.half(number), lambdas, runner)
    except InputError as refusal:
        return [refusal.finding.text if isinstance(refusal, DataError) else str(refusal)] * len(lambdas)
