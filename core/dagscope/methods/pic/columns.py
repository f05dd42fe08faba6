"""What the columns themselves say of the evidence that they can give, before any graph is fitted."""

from dataclasses import replace

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.data.dataset import Dataset

#: A column is coarse if its commonest value in each domain takes this share of the rows.
_POINT_MASS = 0.05
#: Or this share, if that value is its least or greatest, and far commoner than any other.
_MASS_AT_A_LIMIT = 0.01
#: In standard deviations. One normal cell in 16,000 lies further out.
_FAR_OUT = 4.0
#: An echo of a far-out cell lies this far out at least, and need lie no further than this.
_ECHO = 2.0, 3.0
#: The typical distance from their medians at which a row's other cells are not calm, give or take chance.
_SPIKE_ROW = 1.5
_UNSURE_ROWS = 30
#: Past this share of a column's cells, far-out values are its nature and no accident.
_MOST_GLITCHES = 0.02
#: Means or variances that scatter over the domains by only these shares of what sampling gives were made so.
_TOO_STEADY_MEANS, _TOO_STEADY_VARIANCES = 1e-4, 0.01
#: Of the standard normal distribution.
_NINTH_DECILE = 1.2816


def coarse_columns(dataset: Dataset) -> Bools:
    """The columns with few values or a point mass: binary, ratings, small counts, floors and caps."""
    ends, inner = np.sum([_most_repeats(block) for block in dataset.blocks], axis=0) / dataset.sizes.sum()
    # A floor or a cap misleads sooner, since it sits in a tail.
    limited = (ends >= _MASS_AT_A_LIMIT) & (ends > 2 * inner)
    return (limited | (np.maximum(ends, inner) >= _POINT_MASS)) & ~designed_columns(dataset)


def _most_repeats(block: Floats) -> tuple[Ints, Ints]:
    """How often each column repeats the commoner of its two extremes, and its commonest other value."""
    ordered, place = np.sort(block, axis=0), np.arange(len(block))[:, None]
    begins = np.diff(ordered, axis=0, prepend=np.nan) != 0
    repeats = place - np.maximum.accumulate(np.where(begins, place, 0))
    extreme = (ordered == ordered[0]) | (ordered == ordered[-1])
    return repeats.max(axis=0, where=extreme, initial=0), repeats.max(axis=0, where=~extreme, initial=0)


def designed_columns(dataset: Dataset) -> Bools:
    """The columns that are the same series in every domain, as a stimulus is."""
    first, shortest = dataset.blocks[0], dataset.sizes.min()
    same = np.full(len(dataset.variables), len(dataset.blocks) > 1)
    for block in dataset.blocks[1:]:
        same &= (block[:shortest] == first[:shortest]).all(axis=0)
    return same


def earlier_preparation(dataset: Dataset) -> tuple[bool, bool]:
    """Whether any variable was centred in each domain beforehand, and whether any was scaled.

    Such a variable seems never to change, and would pass for the cause of its neighbours. It gives itself
    away by agreeing across the domains far better than sampling allows.
    """
    sizes, logs = dataset.sizes, np.log(dataset.variances)
    if len(sizes) < 2:
        return False, False
    centred = (dataset.means**2 * sizes[:, None] < _TOO_STEADY_MEANS * dataset.variances).all(axis=0)
    # A stimulus really does never change.
    centred &= ~designed_columns(dataset)
    scatter = sizes @ (logs - np.average(logs, axis=0, weights=sizes)) ** 2 / (2 * (len(sizes) - 1))
    steadiest = min(scatter.mean(), scatter[centred].min(initial=1))
    return bool(centred.any()), bool(steadiest < _TOO_STEADY_VARIANCES)


def without_glitches(dataset: Dataset, coarse: Bools) -> tuple[Dataset, Ints]:
    """The data with each glitch set to its domain's median, and their number in each column.

    A glitch is far out while the column's closest companion is not. A real event would show in both.
    """
    medians, marks = zip(*(_lone_extremes(block, coarse) for block in dataset.blocks), strict=True)
    counts = np.sum([marked.sum(axis=0) for marked in marks], axis=0)
    counts[counts > _MOST_GLITCHES * dataset.sizes.sum()] = 0
    blocks = tuple(
        np.where(marked & (counts > 0), median, block) if marked.any() else block
        for block, marked, median in zip(dataset.blocks, marks, medians, strict=True)
    )
    return (replace(dataset, blocks=blocks) if counts.any() else dataset), counts


def _lone_extremes(block: Floats, coarse: Bools) -> tuple[Floats, Bools]:
    """Each column's median, and the cells that are far from it with no echo in its companion."""
    low, median, high = np.quantile(block, [0.1, 0.5, 0.9], axis=0)
    # Each side has its own scale, or a skewed column's long tail would be far out.
    scale = np.where(block > median, high - median, median - low) / _NINTH_DECILE
    z = (block - median) / np.where(scale > 0, scale, np.inf)
    # A short domain's deciles are unsure, which widens the range that is normal much as Student's t does.
    marked = (np.abs(z) > _FAR_OUT * (1 + _UNSURE_ROWS / len(block))) & ~coarse
    columns, tame = np.flatnonzero(marked.any(axis=0)), np.clip(z, -_FAR_OUT, _FAR_OUT)
    # Where the rest of the row is far out too, that is a spike, and the whole row may have to go.
    rest = ((tame**2).sum(axis=1) - _FAR_OUT**2) / max(block.shape[1] - 1, 1)
    marked &= rest[:, None] < _SPIKE_ROW**2 * (1 + 2 * np.sqrt(2 / block.shape[1]))
    rows, squares = np.arange(len(columns)), np.maximum((tame**2).sum(axis=0), 1e-100)
    products = tame[:, columns].T @ tame
    products[rows, columns] = 0.0
    companions = (products**2 / squares).argmax(axis=1)
    expected = z[:, columns] * products[rows, companions] / squares[columns]
    # An echo is nearer to what the cell would predict than to the median, but a curve may mute it.
    marked[:, columns] &= z[:, companions] * np.sign(expected) < np.clip(np.abs(expected) / 2, *_ECHO)
    return median, marked
