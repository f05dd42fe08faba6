"""Running the method that the settings name."""

import math
import pkgutil
from dataclasses import replace
from functools import partial

from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.checks import require_two_variables
from dagscope.data.dataset import Dataset
from dagscope.graph.fit import Fit
from dagscope.methods.catalogue import METHODS
from dagscope.methods.options import OPTIONS
from dagscope.methods.replication.fit import ReplicatedFit
from dagscope.methods.replication.relearning import Refitting, Relearnable, Relearner
from dagscope.methods.settings import Settings


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    """Do a method's slow work once; ``.at(λ)`` then gives each graph."""
    whole = single_fit(dataset, settings, runner)
    if not settings.replicates:
        return whole
    return ReplicatedFit(whole, relearner_of(whole, dataset, settings), settings)


def single_fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    """The method alone, with no half-samples."""
    # With lags, a variable and its own past make a graph.
    if not settings.lags:
        require_two_variables(dataset)
    settings.knowledge.check(dataset.variables)
    fitter = pkgutil.resolve_name(METHODS[settings.method].fitter)
    return fitter(dataset, settings, runner)


def relearner_of(whole: Fit, dataset: Dataset, settings: Settings) -> Relearner:
    """How the method that made ``whole`` learns from a half-sample."""
    if isinstance(whole, Relearnable):
        return whole.relearner()
    return Refitting(dataset, partial(single_fit, settings=settings))


def with_lambda(settings: Settings, lam: float | str | None) -> tuple[Settings, float | None]:
    """Read a user's λ: a number, or the rule that chooses one, which goes into the settings."""
    method = METHODS[settings.method]
    if lam is None:
        return settings, None
    if lam in OPTIONS["selection"].choices:
        # For a method with no rule to choose, "cv" stands for its default.
        is_default = lam == "cv" and "selection" not in method.options
        return (settings if is_default else replace(settings, selection=str(lam))), None
    try:
        number = float(lam)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(f"λ must be a number from 0 up, 'ebic', 'cv' or 'bic', not {lam!r}.")
    if not method.lambda_help:
        raise InputError(f"{method.label} has no λ. Leave it out.")
    return settings, number
