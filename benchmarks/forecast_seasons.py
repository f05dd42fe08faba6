"""Simulated calls with one earlier year, of which three weeks were out of the ordinary."""

import numpy as np
import pandas as pd

import dagscope
from common import print_table
from forecast_simulated import simulated_centre

SEEDS, YEAR, DAYS = range(300, 320), 364, 21
BLOCK, RAMP = np.ones(DAYS), 1 - np.abs(np.linspace(-1, 1, DAYS))
#: The logarithm of the effect on each day, and whether it comes again.
KINDS = {
    "a campaign, once": (0.5 * BLOCK, False),
    "an outage, once": (-0.45 * BLOCK, False),
    "a gradual peak, once": (0.5 * RAMP, False),
    "a gradual peak, every year": (0.5 * RAMP, True),
    "a campaign, every year": (0.5 * BLOCK, True),
}


def errors(seed: int, effect: np.ndarray, comes_again: bool) -> list[float]:
    """The error of the days' totals over their calls, forecast from the eve: ours, and four weeks'."""
    rng = np.random.default_rng(seed)
    start = 7 * int(rng.integers(3, 30))
    table, means = simulated_centre(seed, days=start + YEAR + DAYS)
    for first in (start, start + YEAR) if comes_again else (start,):
        means[first : first + DAYS] *= np.exp(effect)[:, None]
    table = pd.DataFrame(rng.poisson(means), table.index, table.columns).where(table.notna())
    history, came = table[:-DAYS], table[-DAYS:].sum(axis=1).to_numpy()
    ours = dagscope.forecast_days(history, days=DAYS).table("day")["forecast"].to_numpy()
    four_weeks = np.resize(history[-28:].sum(axis=1).to_numpy().reshape(4, 7).mean(axis=0), DAYS)
    return [np.abs(forecast - came).sum() / came.sum() for forecast in (ours, four_weeks)]


def row(kind: str) -> list[str]:
    means = np.mean([errors(seed, *KINDS[kind]) for seed in SEEDS], axis=0)
    return [kind, *(f"{100 * mean:.1f}" for mean in means)]


if __name__ == "__main__":
    print_table(["last year had", "calendar model", "four weeks"], map(row, KINDS))
