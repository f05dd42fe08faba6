"""Why changes reveal direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import draw_rows
from dagscope.inference.directions import compare_directions
from dagscope.methods.settings import Settings
from dagscope.teaching.experiment import dataset_of, learned_edges, verdict

VOTERS = ("ib", "mc", "hsic", "pic")
PARAMETERS = {"cause": "X's variance", "weight": "the weight", "noise": "Y's noise"}


@dataclass(frozen=True)
class TwoVariables:
    """X → Y. Each of the ``varying`` parameters is multiplied or divided by up to ``factor`` in each domain.

    ``confounding`` is the weight on both of a hidden variable, whose variance changes as much.
    """

    varying: tuple[str, ...] = ("cause",)
    factor: float = 2.0
    confounding: float = 0.0
    domains: int = 20
    rows: int = 500

    def draw(self, seed: int) -> Dataset:
        rng = np.random.default_rng(seed)
        changes = [True, *(name in self.varying for name in PARAMETERS)]
        hidden, cause, weight, noise = self.factor ** (rng.uniform(-1, 1, (self.domains, 4)) * changes).T
        weights = np.zeros((self.domains, 3, 3))
        weights[:, 0, 1:], weights[:, 1, 2] = self.confounding, weight
        blocks = draw_rows(weights, np.column_stack([hidden, cause, noise]), self.rows, rng)
        return dataset_of(("X", "Y"), [block[:, 1:].copy() for block in blocks])


def repeated_votes(
    model: TwoVariables, seeds: Sequence[int], runner: Runner = DEFAULT_RUNNER
) -> pd.DataFrame:
    """A row for each draw, and a column for each voter: ``forward`` (X → Y), ``backward`` or ``neither``."""
    return pd.DataFrame(runner.map(_votes, model, seeds, activity="Voting", seconds=0.07 * len(seeds)))


def _votes(model: TwoVariables, seed: int) -> dict[str, str]:
    dataset = model.draw(seed)
    by_scores = compare_directions(dataset, "X", "Y").scores["favours"].to_dict()
    return by_scores | {"pic": verdict(learned_edges(dataset, Settings("pic")))}
