"""Splitting the data into halves.

Halves are drawn without replacement. A bootstrap would repeat domains, and a repeated domain shows
mechanisms that do not change at all, which is the very evidence that IB, MC, HSIC and PIC read. Repeated
rows would likewise make chance correlations look significant. A half varies about the whole by as much
as a bootstrap sample does, and is still a sample that could have been recorded.
"""

from dataclasses import dataclass

import numpy as np

from dagscope.base.arrays import Bools, Ints
from dagscope.base.errors import InputError
from dagscope.data.dataset import Dataset
from dagscope.stats.autocorrelation import effective_sizes

#: What a half-sample can be half of.
UNITS = ("domains", "rows")
#: Four people have three different splits, and two in a half are the least that differ.
FEWEST_PEOPLE = 4
#: By default people are split where they have many different splits, and a half has the domains to show
#: how mechanisms change.
_PEOPLE_TO_PREFER, _DOMAINS_TO_PREFER = 6, 16
#: A block should be worth several independent rows, so that cutting loses little of a series' memory.
_ROWS_A_BLOCK = 4
_FEWEST_BLOCKS, _MOST_BLOCKS = 4, 50


@dataclass(frozen=True, eq=False)
class Half:
    """Its place in the series, its domains' positions and, unless they are whole, masks of their rows."""

    number: int
    domains: Ints
    rows: tuple[Bools, ...] | None = None

    def of(self, dataset: Dataset) -> Dataset:
        kept = dataset.select(domains=[dataset.domains[e] for e in self.domains])
        return kept if self.rows is None else kept.keep_rows(self.rows)


def possible_units(dataset: Dataset) -> list[str]:
    return list(UNITS) if len(set(dataset.people)) >= FEWEST_PEOPLE else ["rows"]


def default_unit(dataset: Dataset) -> str:
    enough = len(set(dataset.people)) >= _PEOPLE_TO_PREFER and len(dataset.domains) >= _DOMAINS_TO_PREFER
    return "domains" if enough else "rows"


class Splits:
    """Halves 0 and 1 are the two sides of one random split, 2 and 3 of the next, and so on."""

    def __init__(self, dataset: Dataset, unit: str, seed: int) -> None:
        self.unit = default_unit(dataset) if unit == "auto" else unit
        self._seed, self._sizes, self._nouns = seed, dataset.sizes, dataset.nouns
        if self.unit not in UNITS:
            raise InputError(f"unit cannot be {unit!r}. Choose from {', '.join(map(repr, UNITS))}.")
        if self.unit not in possible_units(dataset):
            raise InputError(
                f"Splitting people or domains needs at least {FEWEST_PEOPLE} of them. Split the rows instead."
            )
        self._order = _own_order(dataset)
        people = list(dict.fromkeys(dataset.people[e] for e in self._order))
        self._person, self.people = np.array([people.index(name) for name in dataset.people]), len(people)
        if self.unit == "rows":
            pairs = effective_sizes(dataset) // (2 * _ROWS_A_BLOCK)
            self._blocks = np.clip(2 * pairs, _FEWEST_BLOCKS, _MOST_BLOCKS).astype(np.int64)

    @property
    def subject(self) -> str:
        """What is split, as a phrase."""
        rows, domain = self._nouns.row.many, self._nouns.domain
        if self.unit == "rows":
            return f"the {rows}" if len(self._sizes) == 1 else f"each {domain.one}'s {rows}"
        if self.people == len(self._sizes):
            return f"the {domain.counted(self.people)}"
        return f"the {self.people:,} people"

    def half(self, number: int) -> Half:
        split, side = divmod(number, 2)
        rng = np.random.default_rng([self._seed, split])
        if self.unit == "domains":
            return Half(number, np.flatnonzero(rng.permutation(self.people)[self._person] % 2 == side))
        masks = {}
        for e in self._order:
            # The cuts move from split to split, and the rows that are kept stay in their order.
            rows, blocks = self._sizes[e], self._blocks[e]
            block_of = np.roll(np.arange(rows) * blocks // rows, rng.integers(rows))
            masks[e] = rng.permutation(blocks)[block_of] % 2 == side
        domains = [e for e in sorted(masks) if masks[e].any()]
        return Half(number, np.array(domains, dtype=np.int64), tuple(masks[e] for e in domains))


def _own_order(dataset: Dataset) -> Ints:
    """The domains sorted by their contents, so that the order that they came in changes no half."""
    scale = np.where(dataset.pooled_deviation > 0, dataset.pooled_deviation, 1.0)
    spreads = [np.mean(np.abs(block - block.mean(axis=0)) / scale) for block in dataset.blocks]
    return np.lexsort((np.array(dataset.domains), np.round(spreads, 9)))
