"""Whether a data set's columns are evidently a sequence, as times of day and wavelengths are."""

import re

import numpy as np

from dagscope.data.checks import is_constant
from dagscope.data.dataset import Dataset
from dagscope.reading.parsing.cells import CLOCK, STAMP
from dagscope.reading.vocabulary import words

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
#: What may stand around the number in a name for a point in time or in a spectrum.
_AXES = re.compile(
    r"t|time|lag|hour|hr|h|min|minute|day|week|month|year|interval|slot|nm|cm|k?hz|ppm|wavelength"
)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
#: Fewer numbered columns than this are alike by chance too often.
FEWEST_NUMBERED = 12
#: In a sequence, nearly every column is more like its neighbour than like nearly all the distant ones.
NEARLY_ALL = 0.9
#: A stretch of this many columns and rows tells as much as the whole.
MOST_COLUMNS, MOST_ROWS = 400, 2_000


def is_sequence(dataset: Dataset) -> bool:
    """By their names, or for columns that are only numbered, by neighbours being alike."""
    names = dataset.variables
    if all(CLOCK.fullmatch(name) or STAMP.fullmatch(name) for name in names):
        return len(names) > 1
    if 2 < len(names) <= 12 and any(_follow(names, cycle) for cycle in (_MONTHS, _WEEKDAYS)):
        return True
    numbers = [_NUMBER.search(name) for name in names]
    stems = {words(_NUMBER.sub(" ", name)) for name in names}
    steps = np.diff([float(number[0]) for number in numbers if number])
    if len(stems) > 1 or not all(numbers) or len(names) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return _AXES.fullmatch(stems.pop()) is not None or (
        len(names) >= FEWEST_NUMBERED and _neighbours_agree(dataset)
    )


def _follow(names: tuple[str, ...], cycle: str) -> bool:
    """Whether the names, whole or shortened, are a stretch of the cycle, which may begin anywhere."""
    stretch = " ".join(rf"{re.escape(words(name))}\w*" for name in names)
    return min(map(len, names)) >= 3 and re.search(rf"\b{stretch}", f"{cycle} {cycle}") is not None


def _neighbours_agree(dataset: Dataset) -> bool:
    block = dataset.blocks[0][:MOST_ROWS, :MOST_COLUMNS]
    block = block[:, ~is_constant(block)]
    width = block.shape[1]
    if width < FEWEST_NUMBERED:
        return False
    correlations = np.asarray(np.corrcoef(block, rowvar=False))
    distant = np.abs(np.subtract.outer(np.arange(width), np.arange(width))) >= width / 4
    closer = (np.diag(correlations, 1)[:, None] > correlations[:-1]) & distant[:-1]
    return bool(closer.sum() > NEARLY_ALL * distant[:-1].sum())
