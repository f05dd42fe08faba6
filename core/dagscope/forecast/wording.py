"""A forecast in an analyst's words, the same on the command line and in the dashboard."""

import numpy as np
import pandas as pd

from dagscope.base.wording import counted
from dagscope.data.calls import TOTAL
from dagscope.forecast.accuracy import REST_OF_DAY
from dagscope.forecast.choices import Staffing
from dagscope.forecast.result import Forecast

#: Fewer tested days than this cannot tell two methods apart.
FEWEST_TESTED = 5


def calls_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 or value % 1 == 0 else f"{value:.1f}"


def day_name(day: object, year: bool = True) -> str:
    if not isinstance(day, pd.Timestamp):
        return f"day {day}"
    return f"{day:%a} {day.day} {day:%b %Y}" if year else f"{day:%a} {day.day} {day:%b}"


def horizon_name(forecast: Forecast, horizon: str) -> str:
    since = f", from {forecast.calls.intervals[forecast.cut_off]}" if horizon == REST_OF_DAY else ""
    return horizon.capitalize() + since


def against_four_weeks(forecast: Forecast, queue: str, horizon: str) -> str:
    """How the forecast has done beside the analyst's own method, and whether the lead could be luck."""
    days = forecast.tested_days
    days = days[(days["queue"] == queue) & (days["horizon"] == horizon)]
    if len(days) < FEWEST_TESTED or not days["calls"].sum():
        return "The history is too short to say how accurate this is."
    own, theirs = (days[name].sum() / days["calls"].sum() for name in ("error", "four_weeks_error"))
    gains = days["four_weeks_error"] - days["error"]
    scaled = ", scaled by the day so far" if horizon == REST_OF_DAY else ""
    verdict = ""
    if gains.mean() <= 0:
        verdict = " So it did no better."
    elif gains.mean() < 2 * gains.std() / np.sqrt(len(gains)):
        verdict = " That lead could be chance."
    return (
        f"{horizon_name(forecast, horizon)}: over the last {counted(len(days), 'open day')} the intervals "
        f"were off by {own:.1%} (WAPE), against {theirs:.1%} for the mean of the last four same "
        f"weekdays{scaled}.{verdict}"
    )


def accuracy_table(forecast: Forecast, queue: str) -> pd.DataFrame:
    """As text, a row for each horizon."""
    rows = forecast.accuracy[forecast.accuracy["queue"] == queue]
    columns = {
        "Days": ("days", "{:,}"),
        "WAPE": ("wape", "{:.1%}"),
        "Four weeks' WAPE": ("four_weeks_wape", "{:.1%}"),
        "Bias, calls a day": ("bias", "{:+z,.0f}"),
        "Four weeks' bias": ("four_weeks_bias", "{:+z,.0f}"),
        "Days won": ("days_won", "{:,}"),
        "In 80% range": ("coverage_80", "{:.0%}"),
        "In 95% range": ("coverage_95", "{:.0%}"),
    }
    table = pd.DataFrame({heading: rows[name].map(form.format) for heading, (name, form) in columns.items()})
    return table.set_axis([horizon_name(forecast, horizon) for horizon in rows["horizon"]])


def periods_table(table: pd.DataFrame) -> pd.DataFrame:
    """Days or weeks of one queue, as text."""
    numbers = table.select_dtypes(float).map("{:,.0f}".format)
    ranges = {
        f"{level}% range": numbers[f"low_{level}"] + " to " + numbers[f"high_{level}"] for level in (80, 95)
    }
    shown = pd.DataFrame({"Calls": numbers["forecast"], **ranges})
    shown[table["forecast"] == 0] = ["closed", "", ""]
    names = table["date"].map(lambda day: day_name(day, year=False))
    if "days" in table:
        names = table["days"].map(lambda days: counted(days, "day")) + " from " + names
    return shown.set_axis(list(names))


def special_days(forecast: Forecast, queue: str) -> str:
    """What is assumed of the holidays and events to come. Empty if there are none."""
    days = forecast.special_days()
    parts = []
    for (date, name), own in days[days["queue"].eq(queue) | (queue == TOTAL)].groupby(["date", "name"]):
        changes = own["change"].agg(["min", "max"])
        least, most = map(_against_usual, changes)
        expected = least if least == most else f"{least} in one queue, and {most} in another"
        parts.append(f"{day_name(date, year=False)} ({name}) is expected to be {expected}.")
    return " ".join(parts)


def _against_usual(change: float) -> str:
    if change == -1:
        return "closed"
    return f"{abs(change):.0%} {'below' if change < 0 else 'above'} usual" if change else "as usual"


def target(staffing: Staffing) -> str:
    model = (
        "Erlang C" if staffing.patience is None else f"Erlang A with a patience of {staffing.patience:g} s"
    )
    cap = f", occupancy at most {staffing.max_occupancy:.0%}" if staffing.max_occupancy < 1 else ""
    return (
        f"{100 * staffing.service_level:g}% of calls answered within {staffing.answer_within:g} s, "
        f"by {model}, with {100 * staffing.shrinkage:g}% shrinkage{cap}"
    )


def staffing_by_day(table: pd.DataFrame, minutes: int) -> pd.DataFrame:
    """One queue's staffing as text, a row a day."""
    judged = table["forecast"].where(table["service_level"].notna())
    seconds = table["aht"] * table["forecast"]
    parts = table.assign(judged=judged, answered=table["service_level"] * judged, seconds=seconds).groupby(
        "date"
    )
    shown = {
        "Calls": parts["forecast"].sum().map(calls_number),
        "Handling, s": (parts["seconds"].sum() / parts["forecast"].sum()).map(
            "{:,.0f}".format, na_action="ignore"
        ),
        "Most agents": parts["agents"].max().map("{:,.0f}".format),
        "Agent hours": (parts["agents"].sum() * minutes / 60).map("{:,.1f}".format),
    }
    if "rostered" in table:
        short = (-table["gap"]).clip(lower=0).groupby(table["date"]).sum(min_count=1)
        for heading, agents in (
            ("Hours rostered", parts["rostered"].sum(min_count=1)),
            ("Hours short", short),
        ):
            shown[heading] = (agents * minutes / 60).map("{:,.1f}".format, na_action="ignore")
    level = parts["answered"].sum() / parts["judged"].sum()
    shown["Service level"] = level.map("{:.0%}".format, na_action="ignore")
    return pd.DataFrame(shown).astype(object).fillna("").rename(index=day_name).rename_axis(None)
