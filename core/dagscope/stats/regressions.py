"""Each variable regressed on all before it, in every domain at once.

A variable's *module* is the sizes of its weights followed by its noise variance. Parameters are held as
(domains, parameters) arrays, so that the loops of the scores run along contiguous memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dagscope.base.arrays import Floats, Ints
from dagscope.base.kernels import compiled
from dagscope.base.lanes import (
    LANES,
    count_from,
    if_greater,
    load,
    magnitude,
    padded,
    padded_zeros,
    room_for,
    spread,
    square_root,
    store,
)
from dagscope.data.dataset import Dataset
from dagscope.stats.autocorrelation import effective_sizes
from dagscope.stats.least_squares import least_squares

#: Parameters this close, relative to their size, are tied: rounding must not decide an order.
TIE = 1e-6
#: A weight that is zero but for rounding counts as this size, so that it has a logarithm.
SMALLEST_WEIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class Moments:
    """Each domain's covariance in pooled standard deviations, its rows, and its effective rows."""

    covariances: Floats
    rows: Floats
    effective_rows: Floats

    @classmethod
    def of(cls, dataset: Dataset) -> "Moments":
        scale = dataset.pooled_deviation
        return cls(
            dataset.covariances / np.outer(scale, scale),
            dataset.sizes.astype(float),
            np.asarray(effective_sizes(dataset), dtype=float),
        )

    def starting_order(self, names: Sequence[str]) -> list[int]:
        """An order to start from and break ties by, which the columns' order and units cannot affect.

        The variable whose variance changes least comes first.
        """
        change = np.log(np.einsum("eii->ei", self.covariances)).std(axis=0).round(7)
        coupling = (self.covariances**2).mean(axis=0).sum(axis=0).round(7)
        return sorted(range(len(names)), key=lambda j: (change[j], coupling[j], names[j]))

    def among(self, members: Sequence[int] | Ints) -> Floats:
        return self.covariances[:, np.array(members)[:, None], members]

    def weights(self, sources: Ints, targets: Ints) -> Floats:
        """Shape (domains, edges): each target regressed on all its sources."""
        weights = np.empty((len(self.rows), len(sources)))
        for target in np.unique(targets):
            parents = sources[targets == target]
            fitted = least_squares(self.among(parents), self.covariances[:, parents, target, None])
            weights[:, targets == target] = fitted.weights[:, :, 0]
        return weights

    def along(self, order: Sequence[int]) -> "Regressions":
        """The regressions along an order of some or all of the variables."""
        size, domains = len(order), len(self.rows)
        factors = np.linalg.inv(np.linalg.cholesky(self.among(order)))
        cells = padded_zeros(size * domains, size)
        cells[:, :size] = factors.transpose(1, 0, 2).reshape(-1, size)
        return Regressions(self, tuple(order), 0, cells, padded_zeros(domains, size))


@dataclass(frozen=True, eq=False)
class Regressions:
    """The modules from position ``first`` to the end of ``order``.

    In each domain, ``LᵀL`` is the inverse covariance along the order. ``cells`` holds a row of L in every
    domain, then the next row, and anything at all right of the diagonal. ``precisions`` is, by domain, the
    diagonal of the inverse covariance of the variables before ``first``.
    """

    moments: Moments
    order: tuple[int, ...]
    first: int
    cells: Floats
    precisions: Floats

    def span(self, start: int, stop: int) -> "Regressions":
        """Only the modules at these positions. A move among them alters no other, and costs the less."""
        precisions = self.precisions.copy()
        _add_precisions(precisions, self._cells(self.first, start), self.first)
        return Regressions(self.moments, self.order[:stop], start, self._cells(start, stop), precisions)

    def moved(self, position: int, target: int) -> "Regressions":
        """With the variable at ``position`` moved to ``target``: an update, not a new factorisation."""
        if position == target:
            return self
        order = list(self.order)
        order.insert(target, order.pop(position))
        cells = _moved(self.cells, self.first, len(order), position, target)
        return Regressions(self.moments, tuple(order), self.first, cells, self.precisions)

    def weights(self, position: int) -> Floats:
        """Shape (domains, position): the weights with their signs."""
        row = self._cells(position, position + 1)
        return -row[:, :position] / row[:, position, None]

    def parameters(self, start: int, stop: int) -> Floats:
        """The modules at these positions, side by side."""
        return _parameters(self._cells(start, stop), self.moments.rows, start)

    def module(self, position: int) -> Floats:
        return self.parameters(position, position + 1)

    def estimates(self, apart: float = -np.inf) -> tuple[Floats, Floats]:
        """All the parameters, with the noise variances as logarithms, and the sampling variance of each.

        Weights are left out whose intervals of ``apart`` standard errors each way overlap in all domains.
        """
        rows, effective_rows = self.moments.rows, self.moments.effective_rows
        return _estimates(self.cells, self.precisions.copy(), rows, effective_rows, self.first, apart)

    def _cells(self, start: int, stop: int) -> Floats:
        domains = len(self.moments.rows)
        return self.cells[(start - self.first) * domains : (stop - self.first) * domains]


