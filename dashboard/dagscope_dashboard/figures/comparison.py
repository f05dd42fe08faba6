"""Two graphs' edges, coloured by who found them."""

import pandas as pd

from dagscope_dashboard.figures.network import LegendEntry
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, PINK

COLOURS = {"both": GREY, "both, directed differently": PINK, "first": BLUE, "second": ORANGE}


def finders(first: str, second: str) -> dict[str, str]:
    """Each value of ``found_by``, in words, for graphs of these names."""
    return {name: name for name in COLOURS} | {"first": f"only {first}", "second": f"only {second}"}


def legend(differences: pd.DataFrame, first: str, second: str) -> list[LegendEntry]:
    counts = differences["found_by"].value_counts()
    return [
        (f"{label}: {counts.get(key, 0):,}", COLOURS[key], "solid")
        for key, label in finders(first, second).items()
    ]


def coloured(edges: pd.DataFrame, differences: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """``edges`` for ``network.drawing``. Weights are left out, since a reference graph has none."""
    rows = {frozenset(row[:2]): row for row in differences.itertuples(index=False)}
    matched = [rows[frozenset(pair)] for pair in zip(edges["source"], edges["target"], strict=True)]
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
    return edges.filter(["source", "target", "directed"]).assign(
        colour=colours, detail=details, strength=widths
    )


def overlaid(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The edges of both graphs, directed as in the first where both join a pair."""
    joined = {frozenset(pair) for pair in zip(first["source"], first["target"], strict=True)}
    new = [frozenset(pair) not in joined for pair in zip(second["source"], second["target"], strict=True)]
    second = second if "directed" in second else second.assign(directed=True)
    return pd.concat([first, second.loc[new]])[["source", "target", "directed"]]
