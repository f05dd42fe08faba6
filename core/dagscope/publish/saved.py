"""The saved analysis: a manifest of its fields and the parts that these name, in a zip or in a folder."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dagscope.analysis.document import Analysis
from dagscope.analysis.edits import VERSION as RELEASE
from dagscope.base import limits
from dagscope.base.errors import InputError
from dagscope.base.wording import listing
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import completed
from dagscope.graph.result import Result
from dagscope.methods.catalogue import METHODS
from dagscope.methods.options import OPTIONS, REPLICATION_OPTIONS
from dagscope.publish.migration import from_format_1
from dagscope.publish.packing import Packer, unpacked
from dagscope.reading.graph_files import File, opened
from dagscope.reading.nouns import with_nouns

FORMAT, VERSION = "dagscope analysis", 2
MANIFEST, MOST_MANIFEST_BYTES = "analysis.json", 200_000_000
#: The files that the reader takes, and their numbers before and after preparation.
MOST_BYTES = limits.MAX_BYTES + 2 * 8 * limits.MAX_CELLS
# What a cut, altered or foreign file raises in zipfile, json, NumPy, Arrow and the constructors.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    ArithmeticError,
)


def saved_bytes(analysis: Analysis) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:

        def write(name: str, content: bytes | str) -> None:
            if name not in archive.NameToInfo:
                # Measured numbers hardly shrink. Zip's default date keeps the same analysis the same bytes.
                method = zipfile.ZIP_STORED if name.endswith(".npy") else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)

        write(MANIFEST, manifest_of(analysis, Packer(write)))
    return file.getvalue()


def manifest_of(analysis: Analysis, packer: Packer) -> str:
    """The manifest's text. The packer writes the parts."""
    learned = analysis.learned
    if learned is not None:
        # A result of ``learn`` has further fields, which lead back to its analysis.
        own = {one.name: getattr(learned.result, one.name) for one in fields(Result)}
        learned = {**vars(learned), "result": own} if analysis.graph else None  # type: ignore[assignment]
    heading = {"format": FORMAT, "version": VERSION, "written_by": f"dagscope {RELEASE}"}
    return packer.pack(heading | {"analysis": replace(analysis, learned=learned)})


def load_analysis(file: File) -> Analysis:
    """Reopen a saved analysis.

    Parameters
    ----------
    file
        Its path, or its name and content.

    Returns
    -------
    The analysis. Its ``graph`` is the one that was saved, or None if the file holds none.
    """
    with opened(file) as stream, refusing_damage(), zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        _require(all(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries))
        size = archive.getinfo(MANIFEST).file_size
        limits.require_within(size, MOST_MANIFEST_BYTES, "bytes unpacked", f"Its {MANIFEST}")
        limits.require_within(sum(one.file_size for one in entries), MOST_BYTES, "bytes unpacked", "It")

        def read(name: str) -> bytes:
            with archive.open(name) as entry:
                return entry.read(archive.getinfo(name).file_size)

        return analysis_from(cache(read))


def analysis_from(read: Callable[[str], bytes]) -> Analysis:
    """``read`` gives the manifest and each part, by name. A field that the file lacks gets its default."""
    manifest = json.loads(read(MANIFEST))
    _require(manifest["format"] == FORMAT and manifest["version"] >= 1)
    if manifest["version"] > VERSION:
        raise InputError(
            f"A newer dagscope saved this file, in format {manifest['version']}. "
            f"This one reads up to format {VERSION}: upgrade dagscope to open it."
        )
    is_first = manifest["version"] == 1
    values = from_format_1(manifest, read) if is_first else unpacked(manifest["analysis"], read)
    for holder in (values, values.get("aside"), values.get("learned")):
        if holder and holder.get("settings"):
            holder["settings"] = _in_force(holder["settings"])
    analysis = _validated(values)
    _check(analysis)
    # A file without the user's words gets those that the data alone suggests.
    return analysis if "nouns" in values["data"] else replace(analysis, data=with_nouns(analysis.data))


def _in_force(settings: dict[str, Any]) -> dict[str, Any]:
    """An option that the method does not take was saved at its default, which may have changed since."""
    idle = OPTIONS.keys() - {*METHODS[settings["method"]].options, *REPLICATION_OPTIONS}
    return {name: value for name, value in settings.items() if name not in idle}


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as failure:
        raise InputError("This file is damaged, or is not a saved dagscope analysis.") from failure


def _validated(values: dict[str, Any]) -> Analysis:
    """A field that is not known here holds someone's work, so it is never passed over."""
    from pydantic import ValidationError

    try:
        return _validator().validate_python([values])[0]
    except ValidationError as failure:
        faults = failure.errors(include_input=False)
        if any(fault["type"] != "unexpected_keyword_argument" for fault in faults):
            raise
        unknown = listing([".".join(map(str, fault["loc"][1:])) for fault in faults])
        raise InputError(
            f"This file holds {unknown}, which dagscope {RELEASE} would lose. Upgrade dagscope to open it."
        ) from None


@cache
def _validator() -> Any:
    from pydantic import TypeAdapter

    # A dataclass takes its configuration only from a type around it.
    adapter = TypeAdapter(tuple[Analysis], config={"arbitrary_types_allowed": True, "extra": "forbid"})
    adapter.rebuild(_types_namespace={"csr_array": csr_array})
    return adapter


def _check(analysis: Analysis) -> None:
    """What the fields' types do not say."""
    for data in filter(None, (analysis.data, analysis.origin.numbers)):
        _check_data(data)
    if learned := analysis.learned:
        _check_nouns(learned.result.dataset)
        _check_nouns(learned.result.given)
    _require(set(analysis.left_out) < set(analysis.data.domains))
    _require(analysis.lam is None or 0 <= analysis.lam < math.inf)
    layout = analysis.learned.layout if analysis.learned else {}
    _require(bool(np.isfinite([*analysis.positions.values(), *layout.values()]).all()))
    for edges in (analysis.reference, *(pin.edges for pin in analysis.pins)):
        if edges is not None:
            completed(edges)
    if graph := analysis.graph:
        _require(
            sorted(graph.order) == sorted(graph.variables) and {"weight", "strength"} <= set(graph.edges)
        )


def _check_data(data: Dataset) -> None:
    width = len(data.variables) + len(data.constants)
    limits.require_within(width, limits.MAX_VARIABLES, "variables", "Its data")
    limits.require_within(len(data.domains), limits.MAX_DOMAINS, "domains", "Its data")
    limits.require_within(int(data.sizes.sum()) * width, limits.MAX_CELLS, "cells", "Its data")
    _require(all(0 <= place < width and math.isfinite(value) for place, _, value in data.constants))
    _require(len({*data.variables, *(name for _, name, _ in data.constants)}) == width)
    _check_nouns(data)


def _check_nouns(data: Dataset) -> None:
    """Pages use them as their own words, so they must hold no markup."""
    _require(all(word.isalpha() for noun in astuple(data.nouns) for word in noun))


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The file's parts do not fit together.")
