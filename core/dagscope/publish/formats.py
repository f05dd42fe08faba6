"""Every file that can be exported, declared once for the library, ``--output`` and the Export page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dagscope.analysis.document import Analysis
from dagscope.analysis.learning import LearnedResult
from dagscope.base.errors import InputError
from dagscope.base.spreadsheets import csv_bytes, excel_bytes
from dagscope.graph.result import Result
from dagscope.inference.resampling import Stability
from dagscope.methods.fitting import fit
from dagscope.publish import graph_text
from dagscope.publish.publication import Publication
from dagscope.publish.report import report
from dagscope.publish.scripting import script
from dagscope.publish.study import asked_for
from dagscope.publish.writing import PathName, require_writable, write_whole
from dagscope.reading import tetrad


@dataclass(frozen=True)
class Format:
    """``endings`` are those of the file names that choose it. ``file_name`` is one such name."""

    label: str
    summary: str
    file_name: str
    endings: tuple[str, ...]
    build: Callable[[Publication], str | bytes]

    def content(self, publication: Publication) -> bytes:
        built = self.build(publication)
        return built.encode() if isinstance(built, str) else built


FORMATS = {
    "edges": Format(
        "Edge table (CSV)",
        "One row an edge, strongest first.",
        "edges.csv",
        (".csv",),
        lambda p: csv_bytes(p.edges()),
    ),
    "parameters": Format(
        "Parameters (CSV)",
        "Each domain's weights, noise variances and levels, with standard errors.",
        "parameters.csv",
        ("parameters.csv",),
        lambda p: csv_bytes(p.all_parameters()),
    ),
    "workbook": Format(
        "Workbook (Excel)",
        "Edges, parameters and settings, a sheet each.",
        "graph.xlsx",
        (".xlsx",),
        lambda p: excel_bytes(p.sheets()),
    ),
    "svg": Format(
        "Figure (SVG)",
        "The graph as you arranged it, for a paper or a drawing program.",
        "graph.svg",
        (".svg",),
        Publication.figure,
    ),
    "report": Format(
        "Report (HTML)",
        "Figure, tables, settings and code in one file that opens offline.",
        "report.html",
        (".html", ".htm"),
        report,
    ),
    "graphml": Format(
        "GraphML",
        "For Cytoscape, Gephi, igraph and networkx.",
        "graph.graphml",
        (".graphml",),
        lambda p: graph_text.graphml(p.viewed, p.positions),
    ),
    "dot": Format("DOT", "For Graphviz.", "graph.dot", (".dot", ".gv"), lambda p: graph_text.dot(p.viewed)),
    "tetrad": Format(
        "Tetrad",
        "For Tetrad and causal-learn. A space in a name becomes a full stop.",
        "graph.txt",
        (".txt", ".tetrad"),
        lambda p: tetrad.graph_text(p.result),
    ),
    "dagitty": Format(
        "dagitty",
        "For finding adjustment sets in dagitty or ggdag.",
        "graph.dagitty",
        (".dagitty", ".dagitty.txt"),
        lambda p: graph_text.dagitty(p.result, p.positions),
    ),
    "script": Format(
        "Script (Python)", "Learns the same graph.", "learn_graph.py", (".py",), lambda p: script(p.analysis)
    ),
    "analysis": Format(
        "Saved analysis",
        "The data, every choice and the graph, to reopen later.",
        "analysis.dagscope",
        (".dagscope",),
        Publication.saved,
    ),
}


#: Of an analysis that has a test. Where ``export`` is given one, each stands in for the format of its key.
TEST_FORMATS = {
    "edges": Format(
        "Tests (CSV)",
        "Each edge's estimate, error, p-value and q-value in the Study page's test.",
        "tests.csv",
        (".csv",),
        lambda p: csv_bytes(p.test().ranked()),
    ),
    "svg": Format(
        "Figure of the test (SVG)",
        "The picture on the Study page.",
        "tests.svg",
        (".svg",),
        lambda p: p.picture(p.test()),
    ),
}


def _format_key(path: PathName) -> str:
    """The format that a file's name chooses."""
    endings = {ending: key for key, chosen in FORMATS.items() for ending in chosen.endings}
    ending = max(filter(Path(path).name.lower().endswith, endings), key=len, default=None)
    if ending is None:
        usual = ", ".join(chosen.endings[0] for chosen in FORMATS.values())
        raise InputError(f"{path}: The name must end in one of {usual}.")
    return endings[ending]


def check_output(path: PathName, inputs: Iterable[PathName] = (), *, overwrite: bool = False) -> Format:
    """The format that a file's name chooses. Refuses what ``require_writable`` does."""
    chosen = FORMATS[_format_key(path)]
    require_writable(path, inputs, overwrite=overwrite)
    return chosen


def export(
    subject: Result | Analysis,
    path: PathName,
    result: Result | None = None,
    stability: Stability | None = None,
    *,
    overwrite: bool = False,
    test: str | None = None,
    adjust: Sequence[str] | str = (),
    groups: Sequence[str] | None = None,
    picture: str | None = None,
) -> None:
    """Write a graph to a file.

    Parameters
    ----------
    subject
        A result of ``learn``, or an analysis.
    path
        The file. Its ending chooses the format.
    result
        An analysis's graph, which is otherwise the one that it holds, or is learned again.
    stability
        Adds its frequencies to the tables.
    overwrite
        Replace the file even if it is no earlier export.
    test, adjust, groups
        As in ``associate``. A ``.csv`` is then the test's table and an ``.svg`` its picture, and the workbook
        and the report have them too.
    picture
        For data with an atlas: ``"brain"``, ``"3d"``, ``"ring"``, ``"networks"``, ``"region"`` or
        ``"diagram"``. By default, the one that suits the data.
    """
    analysis: object = subject
    if isinstance(subject, LearnedResult):
        analysis, result = subject.analysis, subject
    if not isinstance(analysis, Analysis):
        raise InputError("Export takes a result of dagscope.learn, or an Analysis.")
    check_output(path, overwrite=overwrite)
    study = asked_for(analysis.study, analysis.dataset, test, adjust, groups, picture)
    result = result or analysis.graph or fit(analysis.dataset, analysis.settings).at(analysis.lam)
    write_export(
        Publication(analysis.changed(study=study), result, stability), path, of_test=test is not None
    )


def write_export(publication: Publication, path: PathName, *, of_test: bool) -> None:
    """Write a file that ``check_output`` has allowed. ``of_test`` prefers the ``TEST_FORMATS``."""
    key = _format_key(path)
    chosen = TEST_FORMATS[key] if of_test and key in TEST_FORMATS else FORMATS[key]
    write_whole(path, chosen.content(publication))
