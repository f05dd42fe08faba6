"""The one place that starts workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Called with the share of the work that is done, and what is being done. It cancels the work by raising.
Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Runner:
    """Where work runs, and who hears of its progress. It never changes an answer."""

    n_jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def report(self, share: float, activity: str) -> None:
        if self.progress is not None:
            self.progress(share, activity)

    def map(
        self,
        function: Callable[[Any, Task], Outcome],
        shared: Any,
        tasks: Sequence[Task],
        *,
        activity: str,
        seconds: float | None = None,
    ) -> list[Outcome]:
        """``function(shared, task)`` for each task, in the tasks' order.

        ``seconds`` is a guess at the time that one process would take; small jobs stay in this one.
        """
        outcomes = []
        for done, task in enumerate(tasks):
            self.report(done / len(tasks), activity)
            outcomes.append(function(shared, task))
        return outcomes


DEFAULT_RUNNER = Runner()
