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
    counts, strengths = [], np.zeros((len(followed), len(fit.lambdas)))
    for stop, lam in enumerate(fit.lambdas):
        runner.report(stop / len(fit.lambdas), "Learning the graph at each λ")
        edges = fit.edges_at(float(lam))
        counts.append(len(edges))
        # A pair may be joined at several lags, and its strongest edge comes first.
        # An edge that has lost its arrow, or turned round, may be listed from its other end.
        turned = edges[edges["lag"] == 0].rename(columns={"source": "target", "target": "source"})
        strongest = pd.concat([edges, turned]).drop_duplicates(["source", "target"])
        strengths[:, stop] = wanted.merge(strongest, how="left")["strength"].fillna(0)
    return Trace(counts, dict(zip(followed, strengths, strict=True)))
