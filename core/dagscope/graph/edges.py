"""Edges: their kinds, the key that tells them apart, and the table that holds them."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dagscope.base.arrays import Ints
from dagscope.base.errors import InputError
from dagscope.data.dataset import Dataset, positions


class Kind(StrEnum):
    """What an edge says of its ``source`` and ``target``. A two-way loop is two directed edges."""

    #: The source causes the target.
    DIRECTED = "directed"
    #: One causes the other, and the data cannot tell which.
    UNDIRECTED = "undirected"
    #: Neither causes the other: something unrecorded causes both.
    HIDDEN_CAUSE = "hidden cause"
    #: FCI's o->: the source causes the target, or something unrecorded causes both.
    CIRCLE_ARROW = "circle-arrow"
    #: FCI's o-o: either causes the other, or something unrecorded causes both.
    CIRCLES = "circle-circle"


#: The kinds that read the same from both ends.
SYMMETRIC = (Kind.UNDIRECTED, Kind.HIDDEN_CAUSE, Kind.CIRCLES)
#: How each kind is written between two names.
MARKS = {
    Kind.DIRECTED: "→",
    Kind.UNDIRECTED: "—",
    Kind.HIDDEN_CAUSE: "↔",
    Kind.CIRCLE_ARROW: "∘→",
    Kind.CIRCLES: "∘—∘",
}


class EdgeKey(NamedTuple):
    """No two edges of a graph share this. The source is ``lag`` rows earlier than the target."""

    source: str
    target: str
    lag: int = 0

    def reversed(self) -> "EdgeKey":
        return EdgeKey(self.target, self.source, self.lag)

    def pair(self) -> "EdgeKey":
        """The same for both directions. With a lag, the reverse joins two other values, and stays apart."""
        return self if self.lag else min(self, self.reversed())


#: The columns that hold an ``EdgeKey``.
KEY = list(EdgeKey._fields)


def edge_keys(edges: pd.DataFrame) -> list[EdgeKey]:
    return list(map(EdgeKey, *(edges[column].tolist() for column in KEY)))


def edge_ends(edges: pd.DataFrame, variables: Sequence[str]) -> tuple[Ints, Ints]:
    """The positions among ``variables`` of the sources, and of the targets."""
    sources, targets = (positions(edges[end].tolist(), variables) for end in ("source", "target"))
    return np.array(sources, dtype=np.int64), np.array(targets, dtype=np.int64)


def edge_label(source: str, target: str, kind: str = Kind.DIRECTED, lag: int = 0) -> str:
    label = f"{source} {MARKS[Kind(kind)]} {target}"
    return f"{label} (lag {lag})" if lag else label


def edge_labels(edges: pd.DataFrame) -> list[str]:
    return list(map(edge_label, *(edges[column].tolist() for column in ("source", "target", "kind", "lag"))))


def edge_table(
    dataset: Dataset,
    sources: ArrayLike,
    targets: ArrayLike,
    weights: ArrayLike,
    kind: ArrayLike = Kind.DIRECTED,
    lag: ArrayLike = 0,
    **details: Any,
) -> pd.DataFrame:
    """One row an edge, strongest first. ``sources`` and ``targets`` are positions among the variables.

    ``weight`` is the regression weight in the data's units. ``strength`` is the same in pooled standard
    deviations, so that edges can be compared. ``replication`` is NaN until it is measured. ``details`` are
    a method's own further columns.
    """
    causes, effects = np.asarray(sources, dtype=np.int64), np.asarray(targets, dtype=np.int64)
    deviation = dataset.pooled_deviation
    strengths = np.asarray(weights, dtype=float) * deviation[causes] / deviation[effects]
    names, kinds = pd.array(dataset.variables, dtype="str"), np.asarray(kind, dtype=str)
    table = pd.DataFrame(
        {
            "source": names.take(causes),
            "target": names.take(effects),
            "weight": np.asarray(weights, dtype=float),
            "directed": np.broadcast_to(kinds == Kind.DIRECTED, causes.shape),
            "strength": strengths,
            "kind": kinds if kinds.ndim else kinds.item(),
            "lag": np.broadcast_to(np.asarray(lag, dtype=np.int64), causes.shape),
            "replication": np.nan,
            **details,
        }
    )
    return strongest_first(table)


def strongest_first(edges: pd.DataFrame) -> pd.DataFrame:
    """Edges of equal strength stay in their order."""
    order = np.argsort(-np.abs(edges["strength"].to_numpy()), kind="stable")
    return edges.take(order).reset_index(drop=True)


def arrows_where(directed: ArrayLike) -> np.ndarray:
    """Kinds for a method that knows only directed and undirected edges."""
    return np.where(directed, Kind.DIRECTED, Kind.UNDIRECTED)


def with_kinds(edges: pd.DataFrame, kinds: ArrayLike) -> pd.DataFrame:
    """The table with other kinds, and ``directed`` to match."""
    kinds = np.asarray(kinds, dtype=str)
    return edges.assign(directed=kinds == Kind.DIRECTED, kind=kinds)


def completed(edges: pd.DataFrame) -> pd.DataFrame:
    """A user's ``source, target`` table with ``directed``, ``kind`` and ``lag``, where it lacks them."""
    if "kind" in edges:
        kinds = edges["kind"].to_numpy(dtype=str)
        if unknown := set(kinds.tolist()) - set(Kind):
            raise InputError(f"An edge's kind cannot be “{min(unknown)}”. Choose from {', '.join(Kind)}.")
    else:
        kinds = arrows_where(edges["directed"] if "directed" in edges else np.ones(len(edges), dtype=bool))
    lags = edges["lag"].astype(np.int64) if "lag" in edges else 0
    return with_kinds(edges.astype({"source": str, "target": str}), kinds).assign(lag=lags)


def validate(edges: pd.DataFrame, variables: Collection[str]) -> None:
    """Raise ``ValueError`` unless the rows make one graph. A method that fails this has a fault."""
    place = {name: position for position, name in enumerate(variables)}
    try:
        sources, targets = (
            np.array([place[name] for name in edges[end].tolist()], dtype=np.int64)
            for end in ("source", "target")
        )
    except KeyError as name:
        raise ValueError(f"An edge names {name}, which is no variable.") from None
    kinds, lags = edges["kind"].tolist(), edges["lag"].to_numpy()
    directed = np.array([kind == Kind.DIRECTED for kind in kinds], dtype=bool)
    if not set(kinds) <= set(Kind) or (directed != edges["directed"].to_numpy()).any():
        raise ValueError("Each edge needs one of the kinds, and “directed” must agree with it.")
    if (lags < 0).any() or (~directed & (lags > 0)).any():
        raise ValueError("A lag cannot be negative, and an edge with a lag is directed.")
    if ((sources == targets) & (lags == 0)).any():
        raise ValueError("A variable can cause itself only with a lag.")
    # An edge that is not directed speaks of the pair both ways, so it takes the reverse key too.
    width = len(place)
    keys = np.concatenate(
        [(lags * width + sources) * width + targets, (targets * width + sources)[~directed]]
    )
    if len(np.unique(keys)) < len(keys):
        raise ValueError("Two edges join the same variables at the same lag, and are no two-way loop.")
