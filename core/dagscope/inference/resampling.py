"""Replication on request: any result's edges in as many half-samples as are asked for."""

from numbers import Integral

from dagscope.analysis.learning import LearnedResult
from dagscope.base.errors import InputError
from dagscope.base.parallel import Progress, Runner
from dagscope.graph.result import Result
from dagscope.graph.stability import Stability as Stability
from dagscope.methods.fitting import relearner_of, single_fit
from dagscope.methods.replication.halves import Splits
from dagscope.methods.replication.relearning import ballots
from dagscope.methods.replication.summary import refusal, stability_of
from dagscope.methods.replication.tally import Tally
from dagscope.methods.settings import Settings

MOST_RESAMPLES = 10_000


def stability(
    result: Result,
    settings: Settings | None = None,
    *,
    unit: str | None = None,
    resamples: int = 100,
    seed: int | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    runner: Runner | None = None,
) -> Stability:
    """Learn again from halves of the result's data, at its λ. The result stays as it is.

    Parameters
    ----------
    result
        A graph of any method.
    settings
        Those that made the result. A result of ``learn`` knows them.
    unit
        ``"domains"`` splits whole people or domains, and ``"rows"`` each domain's rows. By default, people
        or domains where there are enough.
    resamples
        The number of half-samples.
    seed
        Decides the halves. By default the settings', so that the first are those of ``result.replication``.
    n_jobs, scheduler, progress
        As for ``learn``.
    runner
        Stands for those three.

    Returns
    -------
    How often each edge and direction came back, and a ``summary``.
    """
    runner = runner or Runner(n_jobs, scheduler, progress)
    settings = settings or (result.analysis.settings if isinstance(result, LearnedResult) else None)
    if settings is None or settings.method != result.method:
        raise InputError(
            "Stability takes a result of dagscope.learn, or a result and the settings that made it."
        )
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise InputError("seed must be a whole number from 0 up.")
    if not isinstance(resamples, Integral) or not 2 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"resamples must be a whole number from 2 to {MOST_RESAMPLES:,}.")
    whole = single_fit(result.given, settings, runner.stage(0, resamples, "Learning the graph"))
    relearner = relearner_of(whole, result.given, settings)
    splits = Splits(relearner.dataset, unit or settings.split, settings.seed if seed is None else seed)
    (cast,) = ballots(relearner, splits, resamples, [result.lam], runner)
    tally = Tally(cast, result.variables)
    if not tally.has_quorum:
        raise InputError(refusal(tally, splits))
    return stability_of(result, tally, splits)
