"""From timestamped counts, or one row per call, to a table of days x intervals."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dagscope import limits
from dagscope.arrays import Floats
from dagscope.data import roles
from dagscope.data.findings import DataError, Log, Remedy, counted, listing
from dagscope.data.options import NO_COLUMN, ReadOptions
from dagscope.data.parsing.dates import clock_name
from dagscope.data.shaping.columns import require_numbers
from dagscope.data.shaping.days import DAY, day_list, hours_kept
from dagscope.data.shaping.domains import label_columns
from dagscope.data.shaping.names import require_known
from dagscope.data.table import Table, numbered

CALL_INTERVAL = 30
#: A stretch without calls is a gap in the export once this many were to be expected in it.
IMPROBABLE_SILENCE = 12


@dataclass(frozen=True)
class Counting:
    """``column`` holds the counts, or is None where each row is one call."""

    column: str | None


def find_counting(tables: list[Table], dated: list[str], options: ReadOptions, log: Log) -> Counting | None:
    """How the rows count things by time, if that is what they do."""
    first = tables[0]
    if options.time == NO_COLUMN:
        return None
    if options.time is not None:
        require_known([options.time], first.columns)
    stamps = pd.DatetimeIndex([] if first.labels is None else first.labels).dropna()
    timed = all(table.labels is not None for table in tables) and bool((stamps != stamps.normalize()).any())
    if not timed or (stamps.normalize().is_unique and options.count is None):
        if options.count is not None or (options.time is not None and options.time not in dated):
            raise DataError(f"{first.source} has no column of dates with times of day to count by.")
        return None
    if options.count is not None:
        return Counting(None if options.count == NO_COLUMN else options.count)

    others = [name for name in first.columns if name not in dated and name not in (options.drop or ())]
    unfit = {*first.worded, *label_columns(first, options), options.domain, "Unnamed: 0"}
    numeric = [name for name in others if name not in unfit and not np.isnan(first.column(name)).all()]
    named = [name for name in numeric if roles.COUNT.search(name) and not name.lower().endswith("id")]
    asked = options.time is not None or options.interval is not None
    if not asked and (set(options.variables or ()) & set(numeric) or (options.domain and len(numeric) > 1)):
        return None
    days = {day for table in tables for day in pd.DatetimeIndex(table.labels).normalize().dropna().unique()}
    if len(days) < 2 and len(numeric) > 1 and not asked:
        return None
    if not numeric and len(days) > 1 and stamps.is_unique and _on_grid(stamps):
        raise DataError(f"{first.source} has one row for each interval, but no column of counts.")
    if not numeric or not _on_grid(stamps):
        if asked or len(numeric) < 2 or any(map(roles.CALL_DETAIL.search, others)):
            return Counting(None)
        log.add(
            "The rows were read as observations.", Remedy("count them by day and interval", count=NO_COLUMN)
        )
        return None
    if len(numeric) == 1 or named:
        return Counting((named or numeric)[0])
    remedies = [Remedy(f"make days x intervals of “{name}”", count=name) for name in numeric[:3]]
    if asked:
        raise DataError(f"Which column of {first.source} holds the counts?", *remedies)
    log.add("The timestamped rows were read as observations of several variables.", *remedies[:1])
    return None


def _on_grid(stamps: pd.DatetimeIndex) -> bool:
    """Counts come at fixed steps. Calls come at any second, or at any minute and often several at once."""
    rounded = stamps.round("s")
    if (rounded.second != 0).mean() > 0.1:
        return False
    if (rounded.minute % 5 == rounded[0].minute % 5).mean() > 0.9:
        return True
    steps, repeats = pd.Series(np.diff(rounded.unique().sort_values())), rounded.value_counts()
    return all(len(x) and x.value_counts(normalize=True).iloc[0] > 0.9 for x in (steps, repeats))


def joined(tables: list[Table], counting: Counting) -> Table:
    """The exports of several periods as one table."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables:
        if counting.column is not None and counting.column not in table.columns:
            raise DataError(f"{table.source} lacks the column of counts, “{counting.column}”.")
    shared = [name for name in first.columns if all(name in table.columns for table in tables)]
    for table in tables:
        table.keep(shared)
    texts = {
        name: np.concatenate([table.texts.get(name, np.full(len(table.values), None)) for table in tables])
        for name in shared
        if any(name in table.texts for table in tables)
    }
    return replace(
        first,
        source=listing((table.source for table in tables), 3),
        name="all days",
        values=np.concatenate([table.values for table in tables]),
        lines=np.concatenate([table.lines for table in tables]),
        texts=texts,
        labels=pd.DatetimeIndex(np.concatenate([pd.DatetimeIndex(table.labels) for table in tables])),
    )


