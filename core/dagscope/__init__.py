"""Causal graphs from data recorded in several domains, and forecasts from them."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dagscope import examples as examples
    from dagscope.cholesky.estimators import CSCS as CSCS
    from dagscope.cholesky.estimators import CSCSCV as CSCSCV
    from dagscope.cholesky.path import cscs_path as cscs_path
    from dagscope.data.dataset import Dataset as Dataset
    from dagscope.data.reader import read as read
    from dagscope.data.simulation import simulate as simulate
    from dagscope.errors import InputError as InputError
    from dagscope.graph.comparison import compare as compare
    from dagscope.graph.knowledge import Knowledge as Knowledge
    from dagscope.graph.result import Result as Result
    from dagscope.learning import learn as learn

# Each name is imported on first use: numba and scikit-learn take a second to load.
_HOMES = {
    "CSCS": "cholesky.estimators:CSCS",
    "CSCSCV": "cholesky.estimators:CSCSCV",
    "Dataset": "data.dataset:Dataset",
    "InputError": "errors:InputError",
    "Knowledge": "graph.knowledge:Knowledge",
    "Result": "graph.result:Result",
    "compare": "graph.comparison:compare",
    "cscs_path": "cholesky.path:cscs_path",
    "examples": "examples:",
    "learn": "learning:learn",
    "read": "data.reader:read",
    "simulate": "data.simulation:simulate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dagscope' has no attribute {name!r}")
    return pkgutil.resolve_name(f"dagscope.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
