"""What rows and tables of calls share: the hours and width asked for, and telling the user what was found."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted, listing
from dagscope.data.calls import Calls
from dagscope.data.cell_states import State
from dagscope.reading import vocabulary
from dagscope.reading.calls.hours import DAY, hours_mask, week_text
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.dates import clock_name

#: Queues x days x intervals: 200 queues for three years in quarters of an hour.
MOST_CELLS = 25_000_000
#: Past this share of the open intervals, missing counts are a warning.
MANY_MISSING = 0.05
#: Calls do not rise from one interval to the next more often than this without ever falling.
RISES_BY_CHANCE = 100
NEEDS_CLOCK = "Hours and intervals need times of day, and the columns are not named by them."


def day_list(days: pd.Index, most: int = 4) -> str:
    shown = [f"{day:%Y-%m-%d}" if isinstance(day, pd.Timestamp) else f"day {day}" for day in days[:most]]
    return ", ".join(shown) + (f" and {len(days) - most:,} more" if len(days) > most else "")


def totals_among(queues: Collection[str], log: Log) -> list[str]:
    """The names that stand for a sum of the other queues, such as “Total” or “Berlin / Total”."""
    totals = [name for name in queues if any(part in vocabulary.SUMMARY for part in name.split(" / "))]
    if not totals or len(totals) == len(queues):
        return []
    log.add(f"Set aside as a sum of the other queues: {listing(totals)}.")
    return totals


def within_hours(calls: Calls, hours: str | None) -> Calls:
    if not hours:
        return calls
    if calls.starts is None:
        raise DataError(NEEDS_CLOCK)
    if not (kept := hours_mask(calls.starts, str(hours))).any():
        raise DataError(f"No interval starts within {hours}.")
    return calls.keep_intervals(np.flatnonzero(kept))


def without_days_to_come(calls: Calls, source: str, log: Log) -> Calls:
    """A sheet laid out to the month's end finishes in idle days. Those that are closed anyway may stay."""
    heard = np.flatnonzero((calls.written > 0).any(axis=(0, 2)))
    if not len(heard):
        raise DataError(f"{source} has no count above 0.")
    last = int(heard[-1])
    if last == len(calls.days) - 1:
        return calls
    cut = calls.until(last, None)
    closed_anyway = calls.weekdays is not None and not cut.cells.week[:, calls.weekdays[last + 1 :]].any()
    if closed_anyway and not cut.is_unfinished:
        return calls
    log.add(f"Set aside as days still to come, with no counts: {day_list(calls.days[last + 1 :])}.")
    return cut


def finished(calls: Calls, options: ReadOptions, log: Log) -> Calls:
    if options.missing == "zero":
        calls = _blanks_as_zeros(calls, log)
    if options.interval and options.interval != calls.minutes:
        calls = widened(calls, options.interval)
        log.add(f"The counts were added up into {options.interval}-minute intervals.")
    if not calls.whole_days.any():
        raise DataError("The counts do not hold one whole day.")
    steps = np.diff(calls.written)
    if not (steps < 0).any() and (steps > 0).sum() > RISES_BY_CHANCE:
        log.add(
            "The counts never fall within a day, as running totals do. Each was taken as its interval's own "
            "calls: if they are totals, subtract from each the one before.",
            rank=Rank.WARNING,
        )
    _describe(calls, log)
    return calls


def widened(calls: Calls, interval: int) -> Calls:
    if calls.starts is None:
        raise DataError(NEEDS_CLOCK)
    step = calls.minutes or interval
    if interval % step:
        raise DataError(
            f"The data comes in {step}-minute intervals, so the width must be a multiple of {step}."
        )
    # Hours start on the hour. A width that does not fit into an hour starts with the day's first interval.
    origin = calls.starts[0] % step if 60 % interval == 0 else calls.starts[0]
    wide = (calls.starts - origin) % DAY // interval
    firsts = np.flatnonzero(np.diff(wide, prepend=-1))
    written, handling = calls.added_up(lambda cube: np.add.reduceat(cube, firsts, axis=2))
    starts = (origin + wide[firsts] * interval) % DAY
    known = int((np.append(firsts[1:], len(wide)) <= calls.cells.known).sum())
    names = tuple(map(clock_name, starts.tolist()))
    return replace(calls, intervals=names, written=written, starts=starts, handling=handling, cut_off=known)


def _blanks_as_zeros(calls: Calls, log: Log) -> Calls:
    written, missing = calls.written.copy(), calls.cells.states == State.MISSING
    written[missing] = 0
    if missing.any():
        log.add(f"Counted as 0: {counted(int(missing.sum()), 'missing cell')}.")
    filled = np.flatnonzero(np.isfinite(calls.written[:, -1]).any(axis=0)).max(initial=-1) + 1
    return replace(calls, written=written, cut_off=max(int(filled), calls.cells.known))


def _describe(calls: Calls, log: Log) -> None:
    states, week = calls.cells.states, calls.cells.week
    if calls.weekdays is not None:
        if not week.all():
            differ = " The queues' hours differ." if (week != week[0]).any() else ""
            log.add(f"The opening hours are {week_text(calls, np.any(week, axis=0))}.{differ}")
        shut = ~calls.is_open.any(axis=(0, 2)) & np.any(week, axis=(0, 2))[calls.weekdays]
        if shut.any():
            log.add(f"Taken as closed, having no calls: {day_list(calls.days[shut])}.")
    if outside := np.nansum(calls.written[~calls.is_open]):
        log.add(f"Left out as outside the hours: {outside:,.0f} of {np.nansum(calls.written):,.0f} calls.")
    if (missing := states == State.MISSING).any():
        log.add(
            f"No count in {counted(int(missing.sum()), 'open interval')}, on "
            f"{day_list(calls.days[missing.any(axis=(0, 2))])}. Forecasts pass over them, and tables of days "
            "hold the usual count there.",
            Remedy("count them as 0", missing="zero"),
            rank=Rank.WARNING if missing.sum() > MANY_MISSING * calls.is_open.sum() else Rank.NOTE,
        )
    if calls.is_unfinished:
        zeros = (calls.written[:, -1, calls.cells.known :] == 0).any()
        log.add(
            f"The last day ({day_list(calls.days[-1:])}) is unfinished: from "
            f"“{calls.intervals[calls.cells.known]}” on, its calls are still to come.",
            *([Remedy("keep its zeros as counts", missing="zero")] if zeros else []),
        )
