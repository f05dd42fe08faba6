"""What one browser tab is working on. Pages draw from ``analysis()``, and change it only through here."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import pandas as pd
import streamlit as st

from dagscope import examples
from dagscope.analysis import Analysis, Attempt, History, edits
from dagscope.base import InputError
from dagscope.data import Nouns
from dagscope.drawing import Positions, layout
from dagscope.graph import EdgeKey, Fit, Result, edge_keys
from dagscope.publish import Shown, shown_by
from dagscope.reading import Reading
from dagscope_dashboard import cache
from dagscope_dashboard.autosaves import Autosaves
from dagscope_dashboard.desk import Copy, Desk

OPENING_EXAMPLE = "simulated-call-centre"
#: The address's parameter that holds the analysis's key.
ADDRESS = "analysis"
DESK = Desk(Autosaves.from_environment(), max_bytes=int(os.environ.get("DAGSCOPE_OPEN_MB", 2048)) * 2**20)
threading.Thread(target=DESK.flush, daemon=True).start()  # What has expired goes, even if nobody edits.


@dataclass
class Tab:
    copy: Copy
    #: What the user must be told of how the tab came by its copy.
    notice: str | None = None
    #: Data that is waiting to be read, or that could not be.
    attempt: Attempt | None = None


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state.tab = _tab_on(st.query_params.get(ADDRESS))
    return st.session_state.tab


def analysis() -> Analysis:
    return tab().copy.history.present


def start(opened: Analysis) -> None:
    """Begin another analysis. The one before stays among the recent ones."""
    history = History(opened)
    st.session_state.tab = Tab(DESK.edit(Copy(history), history))


def resume(key: str | None) -> None:
    """Go on with the latest revision of an analysis, or with the opening example."""
    st.session_state.tab = _tab_on(key)


def edit(change: Callable[..., Analysis], *arguments: Any) -> None:
    """Make ``change(analysis, *arguments)`` the analysis, as one step that can be undone."""
    _step(tab().copy.history.edited(change(analysis(), *arguments)))


def update(**changes: Any) -> None:
    edit(lambda before: before.changed(**changes))


def assign(path: str, value: Any) -> None:
    edit(edits.assign, path, value)


def amend(**changes: Any) -> None:
    """Change fields without a step to undo: for where the user is looking, and for outcomes."""
    own = tab()
    own.copy = DESK.amend(own.copy, own.copy.history.amended(analysis().changed(**changes)))


def undo() -> None:
    tab().attempt = None
    _step(tab().copy.history.undone())


def redo() -> None:
    tab().attempt = None
    _step(tab().copy.history.redone())


def bound(key: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value`` and hands the user's new one to ``change``."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def field(path: str) -> dict[str, Any]:
    """Arguments for a widget that shows and edits one field, such as ``"view.most_arrows"``."""
    return bound(path, attrgetter(path)(analysis()), partial(assign, path))


def reading() -> Reading:
    return cache.reading(analysis().readable_origin)


def nouns() -> Nouns:
    return analysis().data.nouns


def fit() -> Fit:
    with _undone_if_cancelled():
        return cache.fit(analysis().dataset, analysis().settings)


def result(show_draft: Callable[[Result], object] | None = None) -> Result:
    """The document's graph. Where it has none, one is learned and recorded.

    ``show_draft`` gets the edges, if their arrows take long to check.
    """
    now = analysis()
    if now.graph is not None:
        return now.graph
    question = (now.dataset, now.settings, now.lam)
    with _undone_if_cancelled():
        learned = cache.result(*question, show_draft and (lambda: show_draft(cache.draft(*question))))
    recorded = edits.with_graph(now, learned, now.layout or _laid_out(now))
    if analysis() is now:
        amend(learned=recorded.learned)
    return learned


def is_graph_as_saved() -> bool:
    """Whether the graph came from a file, so that the method might now give another."""
    graph = analysis().graph
    return graph is not None and graph not in cache.LEARNED_HERE


def learn_again() -> None:
    update(learned=None)


def current_lambda(fitted: Fit) -> float:
    """The λ of the graph on screen, for a method that has one."""
    now = analysis()
    candidates = (now.graph.lam if now.graph else None, now.lam, fitted.default_lambda)
    return next(lam for lam in candidates if lam is not None)


def shown() -> Shown:
    """The edge table of the view: all domains, one, or two groups."""
    graph, now = result(), analysis()
    view = (now.view.weights, now.view.domain, now.view.group_a, now.view.group_b)
    if not edits.has_own_weights(now):
        return shown_by(now, graph)
    return cache.cached(("shown", result_key(), view), lambda _: shown_by(now, graph))


def places() -> Positions:
    """Where each node is drawn: as laid out, or as dragged."""
    placed = laid_out()
    return placed | {name: place for name, place in analysis().positions.items() if name in placed}


def laid_out() -> Positions:
    now = analysis()
    return now.layout or _laid_out(now)


def result_key() -> Hashable:
    """Stands for the current result in the cache key of anything computed from it."""
    now = analysis()
    return now.graph if is_graph_as_saved() else (now.dataset.fingerprint, now.settings, now.lam)


def selection() -> tuple[str, ...]:
    """Nothing, a variable or a hidden cause, or an edge's source and target."""
    now = analysis()
    variable, edge = now.focus.variable, now.focus.edge
    names = (edge.source, edge.target) if edge else () if variable is None else (variable,)
    nodes = {*now.data.variables, *(now.graph.hidden_names if now.graph else ())} if names else set()
    return names if nodes.issuperset(names) else ()