def pivoted(table: Table, counting: Counting, dated: list[str], options: ReadOptions, log: Log) -> Table:
    """One row a day and one column an interval, NaN where the export has nothing."""
    require_known(filter(None, [counting.column]), table.columns)
    if (undated := pd.isna(table.labels)).any():
        if not options.coerce:
            raise DataError(
                f"In {table.source}, row {table.lines[undated][0]} has no readable time in {listing(dated)}.",
                Remedy(f"drop the {counted(int(undated.sum()), 'row')} without one", coerce=True),
            )
        log.add(f"Dropped {counted(int(undated.sum()), 'row')} without a readable time.")
        table = table.rows(~undated)
    stamps = pd.DatetimeIndex(table.labels).round("s" if counting.column is None else "min")
    day, days = pd.factorize(stamps.normalize(), sort=True)
    minutes = np.asarray(60 * stamps.hour + stamps.minute)
    unused = [name for name in table.columns if name not in (*dated, counting.column)]
    if counting.column is None:
        step, origin, what = options.interval or CALL_INTERVAL, 0, "Each row was counted as one event"
        other = Remedy("choose the width in minutes", interval=...)
    else:
        times = np.unique(minutes)
        step = int(np.gcd.reduce(np.diff(times))) or options.interval or CALL_INTERVAL
        origin, what = int(times[0] % step), f"“{counting.column}” was laid out"
        other = Remedy("keep the rows as they are", time=NO_COLUMN)
    log.add(f"{what} by {listing(dated)}, as days x {step}-minute intervals.", other)
    if unused:
        log.add(f"Set aside, as not the counts: {listing(unused)}.", Remedy("count one of them", count=...))

    starts = np.arange(origin, DAY, step)
    limits.require_within(len(days) * len(starts), limits.MAX_CELLS, "cells", table.source)
    cell, size = day * len(starts) + (minutes - origin) // step, len(days) * len(starts)
    if counting.column is None:
        grid = np.bincount(cell, minlength=size).astype(float).reshape(len(days), -1)
        present = grid > 0
    else:
        grid = _totals(table, counting.column, cell, size, unused, options, log).reshape(len(days), -1)
        present = np.isfinite(grid)
    kept = hours_kept(starts, options.hours) if options.hours else _usual_hours(present, counting)
    if not options.hours and (outside := np.nansum(grid[:, ~kept])):
        log.add(
            f"Kept {clock_name(starts[kept][0])} to {clock_name(starts[kept][-1] + step)}, which most days "
            f"cover. That leaves out {outside:,.0f} of {np.nansum(grid):,.0f} counts.",
            Remedy("choose the hours", hours=...),
        )
    grid, starts = grid[:, kept], starts[kept]
    if counting.column is None:
        _blank_part_days(grid, days, log)
    else:
        _bridge_lost_hour(grid, days, starts, step, log)
    return replace(
        table,
        columns=list(map(clock_name, starts)),
        values=np.ascontiguousarray(grid),
        lines=numbered(len(days)),
        texts={},
        worded=frozenset(),
        labels=days.rename("date"),
    )


