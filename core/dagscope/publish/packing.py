"""A tree of dataclasses as JSON and named parts, and back. Nothing is pickled.

What JSON cannot hold becomes an object whose ``"$"`` says what it is. Arrays, tables and bytes go into parts,
each named after the SHA-256 of its content, so that what is there twice is kept once.
"""

import datetime
import hashlib
import io
import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy.sparse import csr_array

from dagscope.base import limits

TAG = "$"


class Packer:
    """Hands each part to ``write(name, content)``.

    A part that is the very object that the packing before had is taken as written, at no cost.
    """

    def __init__(self, write: Callable[[str, bytes], object]) -> None:
        self._write = write
        self._earlier: dict[int, tuple[Any, str]] = {}
        self._parts: dict[int, tuple[Any, str]] = {}

    @property
    def names(self) -> set[str]:
        """The parts of the last packing."""
        return {name for _, name in self._parts.values()}

    def pack(self, value: Any) -> str:
        self._earlier, self._parts = self._parts, {}
        packed = json.dumps(self._plain(value), allow_nan=False)
        self._earlier = {}
        return packed

    def _plain(self, value: Any) -> Any:
        match value:
            case None | str() | int():
                return value
            case float():
                return value if math.isfinite(value) else {TAG: "float", "value": str(float(value))}
            case np.generic():
                return self._plain(value.item())
            case datetime.date() | datetime.time():
                return value.isoformat()
            case bytes():
                return {TAG: "bytes", "part": self._part(value, "bin", bytes)}
            case np.ndarray():
                return {TAG: "array", "part": self._part(value, "npy", _array_bytes)}
            case pd.DataFrame():
                return {TAG: "table", "part": self._part(value, "parquet", _table_bytes)}
            case pd.Series() | pd.Index():
                part = self._part(value, "parquet", lambda one: _table_bytes(pd.DataFrame({"values": one})))
                kind = "series" if isinstance(value, pd.Series) else "index"
                return {TAG: kind, "part": part, "name": self._plain(value.name)}
            case csr_array():
                arrays = (value.data, value.indices, value.indptr)
                return {TAG: "sparse", "arrays": self._plain(arrays), "shape": self._plain(value.shape)}
            case Mapping() if TAG in value or not all(isinstance(key, str) for key in value):
                return {TAG: "mapping", "items": self._plain(list(value.items()))}
            case Mapping():
                return {key: self._plain(member) for key, member in value.items()}
            case _ if is_dataclass(value):
                return {one.name: self._plain(getattr(value, one.name)) for one in fields(value)}
            case Iterable():
                return [self._plain(member) for member in value]
        raise TypeError(f"A {type(value).__name__} cannot be saved.")

    def _part(self, value: Any, suffix: str, encode: Callable[[Any], bytes]) -> str:
        known = self._parts.get(id(value)) or self._earlier.get(id(value))
        if known is None:
            content = encode(value)
            name = f"{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"
            self._write(name, content)
            # Holding the value keeps its id from going to another.
            known = (value, name)
        self._parts[id(value)] = known
        return known[1]


def unpacked(plain: Any, read: Callable[[str], bytes]) -> Any:
    """Parsed JSON with its arrays, tables and bytes in place. Dataclasses are still dictionaries."""
    array = cache(lambda name: array_from(read(name)))
    table = cache(lambda name: _table_from(read(name)))

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return [restored(member) for member in value]
        if not isinstance(value, dict):
            return value
        value = {key: restored(member) for key, member in value.items()}
        match value.get(TAG):
            case None:
                return value
            case "float":
                return float(value["value"])
            case "bytes":
                return read(value["part"])
            case "array":
                return array(value["part"])
            case "table":
                return table(value["part"])
            case "series":
                return table(value["part"])["values"].rename(value["name"])
            case "index":
                return pd.Index(table(value["part"])["values"]).rename(value["name"])
            case "sparse":
                matrix = csr_array(tuple(value["arrays"]), shape=tuple(value["shape"]))
                matrix.check_format(full_check=True)
                return matrix
            case "mapping":
                return dict(value["items"])
        raise ValueError(f"There is no kind of value {value[TAG]!r}.")

    return restored(plain)


def array_from(content: bytes) -> np.ndarray:
    # Reading allocates whatever the header claims, so that is checked first.
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise ValueError("An array is not of the size that it claims.")
    return np.load(io.BytesIO(content), allow_pickle=False)


def _array_bytes(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(array), allow_pickle=False)
    return file.getvalue()


def _table_bytes(table: pd.DataFrame) -> bytes:
    # A column of Parquet has one type, so one that mixes text and numbers is saved as text.
    mixed = [name for name, column in table.items() if column.dtype == object and _is_mixed(column)]
    if mixed:
        table = table.astype(dict.fromkeys(mixed, "string"))
    file = io.BytesIO()
    # Arrow's pool of threads is closed by the time that the last autosave is written.
    parquet.write_table(pa.Table.from_pandas(table, nthreads=1), file)
    return file.getvalue()


def _is_mixed(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer")


def _table_from(content: bytes) -> pd.DataFrame:
    file = parquet.ParquetFile(io.BytesIO(content))
    cells = file.metadata.num_rows * file.metadata.num_columns
    limits.require_within(cells, limits.MAX_CELLS, "cells", "One of its tables")
    return file.read().to_pandas()
