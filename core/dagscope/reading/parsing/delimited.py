"""Delimited text: find the separator and the layout in the first lines, and let pandas parse the rest."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from statistics import mode
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as pa_csv

from dagscope.base import limits
from dagscope.base.arrays import Floats
from dagscope.base.findings import DataError, Rank, Remedy
from dagscope.reading.parsing.cells import MISSING, STAMP, keeps_spelling, kind, readings, typed_table
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.layout import HEAD_ROWS, Layout, NotObservations, Row, find_layout, sample_of
from dagscope.reading.parsing.rows import oriented
from dagscope.reading.parsing.text import SEPARATORS, opened_text
from dagscope.reading.table import Table, column_names, numbered, unnamed

_BLANK = re.compile(r'[\s,;|"]*')
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_FRACTION = re.compile(r"\s*-?\d*[.,]\d{3,}(?:[eE][+-]?\d+)?")
_DIGIT = re.compile(r"\d")
#: From this many columns on, Arrow reads plain numbers faster than pandas, which pays for each column.
WIDE = 50
#: Arrow also pays for each column, in each block that it reads.
BLOCK_BYTES = 2**26
#: A quote that stays open for more lines is a stray one. Words above a table take no more lines than this.
LINES_IN_A_CELL, LONGEST_PREAMBLE = 10, 5000
#: pandas' own list also has “None”, which may be an answer. Among numbers, ``MISSING`` finds it.
_SURELY_MISSING = (
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null"),
    *(sign + word for word in ("NaN", "nan", "1.#IND", "1.#QNAN") for sign in ("", "-")),
)
_LONGEST_LINE = 40 * limits.MAX_VARIABLES


@dataclass
class _Rows(Sequence):
    """Lines that are split into cells only when looked at, since most of them never are."""

    lines: list[str]
    separator: str
    split: dict[int, Row] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[i] for i in range(len(self))[at]]
        if at not in self.split:
            self.split[at] = _split(self.lines[at], self.separator)
        return self.split[at]


def read_delimited(data: bytes, source: str, context: Context) -> Table:
    try:
        with opened_text(data, source, context.options.encoding) as text:
            return _read(text, data, source, context)
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).split("error: ")[-1].strip()
        raise DataError(f"{source} is not a regular table: {cause}.") from None


def _read(text: TextIO, data: bytes, source: str, context: Context) -> Table:
    options, log = context.options, context.log
    head = _head(text, source, options.skip_rows or 0)
    lines = list(head.values())
    if _is_triangle(lines):
        raise NotObservations(source)
    separator = _named_separator(options.separator) if options.separator else _find_separator(lines)
    rows = _Rows(lines, separator)
    layout = find_layout(rows, source, options, log)
    longest = max(map(len, [rows[layout.start], *sample_of(rows)]))
    if separator == " " and len(rows) > 2 and layout.named > longest:
        raise DataError(
            f"In {source} the header has more names than the rows have cells. "
            "Put quotes around names that hold a space.",
            Remedy("say where the table starts", skip_rows=...),
        )
    if not (options.transpose or layout.labelled_rows):
        limits.require_within(layout.width, limits.MAX_VARIABLES, "columns", source)
    line_ends = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    context.allowance.take_cells(line_ends * layout.width, source)

    names = column_names(layout.header or list(map(unnamed, range(layout.width))), source, log)
    mark = options.decimal or _decimal_mark(rows, separator, data)
    skipped = list(head)[layout.start]
    # “Sub” over fractions is a region, and has no spelling to keep.
    last = sample_of(rows)[-1]
    labels = [
        j
        for j, name in enumerate(names)
        if keeps_spelling(name, options) and not _FRACTION.fullmatch("".join(last[j : j + 1]))
    ]
    form = f"{SEPARATORS.get(separator, repr(separator))}-separated text"
    # Skipping blanks slows pandas down, and only matters before a quote.
    dialect = {"sep": r"\s+" if separator == " " else separator, "skipinitialspace": b'"' in data}
    body = _below(text, skipped)
    if b"#" in data and data.count(b"#") > "".join(lines[: layout.start]).count("#"):
        body = _without_comments(body, layout, separator, source, context)
    start = body.tell()

    def parsed(columns: list[int] | None = None) -> pd.DataFrame:
        body.seek(start)
        return _parse(body, skipped, names, labels, source, mark=mark, usecols=columns, **dialect)

    values, worded = np.empty(0), sorted({*labels, *layout.worded})
    if mark == "." and separator != " " and len(names) >= WIDE:
        values = _plain_numbers(body, separator, len(names), worded)
    if values.shape != (line_ends + (not data.endswith(b"\n")) - skipped, len(names)):
        frame = parsed()
    elif worded:
        frame = pd.DataFrame(values, copy=False)
        frame[worded] = parsed(worded)
    else:
        table = Table(source, names, values, numbered(len(values), skipped + 1), form=form)
        return oriented(table, layout, options, log)
    if mark == "," != options.decimal:
        log.add("Commas in numbers were read as decimal marks.", source=source, rank=Rank.DETAIL)
    # Those who write 1,5 part their cells with semicolons.
    likely_mark = mark or ("." if separator != ";" and b"," not in data and _is_fixed_point(frame) else None)
    table = typed_table(frame, names, source, options, log, first_line=skipped + 1, likely_mark=likely_mark)
    usual = max(mode(map(len, sample_of(rows))), layout.named)
    for row, extra in np.argwhere(~np.isnan(table.values[:, usual:]))[:1]:
        raise _too_many_cells(source, table.lines[row], usual + extra + 1, usual)
    table.form = form
    # pandas makes the same of an empty line as of a row of n/a, which is an observation that is missing.
    blank = np.isnan(table.values[:, -1])
    if not table.worded and blank.any() and np.isnan(table.values[blank]).all(axis=1).any():
        body.seek(start)
        empty = [number for number, line in enumerate(body) if _BLANK.fullmatch(line)]
        blank = np.isin(np.arange(len(blank)), empty)
    return oriented(table, layout, options, log, blank)


def _is_triangle(lines: list[str]) -> bool:
    """Tetrad and LISREL write a covariance matrix as rows of one number, two numbers, and so on."""
    rows = (re.split(r"[\s,;]+", line.strip(" \t,;"), maxsplit=3) for line in lines[1:])
    numbers = dropwhile(lambda row: len(row) > 1 or kind(row[0]) != "number", rows)
    return list(map(len, islice(numbers, 3))) == [1, 2, 3]


def _plain_numbers(body: TextIO, separator: str, width: int, worded: list[int]) -> Floats:
    """Empty unless every cell is a number, but for the ``worded`` columns, which are left missing."""
    content, names = body.read().encode(), list(map(str, range(width)))
    numeric = sorted(set(range(width)).difference(worded))
    types = {names[j]: pa.float64() for j in numeric}
    try:
        table = pa_csv.read_csv(
            pa.BufferReader(content),
            pa_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            pa_csv.ParseOptions(delimiter=separator),
            pa_csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )
    except ValueError:
        return np.empty(0)
    columns = np.full((width, len(table)), np.nan)
    for j, column in zip(numeric, table.columns, strict=False):
        columns[j] = column.to_numpy()
    return np.ascontiguousarray(columns.T)


def _below(text: TextIO, lines: int) -> TextIO:
    text.seek(0)
    for _ in range(lines):
        text.readline()
    return text


def _without_comments(body: TextIO, layout: Layout, separator: str, source: str, context: Context) -> TextIO:
    """Comments become empty lines, so that the rows keep their numbers. #N/A and #17 can begin a row."""

    def emptied(line: re.Match[str]) -> str:
        cells = _split(line[0], separator)
        is_label = len(cells) == layout.width and cells[0].strip() != "#" and kind(cells[-1]) != "text"
        if is_label or MISSING.fullmatch(cells[0].strip()):
            return line[0]
        context.log.add("Lines that begin with # were read as comments.", source=source, rank=Rank.DETAIL)
        return ""

    return io.StringIO(_COMMENT.sub(emptied, body.read()))


