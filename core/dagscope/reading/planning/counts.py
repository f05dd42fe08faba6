"""Telling timestamped counts, and one row per call, from other tables."""

import numpy as np
import pandas as pd

from dagscope.base.findings import DataError, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.options import NO_COLUMN
from dagscope.reading.parsing.dates import GLANCE, has_times, holds_durations
from dagscope.reading.planning.draft import Draft
from dagscope.reading.planning.evidence import MOSTLY

#: A log has more calls a day than a diary has entries.
FEWEST_CALLS_A_DAY = 20
#: A log that says nothing else of calls has no more columns of numbers than this.
FEW_MEASURES = 3
#: Numbers this large are telephone numbers, ids or Unix times, and no measures.
TELEPHONE_NUMBER = 1e7
#: A scale of answers has more steps than yes and no, and no more than 0 to 10.
SCALE_STEPS = range(3, 12)


def counts_by_time(draft: Draft, known: bool = False) -> str | None:
    """The layout of rows that count calls by time, or are each one call, as may be ``known`` already."""
    options, first = draft.options, draft.tables[0]
    stamps = pd.DatetimeIndex([] if first.labels is None else first.labels).dropna()
    said = bool(draft.chosen("count")) or options.count == NO_COLUMN
    timed = all(table.labels is not None for table in draft.tables) and has_times(stamps)
    days = stamps.normalize().unique()
    if not timed or (len(days) == len(stamps) and not (said or known)):
        if said or (options.time is not None and first.labels is None):
            raise DataError(f"{first.source} has no column of dates with times of day to count by.")
        return None
    numbers = [name for name in draft.guessed("variable") if name in first.columns]
    if not said:
        asked = known or bool(draft.chosen("time")) or options.interval is not None
        people = any(name in vocabulary.PERSON for name in draft.named("domain", "label"))
        people = people or (bool(draft.named("domain")) and not _calls_offered(numbers))
        is_one_day = len(days) < 2 and len(draft.tables) == 1
        # Several measures of several people, or within one day, are a recording.
        if not asked and (draft.chosen("variable") or (len(numbers) > 1 and (people or is_one_day))):
            return None
        is_survey = any(name in vocabulary.RESPONSE_ID for name in first.worded)
        if not asked and (is_survey or any(name in vocabulary.MEASURED for name in draft.guessed("label"))):
            return None
        if not _choose_count(draft, stamps, len(days), numbers, asked):
            return None
    _describe_calls(draft, stamps)
    return "counts" if draft.named("count") else "events"


def _choose_count(draft: Draft, stamps: pd.DatetimeIndex, days: int, numbers: list[str], asked: bool) -> bool:
    """Give a column the role of count, unless each row is one call. False if the rows are neither."""
    source = draft.tables[0].source
    if _on_grid(stamps):
        named = _calls_offered(numbers)
        if not numbers and days > 1 and stamps.is_unique:
            raise DataError(f"{source} has one row for each interval, but no column of counts.")
        if len(named) == 1:
            _note_rivals(draft, named[0], numbers)
        # A log may give only each call's hour. Its talk times are then no counts.
        is_timing = any(name in vocabulary.DURATION and name not in vocabulary.ANSWERED for name in numbers)
        counts, settled = named or numbers[:1], bool(named) or (len(numbers) < 2 and not is_timing)
        remedies = [Remedy(f"make days x intervals of “{name}”", count=name) for name in numbers[:3]]
    else:
        counts = numbers if len(numbers) == 1 and numbers[0] in vocabulary.ONLY_COUNT else []
        # Surveys and trials have a duration too, among many other measures.
        measures = [
            name
            for name in numbers
            if pd.to_numeric(_glance(draft, name), "coerce").median() < TELEPHONE_NUMBER
        ]
        is_of_calls = any(name in vocabulary.CALL_DETAIL for name in draft.roles) or (
            len(measures) <= FEW_MEASURES and any(name in vocabulary.DURATION for name in draft.roles)
        )
        is_log = is_of_calls and len(stamps) > FEWEST_CALLS_A_DAY * days
        settled = asked or ((len(numbers) < 2 or is_log) and not _is_of_answers(draft))
        remedies = [Remedy("count the rows by day and interval", count=NO_COLUMN)]
    if settled:
        for name in counts:
            draft.give(name, "count", "the likeliest counts")
    elif asked:
        raise DataError(f"Which column of {source} holds the counts?", *remedies)
    else:
        draft.log.add("The timestamped rows were read as observations of several variables.", remedies[0])
    return settled


def _glance(draft: Draft, name: str) -> pd.Series:
    return pd.Series(draft.column(name).first.cells(name)[:GLANCE]).dropna()


def _is_of_answers(draft: Draft) -> bool:
    """Whether most columns share one scale, as a survey's do in any language, and a log's never."""
    columns = [set(_glance(draft, name)) for name in draft.named("variable", "label")]
    scales = [answers for answers in columns if len(answers) in SCALE_STEPS]
    sharing = max((sum(answers <= scale for answers in scales) for scale in scales[:GLANCE]), default=0)
    return sharing > max(2, len(columns) / 2)


