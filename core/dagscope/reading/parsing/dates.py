"""Dates and times of day, however they are written, as the clock on the wall showed them."""

import re
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.findings import DataError, Log, Rank, Remedy
from dagscope.reading import vocabulary
from dagscope.reading.options import ReadOptions
from dagscope.reading.parsing.cells import CLOCK, DATED_END, RESPELLINGS, STAMP, ZONE, as_text
from dagscope.reading.table import Cells, Table

#: Dates as numbers: a spreadsheet's from 1968 to 2064, and Unix times from 1989 to 2096.
SERIAL_DAYS, UNIX_SECONDS = (25_000, 60_000), (6e8, 4e9)
#: No date written as 20250131 is larger, and none is outside these years.
LARGEST_DATE, YEARS = 3e7, (1900, 2100)
#: Fewer rows than this can be in order by chance.
FEWEST_IN_ORDER = 5
#: The share of steps that fall in a table with the newest row first, that go one way in a column of dates,
#: and that are one day long where weekends may be left out.
FALLING, ONE_WAY, DAILY = 0.9, 0.8, 0.6
#: The columns or cells that are looked at, to tell what all of them are.
GLANCE = 200
#: In minutes.
HALF_DAY, INTERVAL_WIDTHS = 12 * 60, (5, 10, 15, 20, 30, 60)
_DURATION = re.compile(r"(?:(?:(\d*):)?(\d*):)?(\d+(?:\.\d+)?)")
_DURATION_IN_UNITS = re.compile(r"(?=\d)(?:(\d+) ?h[a-z]* ?)?(?:(\d+) ?m(?:in[a-z]*)? ?)?(?:(\d+) ?s[a-z]*)?")
_DAY_OR_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]\d{2,4}$")


def minutes_of(clock: str) -> float:
    """Minutes since midnight of 07:30, 7:30 PM or 07:30-07:40. NaN for anything else."""
    if not (found := CLOCK.fullmatch(clock.strip())):
        return np.nan
    start, end = found[1].lower(), (found[2] or "").lower()
    hour, *finer = map(float, re.findall(r"\d+(?:\.\d+)?", start.replace(",", ".")))
    if "m" in start:
        hour = hour % 12 + 12 * ("p" in start)
    minutes = 60 * hour + sum(part / 60**k for k, part in enumerate(finer))
    if "m" in end and "m" not in start:
        # In 11:30-12:00 PM, the end alone says which half of the day it is.
        return (minutes_of(end) - (minutes_of(end) - minutes) % HALF_DAY) % (2 * HALF_DAY)
    return minutes


def has_intervals(columns: list[str]) -> bool:
    """Whether the columns are mostly times of day."""
    first = columns[:GLANCE]
    return len(first) > 1 and 2 * sum(map(bool, map(CLOCK.fullmatch, first))) > len(first)


def clock_name(minutes: float) -> str:
    return "{:02}:{:02}".format(*divmod(int(minutes), 60))


def label_rows(
    table: Table, candidates: list[str], chosen: list[str], options: ReadOptions, log: Log
) -> list[str]:
    """Set ``table.labels`` from a date column and a time column. Gives the columns that were used.

    The user's ``chosen`` columns are tried first, and then the ``candidates``. An interval goes by its start.
    """
    candidates = [name for name in candidates if name in table.columns]
    # Every call arrives, but only those that were answered have the time of that.
    candidates.sort(key=lambda name: (name in vocabulary.END, _has_blanks(table, name)))
    names = [name for name in dict.fromkeys([*chosen, *candidates]) if name in table.columns]
    found = ((_stamps(table, name, name in chosen, options, log), [name]) for name in names)
    stamps, used = next((one for one in found if one[0] is not None), None) or _from_parts(table, names)
    if stamps is None:
        return []
    table.labels = stamps.rename(used[0] if len(used) == 1 else "date")
    if has_times(stamps):
        return used
    if (clock := time_of_day(table, names, chosen)) is None:
        return used
    if stamps.isna().mean() > 0.5:
        log.add(f"Each date in “{used[0]}” was carried down over the empty cells below it.", rank=Rank.DETAIL)
        stamps = pd.DatetimeIndex(stamps.to_series().ffill())
    name, minutes = clock
    table.labels = (stamps + pd.to_timedelta(np.round(minutes * 60), unit="s")).rename(table.labels.name)
    return [*used, name]


