"""Reading knowledge and reference graphs from files."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from dagscope.base.errors import InputError
from dagscope.base.findings import DataError
from dagscope.base.spreadsheets import unguarded
from dagscope.base.wording import listing
from dagscope.graph.edges import SYMMETRIC, Kind, completed
from dagscope.graph.knowledge import Knowledge
from dagscope.reading import tetrad
from dagscope.reading.parsing.text import decoded, text_rows

#: A path, or an upload's name and content.
File = str | os.PathLike[str] | tuple[str, bytes]

MOST_BYTES = 50 * 2**20
# ``opened`` puts the name in front of each message.
_THE_FILE = "The file"
_ENDS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
_TRUTHS = {"true": True, "1": True, "yes": True, "": True, "false": False, "0": False, "no": False}


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes. Whatever is refused inside the block is told with the file's name."""
    name = file[0] if isinstance(file, tuple) else os.fspath(file)
    try:
        with io.BytesIO(file[1]) if isinstance(file, tuple) else Path(file).expanduser().open("rb") as stream:
            yield stream
    except OSError as failure:
        raise InputError(f"{name}: {failure.strerror or failure}.") from None
    except InputError as refusal:
        # The remedies are the data reader's options, which do not apply to these files.
        cause = refusal.finding.text if isinstance(refusal, DataError) else refusal
        raise InputError(f"{name}: {cause}") from None


def read_knowledge(file: File, variables: Sequence[str] = ()) -> Knowledge:
    """Read background knowledge.

    Parameters
    ----------
    file
        A Tetrad knowledge file: its path, or its name and content.
    variables
        The data's variables, to which wildcards and names that Tetrad cannot spell are matched.
    """
    with opened(file) as stream:
        return tetrad.parse_knowledge(decoded(_content(stream), _THE_FILE), variables)


def knowledge_of(file: tuple[str, bytes] | Path, variables: Sequence[str]) -> tuple[Knowledge, list[str]]:
    """What a knowledge file says of these variables, and a note on any others that it names."""
    name = file[0] if isinstance(file, tuple) else file.name
    knowledge = read_knowledge(file, variables)
    kept = knowledge.restricted_to(variables)
    if not kept:
        knowledge.check(variables)
        raise InputError(f"{name} holds no tier and no edge.")
    unknown = sorted(set(knowledge.names) - set(variables))
    note = f"Loaded {name} without {listing(unknown)}, which the data does not have."
    return kept, [note] if unknown else []


def read_reference(file: File, variables: Sequence[str] = ()) -> pd.DataFrame:
    """Read a graph to compare with.

    Parameters
    ----------
    file
        An edge table (delimited text or a workbook) or a Tetrad graph: its path, or its name and content.
    variables
        The data's variables, to which names are matched. One that matches none is kept as written.

    Returns
    -------
    A table of ``source``, ``target``, ``directed``, ``kind`` and ``lag``.
    """
    with opened(file) as stream:
        content = _content(stream)
        if is_tetrad := b"Graph Edges:" in content:
            edges = completed(tetrad.parse_graph(decoded(content, _THE_FILE)))
        else:
            edges = completed(_edge_table(text_rows(content, _THE_FILE)))
    known = tetrad.spellings(variables)
    folded = {spelling.casefold(): name for spelling, name in known.items()}

    def variable(name: str) -> str:
        return known.get(name) or known.get(bare := name.strip()) or folded.get(bare.casefold(), bare)

    def with_lag(name: str) -> tuple[str, int]:
        """Tetrad writes a variable's earlier value as ``name:lag``."""
        earlier = re.fullmatch(r"(.+):(\d{1,6})", name) if is_tetrad and name not in known else None
        if earlier and earlier[1] in known:
            return known[earlier[1]], int(earlier[2])
        return variable(name), 0

    rows = []
    for edge in edges.itertuples():
        (source, source_lag), (target, target_lag) = with_lag(edge.source), with_lag(edge.target)
        lag = edge.lag + source_lag - target_lag
        if lag < 0 and edge.kind in SYMMETRIC:
            source, target, lag = target, source, -lag
        # What comes later causes nothing earlier, so time directs an edge that the file leaves open.
        kind = Kind.DIRECTED.value if lag and edge.kind != Kind.HIDDEN_CAUSE else edge.kind
        # A matrix's diagonal often comes along, and says nothing about the edges between variables.
        if lag > 0 or (lag == 0 and source != target):
            rows.append((source, target, kind == Kind.DIRECTED, kind, lag))
    table = pd.DataFrame(rows, columns=["source", "target", "directed", "kind", "lag"])
    return completed(table.drop_duplicates(ignore_index=True))


def _content(stream: IO[bytes]) -> bytes:
    content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"The file is over {MOST_BYTES >> 20} MB, too large for a list of edges.")
    return content


def _edge_table(rows: list[list[str]]) -> pd.DataFrame:
    filled = [(number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    header = [cell.strip().lower() for cell in filled[0][1]] if filled else []
    ends = next((pair for pair in _ENDS if set(pair) <= set(header)), None)
    if ends is None:
        raise InputError(
            "An edge table needs a first row with the columns source and target. "
            "A Tetrad graph needs a line “Graph Edges:”."
        )
    edges = []
    for number, row in filled[1:]:
        cells = dict(zip(header, map(unguarded, row), strict=False))
        source, target = (cells.get(end, "") for end in ends)
        if not source.strip() or not target.strip():
            raise InputError(f"Row {number} lacks its {ends[0]} or its {ends[1]}.")
        if (directed := cells.get("directed", "").strip().lower()) not in _TRUTHS:
            raise InputError(f"In row {number}, directed is “{cells['directed']}”, not true or false.")
        # Other tools' tables use “kind” for other things, and a user may have edited “directed” alone.
        kind, lag = cells.get("kind", "").strip().lower(), cells.get("lag", "").strip()
        if kind not in set(Kind) or ("directed" in cells and (kind == Kind.DIRECTED) != _TRUTHS[directed]):
            kind = Kind.DIRECTED if _TRUTHS[directed] else Kind.UNDIRECTED
        if not re.fullmatch(r"\d{0,6}(\.0*)?", lag):
            raise InputError(f"In row {number}, the lag is “{lag}”, not a number of rows.")
        edges.append((source, target, str(kind), int(lag.partition(".")[0] or 0)))
    return pd.DataFrame(edges, columns=["source", "target", "kind", "lag"])
