"""What the user hands over, as a list of files, frames and arrays. Nothing is opened yet."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base.errors import InputError
from dagscope.reading.parsing.context import Context, guarding
from dagscope.reading.table import clean_name, told_apart

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".1d", ".dat", ".tab"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".dta", ".npy", ".npz", ".mat"),
)
#: Known not to be tables of text. A file with any other ending is tried as one, if it was named on its own.
OTHER_SUFFIXES = (
    *(".pkl", ".pickle", ".joblib", ".nii", ".gii", ".json", ".h5", ".tar"),
    *(".rds", ".rda", ".rdata", ".sav", ".zsav", ".sas7bdat", ".xpt", ".feather", ".numbers"),
    *(".dagscope", ".pdf", ".docx", ".md", ".html", ".png", ".jpg", ".svg", ".py", ".m", ".r", ".ipynb"),
)
ONE_DOMAIN = "all rows"

Parts = tuple[str, ...]


@dataclass(eq=False)
class Source:
    """A file, which ``load`` gives when its turn comes, or else a ``value`` from Python."""

    #: A file's folders and name.
    parts: Parts
    load: Callable[[], bytes] | None = None
    value: Any = None
    #: The bytes that have not been counted against the limit yet.
    size: int = 0
    #: It came in a folder or an archive, where not everything need be data.
    incidental: bool = False
    uploaded: bool = False
    #: Its key in a dictionary, or its place in a list that is not all files. That names its domain.
    key: str | None = None
    #: What messages call it.
    label: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.parts[-1].lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        name = re.sub(r"\.gz$", "", self.parts[-1], flags=re.I)
        return name[: -len(self.suffix)] if self.suffix in (*SUFFIXES, *OTHER_SUFFIXES) else name


def list_sources(given: Any, context: Context) -> list[Source]:
    items = _items(given)
    keyed = isinstance(given, Mapping) or not all(map(_is_file, items.values()))
    sources = []
    for key, item in items.items():
        label = "the data" if key == ONE_DOMAIN else f"domain {key}"
        found = list(_files(item, context)) if _is_file(item) else [Source((label,), value=item)]
        for source in found:
            source.key, source.uploaded = key if keyed else None, _is_upload(item)
        sources += found
    for source, label in zip(sources, shortest_names([source.parts for source in sources]), strict=True):
        source.label = label
    return sources


def shortest_names(paths: Sequence[Parts]) -> list[str]:
    """The shortest end of each path that no other path has."""
    depths = [1] * len(paths)
    while True:
        names = ["/".join(path[-depth:]) for path, depth in zip(paths, depths, strict=True)]
        sharing: dict[str, set[Parts]] = {}
        for name, path in zip(names, paths, strict=True):
            sharing.setdefault(name, set()).add(path)
        longer = [i for i, name in enumerate(names) if len(sharing[name]) > 1 and depths[i] < len(paths[i])]
        if not longer:
            return told_apart([clean_name(name) or "unnamed" for name in names])
        for i in longer:
            depths[i] += 1


def _is_upload(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], bytes)


def _is_file(item: Any) -> bool:
    return isinstance(item, str | os.PathLike | io.IOBase) or _is_upload(item)


def _items(given: Any) -> dict[str, Any]:
    """The things to read, each under the name that its domain has unless it is a file."""
    if isinstance(given, pd.api.typing.DataFrameGroupBy):
        given = dict(iter(given))
    if isinstance(given, Iterator) and not _is_file(given):
        given = list(given)
    if isinstance(given, Mapping | list | tuple) and not _is_upload(given):
        parts = list(given.values() if isinstance(given, Mapping) else given)
        if not parts:
            raise InputError("There is no data: no file or table was given.")
        if _holds_tables(parts):
            keys = given if isinstance(given, Mapping) else (f"D{e + 1}" for e in range(len(parts)))
            return dict(zip(told_apart([str(key) for key in keys]), parts, strict=True))
        try:
            given = pd.DataFrame(given) if isinstance(given, Mapping) else np.array(given)
        except ValueError:
            raise InputError("The data's rows or columns are not all of one length.") from None
    return {ONE_DOMAIN: given}


def _holds_tables(parts: list[Any]) -> bool:
    """As against the rows or columns of one table."""
    first = parts[0]
    nested = isinstance(first, list) and bool(first) and isinstance(first[0], list | tuple | np.ndarray)
    return _is_file(first) or nested or len(getattr(first, "shape", ())) > 1


def _files(item: Any, context: Context) -> Iterator[Source]:
    """A file, or the files in a folder or zip."""
    if isinstance(item, io.IOBase):
        content = item.getvalue() if hasattr(item, "getvalue") else item.read()
        item = (str(getattr(item, "name", "data")), content.encode() if isinstance(content, str) else content)
    if _is_upload(item):
        parts = PurePosixPath(item[0]).parts or ("data",)
        yield from _unzipped(Source(parts, partial(bytes, item[1]), size=len(item[1])), context)
        return
    path = Path(os.path.normpath(Path(item).expanduser().absolute()))
    if not path.exists():
        raise InputError(f"There is no file or folder {item}.")
    paths = [path]
    if path.is_dir():
        inside = (file.relative_to(path).parts for file in path.rglob("*") if file.is_file())
        paths = [path.joinpath(*parts) for parts in _visible(inside, path.name)]
    for one in paths:
        file = Source(one.parts[1:], one.read_bytes, size=one.stat().st_size, incidental=one != path)
        yield from _unzipped(file, context)


def _unzipped(file: Source, context: Context) -> Iterator[Source]:
    name = file.parts[-1]
    if file.suffix != ".zip" or file.load is None:
        yield file
        return
    context.allowance.take_bytes(file.size, name)
    with guarding(name):
        archive = context.archive(file.load(), name)
    members = {PurePosixPath(one.filename).parts: one for one in archive.infolist() if not one.is_dir()}
    for parts in _visible(members, name):
        yield Source(
            (*file.parts[:-1], name[:-4], *parts), partial(archive.read, members[parts]), incidental=True
        )


def _visible(paths: Iterable[Parts], container: str) -> list[Parts]:
    """Without what systems and editors leave behind, and with scan2 before scan10."""
    seen = [parts for parts in paths if not any(part.startswith((".", "__MACOSX", "~$")) for part in parts)]
    if not any(Source(parts).suffix in (*SUFFIXES, ".zip") for parts in seen):
        raise InputError(f"{container} holds no data files ({', '.join(SUFFIXES)}).")
    return sorted(seen, key=lambda parts: re.sub(r"\d+", lambda n: n[0].zfill(20), "/".join(parts).lower()))
