"""The terms of one variable's score, each a log likelihood or a log ratio of them.

``stack`` is the variable's regression on its k parents in each domain, as ``regression.regress`` lays it out.
``sizes`` are the domains' effective numbers of rows, and ``gains`` the logs of the factors by which each
domain scales every variance alike.
"""

from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.order.pic.effects import heavy_effect, is_changing, normal_effect, random_effect, scatter
from dagscope.order.pic.regression import invert_leading, kernel


class Noise(NamedTuple):
    """Each domain's noise variance: its unbiased log, with that log's error, and shrunk to the others'."""

    logs: Floats
    errors: Floats
    shrunk: Floats
    #: Cochran's Q of the logs.
    change: float


class Weights(NamedTuple):
    """The weights as a random effect: ``b_e ~ N(mean, V_e + T)`` with T diagonal."""

    mean: Floats
    spreads: Floats
    #: ``−(V_e + T)⁻¹`` in ``[:k, :k]``, and ``(V_e + T)⁻¹ (b_e − mean)`` in ``[k, :k]``.
    precisions: Floats
    #: Minus the covariance of ``mean``, in ``[:k, :k, 0]``.
    pooled: Floats
    #: Each domain's residual variance, with what it costs to pull its weights to the others'.
    variances: Floats
    #: The log determinants, and what the means and spreads pay as parameters.
    complexity: float
    #: The largest Cochran's Q of a weight.
    change: float


@kernel
def estimate_noise(variances: Floats, sizes: Floats, gains: Floats, used: float) -> Noise:
    """From residual variances that have spent ``used`` degrees of freedom."""
    domains = len(sizes)
    logs, errors, shrunk = np.empty(domains), np.empty(domains), np.empty(domains)
    squares = rows = 0.0
    for e in range(domains):
        freedom = max(sizes[e] - used, 1.0)
        # The first terms of the digamma and trigamma series.
        logs[e] = np.log(variances[e] * sizes[e] / freedom) + 1 / freedom + 1 / (3 * freedom**2) - gains[e]
        errors[e] = 2 / freedom + 2 / freedom**2
        shrunk[e] = np.exp(gains[e])
        squares, rows = squares + sizes[e] * variances[e] / shrunk[e], rows + freedom
    centre, q, spread = scatter(logs, errors)
    changing = is_changing(q, domains)
    for e in range(domains):
        own = spread / (spread + errors[e])
        shrunk[e] *= np.exp(own * logs[e] + (1 - own) * centre) if changing else squares / rows
    return Noise(logs, errors, shrunk, q)


@kernel
def estimate_weights(stack: Floats, log_determinant: float, sizes: Floats, noise: Floats) -> Weights:
    """``noise`` is each domain's noise variance. The parents are scaled to a pooled variance of 1."""
    k, domains = len(stack) - 1, len(sizes)
    joint, mean, spreads = np.zeros(stack.shape), np.zeros(k), np.zeros(k)
    complexity, change, squares, rows = log_determinant, 0.0, 0.0, 0.0
    for e in range(domains):
        complexity -= k * np.log(noise[e] / sizes[e])
        squares, rows = squares + sizes[e] * noise[e], rows + sizes[e]
    for r in range(k):
        for s in range(k):
            for e in range(domains):
                joint[r, s, e] = -stack[r, s, e] * noise[e] / sizes[e]
        mean[r], q, spread = scatter(stack[k, r], joint[r, r])
        change = max(change, q)
        if is_changing(q, domains):
            spreads[r] = spread
            complexity += np.log(domains)
            if domains > 2:
                # A weight that changes in a few domains only is credited with what heavy tails would add.
                heavy = heavy_effect(stack[k, r], joint[r, r], mean[r], spread)
                complexity -= 2 * max(heavy - normal_effect(stack[k, r], joint[r, r], spread), 0.0)
        for e in range(domains):
            joint[r, r, e] += spreads[r]
            joint[k, r, e] = joint[r, k, e] = stack[k, r, e] - mean[r]
    complexity += invert_leading(joint)
    # Summed over the domains, these are the normal equations of a correction to the mean.
    pooled = np.zeros((k + 1, k + 1, 1))
    for r in range(k + 1):
        for s in range(k + 1):
            for e in range(domains):
                pooled[r, s, 0] -= joint[r, s, e]
    for r in range(k):
        complexity += np.log(1 + pooled[r, r, 0] * (squares / rows + spreads[r]))
    invert_leading(pooled)
    variances = np.zeros(domains)
    for r in range(k):
        mean[r] -= pooled[k, r, 0]
        for s in range(k):
            for e in range(domains):
                joint[k, s, e] -= joint[r, s, e] * pooled[k, r, 0]
    for r in range(k):
        for e in range(domains):
            variances[e] += (stack[k, r, e] - mean[r]) * joint[k, r, e]
    for e in range(domains):
        variances[e] = stack[k, k, e] + max(variances[e], 0.0) * noise[e] / sizes[e]
    return Weights(mean, spreads, joint, pooled, variances, complexity / 2, change)


@kernel
def fit(noise: Noise, sizes: Floats, parents: float) -> float:
    """The Gaussian log likelihood with every domain's parameters at their own best.

    The logs are unbiased, so a useless parent adds its usual ½ in each domain, however few the rows.
    """
    total = 0.0
    for e in range(len(sizes)):
        total += (parents - sizes[e] * noise.logs[e]) / 2
    return total


@kernel
def weight_spread(weights: Weights, noise: Noise, sizes: Floats, fitted: float) -> float:
    """What the fit loses because the weights are a random effect. ``noise`` is of ``weights.variances``."""
    return fit(noise, sizes, 0.0) - fitted - weights.complexity


@kernel
def noise_spread(noise: Noise, variances: Floats, sizes: Floats, gains: Floats) -> float:
    """What it loses because the log noise variances are one. No spread has an exact form, Bartlett's."""
    squares = logs = rows = weight = 0.0
    for e in range(len(sizes)):
        variance = variances[e] * np.exp(-gains[e])
        squares, logs = squares + sizes[e] * variance, logs + sizes[e] * np.log(variance)
        rows, weight = rows + sizes[e], weight + 1 / noise.errors[e]
    invariant = (logs - rows * np.log(squares / rows) - np.log(weight)) / 2
    return random_effect(noise.logs, noise.errors, invariant)


@kernel
def intercept_spread(weights: Weights, noise: Noise, sizes: Floats, means: Floats, family: Ints) -> float:
    """What it loses because the intercepts are one. ``means`` is (variables, domains).

    An intercept is taken at the domain's shrunk weights, and inherits their uncertainty.
    """
    k, domains = len(family) - 1, len(sizes)
    intercepts, errors, shared = np.empty(domains), np.empty(domains), np.empty(k)
    widening = 0.0
    for e in range(domains):
        intercept, doubt = means[family[k], e], 0.0
        for r in range(k):
            level = shared[r] = means[family[r], e]
            for s in range(k):
                shared[r] += weights.precisions[r, s, e] * weights.spreads[s] * means[family[s], e]
            intercept -= level * (weights.mean[r] + weights.spreads[r] * weights.precisions[k, r, e])
            doubt += level * weights.spreads[r] * shared[r]
        for r in range(k):
            for s in range(k):
                doubt -= shared[r] * weights.pooled[r, s, 0] * shared[s]
        own = noise.shrunk[e] / sizes[e]
        intercepts[e], errors[e] = intercept, own + max(doubt, 0.0)
        widening += np.log(errors[e] / own)
    return random_effect(intercepts, errors, normal_effect(intercepts, errors, 0.0)) - widening / 2
