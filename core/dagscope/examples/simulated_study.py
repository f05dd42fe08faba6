"""A simulated fMRI study: an invented atlas, invented people, and effects that are planted."""

from itertools import pairwise

import numpy as np
import pandas as pd

from dagscope.base.findings import Log
from dagscope.data.dataset import PERSON, Dataset
from dagscope.data.facts import MEAN_FD
from dagscope.data.simulation import draw_rows
from dagscope.reading.nouns import with_nouns
from dagscope.reading.study.atlas import regions
from dagscope.reading.study.sheet import Sheet

#: Each network's regions, near where a brain has them: MNI millimetres from the midline, forward and up.
_PLACES = {
    "Vis": {"Striate": (9, -90, 2), "Lateral": (38, -80, 8), "Fusiform": (29, -58, -13)},
    "SomMot": {"Foot": (11, -30, 68), "Hand": (39, -21, 55), "Face": (56, -6, 29)},
    "DorsAttn": {"MT": (50, -62, -4), "IPS": (27, -60, 52), "FEF": (26, -3, 57)},
    "Salience": {"Insula": (37, 16, 0), "ACC": (8, 18, 38), "SMG": (58, -36, 32)},
    "Limbic": {"Hippocampus": (25, -21, -17), "Pole": (38, 8, -32), "OFC": (16, 36, -18)},
    "Cont": {"Parietal": (46, -48, 48), "DLPFC": (42, 26, 30), "Frontopolar": (31, 54, 6)},
    "Default": {
        "PCC": (8, -52, 28),
        "Angular": (47, -67, 30),
        "Temporal": (59, -16, -13),
        "mPFC": (8, 53, 16),
    },
}
_BETWEEN_NETWORKS = [
    ("Vis_Lateral", "DorsAttn_MT"),
    ("Vis_Fusiform", "Limbic_Hippocampus"),
    ("DorsAttn_IPS", "Cont_Parietal"),
    ("DorsAttn_FEF", "SomMot_Hand"),
    ("Salience_Insula", "Cont_DLPFC"),
    ("Limbic_Hippocampus", "Default_PCC"),
    ("Limbic_OFC", "Default_mPFC"),
    ("Default_PCC", "Default_mPFC"),
]
#: What is added to a weight in patients, in the memory task, and for each decade of age.
IN_PATIENTS = {
    ("LH_Default_PCC", "LH_Default_mPFC"): -0.25,
    ("RH_Default_PCC", "RH_Default_mPFC"): -0.2,
    ("LH_Limbic_Hippocampus", "LH_Default_PCC"): -0.2,
    ("LH_Default_Angular", "LH_Default_Temporal"): -0.15,
    ("RH_Salience_Insula", "RH_Cont_DLPFC"): 0.25,
    ("RH_Salience_Insula", "RH_Salience_ACC"): 0.2,
    ("LH_Salience_Insula", "RH_Salience_Insula"): 0.2,
}
IN_TASK = {("LH_Cont_Parietal", "LH_Cont_DLPFC"): 0.15, ("RH_Cont_Parietal", "RH_Cont_DLPFC"): 0.15}
BY_DECADE = {("LH_SomMot_Hand", "LH_SomMot_Face"): -0.1}
_CHAINS = [
    (f"{network}_{cause}", f"{network}_{effect}")
    for network, own in _PLACES.items()
    for cause, effect in pairwise(own)
]
EDGES = (
    *((f"{side}_{a}", f"{side}_{b}") for side in ("LH", "RH") for a, b in (*_CHAINS, *_BETWEEN_NETWORKS)),
    *(
        (f"LH_{network}_{next(iter(own))}", f"RH_{network}_{next(iter(own))}")
        for network, own in _PLACES.items()
    ),
)


def study(people: int = 40, rows: int = 200, seed: int = 0) -> Dataset:
    """44 regions in patients and controls, each scanned at rest and in a memory task."""
    rng, atlas = np.random.default_rng(seed), _atlas()
    names, facts = pd.Index(atlas["name"]), _scans(people, rng)

    def matrix(values: dict[tuple[str, str], float]) -> np.ndarray:
        weights = np.zeros((len(names), len(names)))
        weights[tuple(names.get_indexer(ends) for ends in zip(*values, strict=True))] = list(values.values())
        return weights

    usual = matrix({edge: rng.uniform(0.35, 0.6) for edge in EDGES})
    weights = usual + (usual != 0) * rng.normal(0, 0.1, (people, *usual.shape)).repeat(2, axis=0)
    for effect, amount in (
        (IN_PATIENTS, facts["group"] == "patient"),
        (IN_TASK, facts["task"] == "memory"),
        (BY_DECADE, (facts["age"] - 40) / 10),
    ):
        weights += amount.to_numpy(dtype=float)[:, None, None] * matrix(effect)
    variances = np.exp(rng.uniform(-0.8, 0.8, (len(facts), len(names))))
    dataset = Dataset(
        tuple(names),
        tuple(facts.index),
        tuple(draw_rows(weights, variances, rows, rng)),
        variable_facts=regions(list(names), [Sheet("the simulated atlas", atlas)], Log()),
        domain_facts=facts,
    )
    return with_nouns(dataset)


def _atlas() -> pd.DataFrame:
    rows = [
        (f"{side}_{network}_{name}", network, sign * x, y, z)
        for side, sign in (("LH", -1), ("RH", 1))
        for network, own in _PLACES.items()
        for name, (x, y, z) in own.items()
    ]
    return pd.DataFrame(rows, columns=["name", "network", "x", "y", "z"])


def _scans(people: int, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            PERSON: [f"sub-{number + 1:02}" for number in range(people)],
            "group": np.resize(["control", "patient"], people),
            "age": rng.integers(20, 61, people).astype(float),
            "sex": rng.choice(["F", "M"], people),
            "site": rng.choice(["north", "south"], people),
            MEAN_FD: rng.lognormal(np.log(0.15), 0.5, people),
        }
    )
    scans = table.loc[table.index.repeat(2)].assign(task=np.resize(["rest", "memory"], 2 * people))
    scans[MEAN_FD] = (scans[MEAN_FD] * rng.uniform(0.8, 1.2, len(scans))).round(3)
    return scans.set_axis(
        [f"{person}_task-{task}" for person, task in zip(scans[PERSON], scans["task"], strict=True)]
    )
