"""Starting the dashboard's server."""

import threading
import time
import tomllib
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from streamlit import runtime
from streamlit.runtime.pages_manager import PagesManager
from streamlit.web import bootstrap

from dagscope_dashboard.resources import CONFIG, PACKAGE


def serve(host: str | None, port: int | None, open_browser: bool) -> None:
    # As flags, these outrank any Streamlit settings of the user's, which might listen on every interface.
    flags = dict(_flatten(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))
    flags |= {"server.port": port, "server.headless": not open_browser}
    if host is not None:
        # A team reaches the server by names that are not known here.
        flags |= {"server.address": host, "server.allowedHosts": ["*"], "browser.serverAddress": host}
    # Otherwise a first visit straight to /forecast would run that page without the router.
    PagesManager.uses_pages_directory = False
    bootstrap.load_config_options(flags)
    threading.Thread(target=_load_early, daemon=True).start()
    bootstrap.run(str(PACKAGE / "app.py"), False, [], flags)


def _load_early() -> None:
    # Any sooner, and these imports would hold up the server's own.
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.01)
    import_module("dagscope_dashboard.preload")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
