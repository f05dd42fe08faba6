"""The searches at the default λ, which settle the score that every λ then shares."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from dagscope.base.arrays import Bools, Ints
from dagscope.base.errors import InputError
from dagscope.base.parallel import Runner
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import Dataset, positions
from dagscope.methods.pic.assumptions import Diagnosis
from dagscope.methods.pic.checks import ALL_CHECKS, Check
from dagscope.methods.pic.columns import (
    coarse_columns,
    designed_columns,
    earlier_preparation,
    without_glitches,
)
from dagscope.methods.pic.hidden import explain
from dagscope.methods.pic.moments import Moments, given_past, moments_of, usable
from dagscope.methods.pic.refit import Refit
from dagscope.methods.pic.removal import Removal
from dagscope.methods.pic.reversal import optimise
from dagscope.methods.pic.score import Score, Trust
from dagscope.methods.pic.search import TOLERANCE, Graph, Search
from dagscope.methods.progress import ticker
from dagscope.methods.settings import Settings

DEFAULT_LAMBDA = 0.01
_MOST_STARTS = 10
#: Past this share of a domain's rows, they are its nature and no accident.
_MOST_ARTEFACTS = 0.05
#: Even a normal column has a few far-out cells. Up to this share of them is not worth a note.
_GLITCHES_BY_CHANCE = 0.001
#: Evidence that keeps only this share of its weight gets a note.
_NOTABLE_DISCOUNT = 0.5


@dataclass(frozen=True)
class Calibration:
    """``search`` is at the default λ, with the choices that led to ``graph`` still in its cache."""

    score: Score
    search: Search
    graph: Graph
    #: On what was left out of the data, or mended.
    data_notes: list[str]
    #: On how far each kind of evidence counts.
    evidence_notes: list[str] = field(default_factory=list)
    #: The hidden causes, if there are any. ``score`` is then of the data with them held fixed.
    removal: Removal | None = None
    refit: Refit | None = None

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.score, self.graph)


def checked_lambda(lam: float | None) -> float:
    """None stands for the default."""
    if lam is None:
        return DEFAULT_LAMBDA
    if not 0 <= lam < math.inf:
        raise InputError(f"λ must be a number, 0 or more, and not {lam:g}.")
    return float(lam)


def calibrate(
    dataset: Dataset, settings: Settings, runner: Runner, checks: Collection[Check] = ALL_CHECKS
) -> Calibration:
    """Fit a graph, check the model's assumptions on it, and fit again with the evidence weighed to suit."""
    runner.report(0.0, "Checking the data")
    knowledge, lags, nouns = settings.knowledge, settings.lags, dataset.nouns
    knowledge.check(dataset.variables)
    dataset, notes = usable(dataset)
    centred, scaled = earlier_preparation(dataset) if Check.PREPARED in checks else (False, False)
    runner.report(0.01, "Checking each column")
    is_coarse = coarse_columns(dataset)
    coarse = list(compress(dataset.variables, is_coarse)) if Check.COARSE in checks else []
    exact = list(compress(dataset.variables, designed_columns(dataset) | (Check.OFFSETS not in checks)))
    if Check.GLITCHES in checks:
        runner.report(0.02, "Looking for glitches")
        dataset, glitches = without_glitches(dataset, is_coarse)
        notes += _glitch_notes(dataset, glitches)
    runner.report(0.03, "Working out the covariances")
    moments = given_past(moments_of(dataset), lags)
    rng, width = np.random.default_rng(settings.seed), len(dataset.variables)
    tick = ticker(runner.portion(0.04, 0.7), "Searching over causal orders", 10 * width)

    def search_with(moments: Moments, trust: Trust, last: Calibration | None) -> Calibration:
        score = Score(
            moments, replace(trust, coarse=_mask(coarse, moments), exact_means=_mask(exact, moments))
        )
        if last and last.score.moments is moments:
            search = score.resume(last.search, DEFAULT_LAMBDA)
        else:
            search = score.search(DEFAULT_LAMBDA, knowledge, tick)
        if not last:
            return Calibration(score, search, restarted(search, None, rng, 1), notes)
        start = positions([last.score.moments.names[v] for v in last.graph.order], moments.names)
        return Calibration(score, search, optimise(search, search.graph(start)), notes)

    def non_normality(found: Calibration) -> float:
        return found.diagnosis.non_normality() if Check.NORMAL in checks else 1.0

    trust = Trust(changes=0.0 if scaled else 1.0, means=0.0 if centred or scaled else 1.0)
    found = search_with(moments, trust, None)
    if shape := non_normality(found):
        # Only residuals that their shape has helped to direct can show whether they are independent.
        found = search_with(moments, replace(trust, shape=shape), found)
        if Check.SPIKES in checks and (cleaned := _without(dataset, found.diagnosis.artefacts())):
            lost = nouns.row.counted(int(dataset.sizes.sum() - cleaned.sizes.sum()))
            notes.append(f"PIC left out {lost} with extreme values in several {nouns.variable.many} at once.")
            moments = given_past(moments_of(cleaned), lags)
            found = search_with(moments, found.score.trust, found)
            shape = non_normality(found)
    removal, refit, recorded = None, None, moments.dataset
    if Check.HIDDEN in checks and (
        hidden := explain(found.score, found.graph, DEFAULT_LAMBDA, knowledge, tick)
    ):
        removal, found = Removal.of(moments, hidden.factors), replace(found, graph=hidden.graph)
        notes.append(removal.note(nouns))
        moments = given_past(removal.held_fixed(recorded), lags)
        found = search_with(moments, replace(trust, shape=shape), found)
        shape = non_normality(found)
    trust = _discounted(replace(found.score.trust, shape=shape), found.diagnosis, checks)
    if trust != found.score.trust:
        found = search_with(moments, trust, found)
    graph = restarted(found.search, found.graph, rng, _MOST_STARTS - 1)
    if removal:
        refit = Refit.of(recorded, removal.loadings.shape[1], moments, graph)
    on_evidence = _notes(moments, trust, scaled, shape, coarse)
    return replace(found, graph=graph, evidence_notes=on_evidence, removal=removal, refit=refit)


