"""A graph's weights and noise variances in each domain."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import KEY, Kind, edge_ends
from dagscope.graph.hidden import without_causes
from dagscope.stats.autocorrelation import effective_sizes
from dagscope.stats.differences import inflation
from dagscope.stats.instruments import Series
from dagscope.stats.least_squares import least_squares, unexplained
from dagscope.stats.loop_weights import pooled_solution, weights_by_domain
from dagscope.stats.measurement_noise import measurement_noise, without_noise

if TYPE_CHECKING:
    from dagscope.graph.result import Result


@dataclass(frozen=True, eq=False)
class DomainParameters:
    """Fits of each variable on its parents, domain by domain, in the data's units.

    They are by least squares, corrected for any measurement noise that the method found. In a graph with
    loops, where that is biased, the weights are those that leave independent residuals.

    ``weights`` has the columns ``domain, source, target, weight, standard_error``, and ``lag`` in a graph
    with lags; ``noise`` has ``domain, variable, variance, standard_error``; and ``levels`` has ``level`` in
    place of ``variance``: the variable's fitted value when its parents are at their means over all
    domains.

    Each edge or variable lists its domains together, in the data's order. A fit is NaN where the domain has
    too few rows for it, the parents are collinear, or nothing in it tells a loop's weights apart. Errors
    allow for autocorrelated rows, and those of the variances for heavy tails.
    """

    weights: pd.DataFrame
    noise: pd.DataFrame
    levels: pd.DataFrame


def domain_parameters(result: "Result") -> DomainParameters:
    """The parameters of the result's graph. An edge of unknown direction is fitted as the table lists it.

    Hidden causes of many variables are held fixed. The weight of an edge that is a hidden cause of two is the
    slope between what their parents leave of them.
    """
    dataset, edges = result.dataset, result.edges
    sources, targets, lags, confounded = _columns(result)
    weights = np.full((2, len(edges), len(dataset.domains)), np.nan)
    noise, levels = np.full((2, 2, len(dataset.variables), len(dataset.domains)), np.nan)
    # Where there are loops, the weights within a row are fitted together first, and regression does the rest.
    joint = (lags == 0) & ~confounded & result.has_loop
    if joint.any():
        weights[:, joint] = _joint_weights(result, joint)
    incoming = pd.Series(targets).groupby(np.where(confounded, -1, targets)).indices
    centre = np.average(dataset.means, axis=0, weights=dataset.sizes)
    residuals = []
    for e, blur in enumerate(_measurement_variances(result)):
        series, means = _series(result, e)
        left, offsets = series[0].copy(), centre[sources] - means[lags, sources]
        for target in range(len(left)):
            rows = incoming.get(target, sources[:0])
            known, rows = rows[joint[rows]], rows[~joint[rows]]
            given = weights[0, known, e]
            left[target] -= given @ series[0, sources[known]]
            family = np.vstack([series[lags[rows], sources[rows]], left[target]])
            blurs = np.append(blur[sources[rows]], blur[target] + given**2 @ blur[sources[known]])
            if fitted := _regress(family, blurs, offsets[rows]):
                own, noise[:, target, e], levels[:, target, e], left[target] = fitted
                weights[:, rows, e] = own
                levels[0, target, e] += given @ offsets[known]
        for row in np.flatnonzero(confounded):
            if fitted := _regress(left[[sources[row], targets[row]]], np.zeros(2), np.zeros(1)):
                weights[:, row, e] = fitted[0][:, 0]
        levels[0, :, e] += means[0]
        residuals.append(left.T)
    widening = _widening(dataset, residuals, np.bincount(targets, minlength=len(dataset.variables)))
    weights[1, ~joint] *= widening[0][targets[~joint]]
    weights[0, np.isnan(weights[1])] = np.nan
    noise[1] *= widening[1]
    levels[1] *= widening[2]
    key = KEY if lags.any() else ["source", "target"]
    return DomainParameters(
        _tidy(dataset, {column: edges[column] for column in key}, "weight", weights),
        _tidy(dataset, {"variable": dataset.variables}, "variance", noise),
        _tidy(dataset, {"variable": dataset.variables}, "level", levels),
    )


def _columns(result: "Result") -> tuple[Ints, Ints, Ints, Bools]:
    """Each edge's source and target by position, its lag, and whether it is a hidden cause."""
    edges = result.edges
    sources, targets = edge_ends(edges, result.variables)
    return sources, targets, edges["lag"].to_numpy(), (edges["kind"] == Kind.HIDDEN_CAUSE).to_numpy()


