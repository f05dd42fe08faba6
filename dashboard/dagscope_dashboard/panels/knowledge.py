"""Editing what the analyst knows: tiers, and required and forbidden edges."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dagscope.analysis import Analysis, edits
from dagscope.base import InputError
from dagscope.graph import Edge, Knowledge
from dagscope.reading import MOST_BYTES, knowledge_of, knowledge_text
from dagscope_dashboard import state, text
from dagscope_dashboard.panels import downloads, one_file

MOST_CHIPS = 60
FEWEST_TIERS_SHOWN = 3


def show() -> None:
    st.caption("Tell the method what you know already. The graph is learned again, and obeys it.")
    with st.container():
        if message := st.session_state.pop("knowledge message", None):
            kind, words = message
            getattr(st, kind)(text.markdown(words))
    tiers, edges = st.columns(2, gap="large")
    with tiers:
        _show_tiers()
    with edges:
        _show_edges()
        _show_files()


def _current() -> Knowledge:
    return state.analysis().settings.knowledge


def _try(change: Callable[..., Analysis], *arguments: Any) -> None:
    """Take new knowledge only if it is sound."""
    try:
        state.edit(change, *arguments)
    except InputError as refusal:
        st.session_state["knowledge message"] = ("error", f"{refusal} The knowledge is as it was.")


def _show_tiers() -> None:
    """Each change applies at once, so what is on screen is always what is in force."""
    known = _current()
    st.subheader("Tiers", anchor=False)
    st.caption("No edge runs from a later tier to an earlier one. What is in no tier is free.")
    for position in range(max(len(known.tiers) + 1, FEWEST_TIERS_SHOWN)):
        members = known.tiers[position] if position < len(known.tiers) else ()
        _show_tier(position, list(members), position in known.closed_tiers)


def _show_tier(position: int, members: list[str], closed: bool) -> None:
    change = partial(_try, edits.set_tier, position)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            f"Tier {position + 1}" if position else "Tier 1 (earliest)",
            state.analysis().data.variables,
            placeholder=f"Choose {state.nouns().variable.many}",
            **state.bound(f"tier {position}", members, lambda names: change(names, closed)),
        )
        bound = state.bound(f"tier {position} closed", closed, partial(change, members))
        st.checkbox("No edges inside", disabled=not members, **bound)


def _show_edges() -> None:
    variables, known = state.analysis().data.variables, _current()
    edge = state.selected_edge()
    picked = edge[:2] if edge and set(edge[:2]) <= set(variables) else ()
    keys = [f"known {end} {hash((picked, variables))}" for end in ("cause", "effect")]

    def added(analysis: Analysis, kind: str) -> Analysis:
        source, target = (st.session_state[key] for key in keys)
        if None in (source, target) or source == target:
            raise InputError("Choose a cause and a different effect first.")
        edge: dict[str, Any] = {kind: [(source, target)]}
        return edits.add_knowledge(analysis, Knowledge(**edge))

    st.subheader("Single edges", anchor=False)
    st.caption("Forbidding A → B still allows B → A. Clicking an edge in the graph fills these in.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for end, (label, key) in enumerate(zip(("Cause", "Effect"), keys, strict=True)):
            index = variables.index(picked[end]) if picked else None
            st.selectbox(label, variables, index, key=key, placeholder="Choose")
    with st.container(horizontal=True):
        st.button("Require", on_click=_try, args=(added, "required"))
        st.button("Forbid", on_click=_try, args=(added, "forbidden"))
    for kind in ("required", "forbidden"):
        if edges := getattr(known, kind):
            _show_list(kind, edges)


def _show_list(kind: str, edges: tuple[Edge, ...]) -> None:
    if len(edges) > MOST_CHIPS:
        st.caption(text.counted(len(edges), f"{kind} edge"))
        st.dataframe(pd.DataFrame(edges, columns=["cause", "effect"]), hide_index=True, height=180)
        return
    bound = state.bound(kind, list(edges), lambda kept: state.assign(f"settings.knowledge.{kind}", kept))
    st.multiselect(f"{kind.title()} edges", edges, format_func=" → ".join, **bound)


def _show_files() -> None:
    variables, known = state.analysis().data.variables, _current()
    one_file.ask("Add a Tetrad knowledge file", "knowledge", _load, MOST_BYTES >> 20)
    if clash := st.session_state.get("knowledge clash"):
        _show_question(*clash)
    if known:
        with st.container(horizontal=True):
            downloads.button(
                "Save as a Tetrad file",
                lambda: knowledge_text(known.restricted_to(variables), variables).encode(),
                "knowledge.txt",
            )
            st.button("Clear all knowledge", on_click=_try, args=(edits.set_knowledge, Knowledge()))


def _load(file: tuple[str, bytes]) -> None:
    variables = state.analysis().data.variables
    loaded, notes = knowledge_of(file, variables)
    loaded.check(variables)
    if notes:
        st.session_state["knowledge message"] = ("warning", " ".join(notes))
    st.session_state.pop("knowledge clash", None)
    try:
        state.edit(edits.add_knowledge, loaded)
    except InputError as clash:
        st.session_state["knowledge clash"] = (
            f"{file[0]} cannot be added to what you entered. {clash}",
            loaded,
        )


def _show_question(reason: str, loaded: Knowledge) -> None:
    def answer(knowledge: Knowledge) -> None:
        del st.session_state["knowledge clash"]
        _try(edits.set_knowledge, knowledge)

    st.warning(text.markdown(f"{reason} Which should hold?"))
    with st.container(horizontal=True):
        st.button("Keep mine", on_click=answer, args=(_current(),))
        st.button("Replace mine with the file's", on_click=answer, args=(loaded,))
