"""Why changes reveal direction."""

import pandas as pd
import streamlit as st

from dagscope.inference import compare_directions
from dagscope.methods import METHODS
from dagscope.teaching import PARAMETERS, TwoVariables, repeated_votes
from dagscope_dashboard.figures.directions import both_directions, explanation
from dagscope_dashboard.figures.lesson_points import raw_points
from dagscope_dashboard.figures.lessons import tallies
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.lessons import kept, trials

DRAWS = 20
VERDICTS = {"forward": "X → Y", "backward": "Y → X", "neither": "Cannot tell"}


def show() -> None:
    st.markdown(
        "X causes Y: **Y = weight × X + noise**. Both are recorded in several **domains**, such as people or "
        "days. In any one of them, Y → X fits just as well. Across them it does not, because nature changes "
        "a cause, and how its effect responds, independently."
    )
    controls, picture = st.columns([2, 5], gap="medium")
    with controls, st.container(key="lesson-controls"):
        model = _choose_model()
        if st.button("Draw new data", icon=":material/casino:"):
            st.session_state["draw"] = st.session_state.get("draw", 0) + DRAWS
    seed = st.session_state.get("draw", 0)
    dataset = model.draw(seed)
    pair = compare_directions(dataset, "X", "Y")
    with picture:
        st.markdown("**1. The data.** Each point is a row. No single cloud says which variable is the cause.")
        chart(raw_points(dataset, height=170), "raw points")
        st.markdown(f"**2. Each domain as one point.** {explanation(pair)}")
        chart(both_directions(pair, height=400), "both directions")
        if remark := _remark(model):
            st.info(remark, icon=":material/lightbulb:")
        st.markdown(f"**3. What four methods make of it**, in this draw of the data and over {DRAWS} draws.")
        with st.container(horizontal=True, gap="large"):
            for method, verdict in _votes(model, seed, 1).iloc[0].items():
                label, summary = METHODS[method].label, METHODS[method].summary
                st.metric(label, VERDICTS[verdict], help=summary, width="content")
        votes = _votes(model, seed, DRAWS).rename(columns=lambda method: METHODS[method].label)
        chart(tallies(votes, height=210), "tallies")


def _votes(model: TwoVariables, seed: int, draws: int) -> pd.DataFrame:
    return trials(repeated_votes, model, range(seed, seed + draws), activity="Voting")


def _choose_model() -> TwoVariables:
    usual = TwoVariables()
    with st.container(gap=None):
        st.markdown(":small[What changes between domains]")
        varying = [
            name
            for name, label in PARAMETERS.items()
            if st.checkbox(label, name in usual.varying, **kept(name))
        ]
    hidden = "Its weight on X and on Y. Its variance changes between domains too."
    return TwoVariables(
        tuple(varying),
        st.slider("By a factor of up to", 1.1, 4.0, usual.factor, 0.1, format="%.1f", **kept("factor")),
        st.slider("A hidden cause of both", 0.0, 2.0, 0.0, 0.25, help=hidden, **kept("confounding")),
        st.slider("Domains", 2, 60, usual.domains, **kept("domains")),
        st.select_slider("Rows a domain", (30, 100, 200, 500, 1000, 3000), usual.rows, **kept("rows")),
    )


def _remark(model: TwoVariables) -> str:
    """What the teacher knows of the model. What the plots show of this draw is said above them."""
    if model.confounding:
        return (
            "A hidden cause moves X's variance and Y's mechanism together, so even the true direction can "
            "show a trend. Changes then mislead, most of all when nothing else changes."
        )
    if len(model.varying) == 1:
        return (
            f"In truth only {PARAMETERS[model.varying[0]]} changes. Read the wrong way, that one change "
            "moves several parameters in step. ◆ marks where the supposed cause varies least and most."
        )
    if model.varying:
        return "Several changes at once hide one another. See whether more domains or larger changes help."
    return ""
