"""What a cell holds: nothing, a number however it is spelled, a date or time, or text."""

import datetime
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.answers import YES_OR_NO
from dagscope.reading.table import Cells, Table, numbered

MISSING = re.compile(
    r"|[-–—.?*:]|--+|\.\.+|\.[a-z]|-?nan|nat|n/?a|n\.a\.?|<na>|null|none|missing"
    r"|#(n/a|div/0|value|ref|num|name|null)[!?]?",
    re.IGNORECASE,
)
_HALF = r" ?[ap]\.?m\.?"
_CLOCK = rf"(?:(?:[01]?\d|2[0-4])[:h][0-5]\d(?::\d\d(?:[.,]\d+)?)?(?:{_HALF})?|(?:0?[1-9]|1[0-2]){_HALF})"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_DATE = (
    rf"(?:{_WEEKDAY},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|\d\d?[-/ ]?{_MONTH}[-/ ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
)
ZONE = r" ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"
#: A time that names its zone so is by the local clock already.
_LOCAL_ZONE = r" (?:[ECMP][SD]T|[CEW]ES?T|[BIJ]ST|AE[SD]T|GMT[+-][\d:]+)"
#: The second half of an interval whose end has a date of its own.
DATED_END = rf"(?:/| ?[-–] ?| to ){_DATE}[T ].*"
STAMP = re.compile(
    rf"({_DATE})(?: \(?{_WEEKDAY}\)?)?"
    rf"(?:(?:[T:]|,? +)({_CLOCK}(?: [-–] {_CLOCK})?)(?:{ZONE}|{_LOCAL_ZONE})?(?:{DATED_END})?)?",
    re.IGNORECASE,
)
#: Stamps with the time first, or with points in it, and how to write each as a ``STAMP``.
RESPELLINGS = {
    re.compile(rf"({_CLOCK}(?:{ZONE}|{_LOCAL_ZONE})?),? ({_DATE})", re.IGNORECASE): r"\2 \1",
    re.compile(rf"({_DATE},? \d\d?)\.(\d\d)\.(\d\d)", re.IGNORECASE): r"\1:\2:\3",
    re.compile(rf"({_DATE},? \d\d?)\.(\d\d)", re.IGNORECASE): r"\1:\2",
}
#: A time of day, or an interval such as 07:00-07:10.
CLOCK = re.compile(rf"({_CLOCK})(?: ?(?:[-–]|to) ?({_CLOCK}))?", re.IGNORECASE)


def _grammar(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?|inf(?:inity)?)")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_SURELY_POINTED = re.compile(r"-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))", re.ASCII)
_UNIT = re.compile(r" ?[%$€£¥] ?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")


def readings(cell: str) -> dict[str, float]:
    """The number that a cell spells, under each decimal mark that it fits."""
    if _SURELY_POINTED.fullmatch(cell):
        return {".": float(cell)}
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    text = _UNIT.sub("", text).strip().lower()
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    return {
        mark: float(re.sub(rf"[^\w+\-{mark}]", "", text).replace(",", "."))
        for mark, grammar in _GRAMMARS.items()
        if grammar.fullmatch(text)
    }


@lru_cache(maxsize=1024)
def kind(cell: str) -> str:
    """'missing', 'number', 'stamp' or 'text'."""
    cell = cell.strip()
    if _GRAMMARS["."].fullmatch(cell):
        return "number"
    if MISSING.fullmatch(cell):
        return "missing"
    if STAMP.fullmatch(cell) or CLOCK.fullmatch(cell):
        return "stamp"
    return "number" if readings(cell) else "text"


