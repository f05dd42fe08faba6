"""The one reader, which the library, the command line and the dashboard share: parse, plan and shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.declared import naming_options
from dagscope.base.findings import DataError, Finding
from dagscope.data.calls import Calls
from dagscope.data.dataset import Dataset
from dagscope.data.nouns import Nouns
from dagscope.reading import vocabulary
from dagscope.reading.nouns import with_nouns
from dagscope.reading.options import NO_COLUMN, ReadOptions
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.dates import has_intervals
from dagscope.reading.parsing.sources import list_sources
from dagscope.reading.plan import Plan, PlannedFile
from dagscope.reading.planning.columns import plan_columns
from dagscope.reading.planning.files import Files, described_by, plan_files
from dagscope.reading.planning.long import WIDEST_LONG
from dagscope.reading.planning.missing import plan_missing
from dagscope.reading.shaping import companions
from dagscope.reading.shaping.columns import candidates
from dagscope.reading.shaping.long import spread
from dagscope.reading.shaping.names import not_renamed, rename, require_known, respelled, unify_names
from dagscope.reading.shaping.shape import Shaping
from dagscope.reading.table import Table, all_columns, numbered

PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 40


@dataclass(frozen=True, eq=False)
class Reading:
    """A data set, and all that was decided on the way to it."""

    dataset: Dataset
    #: By rank, the weightiest first.
    findings: tuple[Finding, ...] = ()
    #: A day x interval table's partly filled last row: NaN where missing, named by its date if any.
    unfinished_row: pd.Series | None = None
    plan: Plan = field(default_factory=Plan)
    #: The calls by queue, day and interval, if that is what the data is.
    calls: Calls | None = None
    #: Whether dates had the day before the month, where that mattered.
    day_first: bool | None = None
    #: What the options can choose from: the columns of numbers, and the domains.
    number_columns: tuple[str, ...] = ()
    all_domains: tuple[str, ...] = ()
    #: The top left corner of each table of data as it was parsed, by its source.
    corners: Mapping[str, Table] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user must be told."""
        return tuple(finding.worded() for finding in self.findings)

    @property
    def files(self) -> list[PlannedFile]:
        """The files, sheets and matrices that were read as data."""
        return [file for file in self.plan.files if file.source in self.corners]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.plan.columns)

    @property
    def domain_column(self) -> str | None:
        return ",".join(self.plan.named("domain")) or None


@naming_options(ReadOptions)
def read(source: Any, **options: Any) -> Reading:
    """Read data as the analyst has it.

    Parameters
    ----------
    source
        A path (file, folder or zip), an upload ``(name, bytes)``, a frame, an array, a list or dict of
        those, or a ``Dataset``. Input that cannot be used raises ``InputError``.

    Returns
    -------
    The ``dataset``, the ``plan`` that gave each file and column its role, and ``notes`` on what was changed.

    Other Parameters
    ----------------
    """
    context = Context(ReadOptions.of(options))
    if isinstance(source, Dataset):
        return _prepared_again(source, context)
    files = plan_files(list_sources(source, context), context)
    tables, log = files.tables, context.log
    corners = {table.source: _corner(table) for table in tables}
    plan, facts, context = _planned(tables, files, context)
    day_first = next((table.day_first for table in tables if table.day_first is not None), None)
    worded = frozenset().union(*(table.worded for table in tables))
    numbers = [name for name in all_columns(tables) if name not in worded]

    shaping = Shaping(tables, plan, files, context)
    dataset = shaping.dataset()
    if plan.layout in ("counts", "events"):
        numbers = list(shaping.calls.intervals) if shaping.calls else numbers
    if facts is not None:
        dataset = replace(dataset, variable_facts=facts.reindex(list(dataset.variables)))
    return Reading(
        with_nouns(dataset, plan),
        log.findings(corners),
        shaping.unfinished_row,
        plan,
        shaping.calls,
        day_first,
        tuple(numbers),
        (*shaping.all_domains, *files.unopened),
        corners,
    )


