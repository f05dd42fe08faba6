"""MATLAB files of any version, with the layouts of NetSim and CONN."""

import io
import math
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.reading import vocabulary
from dagscope.reading.parsing.arrays import MATLAB, from_frame, from_named_arrays, from_several
from dagscope.reading.parsing.context import Context
from dagscope.reading.table import Table


def read_matlab(data: bytes, source: str, context: Context) -> list[Table]:
    content = _version_73(data, source) if data.startswith(b"MATLAB 7.3") else _earlier_version(data, source)
    arrays, chosen = dict(_flattened(content)), context.options.array
    if chosen in (None, "ts") and (stack := _netsim_stack(arrays)) is not None:
        context.log.add(f"“ts” was cut into {len(stack):,} domains, as “Nsubjects” and “Ntimepoints” say.")
        people = {f"subject {e + 1}": block for e, block in enumerate(stack)}
        return from_several(people, source, MATLAB, context)
    if chosen in (None, "data") and (regions := _conn_regions(arrays)) is not None:
        table = from_frame(regions, source, "CONN's regions", context)
        table.not_measured = frozenset(name for name in table.columns if name in vocabulary.CONFOUND)
        return [table]
    if chosen:
        wanted = re.compile(re.escape(chosen) + r"( \d+)?")
        arrays = {
            name: one for name, one in arrays.items() if wanted.fullmatch(name) or one.dtype.kind in "UO"
        }
    return from_named_arrays(arrays, source, MATLAB, context)


def _earlier_version(data: bytes, source: str) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    cells = sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(data)))
    limits.require_within(cells, limits.MAX_CELLS, "cells", source)
    return loadmat(io.BytesIO(data), simplify_cells=True)


def _version_73(data: bytes, source: str) -> dict[str, Any]:
    import h5py
    from pymatreader import read_mat

    sizes: list[int] = []
    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0) or 0))
    limits.require_within(sum(sizes), limits.MAX_CELLS, "cells", source)
    # pymatreader takes only a path.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.mat")
        path.write_bytes(data)
        return read_mat(path)


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """The arrays in MATLAB's structs and cell arrays. A cell array of strings is one array."""
    is_cells = isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object)
    cells = list(value if isinstance(value, list) else value.flat) if is_cells else []
    if isinstance(value, dict):
        for key, inner in value.items():
            if not key.startswith("__"):
                yield from _flattened(inner, f"{name}.{key}" if name else key)
    elif not all(isinstance(cell, str) for cell in cells):
        for i, inner in enumerate(cells):
            yield from _flattened(inner, f"{name} {i + 1}")
    else:
        yield name, np.asarray(value)


def _netsim_stack(arrays: dict[str, np.ndarray]) -> np.ndarray | None:
    """NetSim keeps all people's series end to end in ``ts``, with their number and length beside it."""
    if not {"ts", "Nsubjects", "Ntimepoints"} <= arrays.keys():
        return None
    people, length = int(arrays["Nsubjects"].item()), int(arrays["Ntimepoints"].item())
    return arrays["ts"].reshape(people, length, -1) if len(arrays["ts"]) == people * length else None


def _conn_regions(arrays: dict[str, np.ndarray]) -> pd.DataFrame | None:
    """CONN keeps one cell of ``data`` for each of ``names``. Its first column is the region's mean."""
    names = arrays.get("names", np.array([])).ravel()
    cells = [arrays.get(f"data {k + 1}", np.array([])) for k in range(len(names))]
    filled = {str(name): cell for name, cell in zip(names, cells, strict=True) if cell.size > 1}
    # Named matrices alone are recordings, not regions.
    if not any(cell.ndim == 1 for cell in filled.values()) or len(set(map(len, filled.values()))) > 1:
        return None
    return pd.DataFrame({name: cell.reshape(len(cell), -1)[:, 0] for name, cell in filled.items()})
