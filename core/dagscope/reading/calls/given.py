"""Numbers that are given beside a history, on its intervals: today's counts, or a roster."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats, Ints
from dagscope.base.findings import DataError, Log
from dagscope.base.wording import counted, listing
from dagscope.reading.calls.hours import DAY
from dagscope.reading.calls.one_day import ANY_DAY, DayRows, calls_in
from dagscope.reading.calls.pasted import pasted_counts
from dagscope.reading.calls.rows import CallRows, laid_out, timed, without_running_interval, without_totals
from dagscope.reading.calls.tables import clock_starts
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.dates import minutes_of

#: The history's options that say how any file of this centre is written, and those that name its columns.
_WRITING, _COLUMNS = (
    ("encoding", "decimal", "day_first", "timezone", "coerce"),
    ("time", "count", "domain", "roles"),
)
#: A longer file is no bare row or column of a day's counts.
MOST_PASTED_BYTES = 50_000

#: Takes values whose intervals start at some minutes of the day to the intervals that start at others.
Regrid = Callable[[Floats, Ints, Ints], Floats]


@dataclass(frozen=True)
class Given:
    """``values`` are queues x days x intervals, NaN where none was given."""

    values: Floats
    queues: tuple[str, ...] | None = None
    dates: pd.DatetimeIndex | None = None
    #: The values name no intervals, and were laid out from the first on.
    in_order: bool = False


def read_given(
    source: Any, intervals: tuple[str, ...], options: dict[str, Any], log: Log, regrid: Regrid
) -> Given:
    """``source`` is a list, pasted text, or a file or frame: of one row or column, with or without a header
    and a date, of ``time,count`` or ``timestamp,count`` rows, or of one row a call.
    ``options`` are the history's.
    """
    if (listed := _listed(source)) is not None:
        given = _in_order(listed[None, None], intervals)
    else:
        found = _parsed(source, options, log)
        given = (
            _from_rows(found, intervals, log, regrid)
            if isinstance(found, CallRows)
            else _from_days(found, intervals, regrid)
        )
    if np.isnan(given.values).all():
        raise DataError(f"There is no count for any of the intervals {listing(intervals, 4)}.")
    return given


def last_day(given: Given, log: Log) -> Given:
    last = int(np.flatnonzero(np.isfinite(given.values).any(axis=(0, 2)))[-1])
    if last:
        log.add(f"The last of {counted(last + 1, 'day')} was taken as today.")
    dates = None if given.dates is None else given.dates[last : last + 1]
    return replace(given, values=given.values[:, last : last + 1], dates=dates)


def _listed(source: Any) -> Floats | None:
    """The counts of a source that holds nothing else."""
    if isinstance(source, pd.Series) and source.index.dtype.kind not in "iu":
        return None
    if isinstance(source, list | tuple | np.ndarray | pd.Series) and all(
        cell is None or isinstance(cell, int | float | np.number) for cell in source
    ):
        return np.array(source, dtype=float)
    content = source[1] if isinstance(source, tuple) and len(source) == 2 else None
    if isinstance(source, str | Path):
        try:
            with Path(source).expanduser().open("rb") as file:
                content = file.read(MOST_PASTED_BYTES)
        except (OSError, ValueError):
            # Text that names no file may be the counts themselves.
            content = str(source).encode()
    if not isinstance(content, bytes) or len(content) >= MOST_PASTED_BYTES:
        return None
    return pasted_counts(content.decode("utf-8-sig", "replace"))


def _parsed(source: Any, options: dict[str, Any], log: Log) -> CallRows | DayRows:
    if isinstance(source, pd.Series):
        source = (
            source.reset_index() if source.index.dtype.kind == "M" else source.to_frame().T.infer_objects()
        )
    writing = {name: options.get(name) for name in _WRITING} | {"transpose": False}
    if columns := {name: options[name] for name in _COLUMNS if options.get(name)}:
        # The file need not be laid out as the history is.
        with suppress(DataError):
            return calls_in(source, ReadOptions.of(writing | columns), log)
    return calls_in(source, ReadOptions.of(writing), log)


def _from_rows(rows: CallRows, intervals: tuple[str, ...], log: Log, regrid: Regrid) -> Given:
    starts = clock_starts(intervals)
    if starts is None and rows.counts is None:
        raise DataError("The history's columns are not times of day, so calls cannot be counted into them.")
    step = None if starts is None else int(np.gcd.reduce([*np.diff(starts), starts[0], 60]))
    rows = without_totals(timed(rows, ReadOptions(), log), log)
    calls = laid_out(rows, step, Log())
    assert calls.starts is not None and calls.dates is not None
    values, dates = calls.written, None if calls.dates[0] == ANY_DAY else calls.dates
    if rows.counts is None:
        values = np.nan_to_num(values)
        values[:, -1, without_running_interval(calls, rows.stamps.max(), unfinished=True).cut_off :] = np.nan
    queues = None if rows.queues is None else calls.queues
    if starts is None:
        first = np.isfinite(values).any(axis=(0, 1)).argmax()
        return replace(_in_order(values[..., first:], intervals), queues=queues, dates=dates)
    return Given(regrid(values, calls.starts, starts), queues, dates)


def _from_days(rows: DayRows, intervals: tuple[str, ...], regrid: Regrid) -> Given:
    """Its rows are days, or the queues of one day."""
    frame, has_header, labels = rows
    values, dates, queues = frame.to_numpy(dtype=float)[None], None, None
    if isinstance(frame.index, pd.DatetimeIndex) and not frame.index.hasnans:
        dates = frame.index.normalize()
    keys = [key for key in (dates, labels) if key is not None]
    if keys and not pd.MultiIndex.from_arrays(keys).is_unique:
        raise DataError(
            "Several rows are of the same day or queue, but no column could be read as times of day, such as "
            "08:30."
        )
    if labels is not None and len(frame) > 1 and (dates is None or not dates.is_unique):
        queue, names = pd.factorize(np.array(labels))
        day, dates = (0, None) if dates is None else pd.factorize(dates, sort=True)
        cube = np.full((len(names), np.max(day) + 1, frame.shape[1]), np.nan)
        cube[queue, day] = values[0]
        values, queues = cube, tuple(names)
    elif dates is not None:
        values, dates = values[:, dates.argsort()], dates.sort_values()

    own, starts = np.array([minutes_of(name) for name in frame.columns]), clock_starts(intervals)
    names = pd.Index([name.casefold() for name in frame.columns])
    places = names.get_indexer_for([name.casefold() for name in intervals])
    if starts is not None and (is_timed := np.isfinite(own)).any():
        return Given(regrid(values[..., is_timed], own[is_timed].astype(int), starts), queues, dates)
    if has_header and len(places) == len(intervals) and (places >= 0).any():
        return Given(np.where(places >= 0, values[..., places], np.nan), queues, dates)
    if frame.shape[1] == 1:
        return replace(
            _in_order(frame.to_numpy(dtype=float).T[None], intervals),
            dates=None if dates is None else dates[-1:],
        )
    is_bare = not has_header and dates is None and queues is None
    if is_bare and len(frame) > 1 and frame.shape[1] < len(intervals):
        raise DataError(f"There are {len(frame)} rows of counts. Give today as one row or one column.")
    return replace(_in_order(values, intervals), queues=queues, dates=dates)


def _in_order(values: Floats, intervals: tuple[str, ...]) -> Given:
    count = int(np.flatnonzero(np.isfinite(values).any(axis=(0, 1))).max(initial=-1)) + 1
    if count > len(intervals):
        raise DataError(f"There are {count} counts, but a day has only {len(intervals)} intervals.")
    padding = ((0, 0), (0, 0), (0, len(intervals) - count))
    return Given(np.pad(values[..., :count], padding, constant_values=np.nan), in_order=True)


def added_by_clock(values: Floats, own: Ints, starts: Ints) -> Floats:
    """For calls. Narrower intervals are added up. The last is left out while a part is still to come."""
    step = int(np.gcd.reduce(np.diff(starts) % DAY))
    own_step = int(np.gcd.reduce(np.diff(own))) or step
    if step % own_step and np.isfinite(values).any(axis=(0, 1)).sum() > 1:
        raise DataError(f"These numbers come every {own_step} minutes, but the history's every {step}.")
    offsets = (own[:, None] - starts) % DAY
    members = (offsets < step).astype(float)
    sums = np.where(np.isfinite(values) @ members > 0, np.nan_to_num(values) @ members, np.nan)
    last = np.flatnonzero(np.isfinite(values[:, -1]).any(axis=0))[-1:]
    sums[:, -1, (offsets[last] + own_step < step).any(axis=0)] = np.nan
    return sums


def averaged_by_clock(values: Floats, own: Ints, starts: Ints) -> Floats:
    """For agents, who stay through their interval: the mean number present, whichever interval is wider."""

    def minutes_in(firsts: Ints, length: int) -> Floats:
        return ((np.arange(DAY) - firsts[:, None]) % DAY < length).astype(float)

    step = int(np.gcd.reduce(np.diff(starts) % DAY))
    shared = minutes_in(own, int(np.gcd.reduce(np.diff(own) % DAY)) or step) @ minutes_in(starts, step).T
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(values) @ shared / (np.isfinite(values) @ shared)
