"""The Graph page's picture: the network, its view controls and, for wide data, the heat map."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import ref

import numpy as np
import pandas as pd
import streamlit as st

from dagscope.analysis import edits
from dagscope.base import InputError, Runner
from dagscope.drawing import Positions, places_above
from dagscope.graph import Fit, Result
from dagscope.publish import Shown
from dagscope_dashboard import cache, previews, state, text
from dagscope_dashboard.figures import network
from dagscope_dashboard.figures.matrix import heat_map
from dagscope_dashboard.panels import brain, graph_view, search, views
from dagscope_dashboard.panels.sidebar import lambda_label
from dagscope_dashboard.store import Abandoned

#: Past this many variables, a heat map stands beside the network.
WIDE = 30
HEIGHT = 480
#: A picture that takes longer waits for the slider's release, which has a progress bar.
PREVIEW_SECONDS = 0.5
EDGE_LIMITS = (50, 150, 400, 1000)
#: So few variables cannot have more edges than the lowest limit.
MOST_WITHOUT_LIMIT = 10


@dataclass(frozen=True)
class Staging:
    """All that a drawing takes but the graph, so that one can be made at any λ."""

    places: Positions
    selection: tuple[str, ...]
    limit: int
    legend: list[network.LegendEntry]
    scene: str
    hidden_causes: bool

    @property
    def key(self) -> str:
        # Edges bend around the nodes, so the pictures depend on where those stand.
        places = hash(tuple(self.places.values()))
        return f"{self.scene} {self.limit} {self.selection} {self.hidden_causes} {places}"

    def frame(self, result: Result, edges: pd.DataFrame) -> dict[str, Any]:
        in_front = np.arange(len(edges)) < self.limit
        if self.selection:
            # What the user has picked is drawn even where it is not among the strongest.
            related = edges["source"].isin(self.selection[:1]) | edges["target"].isin(self.selection[-1:])
            in_front |= (related & (related.cumsum() <= self.limit)).to_numpy()
        count = text.counted(len(edges), "edge")
        if len(edges) > self.limit:
            count += f", the strongest {self.limit:,} in front"
        arrows, places, hidden = edges[in_front], self.places, []
        if result.hidden and self.hidden_causes:
            hidden = result.hidden_names
            arrows = pd.concat([arrows, result.hidden.edges()], ignore_index=True)
            places = places_above(places, hidden) | places
        drawing = network.drawing(
            arrows,
            places,
            background=edges[~in_front],
            hidden=hidden,
            selection=self.selection,
            legend=[(count, "", ""), *self.legend],
            scene=self.scene,
            name=f"{result.lam}",
        )
        return {"drawing": drawing, "matrix": heat_map(result, edges) if len(result.order) > WIDE else None}


def show(result: Result, is_draft: bool = False) -> None:
    """A draft has the same elements as the finished graph, so that the picture stays where it is."""
    analysis = state.analysis()
    with st.container(horizontal=True, vertical_alignment="center"):
        search.show(result)
        limit = _edge_limit(result)
        views.choose()
        if result.hidden:
            st.toggle("Hidden causes", **state.field("view.hidden_causes"))
        if analysis.positions:
            st.button("Reset layout", type="tertiary", on_click=lambda: state.update(positions={}))
    shown = Shown(result.edges) if is_draft else state.shown()
    with st.container(key="view-label"):
        if is_draft:
            st.caption("These are the edges. Their arrows are still being checked.")
        else:
            views.show_label(shown)
    with st.container():
        if brain.show_weights(result, shown, is_draft):
            return

    scene = f"{analysis.dataset.fingerprint} {hash((analysis.settings, *state.laid_out().values()))}"
    places, selection = state.places(), state.selection()
    staging = Staging(places, selection, limit, views.legend(shown), scene, analysis.view.hidden_causes)
    follows_the_fit = shown.overall and not is_draft and not state.is_graph_as_saved()
    graph_view.show(
        **staging.frame(result, views.drawn_edges(shown)),
        key="graph",
        height=HEIGHT,
        preview=_preview(result, staging) if follows_the_fit else None,
        on_pick=state.select,
        # All places are kept, so that another layout cannot put a node where the user has put one.
        on_move=lambda moved: state.edit(edits.move_nodes, places | moved),
    )


def _preview(result: Result, staging: Staging) -> dict[str, Any] | None:
    analysis = state.analysis()
    if len(result.order) > network.MOST_LONE_NODES or not cache.has_fit(analysis.dataset, analysis.settings):
        return None
    fit = state.fit()
    # A typed λ shares its label with a stop, whose picture is another.
    if result.lam is None or result.lam not in fit.lambdas.tolist():
        return None
    stops = list(map(lambda_label, fit.lambdas.tolist()))
    preview = previews.Preview(stops, partial(_frame_at, ref(fit), staging), key=(staging.key, id(fit)))
    return previews.offer(preview) | {"shown": lambda_label(result.lam)}


def _frame_at(held: "ref[Fit]", staging: Staging, stop: int) -> dict[str, Any] | None:
    """The fit is held weakly, so that an abandoned tab does not keep it from leaving the cache."""
    fit, deadline = held(), time.monotonic() + PREVIEW_SECONDS
    if fit is None or not fit.is_ready(lam := float(fit.lambdas[stop])):
        return None

    def watch(*_: object) -> None:
        if time.monotonic() > deadline:
            raise Abandoned

    try:
        result = fit.at(lam, Runner(1, progress=watch))
    except (Abandoned, InputError):
        return None
    frame = staging.frame(result, result.edges)
    del frame["drawing"]["nodes"]  # the browser has them, as its own user arranged them
    return frame


def _edge_limit(result: Result) -> int:
    limit = state.analysis().view.most_arrows
    if len(result.order) > MOST_WITHOUT_LIMIT:
        st.selectbox(
            "Edges to draw",
            sorted({*EDGE_LIMITS, limit}),
            format_func="Up to {:,} edges".format,
            label_visibility="collapsed",
            width=155,
            **state.field("view.most_arrows"),
        )
    return limit
