"""Which way a table lies, and which of its rows are not observations."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted, listing
from dagscope.reading import vocabulary
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.cells import CLOCK, STAMP, as_name, as_text
from dagscope.reading.parsing.dates import holds
from dagscope.reading.parsing.layout import Layout, NoNumbers
from dagscope.reading.table import Table, column_names, numbered, unnamed

#: With this many columns for each row, the rows may be the variables. A header of names speaks against it.
WIDE, WIDE_WITH_NAMES = 2, 10
#: Totals and means make up no more than this share of a table's rows.
MOST_TOTALS = 0.25
#: A sum or mean is of at least so many rows. With its spread and the like, it takes at most so many.
FEWEST_SUMMED, MOST_STATISTICS = 4, 4
#: A mean is written to within this many standard deviations.
SUMMARY_ROUNDING = 1e-3


def oriented(
    table: Table, layout: Layout, options: ReadOptions, log: Log, blank: Bools | None = None
) -> Table:
    """The table with one observation in each row. ``blank`` marks rows on which nothing was written."""
    table.has_header = layout.header is not None
    _drop_margins(table)
    table = _observations(table, blank, log)
    if not len(table.values):
        raise NoNumbers(f"{table.source} has no rows of numbers.")
    if options.transpose is None and (layout.labelled_rows or _has_days_across(table)):
        log.add(
            "Each labelled row was read as one variable.",
            Remedy("read the columns as variables", transpose=False),
            source=table.source,
        )
    elif not options.transpose:
        limits.require_within(len(table.columns), limits.MAX_VARIABLES, "columns", table.source)
        _suggest_transposing(table, options, log)
        return table
    return _transposed(table, log)


def _drop_margins(table: Table) -> None:
    """A column with neither a name nor a value is only a separator at the edge of each line."""
    nameless = [name for name in table.columns if name.startswith("Unnamed: ")]
    if not table.has_header and table.form.endswith("text"):
        nameless = table.columns[-1:]
    margins = {
        name
        for name in nameless
        if np.isnan(table.column(name)).all() and pd.isna(table.texts.get(name, np.array([]))).all()
    }
    if margins:
        table.keep([name for name in table.columns if name not in margins])


def _observations(table: Table, blank: Bools | None, log: Log) -> Table:
    if not table.columns:
        raise NoNumbers(f"{table.source} is empty.")
    numberless = np.isnan(table.values[:, -1])
    numberless[numberless] = np.isnan(table.values[numberless]).all(axis=1)
    written = sum(
        (pd.notna(cells).astype(int) for cells in table.texts.values()), np.zeros(len(numberless), int)
    )
    dropped = numberless & (written == 0)
    end = np.flatnonzero(~dropped).max(initial=0)
    if not table.worded:
        # In a series of numbers, a row of n/a is an observation that is missing, and keeps its place.
        dropped[:end] &= False if blank is None else blank[:end]
    if inside := int(dropped[:end].sum()):
        log.add(f"Skipped {counted(inside, 'empty row')}.", source=table.source, rank=Rank.DETAIL)
    remarks = _remarks(table, numberless & (written > 0), numberless)
    reasons = {
        "as a repeat of the header": _repeated_headers(table),
        "as a footnote": remarks,
        "as a total": _totals(table, dropped | remarks),
    }
    for reason, rows in reasons.items():
        if (rows := rows & ~dropped).any():
            lines = ", ".join(map(str, table.lines[rows][:5])) + (", …" if rows.sum() > 5 else "")
            text = f"{'Rows' if rows.sum() > 1 else 'Row'} {lines}: set aside {reason}."
            log.add(text, source=table.source, rank=Rank.DETAIL)
            dropped |= rows
    if dropped.any():
        table = table.rows(~dropped)
        table.places = numbered(len(table.values), 0)
    return table


def _repeated_headers(table: Table) -> Bools:
    """Files that were joined end to end keep their headers."""
    named = [name for name, cells in table.texts.items() if cells.dtype == object]
    if 2 * len(named) <= len(table.columns):
        return np.zeros(len(table.values), bool)
    return np.sum([table.texts[name] == name for name in named], axis=0) > len(table.columns) / 2


def _remarks(table: Table, worded: Bools, numberless: Bools) -> Bools:
    """Rows of words alone below the last row of data."""
    remarks = np.zeros(len(worded), bool)
    if not numberless.all():
        for i in range(len(worded) - 1, np.flatnonzero(~numberless)[-1], -1):
            if worded[i] and _is_like_the_rows_above(table, i):
                break
            remarks[i] = worded[i]
    return remarks


def _is_like_the_rows_above(table: Table, row: int) -> bool:
    """A row whose numbers are missing still has its date, or its labels, and only where the others do."""
    filled = {name: cells for name, cells in table.texts.items() if pd.notna(cells[row])}
    if not all(name in table.worded for name in filled):
        return False
    return len(filled) > max(1, len(table.worded) / 2) or any(
        cells.dtype != object or STAMP.fullmatch(cells[row]) or (cells[:row] == cells[row]).any()
        for cells in filled.values()
    )


def _totals(table: Table, dropped: Bools) -> Bools:
    """Rows labelled as a total or mean, and those at the foot from a sum or mean of all the others on."""
    totals = np.zeros(len(dropped), bool)
    for name in table.columns[:2]:
        cells = table.texts.get(name)
        if cells is not None and cells.dtype == object:
            # Among dates or times, “Week 3 total” and “Max” can be nothing else.
            timed = holds(STAMP, table, name) or holds(CLOCK, table, name)
            kind = vocabulary.STATISTIC if timed else vocabulary.SUMMARY
            ends = {*cells[:2000], *cells[-2000:]}
            if not (labels := [cell for cell in ends if str(cell) in kind]):
                continue
            labelled = np.isin(cells, labels)
            # A domain may be called "average": its rows then stand together, or are a large share.
            is_domain = (labelled[2:] & labelled[1:-1] & labelled[:-2]).any() or labelled.mean() > MOST_TOTALS
            if not is_domain or labelled.sum() <= len(labels):
                totals |= labelled
                # A mean at the foot of a table brings its spread and its range along.
                foot = len(list(takewhile(lambda cell: str(cell) in vocabulary.STATISTIC, cells[::-1])))
                if 0 < foot < MOST_TOTALS * len(cells) and labelled[-foot:].any():
                    totals[-foot:] = True
    rows = np.flatnonzero(~dropped & ~totals)
    if not table.from_python:
        for last in range(max(FEWEST_SUMMED, len(rows) - MOST_STATISTICS), len(rows)):
            if _ends_in_summary(table.values[:, -20:], rows[: last + 1]):
                totals[rows[last:]] = True
                break
    return totals


def _ends_in_summary(values: Floats, rows: Ints) -> bool:
    """Whether the last row is the others' sum or mean, in two columns or more and in all that could tell."""
    agreeing, filled = 0, np.flatnonzero(np.isfinite(values[rows[-1]]) & (values[rows[-1]] != 0))
    if len(filled) < 2:
        return False
    for j in filled:
        above, last = values[rows[:-1], j], values[rows[-1], j]
        above = above[np.isfinite(above)]
        if np.count_nonzero(above) > 2 and above.min() < above.max():
            # A mean is told by the spread: a signal far from zero is always near it in proportion.
            is_mean = abs(last - above.mean()) < SUMMARY_ROUNDING * above.std()
            if not (is_mean or np.isclose(above.sum(), last, rtol=1e-4, atol=0)):
                return False
            agreeing += 1
    return agreeing > 1


