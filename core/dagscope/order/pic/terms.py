"""The terms of one variable's score, each a log likelihood or a log ratio of them.

``stack`` is the variable's regression on its k parents in each domain, as ``regression.regress`` lays it out.
``sizes`` are the domains' effective numbers of rows.
"""

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.order.pic.regression import invert_leading, kernel


@kernel
def fit(stack: Floats, sizes: Floats) -> float:
    """The Gaussian log likelihood with every domain's parameters at their own best."""
    total = 0.0
    for e in range(len(sizes)):
        total -= sizes[e] * np.log(stack[-1, -1, e]) / 2
    return total


@kernel
def scatter(values: Floats, errors: Floats) -> tuple[float, float, float]:
    """The weighted mean, Cochran's Q and the DerSimonian–Laird spread of values with variances ``errors``."""
    weight = squares = mean = q = 0.0
    for e in range(len(values)):
        weight += 1 / errors[e]
        squares += 1 / errors[e] ** 2
        mean += values[e] / errors[e]
    mean /= weight
    for e in range(len(values)):
        q += (values[e] - mean) ** 2 / errors[e]
    excess = q - (len(values) - 1)
    return mean, q, excess / (weight - squares / weight) if excess > 0 and len(values) > 1 else 0.0


@kernel
def normal_effect(values: Floats, errors: Floats, spread: float) -> tuple[float, float]:
    """What it costs that the values are draws from one normal of variance ``spread``, and its mean."""
    weight = mean = total = 0.0
    for e in range(len(values)):
        weight += 1 / (errors[e] + spread)
        mean += values[e] / (errors[e] + spread)
    mean /= weight
    for e in range(len(values)):
        total += np.log(1 + spread / errors[e]) + (values[e] - mean) ** 2 / (errors[e] + spread)
    return -(total + np.log(weight)) / 2, mean


@kernel
def heavy_effect(values: Floats, errors: Floats, centre: float, spread: float) -> float:
    """The same for a Student t with 2 degrees of freedom, which suits changes in a few domains only."""
    weight = 0.0
    for _ in range(12):
        weight = moved = squares = excess = 0.0
        for e in range(len(values)):
            precision, gap = 1 / (errors[e] + spread), values[e] - centre
            pull = 3 * precision / (2 + gap * gap * precision)
            weight += pull
            moved += pull * gap
            squares += pull * precision
            excess += pull * precision * (gap * gap - errors[e])
        centre, spread = centre + moved / weight, max(excess / squares, 0.0)
    total = len(values) * np.log(4 / np.pi) + np.log(0.6 * weight)
    for e in range(len(values)):
        variance = errors[e] + spread
        total += np.log(variance / errors[e] * (1 + (values[e] - centre) ** 2 / (2 * variance)) ** 3)
    return -total / 2


@kernel
def random_effect(values: Floats, errors: Floats) -> tuple[float, float, float]:
    """The cost of the best of no spread, a normal one and a heavy-tailed one; and the normal's moments."""
    centre, q, spread = scatter(values, errors)
    best, _ = normal_effect(values, errors, 0.0)
    if spread > 0:
        normal, centre = normal_effect(values, errors, spread)
        heavy = heavy_effect(values, errors, centre, spread) if len(values) > 2 else normal
        best = max(best, max(normal, heavy) - np.log(len(values)) / 2)
    return best, centre, spread


@kernel
def noise_spread(stack: Floats, sizes: Floats, gains: Floats) -> tuple[float, Floats, float]:
    """The log noise variances as a random effect, beyond each domain's log ``gains``."""
    k, domains = len(stack) - 1, len(sizes)
    logs, errors = np.empty(domains), np.empty(domains)
    for e in range(domains):
        freedom = max(sizes[e] - k - 1, 1.0)
        errors[e] = 2 / freedom
        logs[e] = np.log(stack[k, k, e] * sizes[e] / freedom) + 1 / freedom - gains[e]
    value, centre, spread = random_effect(logs, errors)
    q = scatter(logs, errors)[1]
    variances = np.empty(domains)
    for e in range(domains):
        variances[e] = np.exp(centre + (logs[e] - centre) * spread / (spread + errors[e]) + gains[e])
    return value, variances, q


