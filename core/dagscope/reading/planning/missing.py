"""Missing values in disguise: codes such as 9999, and the rows of zeros that mark censored volumes."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import product, takewhile

import numpy as np

from dagscope.base.arrays import Bools, Floats, Ints
from dagscope.base.findings import Log, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading.options import ReadOptions
from dagscope.reading.plan import Plan
from dagscope.reading.planning.evidence import MOSTLY
from dagscope.reading.table import Table

#: For each variable, the numbers that stand for a missing value.
Codes = dict[str, tuple[float, ...]]

#: As surveys write them: 9, 99, 98, 77, 999.9, 888, and anything from -1 to -9.
_CODE = re.compile(r"-?(?:9+[5-9]|99+\.9+|([5-8])\1+)|-[1-9]|[7-9]|-999\.25")
#: Round numbers, and the ends of 16-bit integers. Doses and prices are round too, so these need more proof.
_ROUND = re.compile(r"-?(?:[1-9]00+|3276[78]|65535|1e\+\d+)")
#: How far outside the other values a code lies, in units of their range. A round number must go further.
FAR, VERY_FAR = 3, 30
#: A rating scale has at most this range, and a code need only lie as far again outside it.
RATING_RANGE = 10
#: A column may have several codes at each end, for "refused", "does not know" and so on.
MOST_CODES = 5
#: The last step of a rating scale is chosen at least this often.
WELL_USED = 10
#: Panels code with -1, -2 and -7 to -9. Measurements that reach so far down would have these too.
BETWEEN_CODES = (-6, -5, -4, -3)
#: So many of the lowest values show whether a column could go on below zero, as a temperature does.
LOW_END = 5
#: With a larger share of rows of zeros, the data is sparse, and not censored.
MOST_CENSORED = 0.75


def plan_missing(
    tables: list[Table], variables: list[str], plan: Plan, options: ReadOptions, log: Log
) -> Plan:
    """A frame or an array loses nothing on these guesses: they are only pointed out."""
    codes, censored = options.codes_for(variables), options.censored
    if options.missing_codes is None:
        codes = _guess_codes(tables, variables, plan.layout == "days", log)
    if censored is None and options.missing != "zero" and plan.layout != "days":
        censored = _guess_censored(tables, variables, log)
    return replace(plan, missing_codes=codes, censored=bool(censored))


def _guess_censored(tables: list[Table], variables: list[str], log: Log) -> bool:
    found = [table for table in tables if _has_censored_rows(table, variables)]
    for table in found:
        if table.from_python:
            text = "Rows of nothing but zeros may be censored volumes. They were kept."
            log.add(
                text, Remedy("count them as missing", censored=True), source=table.source, rank=Rank.WARNING
            )
        else:
            text = "Rows of nothing but zeros were read as censored, and so as missing."
            log.add(text, Remedy("keep them", censored=False), source=table.source)
    return bool(found) and not tables[0].from_python


def _guess_codes(tables: list[Table], variables: list[str], is_counts: bool, log: Log) -> Codes:
    if not (codes := _find_codes(tables, variables, is_counts)):
        return {}
    numbers = sorted({code for own in codes.values() for code in own})
    written = ", ".join(f"{code:.10g}" for code in numbers)
    if tables[0].from_python:
        log.add(
            f"In {listing(codes)}, {written} lies far outside all other values, as a code for “missing” "
            "does. It was kept.",
            Remedy("count it as missing", missing_codes=numbers),
            rank=Rank.WARNING,
        )
        return {}
    text = f"Read as missing in {listing(codes)}, for lying outside all other values: {written}."
    log.add(text, Remedy("keep such values", missing_codes="none"), rank=Rank.WARNING)
    return codes


def _find_codes(tables: list[Table], variables: list[str], is_counts: bool) -> Codes:
    suspects: set[str] = set()
    for table in tables:
        for ends in (np.fmin.reduce(table.values), np.fmax.reduce(table.values)):
            # Rounding clears nearly every column of measurements at once.
            is_round = (np.abs(ends) > 99) & (np.round(ends, 2) == ends) | (np.round(ends) == ends)
            suspects.update(table.columns[j] for j in np.flatnonzero(is_round) if _could_be_code(ends[j]))
    found: dict[str, list[float]] = {}
    times, beyond_scales = Counter[float](), set[float]()
    for name in filter(suspects.__contains__, variables):
        numbers = np.concatenate([table.column(name) for table in tables if name in table.columns])
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        if (outside := _outlying(values, counts)).any():
            found[name] = values[outside].tolist()
            times.update(dict(zip(found[name], counts[outside].tolist(), strict=True)))
            if _is_scale(values[~outside], counts[~outside]):
                beyond_scales.update(code for code in found[name] if code <= -9 or code > 9)

    def is_proven(code: float) -> bool:
        # A quiet hour can have 9 or 99 calls. A lone -99 or 9999 is no accident.
        is_long = (code <= -99 or code >= 999) and _is(_CODE, code)
        return is_long or (code < 0 if is_counts else times[code] > 1 or code in beyond_scales)

    return {name: tuple(own) for name, own in found.items() if any(map(is_proven, own))}


def _is(pattern: re.Pattern[str], number: float) -> bool:
    return pattern.fullmatch(f"{number:.10g}") is not None


@lru_cache(maxsize=4096)
def _could_be_code(number: float) -> bool:
    return _is(_CODE, number) or _is(_ROUND, number)


def _outlying(values: Floats, counts: Ints) -> Bools:
    """Of the distinct ``values``, the most codes at the two ends that all stand apart from the rest."""
    low, high = (len(list(takewhile(_could_be_code, end[:MOST_CODES]))) for end in (values, values[::-1]))
    for below, above in sorted(product(range(low + 1), range(high + 1)), key=sum, reverse=True):
        inside = slice(below, len(values) - above)
        rest = values[inside]
        if (
            len(rest) > 1
            and _stand_below(values[:below], rest)
            and _stand_above(values[inside.stop :], rest, counts[inside])
        ):
            return ~np.isin(values, rest)
    return np.zeros(len(values), bool)


def _is_scale(values: Floats, counts: Ints) -> bool:
    """Answers such as 1 to 5: every step is used, and the last too often for the tail of a count."""
    is_unbroken = values[0] in (0, 1) and len(values) <= RATING_RANGE + 1 and (np.diff(values) == 1).all()
    return bool(is_unbroken and counts[-1] >= WELL_USED)


def _stand_above(codes: Floats, rest: Floats, counts: Ints) -> bool:
    # 9, alone or with 7 or 8, needs only a step that nobody chose. Five days a week or seven is no code.
    if _is_scale(rest, counts) and 9 in codes and codes[0] > rest[-1] + 1:
        return True
    return all(_is_far(code, rest) for code in codes)


def _stand_below(codes: Floats, rest: Floats) -> bool:
    """Where nothing else is negative, the sign is proof enough, unless the others lead down to the codes."""
    if len(codes) and codes[-1] < 0 <= rest[0] and all(_is(_CODE, code) for code in codes):
        lowest = rest[:LOW_END]
        leads_down = len(lowest) < LOW_END or (lowest[-1] <= RATING_RANGE and not (lowest % 1).any())
        skips_zero = len(lowest) == LOW_END and rest[0] >= 1 and rest[-1] <= RATING_RANGE
        is_broken = not np.isin(codes, BETWEEN_CODES).any() and codes[0] < BETWEEN_CODES[0] - 1
        is_mirrored = np.isin(-rest[rest > 0], codes).all()
        if (not leads_down or skips_zero or is_broken) and not is_mirrored:
            return True
    return all(_is_far(code, rest) for code in codes)


def _is_far(code: float, rest: Floats) -> bool:
    spread, gap = rest[-1] - rest[0], max(rest[0] - code, code - rest[-1])
    if not _is(_CODE, code):
        return gap > VERY_FAR * spread
    is_rating = 2 < spread <= RATING_RANGE and not (rest % 1).any()
    return gap > FAR * spread or (is_rating and gap >= spread and code not in (7, 8))


def zero_rows(values: Floats) -> Bools:
    zeros = values[:, 0] == 0
    zeros[zeros] = ~np.nan_to_num(values[zeros]).any(axis=1)
    return zeros


def _has_censored_rows(table: Table, variables: list[str]) -> bool:
    """AFNI and others write a censored volume as zeros, which among fractions cannot be chance."""
    names = list(filter(set(table.columns).__contains__, variables))
    if len(names) < 3 or table.labels is not None or not (table.column(names[0]) == 0).any():
        return False
    values = table.only(names).values
    zeros = zero_rows(values)
    return bool(0 < zeros.mean() < MOST_CENSORED and np.mean(values[~zeros][:200] % 1 > 0) > MOSTLY)
