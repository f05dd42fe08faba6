"""Ready-made analyses: three simulated, and five of real data that is downloaded on request."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dagscope.analysis.document import Analysis
from dagscope.analysis.origin import Origin, Upload
from dagscope.analysis.rereading import notes_of
from dagscope.base.declared import naming_options
from dagscope.base.errors import InputError
from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.data import simulated_examples
from dagscope.data.dataset import Dataset
from dagscope.data.nouns import Noun, Nouns
from dagscope.examples import download, simulated_study
from dagscope.examples.catalogue import EXAMPLES, Example
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.settings import Settings
from dagscope.reading.nouns import with_nouns
from dagscope.reading.options import ReadOptions
from dagscope.reading.reader import Reading

__all__ = ["EXAMPLES", "Example", "analysis_of", "load", "origin_of", "source"]


@naming_options(ReadOptions)
def load(key: str, **options: Any) -> Analysis:
    """An example with fitting settings.

    Parameters
    ----------
    key
        A key of ``EXAMPLES``.

    Returns
    -------
    The analysis. Each option below replaces the example's own, and None takes one back.

    Other Parameters
    ----------------
    """
    origin = origin_of(key).corrected(options)
    return analysis_of(origin, origin.read())


def source(key: str, runner: Runner = DEFAULT_RUNNER) -> Dataset | list[Path]:
    """An example as it comes: its files, downloaded if need be, or the simulated numbers."""
    if key not in EXAMPLES:
        raise InputError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    if key == "simulated-call-centre":
        return with_nouns(simulated_examples.call_centre())
    if key == "simulated-hippocampus":
        nouns = Nouns(Noun("region", "regions"), domain=Noun("day", "days"))
        return replace(simulated_examples.hippocampus().dataset, nouns=nouns)
    if key == "simulated-study":
        return simulated_study.study()
    return download.fetch(key, runner)


def origin_of(key: str, runner: Runner = DEFAULT_RUNNER) -> Origin:
    """It holds the example's files or numbers, so that a saved analysis of it needs no download."""
    found = source(key, runner)
    if isinstance(found, Dataset):
        return Origin(key, defaults=EXAMPLES[key].options, numbers=found)
    uploads = tuple(Upload(path.name, path.read_bytes()) for path in found)
    return Origin(key, defaults=EXAMPLES[key].options, uploads=uploads)


def analysis_of(origin: Origin, reading: Reading) -> Analysis:
    """What is known of the graph is cut down to the variables that the reading still has."""
    assert origin.example is not None
    example, dataset = EXAMPLES[origin.example], reading.dataset
    names = origin.all_options.get("rename") or {}
    edges = [tuple(names.get(end, end) for end in edge) for edge in example.reference]
    edges = [edge for edge in edges if set(edge) <= set(dataset.variables)]
    causes = tuple(name for name in example.causes if name in dataset.variables)
    effects = tuple(name for name in dataset.variables if name not in causes)
    return Analysis(
        example.title,
        dataset,
        Settings(example.method, knowledge=Knowledge(tiers=(causes, effects) if causes else ())),
        origin,
        reference=pd.DataFrame(edges, columns=["source", "target"]) if edges else None,
        simulated=example.simulated,
        notes=notes_of(reading),
    )
