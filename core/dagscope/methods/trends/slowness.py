"""How much of each series is slow: its share in the lowest polynomials of time."""

from collections.abc import Iterator

import numpy as np

from dagscope.base.arrays import Floats
from dagscope.data.dataset import Dataset

#: A trend is a polynomial of this degree at most, and of one degree for every so many rows.
_MOST_DEGREE, _ROWS_A_DEGREE = 3, 6


def timed_domains(dataset: Dataset) -> Iterator[tuple[int, int]]:
    """Each domain that is long enough to show a trend, with the degree of that trend."""
    for domain, rows in enumerate(dataset.sizes.tolist()):
        if rows >= _ROWS_A_DEGREE:
            yield domain, min(rows // _ROWS_A_DEGREE, _MOST_DEGREE)


def polynomials(dataset: Dataset, domain: int, degree: int) -> Floats:
    """Shape (rows, degree): orthonormal, with mean 0, from the straight line up."""
    numbers = dataset.numbers_of_rows(domain)
    time = 2 * (numbers - numbers[0]) / np.ptp(numbers) - 1
    return np.linalg.qr(np.polynomial.legendre.legvander(time, degree))[0][:, 1:]


def beyond_chance(explained: Floats, total: Floats, terms: int, freedom: int) -> Floats:
    """The share of ``total`` that so many terms explain, less what they would of noise: an adjusted R²."""
    chance = terms / freedom
    return (explained / np.maximum(total, 1e-20) - chance) / (1 - chance)