def as_text(cell: Any) -> str:
    """A workbook's or a frame's cell, as it would be typed."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):
        return " ".join(map(as_text, cell))
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return "{:02}:{:02}:{:02}".format(*divmod(minutes, 60), seconds)
    try:
        return cell.decode() if isinstance(cell, bytes) else str(cell)
    except UnicodeError:
        raise DataError(f"The cell {cell[:40]!r} is not UTF-8 text. Decode it first.") from None


def as_name(cell: Any) -> str:
    """A cell as a column's or a domain's name, where a time goes without its zero seconds."""
    timed = isinstance(cell, datetime.timedelta | datetime.time | datetime.datetime)
    return as_text(cell).removesuffix(":00") if timed and not getattr(cell, "tzinfo", None) else as_text(cell)


def keeps_spelling(name: str, options: ReadOptions) -> bool:
    """Whether a column may give the domains, so that 007 must stay 007."""
    return name in vocabulary.LABEL or name == options.domain or (options.roles or {}).get(name) == "domain"


@dataclass
class _Spelled:
    """A column of numbers, some of them written as text. ``found`` reads each distinct text."""

    position: int
    rows: np.ndarray
    codes: np.ndarray
    texts: list[str]
    found: list[dict[str, float]]

    def marks(self) -> set[str]:
        """The decimal marks that some cell can only be read with."""
        return {mark for numbers in self.found if len(numbers) == 1 for mark in numbers}


def typed_table(
    frame: pd.DataFrame,
    names: list[str],
    source: str,
    options: ReadOptions,
    log: Log,
    first_line: int = 1,
    likely_mark: str | None = None,
) -> Table:
    """Sort a frame's columns into numbers and text. ``likely_mark`` settles cells such as 1,234."""
    kinds = np.array([dtype.kind for dtype in frame.dtypes.to_numpy()])
    if "c" in kinds:
        raise DataError(f"{source} holds complex numbers. Take their real part or magnitude first.")
    plain = np.isin(kinds, list("fiub"))
    if plain.all():
        values = np.array(frame.to_numpy(dtype=float, na_value=np.nan), order="C")
    else:
        values = np.full(frame.shape, np.nan)
        values[:, plain] = frame.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
    table = Table(source, names, values, numbered(len(frame), first_line))
    answers = [names[j] for j in np.flatnonzero(kinds == "b")]
    spelled, worded = [], set()
    for j in np.flatnonzero(~plain).tolist():
        name, column = names[j], frame.iloc[:, j]
        if (stamps := _plain_stamps(column)) is not None:
            table.texts[name] = stamps
            worded.add(name)
        elif _holds_numbers(column, keeps_spelling(name, options)):
            table.texts[name] = column.to_numpy(dtype=object, na_value=None, copy=True)
            spelled.append(_spelled(table.texts[name], j, values))
        else:
            codes, distinct = pd.factorize(column.map(as_text) if column.dtype == object else column)
            texts = [as_text(cell).strip() or None for cell in distinct.tolist()]
            if (numbers := _answers(texts)) is None:
                worded.add(name)
            else:
                values[:, j] = np.append(numbers, np.nan)[codes]
                texts = [None if np.isnan(one) else text for text, one in zip(texts, numbers, strict=True)]
                answers.append(name)
            table.texts[name] = np.array([*texts, None], dtype=object)[codes]
    if answers:
        text = f"Yes and no, or true and false, in {listing(answers)} were read as 1 and 0."
        log.add(text, source=source, rank=Rank.DETAIL)
    table.worded = frozenset(worded)
    _read_spelled(table, spelled, options, likely_mark, log)
    return table


def _plain_stamps(column: pd.Series) -> Cells | None:
    """Dates that leave nothing to decide: a frame's own, or ISO text, without a time zone."""
    if column.dtype.kind == "M":
        return None if getattr(column.dtype, "tz", None) else column.to_numpy()
    if column.dtype != "str" or column.empty or not _ISO_DATE.match(as_text(column.iloc[0])):
        return None
    try:
        return pa.array(column).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _answers(texts: list[str | None]) -> list[float] | None:
    """Yes as 1 and no as 0, if the column has both, and nothing else but missing cells."""
    numbers = []
    for text in texts:
        if (folded := (text or "").casefold()) not in YES_OR_NO and not MISSING.fullmatch(folded):
            return None
        numbers.append(YES_OR_NO.get(folded, math.nan))
    return numbers if {0, 1} <= set(numbers) else None


