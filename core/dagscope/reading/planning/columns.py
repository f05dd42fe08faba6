"""Each column's role: the user's choice, or else that of the first rule that fits, or else a variable."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from dagscope.base.findings import Log, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.options import NO_COLUMN, ReadOptions
from dagscope.reading.parsing.dates import label_rows
from dagscope.reading.plan import CHOSEN, Plan, PlannedColumn
from dagscope.reading.planning.counts import counts_by_time
from dagscope.reading.planning.domains import choose_domains
from dagscope.reading.planning.draft import Draft
from dagscope.reading.planning.evidence import NEAR_THE_EDGE, Column
from dagscope.reading.planning.layouts import choose_layout
from dagscope.reading.planning.ratings import number_ratings
from dagscope.reading.shaping.names import require_known
from dagscope.reading.table import LARGEST, Table

DATES, UNCHOSEN = "the rows' dates or times", "not among the chosen variables"
MOSTLY_EMPTY = "empty in most rows"


def _groups_rows(column: Column) -> bool:
    """Repeated words, or repeated whole numbers under a name for groups: “Sub” may also be a region."""
    name = column.name
    if column.is_text or name in vocabulary.DOMAIN or name in vocabulary.QUEUE_ONLY:
        return column.repeats
    is_key = name in vocabulary.PERIOD or name in vocabulary.IDENTIFIER or name in column.first.not_measured
    return is_key and column.repeats and 2 * column.stretches <= len(column.codes)


def _counts_rows(column: Column) -> bool:
    """By its name and its values together. In a file, even steps suffice under any name."""
    if column.name in vocabulary.COUNTER and column.is_whole:
        return True
    # With a row or two for each person, their numbers come equally often, and those of a region “Sub” do not.
    if column.name in vocabulary.PERSON and column.is_whole:
        return column.keeps_order or bool(np.ptp(column.sizes) <= 1)
    if column.name in vocabulary.CLOCK or column.name in vocabulary.COUNTER:
        # Any 0 and 1, such as a treatment “T”, can be read as a count that starts again and again.
        return column.takes_turns if len(column.sizes) == 2 else column.keeps_order
    is_timed_count = column.first.labels is not None and column.name in vocabulary.COUNT
    return not (column.first.from_python or is_timed_count) and (
        column.steps_evenly or column.rises_like_an_id
    )


def _records_response(column: Column) -> bool:
    return column.name in vocabulary.RESPONSE_RECORD and any(
        name in vocabulary.RESPONSE_ID for name in column.first.worded
    )


class Rule(NamedTuple):
    role: str
    reason: str
    fits: Callable[[Column], bool]


RULES = (
    Rule("ignored", "empty", lambda column: column.is_empty),
    Rule("ignored", "further dates or times", lambda column: column.is_timed),
    Rule("ignored", "the survey tool's records", _records_response),
    Rule("label", "labels", _groups_rows),
    Rule("label", "labels", lambda column: not column.first.from_python and column.names_units),
    Rule("ignored", "text", lambda column: column.is_text),
    Rule("counter", "row numbers or times", _counts_rows),
    Rule("ignored", "not a measurement", lambda column: column.name in column.first.not_measured),
)


def plan_columns(tables: list[Table], options: ReadOptions, log: Log, are_calls: bool = False) -> Plan:
    """The layout and the roles. Dates become the tables' row labels on the way."""
    draft = Draft(tables, options, log)
    _follow_options(draft)
    number_ratings(draft)
    doubtful = [name for name in _doubtful(tables) if draft.is_open(name)]
    for table in tables:
        for name in label_rows(table, doubtful, draft.chosen("time"), options, log):
            draft.give(name, "time", DATES)
    for name in filter(draft.is_open, doubtful):
        column = draft.column(name)
        if rule := next((rule for rule in RULES if rule.fits(column)), None):
            draft.give(name, rule.role, rule.reason)
    layout = (are_calls and counts_by_time(draft, known=True)) or choose_layout(draft)
    if layout not in ("counts", "events"):
        choose_domains(draft, layout)
    if options.variables is None:
        if layout == "wide" and options.missing == "drop" and not options.dead and not tables[0].from_python:
            for name in _mostly_empty(tables, draft.guessed("variable")):
                draft.give(name, "ignored", MOSTLY_EMPTY)
        _report(draft, layout)
    else:
        parts = {
            part for new, parts in (options.merge or {}).items() if new in options.variables for part in parts
        }
        for name in set(draft.named("variable")) - parts:
            draft.give(name, "ignored", UNCHOSEN)
    return Plan(layout, columns=tuple(PlannedColumn(name, *role) for name, role in draft.roles.items()))


