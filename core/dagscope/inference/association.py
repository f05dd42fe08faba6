"""Which edges differ between groups or conditions, or go with a score."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import PERSON, Dataset
from dagscope.graph.edges import EdgeKey, edge_keys
from dagscope.graph.result import Result
from dagscope.inference.design import Design, design
from dagscope.stats.linear_tests import Tests, linear_tests, q_values

FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True, eq=False)
class Association:
    """A test of every edge. ``table`` has a row for each of the result's edges, in their order."""

    result: Result
    design: Design
    table: pd.DataFrame

    @property
    def question(self) -> str:
        """Such as: autism against control, adjusted for age and mean_fd."""
        plan = self.design
        asked = f"any difference by {plan.test}" if plan.groups else f"the slope against {plan.test}"
        if len(plan.groups) == 2:
            asked = f"{plan.named(0)} against {plan.named(1)}"
        within = ", within people" if plan.paired else ""
        adjusted = listing(plan.adjusted, 20).replace("“", "").replace("”", "")
        return asked + within + (f", adjusted for {adjusted}" if adjusted else "")

    @property
    def who(self) -> str:
        """Such as: 116 people (autism: 56, control: 60)."""
        plan, dataset = self.design, self.result.dataset
        domains = dataset.nouns.domain.counted(len(plan.values))
        who = f"{len(plan.tested):,} people" if len(set(dataset.people)) > 1 else domains
        if len(plan.values) > len(plan.tested):
            who += f" with {domains}"
        if plan.groups and not plan.paired:
            sizes = (f"{name}: {plan.owners[plan.values == name].nunique():,}" for name in plan.groups)
            who += f" ({', '.join(sizes)})"
        return who

    @property
    def found(self) -> int:
        return int((self.table["q_value"] < FALSE_DISCOVERY_RATE).sum())

    @property
    def outcome(self) -> str:
        """Such as: 3 of 120 edges pass a false discovery rate of 5%."""
        tested = counted(int(self.table["p_value"].count()), "edge")
        verb = "passes" if self.found < 2 else "pass"
        return (
            f"{self.found or 'none'} of {tested} {verb} a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
        )

    @property
    def summary(self) -> str:
        return f"Test of {self.question}, in {self.who}: {self.outcome}."

    @property
    def notes(self) -> tuple[str, ...]:
        if not (untested := int(self.table["p_value"].isna().sum())):
            return self.design.notes
        edges, domains = counted(untested, "edge"), self.result.dataset.nouns.domain.many
        return (*self.design.notes, f"{edges} could not be fitted in enough {domains} to test.")

    def ranked(self) -> pd.DataFrame:
        """The table, with the smallest p-value first."""
        return self.table.sort_values("p_value", kind="stable", ignore_index=True)

    def weights_of(self, edge: EdgeKey) -> pd.DataFrame:
        """``person``, the tested ``value`` and ``weight``, for each person or each of their conditions."""
        plan, row = self.design, edge_keys(self.table).index(edge)
        weights = domain_weights(self.result)[0][plan.values.index, row]
        scans = pd.DataFrame({PERSON: plan.owners, "value": plan.values, "weight": weights})
        by = [PERSON, "value"] if plan.paired or plan.groups else [PERSON]
        return scans.groupby(by, sort=False, as_index=False).mean()


def associate(
    result: Result, test: str, adjust: Sequence[str] | str = (), *, groups: Sequence[str] | None = None
) -> pd.DataFrame:
    """Test every edge's weight against a column of the participants table.

    Each person counts once: their runs are averaged, and the weights are regressed on ``test`` and ``adjust``
    by ordinary least squares. Where ``test`` changes within people, as a condition does, each person's own
    difference or slope is tested against 0.

    Parameters
    ----------
    result
        A graph that was learned from data with a participants table.
    test
        The column to test: groups, conditions or a score. Three or more groups get an F test.
    adjust
        The columns to hold fixed, such as age, sex, motion and site.
    groups
        The groups to compare, with the baseline last: ``("autism", "control")`` estimates autism − control.
        By default all, with one named like “control” as the baseline, or else the first in order.

    Returns
    -------
    A row for each of ``result.edges``: ``source``, ``target``, ``estimate``, ``standard_error``, ``p_value``,
    ``q_value`` (for the false discovery rate), the ``contrast`` that is estimated, the ``people`` who
    count, ``kind`` and ``lag``. Its ``attrs`` hold a ``summary``, and ``notes`` that name who was left out.

    Examples
    --------
    >>> result = dagscope.learn("study/")
    >>> dagscope.associate(result, test="group", adjust=["age", "mean_fd"]).query("q_value < 0.05")
    """
    tested = examine(result, test, adjust, groups)
    tested.table.attrs = {"summary": tested.summary, "notes": tested.notes}
    return tested.table


def examine(
    result: Result, test: str, adjust: Sequence[str] | str | None = (), groups: Sequence[str] | None = None
) -> Association:
    """As ``associate``, with the design and each person's weights."""
    plan = design_for(result.dataset, test, adjust, groups)
    tests = tests_under(plan, domain_weights(result)[0])
    table = result.edges[["source", "target"]].assign(
        estimate=tests.estimates,
        standard_error=tests.errors,
        p_value=tests.p_values,
        q_value=q_values(tests.p_values),
        contrast=plan.contrast,
        people=tests.units,
        kind=result.edges["kind"],
        lag=result.edges["lag"],
    )
    return Association(result, plan, table)


def design_for(
    dataset: Dataset, test: str, adjust: Sequence[str] | str | None = (), groups: Sequence[str] | None = None
) -> Design:
    """It needs no graph, so a test that cannot be made can be refused before any is learned."""
    if dataset.domain_facts is None or dataset.domain_facts.columns.difference([PERSON]).empty:
        raise InputError(f"To test “{test}”, add a participants table: a row for each person, with their id.")
    return design(
        dataset.domain_facts, dataset.people, test, column_names(adjust), groups, dataset.nouns.domain
    )


def column_names(adjust: Sequence[str] | str | None) -> tuple[str, ...]:
    """One name, several or none, without repeats."""
    if adjust is None:
        return ()
    return (adjust,) if isinstance(adjust, str) else tuple(dict.fromkeys(adjust))


def tests_under(plan: Design, weights: Floats) -> Tests:
    """``weights`` is domains x edges."""
    return linear_tests(plan.combined(weights), plan.tested, plan.others)


def domain_weights(result: Result) -> Floats:
    """The weights and their standard errors: (2, domains, edges)."""
    table = result.parameters.weights[["weight", "standard_error"]].to_numpy(dtype=float)
    return table.reshape(len(result.edges), len(result.dataset.domains), 2).T
