import tracemalloc

import numpy as np
import pandas as pd
import pytest

from cholesky_formulas import chain, covariance, kkt_residual, lasso_breach, objective
from dagscope.base.errors import InputError
from dagscope.methods.cscs import problem, rows
from dagscope.methods.cscs.path import cholesky_path, cscs_path
from dagscope.methods.cscs.problem import ESTIMATORS, Rules, prepare
from dagscope.methods.cscs.state import UNCERTIFIED


@pytest.fixture(params=["plain", "wide"])
def route(request, monkeypatch):
    """Also sends small problems down the route of wide data."""
    if request.param == "wide":
        monkeypatch.setattr(problem, "is_wide", lambda size, width: True)


@pytest.fixture
def no_repair(monkeypatch):
    monkeypatch.setattr(rows, "descend", lambda *_: pytest.fail("The homotopy needed repair."))


@pytest.mark.parametrize("solver", ["path", "descent"])
def test_reference_objectives_on_the_call_centre(real_data, solver):
    X = np.sqrt(np.loadtxt(real_data / "downloads/call-centre/call-center-data.txt")[:205] + 0.25)
    assert prepare(X, standardize=False).lambda_max() == pytest.approx(3.26674437, abs=1e-8)
    path = cscs_path(X, [1, 0.2, 0.05], standardize=False, solver=solver)
    found = [objective(L.toarray(), covariance(X), lam) for L, lam in zip(path, path.lambdas, strict=True)]
    assert found == pytest.approx([106.01880698, 22.44724299, -7.16664348], abs=1e-8)
    assert [L.nnz - 102 for L in path] == [591, 1011, 2872]


@pytest.mark.parametrize(("size", "width", "lam"), [(30, 6, 0.3), (5, 9, 0.2), (40, 8, 0.01)])
def test_agrees_with_a_convex_solver(size, width, lam):
    import cvxpy as cp

    X = chain(size, width) * np.linspace(0.5, 3, width)
    L = cp.Variable((width, width))
    fit = cp.sum_squares(L @ (X - X.mean(axis=0)).T) / size - 2 * cp.sum(cp.log(cp.diag(L)))
    penalty = lam * cp.sum(cp.abs(cp.multiply(np.tri(width, k=-1), L)))
    best = cp.Problem(cp.Minimize(fit + penalty), [cp.upper_tri(L) == 0]).solve(solver="CLARABEL")
    ours = cscs_path(X, [lam], standardize=False)[0].toarray()
    assert objective(ours, covariance(X), lam) == pytest.approx(best, abs=1e-5)
    np.testing.assert_allclose(ours, L.value, atol=2e-3)


