"""The outcome of a back-test: every forecaster's errors on the same days."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, IN_PROCESS, Runner
from dagscope.forecast.calibration import COLUMNS, LEVELS
from dagscope.forecast.names import (
    CALENDAR,
    FORECASTERS,
    ONLY_FOR_CALLS,
    SLIDES_FORECASTERS,
    check_forecaster,
)
from dagscope.forecast.slides.days import (
    FEWEST_TRAINING_DAYS,
    Days,
)
from dagscope.forecast.slides.forecasters import Split, cscs_forecasts, fit_split
from dagscope.forecast.slides.odd_days import oddness
from dagscope.forecast.slides.ranges import Outlook, outlook
from dagscope.methods.cscs.path import checked_lambdas

CURVE_POINTS = 6


@dataclass(frozen=True, eq=False)
class Sweep:
    """Plain CSCS on the test days at each of ``lambdas``, which descend."""

    lambdas: Floats
    forecasts: Floats
    total_errors: Floats
    failure: str


@dataclass(frozen=True, eq=False)
class Backtest:
    """Every forecaster on the days after the first ``train``, from each day's first ``observed`` intervals.

    ``recommended`` is the calendar model for calls, and otherwise ``best_in_training``.
    That and ``cv_lambda`` come from the first ``train`` days alone. ``lam`` is plain CSCS's λ,
    if it was set by hand. ``failures`` gives the reason for each forecaster that has no ``outlooks``.
    """

    days: Days
    train: int
    observed: int
    refit_every: int | None
    skip_odd: bool
    best_in_training: str
    outlooks: dict[str, Outlook]
    failures: dict[str, str]
    splits: tuple[Split, ...]
    lam: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def recommended(self) -> str:
        return CALENDAR if CALENDAR in self.outlooks else self.best_in_training

    @property
    def cv_lambda(self) -> float | None:
        return self.splits[0].lambdas.get("cscs")

    @property
    def forecasters(self) -> list[str]:
        return [key for key in FORECASTERS if key in self.outlooks or key in self.failures]

    @property
    def test_days(self) -> Days:
        return self.days.rows(slice(self.train, None))

    @property
    def intervals(self) -> pd.Index:
        """The names of the intervals that are forecast."""
        return pd.Index(self.days.intervals[self.observed :], name="interval")

    def interval_errors(self, original: bool = False) -> pd.DataFrame:
        """``AE_t``, the mean absolute error at each interval: transformed, or in the file's units."""
        actual = self._actual(original)
        errors = {
            key: np.abs((one.intervals[..., 0] if original else one.transformed) - actual).mean(axis=0)
            for key, one in self.outlooks.items()
        }
        return pd.DataFrame(errors, index=self.intervals)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row a forecaster, NaN where it failed. Coverage is the share of outcomes inside the range."""
        errors, actual = self.interval_errors(), self._actual(original=True)
        rows = {
            key: {
                "total_error": errors[key].sum(),
                # A tie in all but rounding, as at an interval that never varies, is no win.
                "wins_over_sample": (errors[key] < errors["sample"] * (1 - 1e-9) - 1e-300).sum(),
                "total_error_original": np.abs(one.intervals[..., 0] - actual).mean(axis=0).sum(),
                "remaining_total_error": np.abs(one.totals[:, 0] - actual.sum(axis=1)).mean(),
                **{f"coverage_{level}": _coverage(one.intervals, actual, level) for level in LEVELS},
                **{f"total_coverage_{lv}": _coverage(one.totals, actual.sum(axis=1), lv) for lv in LEVELS},
            }
            for key, one in self.outlooks.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").reindex(
            pd.Index(self.forecasters, name="forecaster")
        )

    @property
    def total_error(self) -> dict[str, float]:
        """The sum of ``AE_t`` over the intervals, on the transformed scale."""
        return self.summary["total_error"].dropna().to_dict()

    @property
    def wins_over_sample(self) -> dict[str, int]:
        """At how many intervals ``AE_t`` is below the sample covariance's."""
        return self.summary["wins_over_sample"].dropna().astype(int).to_dict()

    @cached_property
    def odd_days(self) -> pd.DataFrame:
        """The odd days and their ``distance``, where 1 is usual. Training days are judged on their own."""
        distances, odd = oddness(self.days)
        distances[: self.train], odd[: self.train] = oddness(self.days.rows(slice(self.train)))
        table = {"distance": distances, "training": np.arange(len(self.days)) < self.train}
        return pd.DataFrame(table, index=self.days.labels)[odd]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The sheets of a workbook."""
        tables = {"Interval errors": self.interval_errors(), "Summary": self.summary}
        if self.days.transform != "none":
            tables["Interval errors, original units"] = self.interval_errors(original=True)
        return {name: table.reset_index() for name, table in tables.items()}

    def outlook(self, forecaster: str | None = None) -> Outlook:
        key = check_forecaster(forecaster or self.recommended)
        if key not in self.outlooks:
            raise InputError(self.failures.get(key, ONLY_FOR_CALLS))
        return self.outlooks[key]

    def day(self, position: int, forecaster: str | None = None) -> pd.DataFrame:
        """One test day, counted from 0: ``actual``, the forecast and its ranges, in the file's units."""
        table = pd.DataFrame(self.outlook(forecaster).intervals[position], self.intervals, COLUMNS)
        table = table.reindex(pd.Index(self.days.intervals, name="interval"))
        table.insert(0, "actual", self.days.original(self.test_days.values[position]))
        return table

    def sweep(self, lambdas: ArrayLike | None = None, runner: Runner = DEFAULT_RUNNER) -> Sweep:
        """The error against λ: by default from an empty graph to a fifth of the cross-validated λ."""
        if lambdas is None:
            lambdas = np.geomspace(2, min(self.cv_lambda or 1, 1) / 5, 30)
        grid = checked_lambdas(lambdas)
        parts = []
        for done, split in enumerate(self.splits):
            runner.report(done / len(self.splits), "Forecasting at each λ")
            parts.append(cscs_forecasts(split, grid, replace(runner, progress=None)))
        forecasts = np.concatenate([part for part, _ in parts], axis=1)
        errors = np.abs(forecasts - self._actual(original=False)).mean(axis=1).sum(axis=1)
        return Sweep(grid, forecasts, errors, max(failure for _, failure in parts))

    def at(self, lam: float | None, sweep: Sweep | None = None) -> "Backtest":
        """With plain CSCS at ``lam``. Nothing is fitted if ``sweep`` has that λ."""
        if lam is None or "cscs" not in self.outlooks:
            return self
        if sweep is None or lam not in sweep.lambdas:
            sweep = self.sweep([lam])
        forecasts = sweep.forecasts[np.abs(sweep.lambdas - lam).argmin()]
        if np.isnan(forecasts).any():
            others = {key: one for key, one in self.outlooks.items() if key != "cscs"}
            chosen = "blend" if self.best_in_training == "cscs" else self.best_in_training
            failures = self.failures | {"cscs": sweep.failure}
            return replace(self, lam=lam, outlooks=others, failures=failures, best_in_training=chosen)
        parts = []
        for split in self.splits:
            own = forecasts[split.training - self.train : len(split.days) - self.train]
            parts.append(outlook(split, np.vstack([split.forecasts["cscs"][: split.training], own])))
        return replace(self, lam=lam, outlooks=self.outlooks | {"cscs": Outlook.joined(parts)})

    def error_by_training_days(self, runner: Runner = DEFAULT_RUNNER) -> pd.DataFrame:
        """Total errors on the same test days, by a fixed split, from ever more of the days before them."""
        fewest = max(FEWEST_TRAINING_DAYS, self.train // 8)
        sizes = np.unique(np.linspace(fewest, self.train, CURVE_POINTS).round().astype(int)).tolist()
        shared = (self.days, self.train, self.observed, self.skip_odd)
        seconds = len(sizes) * seconds_to_fit(self.days)
        rows = runner.map(_errors_from, shared, sizes, activity="Training on fewer days", seconds=seconds)
        return pd.DataFrame(
            rows, index=pd.Index(sizes, name="training_days"), columns=list(SLIDES_FORECASTERS)
        )

    def _actual(self, original: bool) -> Floats:
        actual = self.days.values[self.train :, self.observed :]
        return self.days.original(actual) if original else actual


def _errors_from(shared: tuple[Days, int, int, bool], size: int) -> dict[str, float]:
    days, train, observed, skip_odd = shared
    try:
        split = fit_split(days.rows(slice(train - size, None)), size, observed, skip_odd, IN_PROCESS)
    except InputError:
        return {}
    actual = days.values[train:, observed:]
    return {key: np.abs(one[size:] - actual).mean(axis=0).sum() for key, one in split.forecasts.items()}


def seconds_to_fit(days: Days) -> float:
    """A guess at the time of one fit."""
    return 0.03 + 0.1 * (len(days.intervals) / 100) ** 2.5


def _coverage(ranges: Floats, actual: Floats, level: int) -> float:
    low, slack = COLUMNS.index(f"low_{level}"), 1e-9 * np.abs(actual)
    return float(((ranges[..., low] - slack <= actual) & (actual <= ranges[..., low + 1] + slack)).mean())
