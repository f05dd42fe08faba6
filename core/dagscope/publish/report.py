"""One HTML file with the graph, its tables and its script. It has no JavaScript and loads nothing."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.wording import counted, listing
from dagscope.drawing.style import edge_colour
from dagscope.graph.edges import Kind
from dagscope.inference.changes import mechanism_changes
from dagscope.inference.comparison import compare, within
from dagscope.publish.publication import Publication
from dagscope.publish.scripting import SAVED_NAME, needs_saved, script
from dagscope.publish.section import Section
from dagscope.publish.study_report import study_sections
from dagscope.publish.svg import INK, MUTED, without_controls
from dagscope.reading.exports import SIGNATURE

MOST_ROWS, MOST_DRAWN, MOST_STRIPS = 300, 2000, 40
_MEANINGS = {
    "weight": "The weight is the change in the target for one unit of the source.",
    "strength": "The strength is the same in standard deviations.",
    "margin": "The margin is the score lost by the best graph that reverses the edge.",
    "frequency": "The frequency is the share of resamples with the edge: forward, backward or undirected.",
    "clear": "A weight is clear if it passes at a false discovery rate of 5%.",
}


def report(publication: Publication) -> str:
    page = _template().render(
        title=publication.analysis.title,
        facts=publication.facts(),
        notes=publication.notes(),
        sections=list(_sections(publication)),
    )
    return without_controls(page)


def _sections(publication: Publication) -> Iterator[Section]:
    analysis, result = publication.analysis, publication.result
    graph, *edges = _graph(publication)
    yield from (graph, *study_sections(publication), *edges)
    if len(result.dataset.domains) > 1:
        if len(result.edges):
            yield _weights_by_domain(publication)
        yield _mechanisms(publication)
    if analysis.reference is not None:
        yield _against_reference(result.edges, within(analysis.reference, result.variables))
    beside = [f"It reads the saved analysis, {SAVED_NAME}."] if needs_saved(analysis.origin) else []
    yield Section("Code", ["This script learns the same graph.", *beside], code=script(analysis))


def _graph(publication: Publication) -> Iterator[Section]:
    edges, shown = publication.edges(), publication.shown
    whose = [] if shown.overall else [f"Weights: {shown.label}."]
    count = counted(len(edges), "edge")
    if undirected := int((edges["kind"] == Kind.UNDIRECTED).sum()):
        count += f", {undirected:,} of unknown direction"
    cut = (
        [f"The {MOST_DRAWN:,} strongest are drawn."]
        if publication.is_diagram and len(edges) > MOST_DRAWN
        else []
    )
    yield Section("Graph", [f"{count}.", *cut], figure=publication.figure(MOST_DRAWN))
    if len(edges):
        table = edges.drop(columns=["directed", "weights_of"], errors="ignore")
        # A column that says nothing of any edge only widens the table.
        table = table.dropna(axis="columns", how="all").drop(columns=[] if edges["lag"].any() else ["lag"])
        meanings = [meaning for name, meaning in _MEANINGS.items() if name in table]
        yield Section("Edges", [*whose, *meanings], table=table)


def _weights_by_domain(publication: Publication) -> Section:
    result = publication.result
    edges = result.edges.head(MOST_STRIPS)
    weights = result.parameters.weights["weight"].to_numpy().reshape(len(result.edges), -1)[: len(edges)]
    fitted = pd.DataFrame(weights)
    spread = edges[["source", "target", "lag"] if edges["lag"].any() else ["source", "target"]].assign(
        lowest=fitted.min(axis=1), median=fitted.T.quantile(0.5), highest=fitted.max(axis=1)
    )
    variable, domain = publication.analysis.data.nouns.variable, publication.analysis.data.nouns.domain
    sentences = [
        f"Least squares on each {variable.one}'s parents, with a dot for each {domain.one} and a line at 0."
    ]
    if len(result.edges) > MOST_STRIPS:
        sentences.append(f"These are the {MOST_STRIPS} strongest edges.")
    return Section(f"Weights by {domain.one}", sentences, table=spread, strips=list(map(_strip, weights)))


def _mechanisms(publication: Publication) -> Section:
    changes, nouns = mechanism_changes(publication.result.parameters), publication.analysis.data.nouns
    sentences = [
        f"Whether each {nouns.variable.one}'s weights, noise and level differ across {nouns.domain.many} "
        "by more than chance."
    ]
    if odd := list(changes.odd_domains["domain"]):
        sentences.append(f"{nouns.domain.many.capitalize()} that stand apart: {listing(odd, 20)}.")
    table = changes.mechanisms[["variable", "weights_change", "noise_changes", "level_shifts"]]
    table = table.rename(columns={"variable": nouns.variable.one})
    return Section("Which mechanisms change", sentences, table=table)


def _against_reference(edges: pd.DataFrame, reference: pd.DataFrame) -> Section:
    comparison = compare(edges, reference)
    distance = (
        f"The structural Hamming distance to its {counted(len(reference), 'edge')} is {comparison.shd:,}."
    )
    return Section("Against the reference graph", [distance], table=comparison.table())


def _strip(weights: Floats) -> list[float]:
    known = weights[np.isfinite(weights)]
    return (known / (np.abs(known).max(initial=0) or 1)).tolist()


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float) and np.isfinite(value):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return "" if isinstance(value, float) or pd.isna(value) else str(value)


@cache
def _template() -> Any:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"cell": _cell, "is_numeric": lambda dtype: dtype.kind in "iuf"}
    constants = {"signature": SIGNATURE, "ink": INK, "muted": MUTED, "most_rows": MOST_ROWS}
    source = (files("dagscope.publish") / "report.html").read_text(encoding="utf-8")
    return environment.from_string(source, constants | {"colour": edge_colour})
