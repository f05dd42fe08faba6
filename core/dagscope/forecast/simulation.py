"""Simulated call centres of many kinds, on which to try the forecasters."""

import numpy as np
import pandas as pd

from dagscope.data.simulated_examples import autoregression


def simulate_calls(
    *,
    days: int = 160,
    intervals: int = 56,
    peak: float = 300.0,
    week: int = 5,
    weekdays: float = 1.0,
    memory: float = 0.7,
    trend: float = 0.0,
    outages: float = 0.0,
    holidays: float = 0.03,
    seed: int = 0,
) -> pd.DataFrame:
    """Poisson counts from 07:00 to 21:00, by date. A share ``holidays`` of the dates is left out.

    ``weekdays`` scales how much the ``week`` working days differ. ``memory`` is the correlation of one day's
    level and tilt with the next's, ``trend`` the growth in the logarithm, ``outages`` their chance a day.
    """
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2024-01-01", periods=3 * days + 14, name="date")
    dates = dates[(dates.day_of_week < week) & (rng.random(len(dates)) >= holidays)][:days]
    time = np.linspace(0, 1, intervals)
    profile = peak * (
        0.15 + 0.75 * np.exp(-(((time - 0.3) / 0.2) ** 2)) + 0.6 * np.exp(-(((time - 0.6) / 0.2) ** 2))
    )
    shapes = np.stack([np.ones(intervals), 2 * time - 1, np.cos(6 * time)])
    departures = (
        weekdays * (rng.normal(0, [0.07, 0.05, 0.03], (7, 3)) @ shapes)[dates.day_of_week]
        + autoregression(rng, (days, 2), memory) * [0.04, 0.03] @ shapes[:2]
        + 0.04 * autoregression(rng, (intervals, days), np.exp(-4 / intervals)).T
        + trend * np.linspace(-0.5, 0.5, days)[:, None]
    )
    for day in np.flatnonzero(rng.random(days) < outages):
        start = rng.random()
        departures[day, (time >= start) & (time < start + rng.uniform(0.1, 1))] -= rng.uniform(0.5, 3)
    times = pd.date_range("07:00", periods=intervals, freq=f"{max(840 // intervals, 1)}min").strftime("%H:%M")
    return pd.DataFrame(rng.poisson(profile * np.exp(departures)), dates, times)
