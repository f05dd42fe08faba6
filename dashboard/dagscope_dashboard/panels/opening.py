"""The ways to open data: the box for files, and the examples."""

from collections.abc import Callable

import streamlit as st

from dagscope.analysis import Upload
from dagscope.base import MAX_BYTES
from dagscope.examples import EXAMPLES, Example
from dagscope_dashboard import loading, text


def show_uploader(label: str, after: Callable[[], object] | None = None) -> None:
    key = _uploader_key()

    def take() -> None:
        if files := [Upload(file.name, file.getvalue()) for file in st.session_state[key]]:
            st.session_state.drags = st.session_state.get("drags", 0) + 1
            loading.open_uploads(files, st.session_state.get(f"add {key}", False))
            if after:
                after()

    st.file_uploader(
        label,
        accept_multiple_files=True,
        key=key,
        on_change=take,
        help="CSV and other delimited text (gzipped too), Excel, Parquet, Stata, NumPy, MATLAB, or a zip of "
        f"them; or a saved analysis. Up to {MAX_BYTES / 1e9:g} GB in all.",
    )


def offer_adding() -> None:
    st.checkbox("Keep the files uploaded so far, and add the next to them", key=f"add {_uploader_key()}")


def _uploader_key() -> str:
    """A new key empties the box, so that the next drag replaces these files by default."""
    return f"uploads {st.session_state.get('drags', 0)}"


def credit(example: Example) -> str:
    """What the example is, and whose."""
    words = text.markdown(example.summary)
    if not example.simulated:
        source = text.markdown(example.source)
        linked = f"[{source}]({example.link})" if example.link else source
        words += f" Source: {linked}. Licence: {example.licence}."
    if example.reference:
        words += f" Reference graph: {text.markdown(example.reference_source)}."
    return words


def show_examples(label: str, after: Callable[[], object] | None = None) -> None:
    """A button that opens the list of examples."""
    if st.button(label, icon=":material/folder_open:"):
        _list_examples(after)


@st.dialog("Examples", width="medium")
def _list_examples(after: Callable[[], object] | None) -> None:
    st.caption("Real data is downloaded from its publisher once, when you first open it.")
    for key, example in EXAMPLES.items():
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            icon = None if example.simulated else ":material/cloud_download:"
            if st.button(example.title, key=f"example {key}", icon=icon, width=190):
                loading.open_example(key)
                if after:
                    after()
                st.rerun()
            st.caption(credit(example))
