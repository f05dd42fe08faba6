"""The data's name, and the method and λ on the pages where they act."""

import os
from functools import partial

import streamlit as st

from dagscope.analysis import Analysis, edits
from dagscope.graph import Fit, Result
from dagscope.methods import METHODS, OPTIONS
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.panels import keeping, recent

#: Up to these sizes a fit is over in moments. A method that is given the order has far less to search.
QUICK_BYTES = 20_000_000
QUICK_VARIABLES = 30
QUICK_VARIABLES_IN_ORDER = 300


def show_analysis() -> None:
    analysis = state.analysis()
    dataset = analysis.dataset
    nouns = state.nouns()
    shape = [nouns.variable.counted(len(dataset.variables)), nouns.row.counted(int(dataset.sizes.sum()))]
    if len(analysis.data.domains) > 1:
        shape.append(nouns.domain.counted(len(dataset.domains)))
    if analysis.left_out:
        shape.append(f"{len(analysis.left_out)} left out")
    st.markdown(f"**{text.markdown(analysis.heading)}**  \n:gray[:small[{' · '.join(shape)}]]")
    with st.container(horizontal=True, gap="small", vertical_alignment="center"):
        keeping.show_undo()
        menu = st.popover("Recent", type="tertiary", key="recent menu", on_change="rerun")
        if menu.open:
            with menu, st.container(width=440):
                recent.show("sidebar")


def show_method() -> None:
    method = state.analysis().settings.method
    st.selectbox(
        "Method",
        list(METHODS),
        format_func=lambda key: METHODS[key].label,
        **state.bound("method", method, partial(state.edit, edits.choose_method)),
    )
    st.caption(METHODS[method].summary)


def show_lambda() -> None:
    analysis = state.analysis()
    method = METHODS[analysis.settings.method]
    if not method.lambda_help:
        return
    # The slider's stops come from the fit, and a slider is no reason to start minutes of work.
    if not (_fits_quickly(analysis) or cache.has_fit(analysis.dataset, analysis.settings)):
        _show_lambda_without_slider(analysis.graph)
        return
    fit = state.fit()
    if fit.default_lambda is None:
        return
    current = state.current_lambda(fit)
    stops = lambda_stops(fit, current)
    if len(stops) == 1:
        st.caption(f"λ is {lambda_label(current)}. The method fails on this data at any smaller one.")
        return
    st.select_slider(
        "λ (larger keeps fewer edges)",
        stops,
        format_func=lambda_label,
        help=method.lambda_help,
        **state.bound("lambda", float(current), lambda lam: state.update(lam=lam)),
    )
    chooser = "the data's choice" if fit.scores is not None else "the default"
    if current == fit.default_lambda and fit.scores is not None:
        st.caption(f"Chosen by {OPTIONS['selection'].choices[analysis.settings.selection]}.")
    elif current != fit.default_lambda:
        label = f"Back to {lambda_label(fit.default_lambda)}, {chooser}"
        st.button(label, icon=":material/undo:", type="tertiary", on_click=lambda: state.update(lam=None))


def show_options() -> None:
    folder = st.expander("Options", key="options", on_change="rerun")
    if not folder.open:
        return
    analysis = state.analysis()
    method = METHODS[analysis.settings.method]
    with folder:
        for name in method.options:
            option = OPTIONS[name]
            st.selectbox(
                option.label,
                list(option.choices),
                format_func=option.choices.__getitem__,
                help=option.help,
                **state.bound(f"option {name}", getattr(analysis.settings, name), partial(_set_option, name)),
            )
        if method.lambda_help:
            typed = state.bound("typed lambda", analysis.lam, lambda lam: state.update(lam=lam))
            st.number_input("Exact λ", min_value=0.0, value=None, format="%g", **typed)
        seed = state.bound("seed", analysis.settings.seed, partial(_set_option, "seed"))
        st.number_input("Seed", min_value=0, step=1, help="The same seed gives the same graph.", **seed)
        st.number_input(
            "Worker processes",
            1,
            os.cpu_count(),
            value=None,
            placeholder="As many as help",
            key="n_jobs",
            persist_state="session",
        )
        st.text_input(
            "Dask scheduler",
            placeholder="tcp://host:8786",
            help="Run large jobs on your cluster. Your data is sent to its workers.",
            key="scheduler",
            persist_state="session",
        )


def lambda_stops(fit: Fit, current: float) -> list[float]:
    # A slider tells stops apart by their labels, so a typed λ replaces a stop that reads the same.
    return sorted({lambda_label(stop): float(stop) for stop in [*fit.lambdas, current]}.values())


def lambda_label(lam: float) -> str:
    return f"{lam:.3g}"


def _fits_quickly(analysis: Analysis) -> bool:
    in_order = METHODS[analysis.settings.method].uses_column_order
    most_variables = QUICK_VARIABLES_IN_ORDER if in_order else QUICK_VARIABLES
    return len(analysis.dataset.variables) <= most_variables and analysis.dataset.nbytes < QUICK_BYTES


def _show_lambda_without_slider(saved: Result | None) -> None:
    if saved and saved.lam is not None:
        st.caption(f"λ is {lambda_label(saved.lam)}.")
        st.button(
            "Learn again, to move λ", icon=":material/refresh:", type="tertiary", on_click=state.learn_again
        )
    else:
        st.caption("λ appears here once the Graph page has learned the graph.")


def _set_option(name: str, value: object) -> None:
    state.edit(edits.set_option, name, value)
