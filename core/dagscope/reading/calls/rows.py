"""From timestamped counts, or one row per call, to queues x days x intervals."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.arrays import Floats, Ints
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted
from dagscope.data.calls import ONE_QUEUE, Calls
from dagscope.data.opening import IMPROBABLE_SILENCE
from dagscope.reading.calls.finishing import (
    MOST_CELLS,
    finished,
    totals_among,
    within_hours,
    without_days_to_come,
)
from dagscope.reading.calls.hours import DAY
from dagscope.reading.options import NO_COLUMN, ReadOptions
from dagscope.reading.parsing.dates import clock_name

#: The minutes into which a log's calls are counted, unless the user says otherwise.
CALL_INTERVAL = 30
#: Where this share of the rows have the time of another, they are parts of one count and no repeats.
MOSTLY_SHARED = 0.75
#: A log's last interval is over if its last call came within this share of its end.
NEARLY_OVER = 0.1
#: Counts whose squared relative departures add up to less than this cannot tell sums from means.
FAINTEST_SPREAD = 0.1
#: In seconds. No centre's usual contact takes three hours, and none under eleven seconds.
SHORTEST_USUAL_HANDLING, LONGEST_USUAL_HANDLING = 11, 3 * 3600
#: The seconds in each unit that handling times come in. A spreadsheet's times are fractions of a day.
HANDLING_UNITS = {"seconds": 1, "milliseconds": 1e-3, "minutes": 60, "fractions of a day": 60 * DAY}
NO_QUEUE = "(no queue)"


@dataclass(frozen=True)
class CallRows:
    """A file's rows. Without ``counts``, each is one call. ``stamps`` are by the clock on the wall."""

    source: str
    stamps: pd.DatetimeIndex
    lines: Ints
    counts: Floats | None = None
    queues: pd.Categorical | None = None
    #: Handling times in seconds, and the calls of which each is the mean or the sum, if not ``counts``.
    durations: Floats | None = None
    answered: Floats | None = None
    #: Each count is stamped with the end of its interval.
    by_end: bool = False

    def only(self, kept: np.ndarray) -> "CallRows":
        columns = {name: getattr(self, name) for name in ("counts", "queues", "durations", "answered")}
        taken = {name: column[kept] for name, column in columns.items() if column is not None}
        return replace(self, stamps=self.stamps[kept], lines=self.lines[kept], **taken)


def calls_from_rows(rows: CallRows, options: ReadOptions, log: Log) -> Calls:
    rows = without_totals(timed(rows, options, log), log)
    calls = within_hours(laid_out(rows, options.interval, log), options.hours)
    calls = without_days_to_come(calls, rows.source, log)
    if rows.counts is None:
        calls = without_running_interval(calls, rows.stamps.max(), calls.is_unfinished)
    return finished(calls if options.hours else _trimmed(calls), options, log)


