"""The data sets on which PIC's accuracy is measured, each with its true graph."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from common import real_data
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import Simulation, simulate

SEEDS = range(1000, 1020)

SIMULATED: dict[str, Callable[..., Simulation]] = {
    "model 1": partial(simulate, "model1", variables=10),
    "model 2": partial(simulate, "model2", variables=10),
    "drift": partial(simulate, "drift", variables=10),
    "noise": partial(simulate, "noise", variables=10),
    "model 1, 8 variables, 2 domains": partial(simulate, "model1", variables=8, domains=2),
}
RECORDED = ("netsim1", "netsim2", "light_tunnel", "sachs", "hippocampus")


def recorded(name: str) -> Simulation:
    """A published data set and its reference graph. Sachs is taken in logs."""
    tables = real_data() / "tables"
    table = pd.read_csv(next(tables.glob(f"{name}.csv*")))
    domain = table.pop("domain")
    groups = dict(iter((np.log(table) if name == "sachs" else table).groupby(domain, sort=False)))
    blocks = tuple(np.ascontiguousarray(group, dtype=float) for group in groups.values())
    dataset = Dataset(tuple(table.columns), tuple(map(str, groups)), blocks)
    return Simulation(dataset, pd.read_csv(tables / f"{name}.truth.csv"))


def cases() -> dict[str, list[Simulation]]:
    simulated = {name: [draw(seed=seed) for seed in SEEDS] for name, draw in SIMULATED.items()}
    return simulated | {name: [recorded(name)] for name in RECORDED}