def awkward(kind, rng):
    size, width = rng.choice([2, 3, 8, 20, 60]), rng.choice([2, 9, 17, 40])
    X = rng.standard_normal((size, width))
    copies = X[:, rng.integers(0, width // 2 + 1, width)]
    X = {
        "noise": X,
        "binary": (X > 0) * 1.0,
        "copies": copies * rng.choice([-1, 1, 3], width),
        "near copies": copies + 10.0 ** rng.integers(-12, -2) * X,
        "sums": X[:, :4] @ rng.integers(-1, 2, (min(width, 4), width)),
        "smooth": X.cumsum(axis=1).cumsum(axis=1).cumsum(axis=1),
        "all tied": np.eye(width + 3)[:, :width] + np.eye(width + 3)[:, [-1]] * rng.integers(3),
    }[kind]
    return X[:, X.std(axis=0) > 1e-9]


@pytest.mark.parametrize("kind", ["noise", "binary", "copies", "near copies", "sums", "smooth", "all tied"])
def test_every_row_meets_its_kkt_conditions(kind, route):
    rng = np.random.default_rng(1)
    lambdas = np.geomspace(2, 0.002, 8)
    for X in filter(np.size, (awkward(kind, rng) for _ in range(25))):
        for L, lam in zip(cscs_path(X, lambdas), lambdas, strict=True):
            assert L.has_canonical_format
            assert kkt_residual(X, L, lam) < 1e-7


def test_float32_copies_down_to_saturation(no_repair):
    rng = np.random.default_rng(4)
    X = rng.standard_normal((30, 165))
    X = np.column_stack([X, X.astype(np.float32)])[:, rng.permutation(330)]
    assert kkt_residual(X, cscs_path(X, [0.3, 0.03, 0.01, 0.003], n_jobs=1)[-1], 0.003) < 1e-7


def test_near_copies_in_a_few_rows_seldom_derail_the_path(monkeypatch):
    monkeypatch.setattr(rows, "SWEEPS", 1)
    rng, lambdas, failures = np.random.default_rng(0), np.geomspace(2, 0.002, 25), 0
    for _ in range(100):
        X = rng.standard_normal((9, 64)).repeat(2, axis=1) + 3e-8 * rng.standard_normal((9, 128))
        path = cholesky_path(X, lambdas)
        failures += bool(path.failure)
        assert kkt_residual(X, path[path.solved - 1], lambdas[path.solved - 1]) < 1e-7
    assert failures <= 2


def test_coffee_spectra_need_no_repair(real_data, no_repair):
    X = pd.read_csv(real_data / "tables/coffee_spectra.csv.gz").select_dtypes("number").to_numpy()
    path = cscs_path(X, [1.0, 0.1, 0.01], n_jobs=1)
    assert max(kkt_residual(X, L, lam) for L, lam in zip(path, path.lambdas, strict=True)) < 1e-7


def test_screening_misses_nothing_even_near_saturation(no_repair):
    X, lambdas = chain(40, 400), [0.5, 0.1, 0.01]
    for L, lam in zip(cscs_path(X, lambdas, n_jobs=1), lambdas, strict=True):
        assert kkt_residual(X, L, lam) < 1e-7


@pytest.mark.parametrize("estimator", ["cscs", "sparse-dag"])
def test_the_coarse_copy_of_wide_data_changes_nothing(estimator, monkeypatch, no_repair):
    X, lambdas = np.random.default_rng(0).standard_t(2, (40, 300)), np.geomspace(1.5, 0.02, 12)
    plain = cholesky_path(X, lambdas, estimator=estimator)
    monkeypatch.setattr(problem, "is_wide", lambda size, width: True)
    for ours, theirs in zip(cholesky_path(X, lambdas, estimator=estimator), plain, strict=True):
        np.testing.assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-7)


def test_the_ends_of_the_path(route):
    X = chain(50, 12)
    top = prepare(X).lambda_max()
    path = cscs_path(X, [1e200, top, top * (1 - 1e-9), 0])
    assert [L.nnz - 12 for L in path] == [0, 0, 1, 66]
    np.testing.assert_allclose(path[0].diagonal(), 1 / X.std(axis=0))
    np.testing.assert_allclose((path[-1].T @ path[-1]).toarray(), np.linalg.inv(covariance(X)), atol=1e-10)
    assert len(path[1:3]) == 2
    assert cscs_path(X[:, :1], 0.1)[0].toarray() == pytest.approx(1 / X[:, 0].std())


def test_units_and_offsets_do_not_change_the_standardised_fit():
    X, units = chain(30, 7), 10.0 ** np.array([-200, 200, 0, 9, -9, 150, -150])
    plain, scaled = (cscs_path(data, [0.2])[0].toarray() for data in (X, (X + 1e4) * units))
    np.testing.assert_allclose(scaled * units, plain, atol=1e-9)


def test_a_penalty_in_very_different_units_is_certified(route):
    X = chain(30, 20) * 10.0 ** np.random.default_rng(0).uniform(-6, 6, 20)
    for lam in (1e5, 1.0, 1e-5):
        assert kkt_residual(X, cscs_path(X, [lam], standardize=False)[0], lam / X.std(axis=0)) < 1e-7


@pytest.mark.parametrize("solver", ["path", "descent"])
def test_forbidden_and_required_edges(route, solver):
    X, rng = chain(40, 14), np.random.default_rng(0)
    draw = np.where(np.tri(14, k=-1), rng.random((14, 14)), 0.5)
    rules = Rules(np.argwhere(draw.T < 0.3), np.argwhere(draw.T > 0.85))
    path = cholesky_path(X, [3, 0.4, 0.05], rules=rules, solver=solver)
    for L, lam in zip(path, path.lambdas, strict=True):
        assert L.toarray()[draw > 0.85].all()
        assert kkt_residual(X, L, np.select([draw < 0.3, draw > 0.85], [np.inf, 0], lam)) < 1e-7


def test_sparse_dag_is_a_plain_lasso(route):
    from sklearn.linear_model import Lasso

    X = chain(30, 10) * np.linspace(0.5, 3, 10)
    L = cholesky_path(X, [0.3], estimator="sparse-dag", standardize=False)[0].toarray()
    np.testing.assert_allclose(np.diag(L), 1)
    for k in range(1, 10):
        np.testing.assert_allclose(-L[k, :k], Lasso(0.15, tol=1e-13).fit(X[:, :k], X[:, k]).coef_, atol=1e-8)


def test_sparse_cholesky_is_where_the_alternation_ends(route):
    from sklearn.linear_model import Lasso

    X = chain(40, 8) * np.linspace(0.5, 3, 8)
    L = cholesky_path(X, [1.0, 0.2], estimator="sparse-cholesky", standardize=False)[1].toarray()
    for k in (1, 4, 7):
        variance = X[:, k].var()
        for _ in range(25):
            lasso = Lasso(0.2 * variance / 2, tol=1e-13).fit(X[:, :k], X[:, k])
            variance = np.var(X[:, k] - lasso.predict(X[:, :k]))
        np.testing.assert_allclose(L[k, : k + 1], np.append(-lasso.coef_, 1) / variance**0.5, atol=1e-6)
    T = L / np.diag(L)[:, None]
    assert lasso_breach(T, 2 * T @ covariance(X) * np.diag(L)[:, None] ** 2, 0.2) < 1e-9


def test_the_collapse_of_sparse_cholesky_ends_its_path(route):
    path = cholesky_path(chain(8, 30), [2.5, 0.05], estimator="sparse-cholesky")
    assert path.solved == 1
    with pytest.raises(InputError, match=r"Sparse Cholesky fails at λ = 0\.05.*collapses"):
        path[1]


@pytest.fixture
def derailed(monkeypatch):
    """Spoils every row that the homotopy writes at every other λ, and marks it so."""
    trace_rows = rows.trace_rows

    def spoil(*arguments):
        trace_rows(*arguments)
        values, _, counts, states = arguments[-1]
        states[:, ::2] = UNCERTIFIED
        values[np.flatnonzero(np.repeat(states == UNCERTIFIED, counts.ravel()))] = np.nan

    return lambda: monkeypatch.setattr(rows, "trace_rows", spoil)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_descent_repairs_what_the_homotopy_did_not_certify(estimator, route, derailed):
    X, options = chain(60, 25) * np.linspace(0.5, 2, 25), {"estimator": estimator, "standardize": False}
    exact = cholesky_path(X, [0.6, 0.3, 0.1], **options)
    derailed()
    for ours, theirs in zip(cholesky_path(X, exact.lambdas, **options), exact, strict=True):
        np.testing.assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-6)


