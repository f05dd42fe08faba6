"""Whose scan each domain is, and what the participants table says of them."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from dagscope.base.findings import DataError, Log, Rank
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import PERSON
from dagscope.reading.study.matching import Key, entities_in, ids_in, key_of
from dagscope.reading.study.sheet import Sheet, plain

_PERSON_COLUMN = re.compile(r"(participant|subject|subj|sub|person|patient)(id|code|number)?|id")
_SCAN_COLUMN = re.compile(r"(scan|file|domain|recording)(id|name)?")
#: The BIDS entities that tell a person's scans apart, and the facts that they become.
_WITHIN_PERSON = {"ses": "session", "task": "task", "acq": "acquisition", "dir": "direction", "run": "run"}
#: The entities that say how a file was made, and nothing of the person.
_OF_FILES = ("suffix", "space", "desc", "seg", "atlas", "stat", "res", "den", "echo", "rec", "ce", "cohort")
#: As ABIDE, ADHD-200 and SPSS files write a missing score.
_MISSING_CODES = (-9999, -999)


def people(
    domains: Sequence[str], known: Sequence[Mapping[str, object]], sheet: Sheet | None, log: Log
) -> pd.DataFrame | None:
    """A row of facts for each domain, or None if nothing is known.

    ``known`` has what each domain's own file says: the entities in its name, and what was measured of it.
    """
    rows = [entities_in(name) | dict(own) for name, own in zip(domains, known, strict=True)]
    facts = pd.DataFrame(rows, index=list(domains)).drop(columns=list(_OF_FILES), errors="ignore")
    alike = [
        entity for entity in _WITHIN_PERSON if entity in facts and facts[entity].nunique(dropna=False) == 1
    ]
    facts = facts.rename(columns=_WITHIN_PERSON)
    if "sub" in facts:
        subjects = facts.pop("sub").map("sub-{}".format, "ignore")
        facts[PERSON] = facts[PERSON].fillna(subjects) if PERSON in facts else subjects
    if sheet is not None:
        facts = _joined(facts, Sheet(sheet.source, _tidied(sheet.frame)), log)
    facts = facts.drop(columns=[_WITHIN_PERSON[entity] for entity in alike])
    return None if facts.columns.empty else facts


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame from Python may hold its ids as its index."""
    has_ids = frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index)
    frame = frame.reset_index(drop=not has_ids).rename(columns=lambda name: str(name).strip())
    return frame.loc[:, ~frame.columns.duplicated()]


def _joined(facts: pd.DataFrame, sheet: Sheet, log: Log) -> pd.DataFrame:
    id_column, found = _best_match(facts, sheet)
    ids = sheet.texts(id_column).dropna()
    rows_of: dict[Key | None, list[int]] = {}
    for row, text in ids.items():
        rows_of.setdefault(key_of(text), []).append(row)
    keys = _columns_within_person(facts, sheet)
    described = pd.DataFrame({name: _cleaned(sheet, name, log) for name in sheet.frame}, sheet.frame.index)
    rows = []
    for domain, key in zip(facts.index, found, strict=True):
        own = rows_of.get(key, [])
        for fact, (_, cells) in keys.items():
            own = [row for row in own if cells[row] in (None, _within_key(facts.loc[domain, fact]))]
        if len(own) > 1 and len(described.loc[own].drop_duplicates()) > 1:
            raise DataError(
                f"{sheet.source} has {len(own):,} different rows for “{ids[own[0]]}”. Keep one, or tell them "
                "apart by a column “session”, “task” or “run” that agrees with the scans' names."
            )
        rows.append(own[0] if own else -1)
    _report_unmatched(facts.index[[row < 0 for row in rows]], ids.drop(set(rows) - {-1}), found, sheet, log)

    person_column = next((name for name in sheet.frame if _PERSON_COLUMN.fullmatch(plain(name))), id_column)
    # A scan whose session has no row is still that person's.
    first_rows = [rows_of.get(key, [-1])[0] for key in found]
    owners = sheet.texts(person_column).reindex(first_rows).set_axis(facts.index)
    used = {id_column, person_column, PERSON, *(column for column, _ in keys.values())}
    described = described.drop(columns=list(used), errors="ignore").reindex(rows).set_axis(facts.index)
    owners = owners.fillna(facts[PERSON]) if PERSON in facts else owners
    measured = facts.drop(columns=[PERSON, *described], errors="ignore")
    return pd.concat([owners.rename(PERSON), described, measured], axis=1)


