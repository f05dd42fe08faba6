"""Which column, if any, says which domain a row belongs to."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.findings import Remedy
from dagscope.reading import vocabulary
from dagscope.reading.planning.draft import Draft
from dagscope.reading.planning.evidence import FEWEST_ROWS, FEWEST_UNNAMED, Column

_WEEKDAY = re.compile(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?", re.IGNORECASE)
MOST_SUGGESTED = 3


def choose_domains(draft: Draft, layout: str) -> None:
    """The likeliest column that can give the domains does so. The others are suggested."""
    if draft.options.domain is not None or draft.named("domain"):
        return
    labels = sorted(filter(_divides, map(draft.column, draft.guessed("label"))), key=_likelihood)
    labels = [column for column in labels if len(column.tables) == len(draft.tables)]
    if layout == "long":
        # With one value of each variable a person, people are the rows.
        width = len(draft.column(draft.named("names")[0]).sizes)
        labels = [column for column in labels if column.sizes.max() > width]
    unnamed = _numbered_recordings(draft) if layout == "wide" else []
    fits = _parts_queues if layout == "days" else _parts_recordings
    taken = [column for column in labels if fits(column) and not _is_shared_by_files(column)][:1]
    if not taken and not draft.tables[0].from_python:
        taken = [column for column in unnamed if fits(column) and _is_unlike_a_measurement(column)][:1]
    for column in taken:
        draft.give(column.name, "domain", "its labels")
        draft.log.add(
            f"The column “{column.name}” gives the domains.", Remedy("pool all rows", domain="none")
        )
    others = [column for column in (labels if taken else labels + unnamed) if column not in taken]
    for column in others[:MOST_SUGGESTED]:
        remedies = [Remedy("split by it", domain=column.name)] if _leaves_rows([column]) else []
        if taken and _leaves_rows([*taken, column]) and column.varies_within(taken[0].codes):
            remedies.append(Remedy("split by both", domain=f"{taken[0].name},{column.name}"))
        if remedies:
            draft.log.add(
                f"The column “{column.name}” could {'also ' if taken else ''}give the domains.", *remedies
            )


def _divides(column: Column) -> bool:
    return 1 < len(column.sizes) <= limits.MAX_DOMAINS


def _likelihood(column: Column) -> tuple[bool, int, bool]:
    """Least for the likeliest: by its name, and then labels that stand together before those that mingle.

    In a panel each person has only a few rows, so its waves come first.
    """
    kinds = vocabulary.DOMAIN_KINDS
    kind = next((k for k, names in enumerate(kinds) if column.name in names), len(kinds))
    has_rows = column.name in vocabulary.DOMAIN and np.median(column.sizes) >= FEWEST_ROWS
    return not has_rows, kind, not column.is_in_runs


def _parts_recordings(column: Column) -> bool:
    """A name such as “subject” is enough. Under any other, the labels must have the rows for a fit.

    They must also be no outcome: splitting by an effect ties its causes to each other.
    """
    if column.is_text and all(_WEEKDAY.fullmatch(str(cell)) for cell in column.first.cells(column.name)[:50]):
        return False
    if column.name in vocabulary.DOMAIN:
        return True
    if column.name in vocabulary.OUTCOME or not column.has_long_groups:
        return False
    return column.is_by_design or column.name in vocabulary.BACKGROUND or _is_unlike_a_measurement(column)


def _parts_queues(column: Column) -> bool:
    """In a table of days, where each date comes once for each queue."""
    dates = column.first.labels
    if dates is None or dates.is_unique:
        return vocabulary.words(column.name) == "domain"
    return pd.MultiIndex.from_arrays([dates, column.codes]).is_unique


def _is_shared_by_files(column: Column) -> bool:
    """Where every file has the same sessions, the files are the domains."""
    labels = (pd.Series(table.cells(column.name)).dropna().unique() for table in column.tables)
    return len(column.tables) > 1 and max(Counter(label for own in labels for label in own).values()) > 1


def _numbered_recordings(draft: Draft) -> list[Column]:
    """Whole numbers at either edge of the table, in runs or in turns, whatever their name."""
    names = draft.tables[0].columns
    edges = dict.fromkeys([*names[:2], names[-1]] if len(draft.tables) == 1 else ())
    columns = [
        draft.column(name) for name in edges if draft.is_open(name) and name not in vocabulary.CALENDAR
    ]
    return [
        column
        for column in columns
        if column.repeats and _divides(column) and column.is_by_design and column.has_long_groups
    ]


def _is_unlike_a_measurement(column: Column) -> bool:
    """A survey may be sorted by an answer. Its groups are then of all sizes, and its other columns whole."""
    fractions = np.modf(np.nan_to_num(column.first.values[:50]))[0].any(axis=0).mean() > 0.5
    return len(column.sizes) >= FEWEST_UNNAMED and bool(fractions or np.ptp(column.sizes) <= 1)


def _leaves_rows(columns: list[Column]) -> bool:
    """Whether splitting by these gives domains that have something to fit."""
    groups = pd.DataFrame({column.name: column.codes for column in columns}).value_counts()
    return len(groups) * len(columns[0].tables) <= limits.MAX_DOMAINS and groups.median() > 2
