"""The Learn page's demonstrations, one a file."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from dagscope.base import Runner
from dagscope_dashboard import cache


def kept(name: str) -> dict[str, Any]:
    """Arguments for a control that keeps its value while the teacher is on another tab or page."""
    return {"key": f"lesson {name}", "persist_state": "session"}


def trials(experiment: Callable[..., pd.DataFrame], *arguments: Hashable, activity: str) -> pd.DataFrame:
    """Run once, in this process: starting workers would keep a class waiting longer than the work does."""

    def run(runner: Runner) -> pd.DataFrame:
        return experiment(*arguments, runner=Runner(n_jobs=1, progress=runner.progress))

    return cache.cached((experiment, *arguments), run, activity)
