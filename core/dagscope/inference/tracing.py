"""How a graph changes along a fit's values of λ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.graph.fit import Fit
from dagscope.graph.knowledge import Edge


@dataclass(frozen=True)
class Trace:
    """At each of ``fit.lambdas``: the number of edges, and the strength of each followed edge."""

    edge_counts: list[int]
    strengths: dict[Edge, Floats]


def trace(fit: Fit, followed: Sequence[Edge], runner: Runner = DEFAULT_RUNNER) -> Trace:
    wanted = pd.DataFrame(followed, columns=["source", "target"])
    counts, (own, turned) = [], np.zeros((2, len(followed), len(fit.lambdas)))
    for stop, lam in enumerate(fit.lambdas):
        runner.report(stop / len(fit.lambdas), "Learning the graph at each λ")
        edges = fit.edges_at(float(lam))
        counts.append(len(edges))
        own[:, stop] = _strengths(wanted, edges)
        turned[:, stop] = _strengths(wanted.set_axis(["target", "source"], axis=1), edges[edges["lag"] == 0])
    # An edge may be listed from its other end at some λ. Two that are ever there together are a loop.
    is_loop = np.logical_and(own, turned).any(axis=1, keepdims=True)
    return Trace(counts, dict(zip(followed, np.where((own != 0) | is_loop, own, turned), strict=True)))


def _strengths(wanted: pd.DataFrame, edges: pd.DataFrame) -> pd.Series:
    # A pair may be joined at several lags, and its strongest edge comes first.
    return wanted.merge(edges.drop_duplicates(["source", "target"]), how="left")["strength"].fillna(0)