def _mask(names: list[str], moments: Moments) -> int:
    return sum(1 << v for v in positions(names, moments.names))


def _discounted(trust: Trust, diagnosis: Diagnosis, checks: Collection[Check]) -> Trust:
    """Each kind of evidence counts for less, the further its independence fails."""
    if trust.changes and Check.COMMON_GAIN in checks:
        trust = replace(trust, gains=diagnosis.common_gains())
    if trust.changes and Check.OWN_GAINS in checks:
        trust = replace(trust, changes=1 - diagnosis.gain_share(trust.gains))
    if trust.means and Check.SHARED_SHIFTS in checks:
        trust = replace(trust, means=diagnosis.shift_dependence() ** -2)
    if trust.shape and Check.DEPENDENT in checks:
        trust = replace(trust, shape=trust.shape / diagnosis.residual_dependence())
    return trust


def restarted(search: Search, best: Graph | None, rng: np.random.Generator, starts: int) -> Graph:
    """The best of this graph, if there is one, and those from that many random starts at most."""
    width = len(search.allowed)
    # In choices of parents. Those among few variables are cheap, so small graphs get every start.
    effort = max(100 * width, 2_000_000 // width**2)
    for _ in range(starts):
        if best and search.choose.calls >= effort:
            break
        graph = optimise(search, search.graph(search.legal(rng.permutation(width))))
        if not best or graph.score > best.score + TOLERANCE:
            best = graph
    assert best
    return best


def _without(dataset: Dataset, artefacts: Bools) -> Dataset | None:
    """The data less those rows, in the domains that can spare them. None if that leaves it as it is."""
    marks = np.split(artefacts, np.cumsum(dataset.sizes)[:-1])
    kept = [~marked | (marked.mean() > _MOST_ARTEFACTS) for marked in marks]
    if all(map(np.all, kept)):
        return None
    try:
        return usable(dataset.keep_rows(kept))[0]
    except InputError:
        # Those rows were all that some column had to say.
        return None


def _glitch_notes(dataset: Dataset, glitches: Ints) -> list[str]:
    struck = glitches > _GLITCHES_BY_CHANCE * dataset.sizes.sum()
    if not struck.any():
        return []
    return [
        f"PIC set aside {counted(int(glitches[struck].sum()), 'lone extreme value')} in "
        f"{listing(compress(dataset.variables, struck))}, so that a few cells cannot decide an arrow."
    ]


def _notes(moments: Moments, trust: Trust, scaled: bool, shape: float, coarse: list[str]) -> list[str]:
    variable, domain = moments.dataset.nouns.variable, moments.dataset.nouns.domain
    notes = []
    if len(moments.sizes) == 1:
        notes.append(
            "With one domain nothing changes, so only the shape of the residuals and the graph around an "
            "edge can direct it."
        )
    if scaled:
        notes.append(
            f"The {variable.many} seem to have been standardised for each {domain.one}, which erases the "
            "changes that reveal direction. Use the unscaled data if you have it."
        )
    elif trust.changes <= _NOTABLE_DISCOUNT:
        notes.append(
            f"Weights and noise change together, as when each {variable.one} is recorded with its own gain "
            f"for each {domain.one}, so their changes count for less."
        )
    if coarse:
        notes.append(
            f"Often repeated values make {listing(coarse)} unfit to show direction. "
            "Only the graph around such a column, or your knowledge, can direct its edges."
        )
    if 0 < trust.means < _NOTABLE_DISCOUNT:
        notes.append(f"The means of the {variable.many} shift together, so those shifts count for less.")
    if trust.shape < _NOTABLE_DISCOUNT * shape:
        notes.append(
            "The residuals depend on one another, which suggests a hidden cause, measurement noise or a "
            "curved relation. Their shape counts for less."
        )
    return notes
