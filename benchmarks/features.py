"""Every feature, on small and large simulated files, through the library, the command and the dashboard."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import dagscope
from common import best_time, print_table
from dagscope.forecast import Staffing
from dagscope.forecast.simulation import simulate_calls
from dagscope.methods.catalogue import METHODS
from dagscope.publish.formats import FORMATS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from dashboard_driver import Tab, chromium, served

HANDLING_SECONDS = 200
#: A name, the call in Python, the command's arguments, and the steps in the dashboard.
Feature = tuple[str, Callable[[], object], str, Callable[[Tab], object]]


def scans(path: Path, regions: int, people: int, rows: int) -> Iterator[Feature]:
    data = dagscope.simulate(
        "drift", variables=regions, domains=people, rows=rows, density=3 / regions, seed=rows
    )
    frames = [pd.DataFrame(block, columns=data.dataset.variables) for block in data.dataset.blocks]
    pd.concat(frames, keys=data.dataset.domains, names=["subject"]).droplevel(1).to_csv(
        path, float_format="%.5f"
    )
    yield from first_look(path, "PIC, replicated in 12 half-samples")
    report = path.with_suffix(".html")
    yield (
        "HTML report",
        lambda: dagscope.export(dagscope.learn(path), report),
        f"learn --output {report}",
        lambda tab: tab.go("Export").download(FORMATS["report"].label) and tab.go("Graph"),
    )
    for method in ("ib", "mc", "hsic", *(("pc", "ges", "lingam") if regions <= 10 else ())):
        label = METHODS[method].label
        choose = partial(Tab.choose, label="Method", option=label)
        yield label, partial(dagscope.learn, path, method), f"learn --method {method}", choose
    if regions <= 50:
        yield (
            "PIC, replicated in 50 half-samples",
            partial(dagscope.learn, path, halves=50),
            "learn --halves 50",
            lambda tab: tab.choose("Method", "PIC").click("Replication", "tab").choose("Half-samples", "50"),
        )


def calls(path: Path, days: int, intervals: int) -> Iterator[Feature]:
    simulate_calls(days=days, intervals=intervals, seed=days).to_csv(path)
    yield from first_look(path, "CSCS")
    yield (
        "forecast of 7 days",
        lambda: dagscope.forecast_days(path).table(),
        "forecast",
        lambda tab: tab.go("Forecast"),
    )
    yield (
        "staffing",
        lambda: dagscope.forecast_days(path).staffing(Staffing(aht=HANDLING_SECONDS)),
        f"forecast --aht {HANDLING_SECONDS}",
        staffed,
    )
    yield (
        "back-test of the slides' forecasters",
        partial(dagscope.backtest, path),
        "forecast --compare",
        lambda tab: tab.click("Other forecasters", "tab"),
    )


def staffed(tab: Tab) -> Tab:
    box = tab.click("Staffing", "tab").page.get_by_role("spinbutton", name="Handling time")
    box.fill(str(HANDLING_SECONDS))
    box.press("Enter")
    return tab.settle()


def first_look(path: Path, method: str) -> Iterator[Feature]:
    yield "read and check", partial(dagscope.read, path), "inspect", lambda tab: tab.upload(path)
    yield method, partial(dagscope.learn, path), "learn", lambda tab: tab.go("Graph")


def timed(tab: Tab, path: Path, features: Iterator[Feature]) -> Iterator[tuple[str, ...]]:
    for name, call, arguments, steps in features:
        library = best_time(call, 1)
        command = [sys.executable, "-m", "dagscope_dashboard", *arguments.split(), path]
        shell = best_time(partial(subprocess.run, command, check=True, capture_output=True), 1)
        started = time.perf_counter()
        steps(tab)
        dashboard = time.perf_counter() - started
        yield (name, *(f"{seconds:.2f}" for seconds in (library, shell, dashboard)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Leave out the large files.")
    small = {
        "10 regions x 20 people x 300 rows": partial(scans, regions=10, people=20, rows=300),
        "250 days x 96 intervals": partial(calls, days=250, intervals=96),
    }
    large = {
        "100 regions x 30 people x 400 rows": partial(scans, regions=100, people=30, rows=400),
        "1,000 days x 480 intervals": partial(calls, days=1000, intervals=480),
    }
    cases = small if parser.parse_args().small else small | large
    with tempfile.TemporaryDirectory() as name, served(Path(name) / "log") as url, chromium() as browser:
        tab, path = Tab(browser, url).settle(), Path(name) / "data.csv"
        # One pass on other data first, so that imports and compiling are not timed.
        list(timed(tab, path, scans(path, 5, 8, 100)))
        list(timed(tab, path, calls(path, 60, 24)))
        rows = ((case, *row) for case, features in cases.items() for row in timed(tab, path, features(path)))
        print_table(("simulated file", "feature", "library, s", "command, s", "dashboard, s"), rows)


if __name__ == "__main__":
    main()
