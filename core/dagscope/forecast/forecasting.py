"""The library's forecasts: the days to come, and the rest of today."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.declared import naming_options
from dagscope.base.errors import InputError
from dagscope.base.findings import Log
from dagscope.base.parallel import Runner
from dagscope.data.calls import Calls
from dagscope.forecast.accuracy import four_weeks
from dagscope.forecast.calibration import COLUMNS
from dagscope.forecast.choices import Event, ForecastChoices, Hours
from dagscope.forecast.corrections import Corrected, corrected
from dagscope.forecast.doubts import doubts
from dagscope.forecast.model.centre import fit_centre
from dagscope.forecast.names import CALENDAR, check_forecaster
from dagscope.forecast.result import Forecast, forecast_from
from dagscope.forecast.slides.days import FEWEST_TRAINING_DAYS, check_preparation, cut_off
from dagscope.forecast.slides.today import COMPLETE, Today, today_by_the_slides, today_in_a_table
from dagscope.forecast.sources import History, calls_of, require_calls, with_today_from
from dagscope.reading.options import ReadOptions
from dagscope.reading.reader import read

MOST_DAYS = 366


@naming_options(ReadOptions)
def forecast_days(
    history: Any,
    days: int = 7,
    holidays: str | None = None,
    *,
    today: Any = None,
    date: str | None = None,
    events: Sequence[Event] = (),
    opening_hours: Sequence[Hours] = (),
    trust_today: bool = False,
    **options: Any,
) -> Forecast:
    """Forecast the calls of every queue on the days after the history's last.

    Parameters
    ----------
    history
        Anything that ``read`` takes: timestamped counts, one row a call, or days by intervals.
    days
        How many calendar days to forecast. An unfinished last day is forecast too, and is not among them.
    holidays
        The country whose public holidays the centre keeps, perhaps with a region: ``"US"``, ``"DE-BY"``.
    today
        Today so far, as a list, pasted text, a frame or a file. By default the history's unfinished last day.
    date
        Today's date, such as ``"2026-12-07"``, where ``today`` has none. By default the next open day.
    events
        Days, past or to come, that the calendar does not explain: each a ``dagscope.forecast.Event``.
    opening_hours
        Corrections to the hours that are inferred: each a ``dagscope.forecast.Hours``.
    trust_today
        Use even those of today's counts that are far larger than any before.

    Returns
    -------
    A forecast, with ``table()``, ``today()``, ``staffing()``, ``accuracy`` and ``notes``.

    Other Parameters
    ----------------
    """
    source, log = History(read(history, **options), options), Log()
    calls = require_calls(source.reading)
    choices = ForecastChoices(
        days=days, holidays=holidays, hours=tuple(opening_hours), events=tuple(events), today_date=date
    )
    choices = completed(choices, today, trust_today, source, calls, log)
    forecast = make_forecast(corrected(calls, choices), choices)
    return replace(forecast, notes=(*_notes(source, log), *forecast.notes))


@naming_options(ReadOptions)
def forecast_today(
    source: Any,
    today: Any = None,
    *,
    observed: int | str | None = None,
    date: str | None = None,
    holidays: str | None = None,
    events: Sequence[Event] = (),
    opening_hours: Sequence[Hours] = (),
    trust_today: bool = False,
    forecaster: str | None = None,
    skip_odd: bool = False,
    lam: float | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Today:
    """Forecast the rest of today, for all queues together.

    Parameters
    ----------
    source
        The days before, as ``read`` takes them. Any table whose columns are in order will do.
    today, date, holidays, events, opening_hours, trust_today
        As for ``forecast_days``, whose ``today()`` has each queue.
    observed
        Use only so many of today's intervals, or those before the one of this name.
    forecaster
        One of ``backtest``'s. By default ``"calendar"`` for calls, and the recommended one for other tables.
    skip_odd, lam, n_jobs, scheduler
        As for ``backtest``. They act on the slides' forecasters alone.

    Returns
    -------
    The ``forecast`` of each remaining interval and their ``total``, with ranges, in the file's units.

    Other Parameters
    ----------------
    """
    history, log, runner = History(read(source, **options), options), Log(), Runner(n_jobs, scheduler)
    calls = calls_of(history.reading)
    check_preparation(options, are_calls=calls is not None)
    if calls is None:
        ahead = today_in_a_table(history, today, observed, skip_odd, runner, log).by(forecaster, lam)
    else:
        first = None if observed is None else calls.intervals[cut_off(calls.intervals, observed)]
        choices = ForecastChoices(
            days=1,
            holidays=holidays,
            hours=tuple(opening_hours),
            events=tuple(events),
            today_date=date,
            forecast_from=first,
        )
        choices = completed(choices, today, trust_today, history, calls, log)
        now = corrected(calls, choices)
        if not now.calls.is_unfinished:
            raise InputError(COMPLETE)
        if check_forecaster(forecaster or CALENDAR) == CALENDAR:
            ahead = today_of(make_forecast(now, choices))
        else:
            transform = history.reading.dataset.transform
            ahead = today_by_the_slides(now, transform, skip_odd, runner).by(forecaster, lam)
    return replace(ahead, notes=tuple(dict.fromkeys([*_notes(history, log), *ahead.notes])))


def completed(
    choices: ForecastChoices, today: Any, trust_today: bool, history: History, calls: Calls, log: Log
) -> ForecastChoices:
    """A program's choices, checked against the data, with ``today`` read into them."""
    if not all(isinstance(one, Hours) for one in choices.hours) or not all(
        isinstance(one, Event) for one in choices.events
    ):
        raise InputError(
            "opening_hours takes a list of Hours, and events one of Event, from dagscope.forecast."
        )
    named: list[Hours | Event] = [*choices.hours, *choices.events]
    calls.select([one.queue for one in named if one.queue is not None])
    if today is not None:
        choices = with_today_from(today, history, calls, choices, log)
    return replace(choices, confirmed=tuple(corrected(calls, choices).queried)) if trust_today else choices