def laid_out(rows: CallRows, interval: int | None, log: Log) -> Calls:
    """On a grid of whole days: a log's in ``interval`` minutes, and counts at their own width."""
    milliseconds = rows.stamps.as_unit("ms").asi8
    # A spreadsheet's times fall a hair short of the second, or of the minute, that they stand for.
    minutes = (milliseconds + (500 if rows.counts is None else 30_000)) // 60_000
    if rows.by_end:
        minutes = minutes - _steps(rows, minutes // DAY, minutes % DAY, interval)[0]
        log.add("The file gives each interval's end. Here an interval goes by its start.")
    first = minutes.min() // DAY
    day, minute = np.divmod(minutes - first * DAY, DAY)
    if rows.counts is None:
        step, origin = interval or CALL_INTERVAL, 0
        log.add(
            f"Each row was counted as one call, as days x {step}-minute intervals.",
            Remedy("choose the width in minutes", interval=...),
            Remedy("keep the rows as they are", time=NO_COLUMN),
        )
    else:
        step, origin = _steps(rows, day, minute, interval)
        log.add(
            f"The counts were laid out as days x {step}-minute intervals.",
            Remedy("keep the rows as they are", time=NO_COLUMN),
        )
    if (minute.min() // 60, minute.max() // 60) == (1, 12):
        log.add(
            "The hours run from 1 to 12, as on a clock that lacks AM and PM. If so, the afternoons were read "
            "as nights: write each time with its AM or PM, or on a 24-hour clock.",
            rank=Rank.WARNING,
        )
    queue, names = _queues(rows)
    starts = np.arange(origin, DAY, step)
    shape = (len(names), int(day.max()) + 1, len(starts))
    limits.require_within(int(np.prod(shape)), MOST_CELLS, "queues x days x intervals", rows.source)
    cell = (queue * shape[1] + day) * shape[2] + (minute - origin) // step

    def summed(weights: Floats | None) -> Floats:
        return np.bincount(cell, weights, np.prod(shape)).reshape(shape).astype(float)

    if rows.counts is None:
        counts, written = None, summed(None)
        written[written == 0] = np.nan
    else:
        counts = _shares_of_repeats(rows, queue * (shape[1] * DAY) + day * DAY + minute, log)
        written = np.where(summed(np.isfinite(counts)), summed(np.nan_to_num(counts)), np.nan)
    handling = None
    if rows.durations is not None:
        weights = next((own for own in (rows.answered, counts) if own is not None), 1.0)
        # A duration of 0 stands for a call, or an interval, that nobody handled.
        weights, seconds = np.nan_to_num(weights * (rows.durations > 0)), np.nan_to_num(rows.durations)
        if counts is not None and _are_sums(seconds, weights, 7 * queue + day % 7):
            log.add("The handling times grow with the calls, so each was read as its interval's sum.")
            seconds = seconds * (weights > 0)
        else:
            seconds = seconds * weights
        with np.errstate(invalid="ignore"):
            handling = _in_seconds(summed(seconds) / summed(weights), log)
    dates = pd.date_range(pd.Timestamp(first, unit="D"), periods=shape[1], name="date", unit="us")
    return Calls(names, dates, tuple(map(clock_name, starts.tolist())), written, starts, handling)


def timed(rows: CallRows, options: ReadOptions, log: Log) -> CallRows:
    if (untimed := rows.stamps.isna()).any():
        dropped = counted(int(untimed.sum()), "row")
        if not options.coerce or untimed.all():
            raise DataError(
                f"In {rows.source}, row {rows.lines[untimed][0]} has no readable time.",
                Remedy(f"drop the {dropped} without one", coerce=True),
            )
        log.add(f"Dropped {dropped} without a readable time.")
        rows = rows.only(~untimed)
    if rows.counts is not None and (wrong := (rows.counts < 0) | np.isinf(rows.counts)).any():
        first = f"{rows.counts[wrong][0]:g} in row {rows.lines[wrong][0]}"
        if len(np.unique(rows.counts[wrong])) > 1 and not options.coerce:
            raise DataError(
                f"{rows.source} has numbers that cannot be counts, such as {first}.",
                Remedy("keep the rows as they are", time=NO_COLUMN),
                Remedy("count them as missing", coerce=True),
            )
        log.add(f"Read as missing: {counted(int(wrong.sum()), 'impossible count')}, such as {first}.")
        rows = replace(rows, counts=np.where(wrong, np.nan, rows.counts))
    return rows


def without_totals(rows: CallRows, log: Log) -> CallRows:
    """A report may follow each interval's queues with their total, which would count every call twice."""
    if rows.queues is None or not (totals := totals_among(rows.queues.unique().dropna(), log)):
        return rows
    return rows.only(~rows.queues.isin(totals))


def _are_sums(seconds: Floats, calls: Floats, groups: Ints) -> bool:
    """Within a queue's weekday, a sum is in proportion to its calls, and a mean hardly follows them."""
    handled = calls > 0
    seconds, calls, groups = seconds[handled], calls[handled], groups[handled]

    def relative(values: Floats) -> Floats:
        return values * np.bincount(groups)[groups] / np.bincount(groups, values)[groups] - 1

    busy = relative(calls)
    return bool(relative(seconds) @ busy > busy @ busy / 2 + FAINTEST_SPREAD)


def _in_seconds(handling: Floats, log: Log) -> Floats:
    """From the first unit in which the usual time is one that a contact can take."""
    known = handling[np.isfinite(handling)]
    usual = np.median(known) if len(known) else np.nan
    for unit, seconds in HANDLING_UNITS.items():
        if SHORTEST_USUAL_HANDLING <= usual * seconds < LONGEST_USUAL_HANDLING:
            if unit != "seconds":
                log.add(f"The usual handling time is {usual:,g}, so the handling times were read as {unit}.")
            return handling * seconds
    return handling


def _queues(rows: CallRows) -> tuple[Ints, tuple[str, ...]]:
    """Each row's queue, and the queues in the order in which they first come."""
    if rows.queues is None:
        return np.zeros(len(rows.stamps), np.int64), (ONE_QUEUE,)
    codes, used = pd.factorize(rows.queues.codes)
    return codes, tuple(NO_QUEUE if code < 0 else str(rows.queues.categories[code]) for code in used)


def _steps(rows: CallRows, day: Ints, minute: Ints, interval: int | None) -> tuple[int, int]:
    """The minutes from count to count, and the first interval's start."""
    moments = pd.unique(day * DAY + minute)
    days = np.bincount(moments % DAY, minlength=DAY)
    times, usual = np.flatnonzero(days), np.flatnonzero(2 * days > days.max())
    if len(usual) < 2:
        usual = times
    step = int(np.gcd.reduce(np.diff(usual))) or interval or CALL_INTERVAL
    origin = int(usual[0] % step)
    if not (astray := minute % step != origin).any() and (step > 1 or 2 * len(usual) > np.ptp(usual)):
        return step, origin
    if interval is None:
        row = int(astray.argmax())
        raise DataError(
            f"The times in {rows.source} are not evenly spaced: see {clock_name(minute[row])} in row "
            f"{rows.lines[row]}.",
            Remedy(f"add the counts up in {max(step, 15)}-minute intervals", interval=max(step, 15)),
        )
    return interval, 0


def _shares_of_repeats(rows: CallRows, moments: Ints, log: Log) -> Floats:
    """What each row adds to its interval, where one queue has several rows at one time."""
    assert rows.counts is not None
    if pd.Index(moments).is_unique:
        return rows.counts
    grouped = pd.Series(rows.counts).groupby(moments)
    repeats = grouped.transform("count").clip(lower=1).to_numpy()
    if (repeats > 1).mean() > MOSTLY_SHARED and (grouped.min() < grouped.max()).any():
        log.add("Several rows share each time, and their counts were added up.")
        return rows.counts
    if len(twice := rows.stamps[repeats > 1].unique()):
        log.add(
            f"{counted(len(twice), 'time')} came twice (first {twice[0]:%Y-%m-%d %H:%M}), as when the "
            "clocks go back or exports overlap. The mean of the counts was taken."
        )
    return rows.counts / repeats


def without_running_interval(calls: Calls, last_call: pd.Timestamp, unfinished: bool) -> Calls:
    """A log that is exported within an interval holds only part of that interval's calls."""
    assert calls.starts is not None
    minute, length = (last_call - last_call.normalize()).total_seconds() / 60, calls.minutes or DAY
    last = int(np.searchsorted(calls.starts, minute, side="right")) - 1
    left = (calls.starts[last] + length - minute) / length
    if last_call.normalize() != calls.days[-1] or not 0 < left <= 1:
        return calls
    unheard = np.nansum(calls.written[:, -1, last]) * left / max(1 - left, NEARLY_OVER)
    if unheard > IMPROBABLE_SILENCE or (unfinished and left > NEARLY_OVER):
        return calls.until(len(calls.days) - 1, last)
    return calls.until(len(calls.days) - 1, last + 1) if unfinished else calls


def _trimmed(calls: Calls) -> Calls:
    """From the first interval that was ever open to the last."""
    ever = np.flatnonzero(calls.is_open.any(axis=(0, 1)))
    return calls.keep_intervals(np.arange(ever[0], ever[-1] + 1)) if len(ever) else calls
