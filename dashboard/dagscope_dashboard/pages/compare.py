"""The current graph beside a reference, another method or λ, or one that was pinned."""

import pandas as pd
import streamlit as st

from dagscope.drawing import SMALL, Positions, arrange_cyclic
from dagscope.graph import completed
from dagscope.inference import compare, differences
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures import comparison, network
from dagscope_dashboard.panels import downloads, graph_view, rivals, trust
from dagscope_dashboard.panels.failures import explained

# Past this no label could be read, so only the variables of a few edges are drawn.
MOST_VARIABLES = 150
#: The most edges of one colour that are drawn, up to that many variables and past it.
MOST_EDGES, MOST_EDGES_IF_WIDE = 70, 6
#: So few nodes fill only a low picture.
FEW_NODES = 12
OVERLAID, APART = "In one picture", "Side by side"


def summary(table: pd.DataFrame, rival: rivals.Rival) -> str:
    counts = table["found_by"].value_counts().reindex(list(comparison.COLOURS), fill_value=0)
    alike, unlike, own, others = counts
    if not unlike + own + others:
        return "The two graphs are the same."
    differently = f", and draw {unlike:,} of them differently" if unlike else ""
    return (
        f"The two graphs share {text.counted(alike + unlike, 'edge')}{differently}. "
        f"That leaves {own:,} only in this graph, and {others:,} only in {rival.name}."
    )


def show_scores(edges: pd.DataFrame, rival: rivals.Rival) -> None:
    scores = compare(edges, rival.edges)
    if edges["lag"].any() != completed(rival.edges)["lag"].any():
        st.warning(
            "Only one of these graphs has edges with a lag. An edge agrees only with one at the same lag, so "
            "those all count as differences."
        )
    meanings = {
        "precision": f"The share of this graph's arrows that {rival.name} has too.",
        "recall": f"The share of the arrows of {rival.name} that this graph has too.",
        "f1": "Precision and recall in one number. An undirected edge counts as half an arrow each way.",
    }
    *columns, last = st.columns(4)
    for column, (name, meaning) in zip(columns, meanings.items(), strict=True):
        plain = f"{getattr(scores.edges, name):.2f} ignoring direction"
        value = f"{getattr(scores.directions, name):.2f}"
        column.metric(name.title(), value, help=meaning, delta_description=plain)
    last.metric(
        "SHD",
        f"{scores.shd:,}",
        help="Structural Hamming distance.",
        delta_description="pairs joined differently",
    )


def places_for(rival: rivals.Rival, drawn: pd.DataFrame) -> Positions:
    """A small graph that the user has not laid out makes room for the rival's edges. λ moves nothing."""
    analysis = state.analysis()
    variables = list(analysis.data.variables)
    if len(variables) <= SMALL and not analysis.positions:
        drawn = comparison.overlaid(cache.result(analysis.dataset, analysis.settings).edges, rival.edges)
    elif len(variables) <= MOST_VARIABLES:
        return state.places()
    else:
        variables = sorted({*drawn["source"], *drawn["target"]}) or variables[:1]
    key = ("joint layout", tuple(variables), tuple(drawn["source"]), tuple(drawn["target"]))
    return cache.cached(key, lambda _: arrange_cyclic(variables, drawn))


def show_graphs(
    edges: pd.DataFrame, rival: rivals.Rival, table: pd.DataFrame, names: tuple[str, str]
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "View",
            (OVERLAID, APART),
            required=True,
            label_visibility="collapsed",
            **state.bound(
                "comparison view",
                APART if state.analysis().comparing.side_by_side else OVERLAID,
                lambda view: state.assign("comparing.side_by_side", view == APART),
            ),
        )
        only_differences = st.toggle("Only where they differ", **state.field("comparing.only_differences"))
        caption = st.container()
    graphs = [comparison.coloured(graph, table, *names) for graph in (edges, rival.edges)]
    if only_differences:
        graphs = [graph[graph["colour"] != comparison.COLOURS["both"]] for graph in graphs]
    # Graphs differ in their weak edges, which a limit on all edges together would hide.
    most = MOST_EDGES if len(state.analysis().data.variables) <= MOST_VARIABLES else MOST_EDGES_IF_WIDE
    first, second = (graph.groupby("colour").head(most) for graph in graphs)
    if len(first) + len(second) < sum(map(len, graphs)):
        caption.caption(f"The {most} strongest of each colour are drawn. The scores count all.")
    both = comparison.coloured(comparison.overlaid(first, second), table, *names)
    places, legend = places_for(rival, both), comparison.legend(table, *names)
    scene, height = f"{view} {hash(tuple(places.items()))}", 400 if len(places) <= FEW_NODES else 540
    if view == OVERLAID:
        picture = network.drawing(both, places, legend=legend, scene=scene)
        graph_view.show(picture, key="overlaid", height=height)
        return
    if len(places) <= SMALL:
        # Half the width would shrink the labels, so short names move closer together.
        squeeze = min(1, 0.25 + 0.09 * max(3, *map(len, places)))
        places = {name: (squeeze * x, y) for name, (x, y) in places.items()}
    for side, (column, graph) in enumerate(zip(st.columns(2), (first, second), strict=True)):
        with column:
            st.markdown(f"**{names[side][0].upper()}{names[side][1:]}**")
            picture = network.drawing(graph, places, legend=[*legend[:2], legend[2 + side]], scene=scene)
            graph_view.show(picture, key=f"side {side}", height=height)


def show_table(table: pd.DataFrame, names: tuple[str, str]) -> None:
    agreed_last = table.sort_values("found_by", key=lambda found_by: found_by == "both", kind="stable")
    worded = agreed_last.assign(found_by=table["found_by"].map(comparison.finders(*names)))
    lags = worded.pop("lag")
    worded.columns = ["one variable", "the other", *names, "found by"]
    if lags.any():
        worded.insert(2, "lag", lags)
    st.dataframe(worded, hide_index=True)
    downloads.csv("Comparison", worded, "comparison")


st.title("Compare")
result = state.result()
st.caption(
    f"Where this graph ({rivals.name_of(result)}, {text.counted(len(result.edges), 'edge')}) "
    "agrees with another, and where it does not."
)
with st.container(key="trust"), explained("reading"):
    trust.show_reading_warnings()
trust.show_if_of_changes(result)
if rival := rivals.choose():
    pairs, both_names = differences(result, rival.edges), ("this graph", rival.name)
    st.markdown(text.markdown(summary(pairs, rival)))
    show_scores(result.edges, rival)
    show_graphs(result.edges, rival, pairs, both_names)
    show_table(pairs, both_names)
