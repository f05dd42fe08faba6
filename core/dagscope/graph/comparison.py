"""How far one graph agrees with another."""

from dataclasses import dataclass

import pandas as pd

from dagscope.graph.knowledge import Edge


@dataclass(frozen=True)
class Accuracy:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Comparison:
    """``edges`` ignores direction. In ``directions`` an undirected edge is half an edge each way.

    ``shd``, the structural Hamming distance, counts the pairs of variables that are joined differently.
    """

    edges: Accuracy
    directions: Accuracy
    shd: int


def compare(found: pd.DataFrame, reference: pd.DataFrame) -> Comparison:
    """Compare two tables of ``source``, ``target`` and optionally ``directed``. Either may have cycles."""
    ours, theirs = arrows(found), arrows(reference)
    our_pairs, their_pairs = ({frozenset(edge) for edge in graph} for graph in (ours, theirs))
    agreed = sum(min(share, theirs.get(edge, 0.0)) for edge, share in ours.items())
    return Comparison(
        edges=_accuracy(len(our_pairs & their_pairs), len(our_pairs), len(their_pairs)),
        directions=_accuracy(agreed, sum(ours.values()), sum(theirs.values())),
        shd=len({frozenset(edge) for edge, _ in ours.items() ^ theirs.items()}),
    )


def arrows(edges: pd.DataFrame) -> dict[Edge, float]:
    """1 for each directed edge, and ½ each way for each undirected one."""
    directed = edges["directed"] if "directed" in edges else [True] * len(edges)
    shares: dict[Edge, float] = {}
    for source, target, sure in zip(edges["source"], edges["target"], directed, strict=True):
        if sure:
            shares[str(source), str(target)] = 1.0
        else:
            shares[str(source), str(target)] = shares[str(target), str(source)] = 0.5
    return shares


def _accuracy(agreed: float, found: float, true: float) -> Accuracy:
    if found == true == 0:
        return Accuracy(1.0, 1.0, 1.0)
    return Accuracy(
        agreed / found if found else 0.0, agreed / true if true else 0.0, 2 * agreed / (found + true)
    )
