"""How often each edge, and each direction, came back in half-samples of the data."""

from dataclasses import dataclass

import pandas as pd

#: An arrow stands only if this share of the half-samples draw it too.
LEAST_REPLICATION = 0.8


@dataclass(frozen=True, eq=False)
class Stability:
    """``edges`` has a row for each edge of the graph, and for each other pair that a half-sample joins.

    ``frequency`` is the share of half-samples that join the pair at that ``lag``. ``forward`` is the share
    with source → target, ``backward`` with the reverse, and ``undirected`` with neither. Those three add up
    to ``frequency``, but for two-way loops, which count both ways. ``in_graph`` is whether the graph of all
    the data has the edge; if not, the row has the commoner direction. Shares are of the ``resamples`` that
    the method did not refuse.
    """

    edges: pd.DataFrame
    unit: str
    resamples: int
    refused: int = 0
    notes: tuple[str, ...] = ()
    #: One sentence on how well the halves agree, for a paper.
    summary: str = ""
    #: The share of a half's edges that the other half of its split has too. None if no half has any.
    edge_agreement: float | None = None
    #: The share of the arrows in both halves of a split that point the same way. None if there are none.
    arrow_agreement: float | None = None
