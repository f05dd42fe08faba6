"""What a row is: an observation, one value of a long table, a day, an interval's count, or one call."""

import numpy as np

from dagscope.base.findings import DataError
from dagscope.reading import vocabulary
from dagscope.reading.calls.tables import FEWEST_INTERVALS, LARGEST_SCORE
from dagscope.reading.options import NO_COLUMN
from dagscope.reading.parsing.cells import CLOCK
from dagscope.reading.parsing.dates import GLANCE, has_intervals, has_times
from dagscope.reading.planning.counts import counts_by_time
from dagscope.reading.planning.draft import Draft
from dagscope.reading.planning.evidence import MOSTLY
from dagscope.reading.planning.long import is_long

#: The share of a day's columns that are numbered. The rest may be totals and calendar columns.
NUMBERED_SHARE = 0.7


def choose_layout(draft: Draft) -> str:
    """The first layout that fits, which gives the columns the roles that go with it."""
    if draft.chosen("names") or draft.chosen("value"):
        if not is_long(draft):
            raise DataError("A long table needs one column with the role “names”, and one with “value”.")
        return "long"
    if draft.options.time != NO_COLUMN:
        if layout := counts_by_time(draft):
            return layout
        if is_long(draft):
            return "long"
    return "days" if _is_days(draft) else "wide"


def _is_days(draft: Draft) -> bool:
    """Columns that are times of day. Numbered ones are, if the rows are dated or are bare counts."""
    table, names = draft.tables[0], draft.named("variable")
    if has_intervals(names):
        others = [name for name in names if not CLOCK.fullmatch(name)]
    else:
        numbered = [name for name in names[:GLANCE] if any(map(str.isdigit, name))]
        if len(numbered) < max(FEWEST_INTERVALS, NUMBERED_SHARE * len(names[:GLANCE])):
            return False
        head = np.nan_to_num(table.values[:50, [name in numbered for name in table.columns]], posinf=0)
        is_counts = bool((head >= 0).all() and not (head % 1).any())
        if is_counts and np.quantile(head, MOSTLY) <= LARGEST_SCORE:
            return False
        is_dated = (
            table.labels is not None and not has_times(table.labels) and table.labels.dropna().is_unique
        )
        is_bare = is_counts and not table.has_header and len(draft.tables) == 1
        if not (is_dated or is_bare) or any(name in vocabulary.PERSON for name in draft.named("label")):
            return False
        # “Daily total” sums up a day, and “Mean_12” is a region.
        others = [
            name
            for name in names
            if name in vocabulary.CALENDAR
            or (name in vocabulary.STATISTIC and not any(map(str.isdigit, name)))
        ]
    for name in others:
        draft.give(name, "ignored", "not one of the day's intervals")
    return True
