"""What the homotopy is given, where it works, how far along a row it is, and what it writes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagscope.base.arrays import Floats, Ints
from dagscope.methods.cscs.coarse import Coarse

CSCS, SPARSE_CHOLESKY, SPARSE_DAG = range(3)
FREE, FORBIDDEN, REQUIRED = range(3)
# What became of a row at one λ.
CERTIFIED, UNCERTIFIED, COLLAPSED = range(3)


class Task(NamedTuple):
    """Rows ``first`` onwards of a ``Problem``. ``rules`` has a row for each of them, or none at all."""

    estimator: int
    lambdas: Floats
    first: int
    rules: NDArray[np.int8]
    weights: Floats
    scale: Floats
    source: Floats
    wide: bool
    coarse: Coarse


class Space(NamedTuple):
    """``segment.py`` describes the first four. ``sums`` serves the coarse surveys."""

    table: Floats
    factor: Floats
    work: Floats
    lists: Ints
    sums: NDArray[np.float32]


class Output(NamedTuple):
    """The entries of a row at each λ, then the next row's. ``counts`` and ``states`` have shape (rows, λ).

    ``states`` starts as COLLAPSED, and stays so once a row has no variance left.
    """

    values: Floats
    columns: NDArray[np.int32]
    counts: Ints
    states: NDArray[np.int8]


#: A record of the type ``WALK``, which kernels change in place.
Walk = Any
WALK = np.dtype(
    [
        ("k", np.int64),  # The row's variable.
        ("size", np.int64),  # Of the active set.
        ("count", np.int64),  # Of the candidates.
        ("steps", np.int64),
        ("written", np.int64),  # Entries of the output.
        ("h", np.float64),  # At the last knot.
        ("drift", np.float64),  # The rounding gathered since the last polish. A survey does not undo it.
        ("survey_due", np.float64),  # The h at which the next one is.
        ("knot", np.float64),  # The next knot's h,
        ("leaving", np.int64),  # where the parent at this place leaves or, if it is -1,
        ("entering", np.int64),  # this candidate enters,
        ("rounding", np.float64),  # at the cost of this much rounding.
        ("noise", np.float64),  # A covariance below this lets no variable in.
        ("surveyed", np.bool_),  # Whether the variables that are no candidates have been checked.
        ("refined", np.bool_),  # Whether this segment has been polished for the λ at hand.
    ],
    align=True,
)
