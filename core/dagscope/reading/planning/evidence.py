"""What can be seen in a column. The rules that give it a role are written in these terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats, Ints
from dagscope.reading import vocabulary
from dagscope.reading.parsing.cells import CLOCK, STAMP
from dagscope.reading.parsing.dates import holds
from dagscope.reading.table import Table, combined

#: A counter may start again with each run, and a few of its rows may be lost.
MOSTLY = 0.9
#: A domain needs at least this many rows, whatever the table's width, to be taken on a guess.
FEWEST_ROWS = 10
#: The share of the rows that must be in such domains. A study's units join late and leave early, but
#: labels that mingle may only have a few strays.
LONG_BY_DESIGN, LONG_IF_MINGLED = 2 / 3, 0.98
#: Two values in runs are as likely a treatment's 0 and 1 as two recordings.
FEWEST_UNNAMED = 3
#: More rows than this do not step evenly, or only rise, by chance.
FEWEST_BY_CHANCE = 20
#: Where chance would give this many ties, it gives none in under 1% of columns.
EXPECTED_TIES = 5
#: So many rows show whether a column steps evenly.
ENOUGH_ROWS = 10_000
#: A panel's keys are looked for among its first columns.
NEAR_THE_EDGE = 12


@dataclass
class Column:
    """A column in the ``tables`` that have it. What takes its groups into account looks at the first."""

    name: str
    tables: list[Table]

    @property
    def first(self) -> Table:
        return self.tables[0]

    @cached_property
    def series(self) -> list[Floats]:
        """Its numbers in each table."""
        return [
            numbers[np.isfinite(numbers)] for numbers in (table.column(self.name) for table in self.tables)
        ]

    @cached_property
    def is_text(self) -> bool:
        """Words in some table, and numbers in no other."""
        others = [table for table in self.tables if self.name not in table.worded]
        return len(others) < len(self.tables) and all(np.isnan(one.column(self.name)).all() for one in others)

    @cached_property
    def is_empty(self) -> bool:
        return not self.is_text and all(pd.isna(table.cells(self.name)).all() for table in self.tables)

    @cached_property
    def is_whole(self) -> bool:
        # The first rows settle nearly every column of measurements, which spares a pass over it.
        if self.is_text or (np.modf(self.first.column(self.name)[:FEWEST_ROWS])[0] > 0).any():
            return False
        return not any((numbers % 1).any() for numbers in self.series)

    @property
    def is_timed(self) -> bool:
        """Dates or times of day."""
        if not self.is_text or self.name not in self.first.texts:
            return False
        timed = self.first.texts[self.name].dtype.kind == "M"
        return timed or holds(STAMP, self.first, self.name) or holds(CLOCK, self.first, self.name)

    @cached_property
    def codes(self) -> Ints:
        """Each row's label as a number from 0, or -1 where it has none."""
        return pd.factorize(self.first.cells(self.name))[0]

    @cached_property
    def sizes(self) -> Ints:
        """The rows that each label has."""
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def repeats(self) -> bool:
        """As labels do. Whole numbers need more of it than words, since measurements can be whole too."""
        if not (self.is_text or self.is_whole):
            return False
        return 0 < (2 if self.is_text else 3) * len(self.sizes) <= len(self.codes)

    def varies_within(self, groups: Ints) -> bool:
        """Whether some group of rows, numbered from 0, has more than one of its values."""
        return bool(combined([groups, self.codes], len(groups)).max() > groups.max())

    @property
    def stretches(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.codes)))

    @property
    def is_in_runs(self) -> bool:
        """Each label's rows stand together."""
        return self.stretches == len(self.sizes)

    @property
    def takes_turns(self) -> bool:
        """The labels come round in one order, again and again."""
        return bool((self.codes == np.arange(len(self.codes)) % len(self.sizes)).all())

    @cached_property
    def names_units(self) -> bool:
        """As a panel's firms or animals do: with a column such as the year, it tells all rows apart."""
        if self.name in vocabulary.CLOCK or not self.repeats or len(self.sizes) < FEWEST_UNNAMED:
            return False
        rows, first = len(self.codes), self.first
        names = [name for name in first.columns[:NEAR_THE_EDGE] if name in vocabulary.CLOCK]
        clocks = [Column(name, [first]) for name in names if name not in vocabulary.IDENTIFIER]
        return any(
            clock.repeats
            # A measurement may also differ within each year, but it leaves most of their grid empty.
            and (self.is_in_runs or 2 * rows > len(self.sizes) * len(clock.sizes))
            and combined([self.codes, clock.codes], rows).max() == rows - 1
            for clock in clocks
        )

    @property
    def is_by_design(self) -> bool:
        """Its labels follow the plan of a study, and do not come as they happened to fall."""
        return self.is_in_runs or self.takes_turns or self.names_units

    @property
    def has_long_groups(self) -> bool:
        """Several labels have the rows for a regression on all columns, and most rows are theirs."""
        long = self.sizes[self.sizes >= max(FEWEST_ROWS, len(self.first.columns) + 2)]
        share = LONG_BY_DESIGN if self.is_by_design else LONG_IF_MINGLED
        return len(long) > 1 and bool(long.sum() > share * len(self.codes))

    @property
    def keeps_order(self) -> bool:
        """It runs one way but for starting again, or else numbers the rows in any order."""
        return all(
            _rises(numbers) or _rises(numbers[::-1]) or (np.diff(np.sort(numbers)) == 1).all()
            for numbers in self.series
        )

    @property
    def rises_like_an_id(self) -> bool:
        """Whole numbers that lead the table and only rise, as those of the rows that a filter kept do."""
        if self.name != self.first.columns[0] or not self.is_whole:
            return False
        return all(
            len(numbers) > FEWEST_BY_CHANCE and _rises_without_ties(numbers) for numbers in self.series
        )

    @property
    def steps_evenly(self) -> bool:
        # A few even steps may be chance, unless they lead the table.
        fewest = 4 if self.name == self.first.columns[0] else FEWEST_BY_CHANCE
        return all(
            len(numbers) > fewest and _steps_evenly(np.diff(numbers[:ENOUGH_ROWS])) for numbers in self.series
        )


def _rises_without_ties(numbers: Floats) -> bool:
    """A table may be sorted by a measurement, but one whose values lay so close together would have ties."""
    pairs = len(numbers) * (len(numbers) - 1) / 2
    return bool((np.diff(numbers) > 0).all() and pairs > EXPECTED_TIES * (numbers[-1] - numbers[0]))


def _rises(numbers: Floats) -> bool:
    in_order = (np.diff(numbers) >= 0) | (numbers[1:] == numbers.min(initial=np.inf))
    return not len(in_order) or bool(in_order.mean() > MOSTLY)


def _steps_evenly(steps: Floats) -> bool:
    step = np.median(steps)
    return bool(step > 0 and np.mean(np.isclose(steps, step, 1e-3, 0)) > MOSTLY)
