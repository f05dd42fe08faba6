"""Handing tables of calls, with the plan's roles, to the reader of calls, and taking its days back."""

from collections.abc import Container
from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from dagscope.base.arrays import Floats
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted, listing
from dagscope.data.calls import Calls
from dagscope.reading import vocabulary
from dagscope.reading.calls.rows import CallRows
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.dates import minutes_of, seconds_in
from dagscope.reading.parsing.rows import MOST_TOTALS
from dagscope.reading.plan import Plan
from dagscope.reading.shaping.columns import require_numbers
from dagscope.reading.shaping.domains import labels_of
from dagscope.reading.table import Table, combined, numbered

#: Exports of different periods share a day or two at their edges. Past this, files cover the same days.
SAME_DAYS = 1.5
#: On a 12-hour clock, no interval starts this late.
ONE_PM = 13 * 60


def files_are_queues(tables: list[Table]) -> bool:
    if len(tables) == 1:
        return False
    days = [set(pd.DatetimeIndex(table.labels).normalize().dropna().unique()) for table in tables]
    return sum(map(len, days)) > SAME_DAYS * len(set().union(*days))


def call_rows(tables: list[Table], plan: Plan, options: ReadOptions, log: Log) -> CallRows:
    """All files' rows, end to end. Files of the same days are queues."""
    for table in tables:
        if lacking := [name for name in plan.named("count", "domain", "queue") if name not in table.columns]:
            raise DataError(f"{table.source} lacks the column “{lacking[0]}”.")
    for name in plan.named("direction"):
        tables = [_incoming(table, name, log) if name in table.columns else table for table in tables]
    if plan.layout == "events":
        for table in tables:
            _note_repeated_calls(table, log)
    apart = files_are_queues(tables)
    if len(tables) > 1 and not apart:
        log.add(f"The {len(tables):,} files cover different days, and were joined.")
        spans = sorted((own.min(), own.max()) for own in (pd.DatetimeIndex(table.labels) for table in tables))
        if plan.layout == "events" and any(start < end for (_, end), (start, _) in pairwise(spans)):
            text = "Some of the files overlap in time. A call that is in two of them was counted twice."
            log.add(text, rank=Rank.WARNING)

    def numbers(role: str, among: Container[str] | None = None) -> Floats | None:
        """The sum of the columns that have this role."""
        names = [name for name in plan.named(role) if among is None or name in among]
        names = [name for name in names if all(name in table.columns for table in tables)]
        parts = [
            np.concatenate([_numbers(one, name, role, options, log) for one in tables]) for name in names
        ]
        # A report leaves a cell blank where, say, no caller hung up.
        return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0)) if parts else None

    queues = [_queues(table, plan.named("domain") or plan.named("queue"), apart) for table in tables]
    return CallRows(
        source=listing((table.source for table in tables), 3) if tables[1:] else tables[0].source,
        stamps=pd.DatetimeIndex(np.concatenate([np.asarray(table.labels) for table in tables])),
        lines=np.concatenate([table.lines for table in tables]),
        counts=numbers("count"),
        queues=None if queues[0] is None else union_categoricals(queues),
        durations=numbers("duration"),
        answered=numbers("answered") if plan.named("answered") else numbers("count", vocabulary.ANSWERED),
        by_end=plan.layout == "counts"
        and any(name in vocabulary.INTERVAL_END for name in plan.named("time")),
    )


def _incoming(table: Table, direction: str, log: Log) -> Table:
    """A centre staffs for the calls that come in. A file with none of those is of its campaigns."""
    codes, labels = pd.factorize(table.cells(direction), use_na_sentinel=False)
    is_outgoing = np.array([label in vocabulary.OUTGOING for label in labels])
    if is_outgoing.all() or not is_outgoing.any():
        return table
    log.add(
        f"Rows whose “{direction}” is {listing(sorted(labels[is_outgoing]))} were not counted.",
        Remedy("count them too", roles={direction: "ignored"}),
    )
    return table.rows(~is_outgoing[codes])


