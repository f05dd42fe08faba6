"""The best graph that has one edge the other way round: a way out of a local optimum, and an edge's margin."""

from collections.abc import Callable

from dagscope.order.pic.search import TOLERANCE, Graph, Search, members


class Reversals:
    """Rivals of one graph."""

    def __init__(self, search: Search, graph: Graph) -> None:
        self.search, self.graph = search, graph
        self.parents = [family.parents for family in graph.families]
        self.neighbours = self.parents.copy()
        for parent, child in graph.edges():
            self.neighbours[parent] |= 1 << child
        # Each variable's children in colliders, whose arrows every equivalent graph shares.
        self.fixed_children = [0] * len(self.parents)
        for parent, child in graph.edges():
            collides = self.parents[child] & ~self.neighbours[parent] & ~(1 << parent)
            if collides or search.earlier[child] >> parent & 1:
                self.fixed_children[parent] |= 1 << child

    def rough(self, parent: int, child: int) -> Graph | None:
        """The best of a few orders that put the child first. None if the constraints allow no such order."""
        search = self.search.requiring(child, parent)
        orders = [self._equivalent(parent, child), *self._tucked(parent, child)]
        legal = [search.legal(order) for order in orders if order]
        rivals = [search.graph(order, self.graph) for order in legal if order]
        return max(rivals, key=lambda rival: rival.score, default=None)

    def refined(self, parent: int, child: int, rival: Graph) -> Graph:
        """A rough rival, after moving the variables that the reversal has disturbed."""
        search = self.search.requiring(child, parent)
        tried = 0
        while True:
            disturbed = 0
            for variable, family in enumerate(rival.families):
                if changed := family.parents ^ self.parents[variable]:
                    disturbed |= changed | 1 << variable
            variable = next(members(disturbed & ~tried), -1)
            if variable < 0:
                return rival
            tried |= 1 << variable
            rival = search.move(rival, variable)

    def _tucked(self, parent: int, child: int) -> list[list[int]]:
        """The child just before the parent. Variables on a path between them go before both, or after."""
        order = self.graph.order
        first, last = order.index(parent), order.index(child)
        between = order[first + 1 : last]
        ancestors, descendants = self.parents[child], 1 << parent
        for variable in reversed(between):
            if ancestors >> variable & 1:
                ancestors |= self.parents[variable]
        for variable in between:
            if self.parents[variable] & descendants:
                descendants |= 1 << variable
        return [
            [
                *order[:first],
                *(v for v in between if ahead >> v & 1),
                child,
                parent,
                *(v for v in between if not ahead >> v & 1),
                *order[last + 1 :],
            ]
            for ahead in sorted({ancestors, ancestors & ~descendants})
        ]

    def _equivalent(self, parent: int, child: int) -> list[int] | None:
        """An order of a Markov-equivalent graph with the edge reversed, by Dor and Tarsi's peeling of sinks."""
        if self.fixed_children[parent] >> child & 1:
            return None
        fixed = self.fixed_children.copy()
        fixed[child] |= 1 << parent
        remaining, left, peeled = self.graph.order.copy(), (1 << len(fixed)) - 1, []
        while left >> parent & 1:
            for sink in reversed(remaining):
                around = self.neighbours[sink] & left
                if not fixed[sink] & left and all(
                    self.fixed_children[v] >> sink & 1 or around & ~self.neighbours[v] == 1 << v
                    for v in members(around)
                ):
                    break
            else:
                return None
            remaining.remove(sink)
            peeled.append(sink)
            left ^= 1 << sink
        return remaining + peeled[::-1]


def optimise(search: Search, graph: Graph, tick: Callable[[], None] = lambda: None) -> Graph:
    """Climb, and reverse edges to climb further, until neither helps."""
    while True:
        graph = start = search.climb(graph, tick)
        reversals = Reversals(search, graph)
        for parent, child in start.edges():
            tick()
            rival = graph.families[child].parents >> parent & 1 and reversals.rough(parent, child)
            if rival and rival.score > graph.score + TOLERANCE:
                freed = search.graph(rival.order)
                if freed.score > graph.score + TOLERANCE:
                    graph, reversals = freed, Reversals(search, freed)
        if graph is start:
            return graph
