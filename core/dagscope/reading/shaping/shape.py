"""From tables to a data set, by the plan, with no further guess about what anything is."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dagscope.base.findings import DataError, Rank, Remedy
from dagscope.base.wording import listing
from dagscope.data.calls import Calls
from dagscope.data.checks import scaled_domains
from dagscope.data.dataset import Dataset
from dagscope.reading.calls.hours import hours_mask
from dagscope.reading.calls.rows import calls_from_rows
from dagscope.reading.calls.tables import calls_from_days, clock_starts
from dagscope.reading.parsing.context import Context
from dagscope.reading.parsing.dates import has_intervals
from dagscope.reading.parsing.sources import ONE_DOMAIN
from dagscope.reading.plan import Plan
from dagscope.reading.planning.files import Files
from dagscope.reading.shaping import companions, domains, to_calls
from dagscope.reading.shaping.columns import align
from dagscope.reading.shaping.dead import leave_out_dead
from dagscope.reading.shaping.gaps import settle_gaps, take_unfinished
from dagscope.reading.shaping.names import require_known
from dagscope.reading.shaping.preparation import prepare
from dagscope.reading.study.confounds import without_restless
from dagscope.reading.table import Table, stacked


@dataclass(eq=False)
class Shaping:
    """``tables`` become one for each domain, and then the data set. What else turns up stays here."""

    tables: list[Table]
    plan: Plan
    files: Files
    context: Context
    calls: Calls | None = None
    today: Table | None = None
    #: Those that ``domains`` can choose from.
    all_domains: tuple[str, ...] = ()

    def dataset(self) -> Dataset:
        options, log = self.context.options, self.context.log
        if self.plan.layout in ("counts", "events"):
            self._count_calls()
        elif self.plan.named("domain"):
            self.tables = domains.split(self.tables, self.plan.named("domain"), log)
        windows = self._choose_domains()
        are_days = self._are_days()
        variables = self._arrange_days() if are_days else self._arrange_recordings()
        settle_gaps(self.tables, options, log)
        if not are_days:
            # A column may have varied only in the rows that were dropped.
            variables = leave_out_dead(self.tables, variables, options, log)
        dataset = prepare(self.tables, variables, self.today, options, log)
        dataset = without_restless(dataset.select(domains=windows), options.max_motion, log)
        for finding in scaled_domains(dataset):
            log.add(finding.text)
        return dataset

    @property
    def unfinished_row(self) -> pd.Series | None:
        if self.today is None:
            return None
        dates = self.today.labels
        date = None if dates is None or pd.isna(dates[-1]) else dates[-1]
        return pd.Series(self.today.values[-1], index=self.today.columns, name=date)

    def _count_calls(self) -> None:
        options, log = self.context.options, self.context.log
        apart = bool(self.plan.named("domain")) or to_calls.files_are_queues(self.tables)
        self.calls = calls_from_rows(to_calls.call_rows(self.tables, self.plan, options, log), options, log)
        if counted_in := self.plan.named("count"):
            log.add(
                f"The counts are those of {listing(counted_in)}.", Remedy("count another column", count=...)
            )
        if timed_in := self.plan.named("duration"):
            log.add(f"The handling time is that of {listing(timed_in)}.", rank=Rank.DETAIL)
        if (queues := self.plan.named("queue")) and not apart and len(self.calls.queues) > 1:
            keep = Remedy("keep them apart", domain=",".join(queues))
            log.add(f"For a graph, the counts were added up over {listing(queues)}.", keep)
        like = self.tables[0] if len(self.tables) == 1 else replace(self.tables[0], name="all days")
        self.tables, self.today = to_calls.day_tables(self.calls, apart, like)

    def _choose_domains(self) -> list[str] | None:
        """Keep those that the options name. If they name windows, those come back, to be chosen later."""
        options = self.context.options
        self.all_domains = names = tuple(table.name for table in self.tables)
        if options.domains is None:
            return None
        if options.windows and options.domains and set(options.domains).isdisjoint(names):
            return list(options.domains)
        require_known(options.domains, names, "domain")
        if not options.domains:
            raise DataError("No domain is left. Choose at least one.")
        self.tables = [self.tables[names.index(name)] for name in options.domains]
        if self.calls is not None and len(names) > 1:
            self.calls = self.calls.select(options.domains)
        return None

    def _are_days(self) -> bool:
        options, timed = self.context.options, has_intervals(self.tables[0].columns)
        if (options.hours or options.interval) and not (timed or self.calls or self.plan.layout == "days"):
            raise DataError(f"Hours and intervals need times of day, and {self.tables[0].source} has none.")
        return self.calls is not None or self.plan.layout == "days"

    def _arrange_recordings(self) -> list[str]:
        options, log = self.context.options, self.context.log
        domains.note_facts(self.tables, self.plan)
        self.tables = [domains.in_time_order(table, self.plan, log) for table in self.tables]
        variables, _ = align(self.tables, self.plan, options, log)
        self.tables = companions.denoised(self.tables, len(variables), self.files, self.context)
        companions.describe_people(self.tables, self.files, self.context)
        variables = leave_out_dead(self.tables, variables, options, log)
        self._join()
        if options.missing == "drop":
            self.today = take_unfinished(self.tables, log)
        return variables

    def _arrange_days(self) -> list[str]:
        options, log = self.context.options, self.context.log
        self.tables = [to_calls.dated_days(table, log) for table in self.tables]
        self.tables = [domains.in_time_order(table, self.plan, log) for table in self.tables]
        # Today goes through the same choice of columns as the days before it.
        variables, nuisance = align(
            [*self.tables, self.today] if self.today else self.tables, self.plan, options, log
        )
        self._join()
        if len(self.tables) > 1 and self.calls is None:
            log.add("Each table of days is one domain.", Remedy("join them into one", join=True))
        if self.calls is None and not nuisance:
            if options.variables is None:
                variables = to_calls.in_clock_order(variables, log)
            frames = {table.name: to_calls.frame_of(table.only(variables)) for table in self.tables}
            self.calls = calls_from_days(frames, options, log)
            if self.calls is not None:
                self.tables, self.today = to_calls.day_tables(self.calls, len(frames) > 1, self.tables[0])
                return list(self.tables[0].columns)
        if self.calls is None:
            variables = self._within_hours(variables)
            for table in self.tables:
                table.keep(variables + nuisance)
            self.today = take_unfinished(self.tables, log)
        return variables

    def _within_hours(self, variables: list[str]) -> list[str]:
        """For days of anything but counts, which cannot be added up."""
        options, starts = self.context.options, clock_starts(variables)
        if options.interval or (options.hours and starts is None):
            raise DataError(
                f"Intervals need counts by time of day, which {self.tables[0].source} does not hold."
            )
        if options.hours and starts is not None:
            return np.array(variables)[hours_mask(starts, options.hours)].tolist()
        return variables

    def _join(self) -> None:
        if self.context.options.join and len(self.tables) > 1:
            whole = stacked(self.tables, ONE_DOMAIN)
            self.tables = [domains.in_time_order(whole, replace(self.plan, columns=()), self.context.log)]
