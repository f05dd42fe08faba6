"""Why an edge points the way it does, and how the graph's parameters vary across domains."""

import streamlit as st

from dagscope.base import listing
from dagscope.data import short_names
from dagscope.graph import Result, edge_keys, edge_labels
from dagscope.inference import Pair
from dagscope_dashboard import state, text
from dagscope_dashboard.figures.directions import both_directions, explanation
from dagscope_dashboard.figures.domain_points import coloured
from dagscope_dashboard.panels import by_domain, directions, domain_choice, fitted_edge, pointer, trust
from dagscope_dashboard.panels.account import verdict
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.failures import explained

#: With a longer name than this, the box of edges needs the page's whole width.
SHORT_NAME = 14


def show_pointer() -> None:
    pointer.show(
        "A domain is one person, day or condition. This data has only one domain, so there is nothing to "
        "compare. On the Data page, name the column that tells them apart, upload one file for each, or cut "
        "a long recording into windows.",
        offer="Open an example with 84 days",
        example="simulated-hippocampus",
    )


def choose_edge(result: Result) -> dict | None:
    """The edge picked here or on the Graph page; else the strongest, at the picked variable if any."""
    if result.edges.empty:
        return None
    edges = result.edges
    keys = edge_keys(edges)
    # The labels are the options, since Streamlit loses track of an option whose label changes.
    names = short_names(result.dataset)
    labels = edge_labels(edges.assign(source=edges["source"].map(names), target=edges["target"].map(names)))
    shown, picked = state.picked_row(edges), set(state.selection())
    if shown is None:
        shown = next((row for row, key in enumerate(keys) if picked.issubset(key)), 0)
    ends = dict(zip(labels, keys, strict=True))
    choice = state.bound("domains edge", labels[shown], lambda label: state.select(*ends.get(label, ())))
    st.selectbox("Edge", labels, help="Strongest first. Type to search.", **choice)
    return edges.iloc[shown].to_dict()


def show_both_ways(result: Result, edge: dict, key: str) -> Pair:
    view, noun = state.analysis().view, state.nouns().domain
    pair = directions.pair_of(result, edge["source"], edge["target"], view.others_held)
    st.info(text.markdown(explanation(pair, noun)), icon=":material/lightbulb:")
    figure = both_directions(pair, domain_choice.highlighted(), errors=view.standard_errors)
    chart(coloured(figure, by_domain.colour_column()), key, **domain_choice.selecting(key))
    held = f" Held fixed: {text.markdown(listing(pair.given))}." if pair.given else ""
    short = len(result.given.domains) - len(pair.forward.table)
    unseen = f" Too short to show: {noun.counted(short)}." if short else ""
    st.caption(
        f"One point is one {noun.one}; ◆ marks those where the cause varies least and most. Drag a box "
        f"round points to highlight them everywhere. ρ is the rank correlation.{held}{unseen}"
    )
    return pair


def show_edge(result: Result, edge: dict) -> None:
    """The method's verdict comes first, since the plots show only one kind of evidence for it."""
    margin = "The margin is the score that the best graph loses by reversing the edge. 3 is strong."
    has_margin = edge["directed"] and "margin" in edge
    st.markdown(f"**{text.markdown(verdict(result, edge))}**", help=margin if has_margin else None)
    one_way, plots = fitted_edge.is_needed(result), st.container()
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        by_domain.choose_colour()
        st.toggle("Standard errors", **state.field("view.standard_errors"))
        if not one_way:
            st.toggle(
                "Hold the other causes fixed",
                help="Regress both ends on their other parents first, to see this edge alone.",
                **state.field("view.others_held"),
            )
    scores = st.container()
    with plots, explained("edge"):
        if one_way:
            fitted_edge.show(result, edge, "domains directions")
        else:
            pair = show_both_ways(result, edge, "domains directions")
            with scores:
                directions.show_scores(pair)


st.title("Domains")
st.caption(f"Why an edge points the way it does: how it changes across {state.nouns().domain.many}.")
if len(state.analysis().data.domains) == 1:
    show_pointer()
else:
    if max(map(len, short_names(state.analysis().data).values())) > SHORT_NAME:
        edge_place = st.container()
        highlight_place, leave_place = st.columns([7, 3], vertical_alignment="bottom")
    else:
        edge_place, highlight_place, leave_place = st.columns([3, 4, 3], vertical_alignment="bottom")
    # These come before the graph, so that a domain that breaks the method can still be left out.
    with highlight_place:
        domain_choice.show_highlight()
    with leave_place:
        domain_choice.show_leave_out()
    domain_choice.show_left_out()
    with st.container(key="trust"), explained("reading"):
        trust.show_reading_warnings()
    result = state.result()
    trust.show_if_of_changes(result)
    with edge_place:
        edge = choose_edge(result)
    if edge is None:
        st.info("The graph has no edges, so there is no direction to look at. A smaller λ keeps more.")
    else:
        show_edge(result, edge)
    by_domain.show(result, edge)
