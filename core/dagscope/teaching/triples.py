"""Chains, forks and colliders: what independences can and cannot say of three variables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.data.simulation import draw_rows
from dagscope.methods.settings import Settings
from dagscope.stats.least_squares import unexplained
from dagscope.teaching.experiment import dataset_of, learned_edges

NAMES = ("X", "Y", "Z")
TRIPLES = {
    "chain": (("X", "Y"), ("Y", "Z")),
    "fork": (("Y", "X"), ("Y", "Z")),
    "collider": (("X", "Y"), ("Z", "Y")),
}
DOMAINS = 20
#: Where noise changes, each variance is multiplied or divided by up to this.
FACTOR = 2.0


@dataclass(frozen=True, eq=False)
class Triple:
    """One domain's X and Z ``as_recorded`` and ``given_y``, and the edges that PC and PIC learn."""

    as_recorded: Floats
    given_y: Floats
    learned: dict[str, pd.DataFrame]


def triple(shape: str, weight: float, rows: int, changing: bool, seed: int = 0) -> Triple:
    """Draw one of ``TRIPLES`` with normal noise, whose variances are ``changing`` between domains or not."""
    rng, weights = np.random.default_rng(seed), np.zeros((DOMAINS, 3, 3))
    for cause, effect in TRIPLES[shape]:
        weights[:, NAMES.index(cause), NAMES.index(effect)] = weight
    variances = FACTOR ** rng.uniform(-1, 1, (DOMAINS, 3)) if changing else np.ones((DOMAINS, 3))
    blocks = draw_rows(weights, variances, rows, rng)
    dataset = dataset_of(NAMES, blocks)
    ends, middle = blocks[0][:, [0, 2]], blocks[0][:, [1]]
    learned = {method: learned_edges(dataset, Settings(method)) for method in ("pc", "pic")}
    return Triple(ends, unexplained(ends, middle), learned)
