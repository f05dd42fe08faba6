"""``dagscope forecast``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from dagscope.base import InputError, Log, Rank
from dagscope.forecast import CALENDAR, FORECASTERS, ForecastChoices, Staffing, check_forecaster
from dagscope_dashboard.commands import forecast_flags as flags
from dagscope_dashboard.commands.reading import print_notes, with_reader_options
from dagscope_dashboard.commands.running import Jobs, Scheduler, running

STAFFING, SLIDES = "Staffing", "The slides' comparison"


def _flag(metavar: str, summary: str, panel: str | None = None, *name: str) -> Any:
    return typer.Option(*name, metavar=metavar, help=summary, rich_help_panel=panel)


@with_reader_options
def forecast(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Counts by time, a call log, or days by intervals.")
    ],
    days: Annotated[int | None, _flag("N", "How many days after the last to forecast. Default: 7.")] = None,
    holidays: Annotated[str | None, _flag("COUNTRY", "Whose public holidays to keep: US, GB, DE-BY.")] = None,
    event: Annotated[
        list[str] | None, _flag("NAME=DATE", "An event, as in Sale=2026-11-27..2026-11-30:+40%.")
    ] = None,
    opening: Annotated[
        list[str] | None, _flag("DAY=HOURS", "Correct a weekday's hours: Sat=09:00-13:00.", None, "--open")
    ] = None,
    today: Annotated[Path | None, _flag("FILE", "Today so far. Default: FILE's unfinished last day.")] = None,
    date: Annotated[
        str | None, _flag("DATE", "Today's, if its file has none. Default: the next open day.")
    ] = None,
    trust_today: Annotated[
        bool, typer.Option("--trust-today", help="Use even improbably large counts.")
    ] = False,
    observed: Annotated[
        str | None,
        _flag(
            "N|NAME",
            "How many intervals are known, or the first to forecast, such as 13:00. "
            "Default: as far as today has come, or half.",
        ),
    ] = None,
    service_level: Annotated[
        str | None, _flag("SHARE", "To be answered in time. Default: 0.8.", STAFFING)
    ] = None,
    answer_within: Annotated[str | None, _flag("SECONDS", "What is in time. Default: 20.", STAFFING)] = None,
    aht: Annotated[str | None, _flag("SECONDS", "The mean handling time. Default: FILE's.", STAFFING)] = None,
    shrinkage: Annotated[str | None, _flag("SHARE", "Of the rostered agents, those away.", STAFFING)] = None,
    patience: Annotated[
        str | None, _flag("SECONDS", "Callers' mean patience, for Erlang A.", STAFFING)
    ] = None,
    max_occupancy: Annotated[str | None, _flag("SHARE", "A cap on agents' time on calls.", STAFFING)] = None,
    roster: Annotated[Path | None, _flag("FILE", "The agents rostered, by date and time.", STAFFING)] = None,
    compare: Annotated[
        bool,
        typer.Option(
            "--compare", help="Back-test all forecasters, as each flag below does.", rich_help_panel=SLIDES
        ),
    ] = False,
    train: Annotated[
        int | None, _flag("N", "Train on the first N days. Default: four fifths.", SLIDES)
    ] = None,
    rolling: Annotated[
        bool, typer.Option("--rolling", help="Refit as the test days pass.", rich_help_panel=SLIDES)
    ] = False,
    refit_every: Annotated[
        int | None, _flag("N", "Roll, and refit every N days. Default: 5 or more.", SLIDES)
    ] = None,
    skip_odd: Annotated[
        bool, typer.Option("--skip-odd", help="Leave odd days out of training.", rich_help_panel=SLIDES)
    ] = False,
    lam: Annotated[str | None, _flag("X|cv", "Plain CSCS's λ. Default: cv.", SLIDES, "--lambda")] = None,
    forecaster: Annotated[str | None, _flag("F", f"For today: {', '.join(FORECASTERS)}.", SLIDES)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    output: Annotated[
        Path | None, _flag("FILE", "Write the workbook (.xlsx), or its first sheet (.csv).")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --output replace a file that is no earlier export.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    *,
    options: dict[str, Any],
) -> None:
    """Forecast the rest of today and the days to come, with the agents needed and the accuracy so far."""
    from dagscope import forecast as core
    from dagscope.reading import read, without_exports
    from dagscope_dashboard.commands import forecast_output

    number, key = _lambda(lam), forecaster and check_forecaster(forecaster)
    staffing = flags.staffing(
        service_level=service_level,
        answer_within=answer_within,
        aht=aht,
        shrinkage=shrinkage,
        patience=patience,
        max_occupancy=max_occupancy,
    )
    choices = ForecastChoices(
        days=ForecastChoices.days if days is None else days,
        holidays=holidays,
        hours=tuple(map(flags.hours, opening or ())),
        events=tuple(map(flags.event, event or ())),
        staffing=staffing or Staffing(),
        today_date=date,
    )
    planning = days is not None or any((holidays, event, opening, staffing, roster))
    comparing = train is not None or refit_every is not None or any((compare, rolling, skip_odd, lam, key))
    comparing |= not planning and (as_json or output is not None)
    if output is not None:
        _check_output(output, [*without_exports(files), *filter(None, [today, roster])], overwrite)

    history, log = core.History(read(files, **options), options), Log()
    reading, ahead, coming, tested = history.reading, None, None, None
    takes_any_table = not planning and (compare or core.may_be_days(reading))
    calls = core.calls_of(reading) if takes_any_table else core.require_calls(reading)
    core.check_preparation(options, are_calls=calls is not None)
    with running(jobs, scheduler) as runner:
        if calls is None:
            table = core.days_of(reading.dataset)
            if today is not None or reading.unfinished_row is not None:
                ahead = core.today_in_a_table(history, today, observed, skip_odd, runner, log).by(key, number)
        else:
            if observed is not None:
                choices = replace(
                    choices, forecast_from=calls.intervals[core.cut_off(calls.intervals, observed)]
                )
            choices = core.completed(choices, today, trust_today, history, calls, log)
            if roster is not None:
                choices = replace(choices, roster=core.roster_from(roster, history, calls))
            now, transform = core.corrected(calls, choices), reading.dataset.transform
            coming, table = core.make_forecast(now, choices), core.days_of_calls(now.calls, transform)
            if staffing or roster:
                core.require_staffable(now.calls, choices.staffing)
            if now.calls.is_unfinished and key in (None, CALENDAR):
                ahead = core.today_of(coming)
            elif now.calls.is_unfinished:
                ahead = core.today_by_the_slides(now, transform, skip_odd, runner).by(key, number)
        if ahead is None and key is not None:
            raise InputError(
                "--forecaster is for today's forecast, but no day is unfinished. Add --today FILE."
            )
        if comparing or calls is None:
            cut = observed if ahead is None else max(len(ahead.so_far), 1)
            tested = core.run_backtest(
                table, train, cut, rolling, refit_every, skip_odd, runner, holidays, choices.events
            ).at(number)

    outcome = forecast_output.Outcome(choices, coming, ahead, tested)
    if output is not None:
        forecast_output.write(output, outcome, planning)
    # Notes wait until nothing can fail, so that a refusal is the only message.
    findings = [finding for finding in (*reading.findings, *log.findings()) if finding.rank != Rank.DETAIL]
    print_notes(findings, [note for part in (coming, tested, ahead) if part for note in part.notes])
    (forecast_output.print_json if as_json else forecast_output.print_text)(outcome)


def _lambda(given: str | None) -> float | None:
    if given in (None, "cv"):
        return None
    from dagscope.methods import checked_lambdas

    return float(checked_lambdas(given)[0])


def _check_output(path: Path, inputs: list[Path], overwrite: bool) -> None:
    from dagscope.publish import check_output

    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path}: The name must end in .csv or .xlsx.")
    check_output(path, inputs, overwrite=overwrite)
