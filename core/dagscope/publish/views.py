"""The edge table of an analysis's view, which the picture, the tables and the exports all show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.analysis.choices import Weights
from dagscope.analysis.document import Analysis
from dagscope.analysis.edits import chosen_groups, has_own_weights
from dagscope.base.wording import listing
from dagscope.graph.result import Result
from dagscope.inference.contrast import between_groups, in_domain

MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class Shown:
    """Unless the weights are ``overall``, ``label`` says whose they are, and ``edges`` has their tests."""

    edges: pd.DataFrame
    label: str = ""
    domain: str | None = None
    groups: tuple[tuple[str, ...], tuple[str, ...]] | None = None

    @property
    def overall(self) -> bool:
        return self.domain is None and self.groups is None

    def drawn(self, faint: str) -> pd.DataFrame:
        """The edges for a picture. Those that are not clear get the colour ``faint``, and come last."""
        if self.overall:
            return self.edges
        faded = self.edges.assign(colour=np.where(self.edges["clear"], "", faint))
        return faded.sort_values("clear", ascending=False, kind="stable")


def shown_by(analysis: Analysis, result: Result) -> Shown:
    """Until both groups have a member, the view of two groups is that of all domains."""
    domains, view = result.dataset.domains, analysis.view
    if not has_own_weights(analysis):
        return Shown(result.edges)
    if view.weights == Weights.ONE:
        domain = view.domain if view.domain in domains else domains[0]
        label = f"{analysis.data.nouns.domain.one.capitalize()} “{domain}”"
        return Shown(in_domain(result, domain), label, domain=domain)
    first, second = chosen_groups(analysis)
    # A group B that was named stays its members, even if all of them are now left out.
    second = second if view.group_b else tuple(name for name in domains if name not in first)
    if not (first and second):
        return Shown(result.edges)
    label = f"Group A ({listing(first, MOST_NAMED)}) less group B ({listing(second, MOST_NAMED)})"
    return Shown(between_groups(result, first, second), label, groups=(first, second))
