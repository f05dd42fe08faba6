"""How many domains it takes to find the arrows."""

import pandas as pd

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data.simulation import simulate
from dagscope.inference.comparison import compare
from dagscope.methods.settings import Settings
from dagscope.teaching.direction import VOTERS
from dagscope.teaching.experiment import learned_edges

DOMAIN_COUNTS = (2, 5, 10, 20)
TRIAL_ROWS = 300


def accuracy_by_domains(
    model: str, variables: int, graphs: int, seed: int = 0, runner: Runner = DEFAULT_RUNNER
) -> pd.DataFrame:
    """The ``f1`` of directed edges, by ``method``, ``graph`` and ``domains``.

    No method's arrows are checked by replication, so all are scored on what they find in one fit.
    """
    seeds, seconds = range(seed, seed + graphs), 0.07 * variables * graphs
    tables = runner.map(
        _scores, (model, variables), seeds, activity="Learning simulated graphs", seconds=seconds
    )
    return pd.concat(tables, ignore_index=True)


def _scores(setting: tuple[str, int], seed: int) -> pd.DataFrame:
    model, variables = setting
    simulation = simulate(
        model, variables=variables, domains=DOMAIN_COUNTS[-1], rows=TRIAL_ROWS, density=0.5, seed=seed
    )
    rows = []
    for count in DOMAIN_COUNTS:
        # Every count takes the first domains of one simulation, so that only their number differs.
        dataset = simulation.dataset.select(domains=simulation.dataset.domains[:count])
        for method in VOTERS:
            edges = learned_edges(dataset, Settings(method, arrows="all"))
            rows.append((method, count, seed, compare(edges, simulation.truth).directions.f1))
    return pd.DataFrame(rows, columns=["method", "domains", "graph", "f1"])
