"""The numbers behind the dashboard's figures."""

import numpy as np
import pandas as pd
import pytest

from dagscope_dashboard.figures.network import drawing
from dagscope_dashboard.figures.stability import frequency_histogram


@pytest.mark.parametrize("halves", [12, 50])
def test_evenly_spread_frequencies_give_even_bars(halves):
    edges = pd.DataFrame({"frequency": np.arange(halves + 1) / halves})
    (bars,) = frequency_histogram(edges, halves).data
    assert list(bars.y) == [1] * (halves + 1)


@pytest.mark.parametrize(
    ("selection", "labels"),
    [((), ["1", "2"]), (("b",), ["1", "2"]), (("a",), ["1", ""]), (("c", "b"), ["", "2"])],
)
def test_dimmed_edges_lose_their_weights(selection, labels):
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [1.0, 2.0]})
    drawn = drawing(edges, {"a": (0, 0), "b": (100, 0), "c": (200, 0)}, selection=selection)
    assert [edge["label"].strip() for edge in drawn["edges"]] == labels
