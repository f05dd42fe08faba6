"""The plan: what each file and each column is for. The reader follows it, and the user can change it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

FILE_ROLES = {
    "data": "Rows to learn from, such as a scan",
    "confounds": "Motion and other nuisance signals of a scan",
    "participants": "A row for each person",
    "atlas": "A row for each region",
    "labels": "An image in which each voxel has its region's number",
    "ignored": "Not used",
}
COLUMN_ROLES = {
    "variable": "A node of the graph",
    "domain": "Names each row's domain",
    "label": "Puts rows into groups that are not the domains",
    "time": "Each row's date or time of day",
    "counter": "Numbers the rows, trials or prompts",
    "nuisance": "Regressed out of the variables",
    "names": "In a long table, names the variable that a row measures",
    "value": "In a long table, the measurement",
    "count": "The calls in an interval",
    "duration": "The time that a call takes to handle",
    "answered": "The calls that a mean duration is taken over",
    "queue": "Names each row's queue",
    "direction": "Says which calls went out, and so are not counted",
    "ignored": "Not used",
}
LAYOUTS = {
    "wide": "a row for each observation, and a column for each variable",
    "long": "a row for each value",
    "days": "a row for each day, and a column for each interval",
    "counts": "a row for each interval, with its count",
    "events": "a row for each call",
}
#: The reason for a role that an option gave.
CHOSEN = "your choice"


@dataclass(frozen=True)
class PlannedFile:
    """A file, or one sheet or matrix of a file. Its size and form are known only if it was opened."""

    source: str
    role: str
    reason: str = ""
    #: The BIDS entities in its name, such as ``{"sub": "01", "task": "rest", "suffix": "timeseries"}``.
    entities: Mapping[str, str] = field(default_factory=dict)
    #: The domain that it is, unless a column gives the domains.
    domain: str | None = None
    form: str = ""
    has_header: bool | None = None
    rows: int | None = None
    columns: int | None = None


@dataclass(frozen=True)
class PlannedColumn:
    name: str
    role: str
    reason: str = ""


@dataclass(frozen=True)
class Plan:
    layout: str = "wide"
    files: tuple[PlannedFile, ...] = ()
    columns: tuple[PlannedColumn, ...] = ()
    #: For each variable that has any, the numbers that stand for a missing value.
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    #: Whether a row of nothing but zeros is a censored volume, and so missing.
    censored: bool = False

    @classmethod
    def of_variables(
        cls, names: Iterable[str], layout: str = "wide", roles: Mapping[str, str] | None = None
    ) -> "Plan":
        """For clean data, where every column is a variable unless ``roles`` says otherwise."""
        chosen = {name: (role, CHOSEN) for name, role in (roles or {}).items()}
        return cls(
            layout, columns=tuple(PlannedColumn(name, *chosen.get(name, ("variable",))) for name in names)
        )

    def named(self, *roles: str) -> list[str]:
        """The columns that have any of these roles, in the files' order."""
        return [column.name for column in self.columns if column.role in roles]

    def files_of(self, role: str) -> list[PlannedFile]:
        return [file for file in self.files if file.role == role]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
