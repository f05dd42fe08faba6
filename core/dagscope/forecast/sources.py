"""From what the reader gives to what a forecast takes: calls, today's counts and a roster."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Log, Remedy
from dagscope.base.wording import listing
from dagscope.data.calls import TOTAL, Calls
from dagscope.data.transforms import TRANSFORMS
from dagscope.forecast.choices import Count, ForecastChoices, Shift
from dagscope.forecast.corrections import today_position, with_hours
from dagscope.reading.calls.given import (
    Given,
    Regrid,
    added_by_clock,
    averaged_by_clock,
    last_day,
    read_given,
)
from dagscope.reading.calls.tables import calls_from_days, next_working_day
from dagscope.reading.options import NO_COLUMN, ReadOptions
from dagscope.reading.parsing.dates import has_times
from dagscope.reading.reader import Reading

#: A transform and its inverse leave a count this far from whole, at most.
ROUND_TRIP_DECIMALS = 6


@dataclass(frozen=True)
class History:
    """A reading, and the options with which the files that go with it are read."""

    reading: Reading
    options: dict[str, Any]

    def read(
        self, source: Any, intervals: tuple[str, ...], log: Log, regrid: Regrid = added_by_clock
    ) -> Given:
        return read_given(
            source, intervals, {"day_first": self.reading.day_first} | self.options, log, regrid
        )


def calls_of(reading: Reading) -> Calls | None:
    """The calls that were read, or that a ready-made data set holds. None if the data is something else."""
    if reading.calls is not None or reading.files:
        return reading.calls
    dataset = reading.dataset.with_constants()
    frames = {
        name: pd.DataFrame(
            TRANSFORMS[dataset.transform].inverse(dataset.blocks[e]).round(ROUND_TRIP_DECIMALS),
            dataset.row_labels[e] if dataset.row_labels else None,
            list(dataset.variables),
        )
        for e, name in enumerate(dataset.domains)
    }
    return calls_from_days(frames, ReadOptions(), Log())


def require_calls(reading: Reading) -> Calls:
    if (calls := calls_of(reading)) is None:
        raise why_not_calls(reading)
    return calls


def why_not_calls(reading: Reading) -> DataError:
    """It says how far the reader came: to no dates, to dates alone, or to their times too."""
    dataset, dated = reading.dataset, listing(reading.plan.named("time"))
    refusal = f"This is not a table of calls: its numbers are in {listing(dataset.variables, 4)}."
    is_timed = dated and dataset.row_labels and has_times(dataset.row_labels[0])
    if is_timed and reading.plan.layout == "long":
        return DataError(
            f"{refusal} Each of those has rows of its own, by {listing(reading.plan.named('names'))}. "
            "Give each a column, or keep only the rows of the calls offered."
        )
    if is_timed:
        return DataError(
            f"{refusal} The times are in {dated}, but no name says which column counts the calls, or that "
            "each row is one.",
            Remedy("name the column of counts", count=...),
            Remedy("count each row as a call", count=NO_COLUMN),
        )
    lacking = (
        f"The dates are in {dated}, but no column could be read as times of day, such as 08:30."
        if dated
        else "No column could be read as dates, such as 2026-01-31 08:30."
    )
    return DataError(
        f"{refusal} {lacking} A forecast needs calls by date and time of day: a row for each interval or "
        "call, or a row for each day with a column for each interval."
    )


def may_be_days(reading: Reading) -> bool:
    """Whether a table that is not of calls could still have a row for each day, and a column an interval."""
    labels = reading.dataset.row_labels[0] if reading.dataset.row_labels else None
    shares_dates = isinstance(labels, pd.DatetimeIndex) and 2 * labels.normalize().nunique() <= len(labels)
    return len(reading.dataset.variables) > 1 and not shares_dates


def with_today_from(
    source: Any, history: History, calls: Calls, choices: ForecastChoices, log: Log
) -> ForecastChoices:
    """The choices with today's counts as ``source`` gives them.

    Counts that name no queue are the chosen queue's, or else all together's. Other queues keep theirs.
    """
    given = last_day(history.read(source, calls.intervals, log), log)
    if (given.values < 0).any() or np.isinf(given.values).any():
        raise InputError("Today's counts cannot be negative or infinite.")
    date = choices.today_date if given.dates is None or calls.dates is None else f"{given.dates[0]:%Y-%m-%d}"
    calls = with_hours(calls, choices.hours)
    reached = np.flatnonzero(np.isfinite(given.values).any(axis=(0, 1)))[-1] + 1
    if date is None and calls.dates is not None and calls.is_unfinished and reached < calls.cells.known / 2:
        # Counts that stop far short of the history's own last day belong to a later one.
        date = f"{next_working_day(calls.dates[calls.is_open.any(axis=(0, 2))]):%Y-%m-%d}"
        log.add(f"Today's counts have no date, and are taken to be of {date}.")
    day, counts = today_position(calls, date), []
    weekday = 0 if calls.weekdays is None else (calls.weekdays[0] + day) % 7
    for name, values in _by_queue(given, calls, choices.queue, log).items():
        week = calls.cells.week if name == TOTAL else calls.select([name]).cells.week
        row = _placed(values[0], np.any(week[:, weekday], axis=0)) if given.in_order else values[0]
        filled = np.flatnonzero(np.isfinite(row))
        counts += [Count(name, calls.intervals[at], float(row[at])) for at in filled]
        if given.in_order:
            first, last = (calls.intervals[at] for at in filled[[0, -1]])
            log.add(f"Today's counts were read in order, from “{first}” to “{last}”.")
    named = {count.queue for count in counts}
    if TOTAL not in named and date == choices.today_date:
        counts += [count for count in choices.today if count.queue not in (*named, TOTAL)]
    return replace(choices, today=tuple(counts), today_date=date)


def roster_from(source: Any, history: History, calls: Calls, queue: str | None = None) -> tuple[Shift, ...]:
    """The agents rostered, from a file laid out as counts are. Without a column of queues, ``queue``'s."""
    history = replace(history, options=history.options | {"count": None})
    given = history.read(source, calls.intervals, Log(), averaged_by_clock)
    if given.dates is None or (given.values < 0).any() or np.isinf(given.values).any():
        raise InputError(
            "A roster needs a date, a time of day and a number of agents, 0 or more, in each row."
        )
    by_queue = _by_queue(given, calls, queue, Log())
    if TOTAL in by_queue and TOTAL not in calls.queues:
        raise InputError(f"The roster must say whose agents it counts: {listing(calls.queues)}.")
    dates = given.dates.strftime("%Y-%m-%d")
    return tuple(
        Shift(name, dates[day], calls.intervals[at], float(agents[day, at]))
        for name, agents in by_queue.items()
        for day, at in np.argwhere(np.isfinite(agents))
    )


