"""Each file's role: by its name, and then, for those that may be data, by what it turns out to hold."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dagscope.base import limits
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.exports import is_export
from dagscope.reading.parsing.context import Context, guarding
from dagscope.reading.parsing.formats import read_file, read_image, read_value
from dagscope.reading.parsing.layout import NoNumbers, NotObservations
from dagscope.reading.parsing.sources import OTHER_SUFFIXES, SUFFIXES, Source, list_sources, shortest_names
from dagscope.reading.plan import CHOSEN, PlannedFile
from dagscope.reading.planning.file_names import (
    DATA,
    NOT_A_TABLE,
    Role,
    chosen_role,
    entities_of,
    matches,
    roles_by_name,
)
from dagscope.reading.study.atlas import looks_like_atlas
from dagscope.reading.study.images import LabelImage
from dagscope.reading.table import Table, commonest_kind

EXPORT, MATRIX = Role("ignored", "written by dagscope"), Role("ignored", "a correlation or covariance matrix")
EMPTY, WORDS = Role("ignored", "empty"), Role("ignored", "without rows of numbers")
STRANGER = Role("ignored", "sharing no column with the data")
TWIN = Role("ignored", "the same table in another format")
#: Text keeps at least this precision of the numbers that were saved.
ROUNDING = 1e-3
#: A table with less than this share of the data's rows is no recording of the same kind.
SCRAP = 0.25
_OF_PEOPLE = re.compile(r"participants|subjects|phenotyp|demograph", re.IGNORECASE)


@dataclass
class Files:
    """The tables that are data, and the plan for every file, each with the source that it came from."""

    tables: list[Table] = field(default_factory=list)
    planned: dict[str, PlannedFile] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    #: The domains whose files were not opened, because the options leave them out.
    unopened: list[str] = field(default_factory=list)
    labels: LabelImage | None = None

    def of_role(self, role: str) -> list[PlannedFile]:
        return [file for file in self.planned.values() if file.role == role]

    def enter(self, source: Source, role: Role, table: Table | None = None) -> None:
        file = PlannedFile(table.source if table else source.label, *role, entities_of(source))
        if table:
            rows, columns = table.values.shape
            file = replace(file, form=table.form, has_header=table.has_header, rows=rows, columns=columns)
        self.planned[file.source], self.sources[file.source] = file, source


def described_by(context: Context, sources: Sequence[Source] = ()) -> Files:
    """No data yet: only the files that the options give, to describe it. Each may name one of ``sources``."""
    files = Files()
    for option, role in (("participants", "participants"), ("atlas", "atlas"), ("label_image", "labels")):
        if (given := getattr(context.options, option)) is None:
            continue
        found = [source for source in sources if isinstance(given, str) and source.label == given]
        # Whoever uploads files has no say over the files of the machine that reads them.
        if not found and isinstance(given, str) and any(source.uploaded for source in sources):
            raise DataError(f"{given} is not among the uploaded files.")
        for source in found or list_sources(given, context):
            source.label = source.label if source.load else f"the {option} table"
            files.enter(source, Role("labels" if source.suffix == ".nii" else role, CHOSEN))
    return files


def plan_files(sources: list[Source], context: Context) -> Files:
    options, files = context.options, described_by(context, sources)
    # A file that an option gives may lie among the data as well.
    given = {source.parts for source in files.sources.values() if source.load}
    sources = [source for source in sources if source.parts not in given]
    roles = roles_by_name(sources, options)
    names = _domain_names([source for source in sources if roles[source].role == "data"])
    if options.domains and set(options.domains) <= set(names.values()) and options.domain is None:
        files.unopened = [name for name in names.values() if name not in options.domains]
    opened = [source for source, name in names.items() if name not in files.unopened]
    limits.require_within(len(opened), limits.MAX_DOMAINS, "domains", "The data")
    for source in opened:
        # An image is let go once its regions' means are taken.
        context.allowance.take_bytes(0 if source.suffix == ".nii" else source.size, source.label)
    images = [files.sources[file.source] for file in files.of_role("labels")]
    files.labels = _label_image(images or [source for source in sources if roles[source].role == "labels"])

    found, refusals = _open_all({source: names[source] for source in opened}, roles, files.labels, context)
    by_content = _roles_by_content(found, roles, context)
    of_source: dict[Source, list[Table]] = {}
    for table, source in found.items():
        of_source.setdefault(source, []).append(table)
    for source in sources:
        if source not in of_source:
            files.enter(source, roles[source])
        for table in of_source.get(source, ()):
            files.enter(source, by_content[table], table)
    files.tables = [table for table in found if by_content[table].role == "data"]
    _require_known_files(files, context)
    if not files.tables:
        raise refusals[0] if refusals else _no_data(files)
    _name_domains(files)
    _report(files, context)
    return files


def _open_all(
    names: dict[Source, str], roles: dict[Source, Role], labels: LabelImage | None, context: Context
) -> tuple[dict[Table, Source], list[InputError]]:
    """The tables, and why some files have none. Those get their ``roles`` here."""
    found: dict[Table, Source] = {}
    refusals: list[InputError] = []
    for source, name in names.items():
        try:
            tables = _open(source, labels, context, among_others=len(names) > 1)
        except (NoNumbers, NotObservations) as refusal:
            if roles[source].reason == CHOSEN or (source.key is not None and not source.incidental):
                raise
            roles[source] = _without_table(source, refusal)
            refusals.append(refusal)
            continue
        if not tables:
            roles[source] = EXPORT
        for table in tables:
            table.path = (name, *table.path) if len(tables) > 1 else (name,)
            found[table] = source
    return found, refusals


def _domain_names(sources: list[Source]) -> dict[Source, str]:
    """A file's domain is named after it. A key names its domain, or goes before the names of its files."""
    under_key = Counter(source.key for source in sources)
    paths = [
        (*source.parts[:-1], source.stem)
        if source.key is None
        else (source.key if under_key[source.key] == 1 else f"{source.key}/{source.stem}",)
        for source in sources
    ]
    return dict(zip(sources, shortest_names(paths), strict=True))


