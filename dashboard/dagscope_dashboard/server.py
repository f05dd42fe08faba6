"""Starting the dashboard's server."""

import tomllib
from collections.abc import Iterator
from typing import Any

from dagscope_dashboard.resources import CONFIG, PACKAGE


def serve(host: str | None, port: int | None, open_browser: bool) -> None:
    from streamlit.web import bootstrap

    # As flags, these outrank any Streamlit settings of the user's, which might listen on every interface.
    flags = dict(_flatten(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))
    flags |= {"server.port": port, "server.headless": not open_browser}
    if host is not None:
        # A team reaches the server by names that are not known here.
        flags |= {"server.address": host, "server.allowedHosts": ["*"], "browser.serverAddress": host}
    bootstrap.load_config_options(flags)
    bootstrap.run(str(PACKAGE / "app.py"), False, [], flags)


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
