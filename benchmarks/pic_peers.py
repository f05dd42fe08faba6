"""Run one peer on saved data sets: ``python pic_peers.py PEER SECONDS FILE.npz...``.

Beside each file goes ``FILE.PEER.json``: ``[source, target, directed]`` for each edge, or null where the
peer failed or used up its processor time. It imports nothing of dagscope, so it also runs in the peers'
own environment.
"""

import json
import signal
import sys
import warnings
from pathlib import Path

import numpy as np

Blocks = list[np.ndarray]


def lingam(blocks: Blocks) -> np.ndarray:
    """Multi-group DirectLiNGAM. It gives a graph for each domain: keep the edges that most of them have."""
    from lingam import MultiGroupDirectLiNGAM

    matrices = MultiGroupDirectLiNGAM().fit(blocks).adjacency_matrices_
    return np.mean([matrix != 0 for matrix in matrices], axis=0).T > 0.5


def gnies(blocks: Blocks) -> np.ndarray:
    """GnIES with its ranking search, which its authors offer as the fast one."""
    import gnies

    return gnies.fit(blocks, approach="rank")[1] != 0


def cdnod(blocks: Blocks) -> np.ndarray:
    from causallearn.search.ConstraintBased.CDNOD import cdnod

    domain = np.repeat(np.arange(len(blocks), dtype=float), [len(block) for block in blocks])
    return cdnod(np.vstack(blocks), domain[:, None], show_progress=False).G.graph[:-1, :-1] == -1


def ges(blocks: Blocks) -> np.ndarray:
    """GES on the pooled rows, each domain centred on its own mean."""
    from causallearn.search.ScoreBased.GES import ges

    return ges(np.vstack([block - block.mean(axis=0) for block in blocks]))["G"].graph == -1


def _out_of_time(*_: object) -> None:
    raise TimeoutError


def main(peer: str, seconds: str, *files: str) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, _out_of_time)
    for file in map(Path, files):
        signal.setitimer(signal.ITIMER_PROF, float(seconds), 1)
        try:
            joined = globals()[peer](list(np.load(file).values()))
            pairs = np.argwhere(joined).tolist()
            edges = [(i, j, not joined[j, i]) for i, j in pairs if i < j or not joined[j, i]]
        except (TimeoutError, ValueError, np.linalg.LinAlgError):
            edges = None
        signal.setitimer(signal.ITIMER_PROF, 0)
        file.with_suffix(f".{peer}.json").write_text(json.dumps(edges))


if __name__ == "__main__":
    main(*sys.argv[1:])
