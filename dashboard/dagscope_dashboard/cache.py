"""Cached work, with a progress bar and a Cancel button once it takes long.

All sessions share one store. Keys hold the data's fingerprint, so a session can only get back what
was computed from data that it has itself.
"""

import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from contextlib import suppress
from typing import TypeVar
from weakref import WeakSet

import streamlit as st

from dagscope import methods
from dagscope.analysis import Origin
from dagscope.base import Runner
from dagscope.data import Dataset
from dagscope.graph import Fit, Result
from dagscope.methods import Settings
from dagscope.reading import Reading
from dagscope_dashboard import compiling, text
from dagscope_dashboard.store import Abandoned, Job, Store

Value = TypeVar("Value")

STORE = Store(max_bytes=int(os.environ.get("DAGSCOPE_CACHE_MB", 2048)) * 2**20, max_entries=512)
#: Shorter work shows no progress bar.
QUIET_SECONDS = 0.4
REDRAW_BAR_SECONDS = 0.15
#: The graphs that this server has learned, as against those that it has read from a file.
LEARNED_HERE: WeakSet[Result] = WeakSet()


class Cancelled(Exception):
    """The user has cancelled work that this page needs."""


def cached(
    key: Hashable,
    compute: Callable[[Runner], Value],
    activity: str | None = "Working",
    meanwhile: Callable[[], object] | None = None,
) -> Value:
    """``compute(runner)``, once for each key. It runs in another thread, so it cannot use Streamlit.

    With no ``activity`` there is no progress bar. ``meanwhile`` draws a stand-in if the work takes long
    enough for a bar. The page then runs again once the work is done.
    """
    if finished := STORE.finished(key):
        return finished.result()
    if key in cancelled_work():
        raise Cancelled
    n_jobs, scheduler = st.session_state.get("n_jobs"), st.session_state.get("scheduler") or None
    while True:
        with STORE.waiting_for(key, lambda progress: compute(Runner(n_jobs, scheduler, progress))) as job:
            if activity and not wait([job.outcome], QUIET_SECONDS).done:
                if meanwhile:
                    meanwhile()
                _show_progress(key, job, activity)
                if meanwhile and not job.outcome.exception():
                    st.rerun()
            # Its last waiter may have left just before this one came: then start it again.
            with suppress(Abandoned):
                return job.outcome.result()


def reading(origin: Origin) -> Reading:
    return cached(("reading", origin.key), lambda _: origin.read(), "Reading")


def fit(dataset: Dataset, settings: Settings) -> Fit:
    def prepared(runner: Runner) -> Fit:
        fitted = methods.fit(dataset, settings, runner)
        if fitted.is_ready():  # Otherwise a draft of the graph can be shown while it is prepared.
            fitted.prepare(runner)
        return fitted

    return cached(_fit_key(dataset, settings), prepared, "Learning the graph")


def has_fit(dataset: Dataset, settings: Settings) -> bool:
    return STORE.finished(_fit_key(dataset, settings)) is not None


def draft(dataset: Dataset, settings: Settings, lam: float | None = None) -> Result:
    """The graph's edges and order, without waiting for its arrows to be checked."""
    fitted = fit(dataset, settings)
    if fitted.is_ready(lam):
        return result(dataset, settings, lam)
    key = ("draft", dataset.fingerprint, settings, lam)
    return cached(key, lambda runner: fitted.draft(lam, runner), "Learning the graph")


def result(
    dataset: Dataset,
    settings: Settings,
    lam: float | None = None,
    meanwhile: Callable[[], object] | None = None,
) -> Result:
    """``meanwhile`` is called while the arrows are being checked, if that takes long."""
    fitted = fit(dataset, settings)
    if not fitted.is_ready():
        cached(("prepared", dataset.fingerprint, settings), fitted.prepare, "Checking the arrows", meanwhile)
    lam = fitted.default_lambda if lam is None else lam
    key = ("result", dataset.fingerprint, settings, lam)
    meanwhile = None if fitted.is_ready(lam) else meanwhile
    learned = cached(key, lambda runner: fitted.at(lam, runner), "Learning the graph", meanwhile)
    LEARNED_HERE.add(learned)
    return learned


def reserve_progress_place() -> None:
    """One place for every bar: a bar inserted above the graph would make Streamlit rebuild the graph."""
    st.session_state.progress_place = st.empty()


def cancelled_work() -> set[Hashable]:
    return st.session_state.setdefault("cancelled_work", set())


def _fit_key(dataset: Dataset, settings: Settings) -> Hashable:
    return ("fit", dataset.fingerprint, settings)


def _show_progress(key: Hashable, job: Job, activity: str) -> None:
    started = time.monotonic()
    place = st.session_state.progress_place
    with place.container(horizontal=True, vertical_alignment="bottom", key=f"progress {id(job)}"):
        bar = st.progress(0.0, activity)
        st.button("Cancel", key=f"cancel {id(job)}", on_click=cancelled_work().add, args=(key,))
    while not wait([job.outcome], REDRAW_BAR_SECONDS).done:
        label = f"{compiling.described(job.activity or activity)}… {time.monotonic() - started:.0f} s"
        bar.progress(min(max(job.share, 0.0), 1.0), text.markdown(label))
    place.empty()
