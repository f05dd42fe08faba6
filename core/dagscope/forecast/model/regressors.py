"""The calendar's effects on ordinary days: the time of month and year, and the days around a day off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.forecast.model.season import season_of
from dagscope.forecast.model.special_days import Effects

#: Each effect on the logarithm of a day's calls, before any data: its mean and its deviation.
MONTH_WAVE, MONTH_EDGE = (0.0, 0.03), (0.0, 0.06)
FIRST_DAY_BACK, SECOND_DAY_BACK, EVE, BRIDGE = (0.1, 0.1), (0.03, 0.05), (-0.03, 0.1), (-0.1, 0.2)
#: From 22 December to 2 January: anywhere, and as a share of ``Effects.leave``.
YEARS_END, ON_LEAVE = (0.0, 0.1), (0.2, 0.15)
#: At that time each working day also swings by about this much.
YEARS_END_SWING = 0.2
#: The share of each part of the earlier years' ``Season`` that comes again. A sudden change is expected
#: again only as far as such changes have come again so far.
GRADUAL_KEPT, SUDDEN_KEPT = (0.5, 0.25), (0.0, 0.25)


@dataclass(frozen=True)
class Regressors:
    """``design`` is days x effects, and ``priors`` effects x 2. The first ``monthly`` are the month's."""

    design: Floats
    priors: Floats
    monthly: int
    #: For each day, the variance that the year's end adds, and the earlier years' whole effect.
    unsettled: Floats
    season: Floats

    def doubts_of_season(self, origins: Ints, targets: Ints) -> Floats:
        """The earlier years' change may come again in full, or not at all."""
        return (GRADUAL_KEPT[0] * (self.season[targets] - self.season[origins])) ** 2


def no_regressors(days: int) -> Regressors:
    return Regressors(np.zeros((days, 0)), np.zeros((0, 2)), 0, np.zeros(days), np.zeros(days))


def calendar_regressors(dates: pd.DatetimeIndex, effects: Effects, foreseen: Bools) -> Regressors:
    """Only a ``foreseen`` day off, such as a holiday, can act on the days before it."""
    day, length = dates.day.to_numpy(), dates.days_in_month.to_numpy()
    working = ~effects.off & ~effects.quiet
    angle = 2 * np.pi * (day - 1) / length
    of_month = np.cumsum(working.astype(int))
    of_month -= np.append(0, of_month)[np.maximum(np.arange(len(day)) - day + 1, 0)]
    in_view = np.arange(len(day)) >= day - 1
    monthly = [(wave(turns * angle), MONTH_WAVE) for turns in (1, 2) for wave in (np.sin, np.cos)]
    monthly += [
        (working * in_view * 0.5 ** np.maximum(of_month - 1, 0), MONTH_EDGE),
        (0.5 ** (length - day), MONTH_EDGE),
    ]

    first_back, second_back = np.zeros(len(day)), np.zeros(len(day))
    workdays = np.flatnonzero(working)
    first_back[workdays] = np.diff(np.cumsum(effects.off)[workdays], prepend=0) > 0
    second_back[workdays[1:]] = first_back[workdays[:-1]]
    after_off, before_off = _shifted(effects.off, 1), _shifted(effects.off & foreseen, -1)
    bridge = (after_off & _shifted(effects.quiet, -1)) | (before_off & _shifted(effects.quiet, 1))
    years_end = (((dates.month == 12) & (day >= 22)) | ((dates.month == 1) & (day <= 2))) & ~effects.quiet
    in_between, season = years_end & (effects.variances == 0), season_of(effects.plain)
    columns = [
        *monthly,
        (first_back, FIRST_DAY_BACK),
        (second_back, SECOND_DAY_BACK),
        (working & before_off, EVE),
        (working & bridge, BRIDGE),
        (season.gradual, GRADUAL_KEPT),
        (season.sudden, SUDDEN_KEPT),
        (in_between, YEARS_END),
        (in_between * effects.leave, ON_LEAVE),
    ]
    design = np.column_stack([column for column, _ in columns]).astype(float)
    return Regressors(
        design,
        np.array([prior for _, prior in columns]),
        len(monthly),
        YEARS_END_SWING**2 * years_end,
        season.gradual + season.sudden,
    )


def _shifted(marked: Bools, days: int) -> Bools:
    """Whether the day so many days earlier is marked."""
    return np.pad(marked, 1)[1 - days : len(marked) + 1 - days]
