"""From data and settings to a graph."""

import math
import os
import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from dagscope.analysis import Analysis, Origin
from dagscope.data.dataset import Dataset
from dagscope.data.reader import read
from dagscope.errors import InputError
from dagscope.graph.fit import Fit
from dagscope.graph.knowledge import Knowledge
from dagscope.graph.result import Result
from dagscope.methods import METHODS, OPTIONS, default_method
from dagscope.parallel import DEFAULT_RUNNER, Progress, Runner
from dagscope.settings import Settings

COLUMN_ORDER_NOTE = (
    "With one domain the method is CSCS, whose arrows follow the order of the columns. "
    "If that is not a causal order, choose PIC, PC or LiNGAM."
)


def learn(
    source: Any,
    method: str | None = None,
    *,
    lam: float | str | None = None,
    knowledge: Knowledge | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Learn a graph from anything that ``read`` takes: files, frames, arrays, or a list or dict of them.

    ``method`` is PIC for several domains and CSCS for one, unless given. ``lam`` is a number, ``"cv"`` or
    ``"bic"``; by default the method chooses. ``options`` are the method's (see ``dagscope.methods``) and the
    reader's, such as ``domain`` and ``transform``. The result's notes include the reader's.
    """
    chosen = {name: options.pop(name) for name in OPTIONS if name in options}
    reading = read(source, **options)
    notes = list(reading.notes)
    if method is None:
        method = default_method(len(reading.dataset.domains))
        notes += [COLUMN_ORDER_NOTE] * METHODS[method].uses_column_order
    settings, number = with_lambda(
        Settings(method, knowledge=knowledge or Knowledge(), seed=seed, **chosen), lam
    )
    runner = Runner(n_jobs, scheduler, progress)
    result = fit(reading.dataset, settings, runner).at(number, runner)
    sources = source if isinstance(source, list | tuple) else [source]
    files = tuple(os.fspath(one) for one in sources if isinstance(one, str | os.PathLike))
    title = Path(files[0]).name if len(files) == 1 else "Your data"
    analysis = Analysis(title, reading.dataset, settings, Origin(files=files, options=options), number)
    return replace(result, notes=(*notes, *result.notes), analysis=analysis)


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    """Do a method's slow work once; ``.at(λ)`` then gives each graph."""
    settings.knowledge.check(dataset.variables)
    return pkgutil.resolve_name(METHODS[settings.method].fitter)(dataset, settings, runner)


def with_lambda(settings: Settings, lam: float | str | None) -> tuple[Settings, float | None]:
    """Read a user's λ: a number, or the rule that chooses one, which goes into the settings."""
    method = METHODS[settings.method]
    if lam is None:
        return settings, None
    if lam in OPTIONS["selection"].choices:
        # "cv" is what every method's default stands for on the command line.
        return (settings if lam == "cv" else replace(settings, selection=str(lam))), None
    try:
        number = float(lam)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(f"λ must be a number from 0 up, 'cv' or 'bic', not {lam!r}.")
    if not method.lambda_help:
        raise InputError(f"{method.label} has no λ. Leave it out.")
    return settings, number
