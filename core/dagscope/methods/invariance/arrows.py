"""Which edges along an order have earned an arrow. An order always exists, even if it means nothing."""

from dataclasses import dataclass, replace

import numpy as np

from dagscope.base.arrays import Bools
from dagscope.data.nouns import Nouns
from dagscope.graph.edges import arrows_where, edge_ends, with_kinds
from dagscope.graph.result import Result
from dagscope.methods.catalogue import METHODS
from dagscope.methods.invariance.pair import pair_scores, tied
from dagscope.methods.problem import Problem
from dagscope.methods.settings import Settings


@dataclass(frozen=True, eq=False)
class Arrows:
    """``known[i, j]`` is whether i → j needs no evidence from changes: knowledge, PC or GES says so.

    ``changing[i, j]`` is whether the domains offer any. Both are by position in ``problem.variables``.
    """

    problem: Problem
    settings: Settings
    known: Bools
    changing: Bools

    def mark(self, result: Result) -> Result:
        """The result with its edges' kinds filled in, and a note on what is left undirected."""
        sources, targets = edge_ends(result.edges, self.problem.variables)
        parents: list[set[int]] = [set() for _ in self.problem.variables]
        for source, target in zip(sources, targets, strict=True):
            parents[target].add(source)
        directed = np.array(
            [
                self.known[i, j] or (self.changing[i, j] and not self._tied(i, j, parents))
                for i, j in zip(sources, targets, strict=True)
            ],
            dtype=bool,
        )
        notes = (
            *self.problem.notes,
            *self._notes(int((~directed).sum()), result.dataset.nouns),
            *result.notes,
        )
        return replace(result, edges=with_kinds(result.edges, arrows_where(directed)), notes=notes)

    def _tied(self, source: int, target: int, parents: list[set[int]]) -> bool:
        """Whether the edge could be reversed with no other change to the graph, and at no cost in score."""
        given = sorted(parents[source])
        if parents[target] != {source, *given}:
            return False
        forward = self.problem.moments.along([*given, source, target])
        backward = forward.moved(len(given), len(given) + 1)
        return tied(
            *pair_scores(forward, backward, self.settings.method, self.settings.boundaries == "second")
        )

    def _notes(self, undirected: int, nouns: Nouns) -> list[str]:
        label, domains = METHODS[self.settings.method].label, len(self.problem.moments.rows)
        many = nouns.domain.many
        if self.changing.any():
            edges = "One edge has" if undirected == 1 else f"{undirected:,} edges have"
            unchanging = f"the two {nouns.variable.many} do not change across {many}"
            return (
                [f"{edges} no arrow: {unchanging}, or {label} scores both ways alike."] if undirected else []
            )
        if domains == 1:
            reason = f"there is only one {nouns.domain.one}"
        elif self.settings.method == "hsic" and domains == 2:
            reason = f"two {many} give every order the same score"
        else:
            reason = f"these {many} do not differ by more than chance"
        note = f"{label} cannot tell direction here: it reads direction from how {many} differ, and {reason}."
        if self.settings.start == "none":
            return [
                f"{note} The order is arbitrary, which can add edges; starting from PC or GES avoids that."
            ]
        return [f"{note} Any arrows come from {METHODS[self.settings.start].label} or from your knowledge."]
