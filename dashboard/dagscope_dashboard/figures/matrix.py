"""All of a wide graph's edges at once, as a heat map."""

import math

import numpy as np
import plotly.graph_objects as go

from dagscope.data.dataset import positions
from dagscope.graph.result import Result
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import DIVERGING

# More cells than this would be smaller than a pixel.
MOST_CELLS = 400


def heat_map(result: Result, height: int) -> go.Figure:
    """L below its diagonal, for standardised variables; the edges' strengths where a method has no L."""
    if result.cholesky is None:
        rows, columns = (
            np.array(positions(result.edges[end], result.order), int) for end in ("target", "source")
        )
        values, name = result.edges["strength"].to_numpy(), "strength"
    else:
        factor = result.cholesky.tocoo()
        below = factor.row > factor.col
        rows, columns = factor.row[below], factor.col[below]
        deviation = result.dataset.pooled_deviation[positions(result.order, result.variables)]
        values, name = factor.data[below] * deviation[columns], "L"
    block = math.ceil(len(result.order) / MOST_CELLS)
    labels = [text.plotly(variable) + " …" * (block > 1) for variable in result.order[::block]]
    cells = np.zeros((len(labels), len(labels)), dtype=np.float32)
    # Where a cell stands for a block of variables, its strongest entry is written last.
    ranked = np.argsort(np.abs(values))
    cells[rows[ranked] // block, columns[ranked] // block] = values[ranked]
    limit = float(np.quantile(np.abs(values), 0.97)) if len(values) else 1.0
    trace = {
        "type": "heatmap",
        "z": cells,
        "x": labels,
        "y": labels,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": DIVERGING,
        # A positive weight is a negative entry of L, and keeps its colour.
        "reversescale": name == "L",
        "colorbar": {
            "orientation": "h",
            "thickness": 8,
            "y": 1,
            "yanchor": "bottom",
            "title": {"text": name},
        },
        "hovertemplate": f"%{{x}} → %{{y}}<br>{name} %{{z:.3g}}<extra></extra>",
    }
    axis = {"type": "category", "nticks": 8, "showgrid": False, "showline": True, "mirror": True}
    layout = {
        "height": height,
        "margin": {"l": 0, "r": 4, "t": 50, "b": 0},
        "xaxis": axis | {"title": {"text": "cause (column)"}},
        "yaxis": axis | {"title": {"text": "effect (row)"}, "autorange": "reversed"},
    }
    return go.Figure({"data": [trace], "layout": layout})
