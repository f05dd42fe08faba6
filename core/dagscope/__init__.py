"""Causal graphs from data recorded in several domains, and forecasts from them."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dagscope import examples as examples
    from dagscope.analysis import Analysis as Analysis
    from dagscope.cholesky.estimators import CSCS as CSCS
    from dagscope.cholesky.estimators import CSCSCV as CSCSCV
    from dagscope.cholesky.path import cscs_path as cscs_path
    from dagscope.data.dataset import Dataset as Dataset
    from dagscope.data.reader import read as read
    from dagscope.data.simulation import simulate as simulate
    from dagscope.errors import InputError as InputError
    from dagscope.forecast.backtesting import backtest as backtest
    from dagscope.forecast.today import forecast_today as forecast_today
    from dagscope.graph.changes import mechanism_changes as mechanism_changes
    from dagscope.graph.comparison import compare as compare
    from dagscope.graph.files import read_knowledge as read_knowledge
    from dagscope.graph.files import read_reference as read_reference
    from dagscope.graph.knowledge import Knowledge as Knowledge
    from dagscope.graph.result import Result as Result
    from dagscope.graph.stability import stability as stability
    from dagscope.learning import learn as learn
    from dagscope.order.pair import compare_directions as compare_directions
    from dagscope.publish.formats import export as export
    from dagscope.publish.saved import load_analysis as load_analysis
    from dagscope.settings import Settings as Settings

# Each name is imported on first use: numba and scikit-learn take a second to load.
_HOMES = {
    "Analysis": "analysis:Analysis",
    "CSCS": "cholesky.estimators:CSCS",
    "CSCSCV": "cholesky.estimators:CSCSCV",
    "Dataset": "data.dataset:Dataset",
    "InputError": "errors:InputError",
    "Knowledge": "graph.knowledge:Knowledge",
    "Result": "graph.result:Result",
    "Settings": "settings:Settings",
    "backtest": "forecast.backtesting:backtest",
    "compare": "graph.comparison:compare",
    "compare_directions": "order.pair:compare_directions",
    "cscs_path": "cholesky.path:cscs_path",
    "examples": "examples:",
    "export": "publish.formats:export",
    "forecast_today": "forecast.today:forecast_today",
    "learn": "learning:learn",
    "load_analysis": "publish.saved:load_analysis",
    "mechanism_changes": "graph.changes:mechanism_changes",
    "read": "data.reader:read",
    "read_knowledge": "graph.files:read_knowledge",
    "read_reference": "graph.files:read_reference",
    "simulate": "data.simulation:simulate",
    "stability": "graph.stability:stability",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dagscope' has no attribute {name!r}")
    return pkgutil.resolve_name(f"dagscope.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