def _by_queue(given: Given, calls: Calls, chosen: str | None, log: Log) -> dict[str, Floats]:
    """The given days x intervals under the history's names of queues, or under ``TOTAL``."""
    names = {name.casefold(): name for name in calls.queues}
    pairs = list(zip(given.queues or (), given.values, strict=False))
    if known := {names[name.casefold()]: values for name, values in pairs if name.casefold() in names}:
        if others := [name for name, _ in pairs if name.casefold() not in names]:
            log.add(f"Left out, as not among the history's queues: {listing(others)}.")
        return known
    if len(pairs) > 1 and len(calls.queues) > 1:
        raise InputError(
            f"The queues {listing(given.queues or ())} are not the history's: {listing(calls.queues)}."
        )
    summed = np.where(np.isfinite(given.values).any(axis=0), np.nansum(given.values, axis=0), np.nan)
    if len(calls.queues) == 1:
        return {calls.queues[0]: summed}
    return {chosen if chosen is not None and chosen in calls.queues else TOTAL: summed}


def _placed(values: Floats, is_open: Bools) -> Floats:
    """Counts in order are of the open intervals, unless they have zeros or blanks for the closed ones."""
    count = int(np.flatnonzero(np.isfinite(values))[-1]) + 1
    if not (values[~is_open] > 0).any() or count > is_open.sum():
        return values
    row = np.full(len(values), np.nan)
    row[np.flatnonzero(is_open)[:count]] = values[:count]
    return row