def _has_blanks(table: Table, name: str) -> bool:
    return name in table.texts and bool(pd.isna(table.texts[name][:GLANCE]).any())


def time_of_day(table: Table, names: list[str], chosen: list[str]) -> tuple[str, Floats] | None:
    """The likeliest column of times of day, and each row's minutes since midnight."""
    clocks = {
        name: minutes
        for name in names
        if (name in chosen or name not in vocabulary.DURATION)
        and (minutes := _minutes_in(table, name)) is not None
    }

    def doubts(name: str) -> tuple[bool, ...]:
        # A wait is written as a time is, but stays under an hour. A bare hour is the coarser of two.
        is_wait = bool((clocks[name] < 60).mean() > 0.5)
        return name not in chosen, is_wait, name in vocabulary.END, name not in table.worded

    return min(clocks.items(), key=lambda clock: doubts(clock[0]), default=None)


def has_times(stamps: pd.Index | None) -> bool:
    """Whether they have times of day, as against dates alone."""
    return isinstance(stamps, pd.DatetimeIndex) and not stamps.dropna().is_normalized


def _minutes_in(table: Table, name: str) -> Floats | None:
    """Each row's minutes since midnight, if the column holds times of day or hours."""
    if holds(CLOCK, table, name):
        return _mapped(table.texts[name], minutes_of)
    if name in vocabulary.HOUR and np.isin(table.column(name), range(25)).all():
        minutes = [table.column(other) for other in table.columns if other in vocabulary.MINUTE]
        past_the_hour = minutes[0] if minutes and np.isin(minutes[0], range(60)).all() else 0
        return 60 * table.column(name) + past_the_hour
    dates_repeat = table.labels is not None and not table.labels.is_unique
    if not dates_repeat or (starts := without_colon(table, name)) is None:
        return None
    steps = np.diff(np.unique(starts[np.isfinite(starts)]))
    # Counts step evenly. A log has more different times than could lack the minutes 60 to 99 by chance.
    is_even = len(steps) and steps.min() in INTERVAL_WIDTHS and np.median(steps) == steps.min()
    return starts if is_even or len(steps) > 60 else None


def without_colon(table: Table, name: str) -> Floats | None:
    """Minutes from 830 or 8.30 for 08:30, if the column's name and all its numbers allow that."""
    if name not in vocabulary.TIME_OF_DAY or name in table.worded:
        return None
    numbers = table.column(name)
    # Whole numbers up to 24 may count anything, and 8.5 may be half past eight.
    is_dotted = np.fmax.reduce(numbers) <= 24 and (numbers % 0.5 > 0).any()
    hours, minutes = np.divmod((100 * numbers).round(6) if is_dotted else numbers, 100)
    is_wrong = (hours < 0) | (hours > 24) | (minutes >= 60) | (minutes % 1 > 0)
    return 60 * hours + minutes if (hours >= 1).any() and not is_wrong.any() else None


def seconds_in(table: Table, name: str) -> Floats:
    """Durations such as 215, 03:35 or 3m 35s. Plain numbers are seconds unless the name says minutes."""
    if name in table.worded and table.texts[name].dtype == object:
        return _mapped(table.texts[name], _seconds_of)
    return table.column(name) * (60 if re.search(r"(?<![a-z])min|Min", name) else 1)


def _seconds_of(text: str) -> float:
    if not (found := _DURATION.fullmatch(text) or _DURATION_IN_UNITS.fullmatch(text)):
        return np.nan
    return 3600 * int(found[1] or 0) + 60 * int(found[2] or 0) + float(found[3] or 0)


def _from_parts(table: Table, names: list[str]) -> tuple[pd.DatetimeIndex | None, list[str]]:
    """Dates from columns of year, month and day, and those columns."""
    parts = {name.lower(): name for name in names if name.lower() in ("year", "month", "day")}
    if len(parts) < 3:
        return None, []
    days = pd.to_datetime(pd.DataFrame({part: table.column(name) for part, name in parts.items()}), "coerce")
    return (pd.DatetimeIndex(days), list(parts.values())) if days.notna().all() else (None, [])


