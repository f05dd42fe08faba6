"""A back-test in plain words, the same on the command line and in the dashboard."""

import numpy as np
import pandas as pd

from dagscope.data.findings import counted
from dagscope.data.transforms import TRANSFORMS
from dagscope.forecast.backtesting import Backtest
from dagscope.forecast.days import Days
from dagscope.forecast.names import FORECASTERS


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def units(days: Days) -> str:
    return "counts" if days.are_counts() else "original units"


def setup(tested: Backtest) -> str:
    training = f"Trained on the first {tested.train:,} days"
    if tested.skip_odd:
        training += f", less {counted(int((~tested.splits[0].kept).sum()), 'odd day')}"
    if tested.refit_every:
        training += f", refitted every {counted(tested.refit_every, 'day').removeprefix('1 ')},"
    transform = tested.days.transform
    return (
        f"{training} and tested on the other {len(tested.test_days):,}. Each day is known for "
        f"{counted(tested.observed, 'interval')}, and forecast for {len(tested.intervals):,}, from "
        f"“{tested.intervals[0]}”. The total error adds up the intervals' mean absolute errors"
        + ("." if transform == "none" else f", on the scale of {TRANSFORMS[transform].label}.")
    )


def summary_table(tested: Backtest) -> pd.DataFrame:
    headings = {
        "total_error": "Total error",
        "total_error_original": f"In {units(tested.days)}",
        "remaining_total_error": "Error of the sum",
        "wins_over_sample": "Wins over sample",
        "coverage_80": "In 80% range",
        "coverage_95": "In 95% range",
    }
    if tested.days.transform == "none":
        del headings["total_error_original"]
    table = tested.summary[list(headings)].rename(columns=headings)
    table.insert(0, "Forecaster", [label(tested, key) for key in table.index])
    return table


def label(tested: Backtest, key: str) -> str:
    chosen = f" at λ = {tested.lam:.3g}" if key == "cscs" and tested.lam is not None else ""
    return FORECASTERS[key].label + chosen


def verdict(tested: Backtest) -> str:
    return f"The training days recommend {FORECASTERS[tested.recommended].label}. " + against_mean(
        tested, tested.recommended
    )


def against_mean(tested: Backtest, key: str) -> str:
    """Whether a forecaster beat the mean profile on the test days, and whether that could be luck."""
    if key == "mean":
        return "No forecaster gains by knowing the day so far, or the days before it."
    actual = tested.test_days.values[:, tested.observed :]
    own, plain = (np.abs(tested.outlook(one).transformed - actual).sum(axis=1) for one in (key, "mean"))
    gains = plain - own
    if gains.mean() <= 0:
        return "On the test days it did no better than the mean profile, the plain average day."
    sure = len(gains) >= 5 and gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains))
    return (
        f"Its error is {gains.sum() / plain.sum():.1%} below that of the mean profile, the plain average day, and "
        f"it was the closer on {(gains > 0).sum():,} of {counted(len(gains), 'test day')}."
        + ("" if sure else " That lead could be chance.")
    )
