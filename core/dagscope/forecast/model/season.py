"""The earlier years' ups and downs, which may come again."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats

FORTNIGHT, HALF_YEAR, YEAR = 15, 183, 364
#: A step is a change of at least this size between the means of so many working days on either side.
LEAST_STEP, DAYS_AROUND_STEP = 0.25, 5
#: It is also this many times the spread of those days, which a slope cannot be.
STEP_SPREADS = 4.5


class Season(NamedTuple):
    """The earlier years' effect on the logarithm of each day's calls, in two parts."""

    gradual: Floats
    #: What came in steps, as a campaign or an outage does.
    sudden: Floats


def season_of(plain: Floats) -> Season:
    """``plain`` is the logarithm of each ordinary working day's level, and NaN on the other days."""
    if len(plain) <= YEAR:
        return Season(np.zeros(len(plain)), np.zeros(len(plain)))
    gradual = _of_earlier_years(plain - _steps_so_far(plain))
    return Season(gradual, _of_earlier_years(plain) - gradual)


def _of_earlier_years(plain: Floats) -> Floats:
    departures = _departures(plain)
    years = [departures.shift(back) for back in range(YEAR, len(plain), YEAR)]
    # Beside a year without a season, two years count only as far as they agree.
    agreed = np.nanmedian([np.zeros(len(plain)), *years], axis=0)
    return np.where(np.arange(len(plain)) < 2 * YEAR, years[0].fillna(0.0), agreed)


def _departures(plain: Floats) -> pd.Series:
    """A fortnight's level less that of the half year around it.

    Medians follow a launch, growth or a lasting change alike, so none of those is taken for a season.
    """
    near = pd.Series(plain).rolling(FORTNIGHT, 1, center=True).median()
    # Before its first day the history is taken to have been as it began.
    extended = near.reindex(range(-HALF_YEAR, len(near))).bfill()
    return near - extended.rolling(HALF_YEAR, 1, center=True).median().loc[0:]


def _steps_so_far(plain: Floats) -> Floats:
    """For each day, the sum of the steps up to it."""
    working = pd.Series(plain).dropna()
    window = working.rolling(DAYS_AROUND_STEP)
    means, variances = window.mean(), window.var()
    # A window ends on its day, so these are the one that begins on it and the one that ends before it.
    after, before = 1 - DAYS_AROUND_STEP, 1
    change = means.shift(after) - means.shift(before)
    spread = np.sqrt((variances.shift(after) + variances.shift(before)) / 2)
    is_step = change.abs() > np.maximum(LEAST_STEP, STEP_SPREADS * spread)
    return change[is_step].reindex(range(len(plain)), fill_value=0.0).cumsum().to_numpy()
