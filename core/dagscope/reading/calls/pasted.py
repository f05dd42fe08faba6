"""Counts that were typed or pasted: one row or one column, and nothing else."""

import re

import numpy as np

from dagscope.base.arrays import Floats
from dagscope.base.findings import DataError
from dagscope.reading.parsing.cells import MISSING

_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(?:\1\d{3})*")
_PLAIN = re.compile(r"-?\d+(?:[.,]\d+)?")
#: What may part the counts of one row, the surest first. A comma with no space after it may group digits.
_SEPARATORS = (r"\t", r";", r",(?=\s)", r" +", r",")


def pasted_counts(text: str) -> Floats | None:
    """The counts in order, with NaN for a blank, so that no later one shifts. None for any other text."""
    lines = text.rstrip().splitlines()
    if len(lines) > 1:
        # A column may have its name on top.
        is_named = lines[0].replace(" ", "").replace("_", "").isalpha() and not MISSING.fullmatch(lines[0])
        cells = lines[1:] if is_named else lines
    else:
        line = "".join(lines).strip(" ").rstrip(",")
        separator = next((mark for mark in _SEPARATORS if re.search(mark, line)), ",")
        cells = re.split(separator, line)
        if separator == "," and any(re.fullmatch(r"0\d\d", cell) for cell in cells):
            raise DataError(
                "The commas both part the counts and group their digits. Put a space after each count's "
                "comma, as in 986, 1,043, or give one count a line."
            )
    counts = [_count(cell.strip().strip('"')) for cell in cells]
    return None if None in counts or not counts else np.array(counts, dtype=float)


def _count(cell: str) -> float | None:
    if MISSING.fullmatch(cell):
        return np.nan
    if _GROUPED.fullmatch(cell):
        return float(re.sub(r"\D", "", cell))
    return float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else None
