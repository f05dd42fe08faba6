"""Files to take away, the script behind the graph, and saving and reopening."""

from functools import partial

import streamlit as st

from dagscope.base import EXCEL_ROWS
from dagscope.publish import FORMATS, SAVED_NAME, TEST_FORMATS, Publication, needs_saved, saved_bytes, script
from dagscope_dashboard import loading, state, text
from dagscope_dashboard.panels import downloads, one_file, rivals, trust, views
from dagscope_dashboard.panels.failures import explained
from dagscope_dashboard.panels.forecast import controls, work

GROUPS = {
    "For the paper": ("svg", "report"),
    "Tables": ("edges", "parameters", "workbook"),
    "For other programs": ("graphml", "dot", "tetrad", "dagitty"),
}


def show_forecast() -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        controls.show_workbook()
        st.caption(f"{controls.WORKBOOK} The rest of this page is about the graph of the intervals.")


def show_downloads() -> None:
    result = state.result()
    publication = Publication(state.analysis(), result, drawn=state.places())
    st.markdown(f"The graph has {text.counted(len(result.edges), 'edge')}, by {rivals.name_of(result)}.")
    views.show_label(state.shown())
    too_long = max(len(result.edges), len(result.order)) * len(result.dataset.domains) >= EXCEL_ROWS
    tests = TEST_FORMATS if publication.tested else {}
    for column, (group, keys) in zip(st.columns(3, border=True), GROUPS.items(), strict=True):
        column.subheader(group, anchor=False)
        of_the_test = [tests[key] for key in keys if key in tests]
        for chosen in (*of_the_test, *(FORMATS[key] for key in keys)):
            refused = chosen is FORMATS["workbook"] and too_long
            with column.container(gap="xxsmall"):
                downloads.button(
                    chosen.label, partial(chosen.content, publication), chosen.file_name, disabled=refused
                )
                st.caption("The parameters have too many rows for Excel." if refused else chosen.summary)


def show_code() -> None:
    analysis = state.analysis()
    st.subheader("Show the code", anchor=False)
    place = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        from_saved = needs_saved(analysis.origin) or st.toggle("Read the data from the saved analysis")
    code = script(analysis, saved=SAVED_NAME if from_saved else None)
    where = " Run it beside your files." if analysis.origin.files else ""
    if from_saved:
        where = f" Save the analysis, and run the script beside {SAVED_NAME}."
    place.caption(f"This Python script learns the same graph.{where}")
    place.code(code, wrap_lines=True, height=320 if code.count("\n") > 14 else "content")
    with button:
        downloads.button(FORMATS["script"].label, code, FORMATS["script"].file_name)


def reopen(file: tuple[str, bytes]) -> None:
    loading.reopen(file)
    st.session_state["reopened"] = file[0]


st.title("Export")
st.caption("Take the graph as it is on screen into a paper, a spreadsheet, another program or a script.")
reading_place, files_place = st.container(key="trust"), st.container()

code_column, saving_column = st.columns([2, 1], border=True)
with code_column:
    show_code()
with saving_column:
    st.subheader("Save and reopen", anchor=False)
    st.caption("One file holds it all: your files as you gave them, every choice, and the graph.")
    # The graph may be learned between now and the press.
    tab = state.tab()
    downloads.button(
        "Save the analysis", lambda: saved_bytes(tab.copy.history.present), SAVED_NAME, icon=":material/save:"
    )
    one_file.ask("Reopen a saved analysis", "analysis", reopen)
    if name := st.session_state.pop("reopened", None):
        st.success(text.markdown(f"Reopened {name}."))

# Last, so that work can be saved even while the method is slow or refuses.
with reading_place, explained("reading"):
    trust.show_reading_warnings()
    if work.found_calls() is not None:
        show_forecast()
with files_place, explained("downloads"):
    show_downloads()
