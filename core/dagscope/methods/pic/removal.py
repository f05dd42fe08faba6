"""Hidden causes as a result shows them, and the data with them held fixed."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.wording import counted
from dagscope.data.dataset import Dataset, positions
from dagscope.data.nouns import Nouns
from dagscope.graph.hidden import HiddenCauses, without_causes
from dagscope.methods.pic.factors import Factors
from dagscope.methods.pic.moments import Moments, moments_of

_ALIGNMENTS = 5
#: With more edges a variable, loadings and edges can stand in for one another.
_MOST_EDGES = 3


@dataclass(frozen=True, eq=False)
class Removal:
    """Causes that mean the same in every domain, each with variance 1 there."""

    loadings: pd.DataFrame
    #: By domain: (variables, causes), from its centred rows in the data's units to the causes' scores.
    weights: dict[str, Floats]
    #: As ``Moments.loadings``, but in the data's units and order of variables.
    total_effects: Floats

    @classmethod
    def of(cls, moments: Moments, factors: Factors) -> "Removal":
        dataset, posterior = moments.dataset, factors.posterior
        covariances = moments.covariances.swapaxes(0, 1)
        deviations = np.sqrt(np.einsum("eii->ei", covariances))[:, :, None]
        root = np.linalg.cholesky(posterior.covariances(covariances)[1])
        loadings = factors.loadings @ root / deviations
        turns = _alignment(loadings)
        weights = np.linalg.solve(root, posterior.weights).mT @ turns / moments.scales[:, None]
        rows = positions(dataset.variables, moments.names)
        table = pd.DataFrame(
            np.average(loadings @ turns, axis=0, weights=moments.sizes)[rows],
            index=list(dataset.variables),
            columns=names_of_causes(turns.shape[2], dataset.variables),
        )
        return cls(
            table,
            dict(zip(dataset.domains, weights[:, rows], strict=True)),
            (_total_effects(moments, factors) * moments.scales[:, None])[:, rows],
        )

    def note(self, nouns: Nouns) -> str:
        return (
            f"PIC found {counted(self.loadings.shape[1], 'hidden cause')} of many {nouns.variable.many}, "
            "such as a global signal, a market or a shared drift. "
            "The edges are what hidden causes do not explain."
        )

    def causes_in(self, dataset: Dataset) -> HiddenCauses:
        """With a score for each of its rows. That is 0 in a domain that was left out of the fit."""
        unknown = np.zeros(self.loadings.shape)
        scores = tuple(
            (block - mean) @ self.weights.get(name, unknown)
            for name, block, mean in zip(dataset.domains, dataset.blocks, dataset.means, strict=True)
        )
        return HiddenCauses(self.loadings, scores)

    def held_fixed(self, dataset: Dataset) -> Moments:
        """The moments of the data that the causes were fitted to, given them."""
        blocks = map(without_causes, dataset.blocks, self.causes_in(dataset).scores)
        moments = moments_of(replace(dataset, blocks=tuple(blocks)))
        loadings = (
            self.total_effects[:, positions(moments.names, dataset.variables)] / moments.scales[:, None]
        )
        return replace(moments, loadings=np.ascontiguousarray(loadings))


def _alignment(loadings: Floats) -> Floats:
    """For each domain, the rotation that brings its loadings nearest the others' (Procrustes).

    The data cannot tell one rotation from another. The one chosen puts the causes in order of strength, and
    makes each one's loadings add up to more than 0.
    """
    causes = loadings.shape[2]
    common = np.linalg.svd(np.hstack(list(loadings)), full_matrices=False)[0][:, :causes]
    for _ in range(_ALIGNMENTS):
        left, _, right = np.linalg.svd(loadings.mT @ common)
        turns = left @ right
        common = (loadings @ turns).mean(axis=0)
    axes = np.linalg.svd(common, full_matrices=False)[2].T
    return turns @ axes * np.where((common @ axes).sum(axis=0) < 0, -1, 1)


def _total_effects(moments: Moments, factors: Factors) -> Floats:
    """As ``Moments.loadings``: of no causes, unless each domain has its own and the graph is sparse.

    They are evidence of direction. Take x → y, both moved by a cause: read the other way round, its direct
    effects would have to change in step with the weight and the noise.
    """
    domains, width, _ = factors.loadings.shape
    if domains == 1 or np.count_nonzero(factors.unmixing[0]) - width > _MOST_EDGES * width:
        return np.empty((0, width, len(moments.sizes)))
    precisions = np.einsum("eii->ei", factors.unmixing)[:, :, None]
    total = np.linalg.solve(factors.unmixing, factors.loadings * precisions)
    # No rotation would do here. A cause that varies more in some domains would change all its loadings alike.
    direct = factors.loadings * precisions.mean(axis=0)
    common = direct[0]
    for _ in range(_ALIGNMENTS):
        mixtures = np.linalg.pinv(np.linalg.pinv(common) @ direct)
        common = (direct @ mixtures).mean(axis=0)
    return (total @ mixtures).T


def names_of_causes(causes: int, taken: tuple[str, ...]) -> list[str]:
    names = (f"Hidden {number}" for number in range(1, causes + len(taken) + 1))
    return [name for name in names if name not in taken][:causes]
