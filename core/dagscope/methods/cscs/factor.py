"""A factor of the active variables' correlations, which follows them as they come and go.

``factor`` is the lower-triangular W with ``WᵀW = G_AA⁻¹``. Unlike a triangular solve, a product with W
has no chain of dependent steps. Vectors are rows of the matrix ``work``, zero past their length.
"""

import math
from typing import Any

import numba

from dagscope.base.arrays import Floats
from dagscope.base.kernels import compiled
from dagscope.base.lanes import LANES, load, spread, spreads, store, total, totals

# These kernels allocate nothing, so they need no reference counts, which would cost each call of theirs.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
kernel = compiled(**_OPTIONS)
#: For functions that only kernels call. Leaving out their wrappers shortens the first compilation.
inner: Any = numba.njit(no_cpython_wrapper=True, **_OPTIONS)  # type: ignore[call-overload]
#: The same, where rounding does not matter: products and sums may fuse.
rough: Any = numba.njit(no_cpython_wrapper=True, fastmath={"contract"}, **_OPTIONS)  # type: ignore[call-overload]
#: As ``inner``, but inlined before typing, so that its tuples of arrays cost no copy or compilation.
phase: Any = numba.njit(no_cpython_wrapper=True, inline="always", **_OPTIONS)  # type: ignore[call-overload]


@phase
def products(matrix: Floats, first: int, vectors: Floats, given: int, length: int) -> Any:
    """The inner products of ``vectors[given]`` with the ``LANES`` rows of ``matrix`` from ``first`` on."""
    a = b = c = d = e = f = g = h = spread(0.0)
    for j in range(0, length, LANES):
        x = load(vectors, given, j)
        a, b = a + x * load(matrix, first, j), b + x * load(matrix, first + 1, j)
        c, d = c + x * load(matrix, first + 2, j), d + x * load(matrix, first + 3, j)
        e, f = e + x * load(matrix, first + 4, j), f + x * load(matrix, first + 5, j)
        g, h = g + x * load(matrix, first + 6, j), h + x * load(matrix, first + 7, j)
    return totals((a, b, c, d, e, f, g, h))


@inner
def solve(factor: Floats, size: int, vectors: Floats, given: int, work: Floats, into: int) -> float:
    """``work[into] = G_AA⁻¹ vectors[given]``, by eight rows of W at a time. Returns their inner product."""
    squares = spread(0.0)
    for first in range(0, size, LANES):
        whitened = products(factor, first, vectors, given, first + LANES)
        squares = squares + whitened * whitened
        store(work, into, first, spread(0.0))
        a, b, c, d, e, f, g, h = spreads(whitened)
        for j in range(0, first + LANES, LANES):
            upper = a * load(factor, first, j) + b * load(factor, first + 1, j)
            upper = upper + c * load(factor, first + 2, j) + d * load(factor, first + 3, j)
            lower = load(work, into, j) + e * load(factor, first + 4, j) + f * load(factor, first + 5, j)
            lower = lower + g * load(factor, first + 6, j) + h * load(factor, first + 7, j)
            store(work, into, j, upper + lower)
    return total(squares)


@inner
def remove(factor: Floats, size: int, place: int, work: Floats, spare: int) -> None:
    """Take the variable at ``place`` out of the factor, by Givens rotations that gather its column."""
    for j in range(0, size + 1, LANES):
        store(work, spare, j, load(factor, place, j))
    gathered = factor[place, place]
    for i in range(place + 1, size):
        length = math.sqrt(gathered**2 + factor[i, place] ** 2)
        cosine, sine = spread(gathered / length), spread(factor[i, place] / length)
        gathered = length
        for j in range(0, i + 1, LANES):
            row, rest = load(factor, i, j), load(work, spare, j)
            store(factor, i - 1, j, cosine * row - sine * rest)
            store(work, spare, j, cosine * rest + sine * row)
    for i in range(place, size - 1):
        for j in range(place, i + 2, LANES):
            store(factor, i, j, load(factor, i, j + 1))
    for j in range(0, size, LANES):
        store(factor, size - 1, j, spread(0.0))
