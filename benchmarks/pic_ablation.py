"""What each of PIC's checks is for: its arrows with and without that check, on data that calls for it.

Name checks to print only their rows.
"""

import sys
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from common import print_table
from dagscope.base.arrays import Floats
from dagscope.base.parallel import IN_PROCESS
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import Simulation
from dagscope.methods.pic.checks import ALL_CHECKS, Check
from dagscope.methods.pic.fit import PicFit
from dagscope.methods.replication.fit import ReplicatedFit
from dagscope.methods.settings import Settings
from pic_cases import SEEDS, abide_halves, right_and_reversed
from pic_columns import RECORDINGS, pair
from pic_stress import BENT, WIDTH, Rng, drift, simulation_of

REPLICATION = "replication"


class Trial(NamedTuple):
    """``draw`` takes a seed. It gives data and its graph, or two halves that are each other's reference."""

    check: str
    data: str
    draw: Callable[..., Simulation | tuple[Dataset, Dataset]]


def _pair(check: Check, name: str) -> Trial:
    return Trial(check, f"a pair: {name}", partial(pair, recording=RECORDINGS[name]))


def _bent(check: str, name: str) -> Trial:
    return Trial(check, name, BENT[name])


def _half_standardised(rng: Rng, x: Floats) -> Floats:
    return np.where(np.arange(WIDTH) % 2, (x - x.mean(axis=0)) / x.std(axis=0), x)


def _unchanging_chain(seed: int, recorded: Callable[[Rng, Floats], Floats]) -> Simulation:
    """Normal noise in 24 identical domains, so that no arrow is warranted."""
    rng, graph = np.random.default_rng(seed), np.eye(4, k=1, dtype=bool)
    blocks = rng.standard_normal((24, 400, 4)) @ np.linalg.inv(np.eye(4) - 0.8 * graph)
    return simulation_of([recorded(rng, block) for block in blocks], graph)


def _changing_weights(seed: int) -> Simulation:
    rng = np.random.default_rng(seed)
    x, noise = rng.standard_normal((2, 20, 500))
    columns = x + rng.exponential(0.5, x.shape), rng.uniform(0.5, 3, (20, 1)) * x + noise
    return simulation_of(list(np.stack(columns, axis=2)), np.eye(2, k=1, dtype=bool))


TRIALS = [
    _pair(Check.GLITCHES, "glitches in the cause"),
    _bent(Check.SPIKES, "spikes in 1% of rows"),
    _bent(Check.HIDDEN, "a hidden cause of all"),
    _pair(Check.COARSE, "floored effect"),
    Trial(Check.PREPARED, "every other variable standardised", partial(drift, recorded=_half_standardised)),
    _bent(Check.NORMAL, "rows selected by two effects"),
    _bent(Check.DEPENDENT, "a skewed hidden cause of all"),
    Trial(
        Check.SHARED_SHIFTS,
        "a hidden cause shifts every intercept",
        partial(drift, noise=lambda rng, z: z + rng.normal()),
    ),
    _pair(Check.OFFSETS, "offsets in the cause"),
    Trial(
        Check.COMMON_GAIN,
        "identical domains, each with a gain",
        partial(_unchanging_chain, recorded=lambda rng, x: x * rng.lognormal(0, 0.5)),
    ),
    _bent(Check.OWN_GAINS, "a gain on each variable"),
    _pair(Check.MISFIT, "large counts as effect"),
    _pair(Check.BENT_RIVAL, "accelerating relation"),
    _pair(Check.LONE_SHAPE, "skewed error in the cause"),
    _pair(Check.NOISY_RECORD, "as much error as signal in the cause"),
    _bent(Check.DENSE, "complete graph, model 1, 2 domains"),
    _bent(Check.UNJOINED, "a skewed hidden cause of all, one domain"),
    Trial(Check.CONFLICT, "a pair: changing weights, skewed error in the cause", _changing_weights),
    _bent(Check.FINE_LAMBDA, "a hidden cause of all"),
    Trial(REPLICATION, "ABIDE, 20 regions", partial(abide_halves, 20)),
]


def learned(dataset: Dataset, checks: Collection[str]) -> pd.DataFrame:
    settings = Settings("pic")
    whole = PicFit(dataset, settings, IN_PROCESS, ALL_CHECKS.intersection(checks))
    fit = ReplicatedFit(whole, whole.relearner(), settings) if REPLICATION in checks else whole
    return fit.at(None, IN_PROCESS).edges


def judged(trial: Trial, checks: Collection[str]) -> str:
    counts = np.zeros(2, dtype=int)
    for seed in SEEDS:
        drawn = trial.draw(seed=seed)
        if isinstance(drawn, Simulation):
            counts += right_and_reversed(learned(drawn.dataset, checks), drawn.truth)
        else:
            counts += right_and_reversed(*(learned(half, checks) for half in drawn))
    return "{} : {}".format(*counts)


def rows() -> Iterator[list[str]]:
    every = {*ALL_CHECKS, REPLICATION}
    for trial in TRIALS:
        if trial.check in sys.argv or len(sys.argv) == 1:
            yield [trial.check, trial.data, judged(trial, every), judged(trial, every - {trial.check})]


if __name__ == "__main__":
    print_table(["check", "data", "right : reversed", "without it"], rows())
