"""Missing cells: their rows are dropped, or they are filled."""

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted, listing
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.dates import has_intervals
from dagscope.reading.table import Table


def take_unfinished(tables: list[Table], log: Log) -> Table | None:
    """A last row that stops short may be today so far. It is never filled in, nor trained on."""
    table = tables[0]
    filled = np.flatnonzero(np.isfinite(table.values[-1]))
    if len(tables) > 1 or len(table.values) < 3 or not len(filled) or filled[-1] == len(table.columns) - 1:
        return None
    log.add(f"The last row stops after “{table.columns[filled[-1]]}”, and was set aside as unfinished.")
    is_last = np.arange(len(table.values)) == len(table.values) - 1
    tables[0] = table.rows(~is_last)
    return table.rows(is_last)


def settle_gaps(tables: list[Table], options: ReadOptions, log: Log) -> None:
    """Leave the tables without a missing cell."""
    names, total = tables[0].columns, sum(len(table.values) for table in tables)
    gaps = {table: mask for table in tables if (mask := np.isnan(table.values)).any()}
    if not gaps:
        return
    cells = np.sum([mask.sum(axis=0) for mask in gaps.values()], axis=0)
    worst = [names[j] for j in np.argsort(-cells, kind="stable")[: np.count_nonzero(cells)]]
    where = f"in {listing(worst, 4)}"
    if len(tables) > 1:
        where += f", in the domain{'s' if len(gaps) > 1 else ''} {listing((table.name for table in gaps), 4)}"
    if options.missing != "zero" and (empty := _empty_columns(gaps)):
        remedies = [Remedy(f"leave out {listing(empty, 2)}", drop=empty)] if len(empty) < len(names) else []
        raise DataError(f"There is no number in {listing(empty)}. The gaps are {where}.", *remedies)
    if options.missing != "drop":
        for table, mask in gaps.items():
            _fill(table, mask, options.missing)
        how = "Counted as 0" if options.missing == "zero" else "Interpolated"
        rank = Rank.of_loss(cells.sum() / (total * len(names)))
        log.add(f"{how}: {counted(int(cells.sum()), 'missing cell')} {where}.", rank=rank)
        return

    gappy = {table: np.asarray(mask.any(axis=1)) for table, mask in gaps.items()}
    lost = sum(int(rows.sum()) for rows in gappy.values())
    remedies = [Remedy("interpolate them over time", missing="interpolate")]
    emptied = [table.name for table, rows in gappy.items() if rows.all()]
    if len(emptied) == len(tables):
        raise DataError(f"Every row has a missing cell. The gaps are {where}.", *remedies)
    if Rank.of_loss(cells.max() / total) == Rank.WARNING and len(names) > 2 and 2 * cells.max() > lost:
        remedies.append(Remedy(f"leave out “{worst[0]}”", drop=worst[:1]))
    first = next(iter(gappy))
    text = (
        f"Dropped {lost:,} of {counted(total, 'row')} for missing cells (the first is row "
        f"{first.lines[gappy[first]][0]} of {first.source}). The gaps are {where}."
    )
    if emptied:
        text += f" That leaves nothing of {listing(emptied)}."
    log.add(text, *remedies, rank=Rank.WARNING if emptied else Rank.of_loss(lost / total))
    tables[:] = [
        table.rows(~gappy[table]) if table in gappy else table
        for table in tables
        if table.name not in emptied
    ]


def _empty_columns(gaps: dict[Table, Bools]) -> list[str]:
    return list(
        dict.fromkeys(
            table.columns[j] for table, mask in gaps.items() for j in np.flatnonzero(mask.all(axis=0))
        )
    )


def _fill(table: Table, gaps: Bools, how: str) -> None:
    if how == "zero":
        table.values[gaps] = 0
        return
    # Within a day, so that no later day reaches an earlier one. A day without any value has only those.
    if has_intervals(table.columns):
        _interpolate(table.values, np.arange(len(table.columns)))
    _interpolate(table.values.T, table.places)


def _interpolate(all_series: Floats, places: Ints) -> None:
    for series in all_series:
        if (gaps := np.isnan(series)).any() and not gaps.all():
            series[gaps] = np.interp(places[gaps], places[~gaps], series[~gaps])
