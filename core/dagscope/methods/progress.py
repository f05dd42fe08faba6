"""Progress for a search, whose length is not known beforehand."""

from collections.abc import Callable

from dagscope.base.parallel import Runner

_TICKS_A_REPORT = 8


def ticker(runner: Runner, activity: str, expected: int) -> Callable[[], None]:
    """A function to call at each step. Its progress is ½ after ``expected`` steps, and creeps on to 1."""
    ticks = 0

    def tick() -> None:
        nonlocal ticks
        if ticks % _TICKS_A_REPORT == 0:
            runner.report(ticks / (ticks + expected), activity)
        ticks += 1

    return tick
