"""Where to draw each variable. The same graph always gets the same picture.

Positions are the centres of boxes of ``NODE_WIDTH`` x ``NODE_HEIGHT``, with y growing downwards.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats, Ints
from dagscope.drawing.clustering import clustered
from dagscope.drawing.untangling import NODE_HEIGHT, NODE_WIDTH, SLOT, untangle
from dagscope.graph.edges import edge_ends
from dagscope.graph.result import Result
from dagscope.methods.catalogue import METHODS

Positions = dict[str, tuple[float, float]]

ASPECT = 1.6  # of the pictures, width over height
COLUMN, ROW = NODE_WIDTH + 70.0, NODE_HEIGHT + 34.0
#: Up to this size each node's place is searched for; beyond it, layers are only sorted.
SMALL = 40
# The eye follows only so many edges, so the search attends to the strongest.
SEARCHED_EDGES = 80
#: With a smaller share of arrows, a picture that runs from left to right would show an order that is a guess.
FEW_ARROWS = 1 / 3


def layout(result: Result) -> Positions:
    """Causes left of their effects, and a long chain winding down the page. With few arrows, in groups."""
    if len(result.order) > SMALL and METHODS[result.method].uses_column_order:
        # Here the order is the picture's one fixed fact, whatever edges λ leaves.
        return _named(result.order, _winding(len(result.order)))
    return arrange(result.order, result.edges, in_order=result.edges["directed"].mean() >= FEW_ARROWS)


def arrange(order: Sequence[str], edges: pd.DataFrame, in_order: bool = True) -> Positions:
    """Lay out any ``source, target`` table, most important rows first. Edges against ``order`` run back."""
    pairs = np.sort(np.column_stack(edge_ends(edges, order)), axis=1)
    pairs = pairs[np.sort(np.unique(pairs @ [len(order), 1], return_index=True)[1])]
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    joined, pairs = np.unique(pairs, return_inverse=True)
    places = np.zeros((len(order), 2))
    if len(joined):
        count, pairs = len(joined), pairs.reshape(-1, 2)
        found = _connected(count, pairs) if in_order or count > SMALL else clustered(count, pairs)
        places[joined] = found - found.min(axis=0)
    # Variables without an edge wait in rows beneath the graph.
    alone = np.setdiff1d(np.arange(len(order)), joined)
    width, height = places.max(axis=0)
    step = NODE_WIDTH + 30
    across = max(
        int(max(width, ASPECT * height) // step) + 1, math.ceil(math.sqrt(len(alone) * ASPECT * ROW / step))
    )
    rows, columns = np.divmod(np.arange(len(alone)), across)
    top = height + 1.3 * ROW if len(joined) else 0
    places[alone] = np.column_stack([columns * step, top + rows * ROW])
    return _named(order, places)


def arrange_cyclic(variables: Sequence[str], edges: pd.DataFrame) -> Positions:
    """As ``arrange``, for a small graph with no order: a row runs back only if earlier ones force it to."""
    reaches = np.eye(len(variables), dtype=bool)
    for source, target in zip(*edge_ends(edges, variables), strict=True):
        if not reaches[target, source]:
            reaches |= np.outer(reaches[:, source], reaches[target])
    # A variable has more ancestors than any of its ancestors has.
    return arrange([variables[j] for j in np.argsort(reaches.sum(axis=0), kind="stable")], edges)


def _connected(count: int, pairs: Ints) -> Floats:
    layers = _layers(count, pairs)
    depth = int(layers.max())
    if count <= SMALL and depth < 20:
        # Deep graphs interleave their columns, so that the labels stay large enough to read.
        pitch = float(np.clip(880 / depth, 80, COLUMN + 30))
        places = untangle(layers.astype(float) * pitch, _heights(layers, pairs), pairs[:SEARCHED_EDGES])
        # Stretching makes no new crossing, and parts edges that run close together.
        width, height = np.ptp(places, axis=0) + SLOT
        places *= max(ASPECT * height / width / 1.2, 1), np.clip(width / height / ASPECT / 1.2, 1, 2.2)
    elif depth > 2 * math.sqrt(count):
        places = _winding(count)
    else:
        places = _wrapped(layers, _heights(layers, pairs))
    return places


def _layers(count: int, pairs: Ints) -> Ints:
    """Each node one past its latest parent; a node without parents, just before its earliest child."""
    layers = [0] * count
    for source, target in pairs[np.argsort(pairs[:, 1])].tolist():
        layers[target] = max(layers[target], layers[source] + 1)
    earliest = np.array(layers)
    latest = np.full(count, count)
    np.minimum.at(latest, pairs[:, 0], earliest[pairs[:, 1]] - 1)
    return np.where(earliest == 0, latest, earliest)


def _heights(layers: Ints, pairs: Ints) -> Floats:
    """Each node's height in its layer, from 0 to 1, after sorting by the mean of its neighbours'."""
    nodes, neighbours = np.concatenate([pairs, pairs[:, ::-1]]).T
    sizes, degrees = np.bincount(layers), np.bincount(nodes)
    starts = np.cumsum(sizes) - sizes
    wishes = heights = np.arange(len(layers), dtype=float)
    for _ in range(24):
        ranks = np.argsort(np.lexsort((wishes, layers)))
        heights = (ranks - starts[layers] + 0.5) / sizes[layers]
        # Its own height counts a little, or two layers would swap orders for ever.
        wishes = (np.bincount(nodes, heights[neighbours]) + 0.7 * heights) / (degrees + 0.7)
    return heights


def _wrapped(layers: Ints, heights: Floats) -> Floats:
    """Layers as bands from left to right, a crowded one several staggered columns wide."""
    tallest = math.ceil(math.sqrt(len(layers) * COLUMN / ROW / ASPECT))
    places, left = np.empty((len(layers), 2)), 0.0
    for layer in np.unique(layers):
        members = np.flatnonzero(layers == layer)
        members = members[np.argsort(heights[members])]
        columns = math.ceil(len(members) / tallest)
        places[members, 0] = left + np.arange(len(members)) % columns * (NODE_WIDTH + 20)
        places[members, 1] = heights[members] * tallest * ROW
        left += (columns - 1) * (NODE_WIDTH + 20) + COLUMN
    return places


def _winding(count: int) -> Floats:
    """A zigzag that turns at the end of each line. Edges to the next three nodes pass between the boxes."""
    step, swing, line = 80.0, 66.0, 150.0
    across = 2 * math.ceil(math.sqrt(count * ASPECT * line / step) / 2)
    lines, along = np.divmod(np.arange(count), across)
    x = np.where(lines % 2, across - 1 - along, along) * step
    return np.column_stack([x, lines * line + along % 2 * swing])


def _named(order: Sequence[str], places: Floats) -> Positions:
    return {name: (x, y) for name, (x, y) in zip(order, places.round(1).tolist(), strict=True)}


def places_above(places: Positions, names: Sequence[str]) -> Positions:
    """A row of further places, centred over these: for hidden causes."""
    points = np.array(list(places.values()))
    (left, top), (right, _) = points.min(axis=0), points.max(axis=0)
    step = max(COLUMN, (right - left) / (len(names) + 1))
    x = (left + right) / 2 + step * (np.arange(len(names)) - (len(names) - 1) / 2)
    return _named(names, np.column_stack([x, np.full(len(names), top - 1.8 * ROW)]))


def places_of_lags(places: Positions, earlier: dict[str, tuple[str, int]]) -> Positions:
    """For each node that stands for a variable at a lag, its place in a copy of the graph to the left."""
    width = np.ptp([x for x, _ in places.values()]) + COLUMN
    return {node: (places[name][0] - lag * width, places[name][1]) for node, (name, lag) in earlier.items()}
