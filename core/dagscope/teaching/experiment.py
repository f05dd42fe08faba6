"""The steps that the lessons' experiments share."""

from collections.abc import Iterable

import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.parallel import IN_PROCESS
from dagscope.data.dataset import Dataset
from dagscope.methods.fitting import fit
from dagscope.methods.settings import Settings


def dataset_of(variables: tuple[str, ...], blocks: Iterable[Floats]) -> Dataset:
    """A data set whose domains are numbered."""
    domains = {f"domain {number}": block for number, block in enumerate(blocks, 1)}
    return Dataset(variables, tuple(domains), tuple(domains.values()))


def learned_edges(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """At the default λ. The data is too small to gain from workers."""
    return fit(dataset, settings, IN_PROCESS).at(None, IN_PROCESS).edges


def verdict(edges: pd.DataFrame) -> str:
    """Which way a graph of X and Y runs: ``forward`` (X → Y), ``backward`` or ``neither``."""
    causes = edges["source"][edges["directed"]].tolist()
    return {("X",): "forward", ("Y",): "backward"}.get(tuple(causes), "neither")
