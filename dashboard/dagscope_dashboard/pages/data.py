"""Examples and uploads; how the data was read, what is wrong with it, and how to prepare it."""

import streamlit as st

from dagscope.analysis import Attempt, Origin, title_of
from dagscope.base import Finding
from dagscope.examples import EXAMPLES
from dagscope.reading import Reading, all_problems, first_lines
from dagscope_dashboard import cache, loading, state, text
from dagscope_dashboard.panels import data_views, domain_choice, notes, opening, plan
from dagscope_dashboard.panels.data_controls import Controls
from dagscope_dashboard.panels.forecast import work

MOST_FINDINGS = 8


def show_failure(attempt: Attempt, failure: Finding) -> None:
    st.error(text.markdown(failure.text), icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="center"):
        notes.show_remedies(failure, loading.apply_remedy, "failure", "primary")
        if attempt.origin.example and not attempt.origin.has_source:
            st.button("Try again", on_click=loading.open_example, args=(attempt.origin.example,))
        st.button("Discard", on_click=loading.discard)
        st.caption(f"Your analysis of {text.markdown(state.analysis().title)} is as it was.")


def show_first_lines(origin: Origin, failure: Finding) -> None:
    upload = next((upload for upload in origin.uploads if upload.name in failure.text), origin.uploads[0])
    if lines := first_lines(upload.content, origin.all_options.get("encoding")):
        st.caption(f"{text.markdown(upload.name)} begins:")
        st.code("\n".join(lines), language=None, line_numbers=True)


def show_report(reading: Reading) -> None:
    analysis = state.analysis()
    data, are_calls = analysis.data, work.found_calls() is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.subheader(text.markdown(analysis.title), anchor=False)
            st.markdown(text.markdown(data.headline))
        result = "forecast" if are_calls else "graph"
        if st.button(f"See the {result}", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(f"pages/{result}.py")
    if analysis.origin.example in EXAMPLES:
        st.caption(opening.credit(EXAMPLES[analysis.origin.example]))
    if analysis.readable_origin.prepared_by is not None:
        st.caption(
            "This analysis was saved without its files. You can prepare its numbers further, and add files, "
            "which are read as the first were."
        )
    if reading.dataset.fingerprint != data.fingerprint:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("The analysis has its data as it was saved. Its files now read as below.")
            st.button("Use this reading", on_click=loading.correct)
    domain_choice.show_left_out()
    domain_choice.warn_of_mixed_in()
    notes.show(reading.findings, loading.apply_remedy)
    show_problems(are_calls)


def show_problems(are_calls: bool) -> None:
    data = state.analysis().data
    problems = cache.cached(("problems", data.fingerprint), lambda _: all_problems(data), "Checking")
    for n, problem in enumerate(problems[:MOST_FINDINGS]):
        is_of_one_domain = len(data.domains) == 1 and any(
            "windows" in one.options for one in problem.remedies
        )
        if not is_of_one_domain:
            notes.show([problem], loading.apply_remedy, f"problem {n}")
        elif not are_calls:
            st.caption(
                f"{text.markdown(problem.text)} For domains, name a column or cut the rows into windows."
            )
    if len(problems) > MOST_FINDINGS:
        st.caption(
            f"{text.counted(len(problems) - MOST_FINDINGS, 'more problem')} will show once these are solved."
        )


def show_plan(reading: Reading) -> None:
    """Open from the start where the reader had to tell the data from other files."""
    if files := reading.plan.files:
        is_mixed = len(reading.plan.files_of("data")) < len(files)
        with st.expander("What each file and column is for", expanded=is_mixed):
            plan.show(reading, loading.in_hand().all_options, loading.correct)


st.title("Data")
st.caption("Bring your files or open an example, check how it was read, and prepare it for the methods.")
opening.show_uploader("Your files: one table, or a file for each person, day or condition")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    opening.show_examples("Or open an example")
    if state.tab().copy.key or loading.pending():
        opening.offer_adding()

failed = loading.pending()
if failed and failed.failure:
    show_failure(failed, failed.failure)
with st.container(border=True):
    if failed and failed.failure and failed.is_new and failed.origin.files:
        st.subheader(f"{text.markdown(title_of(failed.origin))}: not read yet", anchor=False)
        controls, views = st.columns([1, 2.4], gap="medium")
        with controls:
            Controls(failed.origin, None).show()
        with views:
            show_first_lines(failed.origin, failed.failure)
    else:
        reading = state.reading()
        with st.container():
            show_report(reading)
            show_plan(reading)
        controls, views = st.columns([1, 2.4], gap="medium")
        with controls:
            Controls(loading.in_hand(), reading).show()
        with views:
            data_views.show(reading)
