"""``dagscope learn``."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dagscope.base import counted
from dagscope.methods import METHODS
from dagscope_dashboard.commands import study
from dagscope_dashboard.commands.method_flags import with_method_options
from dagscope_dashboard.commands.reading import print_notes, with_reader_options
from dagscope_dashboard.commands.running import Jobs, Scheduler, running

if TYPE_CHECKING:
    import pandas as pd

    from dagscope.graph import Result
    from dagscope.inference import Association

MOST_PRINTED = 40
PLAIN_MARKS = {
    "directed": "->",
    "undirected": "--",
    "hidden cause": "<->",
    "circle-arrow": "o->",
    "circle-circle": "o-o",
}


@with_reader_options
@with_method_options
def learn(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
    method: Annotated[
        str | None,
        typer.Option(
            metavar="M",
            help=f"{', '.join(METHODS)}. Default: pic, or cscs for one table whose columns are a sequence.",
        ),
    ] = None,
    lam: Annotated[
        str | None, typer.Option("--lambda", metavar="X|ebic|cv|bic", help="Larger keeps fewer edges.")
    ] = None,
    knowledge: Annotated[Path | None, typer.Option(metavar="FILE", help="A Tetrad knowledge file.")] = None,
    reference: Annotated[Path | None, typer.Option(metavar="FILE", help="A graph to compare with.")] = None,
    resamples: Annotated[
        int | None,
        typer.Option("--stability", min=2, metavar="N", help="Add each edge's frequency in N resamples."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same graph.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    output: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Write a file, in the format of its ending.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --output replace a file that is no earlier export.")
    ] = False,
    test: study.Test = None,
    adjust: study.Adjust = None,
    groups: study.Groups = None,
    picture: study.PictureFlag = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    *,
    chosen: dict[str, Any],
    options: dict[str, Any],
) -> None:
    """Learn a graph, and print its edges."""
    import dagscope
    from dagscope.analysis import Origin, StudyChoices, notes_of, title_of
    from dagscope.inference import stability
    from dagscope.publish import Publication, asked_for, check_output, write_export
    from dagscope.reading import knowledge_of, read, read_reference, without_exports

    for path in output or ():
        inputs = [*without_exports(files), *filter(None, (knowledge, reference))]
        check_output(path, inputs, overwrite=overwrite)
    asked = study.asked(test, adjust, groups)
    reading = read(files, **options)
    dataset = reading.dataset
    choices = asked_for(StudyChoices(), dataset, picture=picture, **asked)
    known, left_out = knowledge_of(knowledge, dataset.variables) if knowledge else (None, [])
    true_edges = read_reference(reference, dataset.variables) if reference else None
    with running(jobs, scheduler) as runner:
        result = dagscope.learn(
            dataset, method, lam=lam, knowledge=known, seed=seed, **vars(runner), **chosen
        )
        steady = stability(result, resamples=resamples, runner=runner) if resamples else None
    analysis = replace(
        result.analysis,
        title=title_of(Origin(files=tuple(file.name for file in files))),
        origin=Origin(files=tuple(map(str, files)), options=options),
        reference=true_edges,
        notes=notes_of(reading),
        study=choices,
    )
    publication = Publication(analysis, result, steady)
    tested = publication.test() if asked else None
    for path in output or ():
        write_export(publication, path, of_test=bool(asked))
    # Notes wait until nothing can fail, so that a refusal is the only message.
    later = [note for part in (result, steady, tested) if part for note in part.notes]
    notes = print_notes(reading.findings, [*left_out, *later])
    result = replace(result, edges=publication.edges(), notes=notes)
    (_print_json if as_json else _print_summary)(result, true_edges, tested)


def _print_json(result: "Result", reference: "pd.DataFrame | None", tested: "Association | None") -> None:
    from dagscope.inference import compare

    report: dict[str, Any] = {
        "method": result.method,
        "variables": result.variables,
        "order": result.order,
        "lambda": result.lam,
    }
    if result.hidden:
        report["hidden_causes"] = result.hidden.loadings.to_dict()
    if reference is not None:
        report["comparison"] = asdict(compare(result.edges, reference))
    if tested:
        report |= {"test": tested.summary, "tests": _records(tested.ranked())}
    typer.echo(json.dumps(report | {"edges": _records(result.edges), "notes": result.notes}, allow_nan=False))


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    # JSON has no infinity, which is the margin of an edge that cannot be reversed.
    return table.replace([float("inf"), float("nan")], None).to_dict("records")


def _print_summary(result: "Result", reference: "pd.DataFrame | None", tested: "Association | None") -> None:
    from dagscope.inference import compare

    edges = result.edges
    at = "" if result.lam is None else f" at λ = {result.lam:.4g}"
    found = f"{counted(len(edges), 'edge')} among {result.dataset.nouns.variable.counted(len(result.order))}"
    typer.echo(f"{METHODS[result.method].label}{at}: {found}")
    if len(edges):
        unused = ["directed", "kind"] if edges["lag"].any() else ["directed", "kind", "lag"]
        shown = edges.head(MOST_PRINTED).drop(columns=unused).dropna(axis="columns", how="all")
        shown.insert(1, "", edges["kind"].map(PLAIN_MARKS))
        typer.echo(shown.to_string(index=False, float_format="{:.4g}".format))
    if len(edges) > MOST_PRINTED:
        typer.echo(f"... and {len(edges) - MOST_PRINTED:,} weaker. --json or --output gives them all.")
    if reference is not None:
        scores = compare(edges, reference)
        typer.echo(
            f"Against the reference: F1 {scores.edges.f1:.2f} for edges and "
            f"{scores.directions.f1:.2f} for directions, SHD {scores.shd}"
        )
    if tested:
        study.print_tests(tested)
