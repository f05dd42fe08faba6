"""The interactive graph, as a Streamlit component."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from dagscope_dashboard.figures import network
from dagscope_dashboard.panels.events import event_of
from dagscope_dashboard.resources import ASSETS


@cache
def _components() -> tuple[Any, Any]:
    names = (
        "graph_view.html",
        "graph_view.css",
        "graph_view.js",
        "heat_map.js",
        "frames.js",
        "lambda_preview.js",
    )
    html, css, *scripts = ((ASSETS / name).read_text(encoding="utf-8") for name in names)
    # The library is an element apart, which never changes, so Streamlit sends it to a browser only once.
    loader = f'{network.library()}\nexport default () => {{ dispatchEvent(new Event("vis-loaded")); }};'
    return (
        st.components.v2.component("dagscope_vis", js=loader),
        st.components.v2.component("dagscope_graph", html=html, css=css, js="\n".join(scripts)),
    )


def show(
    drawing: network.Drawing,
    *,
    key: str,
    height: int = 500,
    matrix: dict[str, Any] | None = None,
    preview: dict[str, Any] | None = None,
    on_pick: Callable[..., object] | None = None,
    on_move: Callable[[dict[str, tuple[float, float]]], object] | None = None,
) -> None:
    """``on_pick`` gets no name, a clicked variable or a clicked edge's key; ``on_move``, dragged nodes.

    ``preview`` is what ``previews.offer`` gives for the λ slider's stops, with the one that is ``shown``.
    """

    def picked() -> None:
        if on_pick and (event := event_of(key, "picked")):
            on_pick(*event["names"])

    def moved() -> None:
        if on_move and (places := event_of(key, "moved")):
            on_move({name: (float(place["x"]), float(place["y"])) for name, place in places.items()})

    data = {"drawing": drawing, "matrix": matrix, "height": height, "preview": preview}
    library, view = _components()
    with st.container(gap=None):
        library(key=f"{key} library", height=0)
        view(key=key, data=data, on_picked_change=picked, on_moved_change=moved)
