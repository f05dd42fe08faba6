"""The design of a test across people: who counts, how their scans are combined, and the model's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagscope.base.arrays import Floats
from dagscope.base.errors import InputError
from dagscope.base.wording import listing
from dagscope.data.facts import is_category, level_names
from dagscope.data.nouns import Noun, Nouns
from dagscope.stats.linear_tests import basis

#: The group that others are usually measured against.
_BASELINE = re.compile(
    r"(healthy[ _]?)?controls?|hc|ctrl|ctl|con|tdc?|healthy|placebo|sham|baseline|pre|before|rest", re.I
)
_ANSWERS = ("yes", "Yes", "True", "False")
#: One person has no spread to compare a difference with.
FEWEST_IN_GROUP = 2


@dataclass(frozen=True, eq=False)
class Design:
    """A row for each person. ``combining`` (people x domains) turns the domains' weights into theirs.

    That is the mean of a person's scans or, in a ``paired`` design, their own difference or slope.
    """

    test: str
    #: The groups, with the baseline last. Empty for a score.
    groups: tuple[str, ...]
    adjusted: tuple[str, ...]
    paired: bool
    combining: Floats
    tested: Floats
    others: Floats
    #: The group or score of each domain that takes part, and whose it is. The index is the domain's position.
    values: pd.Series
    owners: pd.Series
    notes: tuple[str, ...]

    @property
    def contrast(self) -> str:
        """What an estimate is."""
        if not self.groups:
            return f"per unit of {self.test}"
        return " − ".join(self.groups) if len(self.groups) == 2 else f"highest − lowest {self.test}"

    def named(self, group: int) -> str:
        """A group's name, with its column's where it would not speak for itself, as “F” or “2”."""
        name = self.groups[group]
        return name if sum(map(str.isalpha, name)) > 2 and name not in _ANSWERS else f"{self.test} {name}"

    def combined(self, weights: Floats) -> Floats:
        """People x edges from domains x edges. A person lacks an edge if any of their scans does."""
        lacking = (self.combining != 0).astype(float) @ np.isnan(weights) > 0
        return np.where(lacking, np.nan, self.combining @ np.nan_to_num(weights))


def groups_of(column: pd.Series) -> list[str]:
    """A category's groups, with the baseline last: one named like “control”, or else the first in order."""
    ordered = level_names(column.dropna().drop_duplicates().sort_values()).tolist()
    baseline = [name for name in ordered if _BASELINE.fullmatch(name)][:1] or ordered[:1]
    return [name for name in ordered if name not in baseline] + baseline


def design(
    facts: pd.DataFrame,
    owners: Sequence[str],
    test: str,
    adjust: Sequence[str] = (),
    groups: Sequence[str] | None = None,
    noun: Noun = Nouns.domain,
) -> Design:
    """``facts`` has a row for each domain, ``owners`` says whose each is, and notes call it by ``noun``."""
    _require_columns(facts, test, adjust)
    notes = []
    if len(set(owners)) == 1:
        notes.append(
            f"All {noun.many} are one person's, so each counts, and the test speaks of that person alone."
        )
        owners = facts.index.tolist()
    facts, people = facts.reset_index(drop=True), pd.Series(owners)
    values, groups = _tested_values(facts[test], groups)
    usable = values.isin(groups) | values.isna() if groups else pd.Series(True, facts.index)
    for name in (test, *adjust):
        if (lacking := usable & facts[name].isna()).any():
            notes.append(f"Left out, with no value of “{name}”: {listing(people[lacking].unique(), 12)}.")
            usable &= ~lacking
    if not usable.any():
        raise InputError(f"No {noun.one} has a value in all of {listing([test, *adjust])}.")
    values, people = values[usable], people[usable]

    varies = values.groupby(people).transform("nunique") > 1
    paired = _is_paired(values, people, varies, bool(groups))
    if (odd := varies != paired).any() and (paired or groups):
        why = f"only one value of “{test}”" if paired else f"{noun.many} in more than one group"
        notes.append(f"Left out, with {why}: {listing(people[odd].unique(), 12)}.")
        values, people = values[~odd], people[~odd]
    if paired and len(groups) > 2:
        raise InputError(
            f"“{test}” has {len(groups)} conditions within people: {listing(groups)}. "
            "Choose two of them as the groups to compare."
        )
    _require_enough(values, people, test, groups, paired)

    coded = np.column_stack([values == name for name in groups[:-1]] or [values]).astype(float)
    own = _combining(people, coded[:, 0] if paired else None)
    constant = np.ones((len(own), 1))
    tested, others = (constant, constant[:, :0]) if paired else (own @ coded, constant)
    if not paired and basis(np.hstack([others, tested])).shape[1] == 1:
        raise InputError(f"Everyone has the same “{test}”, so there is nothing to test.")
    covariates = {name: _combined_covariate(facts.loc[values.index, name], own) for name in adjust}
    others, adjusted = _with_covariates(tested, others, covariates, test)
    if idle := [name for name in adjust if name not in adjusted]:
        why = (
            "each person is compared with themselves"
            if paired
            else "it is constant, or follows from the others"
        )
        notes.append(f"No adjustment for {listing(idle)} is needed: {why}.")
    combining = np.zeros((len(own), len(facts)))
    combining[:, values.index] = own
    return Design(test, groups, adjusted, paired, combining, tested, others, values, people, tuple(notes))