def _has_days_across(table: Table) -> bool:
    times = table.texts.get(table.columns[0])
    return (
        times is not None
        and len(table.columns) > 2
        and all(STAMP.fullmatch(name) or name in vocabulary.STATISTIC for name in table.columns[1:])
        and STAMP.fullmatch(table.columns[1]) is not None
        and all(CLOCK.fullmatch(as_text(cell)) for cell in times)
    )


def _suggest_transposing(table: Table, options: ReadOptions, log: Log) -> None:
    rows, columns = table.values.shape
    named = table.has_header and not table.columns[-1].isdigit()
    if options.transpose is None and rows > 1 and columns > (WIDE_WITH_NAMES if named else WIDE) * rows:
        log.add(
            f"There are far more columns ({columns:,}) than rows. The columns were read as the variables.",
            Remedy("read each row as a variable", transpose=True),
            source=table.source,
        )


def _transposed(table: Table, log: Log) -> Table:
    limits.require_within(len(table.values), limits.MAX_VARIABLES, "variables", table.source)
    labels = [name for name in table.columns if name in table.worded]
    first = table.columns[0]
    if not labels and (
        first.startswith("Unnamed: ")
        or (table.has_header and table.columns[-1].isdigit() and not first.isdigit())
    ):
        labels = [first]
    if labels[1:]:
        log.add(f"Set aside as text: {listing(labels[1:])}.", source=table.source)
    names = list(map(unnamed, range(len(table.values))))
    if labels:
        cells = table.texts[labels[0]] if labels[0] in table.worded else table.column(labels[0])
        names = column_names([as_name(cell) for cell in pd.Index(cells)], table.source, log)
    if totals := [name for name in table.columns if name not in labels and name in vocabulary.SUMMARY]:
        log.add(f"Set aside as a total: {listing(totals)}.", source=table.source)
    table.keep([name for name in table.columns if name not in labels + totals])
    for name, cells in table.texts.items():
        if len(stray := np.flatnonzero(pd.notna(cells) & np.isnan(table.column(name)))):
            line, cell = table.lines[stray[0]], cells[stray[0]]
            raise DataError(f"In {table.source}, row {line} has the text “{cell}” among its numbers.")
    turned = replace(
        table,
        columns=names,
        values=np.ascontiguousarray(table.values.T),
        lines=numbered(len(table.columns)),
        texts={},
        worded=frozenset(),
        not_measured=frozenset(),
        has_header=bool(labels),
        form=f"{table.form}, transposed",
    )
    if table.has_header and all(map(STAMP.fullmatch, table.columns)) and "date" not in names:
        turned.add("date", np.full(len(turned.values), np.nan))
        turned.texts, turned.worded = {"date": np.array(table.columns, dtype=object)}, frozenset(["date"])
    return turned
