"""The methods' options, declared once for the library, the command line and the sidebar.

This file imports nothing heavy, so that ``dagscope --help`` can read it.
"""

from dataclasses import dataclass, field, fields
from typing import Any

from dagscope.base.errors import InputError

MOST_LAGS = 24


@dataclass(frozen=True)
class Option:
    """``choices`` maps each allowed value to its label. All have the type of ``default``."""

    label: str
    help: str
    choices: dict[Any, str]
    default: Any

    def checked(self, name: str, value: Any) -> Any:
        """The choice that ``value`` stands for. A number may come as text, as it does from a flag."""
        for choice in self.choices:
            if value == choice or value == str(choice):
                return choice
        raise InputError(f"{name} cannot be {value!r}. Choose from {', '.join(map(repr, self.choices))}.")


def _option(label: str, summary: str, choices: dict[Any, str]) -> Any:
    """The first choice is the default."""
    return field(default=next(iter(choices)), metadata={"label": label, "help": summary, "choices": choices})


@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    """Each method names, in ``catalogue.py``, those that it takes besides ``REPLICATION_OPTIONS``."""

    lags: int = _option(
        "Lags",
        "Also find edges from up to this many rows earlier. The rows must be evenly spaced in time.",
        {0: "None", **{lag: str(lag) for lag in range(1, MOST_LAGS + 1)}},
    )
    selection: str = _option(
        "Choose λ by",
        "How λ is chosen when you do not set it. Extended BIC draws the fewest false edges.",
        {"ebic": "Extended BIC", "cv": "5-fold cross-validation", "bic": "BIC"},
    )
    solver: str = _option(
        "Solver",
        "Both give the same graph. The exact path is much faster.",
        {"path": "Exact path", "descent": "Coordinate descent"},
    )
    search: str = _option(
        "Search",
        "Exhaustive search tries every order, so it is for small graphs only.",
        {"greedy": "Greedy", "exhaustive": "Exhaustive"},
    )
    peel: str = _option(
        "Peel",
        "The end of the order that the greedy search settles first.",
        {"sinks": "Effects first", "sources": "Causes first"},
    )
    start: str = _option(
        "Start from",
        "Learn a partly directed graph first, and direct only what it leaves open.",
        {"none": "Nothing", "pc": "PC", "ges": "GES"},
    )
    boundaries: str = _option(
        "Compare boundaries by",
        "The second-order test also compares spreads near each boundary.",
        {"first": "First order (means)", "second": "Second order (means and spreads)"},
    )
    edge_rule: str = _option(
        "Edges from",
        "How the order becomes edges. Under the paper's rule, λ is the threshold on |weight|.",
        {"cscs": "CSCS, with a vote", "threshold": "The paper's threshold"},
    )
    vote: int = _option(
        "Keep an edge found in",
        "With several people, sessions or other domains, the percentage of them that must have an edge.",
        {80: "Over 80%", 60: "Over 60%"},
    )
    arrows: str = _option(
        "Arrows",
        "Whether an arrow must come back in half-samples of the data. By default, PIC's must.",
        {"auto": "The method's default", "replicated": "Only those that replicate", "all": "All, unchecked"},
    )
    halves: int = _option(
        "Half-samples",
        "In how many half-samples the arrows are checked.",
        {12: "12", 24: "24", 50: "50", 100: "100"},
    )
    split: str = _option(
        "Split",
        "What the half-samples halve. By default, whole people or recordings where there are enough.",
        {"auto": "Whichever suits the data", "domains": "Whole recordings", "rows": "Each recording's rows"},
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.checked(name, getattr(self, name)))

    def changed_options(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = {name: getattr(self, name) for name in OPTIONS}
        return {name: value for name, value in values.items() if value != OPTIONS[name].default}


OPTIONS = {one.name: Option(**one.metadata, default=one.default) for one in fields(MethodOptions)}
#: The options that every method takes.
REPLICATION_OPTIONS = ("arrows", "halves", "split")
