"""The Learn page's demonstrations, one a file."""

from typing import Any


def kept(name: str) -> dict[str, Any]:
    """Arguments for a control that keeps its value while the teacher is on another tab or page."""
    return {"key": f"lesson {name}", "persist_state": "session"}
