"""``dagscope inspect``: how files are read, and what in them would stop a method."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dagscope.base import Rank, listing
from dagscope_dashboard.commands.reading import as_flag, with_reader_options

if TYPE_CHECKING:
    import pandas as pd

#: About how long a list of names may get.
LIST_CHARACTERS = 200


@with_reader_options
def inspect(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    options: dict[str, Any],
) -> None:
    """Show the role of each file and column, what is set aside, and what would stop a method."""
    from dagscope.reading import LAYOUTS, all_problems, column_table, file_table, read

    reading = read(files, **options)
    dataset, plan = reading.dataset, reading.plan
    problems = [finding.worded(as_flag) for finding in all_problems(dataset)]
    if as_json:
        summary = {
            "variables": dataset.variables,
            "domains": dict(zip(dataset.domains, dataset.sizes.tolist(), strict=True)),
            "files": [
                {"file": one.source, "read as": one.form, "names": "yes" if one.has_header else "no"}
                | {"rows": one.rows, "columns": one.columns}
                for one in reading.files
            ],
            "plan": plan.as_json(),
            "notes": [finding.worded(as_flag) for finding in reading.findings],
            "problems": problems,
        }
        typer.echo(json.dumps(summary, indent=2))
        return
    said = {rank: [one.worded(as_flag) for one in reading.findings if one.rank == rank] for rank in Rank}
    nouns = dataset.nouns
    sections = [
        dataset.headline,
        _bullets("Warnings", said[Rank.WARNING]),
        _by_role("Files (change one with --file-roles NAME=ROLE)", file_table(plan)),
        _by_role(f"Columns, with {LAYOUTS[plan.layout]} (--roles NAME=ROLE)", column_table(plan)),
        f"{nouns.variable.many.capitalize()}: {_some(dataset.variables)}\n"
        f"{nouns.domain.many.capitalize()}: {_some(dataset.domains)}",
        _bullets("Notes", said[Rank.NOTE] + said[Rank.DETAIL]),
        _bullets("Problems", problems) or "No problems found.",
    ]
    typer.echo("\n\n".join(filter(None, sections)))


def _some(names: Sequence[str]) -> str:
    return listing(names, max(2, LIST_CHARACTERS // (len(names[0]) + 4)))


def _bullets(title: str, lines: list[str]) -> str:
    return "\n- ".join([title, *lines]) if lines else ""


def _by_role(title: str, table: "pd.DataFrame") -> str:
    """One line for all that have the same role for the same reason. --json has each by itself."""
    lines = [title]
    for (role, why), names in table.groupby(["role", "why"], sort=False)[table.columns[0]]:
        reason = f" ({why})" if why else ""
        lines.append(f"  {role:<13}{_some(names.tolist())}{reason}")
    return "\n".join(lines)
