"""One table for each domain, with what its labels say of it, and its rows in the order of time."""

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.arrays import Floats, Ints
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import PERSON
from dagscope.reading import vocabulary
from dagscope.reading.parsing.cells import as_name
from dagscope.reading.parsing.dates import runs_backwards
from dagscope.reading.plan import Plan
from dagscope.reading.table import Cells, Table, clean_name, numbered

_FACTS = {
    PERSON: vocabulary.WHO,
    "session": vocabulary.SESSION,
    "run": vocabulary.RUN,
    "task": vocabulary.TASK,
}
#: Steps count as regular if most are within this share of the usual one, and as a gap past this multiple.
JITTER, GAP = 0.2, 1.5
#: With less than this share of the rows of “Rest”, “rest” is the same label.
SLIP = 0.1


def labels_of(table: Table, name: str) -> Cells:
    """Each row's label as text, or None. A rare spelling in another case is a slip for the usual one."""
    codes, distinct = pd.factorize(table.cells(name))
    # Only pandas gives dates as dates, and it is slow to start.
    labels = pd.Index(distinct) if distinct.dtype.kind in "mM" else distinct.tolist()
    texts = [clean_name(as_name(label)).removesuffix(" 00:00") for label in labels]
    counts = np.bincount(codes[codes >= 0])
    usual = {texts[k].casefold(): k for k in np.argsort(counts)}
    for k, text in enumerate(texts):
        if counts[k] < SLIP * counts[other := usual[text.casefold()]]:
            texts[k] = texts[other]
    return np.array([*(text or None for text in texts), None], dtype=object)[codes]


def split(tables: list[Table], columns: list[str], log: Log) -> list[Table]:
    """One table for each label, in order of appearance. Files that share a label stay apart."""
    parts: list[tuple[str, Table]] = []
    subject = f"The column {listing(columns)}"
    for table in tables:
        if lacking := [name for name in columns if name not in table.columns]:
            raise DataError(f"{table.source} lacks the domain column “{lacking[0]}”.")
        labels = pd.DataFrame({name: _carried_down(table, name, log) for name in columns}, dtype=object)
        groups = labels.groupby(columns, sort=False)
        limits.require_within(len(parts) + groups.ngroups, limits.MAX_DOMAINS, "domains", subject)
        if not groups.ngroups:
            raise DataError(f"{subject} is empty in {table.source}, so it cannot give the domains.")
        if unlabelled := int(labels.isna().any(axis=1).sum()):
            text = f"Dropped {counted(unlabelled, 'row')} with nothing in {listing(columns)}."
            pool = Remedy("pool all rows", domain="none")
            log.add(text, pool, source=table.source, rank=Rank.of_loss(unlabelled / len(labels)))
        for label, rows in sorted(groups.indices.items(), key=lambda group: group[1][0]):
            part = table.rows(np.asarray(rows))
            part.name = " / ".join(label) if isinstance(label, tuple) else str(label)
            # Where people take turns in the file, each one's rows still follow each other.
            part.places = _places(_steps(part.places))
            parts.append((table.name, part))
    if len({part.name for _, part in parts}) < len(parts):
        for file, part in parts:
            part.name = f"{file} / {part.name}"
    return [part for _, part in parts]


def _carried_down(table: Table, name: str, log: Log) -> Cells:
    """In a spreadsheet a label often stands only at the top of its rows, in a merged cell."""
    labels = pd.Series(labels_of(table, name), dtype=object)
    if labels.isna().mean() > 0.5 and labels.dropna().is_unique and labels[0] is not None:
        text = f"Each label in “{name}” was carried down over the empty cells below it."
        log.add(text, source=table.source, rank=Rank.DETAIL)
        labels = labels.ffill()
    return labels.to_numpy()


def note_facts(tables: list[Table], plan: Plan) -> None:
    """A label that never changes within a domain is a fact about it, such as its person or its group."""
    taken: set[str] = set()
    for name in plan.named("domain", "label"):
        labels = [
            set(labels_of(table, name)) - {None} if name in table.columns else set() for table in tables
        ]
        fact = next((fact for fact, kind in _FACTS.items() if name in kind and fact not in taken), name)
        only_names_them = fact == name and plan.named("domain") == [name] and fact not in _FACTS
        if all(len(own) == 1 for own in labels) and not only_names_them:
            taken.add(fact)
            for table, own in zip(tables, labels, strict=True):
                table.facts[fact] = own.pop()


def in_time_order(table: Table, plan: Plan, log: Log) -> Table:
    """Exports often put the newest row first. Where the dates or counters skip, rows are missing."""
    dates, order = table.labels, None
    if not isinstance(dates, pd.DatetimeIndex) or dates.hasnans:
        order = numbered(len(table.values), 0)[::-1] if runs_backwards(table) else None
    elif not dates.is_monotonic_increasing and (dates.is_unique or plan.layout == "days"):
        order = np.argsort(dates, kind="stable")
    if order is not None:
        log.add("The rows were put in date order.", source=table.source, rank=Rank.DETAIL)
        table = table.rows(order)
        table.places = numbered(len(order), 0)
    if plan.layout != "days":
        table.places = table.places[0] + _places(_steps_between_rows(table, plan))
    return table


def _steps_between_rows(table: Table, plan: Plan) -> Ints:
    steps = np.diff(table.places)
    counters = [name for name in plan.named("counter") if name in table.columns]
    clocks = [table.column(name) for name in counters if name not in vocabulary.CALENDAR]
    if calendar := [table.column(name) for name in counters if name in vocabulary.CALENDAR]:
        steps = np.maximum(steps, _calendar_steps(calendar))
    if isinstance(table.labels, pd.DatetimeIndex):
        clocks.append(np.asarray((table.labels - table.labels.min()).total_seconds()))
    for clock in clocks:
        steps = np.maximum(steps, _steps(clock))
    for name in plan.named("label"):
        if name in vocabulary.RECORDING and name in table.columns:
            changes = np.diff(pd.factorize(table.cells(name))[0]) != 0
            steps = np.maximum(steps, 1 + changes)
    return steps


def _calendar_steps(parts: list[Floats]) -> Ints:
    """A quarter or a month that starts again as the year turns skips nothing."""
    changes = np.diff(parts, axis=1)
    # The largest unit changes least often. Where it goes back, another person's or firm's rows begin.
    turns = changes[np.argmin(np.count_nonzero(changes, axis=1))] == 1
    for part, change in zip(parts, changes, strict=True):
        if (rises := change[change > 0]).size:
            # What starts again must go from its last value to its first, or some are missing between.
            last = min(np.nanmax(part), 28)  # Days and weeks end at different counts, from 28 up.
            turns &= (change >= 0) | ((part[:-1] >= last) & (part[1:] <= np.median(rises)))
    return np.where(turns & (changes < 0).any(axis=0), 1, np.max([_steps(part) for part in parts], axis=0))


def _steps(clock: Floats | Ints) -> Ints:
    """How many usual steps lie between each row and the next. A clock that starts again counts two.

    One that has no usual step says nothing, and counts one.
    """
    steps = np.diff(np.where(np.isfinite(clock), clock, np.nan))
    known = steps[np.isfinite(steps)]
    usual = np.median(known) if len(known) else 0
    if usual <= 0 or np.mean(np.abs(known - usual) <= JITTER * usual) < 0.5:
        return np.ones(len(steps), np.int64)
    ratios = np.nan_to_num(steps / usual, nan=1)
    forward = np.where(ratios > GAP, np.ceil(ratios - JITTER).clip(2, 2**31), 1)
    return np.where(ratios < 0, 2, forward).astype(np.int64)


def _places(steps: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(steps)])
