"""The data as the score reads it: checked, free of units, and in an order of its own."""

from dataclasses import dataclass

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.data.checks import require_full_rank, require_varying
from dagscope.data.dataset import Dataset
from dagscope.order.autocorrelation import effective_sizes

MOST_PARENTS = 30


@dataclass(frozen=True)
class Moments:
    dataset: Dataset
    positions: Ints
    sizes: Floats
    covariances: Floats
    means: Floats
    columns: Floats
    starts: Ints
    most_parents: int
    notes: tuple[str, ...]


def prepare(dataset: Dataset) -> Moments:
    require_varying(dataset)
    width = len(dataset.variables)
    scale = dataset.pooled_deviation
    columns = np.hstack([((b - m) / scale).T for b, m in zip(dataset.blocks, dataset.means, strict=True)])
    positions = np.argsort(np.abs(columns).mean(axis=1), kind="stable")
    covariances = dataset.covariances / np.outer(scale, scale) * (1 + 1e-12 * np.eye(width))
    centre = np.average(dataset.means, axis=0, weights=dataset.sizes[:, None] / dataset.variances)
    return Moments(
        dataset,
        positions,
        effective_sizes(dataset),
        np.ascontiguousarray(covariances[:, positions][:, :, positions].transpose(1, 0, 2)),
        np.ascontiguousarray(((dataset.means - centre) / scale).T[positions]),
        np.ascontiguousarray(columns[positions]),
        np.concatenate([[0], np.cumsum(dataset.sizes)]),
        int(min(MOST_PARENTS, width - 1, dataset.sizes.min() - 3)),
        (),
    )