def _head(text: TextIO, source: str, skip_rows: int) -> dict[int, str]:
    """The first rows that are not blank, each under the number of lines above it."""
    head: dict[int, str] = {}
    number = rows = 0
    while rows < HEAD_ROWS and (line := text.readline(_LONGEST_LINE)):
        if "\0\0" in line or line.count("\0") > len(line) / 4:
            raise UnicodeError
        limits.require_within(len(line), _LONGEST_LINE - 1, "or more characters in a line", source)
        first, number = number, number + 1
        # A cell in quotes may run over several lines.
        while (
            line.count('"') % 2 and re.search(r'(^|[,;\t])"[^"]*$', line) and number - first < LINES_IN_A_CELL
        ):
            line, number = line + text.readline(_LONGEST_LINE), number + 1
        if first >= skip_rows and not _BLANK.fullmatch(line):
            head[first] = line.rstrip("\n")
            rows += not line.startswith("#") and (
                number > LONGEST_PREAMBLE or _DIGIT.search(line) is not None
            )
    return head


def _split(line: str, separator: str) -> Row:
    if separator == " ":
        if '"' not in line:
            return line.split()
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _named_separator(name: str) -> str:
    separator = {label: mark for mark, label in SEPARATORS.items()}.get(name, name.replace("\\t", "\t"))
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise DataError(f"The separator must be one character, or one of {', '.join(SEPARATORS.values())}.")
    return separator


