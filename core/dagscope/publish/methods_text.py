"""A methods paragraph that states what was done, with its references."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from dagscope.analysis.document import Analysis
from dagscope.analysis.edits import version_of
from dagscope.base.wording import counted
from dagscope.data.dataset import Dataset
from dagscope.data.facts import (
    CONFOUNDS,
    COORDINATES,
    LOST_ROWS,
    NETWORK_ESTIMATED,
    region_facts,
    restless_domains,
)
from dagscope.data.nouns import Noun, Nouns
from dagscope.data.transforms import TRANSFORMS
from dagscope.graph.edges import Kind
from dagscope.graph.result import Result
from dagscope.graph.stability import LEAST_REPLICATION
from dagscope.inference.association import Association
from dagscope.methods.catalogue import METHODS
from dagscope.methods.options import OPTIONS
from dagscope.reading.study.confounds import FEWEST_SPARE_ROWS, SHORTEST_STRETCH
from dagscope.reading.study.sets import CONFOUND_SETS

_SOURCES = {
    "pic": "a penalised score of dagscope's own, on the principle that causal mechanisms change "
    "independently across domains; Ghassami et al., 2018",
    **dict.fromkeys(("ib", "mc", "hsic"), "Ghassami et al., 2018"),
    **dict.fromkeys(("cscs", "sparse-cholesky", "sparse-dag"), "see Khare et al., 2016"),
    **dict.fromkeys(("pc", "fci"), "Spirtes et al., 2000"),
    "ges": "Chickering, 2002",
    "lingam": "Shimizu et al., 2011",
    "fask": "Sanchez-Romero et al., 2019",
}


def methods_paragraph(
    analysis: Analysis, result: Result, tested: Association | None
) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    options = (analysis.origin.prepared_by or {}) | analysis.origin.all_options
    nouns = _of_recordings(analysis.data.nouns)
    paragraph = " ".join(
        [
            *_data(analysis, result.given, options, nouns),
            *_preparation(result.given, options, nouns),
            *_learning(analysis, result, nouns),
            *(_test(tested, nouns) if tested else ()),
            *_pictures(result.dataset),
            _versions(analysis, result, options),
        ]
    )
    references = tomllib.loads(files(__package__).joinpath("references.toml").read_text(encoding="utf-8"))
    return paragraph, [reference for key, reference in references.items() if key in paragraph]


def _of_recordings(nouns: Nouns) -> Nouns:
    """The paragraph counts people apart from what was recorded of them, which for regions is scans."""
    if nouns.variable.one == "region":
        return Nouns(nouns.variable, Noun("volume", "volumes"), Noun("scan", "scans"))
    return replace(nouns, domain=Noun("recording", "recordings"))


def _data(analysis: Analysis, dataset: Dataset, options: dict[str, Any], nouns: Nouns) -> Iterator[str]:
    people, (fewest, most) = len(set(dataset.people)), (dataset.sizes.min(), dataset.sizes.max())
    rows = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    yield (
        f"We analysed {'simulated ' if analysis.simulated else ''}series of "
        f"{nouns.variable.counted(len(dataset.variables))} in {nouns.domain.counted(len(dataset.domains))} "
        f"of {people:,} {'person' if people == 1 else 'people'}, "
        f"with {rows} {nouns.row.many} in {nouns.domain.indefinite}."
    )
    if (limit := options.get("max_motion")) is not None:
        yield f"People with a mean framewise displacement above {limit:g} mm were excluded."
    by_hand = set(analysis.left_out)
    restless = set(restless_domains(analysis.data, analysis.study.max_motion))
    if restless and restless <= by_hand:
        yield (
            f"We excluded {nouns.domain.counted(len(restless))} of people with a mean framewise "
            f"displacement above {analysis.study.max_motion:g} mm."
        )
        by_hand -= restless
    if by_hand:
        yield f"We excluded {nouns.domain.counted(len(by_hand))} by hand [give the reason]."


def _preparation(dataset: Dataset, options: dict[str, Any], nouns: Nouns) -> Iterator[str]:
    facts = dataset.domain_facts
    if facts is not None and CONFOUNDS in facts and LOST_ROWS in facts:
        used = set(facts[CONFOUNDS].dropna()) & set(CONFOUND_SETS)
        if used == {"none"}:
            yield "We regressed out no confounds ourselves [describe the pipeline's denoising]."
        for key in sorted(used - {"none"}):
            yield (
                f"From each scan we regressed out {CONFOUND_SETS[key].label}, with any cosine drift terms of "
                "its confounds file (Ciric et al., 2017), and dropped the volumes marked as not yet steady."
            )
        if (scrub := options.get("scrub")) is not None:
            yield (
                f"Volumes with a framewise displacement above {scrub:g} mm were removed, and so were "
                f"stretches of fewer than {SHORTEST_STRETCH} volumes between them (Power et al., 2014)."
            )
        if used != {"none"} or scrub is not None:
            yield f"Any scan with fewer than {FEWEST_SPARE_ROWS} volumes beyond its confounds was excluded."
        if lost := facts[LOST_ROWS].sum():
            yield f"The scans that we kept lost {lost / (lost + dataset.sizes.sum()):.1%} of their volumes."
    if options.get("detrend"):
        yield f"A linear trend was removed from each {nouns.domain.one}."
    if nuisance := options.get("nuisance"):
        yield f"We regressed out {nuisance if isinstance(nuisance, str) else ', '.join(nuisance)}."
    if dataset.transform != "none":
        yield f"The values were transformed: {TRANSFORMS[dataset.transform].label}."


def _learning(analysis: Analysis, result: Result, nouns: Nouns) -> Iterator[str]:
    settings, source = analysis.settings, _SOURCES.get(result.method)
    details = [
        f"{OPTIONS[name].label.lower()}: {OPTIONS[name].choices[value]}"
        for name, value in settings.changed_options().items()
    ]
    if result.lam is not None:
        details.insert(0, f"λ = {result.lam:.3g}, {'its default' if analysis.lam is None else 'set by hand'}")
    yield (
        f"One graph was learned for all {nouns.domain.many} by {METHODS[result.method].label}"
        + (f" ({source})" if source else "")
        + (f", with {'; '.join(details)}." if details else ".")
    )
    known = settings.knowledge
    if known.tiers or known.forbidden or known.required:
        yield "Prior knowledge constrained the search [describe it]."
    if result.levels:
        yield "The series were not stationary, so the graph was learned from their differences in time."
    if result.hidden:
        causes = counted(len(result.hidden_names), "hidden cause")
        yield f"The model allowed for {causes} of many {nouns.variable.many}."
    if result.measurement_noise is not None:
        yield "The edges were corrected for white measurement noise, estimated from the top of the spectrum."
    if result.has_loop:
        yield "The model allowed for feedback loops."
    yield (
        f"The graph has {counted(len(result.edges), 'edge')}, {result.edges['directed'].sum():,} with a "
        f"direction."
    )
    if result.replication and settings.replicates:
        yield f"A direction was kept only if at least {LEAST_REPLICATION:.0%} of half-samples gave it too."
    if result.replication:
        yield result.replication.summary


def _test(tested: Association, nouns: Nouns) -> Iterator[str]:
    plan = tested.design
    yield (
        f"In each {nouns.domain.one}, an edge's weight was estimated by regressing its target on the "
        "target's parents in the graph."
    )
    if (tested.result.edges["kind"] == Kind.UNDIRECTED).any():
        yield "An edge of unknown direction was fitted in the direction in which it is listed."
    if untested := len(tested.result.dataset.domains) - len(plan.values):
        yield f"The test left out {nouns.domain.counted(untested)} that lacked what it needs."
    if plan.paired:
        own = "difference between the conditions" if plan.groups else f"slope against {plan.test}"
        yield f"Each person's {own} was tested against zero by least squares (a two-sided t test)."
    else:
        kind = "an F test" if len(plan.groups) > 2 else "a two-sided t test"
        averaged = "averaged within people, and " if len(plan.values) > len(plan.tested) else ""
        yield f"The weights were {averaged}regressed on {plan.test} by ordinary least squares ({kind})."
    yield (
        f"We tested {tested.question}, in {tested.who}. With p-values adjusted over all edges "
        f"(Benjamini and Hochberg, 1995), {tested.outcome}."
    )


def _pictures(dataset: Dataset) -> Iterator[str]:
    if region_facts(dataset, NETWORK_ESTIMATED) is not None:
        yield (
            "For display only, each region took the network of the nearest of 300 reference regions "
            "(Seitzman et al., 2020)."
        )
    if region_facts(dataset, *COORDINATES) is not None:
        yield "Brain outlines derive from fsaverage5 (Fischl et al., 1999) and ICBM 152 (Fonov et al., 2011)."


def _versions(analysis: Analysis, result: Result, options: dict[str, Any]) -> str:
    libraries = ["numpy", "scipy", *(["nilearn"] if options.get("label_image") else [])]
    own = version_of(analysis, result)
    used = ", ".join(f"{name} {version(name)}" for name in libraries)
    return f"The analysis used dagscope {own} (seed {analysis.settings.seed}; {used})."