def _holds_numbers(column: pd.Series, may_be_labels: bool) -> bool:
    """Mostly numbers, unless they are labels such as 1, 2, 3b."""
    filled = column.dropna()
    if may_be_labels and 3 * len(labels := filled.drop_duplicates()) <= len(filled):
        return all(kind(as_text(label)) in ("number", "missing") for label in labels)
    kinds = [kind(as_text(cell)) for cell in filled.iloc[:: len(filled) // 50 + 1]]
    return kinds.count("number") >= kinds.count("text") + kinds.count("stamp")


def _spelled(cells: Cells, position: int, values: np.ndarray) -> _Spelled:
    """Put the cells that are numbers already into ``values``, and read the others."""
    ready = np.array([isinstance(cell, int | float | np.number) for cell in cells], dtype=bool)
    values[ready, position] = cells[ready]
    rows = np.flatnonzero(~ready & pd.notna(cells))
    codes, distinct = pd.factorize(np.array([as_text(cell).strip() for cell in cells[rows]], dtype=object))
    return _Spelled(position, rows, codes, list(distinct), [readings(text) for text in distinct])


def _read_spelled(
    table: Table, columns: list[_Spelled], options: ReadOptions, likely_mark: str | None, log: Log
) -> None:
    marks_in_file = set().union(*(column.marks() for column in columns))
    remarks: dict[str, list[str]] = {}
    for column in columns:
        name = table.columns[column.position]
        proven = next((marks for marks in (column.marks(), marks_in_file) if len(marks) == 1), set())
        mark = options.decimal or next(iter(proven), None)
        if mark is None:
            mark = _guess_mark(table, column, likely_mark, log)
        numbers = np.array([found.get(mark, next(iter(found.values()), math.nan)) for found in column.found])
        table.values[column.rows, column.position] = numbers[column.codes]

        if mark == "," and proven == {","}:
            log.add("Commas in numbers were read as decimal marks.", source=table.source, rank=Rank.DETAIL)
        if any(found and _UNIT.search(text) for text, found in zip(column.texts, column.found, strict=True)):
            remarks.setdefault("Percent and currency signs were taken off the numbers in", []).append(name)
        stray = np.isnan(numbers) & np.array(
            [not MISSING.fullmatch(text) for text in column.texts], dtype=bool
        )
        if stray.any():
            table.texts[name] = np.full(len(table.values), None)
            written = np.where(stray | ~np.isnan(numbers), np.array(column.texts, dtype=object), None)  # type: ignore[call-overload]
            table.texts[name][column.rows] = written[column.codes]
        elif not keeps_spelling(name, options):
            del table.texts[name]
        else:
            table.texts[name][np.isnan(table.values[:, column.position])] = None
    for remark, names in remarks.items():
        log.add(f"{remark} {listing(names)}.", source=table.source, rank=Rank.DETAIL)


def _guess_mark(table: Table, column: _Spelled, likely_mark: str | None, log: Log) -> str:
    """No cell shows the decimal mark. That matters only if some cell is like 1,234 or 1.234."""
    doubtful = [i for i, found in enumerate(column.found) if len(set(found.values())) > 1]
    if not doubtful:
        return "."
    cell, numbers = column.texts[doubtful[0]], column.found[doubtful[0]]
    remedies = {mark: Remedy(f"read it as {numbers[mark]:g}", decimal=mark) for mark in numbers}
    if likely_mark is None:
        line = table.lines[column.rows[np.argmax(column.codes == doubtful[0])]]
        raise DataError(
            f"In {table.source}, “{cell}” (column “{table.columns[column.position]}”, row {line}) may have "
            "a decimal mark or a thousands separator, and no other cell shows which.",
            *remedies.values(),
        )
    if likely_mark not in cell:
        other = "," if likely_mark == "." else "."
        log.add(
            f"“{other}” in numbers was read as a thousands separator.",
            Remedy("read it as the decimal mark", decimal=other),
            source=table.source,
        )
    return likely_mark
