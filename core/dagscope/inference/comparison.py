"""How far one graph agrees with another."""

from collections.abc import Collection
from dataclasses import astuple, dataclass
from typing import TypeAlias

import pandas as pd

from dagscope.base.errors import InputError
from dagscope.graph.edges import MARKS, SYMMETRIC, EdgeKey, Kind, completed, edge_keys
from dagscope.graph.result import Result

#: The share of an arrow that each kind of edge counts as, from source to target and back.
_SHARES = {
    Kind.DIRECTED: (1.0, 0.0),
    Kind.UNDIRECTED: (0.5, 0.5),
    Kind.HIDDEN_CAUSE: (0.0, 0.0),
    Kind.CIRCLE_ARROW: (1.0, 0.0),
    Kind.CIRCLES: (0.5, 0.5),
}
_BACKWARDS = {Kind.DIRECTED: "←", Kind.CIRCLE_ARROW: "←∘"}
_LOOP = "⇄"

Graph: TypeAlias = Result | pd.DataFrame
_Kinds: TypeAlias = dict[EdgeKey, Kind]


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

    def table(self) -> pd.DataFrame:
        rows = [
            ("edges with their direction", *astuple(self.directions)),
            ("edges alone", *astuple(self.edges)),
        ]
        return pd.DataFrame(rows, columns=["counting", "precision", "recall", "F1"])


def compare(found: Graph, reference: Graph) -> Comparison:
    """Score one graph against another.

    Parameters
    ----------
    found, reference
        Each a result, a list of pairs, or a table of ``source``, ``target`` and perhaps ``directed``,
        ``kind`` and ``lag``. Loops are fine. Edges match only at the same lag.
    """
    graphs = _kinds(found), _kinds(reference)
    ours, theirs = map(_arrows, graphs)
    agreed = sum(min(share, theirs.get(edge, 0.0)) for edge, share in ours.items())
    pairs = _differences(graphs)
    in_ours, in_theirs = pairs["first"] != "", pairs["second"] != ""
    return Comparison(
        edges=_accuracy(int((in_ours & in_theirs).sum()), int(in_ours.sum()), int(in_theirs.sum())),
        directions=_accuracy(agreed, sum(ours.values()), sum(theirs.values())),
        shd=int((pairs["found_by"] != "both").sum()),
    )


def differences(first: Graph, second: Graph) -> pd.DataFrame:
    """A row for each pair that either graph joins, and for each lag at which it does.

    ``first`` and ``second`` hold how each joins it: a mark such as →, ←, — or ⇄ (both ways), or nothing.
    ``found_by`` is ``both``, ``both, directed differently``, ``first`` or ``second``.
    """
    return _differences((_kinds(first), _kinds(second)))


def _differences(graphs: tuple[_Kinds, _Kinds]) -> pd.DataFrame:
    pairs: dict[EdgeKey, EdgeKey] = {}
    for edge in (*graphs[0], *graphs[1]):
        pairs.setdefault(edge.pair(), edge)
    rows = []
    for edge in pairs.values():
        ours, theirs = (_mark(graph, edge) for graph in graphs)
        if ours and theirs:
            found_by = "both" if ours == theirs else "both, directed differently"
        else:
            found_by = "first" if ours else "second"
        rows.append((edge.source, edge.target, ours, theirs, found_by, edge.lag))
    return pd.DataFrame(rows, columns=["source", "target", "first", "second", "found_by", "lag"])


def within(edges: pd.DataFrame, variables: Collection[str]) -> pd.DataFrame:
    """The edges between these variables."""
    return edges[edges["source"].isin(variables) & edges["target"].isin(variables)]


def _arrows(graph: _Kinds) -> dict[EdgeKey, float]:
    """1 for each directed edge, and ½ each way for each undirected one."""
    shares: dict[EdgeKey, float] = {}
    for edge, kind in graph.items():
        for way, share in zip((edge, edge.reversed()), _SHARES[kind], strict=True):
            if share:
                shares[way] = share
    return shares


def _kinds(graph: Graph) -> _Kinds:
    edges = graph.edges if isinstance(graph, Result) else graph
    if isinstance(edges, list | set) and all(isinstance(edge, tuple) and len(edge) == 2 for edge in edges):
        edges = pd.DataFrame(list(edges), columns=["source", "target"])
    if not {"source", "target"} <= set(getattr(edges, "columns", ())):
        raise InputError(
            "A graph to compare is a result, a list of pairs, or a table with the columns source and target."
        )
    edges = completed(edges)
    return dict(zip(edge_keys(edges), map(Kind, edges["kind"].tolist()), strict=True))


def _mark(graph: _Kinds, edge: EdgeKey) -> str:
    forward, backward = graph.get(edge), None if edge.lag else graph.get(edge.reversed())
    if forward == backward == Kind.DIRECTED:
        return _LOOP
    if forward:
        return MARKS[forward]
    if backward:
        return MARKS[backward] if backward in SYMMETRIC else _BACKWARDS[backward]
    return ""


def _accuracy(agreed: float, found: float, true: float) -> Accuracy:
    if found == true == 0:
        return Accuracy(1.0, 1.0, 1.0)
    return Accuracy(
        agreed / found if found else 0.0, agreed / true if true else 0.0, 2 * agreed / (found + true)
    )