def _find_separator(lines: list[str]) -> str:
    """The mark that leaves the largest share of numbers and dates."""
    sample = [line[:200] for line in sample_of(lines)]

    def share(separator: str) -> float:
        cells = [cell for line in sample for cell in _split(line, separator)[:12]]
        kinds = [found for found in map(kind, cells) if found != "missing"]
        return 1 - kinds.count("text") / max(len(kinds), 1)

    present = [
        mark for mark in SEPARATORS if 2 * sum(mark in line.strip(" ") for line in sample) > len(sample)
    ]
    if len(present) < 2 and present != [" "]:
        return next(iter(present), ",")
    if all(STAMP.fullmatch(line.strip(' "')) for line in sample):
        return ","
    best = max((mark for mark in present if mark != " "), key=share, default=" ")
    if " " not in present or best in ";| ":
        return best
    if best == "\t":
        return " " if share(" ") == 1 > share("\t") and not any(":" in line for line in sample) else best
    # Commas may be decimal marks between spaces, but not if one stands beside anything but digits.
    commas = mode(line.count(",") for line in sample_of(lines))
    if any(line.count(",") == commas and re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        return ","
    return " " if share(" ") > share(",") else ","


def _decimal_mark(rows: Sequence[Row], separator: str, data: bytes) -> str | None:
    """The decimal mark, or None if only a look at every cell can tell."""
    if separator == ",":
        return "."
    sample = sample_of(rows)
    for cells in ([cell for row in sample for cell in row[:6] + row[-6:]], sample[-1]):
        marks = {mark for found in map(readings, cells) if len(found) == 1 for mark in found}
        if len(marks) == 1:
            return marks.pop()
    if b"," in data:
        return None
    # A point in every cell is a program's work, and no reason to look at each of them.
    cells_below = data.count(separator.encode()) + data.count(b"\n") - len(sample[-1])
    all_pointed = separator != ";" and data.count(b".") >= cells_below
    return "." if separator == " " or all_pointed or b"." not in data else None


def _is_fixed_point(frame: pd.DataFrame) -> bool:
    """Whether 1.234 stands only in columns where every cell has a point, as a program would write it."""
    pointed = frame.head(1000).map(lambda cell: "." in str(cell), na_action="ignore")
    return bool((pointed.nunique() <= 1).all())


def _parse(
    text: TextIO,
    skipped: int,
    names: list[str],
    labels: list[int],
    source: str,
    *,
    mark: str | None,
    **dialect: Any,
) -> pd.DataFrame:
    # The leading blank keeps pandas from taking a label such as NA for a missing cell.
    spelled = dict.fromkeys(labels, " {}".format)
    try:
        return pd.read_csv(
            text,
            header=None,
            names=range(len(names)),
            decimal=mark or ".",
            dtype=None if mark else {j: object for j in range(len(names)) if j not in spelled},
            converters=spelled or None,
            na_values=_SURELY_MISSING,
            keep_default_na=False,
            skip_blank_lines=False,
            low_memory=False,
            **dialect,
        )
    except pd.errors.ParserError as error:
        if ragged := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise _too_many_cells(source, int(ragged[2]) + skipped, int(ragged[3]), int(ragged[1])) from None
        raise


def _too_many_cells(source: str, line: int, cells: int, usual: int) -> DataError:
    return DataError(
        f"In {source}, line {line} has {cells} cells where the table has {usual}. "
        "A cell that holds the separator needs quotes around it."
    )