def _follow_options(draft: Draft) -> None:
    """Later options outrank earlier ones."""
    options, columns = draft.options, list(draft.roles)
    domain = [] if options.domain in (None, NO_COLUMN) and options.domain not in columns else [options.domain]
    if domain and domain[0] not in columns:
        domain = [part.strip() for part in str(options.domain).split(",")]
    named = {
        "nuisance": options.nuisance or (),
        "time": {options.time} - {None, NO_COLUMN},
        "count": {options.count} - {None, NO_COLUMN},
        "domain": domain,
    }
    # The variables of a long table, and averages, are no columns yet. They are checked once they are.
    chosen = {name: "variable" for name in options.variables or () if name in draft.roles}
    for role, names in named.items():
        chosen |= {str(name): role for name in names if role != "nuisance" or name in draft.roles}
    chosen |= options.roles or {}
    chosen |= {name: "ignored" for name in options.drop or () if name in draft.roles and name not in domain}
    require_known(chosen, columns)
    for name, role in chosen.items():
        draft.roles[name] = (role, CHOSEN)


def _doubtful(tables: list[Table]) -> list[str]:
    """The columns that some rule might fit. A glance clears the thousands that are plainly measurements."""
    doubtful: dict[str, None] = {}
    seen: set[str] = set()
    for table in tables:
        if seen.issuperset(table.columns) and not table.texts:
            continue
        steps = np.diff(table.values[:6].clip(-LARGEST, LARGEST), axis=0)
        odd = np.isclose(steps, steps[:1], 1e-3, 0).all(axis=0) | np.isnan(table.values[0])
        odd[:2] = True
        if any(name in vocabulary.CLOCK for name in table.columns[:NEAR_THE_EDGE]):
            odd[:NEAR_THE_EDGE] = True
        for name, is_odd in zip(table.columns, odd.tolist(), strict=True):
            if is_odd or name in table.texts or name in table.not_measured or name in vocabulary.TELLING:
                doubtful[name] = None
        seen.update(table.columns)
    return list(doubtful)


def _mostly_empty(tables: list[Table], variables: list[str]) -> list[str]:
    """Such as a follow-up question, or a sum beside the table. Keeping one would drop most of the rows."""
    gappy = [table for table in tables if np.isnan(table.values.min())]
    if not gappy or len(variables) < 3:
        return []
    gaps = pd.concat(pd.Series(np.isnan(table.values).sum(axis=0), table.columns) for table in gappy)
    rows = sum(len(table.values) for table in tables)
    filled = rows - gaps.groupby(level=0).sum().reindex(variables, fill_value=0)
    # Against the usual column, since a diary's missed prompts are empty in all of them.
    return filled.index[2 * filled < filled.median()].tolist()


def _report(draft: Draft, layout: str) -> None:
    aside: dict[str, list[str]] = {}
    for name, (role, reason) in draft.roles.items():
        if role in ("ignored", "label", "counter", "time") and reason != CHOSEN:
            aside.setdefault(reason, []).append(name)
    for reason, names in aside.items():
        # Only numbers could have been variables, so only their loss is worth a second look.
        numbers = [name for name in names if not (draft.column(name).is_text or draft.column(name).is_empty)]
        if numbers and layout == "wide" and reason != DATES:
            keep = Remedy(f"use {listing(numbers, 2)} after all", roles=dict.fromkeys(numbers, "variable"))
            draft.log.add(
                f"Set aside as {reason}: {listing(names)}.",
                keep,
                rank=Rank.WARNING if reason == MOSTLY_EMPTY else Rank.NOTE,
            )
        else:
            draft.log.add(f"Set aside as {reason}: {listing(names)}.", rank=Rank.DETAIL)
