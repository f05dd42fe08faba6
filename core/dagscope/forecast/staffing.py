"""From forecast calls to the agents needed, and to what a roster will achieve."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.base.findings import DataError, Remedy
from dagscope.data.calls import TOTAL, Calls
from dagscope.forecast.choices import Shift, Staffing
from dagscope.forecast.erlang import agents_needed, check_staffing, expected_service

#: The days over which a call's weight in the handling time falls by a factor of e.
HANDLING_DAYS = 28
#: An interval's own handling time weighs as much as its queue's once it rests on this many calls.
OWN_HANDLING_CALLS = 50
KEYS = ["queue", "date", "interval"]


def usual_handling(calls: Calls) -> Floats:
    """Queues x intervals: the recent mean handling time, weighted by calls. NaN for a queue without any."""
    if calls.handling is None:
        return np.full((len(calls.queues), len(calls.intervals)), np.nan)
    fading = np.exp(-np.arange(len(calls.days))[::-1, None] / HANDLING_DAYS)
    weights = np.nan_to_num(calls.counts) * np.isfinite(calls.handling) * fading
    seconds, handled = (weights * np.nan_to_num(calls.handling)).sum(axis=1), weights.sum(axis=1)
    with np.errstate(invalid="ignore"):
        overall = seconds.sum(axis=1, keepdims=True) / handled.sum(axis=1, keepdims=True)
    return (seconds + OWN_HANDLING_CALLS * overall) / (handled + OWN_HANDLING_CALLS)


def require_staffable(calls: Calls, staffing: Staffing) -> int:
    """The intervals' length in minutes, once all that staffing needs is known."""
    check_staffing(staffing)
    if calls.minutes is None:
        raise InputError("Staffing needs the intervals' length, and they are not named by times of day.")
    if staffing.aht is None and not calls.is_handling_known:
        raise DataError(
            "Staffing needs a handling time for each queue, which the data does not have.",
            Remedy("give the mean in seconds", aht=...),
        )
    return calls.minutes


def staffing_table(
    calls: Calls,
    forecast: pd.DataFrame,
    staffing: Staffing,
    roster: Sequence[Shift] = (),
    total: bool = False,
) -> pd.DataFrame:
    """For each row of ``forecast``: the handling time, the agents needed, and what a roster achieves."""
    minutes = require_staffable(calls, staffing)
    table = forecast[[*KEYS, "forecast"]].reset_index(drop=True)
    table["aht"] = staffing.aht or _handling_of(calls, table)
    target = {name: value for name, value in asdict(staffing).items() if name != "aht"}
    table["agents"] = agents_needed(table["forecast"], table["aht"], minutes, **target)
    table["agents_if_busy"] = agents_needed(forecast["high_80"], table["aht"], minutes, **target)
    agents = table["agents"]
    if roster:
        rostered = {(shift.queue, shift.date, shift.interval): shift.agents for shift in roster}
        keys = zip(table["queue"], table["date"].astype(str), table["interval"], strict=True)
        table["rostered"] = agents = pd.Series([rostered.get(key, np.nan) for key in keys], dtype=float)
        table["gap"] = table["rostered"] - table["agents"]
    table["service_level"], table["occupancy"] = expected_service(
        agents, table["forecast"], table["aht"], minutes, staffing
    )
    return pd.concat([table, _total(table)], ignore_index=True) if total and len(calls.queues) > 1 else table


def _handling_of(calls: Calls, table: pd.DataFrame) -> Floats:
    queues, intervals = pd.Index(calls.queues), pd.Index(calls.intervals)
    return usual_handling(calls)[queues.get_indexer(table["queue"]), intervals.get_indexer(table["interval"])]


def _total(table: pd.DataFrame) -> pd.DataFrame:
    """Each queue has agents of its own. Means are weighted by calls, and the occupancy by agents."""
    weights = {"aht": "forecast", "service_level": "forecast", "occupancy": "agents"}
    if "rostered" in table:
        weights["occupancy"] = "rostered"
    weighted = table.assign(**{name: table[name] * table[weight] for name, weight in weights.items()})
    intervals = weighted.drop(columns="queue").groupby(["date", "interval"])
    # A total is unknown where any queue's part is.
    sums = intervals.sum().where(intervals.count().eq(intervals.size(), axis="index")).reset_index()
    if "gap" in table:
        # One queue's spare agents do not make up for another's lack.
        lacking = table["gap"].clip(upper=0).groupby([table["date"], table["interval"]]).sum().to_numpy()
        sums["gap"] = sums["gap"].mask(lacking < 0, lacking)
    return sums.assign(queue=TOTAL, **{name: sums[name] / sums[weight] for name, weight in weights.items()})
