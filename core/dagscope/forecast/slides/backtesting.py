"""Back-tests: forecast days that are over as if they were not, and measure the errors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dagscope.base.declared import naming_options
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, IN_PROCESS, Runner
from dagscope.data.transforms import TRANSFORMS
from dagscope.forecast.choices import Event
from dagscope.forecast.model.centre import fit_centre
from dagscope.forecast.names import (
    CALENDAR,
    SLIDES_FORECASTERS,
)
from dagscope.forecast.slides.comparison import Backtest, seconds_to_fit
from dagscope.forecast.slides.days import (
    Days,
    check_preparation,
    cut_off,
    days_of,
    days_of_calls,
    training_days,
)
from dagscope.forecast.slides.forecasters import Split, fit_split
from dagscope.forecast.slides.ranges import Outlook, outlook
from dagscope.forecast.sources import calls_of
from dagscope.forecast.trials import FIRST_ORIGIN, added, rest_of_day
from dagscope.reading.options import ReadOptions
from dagscope.reading.reader import read

REFIT_EVERY, MOST_DEFAULT_REFITS = 5, 20


@naming_options(ReadOptions)
def backtest(
    source: Any,
    *,
    train: int | None = None,
    observed: int | str | None = None,
    rolling: bool = False,
    refit_every: int | None = None,
    skip_odd: bool = False,
    lam: float | None = None,
    holidays: str | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Backtest:
    """Forecast the rest of each test day by every forecaster, and measure the errors as the slides do.

    Parameters
    ----------
    source
        Calls, whose queues are added up, or any table of days by intervals, as ``read`` takes them.
    train
        How many of the first days to train on. By default four fifths.
    observed
        How many intervals are known, or the name of the first one to forecast. By default half.
    rolling, refit_every
        Refit on all earlier days as the test days pass, and after how many of them.
    skip_odd
        Leave odd days out of training.
    lam
        Plain CSCS's λ. By default it is cross-validated.
    holidays
        The country whose holidays the calendar model is told of, as for ``forecast_days``.
    n_jobs, scheduler
        The worker processes, or a Dask scheduler's address.

    Other Parameters
    ----------------
    """
    reading = read(source, **options)
    calls, runner = calls_of(reading), Runner(n_jobs, scheduler)
    check_preparation(options, are_calls=calls is not None)
    days = days_of(reading.dataset) if calls is None else days_of_calls(calls, reading.dataset.transform)
    tested = run_backtest(days, train, observed, rolling, refit_every, skip_odd, runner, holidays)
    return replace(tested, notes=reading.notes + tested.notes).at(lam)


def run_backtest(
    days: Days,
    train: int | None = None,
    observed: int | str | None = None,
    rolling: bool = False,
    refit_every: int | None = None,
    skip_odd: bool = False,
    runner: Runner = DEFAULT_RUNNER,
    holidays: str | None = None,
    events: Sequence[Event] = (),
) -> Backtest:
    train, observed = training_days(days, train), cut_off(days.intervals, observed)
    if refit_every is None and rolling:
        refit_every = max(REFIT_EVERY, -(-(len(days) - train) // MOST_DEFAULT_REFITS))
    if refit_every is None:
        parts = [_stretch((days, observed, skip_odd), range(train, len(days)), runner)]
    elif isinstance(refit_every, int | np.integer) and refit_every > 0:
        spans = [range(at, min(at + refit_every, len(days))) for at in range(train, len(days), refit_every)]
        shared, seconds = (days, observed, skip_odd), len(spans) * seconds_to_fit(days)
        parts = runner.map(_stretch, shared, spans, activity="Rolling the origin", seconds=seconds)
    else:
        raise InputError(f"refit_every must be a whole number of days, 1 or more, not {refit_every!r}.")
    splits, outlooks, picks = zip(*parts, strict=True)
    failures = {key: reason for split in reversed(splits) for key, reason in split.failures.items()}
    joined = {
        key: Outlook.joined([one[key] for one in outlooks])
        for key in SLIDES_FORECASTERS
        if key not in failures
    }
    best = "blend" if picks[0] in failures else picks[0]
    if days.calls is not None:
        joined = {CALENDAR: _by_the_calendar(days, train, observed, holidays, events)} | joined
    return Backtest(
        days, train, observed, refit_every, skip_odd, best, joined, failures, splits, notes=days.notes
    )


def _by_the_calendar(
    days: Days, train: int, observed: int, holidays: str | None, events: Sequence[Event]
) -> Outlook:
    """The calendar model goes on learning from each test day once it is over."""
    assert days.calls is not None
    tested = np.flatnonzero(days.calls.whole_days)[train:]
    model = fit_centre(days.calls, 0, holidays, events, training=int(tested[0]))
    origins = np.arange(min(FIRST_ORIGIN, tested[0] - 1), tested[-1])
    trials, rows = added(rest_of_day(model, origins, observed)), tested - 1 - origins[0]
    # A missing cell has no outcome to be judged by, so every queue's forecast of it is its stand-in.
    missing = (days.calls.filled * np.isnan(days.calls.counts)).sum(axis=0)[tested, observed:]
    intervals = trials.ranges()[rows] + missing[..., None]
    totals = trials.summed().ranges()[rows, 0] + missing.sum(axis=1, keepdims=True)
    return Outlook(TRANSFORMS[days.transform].forward(intervals[..., 0]), intervals, totals)


def _stretch(
    shared: tuple[Days, int, bool], span: range, runner: Runner = IN_PROCESS
) -> tuple[Split, dict[str, Outlook], str]:
    """Fit on the days before ``span``, and forecast those in it."""
    days, observed, skip_odd = shared
    split = fit_split(days.rows(slice(span.stop)), span.start, observed, skip_odd, runner)
    outlooks = {key: outlook(split, forecasts) for key, forecasts in split.forecasts.items()}
    # Only CSCS is asked about again, and a rolling back-test keeps many splits.
    light = replace(split, forecasts={key: one for key, one in split.forecasts.items() if key == "cscs"})
    return light, outlooks, split.recommended