def selected_edge() -> EdgeKey | None:
    return analysis().focus.edge if selection() else None


def picked_row(edges: pd.DataFrame) -> int | None:
    """The position of the picked edge. Where the method has turned it round, that of its reverse."""
    if (edge := selected_edge()) is None:
        return None
    rows = {key: row for row, key in enumerate(edge_keys(edges))}
    return rows.get(edge, rows.get(EdgeKey(edge.target, edge.source, edge.lag)))


def select(*ends: Any) -> None:
    """Pick nothing, a variable, or an edge by its source, target and perhaps lag."""
    amend(focus=edits.select(analysis(), *ends).focus)


def visit(page: str) -> None:
    if analysis().focus.page != page:
        amend(focus=replace(analysis().focus, page=page))


def open_tab(row: str, label: str) -> None:
    focus = analysis().focus
    amend(focus=replace(focus, tabs=focus.tabs | {row: label}))


@contextmanager
def _undone_if_cancelled() -> Iterator[None]:
    """Whoever cancels the learning that an edit began gets back the graph that they had."""
    try:
        yield
    except cache.Cancelled:
        now, past = analysis(), tab().copy.history.past
        if now.graph or not past or past[-1].analysis.graph is None or past[-1].analysis.data is not now.data:
            raise
        cache.cancelled_work().clear()
        undo()
        tab().notice = "You cancelled the work, so your last change was undone. Redo starts it again."
        st.rerun()


def _laid_out(now: Analysis) -> Positions:
    """At the default λ, so that no other λ moves a node."""
    default = cache.draft(now.dataset, now.settings)
    # A draft has no arrows yet, and so may be laid out otherwise.
    key = ("layout", now.dataset.fingerprint, now.settings, default.replication is None)
    return cache.cached(key, lambda _: layout(default), "Laying out")


def _step(history: History) -> None:
    own = tab()
    before = own.copy
    if history is before.history:
        return
    own.copy, own.notice = DESK.edit(before, history), None
    if before.key and before.key != own.copy.key and DESK.summary(before.key):
        own.notice = "Another tab had changed this analysis, so you are now working on a copy. Both are kept."


def _tab_on(key: str | None) -> Tab:
    notice = None
    if key:
        try:
            if copy := DESK.open(key):
                return Tab(copy)
            notice = "The analysis at this address is not kept here: it may have expired, or been forgotten."
        except InputError as refusal:
            notice = f"The analysis at this address cannot be opened. {refusal}"
    return Tab(Copy(History(examples.load(OPENING_EXAMPLE))), notice)
