"""F1 of directed edges for PIC and its peers, all at their defaults.

The peers are slow, so their graphs are kept under ``output/``. ``--peers`` only fills that store.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from common import OUTPUT, PEERS_PYTHON, print_table
from dagscope import methods
from dagscope.data.dataset import Dataset
from dagscope.data.simulation import Simulation
from dagscope.inference.comparison import compare
from dagscope.methods.settings import Settings
from pic_cases import RECORDED, cases, right_and_reversed

SECONDS = 60  # Of processor time, for one peer on one data set.
QUIET = os.environ | {"TQDM_DISABLE": "1"}  # CD-NOD draws progress bars even when told not to.
OURS = {"pic": "PIC", "ib": "IB", "mc": "MC"}
PEERS = {"cdnod": "CD-NOD", "ges": "GES", "lingam": "multi-group LiNGAM", "gnies": "GnIES"}


def stored(dataset: Dataset) -> Path:
    digest = hashlib.sha256(np.vstack(dataset.blocks).tobytes()).hexdigest()
    file = OUTPUT / "pic" / f"{digest[:16]}.npz"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, *dataset.blocks)
    return file


def run_peer(peer: str, datasets: list[Dataset]) -> None:
    python = PEERS_PYTHON if peer in ("lingam", "gnies") else sys.executable
    files = [file for file in map(stored, datasets) if not file.with_suffix(f".{peer}.json").exists()]
    if files:
        script = Path(__file__).with_name("pic_peers.py")
        subprocess.run([python, script, peer, str(SECONDS), *files], check=True, env=QUIET)


def edges_of(method: str, dataset: Dataset) -> pd.DataFrame | None:
    if method in OURS:
        return methods.fit(dataset, Settings(method)).at().edges
    edges = json.loads(stored(dataset).with_suffix(f".{method}.json").read_text())
    if edges is None:
        return None
    names = dataset.variables
    rows = [(names[source], names[target], directed) for source, target, directed in edges]
    return pd.DataFrame(rows, columns=["source", "target", "directed"])


def mean_f1(method: str, draws: list[Simulation]) -> str:
    """The mean over the runs that finished, with their number if not all did."""
    graphs = [(edges_of(method, draw.dataset), draw.truth) for draw in draws]
    scores = [compare(edges, truth).directions.f1 for edges, truth in graphs if edges is not None]
    if not scores:
        return "did not finish"
    return f"{np.mean(scores):.2f}" + (f" ({len(scores)} finished)" if len(scores) < len(draws) else "")


def in_detail(draw: Simulation) -> list[object]:
    """PIC's edges regardless of direction, and its arrows among the reference's edges."""
    edges = methods.fit(draw.dataset, Settings("pic")).at().edges
    f1 = compare(edges, draw.truth).edges.f1
    return [len(edges), len(draw.truth), f"{f1:.2f}", *right_and_reversed(edges, draw.truth)]


def main() -> None:
    settings = cases()
    for peer in PEERS:
        run_peer(peer, [draw.dataset for draws in settings.values() for draw in draws])
    if "--peers" not in sys.argv:
        methods = OURS | PEERS
        rows = ([name, *(mean_f1(method, draws) for method in methods)] for name, draws in settings.items())
        print_table(["data", *methods.values()], rows)
        header = [
            "data",
            "edges found",
            "in the reference",
            "F1 without direction",
            "arrows right",
            "reversed",
        ]
        print_table(header, ([name, *in_detail(settings[name][0])] for name in RECORDED))


if __name__ == "__main__":
    main()
