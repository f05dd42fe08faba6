"""From data and settings to a graph."""

import pkgutil

from dagscope.data.dataset import Dataset
from dagscope.graph.fit import Fit
from dagscope.methods import METHODS
from dagscope.parallel import DEFAULT_RUNNER, Runner
from dagscope.settings import Settings


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    """Do a method's slow work once; ``.at(λ)`` then gives each graph."""
    return pkgutil.resolve_name(METHODS[settings.method].fitter)(dataset, settings, runner)
