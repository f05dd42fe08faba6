"""From tables of days by intervals to queues x days x intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.arrays import Floats, Ints
from dagscope.base.findings import Log
from dagscope.base.wording import listing
from dagscope.data.calls import ONE_QUEUE, Calls
from dagscope.reading.calls.finishing import (
    MOST_CELLS,
    day_list,
    finished,
    totals_among,
    within_hours,
    without_days_to_come,
)
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.dates import minutes_of

#: An export may hold a few averages among its counts.
MOSTLY_WHOLE = 0.9
#: Unnamed columns are a day only if they are this many, and are dated or rise and fall this smoothly.
FEWEST_INTERVALS, SMOOTH_CURVE = 8, 0.8
#: Scores on a scale are small whole numbers too.
LARGEST_SCORE = 10


def calls_from_days(frames: Mapping[str, pd.DataFrame], options: ReadOptions, log: Log) -> Calls | None:
    """``frames`` are by queue, with NaN for blanks. None if they are not counts of days by intervals."""
    names = tuple(next(iter(frames.values())).columns)
    starts, tables = clock_starts(names), [_by_day(frame) for frame in frames.values()]
    if any(table is None or tuple(table.columns) != names for table in tables):
        return None
    stacked = pd.concat(tables)
    values = stacked.to_numpy(dtype=float)
    dated = isinstance(stacked.index, pd.DatetimeIndex)
    if not _are_counts(values) or (starts is None and not _is_a_day(values, dated)):
        return None
    if dated:
        days: pd.Index = pd.date_range(stacked.index.min(), stacked.index.max(), name="date")
    elif len({len(frame) for frame in frames.values()}) == 1 and stacked.index.dtype.kind == "i":
        days = pd.RangeIndex(1, len(stacked) // len(frames) + 1, name="day")
    else:
        return None
    limits.require_within(len(frames) * len(days) * len(names), MOST_CELLS, "cells", "The calls")
    totals = totals_among(frames, log)
    queues = {name: table for name, table in zip(frames, tables, strict=True) if name not in totals}
    written = np.stack([_one_row_a_day(own, log).reindex(days).to_numpy(float) for own in queues.values()])
    calls = Calls(tuple(queues) if len(queues) > 1 else (ONE_QUEUE,), days, names, written, starts)
    calls = without_days_to_come(within_hours(calls, options.hours), listing(frames), log)
    return finished(calls, options, log)


def clock_starts(names: Sequence[str]) -> Ints | None:
    """Each interval's start in minutes since midnight, if all are named by whole minutes of the day."""
    starts = np.array([minutes_of(name) for name in names])
    return starts.astype(np.int64) if (starts % 1 == 0).all() else None


def _by_day(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Indexed by dates, or by numbers from 1. None where the rows are moments within a day."""
    labels = frame.index
    if not isinstance(labels, pd.DatetimeIndex) or labels[:-1].hasnans or len(labels.dropna()) < 2:
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    dates = labels.tz_localize(None).normalize()
    if dates.hasnans:
        dates = dates[:-1].append(pd.DatetimeIndex([next_working_day(dates[:-1])]))
    return None if labels.is_unique and not dates.is_unique else frame.set_axis(dates)


def next_working_day(worked: pd.DatetimeIndex) -> pd.Timestamp:
    coming = pd.date_range(worked.max(), periods=8)[1:]
    # One stray Saturday in a year does not make Saturday a working day.
    counts = np.bincount(worked.day_of_week, minlength=7)
    return coming[(counts > counts.max() / 4)[coming.day_of_week]][0]


def _one_row_a_day(table: pd.DataFrame, log: Log) -> pd.DataFrame:
    if table.index.is_unique:
        return table
    repeated = table.index[table.index.duplicated()].unique()
    if 2 * len(repeated) > table.index.nunique() and len(table.drop_duplicates()) > table.index.nunique():
        log.add("Several rows share each date, and their counts were added up.")
        return table.groupby(level=0).sum(min_count=1)
    log.add(f"The mean was taken of the rows that share a date: {day_list(repeated)}.")
    return table.groupby(level=0).mean()


def _are_counts(values: Floats) -> bool:
    filled = values[~np.isnan(values)]
    if values.shape[1] < 2 or not filled.any() or not np.isfinite(filled).all():
        return False
    return bool(filled.min() >= 0 and (filled % 1 == 0).mean() > MOSTLY_WHOLE)


def _is_a_day(values: Floats, dated: bool) -> bool:
    if values.shape[1] < FEWEST_INTERVALS or np.nanmax(values) <= LARGEST_SCORE:
        return False
    curve = np.nan_to_num(values).mean(axis=0)
    return dated or bool(np.mean(np.diff(curve) ** 2) < 2 * (1 - SMOOTH_CURVE) * curve.var())
