"""The whole graph across domains: its weights, which mechanisms change, and which domains are odd."""

from functools import partial

import pandas as pd
import streamlit as st

from dagscope.data import Noun, Nouns, varying_facts
from dagscope.graph import EdgeKey, Result, edge_ends, edge_label
from dagscope.inference import PARTS, Changes, mechanism_changes
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures.by_domain import domain_heat_map, weight_by_domain, weights_of
from dagscope_dashboard.figures.domain_points import coloured
from dagscope_dashboard.panels import domain_choice, tabs
from dagscope_dashboard.panels.chart import chart

MOST_ROWS = 30


def show(result: Result, edge: dict | None) -> None:
    nouns = state.nouns()
    noun = nouns.domain
    st.subheader(f"Across {noun.many}")
    key = ("changes", state.result_key())
    changes = cache.cached(key, lambda _: mechanism_changes(result.parameters), f"Fitting each {noun.one}")
    views = {
        f"Weights by {noun.one}": lambda: _show_weights(result, edge, noun),
        "Which mechanisms change": lambda: _show_mechanisms(changes, nouns),
        "Outliers": lambda: _show_odd(changes.odd_domains, len(result.dataset.domains), noun),
    }
    tabs.show(views, "domains tab")


def colour_column() -> pd.Series | None:
    """The column of the participants table that colours each domain's point."""
    analysis = state.analysis()
    facts, name = analysis.dataset.domain_facts, analysis.study.colour_by
    return facts[name] if facts is not None and name in varying_facts(analysis.dataset) else None


def choose_colour() -> None:
    if columns := varying_facts(state.analysis().dataset):
        column = colour_column()
        st.selectbox(
            "Colour by",
            columns,
            index=None,
            placeholder="Colour by",
            label_visibility="collapsed",
            width=190,
            **state.bound(
                "colour by", None if column is None else column.name, partial(state.assign, "study.colour_by")
            ),
        )


def _show_weights(result: Result, edge: dict | None, noun: Noun) -> None:
    if edge is None:
        st.caption("There are no weights without edges.")
        return
    dataset, highlighted = result.dataset, domain_choice.highlighted()
    own = weights_of(result, EdgeKey(edge["source"], edge["target"], edge["lag"]))
    lacking = " Those with too few rows for the fit have no point." if own["weight"].isna().any() else ""
    st.caption(
        f"The weight of {text.markdown(edge['source'])} on {text.markdown(edge['target'])} in each "
        f"{noun.one}, with its 95% interval. The dashed line is the median.{lacking}"
    )
    key = "domains weight"
    chart(coloured(weight_by_domain(own, highlighted), colour_column()), key, **domain_choice.selecting(key))

    edges = result.edges.head(MOST_ROWS)
    causes, effects = (dataset.pooled_deviation[ends] for ends in edge_ends(edges, dataset.variables))
    weights = result.parameters.weights["weight"].to_numpy().reshape(len(result.edges), -1)
    values = weights[: len(edges)] * (causes / effects)[:, None]
    which = (
        "Every edge"
        if len(edges) == len(result.edges)
        else f"The {len(edges)} strongest of {len(result.edges):,} edges"
    )
    st.caption(f"{which}, in standard deviations of the effect for one of the cause.")
    ends = (edges[end].map(text.shortened) for end in ("source", "target"))
    table = pd.DataFrame(values, list(map(edge_label, *ends, edges["kind"], edges["lag"])), dataset.domains)
    chart(domain_heat_map(table, "Strength", highlighted), "domains strengths")


def _show_mechanisms(changes: Changes, nouns: Nouns) -> None:
    mechanisms = changes.mechanisms
    changing = mechanisms[list(PARTS.values())].any(axis=1)
    st.caption(
        f"A mechanism is how {nouns.variable.indefinite} follows from its parents: their weights, its noise "
        f"and its level. Mechanisms that change by more than chance: {changing.sum():,} of {len(changing):,}."
    )
    table = pd.DataFrame({nouns.variable.one.capitalize(): mechanisms["variable"]})
    for part, flag in PARTS.items():
        heading = f"{flag.replace('_', ' ').capitalize()} in"
        table[heading] = list(
            map(partial(_where, nouns.domain), mechanisms[flag], mechanisms[f"{part}_domains"])
        )
    st.dataframe(table.loc[changing.sort_values(ascending=False, kind="stable").index], hide_index=True)

    part = st.radio("Map of", list(PARTS), horizontal=True, **state.field("view.mapped"))
    departures = changes.departures[part]
    departures = departures.loc[departures.abs().max(axis=1).nlargest(MOST_ROWS).index]
    chosen = f" These {MOST_ROWS} change most." if len(changing) > MOST_ROWS else ""
    st.caption(
        f"How far each {nouns.variable.one}'s value lies above or below its median, in standard errors. "
        f"Beyond ±{changes.threshold:.1f} is more than chance.{chosen}"
    )
    figure = domain_heat_map(
        departures, "Standard errors", domain_choice.highlighted(), 3 * changes.threshold
    )
    chart(figure, "domains changes")


def _where(noun: Noun, changes: bool, domains: list[str]) -> str:
    if len(domains) > 3:
        return noun.counted(len(domains))
    return ", ".join(domains) or (f"many {noun.many}, a little" if changes else "")


def _show_odd(odd: pd.DataFrame, domains: int, noun: Noun) -> None:
    if odd.empty:
        st.caption(
            f"No {noun.one} stands apart from the others."
            if domains > 3
            else f"It takes four {noun.many} to see an odd one."
        )
        return
    st.caption(
        f"Here a parameter lies far outside the spread of the other {noun.many}: a real intervention, or a "
        f"faulty recording. One such {noun.one} can decide an arrow."
    )
    what = [
        f"Noise of {variable}" if parent is None else f"Weight of {parent} on {variable}"
        for variable, parent in zip(odd["variable"], odd["parent"], strict=True)
    ]
    table = pd.DataFrame(
        {
            noun.one.capitalize(): odd["domain"],
            "Oddest parameter": what,
            "Spreads from the median": odd["distance"].round(1),
        }
    )
    st.dataframe(table, hide_index=True)
    names = odd["domain"].tolist()
    with st.container(horizontal=True):
        st.button("Highlight these", on_click=domain_choice.highlight, args=(names,))
        st.button(
            "Leave these out and relearn",
            disabled=not domain_choice.can_leave_out(names),
            on_click=domain_choice.leave_out,
            args=(names,),
        )