def _planned(
    tables: list[Table], files: Files, context: Context
) -> tuple[Plan, pd.DataFrame | None, Context]:
    """The plan, what is known of the variables, and the options in the columns' own spelling."""
    log, wanted = context.log, context.options.rename or {}
    unify_names(tables, log)
    # The variables of a long table have no names until it is laid out.
    may_be_long = any(name in vocabulary.MEASURED for name in tables[0].columns[:WIDEST_LONG])
    facts = None if may_be_long else companions.region_facts(tables, files, context)
    renamed = rename(tables, wanted)
    options = respelled(context.options, all_columns(tables))
    plan = replace(plan_columns(tables, options, log), files=tuple(files.planned.values()))
    if plan.layout == "long":
        tables[:] = [spread(table, plan, options, log) for table in tables]
    if may_be_long:
        facts = companions.region_facts(tables, files, context)
    renamed |= rename(tables, not_renamed(wanted, renamed))
    require_known(not_renamed(wanted, renamed), all_columns(tables))
    options = respelled(options, all_columns(tables)) if plan.layout == "long" else options
    if plan.layout not in ("counts", "events"):
        plan = plan_missing(tables, candidates(tables, plan), plan, options, log)
    return plan, None if facts is None else facts.rename(renamed), replace(context, options=options)


def _corner(table: Table) -> Table:
    return table.rows(np.arange(min(PREVIEW_ROWS, len(table.values)))).only(table.columns[:PREVIEW_COLUMNS])


def _prepared_again(dataset: Dataset, context: Context) -> Reading:
    """A data set has nothing left to guess, but can be prepared further."""
    options, names = context.options, dataset.variables
    if dataset.transform != "none":
        if options.transform not in ("none", dataset.transform) or options.interval:
            raise DataError(f"The transform {dataset.transform} has been applied to this data already.")
        options = replace(options, transform="none")
    if options.domain not in (None, NO_COLUMN):
        raise DataError("This data has its domains already, so no column can give them.")
    if not options.given():
        return Reading(
            dataset, plan=Plan.of_variables(names), number_columns=names, all_domains=dataset.domains
        )
    dataset = dataset.with_constants()
    tables = [_table_of(dataset, e) for e in range(len(dataset.domains))]
    files = described_by(context)
    facts = companions.region_facts(tables, files, context) if options.atlas is not None else None
    facts = dataset.variable_facts if facts is None else facts
    renamed = rename(tables, options.rename or {})
    require_known([*not_renamed(options.rename or {}, renamed), *(options.roles or ())], all_columns(tables))
    columns = tuple(all_columns(tables))
    options = respelled(options, columns)
    layout = "days" if has_intervals(list(columns)) and (options.hours or options.interval) else "wide"
    plan = Plan.of_variables(columns, layout, options.roles)
    plan = replace(plan, missing_codes=options.codes_for(columns), censored=bool(options.censored))
    shaping = Shaping(tables, plan, files, replace(context, options=options))
    prepared = shaping.dataset()
    # Windows, and domains that were joined, are no longer people or sessions.
    has_same_domains = set(prepared.domains) <= set(dataset.domains)
    prepared = replace(
        prepared,
        nouns=dataset.nouns if has_same_domains else replace(dataset.nouns, domain=Nouns.domain),
        transform=dataset.transform if options.transform == "none" else options.transform,
        variable_facts=None if facts is None else facts.rename(renamed).reindex(list(prepared.variables)),
    )
    return Reading(
        prepared, context.log.findings(), plan=plan, number_columns=columns, all_domains=shaping.all_domains
    )


def _table_of(dataset: Dataset, domain: int) -> Table:
    name, block = dataset.domains[domain], dataset.blocks[domain]
    return Table(
        f"“{name}”",
        list(dataset.variables),
        block.copy(),
        numbered(len(block)),
        name=name,
        labels=dataset.row_labels[domain] if dataset.row_labels else None,
        places=dataset.numbers_of_rows(domain),
        facts={} if dataset.domain_facts is None else dataset.domain_facts.loc[name].to_dict(),
    )