def make_forecast(now: Corrected, choices: ForecastChoices) -> Forecast:
    calls, days = now.calls, choices.days
    if not isinstance(days, int | np.integer) or not 1 <= days <= MOST_DAYS:
        raise InputError(f"days must be a whole number from 1 to {MOST_DAYS}, not {days!r}.")
    if (whole := int(calls.whole_days.sum())) < FEWEST_TRAINING_DAYS:
        raise InputError(f"A forecast needs {FEWEST_TRAINING_DAYS} earlier days, but the data has {whole}.")
    if calls.is_unfinished:
        known = calls.cells.known
    elif choices.forecast_from in calls.intervals:
        known = calls.intervals.index(choices.forecast_from)
    else:
        is_open = np.flatnonzero(calls.is_open[:, calls.whole_days][:, -1].any(axis=0))
        known = int(is_open[len(is_open) // 2])
    forecast = forecast_from(fit_centre(calls, days, choices.holidays, choices.events), days, known)
    return replace(forecast, notes=(*now.notes, *doubts(forecast)))


def today_of(forecast: Forecast, queue: str | None = None) -> Today:
    """The last day from the cut-off on, for one queue or by default for all."""
    calls, (intervals, totals) = forecast.calls, forecast.rest_of_today
    chosen = [calls.queues.index(queue)] if queue in calls.queues else list(range(len(calls.queues)))
    place, names = chosen[0] if len(chosen) == 1 else -1, pd.Index(calls.intervals, name="interval")
    so_far = np.where(calls.is_open[chosen, -1], calls.counts[chosen, -1], 0.0).sum(axis=0)
    yesterday = np.array([len(calls.days) - 2])
    usual = sum(four_weeks(forecast.model.queues[one], yesterday, 1)[0] for one in chosen)
    return Today(
        forecast=pd.DataFrame(intervals[place], names[forecast.cut_off :], COLUMNS),
        total=pd.Series(totals[place, 0], COLUMNS),
        so_far=pd.Series(so_far, names).iloc[: forecast.cut_off],
        usual=pd.Series(usual, names),
        forecaster=CALENDAR,
        recommended=CALENDAR,
        date=None if calls.dates is None else calls.dates[-1],
        notes=forecast.notes,
    )


def _notes(history: History, log: Log) -> tuple[str, ...]:
    return (*history.reading.notes, *(finding.worded() for finding in log.findings()))
