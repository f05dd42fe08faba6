"""Matching an atlas table to the data's columns: names, networks, hemispheres and coordinates."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from dagscope.base.findings import DataError, Log, Rank
from dagscope.base.wording import counted, listing
from dagscope.data.facts import COORDINATES, HEMISPHERE, LABEL, NETWORK, NETWORK_ESTIMATED
from dagscope.reading.study.landmarks import nearest_networks
from dagscope.reading.study.region_names import from_names, side_of
from dagscope.reading.study.sheet import Sheet, plain
from dagscope.reading.table import told_apart

_NAMES = ("name", "roi_name", "region_name", "label_name", "parcel_name", "region", "parcel", "label", "roi")
_NUMBERS = (
    "index",
    "roi_number",
    "roi_label",
    "roi_id",
    "parcel_id",
    "number",
    "id",
    "roi",
    "label",
    "region",
)
_NETWORKS = ("network", "network_label", "network_name", "net_name", "community", "system", "yeo7", "lobe")
_HEMISPHERES = ("hemisphere", "hemi", "side")
_AXES = [
    spelling.split()
    for spelling in ("x y z", "R A S", "mni_x mni_y mni_z", "x_mni y_mni z_mni", "x_cog y_cog z_cog")
]
#: A column that has a number for its name: ``#7`` from AFNI, ``X7`` from a file without a header.
_NUMBERED = re.compile(r"(?:#|X|V|ROI|Region|Parcel|Mean)?[ _]?(\d+)", re.IGNORECASE)
#: A region whose centre is within this many millimetres of the midline lies in both hemispheres.
MIDLINE = 2
NAME, NUMBER = "name", "number"


def looks_like_atlas(header: Iterable[str]) -> bool:
    sheet = Sheet("", pd.DataFrame(columns=list(header)))
    name, number = sheet.find(*_NAMES), sheet.find(*_NUMBERS)
    described = sheet.find(*_NETWORKS, *_HEMISPHERES) or _axes(sheet)
    return bool((name or number) and described) or bool(name and number and name != number)


def regions(columns: Sequence[str], sheets: Sequence[Sheet], log: Log) -> pd.DataFrame | None:
    """A row of facts for each column, or None if nothing is known. The index is the name that it should take.

    Only a column that is named by a number takes the atlas's name. Earlier sheets outrank later ones.
    """
    facts = pd.DataFrame(index=range(len(columns)))
    for sheet in sheets:
        known_names = facts[NAME].fillna(pd.Series(columns)).tolist() if NAME in facts else columns
        facts = facts.combine_first(_matched(columns, known_names, _described(sheet), sheet.source, log))
    names = list(columns)
    if NAME in facts:
        given = zip(columns, facts[NAME], strict=True)
        names = told_apart([new if _NUMBERED.fullmatch(old) and pd.notna(new) else old for old, new in given])
    facts = facts.drop(columns=[NAME, NUMBER], errors="ignore").set_axis(names).dropna(axis=1, how="all")
    facts = facts.combine_first(from_names(names)).reindex(names)
    if set(COORDINATES) <= set(facts.columns):
        facts = _with_what_places_tell(facts, log)
    order = [LABEL, NETWORK, HEMISPHERE, *COORDINATES, NETWORK_ESTIMATED]
    return None if facts.columns.empty and not sheets else facts[[name for name in order if name in facts]]


def _axes(sheet: Sheet) -> list[str]:
    for spelling in _AXES:
        if len(found := [column for name in spelling if (column := sheet.find(name))]) == len(COORDINATES):
            return found
    return []


def _described(sheet: Sheet) -> pd.DataFrame:
    """The sheet under our names for its columns, without the background's row."""
    facts = pd.DataFrame(index=sheet.frame.index)
    for fact, spellings, numeric in ((NAME, _NAMES, False), (NUMBER, _NUMBERS, True)):
        candidates = (sheet.values(column) for name in spellings if (column := sheet.find(name)))
        if fitting := [values for values in candidates if (values.dtype.kind == "f") == numeric]:
            facts[fact] = fitting[0]
    if column := sheet.find(*_NETWORKS):
        facts[NETWORK] = sheet.texts(column)
    if column := sheet.find(*_HEMISPHERES):
        facts[HEMISPHERE] = sheet.texts(column).map(side_of)
    for axis, column in zip(COORDINATES, _axes(sheet), strict=False):
        facts[axis] = sheet.numbers(column)
    if not set(facts.columns) - {NUMBER}:
        raise DataError(
            "An atlas needs a column “name” or “network”, or “x”, “y” and “z”, "
            f"but {sheet.source} has {listing(sheet.frame.columns)}."
        )
    if NAME in facts:
        facts = facts[~facts[NAME].map(plain).isin(["background", "unknown"]) | (facts.get(NUMBER, 0) != 0)]
    return facts.dropna(how="all").reset_index(drop=True)


