"""Where a table starts among a file's first rows, and which row names its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from statistics import mode

import numpy as np

from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.base.wording import counted
from dagscope.reading import vocabulary
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.answers import is_answer
from dagscope.reading.parsing.cells import kind, readings

Row = list[str]

#: The rows that are looked at. The table must have begun by their second half.
HEAD_ROWS = 60
#: The last of those rows show what the data is like. Its first and last columns tell as much as thousands.
SAMPLE_ROWS, FIRST_COLUMNS, LAST_COLUMNS = 8, 16, 8
#: Whole numbers are names where this share of the cells below them are fractions.
FRACTIONAL = 0.8
#: So are this many numbers, such as wavelengths, whose steps differ by no more than this share.
FEWEST_REGULAR, UNEVENNESS = 4, 0.02
QUOTED_CELLS, QUOTED_CHARACTERS = 8, 40
_UNITS = re.compile(r"|[\[(].*[\])]|[mkµn]?(?:s|v|m|g|l|hz)|sec|min|%|°?c|a\.?u\.?|counts?|calls|-", re.I)
_INTEGER = re.compile(r"\d+")


class NoNumbers(DataError):
    """Whatever this file or sheet is, it is not a table of numbers."""


class NotObservations(DataError):
    def __init__(self, source: str, *remedies: Remedy) -> None:
        super().__init__(
            f"{source} is a covariance or correlation matrix. The methods need the rows that it was "
            "computed from: one for each observation.",
            *remedies,
        )


@dataclass(frozen=True)
class Layout:
    #: None where the first row is data already. As long as a row of data.
    header: Row | None
    #: The first row of data, as a position among the rows given.
    start: int
    width: int
    #: A size line stood above rows that each begin with a label: each row is a variable.
    labelled_rows: bool = False
    #: Of the columns at the table's edges, those that hold words or dates.
    worded: tuple[int, ...] = ()

    @property
    def named(self) -> int:
        """How many columns the header reaches over."""
        return _filled_length(self.header or [])


def sample_of(rows: Sequence) -> Sequence:
    """Rows that are far enough down to be data."""
    last = rows[max(len(rows) // 2, len(rows) - SAMPLE_ROWS) :]
    return [row for row in last if not row[0].startswith("#")] or last


def find_layout(rows: Sequence[Row], source: str, options: ReadOptions, log: Log) -> Layout:
    """``rows`` are the first rows that are not blank."""
    sample = sample_of(rows)
    width = max(map(len, sample), default=0)
    kinds = _column_kinds(sample, width)
    valued = {j: found for j, found in kinds.items() if found != "text"}
    solid = next((i for i in range(len(rows)) if _is_data(rows[i], valued)), None)
    if solid is None:
        raise NoNumbers(f"{source} has no rows of numbers." if rows else f"{source} is empty.")
    if options.skip_rows is not None:
        at = 0 if solid else None
    else:
        solid += _is_size_line(rows[solid], rows[solid + 1 : solid + 2], width)
        at = _worded_header(rows, solid, kinds, valued)
    is_open = at is None and options.skip_rows is None and not (options.header or options.transpose)
    if is_open and (places := _rows_of_places(rows, solid, sample)):
        log.add(
            f"The first {places} rows of numbers are whole, unlike the rest, as voxels' coordinates are. "
            "They were set aside.",
            Remedy("read them as data", skip_rows=0),
            source=source,
        )
        return Layout(None, solid + places, width)
    if options.header is False:
        solid, at = solid if at is None or rows[at][0].startswith("#") else at, None
    elif at is None and (options.header or _is_numeric_header(rows[solid], sample, kinds)):
        at, solid = solid, solid + 1
        if options.header is None and not any(kind(cell) == "text" for cell in rows[at][:1]):
            log.add(
                f"The first row ({_quoted(rows[at])}) was read as names, though it could be data.",
                Remedy("read it as data", header=False),
                source=source,
            )

    # Rows with gaps may come before the first solid one.
    start = solid
    while start > (0 if at is None else at + 1) and _is_gappy_data(
        rows[start - 1], width, valued, at is None
    ):
        start -= 1
    above = [rows[i] for i in range(start) if i != at]
    sized = at is None and bool(above) and _is_size_line(above[-1], rows[start : start + 1], width)
    if sized:
        log.add("The first line gives the table's size, and is not data.", source=source, rank=Rank.DETAIL)
    elif above:
        log.add(
            f"Skipped {counted(len(above), 'line')} above the data, as title, comment or units "
            f"({_quoted(above[0])}).",
            Remedy("say where the table starts", skip_rows=...),
            source=source,
            rank=Rank.DETAIL,
        )
    if start >= len(rows):
        raise NoNumbers(f"{source} has a header but no rows of numbers.")
    width = max(width, len(rows[start]))
    worded = tuple(j for j, found in kinds.items() if found != "number")
    if at is None:
        if options.header is None and not sized:
            log.add(
                "There is no header: the first row was read as data, and the columns are called X1, X2, …",
                Remedy("read the first row as names", header=True),
                source=source,
            )
        return Layout(None, start, width, sized and kinds.get(0) == "text", worded)
    header = _fitted_header(rows[at], sample, width, kinds, source)
    if start == at + 2:
        header = _with_items(header, rows[at + 1])
    if rows[at][0].strip() == "#" != header[0] and options.header is None:
        remedy = Remedy("take it for a comment", header=False)
        log.add(f"The line {_quoted(rows[at])} was read as the columns' names.", remedy, source=source)
    return Layout(header, start, len(header), worded=worded)


def _looked_at(width: int) -> Sequence[int]:
    return (*range(min(width, FIRST_COLUMNS)), *range(max(FIRST_COLUMNS, width - LAST_COLUMNS), width))


def _column_kinds(sample: Sequence[Row], width: int) -> dict[int, str]:
    """The commonest kind of cell in each column that is not empty."""
    kinds = {}
    for j in _looked_at(width):
        found = [_kind_in(row[j], "answer") for row in sample if j < len(row)]
        if filled := [one for one in found if one != "missing"]:
            kinds[j] = max(("number", "stamp", "text", "answer"), key=filled.count)
    return kinds


def _kind_in(cell: str, column_kind: str) -> str:
    """“Y”, “no” and “often” are values in a column of such answers. Anywhere else they may be names."""
    return "answer" if column_kind == "answer" and is_answer(cell) else kind(cell)


def _found_and_wanted(row: Row, kinds: dict[int, str]) -> list[tuple[str, str]]:
    """Each cell's kind, beside that of its column."""
    return [(_kind_in(row[j], wanted), wanted) for j, wanted in kinds.items() if j < len(row)]