def _totals(
    table: Table, column: str, cell: np.ndarray, size: int, unused: list[str], options: ReadOptions, log: Log
) -> Floats:
    """Rows that share a time are added up if they are different queues, and averaged if they are not."""
    own = replace(table)
    own.keep([column])
    require_numbers(own, options, log)
    counts = own.values[:, 0]
    times = np.bincount(cell, minlength=size)
    totals = np.where(times > 0, np.bincount(cell, counts, minlength=size), np.nan)
    if not (repeated := int((times > 1).sum())):
        return totals
    labels = [name for name in unused if name in table.worded or name in label_columns(table, options)]
    keys = pd.DataFrame({name: table.texts.get(name, table.column(name)) for name in labels})
    again = keys.assign(**{"\0": cell}).duplicated().to_numpy() if labels else pd.Index(cell).duplicated()
    queues = [name for name in labels if (keys[name].groupby(cell).nunique() > 1).any()]
    if not queues and repeated > 0.75 * np.count_nonzero(times) and not _all_copies(cell, counts):
        log.add("Several rows share each time, and their counts were added up.")
        return totals
    if queues:
        log.add(
            f"The counts were added up over {listing(queues)}.", Remedy("keep them apart", domain=queues[0])
        )
    if again.any():
        example = pd.DatetimeIndex(table.labels)[again][0]
        log.add(
            f"{counted(int(again.sum()), 'time')} came twice (first {example:%Y-%m-%d %H:%M}), as when the "
            "clocks go back or exports overlap. The mean of the counts was taken."
        )
        group = keys.assign(**{"\0": cell}).groupby([*queues, "\0"], dropna=False)["\0"].transform("size")
        totals = np.where(times > 0, np.bincount(cell, counts / group.to_numpy(), minlength=size), np.nan)
    return totals


def _all_copies(cell: np.ndarray, counts: Floats) -> bool:
    return bool((pd.Series(counts).groupby(cell).nunique() <= 1).all())


def _usual_hours(present: np.ndarray, counting: Counting) -> np.ndarray:
    """The intervals that at least half of the days have. For calls, also the quiet ones between them."""
    usual = 2 * present.sum(axis=0) >= len(present)
    if not usual.any():
        usual = present.any(axis=0)
    if counting.column is None:
        return np.maximum.accumulate(usual) & np.maximum.accumulate(usual[::-1])[::-1]
    return usual


def _blank_part_days(grid: Floats, days: pd.DatetimeIndex, log: Log) -> None:
    """An export that starts or ends within a day looks like hours without a call."""
    profile = np.median(grid, axis=0)
    part_days = []
    for i, row in enumerate(grid):
        busy = np.flatnonzero(row)
        if not len(busy):
            row[:] = np.nan
            continue
        first, last = busy[0], busy[-1]
        level = min(1.0, row.sum() / max(profile[first : last + 1].sum(), 1))
        # The interval in which the export was cut is itself incomplete.
        if level * profile[:first].sum() > IMPROBABLE_SILENCE:
            row[: first + 1] = np.nan
        if level * profile[last + 1 :].sum() > IMPROBABLE_SILENCE:
            row[last:] = np.nan
        if np.isnan(row).any():
            part_days.append(i)
    if part_days:
        log.add(f"Part days, whose rows start late or stop early: {day_list(days[part_days])}.")


def _bridge_lost_hour(grid: Floats, days: pd.DatetimeIndex, starts: np.ndarray, step: int, log: Log) -> None:
    """When the clocks go forward, an hour of a spring Sunday's night does not exist."""
    spring_sundays = (days.day_of_week == 6) & days.month.isin([3, 4, 9, 10])
    for i in np.flatnonzero(spring_sundays):
        gap = np.isnan(grid[i])
        lost = starts[gap]
        if len(lost) * step == 60 and lost[0] in (60, 120, 180) and lost[-1] < lost[0] + 60 and not gap.all():
            grid[i, gap] = np.interp(lost, starts[~gap], grid[i, ~gap])
            log.add(
                f"On {days[i]:%Y-%m-%d} the hour from {clock_name(lost[0])} is absent, as when the clocks go "
                "forward. It was interpolated."
            )
