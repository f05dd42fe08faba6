"""Simulated pairs x → y in ten domains, recorded in ways that bend PIC's model."""

from collections.abc import Callable

import numpy as np

from dagscope.base.arrays import Floats
from dagscope.data.simulation import Simulation
from pic_stress import simulation_of

Rng = np.random.Generator
#: From the cause, its part in the effect and the effect's noise, each (domains, rows), to the two columns.
Recording = Callable[[Rng, Floats, Floats, Floats], tuple[Floats, Floats]]


def _rating(values: Floats) -> Floats:
    return np.clip(np.round(3 + 1.2 * values / values.std()), 1, 5)


def _capped(values: Floats, share: float) -> Floats:
    return np.minimum(values, np.quantile(values, 1 - share))


def _glitched(rng: Rng, values: Floats) -> Floats:
    size = rng.choice([5, 10, 50]) * values.std()
    return values + (rng.random(values.shape) < 0.005) * rng.normal(0, size, values.shape)


def _offset(rng: Rng, values: Floats) -> Floats:
    return values + rng.normal(0, 2, (len(values), 1))


def _skewed(rng: Rng, noise: Floats) -> Floats:
    return rng.exponential(size=noise.shape) * noise.std(axis=1, keepdims=True)


def _counts(rng: Rng, part: Floats, typical: float) -> Floats:
    return rng.poisson(typical * np.exp(0.5 * part / part.std()))


def _confounded(rng: Rng, x: Floats, y: Floats, hidden: Floats) -> tuple[Floats, Floats]:
    return x + rng.uniform(0.3, 1.5) * hidden, y + rng.uniform(0.3, 1.5) * hidden


def _selected(rng: Rng, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The half of each domain's rows in which the effect looked largest."""
    kept = np.sort(np.argsort(rng.normal(y, 0.5), axis=1)[:, y.shape[1] // 2 :], axis=1)
    return np.take_along_axis(x, kept, 1), np.take_along_axis(y, kept, 1)


RECORDINGS: dict[str, Recording] = {
    "as they are": lambda rng, x, part, e: (x, part + e),
    "binary effect": lambda rng, x, part, e: (x, part + e > 0),
    "rating as effect": lambda rng, x, part, e: (x, _rating(part + e)),
    "small counts as effect": lambda rng, x, part, e: (x, _counts(rng, part, 2)),
    "large counts as effect": lambda rng, x, part, e: (x, _counts(rng, part, 50)),
    "floored effect": lambda rng, x, part, e: (x, np.maximum(part + e, 0)),
    "capped effect": lambda rng, x, part, e: (x, _capped(part + e, 0.15)),
    "effect capped in 3% of rows": lambda rng, x, part, e: (x, _capped(part + e, 0.03)),
    "binary record of the cause": lambda rng, x, part, e: (x > 0, part + e),
    "floored record of the cause": lambda rng, x, part, e: (np.maximum(x, 0), part + e),
    "ratings of both": lambda rng, x, part, e: (_rating(x), _rating(part + e)),
    "glitches in the cause": lambda rng, x, part, e: (_glitched(rng, x), part + e),
    "glitches in the effect": lambda rng, x, part, e: (x, _glitched(rng, part + e)),
    "offsets in the cause": lambda rng, x, part, e: (_offset(rng, x), part + e),
    "offsets in the effect": lambda rng, x, part, e: (x, _offset(rng, part + e)),
    "saturating relation": lambda rng, x, part, e: (x, 2 * np.tanh(part) + e / 2),
    "accelerating relation": lambda rng, x, part, e: (x, np.exp(0.7 * part / part.std()) + e / 2),
    "slightly curved relation": lambda rng, x, part, e: (x, 4 * np.exp(0.25 * part / part.std()) + e),
    "slightly skewed scale of the effect": lambda rng, x, part, e: (x, np.exp(0.12 * (part + e))),
    "log-normal effect": lambda rng, x, part, e: (x, np.exp(0.4 * (part + e))),
    "a weight that differs from row to row": lambda rng, x, part, e: (
        x,
        rng.normal(part, 0.7 * abs(part)) + e,
    ),
    "as much error as signal in the cause": lambda rng, x, part, e: (rng.normal(x, x.std()), part + e),
    "the same, and a nearly noiseless effect": lambda rng, x, part, e: (
        rng.normal(x, x.std()),
        part + 0.3 * e,
    ),
    "skewed error in the cause": lambda rng, x, part, e: (x + rng.exponential(0.6, x.shape), part + e),
    "heavy-tailed error in the cause": lambda rng, x, part, e: (x + rng.standard_t(3, x.shape) / 2, part + e),
    "no fault, and skewed noise in the effect alone": lambda rng, x, part, e: (x, part + _skewed(rng, e)),
    "a skewed hidden cause of both": lambda rng, x, part, e: _confounded(
        rng, x, part + e, rng.exponential(size=x.shape)
    ),
    "two classes of rows": lambda rng, x, part, e: _confounded(
        rng, x, part + e, 2.0 * (rng.random(x.shape) < 0.3)
    ),
    "rows selected by the effect": lambda rng, x, part, e: _selected(rng, x, part + e),
    "the same, and skewed error in the cause": lambda rng, x, part, e: _selected(
        rng, x + rng.exponential(0.6, x.shape), part + e
    ),
}


def pair(seed: int, recording: Recording, domains: int = 10, rows: int = 500) -> Simulation:
    """By the seed, any of the cause's mean, both noises and the weight change across the domains, or none."""
    rng = np.random.default_rng(seed)
    shifts, noises, weights = (seed >> bit & 1 for bit in range(3))
    mean = shifts * rng.normal(0, 0.7, (domains, 1))
    x, e = rng.standard_normal((2, domains, rows)) * rng.lognormal(0, 0.3 * noises, (2, domains, 1))
    weight = rng.uniform(0.5, 1.2) * rng.lognormal(0, 0.3 * weights, (domains, 1))
    columns = recording(rng, x + mean, weight * (x + mean), e)
    return simulation_of(
        list(np.stack(columns, axis=2).astype(float)), np.array([[0, 1], [0, 0]], dtype=bool)
    )