def _require_columns(facts: pd.DataFrame, test: str, adjust: Sequence[str]) -> None:
    if unknown := [name for name in (test, *adjust) if name not in facts]:
        raise InputError(
            f"The participants table has no column {listing(unknown)}. It has {listing(facts.columns, 20)}."
        )
    if test in adjust:
        raise InputError(f"“{test}” is what is tested, so the test cannot also be adjusted for it.")
    for name in (test, *adjust):
        cells = facts[name].dropna().drop_duplicates()
        words = cells[pd.to_numeric(cells.astype(object), errors="coerce").isna()]
        if 0 < len(words) < len(cells) / 2 and len(cells) - len(words) > 2:
            raise InputError(
                f"“{name}” holds numbers, but also {listing(words)}. Correct such a cell, or leave it empty."
            )


def _tested_values(column: pd.Series, groups: Sequence[str] | None) -> tuple[pd.Series, tuple[str, ...]]:
    if not groups and not is_category(column):
        return column.astype(float), ()
    known = groups_of(column)
    chosen = tuple(dict.fromkeys(level_names(pd.Series(groups, dtype=object)) if groups else known))
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"“{column.name}” has no group {listing(unknown)}. It has {listing(known)}.")
    if len(chosen) < 2:
        raise InputError(f"A test needs two groups, and “{column.name}” gives {listing(chosen) or 'none'}.")
    return level_names(column), chosen


def _is_paired(values: pd.Series, people: pd.Series, varies: pd.Series, grouped: bool) -> bool:
    """Whether the tested fact is best compared within people, as a condition or a dose is."""
    if grouped:
        # Those who came only once can be compared as groups, but no better than the second largest allows.
        sizes = people[~varies].groupby(values[~varies]).nunique().sort_values(ascending=False)
        return bool(varies.any() and (people[varies].nunique() >= sizes.iloc[1:]).all())
    means = values.groupby(people).transform("mean")
    return bool((values - means).var(ddof=0) > means.var(ddof=0))


def _require_enough(
    values: pd.Series, people: pd.Series, test: str, groups: Sequence[str], paired: bool
) -> None:
    for group in groups:
        members = people[values == group].unique()
        if len(members) < FEWEST_IN_GROUP:
            who = f"only {listing(members)}" if len(members) else "nobody who can be tested"
            remedy = " Choose the groups to compare." if len(groups) > 2 else ""
            raise InputError(
                f"The group “{group}” of “{test}” has {who}. A test needs at least {FEWEST_IN_GROUP} people "
                f"in each {'condition' if paired else 'group'}.{remedy}"
            )


def _combining(people: pd.Series, within: Floats | None) -> Floats:
    """People x scans: the weights that give each person's mean, or their slope against ``within``."""
    codes, names = pd.factorize(people)
    member = codes == np.arange(len(names))[:, None]
    means = member / member.sum(axis=1, keepdims=True)
    if within is None:
        return means
    deviations = member * (within - (means @ within)[:, None])
    return deviations / (deviations**2).sum(axis=1, keepdims=True)


def _combined_covariate(column: pd.Series, combining: Floats) -> Floats:
    coded = pd.get_dummies(level_names(column), drop_first=True) if is_category(column) else column.to_frame()
    numbers = coded.to_numpy(dtype=float)
    combined = combining @ numbers
    # What a person's own difference cancels must be 0, not rounding error.
    return np.where(np.abs(combined) > 1e-12 * (np.abs(combining) @ np.abs(numbers)), combined, 0)


def _with_covariates(
    tested: Floats, others: Floats, covariates: dict[str, Floats], test: str
) -> tuple[Floats, tuple[str, ...]]:
    """The model's other columns, and the covariates that added any."""

    def rank(*parts: Floats) -> int:
        return basis(np.hstack(parts)).shape[1]

    def hides_test(*parts: Floats) -> bool:
        return rank(tested, *parts) < rank(*parts) + tested.shape[1]

    def require_spare_people(adjusted: list[str]) -> None:
        if rank(tested, others) >= len(tested):
            with_terms = f", adjusted for {listing(adjusted)}" if adjusted else ""
            raise InputError(f"Too few people ({len(tested):,}) to test “{test}”{with_terms}.")

    start, adjusted = others, []
    require_spare_people([])
    for name, columns in covariates.items():
        if rank(others, columns) == rank(others):
            continue
        others = np.hstack([others, columns])
        adjusted.append(name)
        require_spare_people(adjusted)
        if hides_test(others):
            culprit = (
                f"“{name}” repeats" if hides_test(start, columns) else f"Together, {listing(adjusted)} repeat"
            )
            raise InputError(
                f"{culprit} “{test}”, so their effects cannot be told apart. Do not adjust for “{name}”."
            )
    return others, tuple(adjusted)
