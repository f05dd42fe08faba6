"""Data made ready for the row solvers: standardised, with its penalties and allowed edges."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.errors import InputError
from dagscope.base.lanes import padded_zeros
from dagscope.data.checks import is_constant
from dagscope.methods.cscs.coarse import NO_COPY, Coarse, coarsened
from dagscope.methods.cscs.state import CSCS, FORBIDDEN, FREE, REQUIRED, SPARSE_CHOLESKY, SPARSE_DAG

ESTIMATORS = ("cscs", "sparse-cholesky", "sparse-dag")
#: The correlation matrix is kept if it is small (72 MB), or else no more than a few times the data's size and
#: 290 MB, or else no larger than the data. Past that, correlations are computed as they are needed.
SMALL_GRAM, GRAM_OVER_DATA, WIDEST_GRAM = 3000, 12, 6000


@dataclass(frozen=True)
class Rules:
    """Edges that must or must not be drawn, by position, in memory that does not grow as p².

    ``forbidden`` and ``required`` have one ``(source, target)`` a row. Variables with the same
    positive number in ``groups`` are never joined.
    """

    forbidden: Ints = field(default_factory=lambda: np.empty((0, 2), dtype=np.int64))
    required: Ints = field(default_factory=lambda: np.empty((0, 2), dtype=np.int64))
    groups: Ints | None = None

    def codes(self, rows: range) -> NDArray[np.int8]:
        """``[k − rows.start, j]`` is the rule for the edge j → k, where j < k."""
        codes = np.zeros((len(rows), rows.stop), dtype=np.int8)
        if self.groups is not None:
            own = self.groups[rows, None]
            codes[(own > 0) & (own == self.groups[: rows.stop])] = FORBIDDEN
        for code, (sources, targets) in ((FORBIDDEN, self.forbidden.T), (REQUIRED, self.required.T)):
            here = (sources < targets) & (targets >= rows.start) & (targets < rows.stop)
            codes[targets[here] - rows.start, sources[here]] = code
        return codes


@dataclass(frozen=True)
class Problem:
    """``source`` is the padded correlation matrix or, if ``wide``, the variables as rows of unit length.

    The solvers always work on standardised variables. A penalty on L in the data's own units is a
    penalty of ``weights = 1 / deviation`` there, so extreme units cost no accuracy.
    """

    source: Floats
    wide: bool
    coarse: Coarse
    size: int
    mean: Floats
    deviation: Floats
    constant: Bools
    weights: Floats
    estimator: int
    rules: Rules | None

    @property
    def width(self) -> int:
        return len(self.mean)

    def correlations(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        if self.wide:
            return self.source[rows] @ self.source[columns].T
        return self.source[rows][:, columns]

    def blocks(self, members: Ints) -> Floats:
        """The correlations among each row of ``members``."""
        if self.wide:
            columns = self.source[members]
            return columns @ columns.transpose(0, 2, 1)
        return self.source[members[:, :, None], members[:, None, :]]

    def condensed(self, rows: Floats) -> Floats:
        """Variables by rows, standardised. Many rows shrink to a few with the same sums of products."""
        scaled = np.where(self.constant, 0.0, (rows - self.mean) / self.deviation)
        return np.ascontiguousarray(
            np.transpose(np.linalg.qr(scaled, "r") if len(rows) > 2 * self.width else scaled)
        )

    def penalties(self, rows: range) -> Floats:
        """The weight on each ``|β_j|`` of these rows: infinite for no edge, and 0 for a required one."""
        penalties = np.where(np.tri(len(rows), rows.stop, rows.start - 1), self.weights[: rows.stop], np.inf)
        if self.rules is not None:
            codes = self.rules.codes(rows)
            penalties[codes == FORBIDDEN], penalties[codes == REQUIRED] = np.inf, 0.0
        return penalties

    def row_factors(self) -> Floats:
        """What multiplies λ in each row, since the rivals' objectives depend on the effect's units."""
        powers = {CSCS: 0, SPARSE_CHOLESKY: -1, SPARSE_DAG: 1}
        return self.weights ** powers[self.estimator]

    def lambda_max(self) -> float:
        """The λ from which no edge is drawn. Required edges are left out of account."""
        top = 0.0
        for start in range(0, self.width, 128):
            rows = range(start, min(start + 128, self.width))
            pulls = np.abs(self.correlations(slice(start, rows.stop), slice(rows.stop)))
            pulls /= self.weights[: rows.stop]
            pulls[:, start:] = np.tril(pulls[:, start:], -1)
            if self.rules is not None:
                pulls[self.rules.codes(rows) != FREE] = 0.0
            top = max(top, 2 * (pulls.max(axis=1) / self.row_factors()[rows]).max())
        return float(top)


def is_wide(size: int, width: int) -> bool:
    return width > max(SMALL_GRAM, min(GRAM_OVER_DATA * size, WIDEST_GRAM), size)


def as_table(X: ArrayLike) -> Floats:
    """``X`` as finite floats, rows by variables."""
    try:
        if np.iscomplexobj(X):
            raise TypeError("they are complex")
        table = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be real numbers: {error}.") from None
    if table.ndim != 2 or len(table) < 2 or not table.size:
        raise InputError(f"The data must be a table of 2 or more rows, but its shape is {table.shape}.")
    if not np.isfinite(table).all():
        column = np.isfinite(table).all(axis=0).argmin()
        raise InputError(f"{_column(X, column)} has missing or infinite values.")
    return table


def prepare(
    X: ArrayLike,
    estimator: str = "cscs",
    standardize: bool = True,
    rules: Rules | None = None,
    is_fold: bool = False,
) -> Problem:
    """In a fold of the data, a rare count can be constant. It then stands alone, with variance 1."""
    if estimator not in ESTIMATORS:
        raise InputError(f"There is no estimator {estimator!r}. Choose from {', '.join(ESTIMATORS)}.")
    table = as_table(X)
    size, width = table.shape
    constant = is_constant(table)
    if not is_fold and constant.any():
        raise InputError(f"{_column(X, constant.argmax())} is constant. Leave it out.")
    mean = table.mean(axis=0)
    wide = is_wide(size, width)
    source = padded_zeros(width, size) if wide else padded_zeros(size, width)
    unit = np.subtract(table, mean, out=source[:, :size].T if wide else source[:, :width])
    # Squares of very large or small units would overflow.
    reach = np.where(constant, np.inf, np.abs(unit).max(axis=0))
    unit /= reach
    length = np.where(constant, 1.0, np.sqrt(np.einsum("ij,ij->j", unit, unit)))
    unit /= length
    deviation = np.where(constant, 1.0, reach * (length / np.sqrt(size)))
    if not wide:
        source = np.matmul(source.T, source, out=padded_zeros(source.shape[1], width))
        np.fill_diagonal(source, 1.0)
    weights = np.ones(width) if standardize else 1 / deviation
    coarse = coarsened(source) if wide else NO_COPY
    return Problem(
        source, wide, coarse, size, mean, deviation, constant, weights, ESTIMATORS.index(estimator), rules
    )


def _column(X: ArrayLike, position: np.integer) -> str:
    names = getattr(X, "columns", None)
    return f"Column {position} (counting from 0)" if names is None else f"Column {names[position]!r}"
