"""What makes a forecast less sure than its ranges say."""

from collections.abc import Iterator

import numpy as np

from dagscope.data.cell_states import LONGEST_CLOSURE
from dagscope.forecast.result import Forecast
from dagscope.reading.calls.finishing import day_list

SHORT_HISTORY = 14
#: Today so far is strange if it is off by this factor, once so many calls are added to both sides.
STRANGE_FACTOR, FEW_CALLS = 2.0, 20
#: An earlier year's rise or fall by this factor is pointed out, as only the analyst knows its cause.
NOTABLE_SEASON = 1.3


def doubts(forecast: Forecast) -> list[str]:
    checks = (_short_history, _christmas_unset, _stopped_queues, _notable_season, _strange_today)
    return [doubt for check in checks for doubt in check(forecast)]


def _short_history(forecast: Forecast) -> Iterator[str]:
    if (whole := int(forecast.calls.whole_days.sum())) < SHORT_HISTORY:
        yield f"With {whole} days of history, each weekday has been seen once or twice at most."


def _christmas_unset(forecast: Forecast) -> Iterator[str]:
    if forecast.calls.dates is None or forecast.model.holidays:
        return
    if any((day.month, day.day) == (12, 25) for day in forecast.days):
        yield "These days take in Christmas, but no country's holidays are set."


def _stopped_queues(forecast: Forecast) -> Iterator[str]:
    """Those that have been shut for longer than a holiday lasts, while others worked."""
    calls = forecast.calls
    for queue, name in enumerate(calls.queues):
        heard = np.flatnonzero((calls.counts[queue] > 0).any(axis=1))
        if not (len(heard) and forecast.by_day[queue, ..., 0].any()):
            continue
        since = slice(heard[-1] + 1, len(calls.days))
        shut = ~calls.is_open[queue, since].any(axis=1) & calls.whole_days[since]
        working = calls.cells.week[queue, forecast.model.queues[queue].weekdays[since]].any(axis=1)
        if (shut & working).sum() > LONGEST_CLOSURE:
            yield (
                f"“{name}” has had no call since {day_list(calls.days[heard[-1:]])}, but is forecast to "
                "go on. If it has closed, correct its hours."
            )


def _notable_season(forecast: Forecast) -> Iterator[str]:
    """The earlier years' greatest change in any queue over the days to come."""
    calls, past = forecast.calls, len(forecast.calls.days)
    seasons = np.stack([queue.regressors.season for queue in forecast.model.queues])
    changes = seasons[:, past : past + len(forecast.days)] - seasons[:, [past - 1]]
    # A small queue's ups and downs are chance.
    changes[forecast.by_day[: len(seasons), :, 0, 0] < FEW_CALLS] = 0.0
    if np.abs(changes).max(initial=0.0) < np.log(NOTABLE_SEASON):
        return
    queue, day = np.unravel_index(np.abs(changes).argmax(), changes.shape)
    now, then = calls.days[-1], forecast.days[day]
    yield (
        f"Last year “{calls.queues[queue]}” {'rose' if changes[queue, day] > 0 else 'fell'} between "
        f"{now.day} {now:%B} and {then.day} {then:%B}. The forecast expects part of that again, unless it "
        "came overnight and in one year only. If you know its cause, add its days as an event, and this "
        "year's too if it is to come again."
    )


def _strange_today(forecast: Forecast) -> Iterator[str]:
    calls = forecast.calls
    if not calls.is_unfinished:
        return
    yesterday, seen = np.array([len(calls.days) - 2]), np.isfinite(calls.counts[:, -1])
    means = np.concatenate([queue.ahead(yesterday, 1).means for queue in forecast.model.queues])
    came, expected = calls.counts[:, -1][seen].sum(), means[seen].sum()
    if abs(np.log((came + FEW_CALLS) / (expected + FEW_CALLS))) > np.log(STRANGE_FACTOR):
        yield (
            f"Today has had {came:,.0f} calls where {expected:,.0f} were expected. Check the "
            "values and the date. If they are right, the forecast follows them."
        )
