"""Starting the dashboard's server."""

import gc
import socket
import threading
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
import typer
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.server.starlette import starlette_server

from dagscope_dashboard import previews, warming
from dagscope_dashboard.resources import CONFIG

_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(host: str | None, port: int | None, open_browser: bool) -> None:
    settings = dict(_flatten(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))
    if port is not None:
        settings["server.port"] = port
    if host is not None:
        # A team reaches the server by names that are not known here.
        settings |= {"server.address": host, "server.allowedHosts": ["*"]}
        settings["browser.serverAddress"] = "localhost" if host in _EVERY_INTERFACE else host

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        warming.start()
        threading.Thread(target=_preload, daemon=True).start()
        if open_browser:
            threading.Thread(target=typer.launch, args=[_address()], daemon=True).start()
        yield

    starlette_server._bind_socket = _sending_at_once(starlette_server._bind_socket)
    with suppress(KeyboardInterrupt):
        app = st.App(
            _route, lifespan=lifespan, routes=[previews.ROUTE], middleware=[Middleware(_own_pages_only)]
        )
        app.run(config=settings)


def _preload() -> None:
    """Imports make no garbage, yet looking for it would take a third of their time, now and ever after."""
    gc.disable()
    try:
        import_module("dagscope_dashboard.preload")
    finally:
        gc.freeze()
        gc.enable()


def _route() -> None:
    """Given the router's path instead, Streamlit would skip it on a first visit straight to /forecast."""
    from dagscope_dashboard.app import main

    main()


def _sending_at_once(bind: Callable[..., socket.socket]) -> Callable[..., socket.socket]:
    """Turn off Nagle's algorithm, by which the second of two messages waits up to 40 ms for the browser.

    asyncio would do this itself, but not for a socket that names no protocol, as Streamlit's does not.
    """

    def bound(*arguments: Any) -> socket.socket:
        listener = bind(*arguments)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    return bound


def _own_pages_only(app: ASGIApp) -> ASGIApp:
    """Refuse a WebSocket that another site's page opens.

    Streamlit would let in any other server on this machine, and ask the internet for the machine's address
    before it refused the rest.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        foreign = scope["type"] == "websocket" and _is_foreign(Headers(scope=scope))
        await (WebSocketClose() if foreign else app)(scope, receive, send)

    return guarded


def _is_foreign(headers: Headers) -> bool:
    return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")


def _address() -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host, port = st.get_option("browser.serverAddress"), st.get_option("server.port")
    return f"{scheme}://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}"


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
