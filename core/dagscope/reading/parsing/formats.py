"""From one file, frame or array to its tables. Nothing is ever unpickled."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Log, Remedy
from dagscope.reading.parsing.arrays import from_array, from_frame, from_named_arrays
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.delimited import read_delimited
from dagscope.reading.parsing.layout import NoNumbers
from dagscope.reading.parsing.matlab import read_matlab
from dagscope.reading.parsing.sources import OTHER_SUFFIXES, SUFFIXES
from dagscope.reading.parsing.text import WORKBOOK_STARTS, text_rows
from dagscope.reading.study.images import LabelImage, cifti_series
from dagscope.reading.table import Table, column_names, numbered


def read_value(value: Any, source: str, context: Context) -> list[Table]:
    """A frame or an array."""
    context = replace(context, from_python=True)
    if hasattr(value, "to_pandas"):
        value = value.to_pandas()
    if isinstance(value, pd.DataFrame | pd.Series):
        return [from_frame(pd.DataFrame(value), source, "data frame", context)]
    if isinstance(value, list | tuple) or hasattr(value, "__array__"):
        return from_array(np.asanyarray(value), source, "array", context)
    instead = "its .dataset" if hasattr(value, "dataset") else "files, data frames or arrays"
    raise InputError(f"Cannot read a {type(value).__name__}. Give {instead}.")


def read_file(data: bytes, suffix: str, source: str, context: Context) -> list[Table]:
    """The tables' ``path`` tells them apart, if there are several."""
    if suffix == ".dagscope":
        raise InputError(f"{source} is a saved analysis. Open it in the dashboard, or with load_analysis.")
    if suffix in OTHER_SUFFIXES:
        raise InputError(f"{source} is in a format that is not read. Use one of {', '.join(SUFFIXES)}.")
    if not data:
        raise NoNumbers(f"{source} is empty.")
    data = context.unpacked(data, source)
    if suffix in (".npy", ".npz"):
        return _read_numpy(data, source, context)
    if suffix == ".mat" and (data.startswith(b"MATLAB") or b"\0" in data[:20]):
        return read_matlab(data, source, context)
    if suffix == ".parquet":
        return [_read_parquet(data, source, context)]
    if suffix == ".dta":
        # Stata's labels often name only some of a scale's steps, so the numbers are taken.
        frame = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
        return [from_frame(frame, source, "Stata", context)]
    # Call-centre systems export plain text under the name .xls, so the content decides.
    if data.startswith(WORKBOOK_STARTS):
        from dagscope.reading.parsing.workbooks import read_workbook

        return read_workbook(data, source, context)
    return [read_delimited(data, source, context)]


def read_image(data: bytes, source: str, labels: LabelImage | None, context: Context) -> Table:
    if labels is None and ".ptseries." not in source and ".dtseries." not in source:
        remedy = Remedy("say where the regions are", label_image=...)
        raise DataError(f"{source} is an image, and taking regions from it needs an image of labels.", remedy)
    names, values = labels.series(data, source) if labels else cifti_series(data, source)
    context.allowance.take_cells(values.size, source)
    names = column_names(names, source, context.log)
    return Table(source, names, np.ascontiguousarray(values), numbered(len(values)), form="image")


def read_sheet(data: bytes, suffix: str, source: str, sheet: str | None, context: Context) -> pd.DataFrame:
    """A small table that describes the data, with its cells as written. Titles above it are skipped."""
    if suffix == ".parquet":
        return pd.read_parquet(io.BytesIO(data))
    if suffix == ".dta":
        return pd.read_stata(io.BytesIO(data))
    rows = text_rows(context.unpacked(data, source), source, context.options.encoding, sheet)
    widths = [sum(map(bool, row)) for row in rows]
    if not any(widths):
        raise DataError(f"{source} is empty.")
    top = next(i for i, width in enumerate(widths) if 2 * width > max(widths))
    names = column_names(rows[top], source, Log())
    body = [row[: len(names)] for row, width in zip(rows[top + 1 :], widths[top + 1 :], strict=True) if width]
    return pd.DataFrame(body, dtype=object).reindex(columns=range(len(names))).set_axis(names, axis=1)


def _read_parquet(data: bytes, source: str, context: Context) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    limits.require_within(
        file.metadata.num_rows * file.metadata.num_columns, limits.MAX_CELLS, "cells", source
    )
    return from_frame(file.read().to_pandas(), source, "Parquet", context)


def _read_numpy(data: bytes, source: str, context: Context) -> list[Table]:
    if data.startswith(b"PK"):
        context.archive(data, source)
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return from_array(loaded, source, "NumPy array", context)
        arrays = {name: loaded[name] for name in loaded if context.options.array in (name, None)}
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        raise DataError(
            f"{source} holds pickled objects, which are never loaded since they can run code. "
            "Save plain arrays of numbers."
        ) from None
    return from_named_arrays(arrays, source, "NumPy array", context)