def _is_data(row: Row, valued: dict[int, str]) -> bool:
    found = _found_and_wanted(row, valued)
    matches = sum(one == wanted for one, wanted in found)
    clashes = sum(one not in (wanted, "missing") for one, wanted in found)
    return 2 * matches > len(valued) and not (clashes and row[0].lstrip().startswith("#"))


def _is_gappy_data(row: Row, width: int, valued: dict[int, str], headerless: bool) -> bool:
    if row[0].lstrip().startswith("#") and kind(row[0]) != "missing":
        return False
    found = _found_and_wanted(row, valued)
    if headerless:
        return len(row) >= width and all(one in (wanted, "missing") for one, wanted in found)
    return any(one == wanted for one, wanted in found) or all(one == "missing" for one, _ in found)


def _is_size_line(row: Row, below: Sequence[Row], width: int) -> bool:
    """Such as ``13 420``, above rows of 420 numbers."""
    sizes = [cell.strip() for cell in row if cell.strip()]
    return (
        len(sizes) == 2 < width
        and all(map(_INTEGER.fullmatch, sizes))
        and any({len(next_row), len(next_row) - 1} & set(map(int, sizes)) for next_row in below)
    )


def _rows_of_places(rows: Sequence[Row], start: int, sample: Sequence[Row]) -> int:
    """The rows of integers above a table of fractions, if several. ``fslmeants --showall`` writes three."""
    # Zeros are a censored volume, and a single row may be a header.
    whole = takewhile(
        lambda row: all(map(_INTEGER.fullmatch, row)) and any(map(float, row)), islice(rows, start, None)
    )
    if (count := len(list(whole))) < 2:
        return 0
    below = [_numbers(row, list(_looked_at(len(row)))) for row in sample]
    return count if np.mean(np.concatenate(below) % 1 > 0) > FRACTIONAL else 0


def _worded_header(
    rows: Sequence[Row], solid: int, kinds: dict[int, str], valued: dict[int, str]
) -> int | None:
    """Of the rows above the data, the one with the most names. Titles, groups and units have fewer."""
    # Qualtrics writes the names, the questions, and then its own keys.
    if solid >= 3 and rows[2][0].startswith('{"ImportId"'):
        return 0
    # SurveyMonkey writes the questions, and then their items.
    if solid >= 2 and rows[0][0] == "Respondent ID" and not rows[1][0]:
        return 0
    width = len(rows[solid])
    scores: dict[int, tuple[bool, int, int]] = {}
    for i in range(solid):
        row = rows[i]
        comment = row[0].lstrip().startswith("#")
        cells = row[1:] if row[0].strip() == "#" and len(row) > width else row
        if comment and (len(cells) != width or i < solid - 1 or re.search(r": |=|:$", " ".join(cells))):
            continue
        names = {j: row[j].strip() for j in _looked_at(len(row))}
        words = {name for j, name in names.items() if kind(name) in {"text", "stamp"} - {valued.get(j)}}
        cell_kinds = _found_and_wanted(row, kinds)
        # R and pandas leave the name above their row numbers blank.
        misfits = not row[0].strip() or any(one not in (wanted, "missing") for one, wanted in cell_kinds)
        filled = sum(bool(cell.strip()) for cell in row)
        is_title = filled == 1 < len(kinds) and row[0].strip()
        if misfits and words and not is_title and 2 * filled >= _filled_length(rows[solid]):
            is_units = all(map(_UNITS.fullmatch, names.values()))
            scores[i] = (not is_units or not scores, len(words), i)
    return max(scores, key=scores.__getitem__, default=None)


