"""The 2018 paper's scores and algorithms, transcribed slowly and literally, from the rows."""

from functools import cache
from itertools import combinations, permutations
from statistics import NormalDist, median_low

import numpy as np


class Literal:
    def __init__(self, dataset):
        self.blocks = [block / dataset.pooled_deviation for block in dataset.blocks]
        self.regress = cache(self.regress)

    def regress(self, variable, earlier):
        """The module's values (parameters x domains), and their sampling variances."""
        values, variances = [], []
        for block in self.blocks:
            design = np.column_stack([block[:, list(earlier)], np.ones(len(block))])
            weights = np.linalg.lstsq(design, block[:, variable])[0]
            freedom = len(block) - design.shape[1]
            noise = np.sum((block[:, variable] - design @ weights) ** 2) / freedom
            values.append([*np.abs(weights[:-1]), noise])
            variances.append([*(noise * np.diag(np.linalg.inv(design.T @ design))[:-1]), 2 / freedom])
        return np.transpose(values), np.transpose(variances)

    def module(self, order, position):
        return self.regress(order[position], tuple(order[:position]))[0]

    def between(self, measure, order, later, earlier):
        return sum(measure(a, b) for a in self.module(order, later) for b in self.module(order, earlier))

    def total(self, measure, order):
        return sum(self.between(measure, order, n, k) for n in range(len(order)) for k in range(n))

    def changes(self, order):
        counts = dict.fromkeys(combinations(range(len(self.blocks)), 2), 0)
        for position, variable in enumerate(order):
            values, variances = self.regress(variable, tuple(order[:position]))
            for value, variance in zip([*values[:-1], np.log(values[-1])], variances, strict=True):
                for i, j in counts:
                    z = abs(value[i] - value[j]) / np.sqrt(variance[i] + variance[j])
                    counts[i, j] += z > NormalDist().inv_cdf(0.995)
        return counts

    def wins(self, orders):
        counts = [self.changes(order) for order in orders]
        fewest = {pair: min(count[pair] for count in counts) for pair in counts[0]}
        return [sum(count[pair] == fewest[pair] for pair in count) for count in counts]

    def algorithm_1(self, measure, order):
        order, found = list(order), []
        while order:
            last = len(order) - 1
            scores = [
                sum(self.between(measure, moved(order, x, last), last, k) for k in range(last)) for x in order
            ]
            found.insert(0, order.pop(first_best(scores)))
        return found

    def algorithm_1_from_the_top(self, measure, order):
        for first in range(len(order) - 1):
            trials = [moved(order, x, first) for x in order[first:]]
            later = range(first + 1, len(order))
            order = trials[
                first_best([sum(self.between(measure, t, n, first) for n in later) for t in trials])
            ]
        return order

    def algorithm_2(self, order):
        order, found = list(order), []
        while len(order) > 1:
            for x in list(order):
                trials = [order, moved(order, x, len(order) - 2), moved(order, x, len(order) - 1)]
                order = trials[np.argmax(self.wins(trials))]
            found.insert(0, order.pop())
        return order + found

    def algorithm_2_from_the_top(self, order):
        for first in range(len(order) - 1):
            for x in order[first:][::-1]:
                trials = [order, moved(order, x, first + 1), moved(order, x, first)]
                order = trials[np.argmax(self.wins(trials))]
        return order

    def exhaustive(self, measure, orders=None):
        orders = orders or [list(order) for order in permutations(range(self.blocks[0].shape[1]))]
        if measure is None:
            return orders[np.argmax(self.wins(orders))]
        return orders[first_best([self.total(measure, order) for order in orders])]


def moved(order, variable, position):
    rest = [other for other in order if other != variable]
    return [*rest[:position], variable, *rest[position:]]


def first_best(scores):
    return next(index for index, score in enumerate(scores) if score < min(scores) + 1e-8)


def first_order_ib(value, other):
    logs = np.log(value)
    return abs(logs[other == other.max()].mean() - logs[other == other.min()].mean())


def second_order_ib(value, other):
    few = min(round(np.sqrt(len(other))), len(other) // 2)
    low, high = np.log(value)[other <= sorted(other)[few - 1]], np.log(value)[other >= sorted(other)[-few]]
    return abs(high.mean() - low.mean()) + abs(high.std() - low.std())


def hsic(value, other):
    def kernel(sample):
        width = median_low(abs(a - b) for a, b in combinations(sample, 2)) or 1e-6 * sample.max()
        return np.exp(-(np.subtract.outer(sample, sample) ** 2) / (2 * width**2))

    centring = np.eye(len(value)) - 1 / len(value)
    return np.trace(kernel(value) @ centring @ kernel(other) @ centring) / len(value) ** 2
