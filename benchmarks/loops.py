"""Loops, hidden causes and lags: the default beside Tetrad's BOSS and FASK, PCMCI+ and VARLiNGAM.

``python benchmarks/loops.py [feedback] [simulated] [lags]``. Each cell is the mean F1 of directed edges,
where an undirected edge counts as half an edge each way, and the median processor time. The peers' graphs
are kept under ``output/``.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dagscope
from common import OUTPUT, PEERS_PYTHON, print_table, real_data
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import Simulation, simulate
from dagscope.inference.comparison import compare
from tetrad import Run, tetrad

Learner = Callable[[Dataset], Run]
SEEDS = range(1000, 1003)

_bold = partial(simulate, "bold", domains=20, rows=500, measurement_noise=0.45)
SIMULATED = {
    "BOLD, 10 regions, no loop": partial(_bold, variables=10, density=0.2),
    "BOLD, 10 regions, 3 two-way loops": partial(_bold, variables=10, density=0.15, loops=3),
    "BOLD, 10 regions, a loop of 6": partial(_bold, variables=10, density=0.1, loops=1, loop_length=6),
    "BOLD, 30 regions, 5 two-way loops": partial(_bold, variables=30, density=0.06, loops=5),
    "BOLD, 5 regions, 3 two-way loops": partial(_bold, variables=5, density=0.2, loops=3),
    "drift, skewed noise, 2 loops": partial(simulate, "drift", variables=10, loops=2, skewed=True),
    "drift, normal noise, 2 loops": partial(simulate, "drift", variables=10, loops=2),
    "fixed weights, changing normal noise, 2 loops": partial(simulate, "noise", variables=10, loops=2),
    "drift, 30 variables, 2 hidden causes of all": partial(
        simulate, "drift", variables=30, density=0.1, hidden_causes=2
    ),
}
LAGS = 2
_lagged = partial(simulate, variables=8, rows=300, density=0.2, lags=LAGS)
LAGGED = {
    "drift": partial(_lagged, "drift"),
    "drift, skewed noise": partial(_lagged, "drift", skewed=True),
    "fixed weights, changing noise": partial(_lagged, "noise"),
    "drift, no edge within a row": partial(_lagged, "drift", density=0),
    "drift, 60 rows a domain": partial(_lagged, "drift", rows=60),
}


def ours(method: str, dataset: Dataset, lags: int = 0) -> Run:
    start = time.process_time()
    edges = dagscope.learn(dataset, method, lags=lags, n_jobs=1).edges
    return Run(edges, time.process_time() - start)


def lag_peer(peer: str, dataset: Dataset) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data.npz"
        np.savez(file, *dataset.blocks)
        command = [PEERS_PYTHON, str(Path(__file__).with_name("lag_peers.py")), peer, str(LAGS), str(file)]
        found = json.loads(subprocess.check_output(command).splitlines()[-1])
    rows = [(dataset.variables[i], dataset.variables[j], *rest) for i, j, *rest in found["edges"]]
    return Run(pd.DataFrame(rows, columns=["source", "target", "directed", "lag"]), found["seconds"])


def kept(run: Callable[..., Run], peer: str, dataset: Dataset) -> Run:
    file = OUTPUT / "loops" / f"{dataset.fingerprint[:16]}.{peer}.json"
    if not file.exists():
        edges, seconds = run(peer, dataset)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"edges": edges.to_dict("list"), "seconds": seconds}))
    found = json.loads(file.read_text())
    return Run(pd.DataFrame(found["edges"]), found["seconds"])


WITHIN_ROWS: dict[str, Learner] = {
    "PIC": partial(ours, "pic"),
    "our FASK": partial(ours, "fask"),
    "Tetrad's FASK": partial(kept, tetrad, "fask"),
    "Tetrad's BOSS": partial(kept, tetrad, "boss"),
}
WITH_LAGS: dict[str, Learner] = {
    "PIC": partial(ours, "pic", lags=LAGS),
    "PCMCI+": partial(kept, lag_peer, "pcmci"),
    "PCMCI+ at 0.0001": partial(kept, lag_peer, "pcmci-strict"),
    "VARLiNGAM": partial(kept, lag_peer, "varlingam"),
}


def feedback() -> dict[str, list[Simulation]]:
    """The networks of Sanchez-Romero et al. (2019), each alone and then all together."""
    networks = {
        file.name.removesuffix(".csv.gz"): Simulation(
            dagscope.read(file).dataset, pd.read_csv(str(file).replace(".csv.gz", ".truth.csv"))
        )
        for file in sorted((real_data() / "feedback").glob("*.csv.gz"))
    }
    return {name: [network] for name, network in networks.items()} | {"mean": list(networks.values())}


def scored(learner: Learner, draws: Iterable[Simulation]) -> str:
    runs = [(learner(draw.dataset), draw.truth) for draw in draws]
    f1 = np.mean([compare(run.edges, truth).directions.f1 for run, truth in runs])
    return f"{f1:.2f} ({np.median([run.seconds for run, _ in runs]):.2f} s)"


def table(cases: dict[str, list[Simulation]], learners: dict[str, Learner]) -> None:
    rows = ([name, *(scored(one, draws) for one in learners.values())] for name, draws in cases.items())
    print_table(["data", *learners], rows)


def fask_agreement(networks: list[Simulation]) -> str:
    ours, theirs = (
        {
            (number, source, target)
            for number, network in enumerate(networks)
            for source, target in WITHIN_ROWS[name](network.dataset).edges[["source", "target"]].to_numpy()
        }
        for name in ("our FASK", "Tetrad's FASK")
    )
    return (
        f"Our FASK draws {len(ours)} arrows and Tetrad's {len(theirs)}; {len(ours & theirs)} are the same.\n"
    )


def main(parts: list[str]) -> None:
    ours("pic", simulate("drift", skewed=True).dataset)  # Loads the compiled code.
    if "feedback" in parts:
        networks = feedback()
        table(networks, WITHIN_ROWS)
        print(fask_agreement(networks["mean"]))
    for part, models, learners in ("simulated", SIMULATED, WITHIN_ROWS), ("lags", LAGGED, WITH_LAGS):
        if part in parts:
            table({name: [draw(seed=seed) for seed in SEEDS] for name, draw in models.items()}, learners)


if __name__ == "__main__":
    main(sys.argv[1:] or ["feedback", "simulated", "lags"])
