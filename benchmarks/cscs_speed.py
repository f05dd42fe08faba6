"""A 40-λ CSCS path on one worker, against lasso solvers run row by row, and the slides' algorithm.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/cscs_speed.py
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from common import PEERS_PYTHON, best_time, print_table, real_data
from cscs_cases import forty_lambdas, simulated
from dagscope.base.arrays import Floats
from dagscope.methods.cscs.descent import descend
from dagscope.methods.cscs.path import cscs_path
from dagscope.methods.cscs.state import CERTIFIED, CSCS


def time_peers(data: Floats, lambdas: Floats) -> dict[str, float]:
    """Row k at λ is a lasso with the penalty ``λ / (2 L_kk)``."""
    diagonals = np.array([factor.diagonal() for factor in cscs_path(data, lambdas, n_jobs=1)])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "problem.npz"
        np.savez(file, data=data, penalties=np.ascontiguousarray(lambdas / (2 * diagonals.T)))
        return json.loads(
            subprocess.check_output([PEERS_PYTHON, Path(__file__).with_name("cscs_peers.py"), file])
        )


def slides(data: Floats, lambdas: Floats) -> None:
    """Compiled, warm-started from λ to λ, and run to the same KKT residual."""
    covariance = data.T @ data / len(data)
    for k in range(len(covariance)):
        block, row = covariance[: k + 1, : k + 1].copy(), np.append(np.zeros(k), 1.0)
        for lam in lambdas:
            assert descend(CSCS, block, np.full(k, lam), row, 10**7) == CERTIFIED


def measure(name: str, data: Floats, lowest: float) -> list[str]:
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    lambdas = forty_lambdas(data, lowest)
    peers = time_peers(data, lambdas)
    # The time includes the Gram matrix, the certificates and making all 40 sparse matrices.
    ours = best_time(lambda: list(cscs_path(data, lambdas, n_jobs=1)), 9)
    slides(data[:, :2], lambdas)
    descent = best_time(lambda: slides(data, lambdas), 1)
    times = [f"{1000 * seconds:,.1f} ms" for seconds in (ours, *peers.values())]
    ratios = [f"{seconds / ours:.0f}x" for seconds in (min(peers.values()), descent)]
    return [f"{name}, p={data.shape[1]}, n={len(data)}, to {lowest} λ_max", *times, *ratios]


if __name__ == "__main__":
    calls = np.loadtxt(real_data() / "downloads/call-centre/call-center-data.txt")
    cases = [
        ("call centre", np.sqrt(calls[:205] + 0.25), 0.01),
        ("simulated", simulated(300, 150), 0.05),
        ("simulated", simulated(1000, 250), 0.1),
    ]
    header = [
        "data",
        "dagscope",
        "lasso_path",
        "lars_path_gram",
        "adelie",
        "over the fastest",
        "over the slides",
    ]
    print_table(header, (measure(*case) for case in cases))
