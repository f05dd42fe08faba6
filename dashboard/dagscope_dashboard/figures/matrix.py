"""All of a wide graph's edges at once, as the cells that ``assets/heat_map.js`` draws."""

import math
from typing import Any

import numpy as np
import pandas as pd

from dagscope.data import positions
from dagscope.graph import MARKS, Result
from dagscope_dashboard.figures.style import colour_limit

# More cells than this would be smaller than a pixel.
MOST_CELLS = 400


def heat_map(result: Result, edges: pd.DataFrame) -> dict[str, Any]:
    """L below its diagonal, for standardised variables; the strengths of ``edges`` where there is no L."""
    hint = "Each edge runs from its column to its row. Point at a cell to read it."
    edges = edges[edges["lag"] == 0]
    if result.cholesky is None:
        order = pd.Index(result.order)
        rows, columns = order.get_indexer(edges["target"]), order.get_indexer(edges["source"])
        values, title, positive_sign = np.nan_to_num(edges["strength"]), "Every edge's strength", 1
    else:
        factor = result.cholesky.tocoo()
        below = factor.row > factor.col
        rows, columns = factor.row[below], factor.col[below]
        deviation = result.dataset.pooled_deviation[positions(result.order, result.variables)]
        values, title, positive_sign = factor.data[below] * deviation[columns], "The Cholesky factor L", -1
        hint += " A negative entry of L (blue) is a positive weight."
        hint += f" The {result.dataset.nouns.variable.many} are standardised."
    block = math.ceil(len(result.order) / MOST_CELLS)
    labels = [f"{variable} …" if block > 1 else variable for variable in result.order[::block]]
    # Where a cell stands for a block of variables, it shows their strongest entry.
    ranked = np.argsort(-np.abs(values))
    cells, first = np.unique((rows // block * len(labels) + columns // block)[ranked], return_index=True)
    return {
        "title": title,
        "hint": hint,
        "labels": labels,
        "block": block,
        "cells": cells.tolist(),
        "values": values[ranked[first]].round(4).tolist(),
        "marks": _marks(result.order, edges, block),
        "limit": colour_limit(values),
        "positiveSign": positive_sign,
    }


def _marks(order: list[str], edges: pd.DataFrame, block: int) -> dict[str, str]:
    """By cell, the mark of each edge that is no arrow."""
    others, side = edges[~edges["directed"]], math.ceil(len(order) / block)
    rows, columns = (pd.Index(order).get_indexer(others[end]) // block for end in ("target", "source"))
    return {str(cell): MARKS[kind] for cell, kind in zip(rows * side + columns, others["kind"], strict=True)}
