"""The pictures that a tab's controls lead to, served without running its page.

Running a page costs the browser several times what drawing a picture does. This file imports nothing heavy,
since the server does before it starts.
"""

import secrets
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route


@dataclass(frozen=True)
class Preview:
    """``frame(i)`` gives the picture for ``choices[i]``, or None if that must be left to the page's run."""

    #: As the browser knows them.
    choices: Sequence[Any]
    frame: Callable[[int], dict[str, Any] | None]
    #: While it stays the same, so do the frames. With None, they hold for one run of the page.
    key: Hashable = None
    token: str = field(default_factory=lambda: secrets.token_hex(16))


_BY_TOKEN: WeakValueDictionary[str, Preview] = WeakValueDictionary()


def offer(preview: Preview) -> dict[str, Any]:
    """What a view needs to fetch the frames. The address answers until this tab offers others."""
    held = st.session_state.get("preview")
    if held is None or preview.key is None or held.key != preview.key:
        held = st.session_state.preview = _BY_TOKEN[preview.token] = preview
    return {"address": f"frames/{held.token}", "choices": held.choices}


def _answer(request: Request) -> Response:
    preview, choice = _BY_TOKEN.get(request.path_params["token"]), request.path_params["choice"]
    headers = {"Cache-Control": "no-store"}
    frame = preview.frame(choice) if preview and choice < len(preview.choices) else None
    if frame is None:
        return Response(status_code=204, headers=headers)
    return JSONResponse(frame, headers=headers)


ROUTE = Route("/{base:path}frames/{token}/{choice:int}", _answer)
