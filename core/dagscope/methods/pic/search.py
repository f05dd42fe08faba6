"""A search over orders that knows the score only through each variable's best family.

The moves are those of BOSS: take one variable out of the order and put it back in its best place.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.methods.pic import orders
from dagscope.methods.pic.regression import kernel
from dagscope.methods.pic.sets import Sets, add, members, to_mask

#: Smaller gains are rounding.
TOLERANCE = 1e-4


class Chooser(Protocol):
    def __call__(self, children: Ints, offered: Sets, required: Sets) -> tuple[Sets, Floats]:
        """For each child, its best parents among those offered, and its score with them.

        ``offered`` has a row for each of ``children``, and ``required`` a row for each variable.
        """

    @property
    def calls(self) -> int:
        """A measure of the effort so far that, unlike time, is the same twice."""


class Family(NamedTuple):
    """A variable's score, and its parents as a bit mask."""

    score: float
    parents: int


@dataclass(frozen=True, eq=False)
class Graph:
    """An order, and for each variable its parents among those before it, and its score with them."""

    order: Ints
    parents: Sets
    scores: Floats

    @cached_property
    def score(self) -> float:
        return float(self.scores.sum())

    @cached_property
    def families(self) -> list[Family]:
        return list(map(Family, self.scores.tolist(), map(to_mask, self.parents)))

    @cached_property
    def ancestors(self) -> list[int]:
        """Each variable's, as a bit mask."""
        ancestors = [0] * len(self.order)
        for parent, child in self.edges():
            ancestors[child] |= ancestors[parent] | 1 << parent
        return ancestors

    def differences(self, other: "Graph") -> list[tuple[int, int, int]]:
        """Each variable that has other parents there, with its parents here and there as bit masks."""
        changed = np.flatnonzero((self.parents != other.parents).any(axis=1)).tolist()
        return [(v, to_mask(self.parents[v]), to_mask(other.parents[v])) for v in changed]

    def joined(self) -> Bools:
        """Symmetric: the pairs that have an edge."""
        joined = np.zeros((len(self.order),) * 2, dtype=bool)
        for parent, child in self.edges():
            joined[parent, child] = joined[child, parent] = True
        return joined

    def edges(self) -> list[tuple[int, int]]:
        families = self.families
        return [
            (parent, child) for child in self.order.tolist() for parent in members(families[child].parents)
        ]


@dataclass(frozen=True, eq=False)
class Search:
    """``earlier[v]`` must come before v, ``required[v]`` must be its parents, and ``allowed[v]`` may be."""

    choose: Chooser
    earlier: Sets
    required: Sets
    allowed: Sets
    #: Called often, to show progress. It may raise, to cancel.
    tick: Callable[[], None] = lambda: None

    def requiring(self, parent: int, child: int) -> "Search":
        earlier, required = self.earlier.copy(), self.required.copy()
        add(earlier, child, parent)
        add(required, child, parent)
        return Search(self.choose, earlier, required, self.allowed, self.tick)

    def legal(self, order: Iterable[int]) -> Ints:
        """The order, each variable held back until its forerunners are placed. Empty if that cannot be."""
        return orders.legal(np.asarray(order, np.int64), self.earlier)

    def graph(self, order: Iterable[int]) -> Graph:
        """The best graph along a legal order."""
        order = np.asarray(order, np.int64)
        offered = orders.predecessors(order, self.allowed)
        return Graph(order, *self.choose(np.arange(len(order)), offered, self.required))

    def move(self, graph: Graph, variable: int) -> Graph:
        """The graph with one variable in its best place: the same object if it already is."""
        self.tick()
        here, offered = (
            int((graph.order == variable).argmax()),
            orders.predecessors(graph.order, self.allowed),
        )
        places, children, offers = orders.passings(graph.order, here, offered, self.earlier, self.allowed)
        _, scores = self.choose(children, offers, self.required)
        place = _best_place(here, places, children, scores, graph.scores)
        if place == here:
            return graph
        order = graph.order.tolist()
        order.insert(place, order.pop(here))
        moved = self.graph(order)
        return moved if moved.score > graph.score else graph

    def climb(self, graph: Graph) -> Graph:
        """Move variables until none has a better place."""
        width, variable, settled = len(graph.order), 0, 0
        while settled < width:
            moved = self.move(graph, variable)
            settled = settled + 1 if moved is graph else 1
            graph, variable = moved, (variable + 1) % width
        return graph


@kernel
def _best_place(here: int, places: Ints, children: Ints, scores: Floats, present: Floats) -> int:
    """From the scores of ``orders.passings``, and each variable's present one."""
    best_gain, best_place, others = TOLERANCE, here, 0.0
    for step, place in enumerate(places):
        if abs(place - here) == 1:
            others = 0.0
        passed, own = 2 * step, 2 * step + 1
        others += scores[passed] - present[children[passed]]
        gain = others + scores[own] - present[children[own]]
        if gain > best_gain:
            best_gain, best_place = gain + TOLERANCE, place
    return best_place
