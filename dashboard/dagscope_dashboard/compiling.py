"""Noticing when numba compiles, which it does once for each method after an installation."""

from numba.core import event

MESSAGE = "First use: compiling the fast code, once only"


class _Watch(event.Listener):
    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1


_WATCH = _Watch()
event.register("numba:compile", _WATCH)


def described(activity: str) -> str:
    """What is really going on while ``activity`` is reported."""
    return MESSAGE if _WATCH.depth > 0 else activity
