"""Checked data in its starting order: where IB, MC, HSIC and the baselines all begin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats, Ints
from dagscope.base.wording import listing
from dagscope.data.checks import require_full_rank
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import edge_table
from dagscope.methods.catalogue import METHODS
from dagscope.methods.constraints import Constraints
from dagscope.methods.invariance.limits import require_within_limits
from dagscope.methods.settings import Settings
from dagscope.methods.trends.walks import wandering
from dagscope.stats.regressions import Moments


@dataclass(frozen=True, eq=False)
class Problem:
    """The variables are renumbered, so that no search can depend on the order that the columns came in.

    Variable j of ``moments`` and ``constraints`` is ``variables[j]``, column ``columns[j]`` of ``dataset``.
    """

    dataset: Dataset
    columns: Ints
    variables: tuple[str, ...]
    moments: Moments
    constraints: Constraints

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Problem":
        require_within_limits(settings, dataset)
        require_full_rank(dataset, METHODS[settings.method].label)
        moments = Moments.of(dataset)
        columns = np.array(moments.starting_order(dataset.variables))
        variables = tuple(dataset.variables[j] for j in columns)
        moments = replace(moments, covariances=moments.among(columns))
        return cls(dataset, columns, variables, moments, Constraints.of(settings.knowledge, variables))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What any graph of these data must be read with."""
        wanderers = list(compress(self.dataset.variables, wandering(self.dataset)))
        note = (
            f"Series that wander ({listing(wanderers)}) correlate even when they are unrelated, so edges "
            "here may be false, and true ones missing. Use PIC, which learns from their changes."
        )
        return (note,) if wanderers else ()

    def pooled_rows(self) -> Floats:
        """The rows of all domains, each domain centred, in pooled deviations."""
        rows = np.vstack([block - block.mean(axis=0) for block in self.dataset.blocks])
        return (rows / self.dataset.pooled_deviation)[:, self.columns]

    def names(self, order: Sequence[int]) -> list[str]:
        return [self.variables[j] for j in order]

    def edge_table(self, sources: Ints, targets: Ints, strengths: Floats, **details: Any) -> pd.DataFrame:
        """``strengths`` are each domain's weights in pooled deviations; the table gives their mean."""
        causes, effects, scale = self.columns[sources], self.columns[targets], self.dataset.pooled_deviation
        weights = strengths.mean(axis=0) * scale[effects] / scale[causes]
        return edge_table(self.dataset, causes, effects, weights, **details)
