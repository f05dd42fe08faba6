"""Tetrad's BOSS and FASK, on the rows centred in each domain, with SEM BIC at a penalty of 2.

They run in the peers' environment. ``JAVA_HOME`` must be Java 21.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from common import PEERS_PYTHON
from dagscope.data.dataset import Dataset


class Run(NamedTuple):
    #: ``source, target, directed``. A two-way loop is two rows.
    edges: pd.DataFrame
    #: Processor time on one core, without starting Java or handing it the data.
    seconds: float


def tetrad(algorithm: Literal["boss", "fask"], dataset: Dataset, repeats: int = 1) -> Run:
    """For a fair time take 2 or more ``repeats``, since Java compiles during the first."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data.npz"
        np.savez(file, *dataset.blocks)
        script = Path(__file__).with_name("tetrad_runner.py")
        subprocess.run(
            [PEERS_PYTHON, script, algorithm, str(repeats), file], check=True, stdout=subprocess.DEVNULL
        )
        found = json.loads(file.with_suffix(".json").read_text())
    names = dataset.variables
    rows = [(names[source], names[target], directed) for source, target, directed in found["edges"]]
    return Run(pd.DataFrame(rows, columns=["source", "target", "directed"]), found["seconds"])
