"""Two graphs' edges, coloured by who found them."""

import pandas as pd

from dagscope.graph import EdgeKey, completed, edge_keys
from dagscope_dashboard.figures.network import LegendEntry
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, PINK

COLOURS = {"both": GREY, "both, directed differently": PINK, "first": BLUE, "second": ORANGE}
_DRAWN = ["source", "target", "directed", "kind", "lag"]


def finders(first: str, second: str) -> dict[str, str]:
    """Each value of ``found_by``, in words, for graphs of these names."""
    return {name: name for name in COLOURS} | {"first": f"only {first}", "second": f"only {second}"}


def legend(differences: pd.DataFrame, first: str, second: str) -> list[LegendEntry]:
    counts = differences["found_by"].value_counts()
    return [
        (f"{label} ({counts.get(key, 0):,})", COLOURS[key], "solid")
        for key, label in finders(first, second).items()
    ]


def coloured(edges: pd.DataFrame, differences: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """``edges`` for ``network.drawing``. Weights are left out, since a reference graph has none."""
    edges = completed(edges)
    rows = dict(zip(_pairs(differences), differences.itertuples(index=False), strict=True))
    matched = [rows[pair] for pair in _pairs(edges)]
    details = [
        "\n".join(
            f"{name}: " + (f"{row.source} {mark} {row.target}" if mark else "no edge")
            for name, mark in ((first, row.first), (second, row.second))
        )
        for row in matched
    ]
    colours = [COLOURS[row.found_by] for row in matched]
    # Differences are thicker too, since pink and grey look alike to some readers.
    widths = [0.1 if row.found_by == "both" else 0.45 for row in matched]
    return edges[_DRAWN].assign(colour=colours, detail=details, strength=widths)


def overlaid(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The edges of both graphs, directed as in the first where both join a pair."""
    first, second = completed(first), completed(second)
    joined = set(_pairs(first))
    return pd.concat([first, second.loc[[pair not in joined for pair in _pairs(second)]]])[_DRAWN]


def _pairs(edges: pd.DataFrame) -> list[EdgeKey]:
    return [edge.pair() for edge in edge_keys(edges)]