def _name_domains(files: Files) -> None:
    limits.require_within(len(files.tables), limits.MAX_DOMAINS, "domains", "The data")
    for table, name in zip(files.tables, shortest_names([table.path for table in files.tables]), strict=True):
        table.name, table.facts = name, dict(files.planned[table.source].entities)
        files.planned[table.source] = replace(files.planned[table.source], domain=name)


def _label_image(images: list[Source]) -> LabelImage | None:
    if len(images) > 1:
        raise DataError(
            f"There are several images of labels: {listing(image.label for image in images)}.",
            *(
                Remedy(
                    f"take {one.label}",
                    file_roles={other.label: "ignored" for other in images if other is not one},
                )
                for one in images
            ),
        )
    return next((LabelImage.of(image.load(), image.label) for image in images if image.load), None)


def _open(source: Source, labels: LabelImage | None, context: Context, among_others: bool) -> list[Table]:
    """No table for one of dagscope's own exports, which may have been saved beside the data."""
    if source.load is None:
        return read_value(source.value, source.label, context)
    try:
        with guarding(source.label):
            content = source.load()
            if among_others and is_export(content) and not chosen_role(source.label, context.options):
                return []
            if source.suffix == ".nii":
                return [read_image(content, source.label, labels, context)]
            return read_file(content, source.suffix, source.label, context)
    except DataError as refusal:
        if among_others:
            refusal.offer(Remedy(f"leave out {source.label}", file_roles={source.label: "ignored"}))
        raise


def _without_table(source: Source, refusal: InputError) -> Role:
    if isinstance(refusal, NotObservations):
        return MATRIX
    if source.load and not source.load().strip():
        return EMPTY
    return Role("participants", "its name") if _OF_PEOPLE.search(source.stem) else WORDS


def _roles_by_content(
    found: dict[Table, Source], by_name: dict[Source, Role], context: Context
) -> dict[Table, Role]:
    chosen = {
        table: chosen_role(table.source, context.options) or by_name[one] for table, one in found.items()
    }
    roles = dict(chosen)
    guessed = [table for table, role in chosen.items() if role == DATA and not table.from_python]
    roles |= {table: MATRIX for table in guessed if _is_symmetric(table)}
    if roles and all(role == MATRIX for role in roles.values()):
        remedy = Remedy(
            "read its rows as observations", file_roles={found[table].label: "data" for table in found}
        )
        raise NotObservations(guessed[0].source, remedy)
    roles |= dict.fromkeys(
        _saved_twice({table: found[table] for table in guessed if roles[table] == DATA}), TWIN
    )
    signals = [table for table in found if roles[table].role == "data" and not _is_confounds(table)]
    if signals:
        main = max(commonest_kind(signals), key=lambda table: table.values.size)
        for table in guessed:
            if roles[table] == DATA and table.columns != main.columns:
                roles[table] = _beside(table, main, found[table].incidental or len(table.path) > 1)
    return roles


