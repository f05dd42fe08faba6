"""How many independent rows each domain is worth."""

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.data.dataset import Dataset
from dagscope.stats.scaling import standardised

#: A lag-1 autocorrelation below this would take under 2% off a domain's size.
_NEGLIGIBLE = 0.1
_FEWEST_ROWS = 12
_SMALLEST_SIZE = 3.0


def effective_sizes(dataset: Dataset) -> Floats:
    """For each domain, the number of independent rows that would give correlations as precise as its own.

    This is Bartlett's ``n / Σ_k ρ(k)²`` over all lags k, with the sum averaged over the variables. For a
    first-order autoregression it is ``n (1 − r²) / (1 + r²)``, but it also holds for band-passed series,
    where that formula is several times too small. Unless the rows are a time series, it is n.
    Rows on either side of a gap are as far apart as they were when recorded.
    """
    sizes = dataset.sizes.astype(float)
    if is_time_series(dataset):
        for domain, block in enumerate(dataset.blocks):
            if len(block) >= _FEWEST_ROWS:
                (redundancy,) = _redundancy(block, dataset.numbers_of_rows(domain), pooled=True)
                sizes[domain] = max(len(block) / redundancy, _SMALLEST_SIZE)
    return sizes


def redundancies(dataset: Dataset) -> Floats:
    """Shape (domains, variables): each variable's own ``Σ_k ρ(k)²``, or 1 if it shows no memory."""
    sums, remembering = np.ones(dataset.means.shape), _has_memory(dataset)
    # In a time series, a memory too faint to show by itself still counts.
    remembering |= remembering.sum() >= 2
    for domain, block in enumerate(dataset.blocks):
        if len(block) >= _FEWEST_ROWS and remembering.any():
            numbers = dataset.numbers_of_rows(domain)
            sums[domain, remembering] = _redundancy(block[:, remembering], numbers, pooled=False)
    return sums


def is_time_series(dataset: Dataset) -> bool:
    """Two variables with memory are enough, since chance would join those two."""
    return bool(_has_memory(dataset).sum() >= min(2, len(dataset.variables)))


def monotone(block: Floats) -> Bools:
    """The columns that never fall, or never rise."""
    steps = np.diff(block, axis=0)
    return np.asarray((steps.min(axis=0) >= 0) | (steps.max(axis=0) <= 0))


def _has_memory(dataset: Dataset) -> Bools:
    """For each variable, whether a row resembles the one before it by more than sorting would explain."""
    excess, rows = np.zeros(len(dataset.variables)), 0
    for domain, block in enumerate(dataset.blocks):
        if len(block) >= _FEWEST_ROWS:
            # The unbroken pairs of rows or, in a series that was thinned, the closest.
            steps = np.diff(dataset.numbers_of_rows(domain))
            follows = steps == steps.min()
            excess += _lag_one_beyond_trend(block, follows)
            rows += int(follows.sum())
    chance = np.sqrt(2 * np.log(len(excess)) + 4)
    return np.abs(excess) > max(_NEGLIGIBLE * rows, chance * np.sqrt(rows))


def _lag_one_beyond_trend(block: Floats, follows: Bools) -> Floats:
    """Each column's sum of products of rows that follow one another, beyond a sort key or a smooth trend.

    Sorting leaves a trend in every column that depends on the key, but only independent noise around it.
    """
    keys, columns = monotone(block), standardised(block)
    trend = np.vander(np.linspace(-1, 1, len(block)), 4)
    basis = np.linalg.qr(np.hstack([trend, columns[:, keys][:, :2]]))[0]
    noise = standardised(columns - basis @ (basis.T @ columns))
    # Taking out a trend makes even independent rows alternate a little.
    lag_one = np.einsum("ij,ij->j", noise[1:][follows], noise[:-1][follows]) + basis.shape[1] * follows.mean()
    return np.where(keys, 0.0, lag_one)


def _redundancy(block: Floats, numbers: Ints, pooled: bool) -> Floats:
    """``Σ_k ρ(k)²``, the number of rows that are worth one: of each column, or ``pooled`` into one."""
    rows = len(block)
    lags = min(rows // 4, int(4 * np.sqrt(rows)))
    # Rows that were left out are zeros. Beyond the longest lag, a gap's length makes no difference.
    places = np.concatenate([[0], np.cumsum(np.minimum(np.diff(numbers), lags + 1))])
    series = np.zeros((block.shape[1] + 1, 1 << int(places[-1] + 1 + lags).bit_length()))
    series[:-1, places], series[-1, places] = standardised(block).T, 1.0
    products = np.fft.irfft(np.abs(np.fft.rfft(series)) ** 2)[:, 1 : lags + 1] / rows
    correlations, overlap = products[:-1], np.maximum(products[-1], 1 / rows)
    totals = 1 + 2 * correlations**2 @ (1 / overlap)
    if pooled:
        totals = totals.mean(keepdims=True)
    # Sampling noise adds a share 1/n of the whole sum at each lag beyond the series' memory.
    observed = np.count_nonzero(np.round(products[-1] * rows))
    return np.maximum(totals / (1 + 2 * np.maximum(observed - totals + 1, 0) / rows), 1.0)
