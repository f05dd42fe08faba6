"""The series from which loops are fitted, and the instruments that tell a loop's two directions apart."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.data.dataset import Dataset
from dagscope.stats.measurement_noise import MeasurementNoise
from dagscope.stats.scaling import domain_means, normal_scores

#: Autocorrelations are summed this far, unless the first two are too small to take 1% off the rows.
_LONGEST_MEMORY, _NO_MEMORY = 40, 0.05
#: The instrument is chosen on about this many of the residuals.
_SAMPLED = 16
#: With less, an instrument leaves each weight of a loop uncertain by over a tenth.
_LEAST_TOLD = 100


class Instrument(StrEnum):
    """What sets one variable's noise apart from a mixture of several."""

    SKEW = "skew of the residuals"
    TAILS = "tails of the residuals"
    CHANGES = "changing noise"


@dataclass(frozen=True, eq=False)
class Series:
    """``columns`` is (variables, rows): centred in each domain, and of pooled variance 1."""

    columns: Floats
    #: Domain e begins at row ``starts[e]``.
    starts: Ints
    #: What a unit of each column is in the data's units.
    scales: Floats
    #: The variance of the measurement noise in each column.
    noise: Floats
    #: The pairs whose residuals should be independent.
    independent: Bools
    instrument: Instrument
    #: How many independent rows the correlations of two residuals are worth, and those with an instrument.
    sizes: Floats
    #: The one column that the bend applies to. None for all.
    bent_column: int | None = None

    @classmethod
    def of(cls, dataset: Dataset, noise: MeasurementNoise | None, independent: Bools) -> "Series":
        """Call ``tuned`` before fitting."""
        blocks = [block - mean for block, mean in zip(dataset.blocks, dataset.means, strict=True)]
        left = np.zeros(len(dataset.variables))
        if noise:
            smoothed = [noise.smoothed(block) for block in blocks]
            blocks = [block for block, _ in smoothed]
            passed = np.average([share for _, share in smoothed], weights=dataset.sizes)
            left = passed * noise.shares * dataset.pooled_deviation**2
        columns = np.ascontiguousarray(np.vstack(blocks).T)
        scales = columns.std(axis=1) + np.finfo(float).tiny
        return cls(
            columns / scales[:, None],
            np.concatenate([[0], np.cumsum(dataset.sizes)]),
            scales,
            left / scales**2,
            independent,
            Instrument.SKEW,
            np.full(2, float(columns.shape[1])),
        )

    @cached_property
    def domain_rows(self) -> list[slice]:
        return [slice(start, end) for start, end in pairwise(self.starts)]

    @property
    def units(self) -> Floats:
        """What turns weights ``[cause, effect]`` among the columns into weights in the data's units."""
        return self.scales / self.scales[:, None]

    @cached_property
    def covariance(self) -> Floats:
        """With the measurement noise left in."""
        return self.columns @ self.columns.T / self.columns.shape[1]

    @property
    def may_bend(self) -> bool:
        """Only skew can be misled by a saturating record. A loop of two alone has no moment to spare."""
        return self.instrument is Instrument.SKEW and (len(self.columns) > 2 or self.bent_column is not None)

    @cached_property
    def _squares(self) -> Floats:
        squares = self.columns**2
        return squares - domain_means(squares, self.starts)

    def straightened(self, bend: float) -> tuple[Floats, Floats]:
        """The columns with a saturation undone, and the variances of their measurement noise."""
        if not bend:
            return self.columns, self.noise
        bends = bend * (1.0 if self.bent_column is None else np.arange(len(self.noise)) == self.bent_column)
        return self.columns + np.reshape(bends, (-1, 1)) * self._squares, self.noise * (1 + 4 * bends**2)

    def rescalings(self, bend: float, column: int) -> list["Series"]:
        """Straightened, with one column free to bend further: as it is, and made normal by its ranks."""
        columns, noise = self.straightened(bend)
        normal = columns.copy()
        normal[column] = normal_scores(columns[column])
        normal -= domain_means(normal, self.starts)
        return [replace(self, columns=one, noise=noise, bent_column=column) for one in (columns, normal)]

    def made_normal(self) -> "Series":
        """Every column made normal by its ranks in each domain, with the variance that it had there."""
        normal = np.empty_like(self.columns)
        for rows in self.domain_rows:
            block = self.columns[:, rows]
            normal[:, rows] = normal_scores(block) * block.std(axis=1, keepdims=True)
        return replace(self, columns=normal)

    def instruments(self, residuals: Floats) -> Floats:
        """A function of each standardised residual with mean 0 and mean slope 0.

        By Stein's lemma such a function is blind to normal measurement noise. None grows faster than the
        residual, so a few wild rows cannot decide.
        """
        squares = residuals * residuals
        if self.instrument is Instrument.CHANGES:
            precision = 1 / (domain_means(squares, self.starts) + 1e-6)
            return residuals * (precision - precision.mean(axis=1, keepdims=True))
        root = np.sqrt(1 + squares)
        if self.instrument is Instrument.SKEW:
            curve, slope = root, residuals / root
        else:
            curve, slope = residuals / root, 1 / (root * root * root)
        return curve - curve.mean(axis=1, keepdims=True) - slope.mean(axis=1, keepdims=True) * residuals

    def within_domains(self, residuals: Floats) -> Floats:
        """Standardised in each domain."""
        return residuals / np.sqrt(domain_means(residuals**2, self.starts) + 1e-12)

    def sized(self, residuals: Floats) -> "Series":
        """With ``sizes`` by Bartlett's formula, from these standardised residuals."""
        if np.abs(_autocorrelations(residuals, 2)).max(initial=0) < _NO_MEMORY:
            return replace(self, sizes=np.full(2, float(residuals.shape[1])))
        series = residuals, self.instruments(residuals)
        memories = np.array([_autocorrelations(one, _LONGEST_MEMORY) for one in series])
        return replace(self, sizes=residuals.shape[1] / np.maximum(1 + 2 * memories @ memories[0], 1))

    def tuned(self, residuals: Floats) -> tuple["Series", bool]:
        """With the instrument that suits these standardised residuals, and whether that tells enough.

        Shape comes first, since changing noise is an instrument only where the weights never change.
        """
        # Sorted by their shape, the same ones are taken whatever the order of the columns.
        by_shape = np.argsort(np.abs(residuals).mean(axis=1))
        residuals = residuals[by_shape[:: max(len(residuals) // _SAMPLED, 1)]]
        options = [replace(self, instrument=instrument).sized(residuals) for instrument in Instrument]
        told = np.array([option._told(residuals) for option in options])
        best = told[:2].argmax() if told[:2].max() >= _LEAST_TOLD else told.argmax()
        return options[best], bool(told[best] >= _LEAST_TOLD)

    def _told(self, residuals: Floats) -> float:
        """About the inverse of the variance that the instrument alone leaves a weight."""
        if self.instrument is not Instrument.CHANGES:
            # Domains of unequal variance make heavy tails when pooled, which is no evidence of shape.
            residuals = self.within_domains(residuals)
        curves = self.instruments(residuals)
        shared = np.mean(curves * residuals, axis=1) ** 2
        return float(self.sizes[1] * np.mean(shared / np.maximum(np.mean(curves**2, axis=1) - shared, 1e-12)))

    def thinned(self, most_rows: int) -> "Series":
        """Every so many rows of each domain. Call it before ``tuned``."""
        step = math.ceil(self.columns.shape[1] / most_rows)
        if step == 1:
            return self
        return self._of_blocks([self.columns[:, rows][:, ::step] for rows in self.domain_rows])

    def domain(self, domain: int) -> "Series":
        """One domain's rows, on the same scale."""
        return self._of_blocks([self.columns[:, self.domain_rows[domain]]])

    def _of_blocks(self, blocks: list[Floats]) -> "Series":
        starts = np.cumsum([0, *(block.shape[1] for block in blocks)])
        columns = np.hstack([block - block.mean(axis=1, keepdims=True) for block in blocks])
        return replace(self, columns=columns, starts=starts, sizes=self.sizes * starts[-1] / self.starts[-1])


def _autocorrelations(columns: Floats, longest: int) -> Floats:
    """From lag 1, over all the columns together."""
    flat = columns.ravel()
    lags = range(1, min(longest, columns.shape[1] // 10) + 1)
    return np.array([flat[lag:] @ flat[:-lag] for lag in lags]) / (flat @ flat + 1e-12)
