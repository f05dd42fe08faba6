"""What lies behind the variable or edge that the user has picked."""

import pandas as pd
import streamlit as st

from dagscope.data import short_names
from dagscope.graph import HiddenCauses, Kind, Result, edge_label
from dagscope_dashboard import state, text
from dagscope_dashboard.panels import account
from dagscope_dashboard.panels.failures import explained

MOST_NAMED = 15
#: A longer table scrolls.
_MOST_ROWS = 6
#: One end of a range is 0 if it is this much smaller than the other.
_ROUNDING = 1e-9


def show(result: Result) -> None:
    selection = state.selection()
    if not selection:
        return
    with st.container(border=True), explained("inspector"):
        if result.hidden and selection[0] in result.hidden_names:
            _hidden_cause(result.hidden, selection[0])
        elif len(selection) == 1:
            _variable(result, selection[0])
        else:
            _edge(result, *selection)


def _heading(title: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.subheader(text.markdown(title), anchor=False, width="content")
        st.button("Close", icon=":material/close:", type="tertiary", on_click=state.select)


def _hidden_cause(hidden: HiddenCauses, name: str) -> None:
    _heading(name)
    noun = state.nouns().variable
    st.write(
        f"Something unrecorded that moves many {noun.many} at once. Loadings are in standard deviations."
    )
    loadings = hidden.loadings[name].sort_values(key=abs, ascending=False)
    _table(pd.DataFrame({noun.one: loadings.index, "loading": loadings.to_numpy().round(2)}))


def _variable(result: Result, name: str) -> None:
    from dagscope.inference import total_effects

    _heading(short_names(result.dataset)[name])
    edges = result.edges
    into, out_of = edges["target"] == name, edges["source"] == name
    others = edges["source"].where(into, edges["target"])
    others = others.where(edges["lag"] == 0, others + " (lag " + edges["lag"].astype(str) + ")")
    confounded = edges["kind"] == Kind.HIDDEN_CAUSE
    _kin("Parents", others[into & edges["directed"]])
    _kin("Children", others[out_of & edges["directed"]])
    for kin, rows in ("Joined, direction unknown", ~confounded), ("Share a hidden cause", confounded):
        if len(names := others[(into | out_of) & ~edges["directed"] & rows]):
            _kin(kin, names)
    effects = total_effects(result, name)
    sides = (("source", "target", "Its total effects"), ("target", "source", "Total effects on it"))
    for column, (own, other, title) in zip(st.columns(2), sides, strict=True):
        side = effects[effects[own] == name]
        with column:
            if side["lowest"].isna().all():
                st.markdown(f"**{title}**: {'none' if side.empty else 'not determined'}")
            else:
                st.markdown(f"**{title}**")
                _table(_effects(side, other))
    st.caption(
        "A total effect sums over all paths. Where it depends on how dashed lines are directed, it is a "
        "range. Strength is the same in standard deviations."
    )


def _kin(kin: str, names: pd.Series) -> None:
    """The strongest by name, and the rest a click away."""
    strongest, rest = (
        ", ".join(map(text.markdown, part)) for part in (names[:MOST_NAMED], names[MOST_NAMED:])
    )
    st.markdown(f"**{kin}:** {strongest or 'none'}")
    if rest:
        st.expander(f"and {len(names) - MOST_NAMED:,} weaker").markdown(rest)


def _effects(effects: pd.DataFrame, other: str) -> pd.DataFrame:
    def total(row: pd.Series) -> str:
        if pd.isna(row["lowest"]):
            return "not determined"
        if not pd.isna(row["total"]):
            return f"{row['total']:.3g}"
        ends = row["lowest"], row["highest"]
        size = max(map(abs, ends))
        return " to ".join(f"{end:.3g}" if abs(end) > _ROUNDING * size else "0" for end in ends)

    return pd.DataFrame(
        {
            other: effects[other],
            "direct": ["unknown" if pd.isna(one) else f"{one:.3g}" for one in effects["direct"]],
            "total": effects.apply(total, axis=1),
            "strength": ["" if pd.isna(one) else f"{one:.2f}" for one in effects["strength"]],
        }
    )


def _table(table: pd.DataFrame) -> None:
    st.dataframe(table, hide_index=True, height=250 if len(table) > _MOST_ROWS else "content")


def _edge(result: Result, one: str, other: str) -> None:
    row = state.picked_row(result.edges)
    if row is None:
        _heading(f"{one} and {other}")
        st.write("No edge joins them at this λ.")
        return
    edge = result.edges.iloc[row].to_dict()
    names = short_names(result.dataset)
    _heading(edge_label(names[edge["source"]], names[edge["target"]], edge["kind"], edge["lag"]))
    st.markdown(f"Weight **{edge['weight']:.3g}**, strength **{edge['strength']:.2f}**.{_in_view()}")
    account.show(result, edge)
    _plots(result, edge)


def _plots(result: Result, edge: dict) -> None:
    from dagscope_dashboard.panels import fitted_edge

    source, target, several = edge["source"], edge["target"], len(result.dataset.domains) > 1
    if fitted_edge.is_needed(result):
        if several:
            fitted_edge.show(result, edge, "inspector")
    elif several:
        from dagscope_dashboard.panels import directions

        st.caption("The plots show one kind of evidence, this pair's changes, before any check.")
        directions.show_plots(directions.pair_of(result, source, target), key="inspector")
    else:
        from dagscope_dashboard.figures.edge_rows import added_variable_plot
        from dagscope_dashboard.panels.chart import chart

        chart(added_variable_plot(result, source, target), "edge rows")
        st.caption(
            f"One point a row, after taking out what else leads to {text.markdown(target)}. "
            "The line is least squares."
        )


def _in_view() -> str:
    """The picked edge's numbers in the view of one domain or two groups, if that is the view."""
    shown = state.shown()
    row = None if shown.overall else state.picked_row(shown.edges)
    if row is None:
        return ""
    edge, label = shown.edges.iloc[row], text.markdown(shown.label)
    if pd.isna(edge["standard_error"]):
        return f"  \n{label}: too few rows to estimate."
    return (
        f"  \n{label}: weight **{edge['weight']:.3g}**, standard error {edge['standard_error']:.2g}, "
        f"p = {edge['p_value']:.2g}."
    )
