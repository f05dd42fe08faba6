"""Why arrows fail, and which failures replication catches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.dataset import Dataset
from dagscope.methods.settings import Settings
from dagscope.teaching.experiment import dataset_of, learned_edges, verdict

FLAWS = {
    "none": "Nothing",
    "chance": "Too little data",
    "hidden": "A hidden cause",
    "noisy": "A noisy measurement",
    "binary": "A yes-or-no outcome",
}
#: A method that always answers, the same where its answer must replicate, and the default.
JUDGES = {
    "LiNGAM": Settings("lingam"),
    "LiNGAM, replicated": Settings("lingam", arrows="replicated"),
    "PIC, the default": Settings("pic"),
}
DOMAINS = 16


@dataclass(frozen=True)
class Flawed:
    """X → Y, with X's variance and Y's noise changing between domains, and one of ``FLAWS``."""

    flaw: str

    def draw(self, seed: int) -> Dataset:
        rng = np.random.default_rng(seed)
        rows, factor = (30, 1.5) if self.flaw == "chance" else (300, 2.0)
        spreads = np.sqrt(factor ** rng.uniform(-1, 1, (3, DOMAINS, 1)))
        cause, noise, other = spreads * rng.laplace(0, np.sqrt(0.5), (3, DOMAINS, rows))
        if self.flaw == "chance":
            cause, noise = spreads[:2] * rng.standard_normal((2, DOMAINS, rows))
        x, y = cause, cause + noise
        if self.flaw == "hidden":
            x, y = 0.7 * cause + other, 0.3 * cause + 0.3 * noise + 1.5 * other
        elif self.flaw == "noisy":
            x, y = cause + other, cause + 0.3 * noise
        elif self.flaw == "binary":
            y = (y > 1).astype(float)
        return dataset_of(("X", "Y"), np.stack([x, y], axis=-1))


def judgements(model: Flawed, seeds: Sequence[int], runner: Runner = DEFAULT_RUNNER) -> pd.DataFrame:
    """A row for each draw, and a column for each of ``JUDGES``."""
    return pd.DataFrame(runner.map(_judged, model, seeds, activity="Learning", seconds=0.12 * len(seeds)))


def _judged(model: Flawed, seed: int) -> dict[str, str]:
    dataset = model.draw(seed)
    return {name: verdict(learned_edges(dataset, settings)) for name, settings in JUDGES.items()}
