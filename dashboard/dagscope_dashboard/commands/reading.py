"""The reader's options as flags, shared by every command that takes files. It imports nothing heavy."""

import csv
import inspect
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import Field, fields
from typing import Annotated, Any

import typer

from dagscope.base import DataError, Finding, InputError, Rank
from dagscope.reading import DICTIONARIES, NAME_LISTS, ReadOptions
from dagscope_dashboard.commands.flags import Command, with_flags

# The reader guesses these, so each has a flag for "no" as well.
GUESSED = ("header", "transpose", "day_first", "domains_last", "censored")


def with_reader_options(command: Command) -> Command:
    """Replace a command's ``options`` parameter by the reader's flags. It gets those given, as JSON."""
    return with_flags(command, "options", [_parameter(option) for option in fields(ReadOptions)], _parsed)


def error_message(error: InputError) -> str:
    """An error's message, with its remedies spelled as flags."""
    return error.finding.worded(as_flag) if isinstance(error, DataError) else str(error)


def print_notes(findings: Iterable[Finding], others: Iterable[str]) -> tuple[str, ...]:
    """Print the reader's findings and the other notes on standard error, each once. Gives them all."""
    ranks = {finding.worded(as_flag): finding.rank for finding in findings}
    notes = tuple(dict.fromkeys([*ranks, *others]))
    for note in notes:
        typer.echo(f"{'Warning' if ranks.get(note) == Rank.WARNING else 'Note'}: {note}", err=True)
    return notes


def as_flag(option: str, value: Any) -> str:
    flag = option.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    if value is None:
        return f"no --{flag}"
    if isinstance(value, Mapping):
        return " ".join(f"--{flag} {shlex.quote(f'{key}={one}')}" for key, one in value.items())
    if option == "missing_codes" and not isinstance(value, str):
        # Joined by =, a negative code is not taken for a flag.
        return f"--{flag}={','.join(f'{code:g}' for code in value)}"
    if option in NAME_LISTS:
        value = ",".join('"' + name.replace('"', '""') + '"' if "," in name else name for name in value)
    return f"--{flag} {shlex.quote(str(value))}"


def _parameter(option: Field) -> inspect.Parameter:
    flag = as_flag(option.name, True)
    if option.name in GUESSED:
        flag += "/" + as_flag(option.name, False)
    kind: Any = option.type
    if option.name in NAME_LISTS + DICTIONARIES:
        kind = list[str] | None
    elif kind not in (bool | None, int | None, float | None):
        kind = str | None
    declaration = typer.Option(
        flag,
        help=option.metadata["help"],
        metavar=option.metadata["metavar"],
        rich_help_panel=f"Reading: {option.metadata['group'].lower()}",
        show_default=False,
    )
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, declaration]
    )


def _parsed(option: str, value: Any) -> Any:
    if option in NAME_LISTS:
        return [name for text in value for name in split_names(text)]
    if option not in DICTIONARIES:
        return value
    if unpaired := [text for text in value if "=" not in text[1:]]:
        raise InputError(f"--{option} needs an = sign in {unpaired[0]!r}.")
    pairs = {}
    for text in value:
        # A name may itself begin with =, and a role has none.
        sign = text.rindex("=") if option in ("file_roles", "roles") else text.index("=", 1)
        pairs[text[:sign]] = split_names(text[sign + 1 :]) if option == "merge" else text[sign + 1 :]
    return pairs


def split_names(text: str) -> list[str]:
    """At commas. A name that holds one goes in double quotes."""
    return next(csv.reader([text], skipinitialspace=True), [])
