"""A causal order by IB, MC or HSIC: of all the variables, or of what PC or GES leaves open."""

from functools import partial

import numpy as np

from dagscope.base.arrays import Bools
from dagscope.base.parallel import Runner
from dagscope.methods.constraints import closure, first_order
from dagscope.methods.invariance import exhaustive, greedy, hsic, hsic_rough, ib
from dagscope.methods.invariance.limits import require_searchable
from dagscope.methods.settings import Settings
from dagscope.stats.regressions import Moments


def find_order(
    moments: Moments, settings: Settings, graph: Bools, before: Bools, runner: Runner, search: bool = True
) -> list[int]:
    """Order each chain component of ``graph`` after its parents, and join the orders.

    ``graph`` is partly directed (see ``essential_graph``); a complete undirected one has one component.
    Ties go to the variables' own order, and so does every choice without ``search``.
    """
    arrows = graph & ~graph.T
    before = closure(before | arrows & ~closure(before | arrows).T)
    # Strong components: the chain components, merged where faulty tests have left a partly directed cycle.
    reached = closure(graph | before) | np.eye(len(graph), dtype=bool)
    together = reached & reached.T
    leaders = first_order(np.unique(together.argmax(axis=1)).tolist(), reached & ~together)
    components = [np.flatnonzero(together[leader]).tolist() for leader in leaders]
    require_searchable(settings, max(map(len, components)), len(moments.rows))
    order: list[int] = []
    for members in components:
        members = first_order(members, before)
        if search and len(members) > 1:
            parents = [j for j in order if graph[j, members].any()]
            task = greedy.Search(moments.along([*parents, *members]), len(parents), before, runner)
            members = _search(task, settings)[len(parents) :]
        order += members
    return order


def _search(search: greedy.Search, settings: Settings) -> list[int]:
    everything, sinks_first = settings.search == "exhaustive", settings.peel == "sinks"
    if settings.method == "mc":
        return (
            exhaustive.fewest_changes(search) if everything else greedy.minimise_changes(search, sinks_first)
        )
    dependence: greedy.Dependence = hsic.dependence
    if settings.method == "ib":
        dependence = partial(ib.dependence, second_order=settings.boundaries == "second")
    if everything:
        return exhaustive.least_dependent(search, dependence)
    few_domains = len(search.start.moments.rows) <= hsic_rough.MOST_DOMAINS
    rough = hsic_rough.dependence if settings.method == "hsic" and few_domains else None
    return (greedy.peel_sinks if sinks_first else greedy.peel_sources)(search, dependence, rough)