def _note_repeated_calls(table: Table, log: Log) -> None:
    """Whether each leg of a call is work of its own, only the centre knows."""
    for name in [name for name in table.columns if name in vocabulary.CALL_ID][:1]:
        ids = pd.Index(table.cells(name))
        # Some switches number their calls afresh each day.
        days = pd.factorize(pd.DatetimeIndex(table.labels).normalize())[0]
        if not ids.is_unique:
            calls = pd.Index(combined([pd.factorize(ids)[0], days], len(ids))[ids.notna()])
            if repeats := int(calls.duplicated().sum()):
                log.add(
                    f"The “{name}” of {counted(repeats, 'row')} repeats that of an earlier one, as when a "
                    "call is transferred or rings several phones. Each row was counted as a call.",
                    source=table.source,
                    rank=Rank.of_loss(repeats / len(ids)),
                )


def _numbers(table: Table, name: str, role: str, options: ReadOptions, log: Log) -> Floats:
    if role == "duration":
        return seconds_in(table, name)
    own = table.only([name])
    if role == "count":
        require_numbers(own, options, log)
    return own.values[:, 0]


def _queues(table: Table, columns: list[str], by_file: bool) -> pd.Categorical | None:
    if not columns and not by_file:
        return None
    codes = combined([pd.factorize(table.cells(name))[0] for name in columns], len(table.values))
    # Codes are given in order of appearance, so each first comes where their running maximum rises.
    firsts = table.rows(np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)))
    parts = [[label or "unnamed" for label in labels_of(firsts, name)] for name in columns]
    if by_file:
        parts.insert(0, [table.name] * len(firsts.values))
    merged, names = pd.factorize(np.array([" / ".join(labels) for labels in zip(*parts, strict=True)]))
    return pd.Categorical.from_codes(merged[codes], pd.Index(names))


def frame_of(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table.values, table.labels, table.columns)


def day_tables(calls: Calls, apart: bool, like: Table) -> tuple[list[Table], Table | None]:
    """The whole days, for each queue or for their sum, and today so far."""

    def table(frame: pd.DataFrame, name: str) -> Table:
        dates = frame.index if isinstance(frame.index, pd.DatetimeIndex) else None
        values = np.array(frame, dtype=float, order="C")
        return Table(like.source, list(frame.columns), values, numbered(len(frame)), name=name, labels=dates)

    days = [table(frame, name if apart else like.name) for name, frame in calls.day_tables(apart).items()]
    today = calls.today_row()
    return days, None if today is None or len(days) > 1 else table(today.to_frame().T, like.name)


def dated_days(table: Table, log: Log) -> Table:
    """Among dated days, a full row with no date is a summary or cannot be placed. A short one is today."""
    if table.labels is None or not table.labels.hasnans:
        return table
    undated = np.asarray(pd.isna(table.labels))
    text = f"No readable date in {counted(int(undated.sum()), 'row')} (first row {table.lines[undated][0]})."
    last = max((j for j, name in enumerate(table.columns) if any(map(str.isdigit, name))), default=-1)
    full = undated & np.isfinite(table.values[:, last])
    if undated.mean() < MOST_TOTALS and full.any():
        log.add(f"{text} Set aside: {counted(int(full.sum()), 'row')}.", source=table.source)
        return table.rows(~full)
    log.add(text, source=table.source)
    return table


def in_clock_order(names: list[str], log: Log) -> list[str]:
    """Unless a night shift or a 12-hour clock explains their order."""
    starts = np.array(list(map(minutes_of, names)))
    falls = np.diff(starts) < 0
    passes_midnight = falls.sum() == 1 and starts[-1] < starts[0]
    is_shuffled = starts.max() >= ONE_PM and not passes_midnight
    if np.isnan(starts).any() or not falls.any() or not (falls.all() or is_shuffled):
        return names
    log.add("The columns were put in clock order.", rank=Rank.DETAIL)
    return sorted(names, key=minutes_of)
