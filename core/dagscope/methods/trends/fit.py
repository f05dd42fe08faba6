"""Where PIC begins: it is run on the changes of series that wander, and with shared trends held fixed."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from dagscope.base.parallel import DEFAULT_RUNNER, Runner
from dagscope.base.wording import counted, listing
from dagscope.data.dataset import Dataset
from dagscope.graph.edges import Kind, edge_ends, strongest_first
from dagscope.graph.fit import Fit
from dagscope.graph.hidden import HiddenCauses
from dagscope.graph.result import Result
from dagscope.methods.amended import AmendedFit
from dagscope.methods.lags import with_lags
from dagscope.methods.loops.fit import fit as fit_with_loops
from dagscope.methods.pic.moments import require_within_limits
from dagscope.methods.pic.removal import names_of_causes
from dagscope.methods.settings import Settings
from dagscope.methods.trends.drift import Drift, shared_drift
from dagscope.methods.trends.walks import changes, creeping, wandering


def fit(dataset: Dataset, settings: Settings, runner: Runner = DEFAULT_RUNNER) -> Fit:
    runner.report(0.0, "Checking the data")
    require_within_limits(dataset)
    wanders = wandering(dataset)
    if not wanders.any():
        in_time = bool(dataset.row_labels or settings.lags)
        return with_lags(partial(_fit_beside_drift, in_time), dataset, settings, runner)
    if settings.lags and creeping(dataset)[wanders].mean() < 0.5:
        # Short series only seem to wander. Their own past accounts for that, and their changes would echo.
        return with_lags(fit_with_loops, dataset, settings, runner)
    changed, wanderers = changes(dataset), list(compress(dataset.variables, wanders))
    # A series whose changes wander too needs the changes of those. Hardly any needs more.
    twice = wandering(changed).any()
    note = (
        f"Series that wander ({listing(wanderers)}) correlate even when they are unrelated. So PIC learned "
        f"from the {'changes in the ' if twice else ''}changes of every {dataset.nouns.variable.one} from "
        "one row to the next. Its plots and noise variances are of those, and a level is a mean change. "
        "A weight means what it would in the data as given."
    )
    inner = with_lags(
        partial(_fit_beside_drift, True), changes(changed) if twice else changed, settings, runner
    )
    return AmendedFit(inner, lambda result: replace(result, levels=dataset, notes=(note, *result.notes)))


def _fit_beside_drift(in_time: bool, dataset: Dataset, settings: Settings, runner: Runner) -> Fit:
    drift = shared_drift(dataset, in_time)
    if drift and drift.is_in_time:
        inner = fit_with_loops(drift.removed_from(dataset), settings, runner)
        return AmendedFit(inner, partial(_with_drift, dataset, drift))
    inner = fit_with_loops(dataset, settings, runner)
    if not drift:
        return inner
    note = (
        f"Several {dataset.nouns.variable.many} rise or fall with the order of the rows, which PIC took for "
        "sorting. If the rows are times, trends may have made some of these edges: give the table a column "
        "of dates, or remove the drift."
    )
    return AmendedFit(inner, lambda result: replace(result, notes=(note, *result.notes)))


def _with_drift(recorded: Dataset, drift: Drift, result: Result) -> Result:
    """A result of the data without its drift, as one of the recorded data with the drift as hidden causes."""
    edges, deviations = result.edges, recorded.pooled_deviation
    sources, targets = edge_ends(edges, result.variables)
    shrinkage = result.dataset.pooled_deviation / deviations
    weights = np.zeros((len(deviations),) * 2)
    weights[targets, sources] = np.where(edges["kind"] == Kind.HIDDEN_CAUSE, 0.0, edges["weight"])
    loadings, scores = (drift.effects - weights @ drift.effects) / deviations[:, None], drift.courses
    if result.hidden:
        loadings = np.hstack([loadings, result.hidden.loadings.to_numpy() * shrinkage[:, None]])
        scores = tuple(map(np.hstack, zip(scores, result.hidden.scores, strict=True)))
    names, trends = names_of_causes(loadings.shape[1], recorded.variables), drift.effects.shape[1]
    note = (
        f"PIC found {counted(trends, 'smooth trend')} over time in several {recorded.nouns.variable.many}, "
        f"drawn as {listing(names[:trends])}. The edges are what trends do not explain."
    )
    edges = edges.assign(strength=edges["strength"] * shrinkage[targets] / shrinkage[sources])
    noise = result.measurement_noise
    return replace(
        result,
        dataset=recorded,
        edges=strongest_first(edges),
        notes=(note, *result.notes),
        hidden=HiddenCauses(pd.DataFrame(loadings, result.variables, names), scores),
        measurement_noise=None if noise is None else noise * shrinkage**2,
    )
