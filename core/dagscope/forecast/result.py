"""A forecast of every queue and their total: the rest of today, and the days to come."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from dagscope.base.arrays import Bools, Floats
from dagscope.base.errors import InputError
from dagscope.data.calls import TOTAL, Calls
from dagscope.forecast import accuracy
from dagscope.forecast.calibration import COLUMNS
from dagscope.forecast.choices import Shift, Staffing
from dagscope.forecast.model.centre import CentreModel
from dagscope.forecast.model.special_days import EVENT
from dagscope.forecast.staffing import staffing_table
from dagscope.forecast.trials import LAST, Trials, added, days_ahead, origins_until, rest_of_day, with_total

#: Ranges are sized on the forecasts from this many of the last days.
ORIGINS = 200


@dataclass(frozen=True, eq=False)
class Forecast:
    """Each array's first axis is ``queues``, and its last a forecast and its ranges."""

    model: CentreModel
    #: The whole days that are forecast, and the position of each week's first among them.
    days: pd.Index
    weeks: tuple[int, ...]
    by_interval: Floats
    by_day: Floats
    by_week: Floats
    #: The first interval of the rest of a day: today's if it is unfinished, and the one that is back-tested.
    cut_off: int
    notes: tuple[str, ...] = ()

    @property
    def calls(self) -> Calls:
        return self.model.calls

    @property
    def queues(self) -> tuple[str, ...]:
        """The queues and, if there are several, their total."""
        return (*self.calls.queues, TOTAL) if len(self.calls.queues) > 1 else self.calls.queues

    @property
    def nbytes(self) -> int:
        return 2 * self.calls.nbytes + self.by_interval.nbytes

    def table(self, by: Literal["interval", "day", "week"] = "interval", total: bool = False) -> pd.DataFrame:
        """The days to come, a row for each queue and open interval, day or week.

        Parameters
        ----------
        by
            The period of a row. A week runs from Monday, or from the first day, and ``days`` counts its days.
        total
            Add the rows of the queues' sum, named ``Total``. Its ranges are narrower than the sums of theirs.
        """
        if by == "interval":
            periods = {"date": self.days, "interval": list(self.calls.intervals)}
            return self._rows(self.by_interval, periods, total, self._open(slice(len(self.calls.days), -1)))
        if by == "day":
            return self._rows(self.by_day, {"date": self.days}, total)
        if by != "week":
            raise InputError(f"by must be 'interval', 'day' or 'week', not {by!r}.")
        table = self._rows(self.by_week, {"date": self.days[list(self.weeks)]}, total)
        table.insert(2, "days", np.resize(np.diff([*self.weeks, len(self.days)]), len(table)))
        return table

    def today(self, by: Literal["interval", "day"] = "interval", total: bool = False) -> pd.DataFrame:
        """As ``table``, for what is left of an unfinished last day. Empty if that day is over."""
        if not self.calls.is_unfinished:
            return self.table(by).iloc[:0]
        (intervals, whole), last = self.rest_of_today, len(self.calls.days) - 1
        if by == "day":
            return self._rows(whole, {"date": self.calls.days[last:]}, total)
        periods = {"date": self.calls.days[last:], "interval": list(self.calls.intervals[self.cut_off :])}
        return self._rows(intervals, periods, total, self._open(slice(last, last + 1))[..., self.cut_off :])

    @cached_property
    def rest_of_today(self) -> tuple[Floats, Floats]:
        """The last day from the cut-off on: by interval, and in all."""
        origins = origins_until(len(self.calls.days) - 2, ORIGINS)
        trials = with_total(rest_of_day(self.model, origins, self.cut_off))
        return _latest(trials), _latest([one.summed() for one in trials])

    def staffing(
        self, target: Staffing | None = None, roster: Sequence[Shift] = (), total: bool = False
    ) -> pd.DataFrame:
        """The agents needed in each open interval of the rest of today and the days to come.

        Parameters
        ----------
        target
            The service level and the rest of ``agents_needed``'s arguments. By default 80% in 20 seconds.
        roster
            The agents rostered. With it the table has ``rostered`` and ``gap``, and the service level is its.
        total
            Add the rows of the queues' sum.
        """
        return staffing_table(self.calls, self.intervals_to_come(), target or Staffing(), roster, total)

    def intervals_to_come(self, total: bool = False) -> pd.DataFrame:
        """``today`` and ``table`` as one."""
        table = pd.concat([self.today(total=total), self.table(total=total)], ignore_index=True)
        order = np.argsort(pd.Index(self.queues).get_indexer(table["queue"]), kind="stable")
        return table.iloc[order].reset_index(drop=True)

    @cached_property
    def tested_days(self) -> pd.DataFrame:
        return accuracy.tested_days(self.model, self.queues, self.cut_off)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """The rolling back-test, by queue and horizon, beside the mean of the last four same weekdays."""
        return accuracy.summary(self.tested_days)

    def special_days(self) -> pd.DataFrame:
        """The holidays and events among the days to come, and the ``change`` in calls that each brings."""
        first, rows = len(self.calls.days), []
        for name, queue, specials in zip(
            self.calls.queues, self.model.queues, self.model.specials, strict=True
        ):
            for day, special in specials.items():
                change = np.expm1(queue.effects.shifts[day]) if queue.is_open[day].any() else -1.0
                if first <= day < first + len(self.days) and (
                    change or special.public or special.kind == EVENT
                ):
                    rows.append((name, self.model.days[day], special.name, change))
        return pd.DataFrame(rows, columns=["queue", "date", "name", "change"])

    def _open(self, days: slice) -> Bools:
        is_open = np.stack([queue.is_open[days] for queue in self.model.queues])
        return np.concatenate([is_open, is_open.any(axis=0, keepdims=True)])

    def _rows(self, ranges: Floats, periods: dict, total: bool, kept: Bools | None = None) -> pd.DataFrame:
        queues = self.queues if total else self.calls.queues
        labels = {name: pd.Index(own) for name, own in ({"queue": queues} | periods).items()}
        shape = tuple(map(len, labels.values()))
        places = np.nonzero(np.ones(shape, bool) if kept is None else kept[: len(queues)])
        values = ranges[: len(queues)].reshape(*shape, len(COLUMNS))[places]
        columns = {name: own.take(at) for (name, own), at in zip(labels.items(), places, strict=True)}
        return pd.DataFrame(columns | dict(zip(COLUMNS, values.T, strict=True)))


