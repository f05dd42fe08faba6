"""Series put on a common scale."""

import numpy as np

from dagscope.base.arrays import Floats, Ints


def standardised(values: Floats, axis: int = 0) -> Floats:
    """With mean 0 and variance 1 along that axis. A constant series stays at 0."""
    centred = values - values.mean(axis=axis, keepdims=True)
    deviations = np.sqrt(np.mean(centred**2, axis=axis, keepdims=True))
    return centred / np.where(deviations > 0, deviations, 1.0)


def unit_columns(block: Floats) -> Floats:
    """Centred and of length 1, so that the product of two columns is their correlation."""
    return standardised(block) / np.sqrt(len(block))


def normal_scores(series: Floats) -> Floats:
    """The normal quantiles, in the order of the values along the last axis."""
    from scipy.special import ndtri

    rows, scores = series.shape[-1], np.empty(series.shape)
    np.put_along_axis(scores, series.argsort(), ndtri((np.arange(rows) + 0.5) / rows), axis=-1)
    return scores


def domain_means(series: Floats, starts: Ints) -> Floats:
    """Along the last axis, each value's mean over its domain. Domain e begins at ``starts[e]``."""
    rows = np.diff(starts)
    return np.repeat(np.add.reduceat(series, starts[:-1], axis=-1) / rows, rows, axis=-1)
