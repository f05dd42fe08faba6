"""Times lasso solvers row by row on the penalties in a file, and prints JSON. Run by ``cscs_speed.py``.

It runs in the peers' environment. Each peer is handed the Gram matrix and the exact lasso penalty of every
row at every λ, which it could not know by itself, and works to its own default tolerance.
"""

import json
import sys
import warnings
from functools import partial

import adelie
import numpy as np
from sklearn.linear_model import lars_path_gram, lasso_path

from common import best_time

saved = np.load(sys.argv[1])
data, penalties = np.asfortranarray(saved["data"]), saved["penalties"]
size, width = data.shape
gram = data.T @ data
QUIET = {"early_exit": False, "progress_bar": False}


def lasso_path_on_gram(k: int) -> None:
    block, products = gram[:k, :k].copy(), gram[k, :k]
    lasso_path(data[:, :k], data[:, k], alphas=penalties[k], precompute=block, Xy=products, check_input=False)


def lasso_path_on_data(k: int) -> None:
    lasso_path(data[:, :k], data[:, k], alphas=penalties[k], precompute=False, check_input=False)


def lars(k: int) -> None:
    lars_path_gram(gram[k, :k], gram[:k, :k], n_samples=size, alpha_min=penalties[k, -1], method="lasso")


def adelie_on_gram(k: int) -> None:
    block = np.asfortranarray(gram[:k, :k].T)
    adelie.solver.gaussian_cov(block, gram[k, :k], lmda_path=size * penalties[k], **QUIET)


def adelie_on_data(k: int) -> None:
    adelie.grpnet(
        data[:, :k], adelie.glm.gaussian(data[:, k]), lmda_path=penalties[k], intercept=False, **QUIET
    )


def every_row(solver: object) -> None:
    for k in range(1, width):
        solver(k)


PEERS = {
    "lasso_path": (lasso_path_on_gram, lasso_path_on_data),
    "lars_path_gram": (lars,),
    "adelie": (adelie_on_gram, adelie_on_data),
}
warnings.simplefilter("ignore")
repeats = 3 if width < 500 else 1
times = {
    name: min(best_time(partial(every_row, way), repeats) for way in ways) for name, ways in PEERS.items()
}
print(json.dumps(times))