def test_a_row_that_cannot_be_repaired_is_an_error(derailed, monkeypatch):
    derailed()
    monkeypatch.setattr(rows, "SWEEPS", 2)
    with pytest.raises(InputError, match="cannot be certified"):
        cscs_path(chain(30, 10), [0.05])


def test_wide_data_forms_no_square_array():
    X = chain(12, 5000)
    cscs_path(X[:, :3], [1.0])
    tracemalloc.start()
    L = cscs_path(X, [1.7], n_jobs=1)[0]
    prepare(X).lambda_max()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert L.nnz > X.shape[1]
    assert peak < X.shape[1] ** 2


X = chain(20, 4)


@pytest.mark.parametrize(
    ("data", "lambdas", "message"),
    [
        (X, [0.1, 0.2], "descend"),
        (X, [-1], "0 or above"),
        (X, [np.nan], "finite"),
        (X, [], "one or more"),
        (X, "cv", "must be a number"),
        (X[0], [0.1], "shape"),
        (X[:1], [0.1], "2 or more rows"),
        (X + 1j, [0.1], "real numbers"),
        ([["a", "b"], ["c", "d"]], [0.1], "real numbers"),
        (X * [1, 1, np.nan, 1], [0.1], "Column 2 .* missing"),
        (pd.DataFrame(X).assign(flat=0.1), [0.1], "'flat' is constant"),
        (X[:4], [0], "singular"),
        (np.column_stack([X, X.sum(axis=1)]), [0], "singular, and variable 5"),
    ],
)
def test_bad_input_is_named(data, lambdas, message):
    with pytest.raises(InputError, match=message):
        cscs_path(data, lambdas)
