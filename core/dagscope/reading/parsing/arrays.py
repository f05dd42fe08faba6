"""Tables from frames, from arrays, and from the named arrays of a NumPy or MATLAB file."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.findings import DataError, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.parsing.cells import as_name, typed_table
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.layout import Layout, NoNumbers
from dagscope.reading.parsing.rows import oriented
from dagscope.reading.table import Table, column_names, numbered, unnamed

MATLAB = "MATLAB array"
#: Neighbouring time points correlate by at least this much more than neighbouring regions or people.
SMOOTH = 0.3
#: From this many rows on, squared correlations do not differ by this factor by chance.
FEWEST_TO_COMPARE, MORE_ALIKE = 50, 3


def from_frame(frame: pd.DataFrame, source: str, form: str, context: Context) -> Table:
    context.allowance.take_cells(frame.size, source)
    index, levels = frame.index, 0
    if any(index.names) or index.dtype.kind not in "iuf":
        free = [name if name not in frame.columns else None for name in index.names]
        frame, levels = (
            frame.reset_index(names=[name or "" for name in free], allow_duplicates=True),
            len(free),
        )
    names = column_names(list(map(as_name, frame.columns)), source, context.log)
    table = typed_table(frame, names, source, context.options, context.log, likely_mark=".")
    table.form, table.from_python, table.not_measured = form, context.from_python, frozenset(names[:levels])
    return oriented(table, Layout(names, 0, len(names)), context.options, context.log)


def from_array(array: np.ndarray, source: str, form: str, context: Context) -> list[Table]:
    if array.dtype.names:
        return [from_frame(pd.DataFrame(array.ravel()), source, form, context)]
    if array.dtype.kind in "OUSc" and array.ndim == 2:
        return [from_frame(pd.DataFrame(array).rename(columns=unnamed), source, form, context)]
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiub" or not array.size:
        raise NoNumbers(
            f"{source} has the shape {array.shape} and the type {array.dtype}. It must hold real "
            "numbers, as rows x variables or domains x rows x variables."
        )
    if array.ndim == 3:
        blocks = _domains_first(array, form, context)
        limits.require_within(len(blocks), limits.MAX_DOMAINS, "domains", source)
        named = {f"D{e + 1}": block for e, block in enumerate(blocks)}
        return from_several(named, source, form, context)
    context.allowance.take_cells(array.size, source)
    names = list(map(unnamed, range(array.shape[1])))
    values = np.array(np.ma.filled(array.astype(float, copy=False), np.nan), order="C")
    table = Table(source, names, values, numbered(len(array)), form=form, from_python=context.from_python)
    return [oriented(table, Layout(None, 0, len(names)), context.options, context.log)]


def from_several(arrays: Mapping[str, np.ndarray], source: str, form: str, context: Context) -> list[Table]:
    tables = []
    for name, array in arrays.items():
        for table in from_array(array, f"{source}, {name}", form, context):
            table.path = (name, *table.path)
            tables.append(table)
    return tables


def _domains_first(array: np.ndarray, form: str, context: Context) -> np.ndarray:
    last, transposed, turned = context.options.domains_last, context.options.transpose, False
    if last is None and form.startswith(MATLAB) and not transposed:
        # MATLAB users stack recordings along the last axis, with time on either of the others.
        last = _starts_with_time(array)
        turned = not last and transposed is None and _starts_with_variables(array)
        last = last or turned
    axes = "variables x rows" if transposed or turned else "rows x variables"
    context.log.add(
        f"The {' x '.join(map(str, array.shape))} array was read as "
        f"{f'{axes} x domains' if last else f'domains x {axes}'}.",
        Remedy(f"take the {'first' if last else 'last'} axis for the domains", domains_last=not last),
    )
    return array.T if turned else np.moveaxis(array, -1, 0) if last else array


def _starts_with_time(array: np.ndarray) -> bool:
    """Of the first two axes, time is the one along which the values move far more smoothly, or the longer."""

    def smoothness(series: np.ndarray) -> float:
        unit = _unit_series(series)
        return float(np.sum(unit[1:] * unit[:-1], axis=0).mean())

    lead = smoothness(array) - smoothness(array.swapaxes(0, 1))
    is_evident = abs(lead) > SMOOTH and min(array.shape[:2]) >= FEWEST_TO_COMPARE
    return lead > 0 if is_evident else len(array) >= array.shape[1]


def _starts_with_variables(array: np.ndarray) -> bool:
    """With time in the middle: one person's regions move together, and one region's people do not."""

    def likeness(unit: np.ndarray) -> float:
        """Among the series along the second axis."""
        correlations = np.einsum("tik,tjk->kij", unit, unit)
        return float(np.mean(correlations[:, ~np.eye(unit.shape[1], dtype=bool)] ** 2))

    if array.shape[1] < FEWEST_TO_COMPARE or min(array.shape) < 2:
        return False
    unit = _unit_series(array.swapaxes(0, 1))
    return likeness(unit) > MORE_ALIKE * likeness(unit.swapaxes(1, 2))


def _unit_series(array: np.ndarray) -> np.ndarray:
    """Some of the series along the first axis, centred and of length 1."""
    corner = np.nan_to_num(array[:, :20, :20].astype(float), posinf=0, neginf=0)
    corner -= corner.mean(axis=0)
    return corner / np.maximum(np.linalg.norm(corner, axis=0), np.finfo(float).tiny)


def from_named_arrays(arrays: dict[str, np.ndarray], source: str, form: str, context: Context) -> list[Table]:
    """The matrices are the tables. A list of strings may name their columns, and a vector their domains."""
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "fiubc"}
    matrices = {name: array for name, array in numeric.items() if array.ndim > 1 and min(array.shape) > 1}
    if not matrices:
        vectors = {name: array.ravel() for name, array in arrays.items() if array.size > 1}
        if len(vectors) > 1 and len({len(vector) for vector in vectors.values()}) == 1:
            return [from_frame(pd.DataFrame(vectors), source, form, context)]
        called = f" called “{context.options.array}”" if context.options.array else ""
        raise NoNumbers(f"{source} has no matrix of numbers{called}.")
    tables, log = _matrices(matrices, source, form, context), context.log
    first, used = tables[0], list(matrices)
    labels = [
        name for name, one in arrays.items() if name not in numeric and one.shape == (len(first.columns),)
    ]
    if len(labels) == 1:
        log.add(f"The variables' names were taken from “{labels[0]}”.", rank=Rank.DETAIL)
        used += labels
        for table in tables:
            table.rename(column_names(list(map(as_name, arrays[labels[0]])), source, log))
            table.has_header = True
    for name, vector in numeric.items():
        if len(tables) == 1 and vector.shape == (len(first.values),) and name in vocabulary.LABEL:
            first.add(name, vector)
            used.append(name)
    if unused := [name for name in arrays if name not in used]:
        log.add(f"Set aside, as not matrices of numbers: {listing(unused)}.", rank=Rank.DETAIL)
    return tables


def _matrices(matrices: dict[str, np.ndarray], source: str, form: str, context: Context) -> list[Table]:
    if len(matrices) == 1:
        [(name, array)] = matrices.items()
        return from_array(array, source, f"{form} “{name}”", context)
    # A square matrix beside the series is their connectivity, not another recording.
    series = {name: array for name, array in matrices.items() if array.shape[-1] != array.shape[-2]}
    widths = {array.shape[-2 if context.options.transpose else -1] for array in series.values()}
    if len(widths) != 1 or len(series) < len(matrices):
        choices = dict.fromkeys(re.sub(r" \d+$", "", name) for name in series or matrices)
        raise DataError(
            f"{source} holds matrices of different shapes: {listing(matrices)}.",
            *(
                Remedy(f"take “{name}”", array=name)
                for name in list(choices)[:4]
                if name != context.options.array
            ),
        )
    context.log.add(f"Each matrix of {source} was read as one domain.", Remedy("take one", array=...))
    return from_several(matrices, source, form, context)
