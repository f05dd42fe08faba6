"""A graph as pyvis nodes, edges and options, for the script in ``assets/graph_view.js``.

pyvis's own page is not used: it loads from other hosts, and reads markup in names.
"""

import json
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from pyvis.network import Network

from dagscope.drawing import DOT_RADIUS, LOOKS, MOST_BOXES, bends, boxes_of, edge_colour, edge_widths
from dagscope.graph import KEY, MARKS, Kind, completed, edge_ends, edge_label
from dagscope_dashboard.figures.style import GREY, NEGATIVE, POSITIVE, translucent

Drawing = dict[str, Any]
#: A label, a colour and a CSS line style. With no colour, the label stands alone.
LegendEntry = tuple[str, str, str]

SIGN_LEGEND = (
    ("positive", POSITIVE, "solid"),
    ("negative", NEGATIVE, "solid"),
    ("thicker is stronger", "", ""),
)
MOST_LABELLED_EDGES = 16
# Beyond this, variables without a drawn edge would only shrink the rest.
MOST_LONE_NODES = 500
MOST_HAIRLINES = 2000
OPTIONS = {
    "nodes": {"size": DOT_RADIUS, "borderWidthSelected": 4, "labelHighlightBold": False},
    "edges": {
        "smooth": False,
        "arrowStrikethrough": False,
        # Above its box, a variable's edge to itself has room for its label.
        "selfReference": {"size": 28, "angle": math.pi / 2},
        # With a narrower halo, a dash of the line would read as a minus sign.
        "font": {"size": 14, "strokeWidth": 14},
        "labelHighlightBold": False,
    },
    "interaction": {"hover": True, "tooltipDelay": 120, "selectConnectedEdges": False},
}


