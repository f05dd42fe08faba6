"""What the analyst knows of the graph before seeing the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dagscope.arrays import Bools
from dagscope.data.dataset import positions

Edge = tuple[str, str]


@dataclass(frozen=True)
class Knowledge:
    """Tiers, earliest first, and forbidden and required ``(source, target)`` edges.

    No edge runs from a later tier to an earlier one, or inside a tier whose position (from 0) is in
    ``closed_tiers``. A variable in no tier is free.
    """

    tiers: tuple[tuple[str, ...], ...] = ()
    closed_tiers: tuple[int, ...] = ()
    forbidden: tuple[Edge, ...] = ()
    required: tuple[Edge, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tiers or self.forbidden or self.required)

    def allowed_mask(self, variables: Sequence[str]) -> Bools:
        """``[i, j]`` is whether the edge i → j may be drawn."""
        allowed = ~np.eye(len(variables), dtype=bool) & ~_mask(self.forbidden, variables)
        members = [positions(tier, variables) for tier in self.tiers]
        for later, tier in enumerate(members):
            for earlier in members[: later + (later in self.closed_tiers)]:
                allowed[np.ix_(tier, earlier)] = False
        return allowed

    def required_mask(self, variables: Sequence[str]) -> Bools:
        """``[i, j]`` is whether the edge i → j must be drawn."""
        return _mask(self.required, variables)

    def precedence_mask(self, variables: Sequence[str]) -> Bools:
        """``[i, j]`` is whether i must come before j in a causal order. Not transitively closed."""
        before = self.required_mask(variables)
        members = [positions(tier, variables) for tier in self.tiers]
        for later, tier in enumerate(members):
            for earlier in members[:later]:
                before[np.ix_(earlier, tier)] = True
        return before


def _mask(edges: Sequence[Edge], variables: Sequence[str]) -> Bools:
    mask = np.zeros((len(variables), len(variables)), dtype=bool)
    sources = positions((source for source, _ in edges), variables)
    mask[sources, positions((target for _, target in edges), variables)] = True
    return mask
