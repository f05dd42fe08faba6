"""Whether the domains differ by more than sampling would make them."""

import numpy as np

from dagscope.arrays import Bools, Floats
from dagscope.data.dataset import Dataset
from dagscope.order.autocorrelation import effective_sizes

#: The chance of finding a difference among domains that are alike.
LEVEL = 0.01


def domains_differ(dataset: Dataset) -> bool:
    """Whether any variance or correlation changes across domains. Means are ignored."""
    return len(dataset.domains) > 1 and _any_differ(_p_values(dataset))


def changing_pairs(dataset: Dataset) -> Bools:
    """``[i, j]`` is whether the variance of i, that of j, or their correlation changes across domains."""
    width = len(dataset.variables)
    if len(dataset.domains) < 2 or not _any_differ(p_values := _p_values(dataset)):
        return np.zeros((width, width), dtype=bool)
    changes = p_values < LEVEL / 3
    return changes | np.diag(changes)[:, None] | np.diag(changes)


def heterogeneity(values: Floats, variances: Floats) -> Floats:
    """The p-value of Cochran's Q test that the estimates along the first axis share one true value.

    An infinite variance marks an estimate that is missing.
    """
    from scipy.special import chdtrc

    weights = 1 / variances
    mean = (weights * values).sum(axis=0) / np.maximum(weights.sum(axis=0), np.finfo(float).tiny)
    freedom = np.count_nonzero(weights, axis=0) - 1
    return chdtrc(np.maximum(freedom, 1), (weights * (values - mean) ** 2).sum(axis=0))


def tail_factors(columns: Floats) -> Floats:
    """How many times more than a Gaussian's each centred column's variance varies from sample to sample."""
    squares = columns**2
    return np.maximum(((squares**2).mean(axis=0) / squares.mean(axis=0) ** 2 - 1) / 2, 1)


def _any_differ(p_values: Floats) -> bool:
    return bool(p_values.min() < LEVEL / (len(p_values) * (len(p_values) + 1) / 2))


def _p_values(dataset: Dataset) -> Floats:
    """Log variances on the diagonal and Fisher's z off it, both nearly normal even in short domains."""
    deviations = np.sqrt(dataset.variances)
    correlations = dataset.covariances / (deviations[:, :, None] * deviations[:, None, :])
    values = np.arctanh(correlations.clip(-1 + 1e-12, 1 - 1e-12))
    # Autocorrelated rows and heavy tails both make a domain worth fewer rows than it has.
    tails = np.stack([tail_factors(block - block.mean(axis=0)) for block in dataset.blocks])
    noise = np.maximum(tails, tails.mean(axis=0)) / np.maximum(effective_sizes(dataset) - 3, 1)[:, None]
    variances = np.maximum(noise[:, :, None], noise[:, None, :])
    diagonal = np.arange(len(dataset.variables))
    unbiased = dataset.variances * (dataset.sizes / (dataset.sizes - 1))[:, None]
    values[:, diagonal, diagonal] = np.log(unbiased) / np.sqrt(2)
    return heterogeneity(values, variances)
