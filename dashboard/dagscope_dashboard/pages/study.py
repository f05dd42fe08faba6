"""Which edges differ between groups of people, or go with a score."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dagscope import publish
from dagscope.analysis import Picture
from dagscope.data import varying_facts
from dagscope.graph import Result
from dagscope.inference import Association
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.panels import associations, brain, domain_choice, people, pointer, search, tabs, trust
from dagscope_dashboard.panels.failures import explained
from dagscope_dashboard.pictures import Sitting


def show_pointer() -> None:
    pointer.show(
        "A test needs a participants table: a row for each person, with their id and columns such as group, "
        "age and site. Add it to the scans on the Data page. An atlas table with the regions' names or "
        "coordinates adds the brain pictures.",
        offer="Open a simulated study",
        example="simulated-study",
    )


def show_controls(sitting: Sitting) -> None:
    if sitting.tested():
        associations.choose_faint()
    if sitting.picture == Picture.REGION:
        search.show(sitting.result)


def show_methods(result: Result, tested: Association | None) -> None:
    st.caption("What was done here, to adapt for a paper. The report on the Export page has it too.")
    paragraph, references = publish.methods_paragraph(state.analysis(), result, tested)
    st.code("\n\n".join([paragraph, *references]), language=None, wrap_lines=True)


st.title("Study")
st.caption("Test which edges differ between groups of people, or go with a score.")
if not varying_facts(state.analysis().data):
    show_pointer()
else:
    options = associations.choose()
    with st.container():
        trust.show_reading_warnings()
        domain_choice.show_left_out()
    # The tabs are always the same, so that the open one stays open as a test comes and goes.
    views: dict[str, Callable[[], object]] = {
        "Edges": lambda: st.caption("Once there is a test, each edge's result is listed here."),
        "People and motion": people.show,
        "Methods": lambda: st.caption("There is nothing to describe until the message above is settled."),
    }
    # The people stay when a test is refused, since the remedy may be there.
    with st.container(), explained("test"):
        result = state.result()
        cache.cached(("parameters", state.result_key()), lambda _: result.parameters, "Fitting each scan")
        sitting = brain.sitting(result)
        tested = sitting.tested()
        with st.container():
            trust.show_if_of_changes(result)
            if tested:
                st.markdown(text.markdown(tested.summary))
            if tested and tested.notes:
                st.warning("  \n".join(map(text.markdown, tested.notes)), icon=":material/warning:")
        brain.show(sitting, partial(show_controls, sitting), options)
        if tested:
            views["Edges"] = partial(associations.show_edges, tested)
        views["Methods"] = lambda: show_methods(result, tested)
    tabs.show(views, "study tab")