def _matched(
    columns: Sequence[str], names: Sequence[str], atlas: pd.DataFrame, source: str, log: Log
) -> pd.DataFrame:
    """The atlas's row for each column: by name, or else by number, or else in order."""
    rows = _rows_by_name(names, atlas)
    numbers = [int(match[1]) if (match := _NUMBERED.fullmatch(name)) else None for name in columns]
    # Columns 1 to n only count: the atlas's own numbers may be others, as AAL's 2001, 2002, 2101 are.
    counting = numbers in (list(range(len(columns))), list(range(1, len(columns) + 1)))
    if rows is None and NUMBER in atlas and atlas[NUMBER].is_unique:
        row_of = {number: row for row, number in enumerate(atlas[NUMBER])}
        if all(number in row_of for number in numbers) and (len(atlas) == len(columns) or not counting):
            rows = [row_of[number] for number in numbers]
    if rows is None:
        if len(atlas) != len(columns):
            raise DataError(
                f"There are {counted(len(atlas), 'region')} in {source}, but the data has "
                f"{counted(len(columns), 'column')}, and their names do not match. Give the atlas that the "
                "scans were made with."
            )
        rows = list(range(len(columns)))
        if not counting:
            log.add(
                f"The names in {source} are not the columns', so its rows were matched in order. If it is "
                "another atlas than the scans', the regions' places and networks are wrong.",
                rank=Rank.WARNING,
            )
    if unknown := [name for name, row in zip(columns, rows, strict=True) if row < 0]:
        log.add(
            f"There is no row in {source} for {listing(unknown)}.",
            rank=Rank.of_loss(len(unknown) / len(rows)),
        )
    if unused := len(atlas) - len(set(rows) - {-1}):
        # Nearly every name of Schaefer's 100 regions is also a name among their 200, for another place.
        log.add(
            f"The data has no column for {unused:,} of the {len(atlas):,} regions in {source}. If the scans "
            "were made with an atlas of another size, the same names stand for other places.",
            rank=Rank.of_loss(unused / len(atlas)),
        )
    return atlas.reindex(rows).reset_index(drop=True)


def _rows_by_name(names: Sequence[str], atlas: pd.DataFrame) -> list[int] | None:
    """None unless most names are the atlas's. A few may be missing, such as a stimulus."""
    if NAME not in atlas:
        return None

    def spelled(name: object) -> str:
        return re.sub(r"^\d+networks", "", plain(name))

    row_of = {spelled(name): row for row, name in enumerate(atlas[NAME])}
    rows = [row_of.get(spelled(name), -1) for name in names]
    return rows if 2 * rows.count(-1) < len(rows) else None


def _with_what_places_tell(facts: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Hemispheres where none is given, and networks and labels if the atlas has none."""
    sides = pd.Series(np.where(facts["x"] < 0, "L", "R"), facts.index).where(facts["x"].abs() >= MIDLINE)
    facts[HEMISPHERE] = facts[HEMISPHERE].fillna(sides) if HEMISPHERE in facts else sides
    if NETWORK in facts or (networks := nearest_networks(facts[COORDINATES].to_numpy(dtype=float))) is None:
        return facts
    log.add(
        "The atlas names no networks, so each region took that of the nearest of the 300 regions of "
        "Seitzman et al. (2020). That arranges the pictures, and changes no edge or test. A column "
        "“network” in the atlas replaces it."
    )
    facts[NETWORK], facts[NETWORK_ESTIMATED] = networks, True
    if LABEL not in facts:
        facts[LABEL] = [
            f"{side} {network} {name}".strip() if _NUMBERED.fullmatch(name) and network else name
            for name, side, network in zip(facts.index, facts[HEMISPHERE].fillna(""), networks, strict=True)
        ]
    return facts
