"""What the pictures show: the regions, the edges that matter most, and the words that explain them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np
import pandas as pd

from dagscope.base.wording import counted
from dagscope.data.dataset import Dataset
from dagscope.data.facts import (
    COORDINATES,
    HEMISPHERE,
    LABEL,
    NETWORK,
    NETWORK_ESTIMATED,
    region_facts,
    short_names,
)
from dagscope.drawing.style import GREY, MUTED, NEGATIVE, POSITIVE
from dagscope.graph.edges import edge_labels
from dagscope.graph.result import Result
from dagscope.inference.association import FALSE_DISCOVERY_RATE, Association

NO_NETWORK = "Other"
#: Near to the colours that readers know from Yeo et al. (2011), by the start of a network's name.
_CUSTOMARY = {
    "#8b3a9e": ("vis",),
    "#4f7fae": ("som",),
    "#2e8b3d": ("dorsattn", "dorsal", "attention"),
    "#d070e0": ("salvent", "salience", "ventral"),
    "#b5c46a": ("limbic",),
    "#eba53a": ("cont", "frontopar"),
    "#cf4452": ("default",),
}
_FURTHER = (
    "#1fb5ad",
    "#7a5230",
    "#2b3a8c",
    "#f29cb0",
    "#5a6b2f",
    "#8fd0f0",
    "#7d1f3f",
    "#e3cf2e",
    "#9e93d6",
    "#7fd69a",
)
#: A t statistic of this size gets the widest line.
_WIDEST_T = 8


@dataclass(frozen=True, eq=False)
class Scene:
    """``edges`` has the most telling first, and the first ``most`` are drawn as lines.

    Beside an edge's key and kind it has ``size`` (signed, 1 for the widest line), ``colour``, ``bold``, and
    the ``tip`` that describes it. ``keys`` are the legend's colour, boldness and words for each sort of line.
    """

    dataset: Dataset
    edges: pd.DataFrame
    most: int
    title: str
    subtitle: str
    keys: tuple[tuple[str, bool, str], ...]
    width_means: str
    note: str = ""

    @cached_property
    def drawn(self) -> pd.DataFrame:
        return self.edges.head(self.most)

    @cached_property
    def regions(self) -> pd.DataFrame:
        """Every variable's label, network, hemisphere, coordinates, colour, ``brief`` name and ``load``."""
        dataset = self.dataset
        facts = pd.DataFrame() if dataset.variable_facts is None else dataset.variable_facts
        regions = facts.reindex(index=list(dataset.variables), columns=[NETWORK, HEMISPHERE, *COORDINATES])
        networks = regions[NETWORK].astype(object).fillna(NO_NETWORK).astype(str)
        drawn = self.drawn
        loads = np.tile(drawn["size"].abs() * np.where(drawn["bold"], 1, 0.1), 2)
        ends = pd.Series(loads).groupby(np.concatenate([drawn["source"], drawn["target"]])).sum()
        labels = short_names(dataset)
        return regions.assign(
            **{LABEL: labels, NETWORK: networks},
            brief=list(map(_brief, labels.values(), regions[HEMISPHERE], networks)),
            colour=networks.map(_colours(networks.unique().tolist())),
            load=ends.reindex(regions.index, fill_value=0.0),
        )

    @cached_property
    def networks(self) -> dict[str, str]:
        """Each network's colour, in the order of the alphabet, with the regions that have none last."""
        colours = dict(zip(self.regions[NETWORK], self.regions["colour"], strict=True))
        return {name: colours[name] for name in sorted(colours, key=lambda name: (_is_leftover(name), name))}

    @property
    def network_heading(self) -> str:
        return (
            "Network"
            if region_facts(self.dataset, NETWORK_ESTIMATED) is None
            else "Network, estimated by place"
        )

    @property
    def limit_note(self) -> str:
        return (
            f"The {self.most:,} strongest of {len(self.edges):,} are drawn."
            if len(self.edges) > self.most
            else ""
        )