def library() -> str:
    """The vis-network script that pyvis ships."""
    return (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")


def drawing(
    edges: pd.DataFrame,
    positions: Mapping[str, tuple[float, float]],
    *,
    background: pd.DataFrame | None = None,
    hidden: Collection[str] = (),
    selection: Sequence[str] = (),
    legend: Sequence[LegendEntry] = SIGN_LEGEND,
    scene: str = "",
    name: str = "",
) -> Drawing:
    """Draw every row of ``edges``, between variables at ``positions``.

    Only ``source`` and ``target`` are needed. ``strength`` gives the width and, by its sign, the colour;
    ``weight`` the label; ``colour`` overrides the colour, and ``detail`` adds a line to the tooltip.
    ``background`` holds further edges, drawn as hairlines that cannot be clicked. ``hidden`` names the nodes
    that are hidden causes. The view keeps its zoom until ``scene`` changes. ``name`` appears as
    ``data-drawn`` once it is on screen.
    """
    edges = edges if {"kind", "lag"} <= set(edges.columns) else completed(edges)
    columns = {column: edges[column].tolist() for column in edges}
    columns["width"] = edge_widths(columns.get("strength", [0.25] * len(edges))).tolist()
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    joined = {*columns["source"], *columns["target"], *selection}
    shown = [variable for variable in positions if variable in joined or len(positions) <= MOST_LONE_NODES]
    boxes, as_dots = boxes_of(shown), len(shown) > MOST_BOXES
    network = Network(directed=True, cdn_resources="remote")
    for variable in shown:
        box, (x, y) = boxes[variable], positions[variable]
        network.add_node(
            variable,
            "\n".join(line.strip() for line in box.lines),
            "dot" if as_dots else "box",
            title=variable,
            x=float(x),
            y=float(y),
            font={"size": box.font_size},
            margin=box.margin,
            widthConstraint={"minimum": box.text_width},
            shapeProperties={"borderDashes": [5, 4] if variable in hidden else False},
        )
        del network.nodes[-1]["color"]  # the theme's, set in the browser
    labelled = sum(row["source"] not in hidden for row in rows) <= MOST_LABELLED_EDGES
    for row, curve in zip(rows, _curves(edges, shown, positions), strict=True):
        # The view dims the edges that are not picked, but cannot dim their labels.
        is_picked = set(selection) <= {row["source"], row["target"]}
        look = _loading(row) if row["source"] in hidden else _edge(row, labelled and is_picked)
        network.add_edge(row["source"], row["target"], smooth=curve, **look)
    return {
        "nodes": network.nodes,
        "edges": network.edges,
        "hairlines": [] if background is None else _hairlines(background, shown),
        "options": OPTIONS,
        "signColours": [POSITIVE, NEGATIVE],
        "selection": list(selection),
        "legend": [*legend, *_further_legend(set(columns["kind"]), bool(hidden), as_dots)],
        "scene": scene or str(hash(tuple(positions))),
        "name": name,
    }


def _further_legend(kinds: set[str], has_hidden: bool, as_dots: bool) -> Iterator[LegendEntry]:
    for kind, look in LOOKS.items():
        if kind == Kind.UNDIRECTED and kind in kinds:
            yield look.meaning, GREY, "dashed"
        elif look.meaning and kind in kinds:
            yield f"{MARKS[kind]} {look.meaning}", "", ""
    if has_hidden:
        yield "a dashed box is a hidden cause", "", ""
    if as_dots:
        yield "zoom in, or point at a dot, to read its name", "", ""


def _edge(row: dict[str, Any], labelled: bool) -> dict[str, Any]:
    look, weight, key = LOOKS[row["kind"]], _known(row, "weight"), [row[column] for column in KEY]
    label = [f"{weight:.2g}"] if labelled and weight is not None else []
    if row["lag"]:
        label.append(f"lag {row['lag']}")
    return {
        "id": json.dumps(key),
        "lag": row["lag"],
        "color": row.get("colour") or edge_colour(row.get("strength", 0)),
        "width": row["width"],
        "arrows": {
            side: {"enabled": bool(end), "type": end or "arrow", "scaleFactor": 0.7}
            for side, end in (("from", look.tail), ("to", look.head))
        },
        "dashes": [8, 8] if look.dashed else False,
        # vis keeps an old label in place of an empty one.
        "label": ", ".join(label) or " ",
        "title": "\n".join(_tooltip(row)),
    }


def _loading(row: dict[str, Any]) -> dict[str, Any]:
    """An edge from a hidden cause stays in the background."""
    return _edge(row | {"colour": translucent(edge_colour(row["strength"]), 0.35)}, labelled=False)


def _tooltip(row: dict[str, Any]) -> Iterator[str]:
    yield edge_label(row["source"], row["target"], row["kind"], row["lag"])
    if (weight := _known(row, "weight")) is not None:
        yield f"weight {weight:.3g}"
    if (replication := _known(row, "replication")) is not None:
        yield f"replication {replication:.0%}"
    if evidence := _known(row, "evidence"):
        yield f"directed by {evidence}"
    for column in ("doubt", "detail"):
        if remark := _known(row, column):
            yield remark


def _curves(edges: pd.DataFrame, nodes: list[str], positions: Mapping[str, tuple[float, float]]) -> list[Any]:
    """Each edge's ``smooth`` option."""
    centres = np.array([positions[name] for name in nodes], dtype=float).reshape(-1, 2)
    sources, targets = edge_ends(edges, nodes)
    offsets = bends(centres, sources, targets)
    lengths = np.maximum(np.linalg.norm(centres[sources] - centres[targets], axis=1), 1)
    # vis puts the control point (1 + r)/2 of the length away, at an angle of rπ/2 to the straight line.
    r = np.linspace(0, 0.8, 20)
    roundness = np.interp(np.abs(offsets) / lengths, (1 + r) / 2 * np.sin(r * np.pi / 2), r).round(3)
    return [
        {"enabled": True, "type": "curvedCW" if offset > 0 else "curvedCCW", "roundness": amount}
        if offset
        else False
        for offset, amount in zip(offsets.tolist(), roundness.tolist(), strict=True)
    ]


def _hairlines(edges: pd.DataFrame, nodes: Sequence[str]) -> list[list[int]]:
    """Each edge's two ends, as positions among the nodes, and whether it is negative."""
    index, strongest = pd.Index(nodes), edges.head(MOST_HAIRLINES)
    ends = [index.get_indexer(strongest[end]) for end in ("source", "target")]
    lines = np.column_stack([*ends, strongest["strength"] < 0])
    return lines[lines.min(axis=1) >= 0].tolist()


def _known(row: dict[str, Any], column: str) -> Any:
    return None if pd.isna(row.get(column)) else row[column]
