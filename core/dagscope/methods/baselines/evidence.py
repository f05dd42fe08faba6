"""Evidence for an edge, gathered domain by domain: pooling rows would hide one whose sign varies."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, chdtri

from dagscope.stats.regressions import Moments


def independence_p_value(moments: Moments, first: int, second: int, given: Sequence[int]) -> float:
    """Fisher's z test that a partial correlation is 0 in every domain.

    The sum of the domains' z finds a weak edge that they share, the sum of squares one that varies.
    """
    lower = np.linalg.cholesky(moments.among([*given, first, second]))
    z = np.arcsinh(lower[:, -1, -2] / lower[:, -1, -1])
    freedom = np.maximum(moments.effective_rows - len(given) - 3, 1)
    shared = chdtrc(1, (freedom @ z) ** 2 / freedom.sum())
    if len(z) == 1:
        return float(shared)
    return float(min(2 * shared, 2 * chdtrc(len(z), freedom @ z**2), 1))


def local_bic(moments: Moments, variable: int, parents: Sequence[int]) -> float:
    """The log-likelihood of a regression fitted in each domain, less a price for each parent.

    With one domain the price is BIC's ½ log n. With several, it is the gain that chance exceeds as rarely.
    """
    deviations = np.linalg.cholesky(moments.among([*parents, variable]))[:, -1, -1]
    rows = moments.effective_rows
    price = chdtri(len(rows), chdtrc(1, np.log(rows.sum()))) / 2
    terms = len(parents)
    if len(rows) > 1:
        # In a short domain a needless parent gains more than χ² says, and over many domains that adds up.
        spare = np.maximum(rows[:, None] - np.arange(len(parents)) - 2.5, 1)
        terms = (rows[:, None] / spare).mean(axis=0).sum()
    return float(-rows @ np.log(deviations) - price * terms)