def runs_backwards(table: Table) -> bool:
    """Whether the newest row comes first, by its date, its day's number, or a date that has no year."""
    if isinstance(table.labels, pd.DatetimeIndex):
        return _falls(table.labels.dropna().to_numpy())
    for name in table.columns[:2]:
        if name not in table.worded:
            if name.lower() in ("day", "week", "year") and (np.diff(table.column(name)) == -1).all():
                return len(table.values) >= FEWEST_IN_ORDER
        elif name in vocabulary.DATE:
            texts = [f"{cell}/2000" for cell in table.texts[name][:GLANCE]]
            return any(_falls(_parsed(texts, way).dropna().to_numpy()) for way in (True, False))
    return False


def _falls(times: np.ndarray) -> bool:
    return len(times) >= FEWEST_IN_ORDER and bool(np.mean(times[1:] < times[:-1]) > FALLING)


def _parsed(texts: list[str], day_first: bool) -> pd.DatetimeIndex:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce")


def holds_durations(table: Table, name: str) -> bool:
    return holds(_DURATION, table, name) or holds(_DURATION_IN_UNITS, table, name)


def holds(pattern: re.Pattern[str], table: Table, name: str) -> bool:
    if name not in table.worded or (cells := table.texts[name]).dtype != object:
        return False
    sample = cells[:: len(cells) // 2000 + 1]
    filled = sample[pd.notna(sample)]
    fits = [bool(pattern.fullmatch(cell)) for cell in filled[:: len(filled) // 20 + 1]]
    return 2 * sum(fits) > len(fits)


def _mapped(cells: Cells, convert: Callable[[str], float]) -> Floats:
    """``convert`` sees each distinct text once."""
    codes, texts = pd.factorize(cells)
    return np.array([*map(convert, texts), np.nan])[codes]


def _stamps(table: Table, name: str, chosen: bool, options: ReadOptions, log: Log) -> pd.DatetimeIndex | None:
    if name not in table.worded:
        numbers = table.column(name)
        if chosen or (not table.has_header and name == table.columns[0] and _is_daily(numbers)):
            return _from_numbers(numbers, name, options, log, is_date=True)
        if name in vocabulary.DATE and _is_ordered(numbers):
            return _from_numbers(
                numbers, name, options, log, bool(re.search("dat|day|stamp|start|sent|scheduled", name, re.I))
            )
        return None
    cells = table.texts[name]
    if cells.dtype.kind == "M":
        return pd.DatetimeIndex(cells)
    respelling = next((one for one in RESPELLINGS if holds(one, table, name)), None)
    if not (respelling or holds(STAMP, table, name)):
        return None
    texts = pd.Series(cells, dtype="str")
    if respelling:
        texts = texts.str.replace(respelling, RESPELLINGS[respelling], regex=True)
    if texts.head(GLANCE).str.contains(DATED_END, case=False).any():
        texts = texts.str.replace(DATED_END, "", case=False, regex=True)
    zoned = rf"(:\d\d(?:\.\d+)?){ZONE}$"
    if texts.head(GLANCE).str.contains(zoned.replace("(:", "(?::", 1)).any():
        if options.timezone:
            return _local(pd.to_datetime(texts, format="mixed", utc=True, errors="coerce"), options.timezone)
        if texts.dropna().str.contains(r"(?:Z|UTC|GMT|\+00:?00)$").all():
            log.add(f"The times in “{name}” are in UTC.", Remedy("go by the local clock", timezone=...))
        texts = texts.str.replace(zoned, r"\1", regex=True)
    if texts.dropna().str.match(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[:\d.]*)?$").all():
        return pd.DatetimeIndex(pd.to_datetime(texts, format="ISO8601", errors="coerce"))
    parts = texts.str.extract(f"^{STAMP.pattern}$", flags=re.IGNORECASE)
    codes, written = pd.factorize(parts[0])
    days = _days(list(written), table, name, options, log).take(codes, allow_fill=True, fill_value=pd.NaT)
    minutes = _mapped(parts[1].fillna("0:00").to_numpy(), minutes_of)
    return days + pd.to_timedelta(np.round(minutes * 60), unit="s")


def _is_daily(numbers: Floats) -> bool:
    """Whether they could be 20250131, or a spreadsheet's 45688, on mostly consecutive days."""
    if len(numbers) < FEWEST_IN_ORDER:
        return False
    return bool(numbers.max() < LARGEST_DATE and np.mean(np.abs(np.diff(numbers)) == 1) > DAILY)


def _is_ordered(numbers: Floats) -> bool:
    """Dates mostly run one way. A reaction time, or calls per day, does not."""
    rises, falls = np.sum(numbers[1:] >= numbers[:-1]), np.sum(numbers[1:] <= numbers[:-1])
    return int(max(rises, falls)) >= ONE_WAY * len(numbers) - 1


def _days(texts: list[str], table: Table, name: str, options: ReadOptions, log: Log) -> pd.DatetimeIndex:
    parsed = partial(_parsed, texts)
    open_to_doubt = [
        found for text in texts if (found := _DAY_OR_MONTH.search(text)) and not text[:4].isdigit()
    ]
    if not open_to_doubt:
        return parsed(False)
    shown = {
        int(found[1]) > 12: found[0] for found in open_to_doubt if max(int(found[1]), int(found[3])) > 12
    }
    if options.day_first is not None:
        shown.setdefault(options.day_first, "")
    if len(shown) > 1:
        example = (
            shown[not options.day_first] if options.day_first is not None else "” and “".join(shown.values())
        )
        raise DataError(f"The dates in “{name}” do not all have day and month in one order: see “{example}”.")
    if shown:
        table.day_first = next(iter(shown))
        return parsed(table.day_first)
    # Read the wrong way round, consecutive days are spread over a year.
    spans = {
        way: parsed(way).max() - parsed(way).min()
        for way in (open_to_doubt[0][2] == ".", open_to_doubt[0][2] != ".")
    }
    table.day_first = day_first = min(spans, key=spans.__getitem__)
    log.add(
        f"The dates in “{name}” could be day first or month first. They were read as "
        f"{parsed(day_first).min():%d %b %Y} to {parsed(day_first).max():%d %b %Y}.",
        Remedy(f"read the {'month' if day_first else 'day'} first", day_first=not day_first),
    )
    return parsed(day_first)


def _from_numbers(
    numbers: Floats, name: str, options: ReadOptions, log: Log, is_date: bool
) -> pd.DatetimeIndex | None:
    filled = numbers[np.isfinite(numbers)]
    if not len(filled):
        return None
    low, high = filled.min(), filled.max()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    # With the year 2001 to 2009, yymmdd has five digits, and could be a spreadsheet's date as well.
    for digits, form in ((8, "%Y%m%d"), (6, "%y%m%d")):
        if (
            low >= 10 ** (digits - 1)
            and high < 10**digits
            and (is_date or digits == 8)
            and not (filled % 1).any()
        ):
            codes, distinct = pd.factorize(numbers)
            days = pd.to_datetime(list(map(as_text, distinct.tolist())), format=form, errors="coerce")
            is_valid = not days.hasnans and days.year.min() >= YEARS[0] and days.year.max() <= YEARS[1]
            return days.take(codes, allow_fill=True, fill_value=pd.NaT) if is_valid else None
    if low > SERIAL_DAYS[0] and high < SERIAL_DAYS[1] and is_date:
        log.add(f"The numbers in “{name}” were read as a spreadsheet's serial dates.", rank=Rank.DETAIL)
        return pd.to_datetime(np.round(numbers * 86_400), unit="s", origin="1899-12-30")
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if low > UNIX_SECONDS[0] * scale and high < UNIX_SECONDS[1] * scale:
            remedies = () if options.timezone else (Remedy("go by the local clock", timezone=...),)
            log.add(
                f"The numbers in “{name}” were read as Unix times, in {options.timezone or 'UTC'}.", *remedies
            )
            return _local(pd.to_datetime(numbers, unit=unit, utc=True), options.timezone or "UTC")
    return None


def _local(stamps: pd.Series | pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
    try:
        return pd.DatetimeIndex(stamps).tz_convert(timezone).tz_localize(None)
    except (LookupError, ValueError):
        raise DataError(f"There is no time zone {timezone!r}. Give one such as Europe/London.") from None
