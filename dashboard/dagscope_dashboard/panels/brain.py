"""The pictures for many regions: choosing one, showing it, and following clicks on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import streamlit as st

from dagscope import publish
from dagscope.analysis import Picture
from dagscope.graph import Result
from dagscope.publish import Shown
from dagscope_dashboard import previews, state
from dagscope_dashboard.panels import downloads
from dagscope_dashboard.panels.events import event_of
from dagscope_dashboard.pictures import Option, Sitting
from dagscope_dashboard.resources import ASSETS

LABELS = {
    Picture.BRAIN: "Brain",
    Picture.TURNING: "3-D",
    Picture.RING: "Ring",
    Picture.NETWORKS: "Networks",
    Picture.DIAGRAM: "Diagram",
}
HINTS = {
    Picture.TURNING: "Drag to turn it.",
    Picture.NETWORKS: "Click a cell to open it.",
    Picture.REGION: "Click a neighbour to move there.",
}
KEY = "brain view"


def sitting(result: Result, shown: Shown | None = None) -> Sitting:
    selection = state.selection()
    return Sitting(state.analysis(), result, state.result_key(), selection[0] if selection else None, shown)


def show_weights(result: Result, shown: Shown, is_draft: bool = False) -> bool:
    """False where the picture is the diagram, which the caller draws."""
    if result.dataset.variable_facts is None:
        return False
    own = sitting(result, shown)
    # A draft has the key of the graph that will replace it.
    return show(replace(own, graph_key=result) if is_draft else own)


def show(
    sitting: Sitting, controls: Callable[[], object] | None = None, options: Sequence[Option] = ()
) -> bool:
    """The picture, under a row with the choice of it and any further ``controls``.

    ``options`` are those of other widgets that change it. The browser fetches their pictures ahead.
    """
    picture, dataset = sitting.picture, sitting.result.dataset
    labels = LABELS | {Picture.REGION: f"One {state.nouns().variable.one}"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Picture",
            publish.pictures_of(dataset, diagram=sitting.shown is not None),
            format_func=labels.__getitem__,
            required=True,
            label_visibility="collapsed",
            **state.bound("picture", picture, partial(state.assign, "study.picture")),
        )
        if picture == Picture.DIAGRAM:
            return False
        drawn = sitting.drawn()
        if controls:
            controls()
        downloads.button("Figure (SVG)", drawn.svg.encode, f"{picture}.svg", "image/svg+xml")
        if drawn.opened:
            st.button("All networks", icon=":material/arrow_back:", on_click=_look, kwargs={"opened": None})
        elif picture in HINTS:
            st.caption(HINTS[picture], width="content")
    others = [other for other in publish.pictures_of(dataset, diagram=False) if other != picture]
    ahead = [Option("picture", labels[one], replace(sitting.analysis.study, picture=one)) for one in others]
    ahead += options
    preview = previews.Preview(
        [(option.widget, option.label) for option in ahead], lambda n: sitting.frame_with(ahead[n].choices)
    )
    data = sitting.frame() | {"selection": state.selection(), "preview": previews.offer(preview)}
    _component()(key=KEY, data=data, on_event_change=_follow)
    return True


@cache
def _component() -> Any:
    names = ("brain_view.html", "brain_view.css", "brain_view.js", "frames.js", "option_preview.js")
    html, css, *scripts = ((ASSETS / name).read_text(encoding="utf-8") for name in names)
    return st.components.v2.component("dagscope_brain", html=html, css=css, js="\n".join(scripts))


def _follow() -> None:
    match event_of(KEY, "event"):
        case {"edge": [source, target, lag]}:
            state.select(source, target, lag)
        case {"region": name}:
            state.select(name)
        case {"networks": [sources, targets]}:
            _look(opened=(sources, targets))
        case {"turned": [azimuth, elevation]}:
            _look(azimuth=float(azimuth), elevation=float(elevation))
        case {"nothing": _}:
            state.select()


def _look(**changes: Any) -> None:
    """Where the user looks is kept, but is no step to undo."""
    state.amend(study=replace(state.analysis().study, **changes))
