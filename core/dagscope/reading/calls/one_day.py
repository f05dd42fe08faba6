"""A small file of one day's calls, parsed and planned but not shaped: it may be too little for a table."""

from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dagscope.base.findings import DataError, Log
from dagscope.reading.calls.rows import CallRows
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.dates import clock_name, has_times, label_rows, time_of_day, without_colon
from dagscope.reading.parsing.sources import list_sources
from dagscope.reading.planning.columns import plan_columns
from dagscope.reading.planning.files import plan_files
from dagscope.reading.shaping.columns import require_numbers
from dagscope.reading.shaping.domains import labels_of
from dagscope.reading.shaping.to_calls import call_rows, frame_of
from dagscope.reading.table import Cells, Table

#: The date of rows that have only a time of day.
ANY_DAY = pd.Timestamp("2000-01-03")


class DayRows(NamedTuple):
    """Rows that each hold a day's numbers, with the words that stand before them, if any do."""

    frame: pd.DataFrame
    has_header: bool
    labels: Cells | None


def calls_in(source: Any, options: ReadOptions, log: Log) -> CallRows | DayRows:
    """Rows that have times of day are calls or counts. Any others are days."""
    # Remarks on a missing header would only puzzle someone who has pasted a few numbers.
    context = Context(options)
    tables = plan_files(list_sources(source, context), context).tables
    if len(tables) > 1:
        raise DataError(f"Today's counts must be one table, but there are {len(tables)}.")
    [table] = tables
    _write_colons(table)
    chosen = [options.time] if options.time else []
    dated = label_rows(table, table.columns, chosen, options, log)
    if not dated and (clock := time_of_day(table, table.columns, chosen)):
        name, minutes = clock
        table.texts[name] = (ANY_DAY + pd.to_timedelta(minutes, unit="min")).to_numpy()
        table.worded, table.labels = table.worded | {name}, pd.DatetimeIndex(table.texts[name])
    if has_times(table.labels):
        return call_rows(tables, plan_columns(tables, options, context.log, are_calls=True), options, log)
    columns = [name for name in table.columns if name not in dated]
    labels = next((labels_of(table, name) for name in columns if name in table.worded), None)
    # Words may label a row. Among its unnamed numbers they are a slip, and skipping one would shift the rest.
    table.keep(list(dropwhile(table.worded.__contains__, columns)))
    if table.has_header:
        table.keep([name for name in table.columns if name not in table.worded])
    require_numbers(table, options, log)
    return DayRows(frame_of(table), table.has_header, labels)


def _write_colons(table: Table) -> None:
    """A morning has too few rows to prove that 830 is a time. Here its column's name must do."""
    for name in table.columns:
        if (minutes := without_colon(table, name)) is not None:
            table.texts[name] = np.array(
                [None if np.isnan(one) else clock_name(one) for one in minutes], object
            )
            table.column(name)[:], table.worded = np.nan, table.worded | {name}
