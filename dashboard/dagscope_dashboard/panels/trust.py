"""What decides whether a result can be trusted. It stands above the result."""

import streamlit as st

from dagscope.analysis import edits
from dagscope.graph import Result
from dagscope_dashboard import loading, state, text
from dagscope_dashboard.panels import domain_choice, notes

MOST_NOTES = 2
#: With one table, which of these fits depends on what only the user knows: whether its columns are in order.
_OTHER_METHOD = {
    "cscs": ("pic", "The columns are in no order of time or cause? Use PIC"),
    "pic": ("cscs", "The columns are in order of time or cause? Use CSCS"),
}


def show_reading_warnings() -> None:
    notes.show_warnings(state.reading().findings, loading.apply_remedy)
    domain_choice.warn_of_mixed_in()


def show_if_of_changes(result: Result) -> None:
    if result.levels is not None:
        st.caption("These series wander, so this graph and its plots are of their changes from row to row.")


def show_notes(result: Result) -> None:
    first, rest = result.notes[:MOST_NOTES], result.notes[MOST_NOTES:]
    if first:
        st.info("\n\n".join(map(text.markdown, first)), icon=":material/info:")
    show_if_of_changes(result)
    if rest:
        with st.expander(text.counted(len(rest), "more note"), type="compact"):
            st.markdown("\n".join(f"- {text.markdown(note)}" for note in rest))
    if len(result.dataset.domains) == 1 and result.method in _OTHER_METHOD:
        method, label = _OTHER_METHOD[result.method]
        st.button(
            label,
            type="tertiary",
            icon=":material/swap_horiz:",
            on_click=state.edit,
            args=(edits.choose_method, method),
        )
