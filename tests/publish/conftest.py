import numpy as np
import pandas as pd
import pytest

from dagscope.analysis import Analysis
from dagscope.data.dataset import Dataset
from dagscope.graph.result import Result, edge_table
from dagscope.publish.publication import Publication
from dagscope.settings import Settings

NAMES = ("p44/42", "1", "Größe", "href_clicks", "wait <b>time</b> & co", "=SUM(A1)", 'say "a;b"', "C:\\")


@pytest.fixture
def awkward():
    """A chain of awkward names against the columns' order, with an undirected edge and a lone variable."""
    rng = np.random.default_rng(0)
    dataset = Dataset(NAMES, ("=A1", "<i>B</i>"), tuple(rng.standard_normal((2, 50, len(NAMES)))))
    edges = edge_table(
        dataset,
        [7, 6, 5, 4, 3, 2],
        [6, 5, 4, 3, 2, 1],
        [0.9, -0.8, 0.7, 1e-7, 0.5, -0.4],
        [True, True, True, True, False, True],
        margin=[np.inf, 9, 8, 7, 1, np.nan],
        evidence=["noise", "noise", "shape", "shape", None, ""],
    )
    result = Result(dataset, "pic", 0.01, list(reversed(NAMES)), edges, notes=("<script>alert(1)</script>",))
    reference = pd.DataFrame({"source": ["Größe", "absent"], "target": ["1", "1"]})
    return Publication(Analysis("<img src=x>", dataset, Settings("pic"), reference=reference), result)