def _measurement_variances(result: "Result") -> Floats:
    """Shape (domains, variables). A domain that is recorded with a larger gain has more noise too."""
    dataset = result.dataset
    if result.measurement_noise is None:
        return np.zeros_like(dataset.variances)
    pooled = dataset.pooled_deviation**2
    gains = np.mean(dataset.variances / pooled, axis=1, keepdims=True)
    return gains * pooled * result.measurement_noise.to_numpy()


def _joint_weights(result: "Result", joint: Bools) -> Floats:
    """Those edges' weights over their errors, (2, edges, domains), with past and hidden causes held fixed."""
    dataset, (sources, targets, lags, confounded) = result.dataset, _columns(result)
    blocks = []
    for e in range(len(dataset.domains)):
        series, _ = _series(result, e)
        blocks.append(unexplained(series[0].T, series[lags[lags > 0], sources[lags > 0]].T))
    ends, start = (sources[joint], targets[joint]), np.zeros((len(dataset.variables),) * 2)
    graph, dependent = np.zeros(start.shape, dtype=bool), np.eye(len(start), dtype=bool)
    graph[ends], start[ends] = True, result.edges["weight"].to_numpy()[joint]
    dependent[sources[confounded], targets[confounded]] = True
    remainder = Dataset(dataset.variables, dataset.domains, tuple(blocks))
    noise = None if lags.any() else measurement_noise(dataset)
    pooled = pooled_solution(Series.of(remainder, noise, ~(dependent | dependent.T)), graph, start)
    return weights_by_domain(pooled)[:, :, *ends].swapaxes(1, 2)


def _series(result: "Result", domain: int) -> tuple[Floats, Floats]:
    """One domain's centred series (lags, variables, rows), with hidden causes held fixed, and their means.

    With one row a variable, picking out the parents copies contiguous memory.
    """
    block, longest = result.dataset.blocks[domain], int(result.edges["lag"].to_numpy().max(initial=0))
    rows = np.flatnonzero(result.dataset.unbroken(domain, longest))
    if not len(rows):
        # No row has a past, so there is nothing to fit. One row says so to every regression.
        rows = np.zeros(1, dtype=np.int64)
    copies = [block.take(rows - lag, 0, mode="clip") for lag in range(longest + 1)]
    if result.hidden:
        copies = [without_causes(copy, result.hidden.scores[domain][rows]) for copy in copies]
    series = np.stack([np.ascontiguousarray(copy.T) for copy in copies])
    means = series.mean(axis=2)
    return series - means[:, :, None], means


def _regress(family: Floats, blurs: Floats, point: Floats) -> tuple[Floats, Floats, Floats, Floats] | None:
    """The last of these centred series on the others, given the variances of their measurement noise.

    The weights, the noise variance and the fit at ``point``, each over its textbook error, and the residuals.
    None if the series cannot tell.
    """
    rows = family.shape[1]
    spare, products = rows - len(family), family @ family.T
    corrected = without_noise(products, rows * blurs) if blurs.any() else products
    weights, inverse, determined = least_squares(corrected[:-1, :-1], corrected[:-1, -1])
    if spare < 1 or not determined:
        return None
    if blurs.any():
        inverse = inverse @ products[:-1, :-1] @ inverse
    residuals = family[-1] - weights @ family[:-1]
    variance, leverage = residuals @ residuals / spare, 1 / rows + point @ inverse @ point
    blurred = (products - corrected).diagonal() @ np.append(weights, 1) ** 2 / spare
    return (
        np.array([weights, np.sqrt(variance * inverse.diagonal())]),
        np.array([variance - blurred, variance * np.sqrt(2 / spare)]),
        np.array([weights @ point, np.sqrt(variance * leverage)]),
        residuals,
    )


def _widening(dataset: Dataset, residuals: list[Floats], parents: Ints) -> Floats:
    """What the textbook errors of weights, noise and level must be multiplied by: (3, variables, domains)."""
    redundancy = dataset.sizes / effective_sizes(dataset)
    redundancy = np.maximum(redundancy, redundancy.mean())
    tails, memory = (
        factor.T for factor in inflation(Dataset(dataset.variables, dataset.domains, tuple(residuals)))
    )
    # A mean suffers more than a variance: in an autoregression, (1 + r)/(1 − r) against (1 + r²)/(1 − r²).
    # A short series also understates both its variance and its r.
    mean = memory + np.sqrt(memory**2 - 1)
    mean *= 1 + 4 * (mean - 1) / dataset.sizes
    # Each parent uses up an effective row, not a row; three more go to the mean and the error's own noise.
    used = (parents[:, None] + 3) * (np.maximum(redundancy, memory) - 1) / dataset.sizes
    factors = np.stack(np.broadcast_arrays(redundancy, tails * memory, mean))
    return np.sqrt(factors / np.maximum(1 - used, 0.1))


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
