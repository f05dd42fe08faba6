"""A back-test in plain words, the same on the command line and in the dashboard."""

import numpy as np
import pandas as pd

from dagscope.base.wording import counted
from dagscope.data.transforms import TRANSFORMS
from dagscope.forecast.names import CALENDAR, FORECASTERS
from dagscope.forecast.slides.comparison import Backtest
from dagscope.forecast.slides.days import Days


def significant(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def units_of(days: Days) -> str:
    return "counts" if days.are_counts() else "original units"


def backtest_setup(tested: Backtest) -> str:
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


def backtest_table(tested: Backtest) -> pd.DataFrame:
    """The summary as text, by key, the least error first."""
    headings = {
        "total_error": "Total error",
        "total_error_original": f"In {units_of(tested.days)}",
        "remaining_total_error": "Error of the sum",
        "wins_over_sample": "Wins over sample",
        "coverage_80": "In 80% range",
        "coverage_95": "In 95% range",
    }
    if tested.days.transform == "none":
        del headings["total_error_original"]
    summary = tested.summary.sort_values("total_error")
    table = pd.DataFrame({heading: _column(summary[name]) for name, heading in headings.items()})
    table.insert(0, "Forecaster", [label(tested, key) for key in table.index])
    return table


def _column(values: pd.Series) -> pd.Series:
    """One number of decimals for all, so that they line up."""
    usual = values.median()
    if "coverage" in str(values.name):
        form = ".0%"
    elif values.name == "wins_over_sample":
        form = ".0f"
    else:
        form = f",.{max(0, 3 - int(np.floor(np.log10(usual))))}f" if 1e-4 < usual < 1e12 else ".4g"
    return values.map(lambda value: "failed" if np.isnan(value) else format(value, form))


def label(tested: Backtest, key: str) -> str:
    chosen = f" at λ = {tested.lam:.3g}" if key == "cscs" and tested.lam is not None else ""
    return FORECASTERS[key].label + chosen


def backtest_verdict(tested: Backtest) -> str:
    chosen = f"The training days recommend {FORECASTERS[tested.recommended].label}."
    if tested.recommended == CALENDAR:
        chosen = "Calls are forecast by the calendar model."
    return f"{chosen} {against_mean(tested, tested.recommended)}"


def against_mean(tested: Backtest, key: str) -> str:
    """Whether a forecaster beat the mean profile on the test days, and whether that could be luck."""
    if key == "mean":
        return "No forecaster gains by knowing the day so far, or the days before it."
    actual = tested.test_days.values[:, tested.observed :]
    own, plain = (np.abs(tested.outlook(one).transformed - actual).sum(axis=1) for one in (key, "mean"))
    gains = plain - own
    if gains.mean() <= 0:
        return "On the test days it did no better than the mean profile."
    sure = len(gains) >= 5 and gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains))
    return (
        f"Its error is {gains.sum() / plain.sum():.1%} below the mean profile's, which ignores weekdays, "
        f"and lower on {(gains > 0).sum():,} of {counted(len(gains), 'test day')}."
        + ("" if sure else " That lead could be chance.")
    )
