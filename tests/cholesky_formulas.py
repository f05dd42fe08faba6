"""The CSCS objective and its optimality conditions, written out with dense matrices."""

import numpy as np


def covariance(X):
    return np.atleast_2d(np.cov(X, rowvar=False, bias=True))


def objective(L, S, lam):
    return np.trace(L.T @ L @ S) - 2 * np.log(np.diag(L)).sum() + lam * np.abs(np.tril(L, -1)).sum()


def lasso_breach(L, gradient, penalties):
    """The worst breach of the subgradient conditions below the diagonal."""
    with np.errstate(invalid="ignore"):
        breach = np.where(L != 0, np.abs(gradient + penalties * np.sign(L)), np.abs(gradient) - penalties)
    return np.tril(breach, -1).max()


def kkt_residual(X, factor, penalties):
    """For ``factor`` in the units of X, and penalties on the standardised variables."""
    L, Z = factor.toarray() * X.std(axis=0), (X - X.mean(axis=0)) / X.std(axis=0)
    gradient = 2 * (L @ Z.T) @ Z / len(X)
    return max(lasso_breach(L, gradient, penalties), np.abs(np.diag(gradient) - 2 / np.diag(L)).max())


def chain(size, width, seed=0):
    """Each variable is 0.7 of the one before, plus noise."""
    X = np.random.default_rng(seed).standard_normal((size, width))
    for k in range(1, width):
        X[:, k] += 0.7 * X[:, k - 1]
    return X