def _saved_twice(found: dict[Table, Source]) -> Iterator[Table]:
    """The tables that repeat a file of the same name in another format, but for rounding."""
    firsts: dict[tuple[str, ...], Table] = {}
    for table, source in found.items():
        first = firsts.setdefault((*source.parts[:-1], source.stem), table)
        if (
            found[first].suffix != source.suffix
            and first.values.shape == table.values.shape
            and np.allclose(first.values, table.values, rtol=ROUNDING, atol=ROUNDING**2, equal_nan=True)
        ):
            yield table


def _is_symmetric(table: Table) -> bool:
    """Perhaps after a column of labels, and perhaps with one of its halves left empty."""
    rows, columns = table.values.shape
    if not 2 < rows <= columns <= rows + 1:
        return False
    square = table.values[:, -rows:]
    filled = np.where(np.isnan(square), square.T, square)
    return bool(np.isfinite(filled).mean() > 0.5) and np.allclose(filled, filled.T, equal_nan=True)


def _is_confounds(table: Table) -> bool:
    head = table.columns[:50]
    return 2 * sum(name in vocabulary.CONFOUND for name in head) > len(head)


def _beside(table: Table, main: Table, incidental: bool) -> Role:
    """The role of a table whose columns are not those of the data."""
    if _is_confounds(table):
        return Role("confounds", "its columns")
    own = {name.casefold() for name in table.columns}
    shared = [name for name in main.columns if name.casefold() in own and name not in main.worded]
    is_scrap = len(table.values) < SCRAP * len(main.values)
    if not table.has_header and is_scrap and len(table.values) < 4:
        return STRANGER
    # A table as wide and nearly as long may be a recording whose header is missing or misread.
    is_alike = len(table.columns) == len(main.columns) and not is_scrap
    if table.has_header and not any(name not in vocabulary.KEY for name in shared):
        if any(name in vocabulary.WHO and pd.Index(table.cells(name)).is_unique for name in table.columns):
            return Role("participants", "its columns")
        if looks_like_atlas(table.columns):
            return Role("atlas", "its columns")
    if is_alike or any(name not in vocabulary.KEY for name in shared):
        return DATA
    return STRANGER if incidental or is_scrap else DATA


def _require_known_files(files: Files, context: Context) -> None:
    labels = [*files.planned, *(source.label for source in files.sources.values())]
    for pattern in context.options.file_roles or ():
        if not any(matches(label, pattern) for label in labels):
            raise DataError(f"There is no file “{pattern}”. There are {listing(files.planned)}.")


def _no_data(files: Files) -> DataError:
    endings = Counter(source.suffix for source in files.sources.values())
    unknown = [
        ending for ending, _ in endings.most_common() if ending not in (*SUFFIXES, *OTHER_SUFFIXES, "")
    ]
    every = list(files.planned.values())
    unused = [file for file in every if file.reason != NOT_A_TABLE.reason] or every
    kinds = dict.fromkeys(file.reason if file.role == "ignored" else file.role for file in unused)
    return DataError(
        f"None of the files holds time series or other data: {listing(file.source for file in unused)} "
        f"{'were' if unused[1:] else 'was'} set aside ({', '.join(kinds)}).",
        *(Remedy(f"read the {one} files as text", file_roles={f"*{one}": "data"}) for one in unknown[:1]),
        Remedy("name the files that do", file_roles=...),
    )


def _report(files: Files, context: Context) -> None:
    """One note for each kind of file that is not data. It is a warning if that may have been a recording."""
    suffixes = {files.sources[table.source].suffix for table in files.tables}
    shortest = min(len(table.values) for table in files.tables)
    groups: dict[tuple[str, Rank], list[str]] = {}
    for file in files.planned.values():
        if file.role == "data" or file.reason == CHOSEN:
            continue
        context.log.forget(file.source)
        role, rank = Role(file.role, file.reason), Rank.DETAIL if file.role == "ignored" else Rank.NOTE
        if role in (EMPTY, WORDS, STRANGER):
            is_long = role == EMPTY or (file.rows or 0) > SCRAP * shortest
            rank = Rank.WARNING if is_long and files.sources[file.source].suffix in suffixes else Rank.NOTE
        what = (
            f"Set aside as {file.reason}" if file.role == "ignored" else f"Taken as {file.role}, not as data"
        )
        groups.setdefault((what, rank), []).append(file.source)
    for (what, rank), sources in groups.items():
        context.log.add(f"{what}: {listing(sources, 3)}.", rank=rank)
