"""Telling long tables, as R and databases keep them: one value a row, and a column that names it."""

import pandas as pd

from dagscope.base.arrays import Ints
from dagscope.base.findings import Remedy
from dagscope.reading import vocabulary
from dagscope.reading.planning.draft import Draft
from dagscope.reading.table import combined

#: A long table has a value for at least this share of its observations x variables.
FULL = 2 / 3
#: And no more columns than this.
WIDEST_LONG = 40
MOST_OFFERED = 3


def is_long(draft: Draft) -> bool:
    """One column names what each row measures, and each observation has about one row for each name."""
    columns = draft.tables[0].columns
    if len(draft.roles) > WIDEST_LONG or any(table.columns != columns for table in draft.tables):
        return False
    for across in draft.chosen("names") or _naming_columns(draft):
        is_said = across in vocabulary.MEASURED or across in draft.chosen("names")
        names, keys = draft.column(across).codes, _observation_keys(draft, across)
        rows = combined([draft.column(name).codes for name in keys], len(names))
        if not _fills_grid(rows, names, may_repeat=is_said):
            continue
        numbers = [*draft.chosen("value"), *draft.guessed("variable")]
        # A measurement depends on both the observation and the name. An age, or a region's volume, does not.
        measures = [
            name
            for name in numbers
            if name not in (across, *keys) and all(map(draft.column(name).varies_within, (rows, names)))
        ]
        if len(measures) != 1 and is_said:
            measures = _named_measure(draft, across, measures)
        if len(measures) == 1:
            _give_roles(draft, across, measures[0], keys)
            return True
    return False


def _fills_grid(rows: Ints, names: Ints, may_repeat: bool) -> bool:
    # Where nothing tells an observation's rows of one name apart, each needs a row of the grid.
    depths = pd.DataFrame({"row": rows, "name": names}).value_counts().groupby("row").max()
    is_full = len(names) >= FULL * depths.sum() * (names.max() + 1)
    return bool(names.min() >= 0 and names.max() > 0 and is_full and (may_repeat or depths.max() == 1))


def _named_measure(draft: Draft, across: str, measures: list[str]) -> list[str]:
    """The one that the user or its name says is the value. Without one, each is offered."""
    named = draft.chosen("value") or [name for name in measures if name in vocabulary.VALUE][:1]
    if measures and not named:
        remedies = [
            Remedy(f"have a variable of “{name}” for each", roles={across: "names", name: "value"})
            for name in measures[:MOST_OFFERED]
        ]
        draft.log.add(f"Each “{across}” has several measures, which were read as the variables.", *remedies)
    return named


def _give_roles(draft: Draft, across: str, value: str, keys: list[str]) -> None:
    draft.give(across, "names", "it names what each row measures")
    draft.give(value, "value", "it holds the measurements")
    for name in draft.guessed("variable", "label", "counter"):
        if name not in keys:
            draft.give(name, "ignored", "not the measurement")
        elif draft.is_open(name):
            draft.give(name, "counter", "row numbers or times")


def _naming_columns(draft: Draft) -> list[str]:
    """Regions and the like first, then any other words, then the intervals of a day."""
    free = [
        name
        for name in draft.guessed("variable", "label", "counter", "ignored")
        if name not in vocabulary.LABEL
    ]
    found = [name for name in free if name in vocabulary.MEASURED and draft.column(name).repeats]
    found += [name for name in draft.guessed("label") if name in free and draft.column(name).is_text]
    if any(vocabulary.words(name) in ("date", "day") for name in draft.roles):
        found += [name for name in free if name in vocabulary.SLOT and draft.column(name).repeats]
    return list(dict.fromkeys(found))


def _observation_keys(draft: Draft, across: str) -> list[str]:
    """The columns that say who and when. A row number, or a region's network, says neither."""
    names = draft.column(across).codes
    # Rows may come in any order, so here a time need not keep one: it is enough that it recurs.
    clocks = [name for name in draft.guessed("variable") if name in vocabulary.CLOCK]
    keys = [name for name in (*draft.named("domain", "label", "counter", "time"), *clocks) if name != across]
    keys = [name for name in keys if len(draft.column(name).sizes) <= FULL * len(names)]
    said = [name for name in keys if name in vocabulary.KEY or name not in draft.guessed("label")]
    rows = combined([draft.column(name).codes for name in said], len(names))
    needed = not pd.Index(combined([rows, names], len(names))).is_unique
    return [
        name
        for name in keys
        if (name in said or needed or not draft.column(name).varies_within(rows))
        and (draft.column(name).varies_within(names) or len(draft.column(name).sizes) == 1)
    ]