@kernel
def weight_spread(
    stack: Floats, log_determinant: float, sizes: Floats, noise: Floats, parent_variances: Floats
) -> tuple[float, float]:
    """The weights as a normal random effect, with what their means and spreads pay as parameters."""
    k, domains = len(stack) - 1, len(sizes)
    joint, spreads = np.zeros_like(stack), np.zeros(k)
    total, largest, typical, rows = -log_determinant, 0.0, 0.0, 0.0
    for e in range(domains):
        total += k * np.log(noise[e] / sizes[e])
    for r in range(k):
        for s in range(k):
            for e in range(domains):
                joint[r, s, e] = -stack[r, s, e] * noise[e] / sizes[e]
        mean, q, spread = scatter(stack[k, r], joint[r, r])
        largest = max(largest, q)
        if q > domains - 1 + 2 * np.sqrt(2 * (domains - 1)) and spread > 0:
            spreads[r] = spread
            total -= np.log(domains)
        for e in range(domains):
            joint[r, r, e] += spreads[r]
            joint[k, r, e] = joint[r, k, e] = stack[k, r, e] - mean
    total -= invert_leading(joint)
    # Summed over domains, the stack holds the normal equations of the weights' common mean.
    pooled = np.zeros((k + 1, k + 1, 1))
    for r in range(k + 1):
        for s in range(k + 1):
            for e in range(domains):
                pooled[r, s, 0] -= joint[r, s, e]
    for e in range(domains):
        typical, rows = typical + sizes[e] * noise[e], rows + sizes[e]
    for r in range(k):
        total -= np.log(1 + pooled[r, r, 0] * (typical / rows / parent_variances[r] + spreads[r]))
    invert_leading(pooled)
    return (total - pooled[k, k, 0]) / 2, largest


@kernel
def intercept_spread(stack: Floats, sizes: Floats, noise: Floats, means: Floats, family: Ints) -> float:
    """The intercepts as a random effect. ``means`` is (variables, domains)."""
    k, domains = len(stack) - 1, len(sizes)
    intercepts, errors = np.empty(domains), np.empty(domains)
    total = 0.0
    for e in range(domains):
        intercepts[e], leverage = means[family[k], e], 1.0
        for r in range(k):
            intercepts[e] -= stack[k, r, e] * means[family[r], e]
            for s in range(k):
                leverage -= means[family[r], e] * stack[r, s, e] * means[family[s], e]
        errors[e] = leverage * noise[e] / sizes[e]
        total -= np.log(leverage) / 2
    return total + random_effect(intercepts, errors)[0]


def _normal_moments() -> tuple[float, float, float]:
    """For a standard normal u: the mean of the bell, and the variances of the bell and of u times it, less
    what standardising u takes from them."""
    u = np.linspace(-10, 10, 801)
    density = np.exp(-(u**2) / 2)
    density /= density.sum()
    bell = (1 + u**2 / 4) ** -2
    mean = density @ bell
    even = density @ bell**2 - mean**2 - (density @ (bell * (u**2 - 1))) ** 2 / 2
    odd = density @ (u * bell) ** 2 - (density @ (u * u * bell)) ** 2
    return float(mean), float(even), float(odd)


BELL_MEAN, EVEN_VARIANCE, ODD_VARIANCE = _normal_moments()


@kernel
def shape(stack: Floats, sizes: Floats, columns: Floats, starts: Ints, family: Ints) -> float:
    """N times the negentropy of the residuals, each domain's standardised."""
    k = len(stack) - 1
    even = odd = rows = 0.0
    residuals = np.empty(columns.shape[1])
    for e in range(len(sizes)):
        start, count = starts[e], starts[e + 1] - starts[e]
        scale = 1 / np.sqrt(stack[k, k, e])
        column = columns[family[k], start : start + count]
        for i in range(count):
            residuals[i] = scale * column[i]
        for r in range(k):
            weight, column = scale * stack[k, r, e], columns[family[r], start : start + count]
            for i in range(count):
                residuals[i] -= weight * column[i]
        bells = tilts = 0.0
        for i in range(count):
            bell = 16 / (4 + residuals[i] * residuals[i]) ** 2
            bells += bell
            tilts += bell * residuals[i]
        even += sizes[e] * (bells / count - BELL_MEAN)
        odd += sizes[e] * tilts / count
        rows += sizes[e]
    return (even**2 / EVEN_VARIANCE + odd**2 / ODD_VARIANCE) / (2 * rows)