def _is_mixed_header(row: Row, kinds: dict[int, str]) -> bool:
    """Names among whole numbers, as in ``subject, 17, 53, 18``, or a name above the dates."""
    cells = {j: row[j].strip() for j in kinds if j < len(row)}
    if any(kinds[j] == "stamp" and cell in vocabulary.DATE for j, cell in cells.items()):
        return True
    numbers = [cell for cell in cells.values() if kind(cell) == "number"]
    names = [
        cell
        for j, cell in cells.items()
        if _kind_in(cell, kinds[j]) == "text" and (kinds[j] != "text" or cell in vocabulary.KEY)
    ]
    return bool(names) and len(set(numbers)) == len(numbers) and all(map(_INTEGER.fullmatch, numbers))


def _is_numeric_header(row: Row, sample: Sequence[Row], kinds: dict[int, str]) -> bool:
    """Atlas numbers, minutes of the day and wavelengths are unlike the rows below them."""
    if _is_mixed_header(row, kinds):
        return True
    columns = [j for j, found in kinds.items() if found == "number" and j < len(row) and row[j].strip()]
    if columns and not row[0].strip() and 0 in kinds and columns[0] == 1:
        # pandas numbers its columns from 0, beside an index without a name.
        first = [row[j].strip() for j in columns if j < FIRST_COLUMNS]
        if first == [str(j) for j in range(len(first))]:
            return True
    columns = [j for j in columns if j < FIRST_COLUMNS]
    below = [other for other in sample if other is not row and columns and len(other) > columns[-1]]
    numbers, others = _numbers(row, columns), [_numbers(other, columns) for other in below]
    if len(columns) < 2 or not below or len(set(numbers)) < len(numbers) or not np.isfinite(numbers).all():
        return False
    whole = all(_INTEGER.fullmatch(row[j].strip()) for j in columns)
    if whole and np.mean(np.array(others) % 1 > 0) > FRACTIONAL:
        return True
    if any(_is_regular(other) for other in others):
        return False
    if whole and numbers[0] <= 1 and numbers == [numbers[0] + j for j in range(len(numbers))]:
        return len(numbers) > 2 or bool(np.any(np.array(others) % 1 > 0))
    as_minutes = [number // 100 * 60 + number % 100 for number in numbers]
    return len(numbers) >= FEWEST_REGULAR and (_is_regular(numbers) or (whole and _is_regular(as_minutes)))


def _numbers(row: Row, columns: list[int]) -> list[float]:
    return [next(iter(readings(row[j]).values()), np.nan) for j in columns]


def _is_regular(numbers: list[float]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return steps[0] != 0 and all(abs(step - steps[0]) <= UNEVENNESS * abs(steps[0]) for step in steps)


def _fitted_header(header: Row, sample: Sequence[Row], width: int, kinds: dict[int, str], source: str) -> Row:
    """The header, with one name for each cell of a row."""
    used = mode(_filled_length(row) for row in sample)
    if header[0].strip() == "#" and _filled_length(header) > used:
        header = header[1:]
    elif header[0].startswith("#") and not header[-1].startswith("#") and header[0].strip() != "#":
        header = [header[0][1:], *header[1:]]
    if len(header) == used - 1 and (kinds.get(0) != "number" or _are_row_numbers(sample)):
        header = ["", *header]  # R writes no name above its row names.
    if len(header) < used:
        raise DataError(
            f"In {source} the header ({_quoted(header)}) has {counted(len(header), 'name')}, but the rows "
            f"have {used:,} cells. A name may be missing, or the separator may also stand inside the cells.",
            Remedy("choose the separator", separator=...),
            Remedy("say where the table starts", skip_rows=...),
        )
    return header + [""] * (width - len(header))


def _with_items(header: Row, below: Row) -> Row:
    """A question may stand once over several columns, whose items are named below it."""
    names = list(header)
    for j in range(1, min(len(header), len(below))):
        if not header[j].strip() and not _UNITS.fullmatch(below[j].strip()):
            names[j - 1 : j + 1] = below[j - 1] or names[j - 1], below[j]
    return names


def _are_row_numbers(sample: Sequence[Row]) -> bool:
    firsts = [row[0].strip() for row in sample]
    return all(map(_INTEGER.fullmatch, firsts)) and len(set(firsts)) == len(firsts)


def _filled_length(row: Row) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j].strip()), 0)


def _quoted(row: Row) -> str:
    text = " ".join(" ".join(row[:QUOTED_CELLS]).split())
    is_cut = len(text) > QUOTED_CHARACTERS or len(row) > QUOTED_CELLS
    return f"“{text[:QUOTED_CHARACTERS]}{'…' if is_cut else ''}”"
