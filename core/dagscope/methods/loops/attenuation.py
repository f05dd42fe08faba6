"""A graph without loops, corrected for measurement noise.

Noise in a cause weakens its weight, and noise in a mediator leaves its neighbours dependent, which gives a
false edge. Taking the noise off the covariance's diagonal undoes both.
"""

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import Kind, edge_ends, strongest_first
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result
from dagscope.stats.least_squares import least_squares
from dagscope.stats.measurement_noise import without_noise


def corrected_edges(result: Result, fitted: Dataset, shares: Floats, knowledge: Knowledge) -> pd.DataFrame:
    """The result's edges with corrected weights, less those that the noise accounts for.

    ``fitted`` is the data as the graph was fitted to it, with any hidden causes held fixed.
    """
    dataset, edges, lam = result.dataset, result.edges.copy(), result.lam or 0.0
    scale = dataset.pooled_deviation
    covariance = np.average(fitted.covariances, axis=0, weights=fitted.sizes) / np.outer(scale, scale)
    sources, targets = edge_ends(edges, dataset.variables)
    required = knowledge.required_mask(dataset.variables)[sources, targets]
    causal = (edges["kind"] != Kind.HIDDEN_CAUSE).to_numpy()
    strengths, kept = edges["strength"].to_numpy().copy(), np.ones(len(edges), dtype=bool)
    for target in np.unique(targets[causal]):
        while len(rows := np.flatnonzero(causal & kept & (targets == target))):
            family = np.append(sources[rows], target)
            among = covariance[np.ix_(family, family)]
            _, recorded = _regression(among)
            strengths[rows], corrected = _regression(without_noise(among, shares[family]))
            # An edge that was as weak before the correction is there because its weight changes sign.
            explained = (corrected < np.minimum(lam, recorded / 2)) & (recorded > lam / 2) & ~required[rows]
            if not explained.any():
                break
            kept[rows[np.where(explained, corrected, np.inf).argmin()]] = False
    edges["strength"], edges["weight"] = strengths, strengths * scale[targets] / scale[sources]
    return strongest_first(edges[kept])


def _regression(covariance: Floats) -> tuple[Floats, Floats]:
    """Of the last variable on the others: the weights, and the squared partial correlations."""
    weights, inverse, _ = least_squares(covariance[:-1, :-1], covariance[:-1, -1])
    explained = weights**2 / inverse.diagonal()
    return weights, explained / (explained + covariance[-1, -1] - weights @ covariance[:-1, -1])
