"""A graph's weights in one domain, and their difference between two groups of domains."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.data.dataset import positions
from dagscope.graph.edges import edge_ends, edge_table
from dagscope.graph.result import Result
from dagscope.inference.association import FALSE_DISCOVERY_RATE, domain_weights, tests_under
from dagscope.inference.design import design
from dagscope.stats.linear_tests import q_values

FEWEST_FOR_SPREAD = 3


def in_domain(result: Result, domain: str) -> pd.DataFrame:
    """The edge table with one domain's weights. ``clear`` marks those that differ from 0."""
    return _by_own_errors(result, *_mean_weights(result, [domain]))


def between_groups(result: Result, first: Sequence[str], second: Sequence[str]) -> pd.DataFrame:
    """The edge table with the first group's mean weight less the second's, and whether that is ``clear``.

    This is the test of ``associate``: each person counts once, and it speaks of the groups at large. Where a
    group has fewer than three domains, it uses the fits' own standard errors, and speaks of these alone.
    """
    noun = result.dataset.nouns.domain
    if not first or not second or set(first) & set(second):
        raise InputError(f"Each group needs at least one {noun.one}, and none can be in both.")
    first, second = list(dict.fromkeys(first)), list(dict.fromkeys(second))
    chosen = positions([*first, *second], result.dataset.domains, "domain")
    owners = [result.dataset.people[domain] for domain in chosen]
    runs_nest = 1 < len(set(owners)) < len(owners)
    if min(len(first), len(second)) < FEWEST_FOR_SPREAD and not runs_nest:
        (a, a_errors), (b, b_errors) = _mean_weights(result, first), _mean_weights(result, second)
        return _by_own_errors(result, a - b, np.hypot(a_errors, b_errors))
    facts = pd.DataFrame({"group": dict.fromkeys(first, "A") | dict.fromkeys(second, "B")})
    plan = design(facts, owners, "group", groups=("A", "B"), noun=noun)
    tests = tests_under(plan, domain_weights(result)[0][chosen])
    return _as_edges(result, tests.estimates, tests.errors, tests.p_values)


def _mean_weights(result: Result, domains: Sequence[str]) -> tuple[Floats, Floats]:
    """Each edge's mean weight in these domains, and its standard error from the fits."""
    weights, errors = domain_weights(result)[:, positions(domains, result.dataset.domains, "domain")]
    return weights.mean(axis=0), np.linalg.norm(errors, axis=0) / len(domains)


def _by_own_errors(result: Result, estimates: Floats, errors: Floats) -> pd.DataFrame:
    from scipy.special import ndtr

    return _as_edges(result, estimates, errors, 2 * ndtr(-np.abs(estimates / errors)))


def _as_edges(result: Result, estimates: Floats, errors: Floats, p_values: Floats) -> pd.DataFrame:
    sources, targets = edge_ends(result.edges, result.variables)
    details = {
        "standard_error": errors,
        "p_value": p_values,
        "clear": q_values(p_values) < FALSE_DISCOVERY_RATE,
    }
    return edge_table(
        result.dataset, sources, targets, estimates, result.edges["kind"], result.edges["lag"], **details
    )
