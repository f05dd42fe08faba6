"""Checked data in a neutral order: where IB, MC, HSIC and the baselines all begin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dagscope.data.checks import require_full_rank
from dagscope.data.dataset import Dataset
from dagscope.methods import METHODS
from dagscope.order.constraints import Constraints
from dagscope.order.ordering import require_within_limits
from dagscope.order.regressions import Moments
from dagscope.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """``dataset`` has its columns rearranged, so that no search can depend on the order they came in."""

    dataset: Dataset
    moments: Moments
    constraints: Constraints

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Problem":
        require_within_limits(settings, len(dataset.variables), len(dataset.domains))
        require_full_rank(dataset, METHODS[settings.method].label)
        moments = Moments.of(dataset)
        order = moments.neutral_order(dataset.variables)
        dataset = dataset.select(variables=[dataset.variables[j] for j in order])
        moments = replace(moments, covariances=moments.covariances[:, order][:, :, order])
        return cls(dataset, moments, Constraints.of(settings.knowledge, dataset.variables))

    def names(self, order: Sequence[int]) -> list[str]:
        return [self.dataset.variables[j] for j in order]