def _best_match(facts: pd.DataFrame, sheet: Sheet) -> tuple[str, list[Key | None]]:
    """The column of ids, and each domain's id in it."""
    if sheet.frame.empty:
        raise DataError(f"There are no participants in {sheet.source}: it has no rows.")
    header = sheet.frame.columns.tolist()
    named = [name for name in header if _PERSON_COLUMN.fullmatch(plain(name))]
    domains = facts.index.tolist()
    subjects = facts[PERSON].tolist() if PERSON in facts else [None] * len(domains)
    matches = {}
    for column in named or header[:1]:
        ids = set(map(key_of, sheet.texts(column).dropna()))
        stated = [key_of(subject) if isinstance(subject, str) else None for subject in subjects]
        # Where names state their subject, no other number in them may pass for one.
        matches[column] = (
            [key if key in ids else None for key in stated] if any(stated) else ids_in(domains, ids)
        )
    for column in header:
        if _SCAN_COLUMN.fullmatch(plain(column)):
            stems = sheet.texts(column).dropna()
            matches[column] = ids_in([" ".join(key_of(name)) for name in domains], map(key_of, stems))
    column = max(matches, key=lambda name: len(set(matches[name]) - {None}))
    if not any(matches[column]):
        raise DataError(
            f"No id in {sheet.source} matches a scan. Its column “{column}” has "
            f"{listing(sheet.texts(column).dropna(), 3)}, and the scans are {listing(domains, 3)}."
        )
    return column, matches[column]


def _within_key(text: object) -> Key | None:
    return None if pd.isna(text) else key_of(str(text), (*_WITHIN_PERSON, *_WITHIN_PERSON.values()))


def _columns_within_person(facts: pd.DataFrame, sheet: Sheet) -> dict[str, tuple[str, list[Key | None]]]:
    """For a session, task or run that both the names and the table have: its column, and each row's key."""
    columns = {
        fact: sheet.find(fact, entity, f"{fact}_id")
        for entity, fact in _WITHIN_PERSON.items()
        if fact in facts
    }
    return {
        fact: (column, [_within_key(text) for text in sheet.texts(column)])
        for fact, column in columns.items()
        if column is not None
    }


def _cleaned(sheet: Sheet, column: str, log: Log) -> pd.Series:
    values = sheet.values(column)
    if values.dtype.kind == "f":
        coded = values.isin(_MISSING_CODES)
        if coded.any():
            log.add(f"In {sheet.source}, {values[coded].iloc[0]:g} was read as a missing value.")
        return values.mask(coded)
    # "Control" and "control" are one group, under its most common spelling.
    spellings = {text.casefold(): text for text in reversed(values.value_counts().index)}
    return values.map(lambda text: spellings[text.casefold()], "ignore")


def _report_unmatched(
    scans: pd.Index, unused: pd.Series, found: Sequence[Key | None], sheet: Sheet, log: Log
) -> None:
    if len(scans):
        log.add(
            f"{sheet.source} has no row for {counted(len(scans), 'scan')}: {listing(scans, 12)}. "
            "Such a scan counts toward the graph, but not in tests.",
            rank=Rank.WARNING,
        )
    seen = set(found)
    if absent := [text for text in dict.fromkeys(unused) if key_of(text) not in seen]:
        # FSL's dual regression numbers its scans from 0.
        if any(key_of(entities_in(scan).get("sub", scan))[-1:] == ("0",) for scan in scans):
            log.add(
                f"The scans seem to be numbered from 0, and the ids in {sheet.source} do not. If so, every "
                "scan has another person's row, and the tests are wrong: give the table the scans' numbers.",
                rank=Rank.WARNING,
            )
        log.add(
            f"There is no usable scan for {counted(len(absent), 'id')} in {sheet.source}: "
            f"{listing(absent, 12)}."
        )