def _calls_offered(numbers: list[str]) -> list[str]:
    """The columns that add up to the calls offered: a centre staffs for those that it lost, too."""
    answered = [name for name in numbers if name in vocabulary.ANSWERED][:1]
    abandoned = [name for name in numbers if name in vocabulary.ABANDONED][:1]
    named = sorted(
        (name for name in numbers if name in vocabulary.COUNT or (answered and name in vocabulary.DEMAND)),
        key=_doubts,
    )[:1]
    is_part = all(name in vocabulary.ANSWERED or name in vocabulary.NOT_DEMAND for name in named)
    return answered + abandoned if answered and abandoned and is_part else named


def _doubts(name: str) -> tuple[bool, ...]:
    """Least for the name that is likeliest that of all the calls offered."""
    return (
        name in vocabulary.NOT_DEMAND,
        name not in vocabulary.DEMAND or name in vocabulary.ANSWERED,
        name not in vocabulary.ONLY_COUNT,
        name in vocabulary.ANSWERED,
        name not in vocabulary.SUM,
    )


def _note_rivals(draft: Draft, count: str, numbers: list[str]) -> None:
    """A sheet may have a column for each queue, and nothing but their names to say so."""
    alike = [name for name in numbers if name in vocabulary.COUNT and _doubts(name) == _doubts(count)]
    if others := [name for name in alike if name != count]:
        draft.log.add(
            f"Only “{count}” was counted, though the calls may be in {listing(others)} too.",
            Remedy("add them up", roles=dict.fromkeys(alike, "count")),
            rank=Rank.WARNING,
        )


def _on_grid(stamps: pd.DatetimeIndex) -> bool:
    """Counts come at fixed steps. Calls come at any second, or at any minute and often several at once."""
    rounded = stamps[:: len(stamps) // 100_000 + 1].round("s")
    if (rounded.second == 0).mean() < MOSTLY:
        return False
    if (rounded.minute % 5 == rounded[0].minute % 5).mean() > MOSTLY:
        return True
    rounded = stamps.round("s")
    steps, repeats = pd.Series(np.diff(rounded.unique().sort_values())), rounded.value_counts()
    return all(len(x) and x.value_counts(normalize=True).iloc[0] > MOSTLY for x in (steps, repeats))


def _describe_calls(draft: Draft, stamps: pd.DatetimeIndex) -> None:
    """The queues, the handling time and the calls answered. Nothing else is used."""
    has_counts = bool(draft.named("count"))
    for name in draft.guessed("label"):
        if name in vocabulary.DIRECTION:
            draft.give(name, "direction", "its name")
    for name in [] if draft.chosen("queue") else _without_synonyms(draft, draft.guessed("label")):
        # In a table of counts, a queue is whatever tells the rows of one time apart.
        if has_counts and not stamps.is_unique:
            is_queue = draft.column(name).varies_within(
                pd.factorize(draft.column(name).first.labels, use_na_sentinel=False)[0]
            )
        else:
            is_queue = not has_counts and name in vocabulary.QUEUE and not draft.named("queue")
        if is_queue:
            draft.give(name, "queue", "its labels")
    free = [draft.column(name) for name in draft.guessed("variable", "ignored", "label")]
    timed = [
        column.name
        for column in free
        if not column.is_empty and (not column.is_text or holds_durations(column.first, column.name))
    ]
    # Beside counts, “Handle” is the calls handled.
    timed = [name for name in timed if not (has_counts and name in vocabulary.ANSWERED)]
    found = {
        "duration": _handling_time(timed),
        "answered": [
            name for name in draft.guessed("variable") if has_counts and name in vocabulary.ANSWERED
        ][:1],
    }
    for role, names in found.items():
        for name in [] if draft.named(role) else names:
            draft.give(name, role, "its name")
    for name in draft.guessed("variable"):
        draft.give(name, "ignored", "not the counts")


def _without_synonyms(draft: Draft, labels: list[str]) -> list[str]:
    """Of the columns that group the rows alike, such as a queue's id and its name, the most telling."""
    kept: list[str] = []
    for name in sorted(
        labels, key=lambda name: (name not in vocabulary.QUEUE, name in vocabulary.IDENTIFIER)
    ):
        if not any(np.array_equal(draft.column(name).codes, draft.column(other).codes) for other in kept):
            kept.append(name)
    return [name for name in labels if name in kept]


def _handling_time(names: list[str]) -> list[str]:
    """The columns that add up to it: its own, or else the talk, the hold and the work after a call."""
    names = [name for name in names if name not in vocabulary.EXTREME]
    # The shortest name is the whole, and a longer one, such as DA_ACDTIME, a part.
    names = sorted(names, key=lambda name: (name not in vocabulary.MEAN, name in vocabulary.SUM, len(name)))
    if whole := [name for name in names if name in vocabulary.HANDLING]:
        return whole[:1]
    first = [name for name in names if name in vocabulary.DURATION][:1]
    if not first or first[0] not in vocabulary.TALK:
        return first
    # A mean and a sum cannot be added.
    alike = [name for name in names if (name in vocabulary.MEAN) == (first[0] in vocabulary.MEAN)]
    # A mean hold is that of the calls that were held, and not of all.
    parts = [vocabulary.WRAP_UP] if first[0] in vocabulary.MEAN else [vocabulary.WRAP_UP, vocabulary.HOLD]
    times = [name for name in alike if name not in first and not vocabulary.words(name).endswith("calls")]
    for part in parts:
        first += [name for name in times if name in part][:1]
    return first
