"""Picking a variable or an edge by its name, which is also how the keyboard reaches one."""

import streamlit as st

from dagscope.data import short_names
from dagscope.graph import EdgeKey, Result, edge_keys, edge_label
from dagscope_dashboard import state

#: Any other edge is listed once one of its ends is picked. A long list would slow every run of the page.
STRONGEST_LISTED = 30


def show(result: Result) -> None:
    selection, names = state.selection(), short_names(result.dataset)
    variables = {(name,): names[name] for name in result.variables}
    edges = _edge_labels(result, names)
    # What the user would most likely pick next comes first.
    labels = edges | variables if selection else variables | edges
    row = state.picked_row(result.edges)
    current = selection[:1] if row is None else edge_keys(result.edges.iloc[[row]])[0]
    st.selectbox(
        "Find a variable or an edge",
        list(labels),
        index=None,
        format_func=labels.__getitem__,
        placeholder=f"Find {state.nouns().variable.indefinite} or edge",
        label_visibility="collapsed",
        width="stretch",
        **state.bound(
            "search", current if current in labels else None, lambda ends: state.select(*ends or ())
        ),
    )


def _edge_labels(result: Result, names: dict[str, str]) -> dict[EdgeKey, str]:
    edges, selection = result.edges, state.selection()
    if selection:
        edges = edges[edges["source"].isin(selection) | edges["target"].isin(selection)]
    else:
        edges = edges.head(STRONGEST_LISTED)
    return {
        key: edge_label(names[key.source], names[key.target], kind, key.lag)
        for key, kind in zip(edge_keys(edges), edges["kind"], strict=True)
    }
