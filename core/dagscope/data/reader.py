"""The one reader."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagscope.data.dataset import Dataset
from dagscope.data.findings import Finding
from dagscope.data.options import ReadOptions
from dagscope.data.transforms import TRANSFORMS


@dataclass(frozen=True, eq=False)
class Reading:
    dataset: Dataset
    findings: tuple[Finding, ...] = ()
    #: A day x interval table's partly filled last row: NaN where missing, named by its date if any.
    unfinished_row: pd.Series | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.worded() for finding in self.findings)


def read(source: Any, **options: Any) -> Reading:
    chosen = ReadOptions.of(options)
    forward = TRANSFORMS[chosen.transform].forward
    if isinstance(source, Dataset):
        if chosen.transform == "none":
            return Reading(source)
        blocks = tuple(map(forward, source.blocks))
        return Reading(Dataset(source.variables, source.domains, blocks, chosen.transform, source.row_labels))
    if not isinstance(source, dict):
        items = source if isinstance(source, list | tuple) else [source]
        source = {Path(x).stem if isinstance(x, str | Path) else str(i + 1): x for i, x in enumerate(items)}
    frames = {
        str(k): pd.read_csv(x) if isinstance(x, str | Path) else pd.DataFrame(x) for k, x in source.items()
    }
    first = next(iter(frames.values()))
    domain = chosen.domain or next((c for c in ("domain", "subject") if c in first), None)
    if domain:
        frames = {str(k): rows.drop(columns=domain) for k, rows in first.groupby(domain, sort=False)}
    names = next(iter(frames.values())).select_dtypes("number").columns
    blocks = tuple(forward(np.ascontiguousarray(f[names].dropna(), dtype=float)) for f in frames.values())
    return Reading(Dataset(tuple(map(str, names)), tuple(frames), blocks, chosen.transform))
