"""The data as the score reads it: checked, free of units, and with the variables in an order of its own."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from dagscope.base.arrays import Floats, Ints
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Remedy
from dagscope.base.limits import require_within
from dagscope.base.wording import listing
from dagscope.data.checks import directions, require_distinct
from dagscope.data.dataset import Dataset, positions
from dagscope.methods.replication.halves import Half
from dagscope.stats.autocorrelation import effective_sizes

MOST_VARIABLES = 1_000
#: Domains x variables², at 8 bytes each.
MOST_COVARIANCES = 100_000_000
MOST_PARENTS = 30
FEWEST_ROWS = 6
#: A regression keeps a row for the mean and two for the residuals.
_SPARE_ROWS = 3
#: Short domains are strays if together they hold less than this share of the rows.
_STRAY_SHARE = 0.05


@dataclass(frozen=True)
class Moments:
    """Variable v here is ``names[v]``, scaled to a pooled variance of 1 by ``scales[v]``."""

    #: The data that they come from. A half-sample's moments keep the whole's.
    dataset: Dataset
    names: list[str]
    scales: Floats
    #: Each domain's effective number of rows.
    sizes: Floats
    #: Shape (variables, domains, variables).
    covariances: Floats
    #: Shape (variables, domains), about the mean of all domains.
    means: Floats
    #: Shape (variables, rows), centred in each domain. Domain e begins at row ``starts[e]``.
    columns: Floats
    starts: Ints
    most_parents: int
    #: Shape (causes, variables, domains): the total effects of hidden causes that were held fixed.
    loadings: Floats


def require_within_limits(dataset: Dataset) -> None:
    width, sizes = len(dataset.variables), dataset.sizes
    require_within(width, MOST_VARIABLES, "variables", "This is too wide for PIC, though not for CSCS")
    require_within(len(sizes) * width**2, MOST_COVARIANCES, "covariances", "This is too much for PIC")


def usable(dataset: Dataset) -> tuple[Dataset, list[str]]:
    """The domains that PIC can fit, and a note on any that it leaves out. Refuses what it cannot fit."""
    width, sizes = len(dataset.variables), dataset.sizes
    require_within_limits(dataset)
    if sizes.max() < FEWEST_ROWS:
        pooling = [Remedy("pool all rows", domain="none")] if len(sizes) > 1 else []
        nouns = dataset.nouns
        needed = f"{nouns.row.counted(FEWEST_ROWS)} for {nouns.domain.indefinite}"
        raise DataError(f"PIC needs {needed}, and the longest has {sizes.max()}.", *pooling)
    # The shortest domain limits every variable's parents, which a few stray rows should not do.
    rows_up_to = np.array([sizes[sizes <= size].sum() for size in sizes])
    stray = (sizes < min(width - 1, MOST_PARENTS) + _SPARE_ROWS) & (rows_up_to < _STRAY_SHARE * sizes.sum())
    short = [name for name, out in zip(dataset.domains, stray | (sizes < FEWEST_ROWS), strict=True) if out]
    if short:
        dataset = dataset.select(domains=[name for name in dataset.domains if name not in short])
    require_distinct(dataset, "PIC")
    return dataset, [f"PIC left out {listing(short)}: too few rows."] if short else []


def moments_of(dataset: Dataset, names: list[str] | None = None) -> Moments:
    """With the variables in the order of ``names``, or else in one that the data alone decides."""
    width, scales = len(dataset.variables), dataset.pooled_deviation
    starts = np.concatenate([[0], np.cumsum(dataset.sizes)])
    columns = np.empty((width, starts[-1]))
    for block, mean, start in zip(dataset.blocks, dataset.means, starts, strict=False):
        columns[:, start : start + len(block)] = ((block - mean) / scales).T
    covariances = dataset.covariances / np.outer(scales, scales)
    # Sorted by a statistic that has no units, the variables meet the search alike however the table has them.
    typical = np.abs(columns).mean(axis=1) + np.abs(covariances).mean(axis=(0, 1))
    order = np.lexsort((np.array(dataset.variables), typical.round(9)))
    if names is not None:
        order = np.array(positions(names, dataset.variables))
    covariances = np.ascontiguousarray(covariances[:, order[:, None], order].transpose(1, 0, 2))
    _add_trace_of_noise(covariances)
    centre = np.average(dataset.means, axis=0, weights=dataset.sizes[:, None] / dataset.variances)
    return Moments(
        dataset=dataset,
        names=[dataset.variables[j] for j in order],
        scales=scales[order],
        sizes=effective_sizes(dataset),
        covariances=covariances,
        means=np.ascontiguousarray(((dataset.means - centre) / scales).T[order]),
        columns=columns[order],
        starts=starts,
        most_parents=_most_parents(dataset),
        loadings=np.empty((0, width, len(dataset.domains))),
    )


def given_past(moments: Moments, lags: int) -> Moments:
    """For variables beside their lagged copies: rows are only as alike as what their own past leaves."""
    if not lags:
        return moments
    dataset, blocks = moments.dataset, []
    for block, mean in zip(dataset.blocks, dataset.means, strict=True):
        # Shape (variables, rows, lags + 1).
        series = (block - mean).reshape(len(block), lags + 1, -1).transpose(2, 0, 1)
        now, past = series[:, :, :1], series[:, :, 1:]
        blocks.append((now - past @ (np.linalg.pinv(past) @ now))[:, :, 0].T)
    names = dataset.variables[: blocks[0].shape[1]]
    news = Dataset(names, dataset.domains, tuple(blocks), row_numbers=dataset.row_numbers)
    return replace(moments, sizes=effective_sizes(news))


def part_of(moments: Moments, half: Half) -> tuple[Moments, Ints]:
    """A half-sample's moments, on the whole's scales, and the positions of the domains that it can use."""
    pieces = [moments.columns[:, moments.starts[e] : moments.starts[e + 1]] for e in half.domains]
    if half.rows is None:
        domains, covariances = half.domains, moments.covariances[:, half.domains]
        shifts = np.zeros((len(moments.names), len(domains)))
    else:
        pieces = [piece[:, kept] for piece, kept in zip(pieces, half.rows, strict=True)]
        # A rare value can be missing from one domain's half.
        fit = [piece.shape[1] >= FEWEST_ROWS and np.ptp(piece, axis=1).all() for piece in pieces]
        if not any(fit):
            nouns = moments.dataset.nouns
            raise InputError(
                f"PIC needs {nouns.row.counted(FEWEST_ROWS)} for {nouns.domain.indefinite}, "
                f"in which every {nouns.variable.one} varies."
            )
        domains, pieces = half.domains[fit], list(compress(pieces, fit))
        shifts = np.stack([piece.mean(axis=1) for piece in pieces], axis=1)
        pieces = [piece - piece.mean(axis=1, keepdims=True) for piece in pieces]
        covariances = np.stack([piece @ piece.T / piece.shape[1] for piece in pieces], axis=1)
        _add_trace_of_noise(covariances)
    rows = np.array([piece.shape[1] for piece in pieces])
    part = replace(
        moments,
        sizes=moments.sizes[domains] * rows / np.diff(moments.starts)[domains],
        covariances=np.ascontiguousarray(covariances),
        means=np.ascontiguousarray(moments.means[:, domains] + shifts),
        columns=np.ascontiguousarray(np.hstack(pieces)),
        starts=np.concatenate([[0], np.cumsum(rows)]),
        most_parents=int(min(moments.most_parents, rows.min() - _SPARE_ROWS)),
        loadings=np.ascontiguousarray(moments.loadings[:, :, domains]),
    )
    return part, domains


def _add_trace_of_noise(covariances: Floats) -> None:
    """It keeps rounding from making a variance negative."""
    diagonal = np.arange(len(covariances))
    covariances[diagonal, :, diagonal] *= 1 + 1e-12


def _most_parents(dataset: Dataset) -> int:
    """A filtered scan has fewer directions than rows, and a regression must leave some of them over."""
    width = len(dataset.variables)
    spanned = [count + 1 for count in directions(dataset) if count < width]
    room = min([dataset.sizes.min(), *spanned]) - _SPARE_ROWS
    return int(min(MOST_PARENTS, width - 1, max(room, 1)))