def forecast_from(model: CentreModel, days: int, cut_off: int) -> Forecast:
    past = len(model.calls.days)
    origins, coming = origins_until(past - 1, ORIGINS), model.days[past : past + days]
    by_interval, daily = [], []
    for lead in range(1, days + 1):
        trials = with_total(days_ahead(model, origins, lead))
        by_interval.append(_latest(trials))
        daily.append([one.summed() for one in trials])
    weekdays = model.queues[0].weekdays[past : past + days]
    week = 7 if model.calls.dates is not None or model.queues[0].week == 1 else model.queues[0].week
    firsts = np.flatnonzero(weekdays == 0) if model.calls.dates is not None else np.arange(0, days, week)
    weeks = sorted({0, *firsts.tolist()})
    weekly = [
        [added(of_queue) for of_queue in zip(*daily[first:end], strict=True)]
        for first, end in zip(weeks, [*weeks[1:], days], strict=True)
    ]
    by_day, by_week = (np.stack(list(map(_latest, sums)), axis=1) for sums in (daily, weekly))
    return Forecast(model, coming, tuple(weeks), np.stack(by_interval, axis=1), by_day, by_week, cut_off)


def _latest(trials: list[Trials]) -> Floats:
    """Queues x cells x ``COLUMNS``, from the last origin."""
    return np.concatenate([one.ranges(LAST) for one in trials])
