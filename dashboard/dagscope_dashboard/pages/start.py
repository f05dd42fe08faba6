"""What dagscope is for, and the ways in."""

from dataclasses import dataclass

import streamlit as st

from dagscope_dashboard import loading, state
from dagscope_dashboard.panels import opening, recent
from dagscope_dashboard.panels.forecast import work
from dagscope_dashboard.resources import ASSETS

MOST_RECENT = 3


@dataclass(frozen=True)
class Way:
    title: str
    picture: str
    promise: str
    action: str
    page: str
    example: str | None = None


WAYS = (
    Way(
        "A brain study",
        "start-brain.svg",
        "From scans and a participants table to the connections that replicate, or differ by group.",
        "Open a simulated study",
        "Study",
        "simulated-study",
    ),
    Way(
        "A call centre",
        "start-calls.svg",
        "From an export of calls to today's and next week's forecast, with ranges and the agents needed.",
        "Open a simulated centre",
        "Forecast",
        "simulated-call-centre",
    ),
    Way(
        "A lesson",
        "start-lesson.svg",
        "See, live, why changes between people or days reveal which way a cause runs, and when they do not.",
        "Open the lessons",
        "Learn",
    ),
)


def lead_on(page: str | None = None) -> None:
    """A callback cannot switch pages, and the data has yet to be read."""
    st.session_state["leading to"] = page


def take(way: Way) -> None:
    if way.example:
        loading.open_example(way.example)
    lead_on(way.page)


def page_of_result() -> str:
    """Where the analysis was last looked at; for new data, where its result is."""
    last = state.analysis().focus.page
    return last or ("Graph" if work.found_calls() is None else "Forecast")


if "leading to" in st.session_state:
    wanted = st.session_state.pop("leading to")
    page = "Data" if loading.pending() else wanted or page_of_result()
    st.switch_page(f"pages/{page.lower()}.py")

with st.container(key="start"):
    st.title("What drives what, and what comes next")
    st.markdown(
        "dagscope finds causal graphs in data from several people, days or conditions, and forecasts calls."
    )
    has_recent = bool(recent.summaries())
    files, *analyses = st.columns(2 if has_recent else 1, gap="large")
    with files, st.container(key="start-files", height="stretch"):
        opening.show_uploader(
            "Drop your scans, an export of calls, any table, or a saved analysis", after=lead_on
        )
    if has_recent:
        with analyses[0], st.container(gap="xsmall"):
            st.markdown(":small[Or go on with]")
            recent.show("start", MOST_RECENT, after=lead_on)
    for column, way in zip(st.columns(len(WAYS), border=True), WAYS, strict=True):
        with column, st.container(height="stretch", vertical_alignment="distribute"):
            with st.container(gap="xsmall"):
                st.image((ASSETS / way.picture).read_text(encoding="utf-8"), width="stretch")
                st.subheader(way.title, anchor=False)
                st.markdown(way.promise)
            st.button(way.action, icon=":material/arrow_forward:", on_click=take, args=(way,))
    opening.show_examples("More examples, with real data", after=lead_on)
