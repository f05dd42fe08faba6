"""Choosing the graph that the Compare page sets beside the current one."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import streamlit as st

from dagscope.analysis import RivalKind, edits
from dagscope.base import InputError, listing
from dagscope.graph import Result, require_known
from dagscope.inference import within
from dagscope.methods import METHODS, OPTIONS
from dagscope.reading import MOST_BYTES, read_reference
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.panels import one_file
from dagscope_dashboard.panels.sidebar import lambda_label, lambda_stops

KINDS = {
    RivalKind.REFERENCE: "A reference graph",
    RivalKind.METHOD: "Another method or λ",
    RivalKind.PIN: "A pinned graph",
}
MOST_VARIABLES_UNASKED = 120
#: Those tried in turn until the user chooses. CSCS fits domains that are too short for the others.
RIVALS, RIVALS_BY_ORDER = ("pic", "mc", "pc", "cscs"), ("cscs", "sparse-dag")


@dataclass(frozen=True, eq=False)
class Rival:
    name: str
    edges: pd.DataFrame


def name_of(result: Result) -> str:
    label = METHODS[result.method].label
    return label if result.lam is None else f"{label} at λ = {lambda_label(result.lam)}"


def choose() -> Rival | None:
    """Draw the controls. Gives nothing while there is nothing to compare with."""
    analysis = state.analysis()
    usual = RivalKind.METHOD if analysis.reference is None else RivalKind.REFERENCE
    kind = analysis.comparing.kind or (RivalKind.PIN if analysis.pins else usual)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Set this graph beside",
            list(KINDS),
            format_func=KINDS.__getitem__,
            required=True,
            **state.bound("rival kind", kind, partial(state.assign, "comparing.kind")),
        )
        st.button(
            "Pin this graph",
            icon=":material/push_pin:",
            help="Keep it, then change the method, λ, knowledge or data, and see what changed.",
            on_click=_pin,
            args=(state.result(),),
        )
    rival = {RivalKind.REFERENCE: _reference, RivalKind.METHOD: _other_method, RivalKind.PIN: _pinned}[kind]()
    if rival is None:
        return None
    edges = within(rival.edges, analysis.data.variables)
    if len(edges) < len(rival.edges):
        absent = sorted({*rival.edges["source"], *rival.edges["target"]} - set(analysis.data.variables))
        note = f"{len(rival.edges) - len(edges):,} of its {len(rival.edges):,} edges are left out"
        st.warning(text.markdown(f"{note}: the data does not have {listing(absent)}."))
    return Rival(rival.name, edges) if len(edges) or rival.edges.empty else None


def _reference() -> Rival | None:
    reference = state.analysis().reference
    if reference is None:
        st.info("Have a known graph, from anatomy or an experiment? Load it to score this one against it.")
    with (
        st.container()
        if reference is None
        else st.expander(f"The reference has {text.counted(len(reference), 'edge')}. Load another")
    ):
        label = "A CSV table with the columns source and target, or a Tetrad graph"
        one_file.ask(label, "reference", _load_reference, MOST_BYTES >> 20)
    return None if reference is None else Rival("the reference", reference)


def _load_reference(file: tuple[str, bytes]) -> None:
    variables = state.analysis().data.variables
    edges = read_reference(file, variables)
    if within(edges, variables).empty:
        require_known([*edges["source"], *edges["target"]], variables, file[0])
        raise InputError(f"{file[0]} holds no edge.")
    state.update(reference=edges)


def _usual_rival() -> str | None:
    """Until the user chooses, the nearest in kind of the methods that accept the data."""
    dataset, settings = state.analysis().dataset, state.analysis().settings
    if len(dataset.variables) > MOST_VARIABLES_UNASKED:
        return None
    for method in RIVALS_BY_ORDER if METHODS[settings.method].uses_column_order else RIVALS:
        if method == settings.method or (METHODS[method].needs_domains and len(dataset.domains) == 1):
            continue
        with suppress(InputError):
            with suppress(cache.Cancelled):  # The user must still get the box, to choose another.
                cache.result(dataset, settings.for_method(method))
            return method
    return None


def _other_method() -> Rival | None:
    analysis = state.analysis()
    dataset, comparing = analysis.dataset, analysis.comparing
    method = comparing.method if comparing.method in METHODS else _usual_rival()

    def choose_rival(method: str | None, lam: float | None = None) -> None:
        state.update(comparing=replace(comparing, method=method, lam=lam))

    left, right = st.columns([1, 2], gap="large")
    left.selectbox(
        "Other method",
        list(METHODS),
        None,
        format_func=lambda key: METHODS[key].label,
        placeholder="Choose one",
        help="It gets the same data, knowledge and seed, and those of your options that it has.",
        **state.bound("rival method", method, choose_rival),
    )
    if method is None:
        size = state.nouns().variable.counted(len(dataset.variables))
        slow = f" With {size}, some take minutes." if len(dataset.variables) > MOST_VARIABLES_UNASKED else ""
        st.info(f"Choose a method to compare with.{slow}")
        return None
    st.caption(METHODS[method].summary)
    settings = analysis.settings.for_method(method)
    fit, lam = cache.fit(dataset, settings), None
    if fit.default_lambda is not None:
        lam = float(fit.default_lambda if comparing.lam is None else comparing.lam)
        bound = state.bound("rival lambda", lam, partial(choose_rival, method))
        right.select_slider("Its λ", lambda_stops(fit, lam), format_func=lambda_label, **bound)
    result = cache.result(dataset, settings, lam)
    if settings == analysis.settings and result.edges.equals(state.result().edges):
        other = "another method" if lam is None else "another method, or move its λ"
        st.info(f"That is this very graph, {name_of(result)}. Choose {other}.")
        return None
    if (result.levels is None) != (state.result().levels is None):
        st.warning(
            "One of these graphs is of the series' changes, and the other of their levels, so they need not "
            "agree.",
            icon=":material/warning:",
        )
    return Rival(name_of(result), result.edges)


def _pin(result: Result) -> None:
    analysis = state.analysis()
    options = [OPTIONS[name].choices[value] for name, value in analysis.settings.changed_options().items()]
    if analysis.settings.knowledge:
        options.append("with knowledge")
    state.edit(edits.pin, result, ", ".join([name_of(result), *map(str, options), analysis.title]))


def _pinned() -> Rival | None:
    analysis = state.analysis()
    pins = {pin.number: pin for pin in analysis.pins}
    if not pins:
        st.info("Pin this graph, then change the method, λ, knowledge or data, to see what changed.")
        return None
    pin = pins.get(analysis.comparing.pin or 0, analysis.pins[-1])
    st.selectbox(
        "Pinned graph",
        list(pins),
        format_func=lambda number: f"pin {number}: {pins[number].description}",
        **state.bound("pin", pin.number, partial(state.assign, "comparing.pin")),
    )
    if pin.edges is state.result().edges:
        st.caption("This is the graph that you pinned. Now change the method, λ, knowledge or data.")
    return Rival(f"pin {pin.number}", pin.edges)