@compiled(error_model="numpy")
def _moved(old: Floats, first: int, size: int, position: int, target: int) -> Floats:
    """Permute the columns, and restore the triangle by one Givens rotation for each variable passed."""
    new, domains = padded(np.empty(room_for(len(old), size)), len(old), size), len(old) // (size - first)
    low, high, shift = min(position, target), max(position, target), 1 if position < target else -1
    zero, before, after = spread(0.0), spread(low - 0.5), spread(high + 0.5)
    for k in range(first, size) if position < target else range(size - 1, first - 1, -1):
        rows = range((k - first) * domains, (k - first + 1) * domains)
        for row in rows:
            for j in range(0, max(k, high) + 1, LANES):
                column = count_from(j)
                by = if_greater(column, before, if_greater(after, column, spread(shift), zero), zero)
                value = if_greater(magnitude(by), zero, load(old, row, j + shift), load(old, row, j))
                store(new, row, j, if_greater(column + by, spread(k), zero, value))
            new[row, target] = old[row, position] if position <= k else 0.0
        if low <= k <= high and k != position:
            for row in rows:
                upper, stray = (row - domains, target) if position < target else (row, k + 1)
                lower = upper + domains
                length = np.sqrt(new[upper, stray] ** 2 + new[lower, stray] ** 2)
                cosine, sine = spread(new[lower, stray] / length), spread(new[upper, stray] / length)
                for j in range(0, high + 1, LANES):
                    above, below = load(new, upper, j), load(new, lower, j)
                    store(new, upper, j, cosine * above - sine * below)
                    store(new, lower, j, sine * above + cosine * below)
                new[upper, stray] = 0.0
    return new


@compiled(error_model="numpy")
def _parameters(cells: Floats, rows: Floats, start: int) -> Floats:
    domains, stop = len(rows), start + len(cells) // len(rows)
    count = _parameter_count(start, stop)
    memory, first, smallest = np.empty((1, domains * count + LANES)), 0, spread(SMALLEST_WEIGHT)
    for e in range(domains):
        for k in range(start, stop):
            row = (k - start) * domains + e
            deviation = 1 / abs(cells[row, k])
            for j in range(0, k, LANES):
                size = magnitude(load(cells, row, j)) * spread(deviation)
                store(memory, 0, first + j, if_greater(size, smallest, size, smallest))
            memory[0, first + k] = _noise_variance(deviation, rows[e], k)
            first += k + 1
    return memory[0, : domains * count].reshape((domains, count))


@compiled(error_model="numpy")
def _noise_variance(deviation: float, rows: float, parents: int) -> float:
    """Unbiased, or a small domain would seem to have less noise than a large one."""
    return deviation**2 * rows / max(rows - parents - 1, 1)


@compiled
def _parameter_count(start: int, stop: int) -> int:
    return (stop * (stop + 1) - start * (start + 1)) // 2


@compiled
def _add_precisions(precisions: Floats, cells: Floats, first: int) -> None:
    """Add the variables of ``cells`` to those before ``first``."""
    domains = len(precisions)
    for k in range(first, first + len(cells) // domains):
        for e in range(domains):
            row = (k - first) * domains + e
            for j in range(0, k + 1, LANES):
                entry = if_greater(count_from(j), spread(k), spread(0.0), load(cells, row, j))
                store(precisions, e, j, load(precisions, e, j) + entry * entry)


@compiled(error_model="numpy")
def _estimates(
    cells: Floats, precisions: Floats, rows: Floats, effective_rows: Floats, first: int, apart: float
) -> tuple[Floats, Floats]:
    """``LANES`` parameters at a time, so that the many which are left out never leave the cache."""
    domains, stop = len(rows), first + len(cells) // len(rows)
    kept, count = np.empty((2, _parameter_count(first, stop), domains)), 0
    values, variances, gaps = np.empty((domains, LANES)), np.empty((domains, LANES)), np.empty((1, LANES))
    deviations, freedoms, scales = np.empty(domains), np.empty(domains), np.empty(domains)
    zero, smallest = spread(0.0), spread(SMALLEST_WEIGHT)
    for k in range(first, stop):
        top = (k - first) * domains
        for e in range(domains):
            deviations[e] = 1 / abs(cells[top + e, k])
            freedoms[e] = max(rows[e] - k - 1, 1) * effective_rows[e] / rows[e]
            scales[e] = deviations[e] ** 2 / freedoms[e]
        for j in range(0, k + 1, LANES):
            floor, ceiling = spread(-np.inf), spread(np.inf)
            for e in range(domains):
                cell = if_greater(count_from(j), spread(k), zero, load(cells, top + e, j))
                precision = load(precisions, e, j)
                store(precisions, e, j, precision + cell * cell)
                value, variance = magnitude(cell) * spread(deviations[e]), precision * spread(scales[e])
                value = if_greater(value, smallest, value, smallest)
                store(values, e, 0, value)
                store(variances, e, 0, variance)
                reach = spread(apart) * square_root(variance)
                low, high = value - reach, value + reach
                floor, ceiling = if_greater(low, floor, low, floor), if_greater(ceiling, high, high, ceiling)
            store(gaps, 0, 0, floor - ceiling)
            for lane in range(min(LANES, k - j)):
                if gaps[0, lane] > 0:
                    for e in range(domains):
                        kept[0, count, e], kept[1, count, e] = values[e, lane], variances[e, lane]
                    count += 1
        for e in range(domains):
            kept[0, count, e] = np.log(_noise_variance(deviations[e], rows[e], k))
            kept[1, count, e] = 2 / freedoms[e]
        count += 1
    return kept[0, :count].T.copy(), kept[1, :count].T.copy()
