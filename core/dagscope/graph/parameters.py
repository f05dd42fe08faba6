"""A graph's weights and noise variances in each domain."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dagscope.arrays import Floats
from dagscope.data.dataset import Dataset, positions
from dagscope.order.autocorrelation import effective_sizes
from dagscope.order.differences import variance_inflation

if TYPE_CHECKING:
    from dagscope.graph.result import Result


@dataclass(frozen=True, eq=False)
class DomainParameters:
    """Least-squares fits of each variable on its parents, domain by domain, in the data's units.

    ``weights`` has the columns ``domain, source, target, weight, standard_error``, and ``noise`` has
    ``domain, variable, variance, standard_error``. Each edge or variable lists its domains together, in
    the data's order. A fit is NaN where the domain has too few rows for it, or the parents are collinear.
    Errors allow for autocorrelated rows, and those of the variances for heavy tails.
    """

    weights: pd.DataFrame
    noise: pd.DataFrame


def domain_parameters(result: "Result") -> DomainParameters:
    """The parameters of the result's graph. An undirected edge is fitted as the edge table lists it."""
    dataset, edges = result.dataset, result.edges
    sources = np.array(positions(edges["source"], dataset.variables), dtype=np.int64)
    targets = np.array(positions(edges["target"], dataset.variables), dtype=np.int64)
    weights = np.full((2, len(edges), len(dataset.domains)), np.nan)
    noise = np.full((2, len(dataset.variables), len(dataset.domains)), np.nan)
    incoming = pd.Series(targets).groupby(targets).indices
    residuals = []
    for e, block in enumerate(dataset.blocks):
        # One row a variable, so that picking out the parents copies contiguous memory.
        series = np.ascontiguousarray((block - dataset.means[e]).T)
        left = series.copy()
        for target in range(len(series)):
            rows = incoming.get(target, sources[:0])
            if fitted := _regress(series[sources[rows]], series[target]):
                weights[:, rows, e], noise[:, target, e], left[target] = fitted
        residuals.append(left.T)
    redundancy = dataset.sizes / effective_sizes(dataset)
    weights[1] *= np.sqrt(np.maximum(redundancy, redundancy.mean()))
    noise[1] *= np.sqrt(variance_inflation(replace(dataset, blocks=tuple(residuals))).T)
    return DomainParameters(
        _tidy(dataset, {"source": edges["source"], "target": edges["target"]}, "weight", weights),
        _tidy(dataset, {"variable": dataset.variables}, "variance", noise),
    )


def _regress(parents: Floats, target: Floats) -> tuple[Floats, Floats, Floats] | None:
    """The weights and the noise variance, each with its textbook error, and the residuals; or None."""
    spare = len(target) - len(parents) - 1
    lengths = np.sqrt(np.einsum("ij,ij->i", parents, parents))
    if spare < 1 or not lengths.all():
        return None
    try:
        lower = np.linalg.cholesky(parents @ parents.T)
    except np.linalg.LinAlgError:
        return None
    if (np.diag(lower) < 1e-6 * lengths).any():
        return None
    inverse = np.linalg.inv(lower)
    weights = inverse.T @ (inverse @ (parents @ target))
    residuals = target - weights @ parents
    variance = residuals @ residuals / spare
    errors = np.sqrt(variance * (inverse**2).sum(axis=0))
    return np.array([weights, errors]), variance * np.array([1, np.sqrt(2 / spare)]), residuals


def _tidy(dataset: Dataset, labels: dict, name: str, estimates: Floats) -> pd.DataFrame:
    _, items, domains = estimates.shape
    return pd.DataFrame(
        {
            "domain": np.tile(np.array(dataset.domains, dtype=object), items),
            **{key: np.repeat(np.array(names, dtype=object), domains) for key, names in labels.items()},
            name: estimates[0].ravel(),
            "standard_error": estimates[1].ravel(),
        }
    )
