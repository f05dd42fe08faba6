"""From aligned tables to a data set: gaps, the transform, drift, nuisance and windows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.arrays import Bools, Floats
from dagscope.base.findings import DataError, Log, Remedy
from dagscope.base.wording import counted, listing
from dagscope.data.checks import is_constant
from dagscope.data.dataset import PERSON, Dataset
from dagscope.data.transforms import TRANSFORMS
from dagscope.reading.options import ReadOptions
from dagscope.reading.table import Table
from dagscope.stats.least_squares import least_squares


def prepare(
    tables: list[Table], variables: list[str], today: Table | None, options: ReadOptions, log: Log
) -> Dataset:
    """The tables hold the ``variables`` and then the nuisance columns, without a gap. They are used up.

    ``today`` is an unfinished row, which is prepared in place along with them.
    """
    nuisance, unfinished = tables[0].columns[len(variables) :], [today] if today else []
    varying = variables if options.variables else _varying(tables, variables, log)
    # A day's constant intervals are remembered, since forecasts count intervals.
    if len(tables) > 1 or options.windows or not _transformable(tables[0], variables, varying, options):
        variables = varying
    for table in (*tables, *unfinished):
        table.keep(variables + nuisance)
    _transform([*tables, *unfinished], len(variables), options.transform)
    if options.detrend or nuisance:
        for table in tables:
            _regress_out(table, unfinished, len(variables), bool(options.detrend))
        removed = ["a straight-line drift" if options.detrend else "", listing(nuisance)]
        log.add(f"Regressed out of every variable, domain by domain: {' and '.join(filter(None, removed))}.")
    fixed = set(variables).difference(varying)
    constants = [
        (j, name, float(tables[0].values[0, j])) for j, name in enumerate(variables) if name in fixed
    ]
    for table in tables:
        table.keep(varying)
    for table in unfinished:
        table.keep(variables)
    if options.windows:
        tables = _windows(tables, options.windows, log)
    return _dataset(tables, options.transform, tuple(constants))


def _dataset(tables: list[Table], transform: str, constants: tuple[tuple[int, str, float], ...]) -> Dataset:
    names = [table.name for table in tables]
    labels = [table.labels for table in tables if table.labels is not None]
    facts = [table.facts for table in tables]
    has_jumps = any(table.places[-1] - table.places[0] >= len(table.places) for table in tables)
    return Dataset(
        tuple(tables[0].columns),
        tuple(names),
        tuple(np.ascontiguousarray(table.values) for table in tables),
        transform,
        row_labels=tuple(labels) if len(labels) == len(tables) else None,
        constants=constants,
        row_numbers=tuple(table.places for table in tables) if has_jumps else None,
        domain_facts=pd.DataFrame(facts, names) if any(facts) else None,
    )


def _transformable(table: Table, variables: list[str], varying: list[str], options: ReadOptions) -> bool:
    """Whether the constant columns can go through the transform. If not, that is no reason to refuse."""
    live = set(varying)
    constants = table.values[0, [j for j, name in enumerate(variables) if name not in live]]
    return not _outside(constants, options.transform).any()


def _outside(values: Floats, transform: str) -> Bools:
    return values <= 0 if transform == "log" else (values < 0) & (transform == "sqrt")


def _varying(tables: list[Table], variables: list[str], log: Log) -> list[str]:
    """A column that never varies within a domain has nothing for any method, but may describe the domains."""
    constant = np.ones(len(variables), bool)
    for table in tables:
        if constant.any():
            constant &= is_constant(table.values[:, : len(variables)])
    if constant.all():
        if max(len(table.values) for table in tables) == 1:
            place = "each domain" if len(tables) > 1 else tables[0].source
            raise DataError(f"There is only one row of numbers in {place}.")
        raise DataError(f"Every column of {tables[0].source} is constant: {listing(variables)}.")
    for j in np.flatnonzero(constant):
        if len({table.values[0, j] for table in tables}) > 1:
            for table in tables:
                table.facts.setdefault(variables[j], float(table.values[0, j]))
    if names := [name for name, fixed in zip(variables, constant, strict=True) if fixed]:
        log.add(
            f"Set aside as constant{' within every domain' if len(tables) > 1 else ''}: {listing(names)}."
        )
    return [name for name, fixed in zip(variables, constant, strict=True) if not fixed]


def _transform(tables: list[Table], width: int, transform: str) -> None:
    """Transform the first ``width`` columns in place."""
    if transform == "none":
        return
    faulty = {table: mask for table in tables if (mask := _outside(table.values[:, :width], transform)).any()}
    for table, outside in faulty.items():
        row, j = np.argwhere(outside)[0]
        affected = np.any([mask.any(axis=0) for mask in faulty.values()], axis=0)
        names = [table.columns[k] for k in np.flatnonzero(affected)]
        need = (
            "log needs values above zero" if transform == "log" else "sqrt needs values that are not negative"
        )
        remedies = [Remedy("leave the values as they are", transform="none")]
        if not any((one.values[:, :width] < 0).any() for one in faulty):
            remedies = [Remedy("take square roots", transform="sqrt")]
        if len(names) < width:
            remedies.append(Remedy(f"leave out {listing(names, 2)}", drop=names))
        text = (
            f"{need}, but in {table.source} the column “{table.columns[j]}” has {table.values[row, j]:g} in "
            f"row {table.lines[row]}."
        )
        raise DataError(text + (f" In all, it affects {listing(names)}." if names[1:] else ""), *remedies)
    for table in tables:
        table.values[:, :width] = TRANSFORMS[transform].forward(table.values[:, :width])


def _regress_out(table: Table, unfinished: list[Table], width: int, detrend: bool) -> None:
    """Take least-squares fits on time and the columns past ``width`` from the others. Means are kept."""
    dated = isinstance(dates := table.labels, pd.DatetimeIndex) and dates.is_unique and not dates.hasnans

    def regressors(of: Table) -> Floats:
        # Dates, or else the rows' places in the recording, leave room for rows that were dropped.
        time = (pd.DatetimeIndex(of.labels) - pd.Timestamp(0)).total_seconds() if dated else of.places
        return np.column_stack([of.values[:, width:], time]) if detrend else of.values[:, width:]

    design = regressors(table)
    if len(design) < design.shape[1] + 3:
        raise DataError(
            f"“{table.name}” has too few rows to regress out {counted(design.shape[1], 'column')}."
        )
    centre, mean = design.mean(axis=0), table.values[:, :width].mean(axis=0)
    centred, targets = np.where(is_constant(design), 0, design - centre), table.values[:, :width] - mean
    weights = least_squares(centred.T @ centred, centred.T @ targets).weights
    for of in (table, *unfinished):
        of.values[:, :width] -= (regressors(of) - centre) @ weights
    # What is left of a column that was explained in full is rounding, which must not pass for signal.
    explained = np.flatnonzero(table.values[:, :width].std(axis=0) <= 1e-9 * targets.std(axis=0))
    table.values[:, explained] = mean[explained]


def _windows(tables: list[Table], count: int, log: Log) -> list[Table]:
    limits.require_within(count * len(tables), limits.MAX_DOMAINS, "domains", "The windows")
    windows, spare = [], 0
    for table in tables:
        length = len(table.values) // count
        if length < 2:
            raise DataError(
                f"“{table.name}” has {counted(len(table.values), 'row')}: too few for {count} windows."
            )
        spare += len(table.values) % count
        # Windows of one recording are not independent of each other.
        prefix, facts = (f"{table.name} / ", {PERSON: table.name} | table.facts) if tables[1:] else ("", {})
        for k in range(count):
            rows = table.rows(np.arange(k * length, (k + 1) * length))
            windows.append(replace(rows, name=f"{prefix}window {k + 1}", facts=facts))
    left_over = f" Dropped {counted(spare, 'row')} left over at the end." if spare else ""
    log.add(f"Each recording was cut into {counted(count, 'equal window')}, as domains.{left_over}")
    return windows
