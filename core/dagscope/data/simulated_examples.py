"""Simulated stand-ins for the two source papers' data, which need no download."""

import numpy as np
import pandas as pd

from dagscope.data.dataset import Dataset
from dagscope.data.simulation import Simulation, draw_rows, edge_list

REGIONS = ("PHC", "PRC", "ERC", "CA3/DG", "CA1", "Sub")
# The anatomy that the 2018 paper lists, less Sub → ERC, which would close a cycle.
PATHWAYS = [
    ("PHC", "ERC"),
    ("PRC", "ERC"),
    ("ERC", "CA3/DG"),
    ("ERC", "CA1"),
    ("CA3/DG", "CA1"),
    ("CA1", "Sub"),
]


def call_centre(days: int = 240, seed: int = 0) -> Dataset:
    """Poisson counts of calls on working days, in 102 ten-minute intervals from 07:00."""
    rng = np.random.default_rng(seed)
    times = pd.date_range("07:00", periods=102, freq="10min")
    dates = pd.bdate_range("2025-01-06", periods=days, name="date")
    hour = 7 + np.arange(102) / 6
    profile = 40 + 900 * _bump(hour, 10.5, 2.0) + 760 * _bump(hour, 15, 2.2) + 200 * _bump(hour, 20, 2.0)
    weekday = np.array([0.08, 0.01, -0.02, -0.03, -0.01])[dates.day_of_week]
    level = 0.05 * autoregression(rng, (days,), 0.8)
    swell = 0.11 * autoregression(rng, (102, days), 0.96).T
    counts = rng.poisson(profile * np.exp((weekday + level)[:, None] + swell)).astype(float)
    return Dataset(tuple(times.strftime("%H:%M")), ("all days",), (counts,), row_labels=(dates,))


def hippocampus(days: int = 84, rows: int = 518, seed: int = 0) -> Simulation:
    """Six regions of one brain, scanned daily. Every weight and noise variance changes from day to day."""
    rng = np.random.default_rng(seed)
    graph = np.array([[(cause, effect) in PATHWAYS for effect in REGIONS] for cause in REGIONS])
    weights = graph * rng.uniform(0.6, 0.9, graph.shape) * rng.uniform(0.75, 1.25, (days, *graph.shape))
    # The cortex varies most from day to day, which makes the wrong direction's trend plain to see.
    variances = np.exp(rng.uniform(-1, 1, (days, len(REGIONS))) * [1.4, 1.4, 1.0, 0.7, 0.8, 0.3])
    names = tuple(f"day {day + 1:02}" for day in range(days))
    dataset = Dataset(REGIONS, names, tuple(draw_rows(weights, variances, rows, rng)))
    # In alphabetical order, the columns do not give the causal order away.
    return Simulation(dataset.select(variables=sorted(REGIONS)), edge_list(graph, REGIONS))


def _bump(hour: np.ndarray, peak: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * ((hour - peak) / width) ** 2)


def autoregression(rng: np.random.Generator, shape: tuple[int, ...], memory: float) -> np.ndarray:
    """Series of unit variance along the first axis."""
    series = rng.standard_normal(shape)
    for step in range(1, len(series)):
        series[step] = memory * series[step - 1] + np.sqrt(1 - memory**2) * series[step]
    return series
