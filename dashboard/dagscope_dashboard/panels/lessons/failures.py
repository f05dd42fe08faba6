"""Why arrows fail, and what replication catches."""

import streamlit as st

from dagscope.teaching import FLAWS, Flawed, judgements
from dagscope_dashboard.figures.lesson_points import raw_points
from dagscope_dashboard.figures.lessons import tallies
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.lessons import kept, trials

DRAWS = 10
STORIES = {
    "none": "The model holds: Y is X plus independent noise, and neither is normal. The arrow can be found.",
    "chance": (
        "There are 30 rows a domain, the noise is normal, and the domains barely differ. LiNGAM always "
        "answers, so it tosses a coin. Halves of the data toss different coins: **replication catches this**."
    ),
    "hidden": (
        "Something unrecorded drives both, and Y follows it more closely than X does. So Y stands in for the "
        "hidden cause, and seems to cause X. Every half shares that bias: **replication cannot catch it**. "
        "Record the cause, or give what you know as background knowledge."
    ),
    "noisy": (
        "X is recorded with as much noise as signal, so Y is the cleaner record of X, and seems to be its "
        "cause. Every half shares that bias: **replication cannot catch it**. Measure the cause better, or "
        "give what you know as background knowledge."
    ),
    "binary": (
        "Y only says whether X plus noise passed a threshold. Two values are far from normal, which LiNGAM "
        "takes as the mark of a cause. **Replication cannot catch it, but a look at the column can**: PIC "
        "sets aside the evidence that does not hold for such a column."
    ),
}


def show() -> None:
    st.markdown(
        "X always causes Y here. An arrow **replicates** if it comes back when the graph is learned again "
        "from halves of the data. That removes most arrows that are luck, but none that are bias."
    )
    flaw = st.segmented_control(
        "What is wrong with the data",
        list(FLAWS),
        default="chance",
        required=True,
        format_func=FLAWS.__getitem__,
        **kept("flaw"),
    )
    st.info(STORIES[flaw], icon=":material/lightbulb:")
    model = Flawed(flaw)
    points, outcome = st.columns(2, gap="large")
    with points:
        st.markdown("**The data**, in four of its domains")
        chart(raw_points(model.draw(0), height=240), "flawed points")
    with outcome:
        st.markdown("**The arrows that are drawn**")
        votes = trials(judgements, model, range(DRAWS), activity="Learning")
        chart(tallies(votes, height=240), "flawed tallies")
    st.caption(
        "LiNGAM reads direction from noise that is not normal, and always answers. Replicated, it keeps its "
        "arrow only if halves of the data agree. PIC, dagscope's default, also weighs how the domains differ."
    )
