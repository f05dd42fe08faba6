"""Edits: each takes an analysis and gives the next. One that cannot be made raises ``InputError``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from dagscope.analysis.choices import Pin, RivalKind, Weights
from dagscope.analysis.document import Analysis, Learned, Places
from dagscope.base.errors import InputError
from dagscope.graph.edges import EdgeKey
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result

MOST_PINS = 12
FEWEST_DOMAINS_KEPT = 2
VERSION = version("dagscope")


def assign(analysis: Analysis, path: str, value: Any) -> Analysis:
    """Set one field, which may lie inside others, as ``"view.domain"`` does."""

    def inside(holder: Any, names: list[str]) -> Any:
        if not names:
            return value
        return replace(holder, **{names[0]: inside(getattr(holder, names[0]), names[1:])})

    first, *rest = path.split(".")
    return analysis.changed(**{first: inside(getattr(analysis, first), rest)})


def choose_method(analysis: Analysis, method: str) -> Analysis:
    """λ goes back to the method's own choice, since it means something else to each."""
    if method == analysis.settings.method:
        return analysis
    return analysis.changed(settings=analysis.settings.for_method(method), lam=None)


def set_option(analysis: Analysis, name: str, value: Any) -> Analysis:
    """λ stays, unless the option is how it is chosen, or what it means."""
    after = assign(analysis, f"settings.{name}", value)
    return after.changed(lam=None) if name in ("selection", "edge_rule") else after


def set_knowledge(analysis: Analysis, knowledge: Knowledge) -> Analysis:
    knowledge.check(analysis.data.variables)
    return assign(analysis, "settings.knowledge", knowledge)


def add_knowledge(analysis: Analysis, more: Knowledge) -> Analysis:
    """What was known, and ``more``. Two lists of tiers do not make one, so they must agree."""
    known = analysis.settings.knowledge
    if known.tiers and more.tiers and _tiers(known) != _tiers(more):
        raise InputError("Its tiers are not those that you have.")
    tiered = known if known.tiers else more
    both = replace(
        tiered, forbidden=(*known.forbidden, *more.forbidden), required=(*known.required, *more.required)
    )
    return set_knowledge(analysis, both)


def set_tier(analysis: Analysis, position: int, members: Sequence[str], closed: bool) -> Analysis:
    """Fill one tier, counted from 0. Its members leave any other. Empty tiers before it keep their places."""
    known = analysis.settings.knowledge
    tiers = [[name for name in tier if name not in members] for tier in known.tiers]
    tiers += [[] for _ in range(position + 1 - len(tiers))]
    tiers[position] = list(members)
    while tiers and not tiers[-1]:
        tiers.pop()
    shut = {*known.closed_tiers, position} if closed else set(known.closed_tiers) - {position}
    shut = {tier for tier in shut if tier < len(tiers) and tiers[tier]}
    return set_knowledge(analysis, Knowledge(tiers, shut, known.forbidden, known.required))


def can_leave_out(analysis: Analysis, domains: Sequence[str]) -> bool:
    return 0 < len(domains) <= len(analysis.dataset.domains) - FEWEST_DOMAINS_KEPT


def leave_out(analysis: Analysis, domains: Sequence[str]) -> Analysis:
    if not can_leave_out(analysis, domains):
        raise InputError(f"At least {analysis.data.nouns.domain.counted(FEWEST_DOMAINS_KEPT)} must remain.")
    left_out = tuple(dict.fromkeys([*analysis.left_out, *domains]))
    return analysis.changed(left_out=left_out, view=replace(analysis.view, highlighted=()))


def put_back(analysis: Analysis) -> Analysis:
    return analysis.changed(left_out=(), aside=replace(analysis.aside, left_out=()))


def set_group(analysis: Analysis, first: bool, members: Iterable[str]) -> Analysis:
    """Fill group A, or else B. Its members leave the other."""
    own = tuple(members)
    group_a, group_b = chosen_groups(analysis)
    others = tuple(name for name in (group_b if first else group_a) if name not in own)
    group_a, group_b = (own, others) if first else (others, own)
    return analysis.changed(view=replace(analysis.view, group_a=group_a, group_b=group_b))


def chosen_groups(analysis: Analysis) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Groups A and B, of the domains that the method sees. B is empty where it stands for all the others."""
    domains, view = analysis.dataset.domains, analysis.view
    group_a = domains[: len(domains) // 2] if view.group_a is None else view.group_a
    return (
        tuple(name for name in group_a if name in domains),
        tuple(name for name in view.group_b if name in domains),
    )


def has_own_weights(analysis: Analysis) -> bool:
    """Whether the view gives the edges other weights than the method's."""
    return analysis.view.weights != Weights.ALL and len(analysis.dataset.domains) > 1


def move_nodes(analysis: Analysis, places: Places) -> Analysis:
    return analysis.changed(positions=analysis.positions | places)


def select(analysis: Analysis, *ends: Any) -> Analysis:
    """Pick nothing, a variable, or an edge by its source, target and perhaps lag."""
    variable = ends[0] if len(ends) == 1 else None
    edge = EdgeKey(*ends) if len(ends) > 1 else None
    return analysis.changed(focus=replace(analysis.focus, variable=variable, edge=edge))


def pin(analysis: Analysis, result: Result, description: str) -> Analysis:
    """Keep a graph, and set the current one beside it."""
    number = max((one.number for one in analysis.pins), default=0) + 1
    return analysis.changed(
        pins=(*analysis.pins, Pin(number, description, result.edges))[-MOST_PINS:],
        comparing=replace(analysis.comparing, kind=RivalKind.PIN, pin=number),
    )


def with_graph(analysis: Analysis, result: Result, layout: Places) -> Analysis:
    """Record the graph of the analysis as it stands."""
    return analysis.changed(learned=Learned(result, analysis.settings, analysis.lam, layout, VERSION))


def version_of(analysis: Analysis, result: Result) -> str:
    """The version of dagscope that learned this graph."""
    learned = analysis.learned
    return learned.version if learned and learned.result is result else VERSION


def _tiers(knowledge: Knowledge) -> tuple[list[set[str]], tuple[int, ...]]:
    return list(map(set, knowledge.tiers)), knowledge.closed_tiers
