"""PIC's score, cached by variable and parents, and the choice of parents at one λ."""

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.order.pic import terms
from dagscope.order.pic.moments import Moments
from dagscope.order.pic.regression import kernel, regress
from dagscope.order.pic.search import Chooser, Family, members
from dagscope.order.pic.selection import grow, shrink


@kernel
def _all_terms(covariances, sizes, gains, means, columns, starts, family, with_shape):
    stack, log_determinant = regress(covariances, family)
    noise, variances, noise_q = terms.noise_spread(stack, sizes, gains)
    weights, weight_q = terms.weight_spread(stack, log_determinant, sizes, variances, np.ones(len(family)))
    return (
        terms.fit(stack, sizes),
        noise,
        weights,
        terms.intercept_spread(stack, sizes, variances, means, family),
        terms.shape(stack, sizes, columns, starts, family) if with_shape else 0.0,
        noise_q,
        weight_q,
    )


@kernel
def _select(covariances, sizes, child, allowed, forced, cost, most):
    bits = np.zeros((2, len(allowed)), np.uint8)
    family = grow(covariances, sizes, child, allowed, forced, cost, most, bits[0])
    shrink(covariances, sizes, family, forced, cost, bits[1])
    return bits


X = (1.0, 1.0, 0.3)


class Score:
    def __init__(self, moments: Moments) -> None:
        self.moments = moments
        self._terms = {}
        self.gains = np.zeros(len(moments.sizes))
        self.trust = X
        self.selections = 0

    def terms(self, child, parents):
        found = self._terms.get((child, parents))
        if found is None:
            m = self.moments
            family = np.array([*members(parents), child])
            found = self._terms[child, parents] = _all_terms(
                m.covariances, m.sizes, self.gains, m.means, m.columns, m.starts, family, self.trust[2] > 0
            )
        return found

    def total(self, child, parents):
        t = self.terms(child, parents)
        a, b, c = self.trust
        d = len(self.moments.sizes)
        return (
            t[0]
            + a * (t[1] + t[2])
            - (1 - a) * parents.bit_count() * (d - 1 + np.log(self.moments.sizes.sum())) / 2
            + b * t[3]
            + c * t[4]
        )

    def chooser(self, lam: float, allowed: list[int]) -> Chooser:
        m = self.moments
        width, rows = len(allowed), float(m.sizes.sum())
        length = (width + 7) // 8
        price = float(lam * rows / 2 + max(2, np.log(width)))
        cost = price + float(np.log(rows)) / 2
        chosen = [[] for _ in allowed]

        def choose(child: int, candidates: int, forced: int) -> Family:
            candidates &= allowed[child]
            for watched, seen, was_forced, family in reversed(chosen[child]):
                if candidates & watched == seen and forced == was_forced:
                    return family
            self.selections += 1
            bits = _select(
                m.covariances,
                m.sizes,
                child,
                candidates.to_bytes(length, "little"),
                forced.to_bytes(length, "little"),
                cost,
                m.most_parents,
            )
            parents, watched = divmod(int.from_bytes(bits, "little"), 1 << 8 * length)
            watched &= allowed[child]
            family = Family(self.total(child, parents) - price * parents.bit_count(), parents, watched)
            chosen[child].append((watched, candidates & watched, forced, family))
            return family

        return choose
