"""This browser's recent analyses. The browser holds their keys, so nobody else is ever shown them."""

import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from dagscope_dashboard import state, text
from dagscope_dashboard.autosaves import Summary
from dagscope_dashboard.panels.events import event_of
from dagscope_dashboard.resources import ASSETS

MOST_KEYS = 100
_SECONDS_IN = {"day": 24 * 3600, "hour": 3600, "minute": 60}


@dataclass
class _Keys:
    """Those that this tab has opened, newest first, those that the browser told of, and those forgotten."""

    opened: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    #: Another after a restart of the server, so that the browser tells its keys again.
    listener: str = field(default_factory=lambda: secrets.token_hex(8))


def keep_list() -> None:
    """Exchange keys with the browser, once a run. Draws nothing that can be seen."""
    keys, current = _keys(), state.tab().copy.key
    if current:
        keys.opened = list(dict.fromkeys([current, *keys.opened]))

    def take() -> None:
        if told := event_of("recent keys", "told"):
            keys.told = [str(key) for key in told[:MOST_KEYS]]

    _component()(key="recent keys", data=asdict(keys) | {"most": MOST_KEYS}, on_told_change=take, height=0)


def summaries() -> dict[str, Summary]:
    """By key, the last changed first."""
    keys = _keys()
    found = [(key, summary) for key in {*keys.opened, *keys.told} if (summary := state.DESK.summary(key))]
    return dict(sorted(found, key=lambda pair: -pair[1].changed))


def show(place: str, most: int = MOST_KEYS, after: Callable[[], object] | None = None) -> None:
    """The list, wherever it is wanted. ``place`` tells two lists on one page apart."""

    def resume(key: str) -> None:
        state.resume(key)
        if after:
            after()

    listed, autosaves = list(summaries().items())[:most], state.DESK.autosaves
    for key, summary in listed:
        is_open = key == state.tab().copy.key
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            with st.container(gap=None):
                st.button(
                    f":primary[**{text.markdown(text.shortened(summary.title, 44))}**]",
                    key=f"{place} resume {key}",
                    type="tertiary",
                    on_click=resume,
                    args=(key,),
                )
                st.caption(f"{summary.description} · {'open now' if is_open else _ago(summary.changed)}")
            _show_forget(place, key)
    if not listed:
        st.caption("Analyses that you work on in this browser will be listed here.")
    if autosaves:
        st.caption(f"Each is saved, with its data, until {autosaves.max_days:g} days after you last use it.")
    else:
        st.caption("Autosave is off, so these last only until the server stops.")


def _show_forget(place: str, key: str) -> None:
    """Forgetting cannot be undone, so it takes two presses."""
    if st.session_state.get("forgetting") == key:
        st.button(
            "Delete for good", key=f"{place} delete {key}", type="primary", on_click=_forget, args=(key,)
        )
    else:
        st.button(
            "Forget",
            key=f"{place} forget {key}",
            type="tertiary",
            icon=":material/delete:",
            on_click=st.session_state.__setitem__,
            args=("forgetting", key),
        )


def _forget(key: str) -> None:
    state.DESK.forget(key)
    _keys().forgotten.append(key)
    if key == state.tab().copy.key:
        state.resume(None)


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            return f"{text.counted(int(seconds // length), unit)} ago"
    return "just now"


def _keys() -> _Keys:
    return st.session_state.setdefault("recent", _Keys())


@cache
def _component() -> Any:
    return st.components.v2.component(
        "dagscope_recent", js=(ASSETS / "recent.js").read_text(encoding="utf-8")
    )