def of_weights(
    result: Result, edges: pd.DataFrame, title: str, subtitle: str, most: int, between: bool
) -> Scene:
    """``edges`` is an edge table. Where it has a column ``clear``, the edges that are not are faint.

    Its weights are differences ``between`` two groups, or else the edges' own.
    """
    edges = edges.assign(size=edges["strength"].fillna(0), bold=edges.get("clear", True))
    signs = ("higher in A", "higher in B") if between else ("positive weight", "negative weight")
    keys = [(POSITIVE, True, signs[0]), (NEGATIVE, True, signs[1])]
    if "clear" in edges:
        keys.append((MUTED, False, "pale: not clear of 0"))
    details = [f"weight {weight:.3g}" for weight in edges["weight"]]
    edges = _finished(result.dataset, edges, details)
    variables = result.dataset.nouns.variable.counted(len(result.variables))
    subtitle = f"{subtitle}: {counted(len(edges), 'edge')} among {variables}."
    return Scene(result.dataset, edges, most, title, subtitle, tuple(keys), "wider is stronger")


def of_test(tested: Association, faint_below: float, most: int, remark: str = "") -> Scene:
    """The edges that pass the correction, and faintly those with a p-value under ``faint_below``."""
    from scipy.special import ndtri

    table, plan = tested.ranked(), tested.design
    passes = table["q_value"] < FALSE_DISCOVERY_RATE
    # From the p-value, which an F test has too.
    sizes = np.sign(table["estimate"]) * np.minimum(-ndtri(table["p_value"] / 2) / _WIDEST_T, 1)
    edges = table.assign(size=sizes, bold=passes)[passes | (table["p_value"] < faint_below)]
    if len(plan.groups) > 2:
        keys = [(POSITIVE, True, f"differs by {plan.test}")]
    elif plan.groups:
        keys = [
            (POSITIVE, True, f"higher in {plan.named(0)}"),
            (NEGATIVE, True, f"higher in {plan.named(1)}"),
        ]
    else:
        keys = [(POSITIVE, True, f"rises with {plan.test}"), (NEGATIVE, True, f"falls with {plan.test}")]
    note = ""
    if not edges["bold"].all():
        keys.append((MUTED, False, f"pale: p < {faint_below:g}, but does not pass"))
        by_chance = counted(round(faint_below * table["p_value"].count()), "edge")
        note = f"With no effect at all, about {by_chance} would have p < {faint_below:g}."
    details = [
        f"{plan.contrast} {edge.estimate:+.3g}, p = {edge.p_value:.2g}, q = {edge.q_value:.2g}"
        for edge in edges.itertuples()
    ]
    dataset = tested.result.dataset
    title = tested.question[:1].upper() + tested.question[1:]
    subtitle = f"{remark}{tested.who}. {tested.outcome[:1].upper()}{tested.outcome[1:]}."
    edges = _finished(dataset, edges, details)
    return Scene(dataset, edges, most, title, subtitle, tuple(keys), "wider has a smaller p-value", note=note)


def _finished(dataset: Dataset, edges: pd.DataFrame, details: list[str]) -> pd.DataFrame:
    names = short_names(dataset)
    labels = edge_labels(edges.assign(source=edges["source"].map(names), target=edges["target"].map(names)))
    edges = edges.assign(
        colour=np.where(edges["size"] < 0, NEGATIVE, POSITIVE),
        tip=[f"{label}: {detail}" for label, detail in zip(labels, details, strict=True)],
    )
    return edges.sort_values("bold", ascending=False, kind="stable", ignore_index=True)


def _brief(label: str, hemisphere: object, network: str) -> str:
    """The label without what a picture's sides and colours say already, unless only a number is left."""
    sideless = label.removeprefix(f"{hemisphere} ")
    rest = sideless.removeprefix(f"{network} ")
    return sideless if rest.isdigit() else rest


def _is_leftover(network: str) -> bool:
    return network.casefold() in (NO_NETWORK.casefold(), "unassigned", "none")


def _colours(networks: list[str]) -> dict[str, str]:
    colours, customary, further = {}, dict(_CUSTOMARY), cycle(_FURTHER)
    for name in sorted(networks):
        own = next(
            (colour for colour, starts in customary.items() if name.casefold().startswith(starts)), None
        )
        if own:
            del customary[own]
        colours[name] = GREY if _is_leftover(name) else own or next(further)
    return colours
