"""The report on a reading, which ``dagscope inspect`` prints and the Data page shows."""

import numpy as np
import pandas as pd

from dagscope.base.findings import Finding, Rank
from dagscope.data.checks import problems
from dagscope.data.dataset import Dataset
from dagscope.reading.parsing.cells import as_name
from dagscope.reading.plan import Plan
from dagscope.reading.reader import Reading
from dagscope.stats.differences import domains_differ

#: Whether domains differ is tested on each domain's covariance matrix.
WIDEST_COMPARED = 100


def file_table(plan: Plan) -> pd.DataFrame:
    """Every file with its role. A file that was not opened has no size."""
    rows = [
        (file.source, file.role, file.reason or file.form, file.rows, file.columns) for file in plan.files
    ]
    table = pd.DataFrame(rows, columns=["file", "role", "why", "rows", "columns"])
    return table.astype({"rows": "Int64", "columns": "Int64"})


def column_table(plan: Plan) -> pd.DataFrame:
    """Every column with its role, and the numbers in it that were read as missing."""
    rows = []
    for column in plan.columns:
        codes = ", ".join(f"{code:g}" for code in plan.missing_codes.get(column.name, ()))
        reasons = [column.reason, f"{codes} read as missing" if codes else ""]
        rows.append((column.name, column.role, "; ".join(filter(None, reasons))))
    return pd.DataFrame(rows, columns=["column", "role", "why"])


def preview(reading: Reading, source: str) -> pd.DataFrame:
    """The top left corner of a table of data, before any column was set aside."""
    corner = reading.corners[source]
    cells = {name: corner.column(name) for name in corner.columns}
    for name, texts in corner.texts.items():
        pairs = zip(pd.Series(texts), corner.column(name), strict=True)
        cells[name] = np.array([(as_name(text) or as_name(number)).strip() for text, number in pairs])
    return pd.DataFrame(cells, index=pd.Index(corner.lines, name="row"))


def all_problems(dataset: Dataset) -> list[Finding]:
    """What would stop a method, or else leave it nothing to read direction from."""
    found = problems(dataset)
    if not found and len(dataset.variables) <= WIDEST_COMPARED and not domains_differ(dataset):
        found.append(
            Finding(
                f"The {dataset.nouns.domain.many} do not differ by more than chance. IB, MC and HSIC then "
                "have nothing to read direction from, and PIC has only the shape of the noise.",
                rank=Rank.WARNING,
            )
        )
    return found
