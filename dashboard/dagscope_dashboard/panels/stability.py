"""How often each edge and arrow comes back in half-samples, and the choice of how that is checked."""

from dataclasses import replace

import streamlit as st

from dagscope.graph import LEAST_REPLICATION, Result, Stability
from dagscope.methods import METHODS, OPTIONS, possible_units
from dagscope_dashboard import state, text
from dagscope_dashboard.figures.stability import frequency_bars, frequency_histogram
from dagscope_dashboard.panels import downloads
from dagscope_dashboard.panels.chart import chart

MOST_BARS = 40
NEAR_MISSES = 5
_SHARES = {
    "frequency": "The share of half-samples that join the pair in any way.",
    "forward": "The share with source → target.",
    "backward": "The share with target → source.",
    "undirected": "The share that join the pair, but cannot tell the direction.",
}


def show() -> None:
    result, settings = state.result(), state.analysis().settings
    rule = f" An arrow stays only if {LEAST_REPLICATION:.0%} of the halves draw it too."
    st.caption(
        "Would other data give the same graph? It is learned again from random halves of yours, "
        "at the same λ." + ("" if METHODS[settings.method].uses_column_order else rule)
    )
    if result.replication is None:
        check_button("check replication")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _option("split", ["auto", *possible_units(result.dataset)], 260)
        _option("halves", list(OPTIONS["halves"].choices), 140)
        st.button("Show the arrows unchecked", type="tertiary", on_click=_replicate, args=(False,))
    _show_frequencies(result.replication, result)


def check_button(key: str) -> None:
    st.button("Check replication", type="primary", key=key, on_click=_replicate, args=(True,))


def _replicate(wanted: bool) -> None:
    by_default = METHODS[state.analysis().settings.method].replicates
    _choose(arrows="auto" if wanted == by_default else "replicated" if wanted else "all")


def _choose(**options: object) -> None:
    state.update(settings=replace(state.analysis().settings, **options))  # type: ignore[arg-type]


def _option(name: str, choices: list, width: int) -> None:
    option, value = OPTIONS[name], getattr(state.analysis().settings, name)
    st.selectbox(
        option.label,
        choices,
        format_func=option.choices.__getitem__,
        help=option.help,
        width=width,
        **state.bound(f"replication {name}", value, lambda chosen: _choose(**{name: chosen})),
    )


def _show_frequencies(found: Stability, result: Result) -> None:
    st.markdown(text.markdown(found.summary))
    edges, own = found.edges, found.edges[found.edges["in_graph"]]
    if edges.empty or not found.resamples:
        return
    if len(own) <= MOST_BARS:
        near_misses = edges.index.difference(own.index)[:NEAR_MISSES]
        chart(frequency_bars(edges.loc[own.index.union(near_misses)], result.edges), "stability bars")
    else:
        chart(frequency_histogram(own, found.resamples), "stability histogram")
    columns = {
        name: st.column_config.NumberColumn(format="percent", step=0.01, help=meaning)
        for name, meaning in _SHARES.items()
    }
    shown = edges if edges["lag"].any() else edges.drop(columns="lag")
    # The column's format would cut 11 of 12 to 91%.
    st.dataframe(shown.round(2), hide_index=True, column_config={**columns, "in_graph": "in the graph"})
    downloads.csv("Frequencies", edges, "stability")
