"""Which mechanisms change across domains, and in which domains."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.arrays import Bools, Floats
from dagscope.graph.parameters import DomainParameters
from dagscope.order.differences import heterogeneity

#: The chance of naming any mechanism as changing, or any domain as odd, when none is.
LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Changes:
    """A mechanism is a variable's weights and noise variance.

    ``mechanisms`` has a row for each ``variable``: whether its ``weights_change`` and its
    ``noise_changes``, the p-values of those (``weights_p``, ``noise_p``), and the ``domains`` in which it
    is not as usual.

    ``departures`` (variables x domains) is how many standard errors the mechanism's furthest parameter
    lies from its median over the domains, with the sign. Beyond ``threshold``, that is more than chance.

    ``odd_domains`` lists each ``domain`` that stands apart from the spread of the others: the
    ``variable``, the ``parameter`` (a parent's name, or None for the noise) and the ``distance`` in spreads.
    """

    mechanisms: pd.DataFrame
    departures: pd.DataFrame
    threshold: float
    odd_domains: pd.DataFrame


def mechanism_changes(parameters: DomainParameters) -> Changes:
    """Test every parameter of a graph for change across domains."""
    from scipy.special import ndtri

    weights, noise = parameters.weights, parameters.noise
    domains, variables = pd.unique(noise["domain"]), pd.unique(noise["variable"])
    count = len(domains)
    variance = noise["variance"].where(noise["variance"] > 0)
    # One column a parameter: the weights, then the logarithms of the noise variances.
    values = np.concatenate([weights["weight"], np.log(variance)]).reshape(-1, count).T
    errors = np.concatenate([weights["standard_error"], noise["standard_error"] / variance])
    errors = errors.reshape(-1, count).T
    values[~(errors > 0)] = np.nan
    owners = np.concatenate([weights["target"][::count], variables])
    parents = np.array([*weights["source"][::count], *[None] * len(variables)], dtype=object)
    is_noise = np.arange(len(owners)) >= len(owners) - len(variables)

    p_values = heterogeneity(np.nan_to_num(values), np.where(np.isnan(values), np.inf, errors**2))
    p_values = np.minimum(p_values * len(p_values), 1)
    gaps = values - _median(values)
    # The median is itself estimated: from two domains, it lies half way between them.
    scores = np.nan_to_num(gaps / errors) * (np.sqrt(2) if count == 2 else 1)
    threshold = float(-ndtri(LEVEL / (2 * count)))

    rows, departures = [], []
    for variable, own in pd.Series(owners).groupby(owners).indices.items():
        furthest = scores[np.arange(count), own[np.abs(scores[:, own]).argmax(axis=1)]]
        changing = own[p_values[own] < LEVEL]
        unusual = (np.abs(scores[:, changing]) > threshold).any(axis=1)
        weights_p, noise_p = p_values[own[~is_noise[own]]].min(initial=1), p_values[own[-1]]
        rows.append(
            (variable, weights_p < LEVEL, noise_p < LEVEL, weights_p, noise_p, list(domains[unusual]))
        )
        departures.append(furthest)
    columns = ["variable", "weights_change", "noise_changes", "weights_p", "noise_p", "domains"]
    mechanisms = pd.DataFrame(rows, columns=columns).set_index("variable")
    table = pd.DataFrame(departures, index=mechanisms.index, columns=domains).loc[variables]

    distances, odd = _outliers(gaps, errors)
    worst = distances.argmax(axis=1)[odd]
    odd_domains = pd.DataFrame(
        {
            "domain": domains[odd],
            "variable": owners[worst],
            "parameter": pd.Series(parents[worst], dtype=object),
            "distance": distances.max(axis=1)[odd],
        }
    ).sort_values("distance", ascending=False, ignore_index=True)
    return Changes(mechanisms.loc[variables].reset_index(), table, threshold, odd_domains)


def _outliers(gaps: Floats, errors: Floats) -> tuple[Floats, Bools]:
    """Each gap in robust spreads of its parameter, and the domains with one too far out for chance."""
    from scipy.special import stdtrit

    count = len(gaps)
    distances = np.nan_to_num(np.abs(gaps) / np.maximum(1.4826 * _median(np.abs(gaps)), errors))
    # A median absolute deviation is worth 37% of its sample, so few domains need a wide margin.
    limit = -stdtrit(max(0.37 * count, 3), LEVEL / (2 * gaps.size))
    return distances, (distances.max(axis=1) > limit) & (count > 3)


def _median(values: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # No domain has the parameter.
        return np.nanmedian(values, axis=0)
