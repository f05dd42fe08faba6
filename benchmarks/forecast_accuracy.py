"""The forecasters' errors beside scikit-learn's RidgeCV, and the coverage of their ranges."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeCV

from common import print_table, real_data
from dagscope.data.simulated_examples import call_centre
from dagscope.forecast.names import FORECASTERS
from dagscope.forecast.simulation import simulate_calls
from dagscope.forecast.slides.backtesting import backtest
from dagscope.forecast.slides.comparison import Backtest

SEEDS = range(100, 110)
SHOWN = ("mean", "sample", "cscs", "sparse-cholesky", "sparse-dag", "cscs-recent")
COVERAGES = ["coverage_80", "coverage_95", "total_coverage_80", "total_coverage_95"]
KINDS: dict[str, dict[str, Any]] = {
    "weekdays and a wandering level": {},
    "169 intervals, 120 days": {"intervals": 169, "days": 120},
    "a strong 7-day week": {"week": 7, "weekdays": 3.0},
    "growth of 65%": {"trend": 0.5},
    "outages on 7% of days": {"outages": 0.07},
    "small counts (peak 4)": {"peak": 4.0},
    "nothing carries over": {"weekdays": 0.0, "memory": 0.0},
    "30 days": {"days": 30},
}


def ridge_error(tested: Backtest) -> float:
    """RidgeCV on the same split, with penalties wide enough for any scale."""
    mornings, rests = np.hsplit(tested.days.values, [tested.observed])
    past, test = slice(tested.train), slice(tested.train, None)
    model = RidgeCV(np.logspace(-3, 5, 33) * mornings[past].var(axis=0).mean()).fit(
        mornings[past], rests[past]
    )
    return float(np.abs(model.predict(mornings[test]) - rests[test]).mean(axis=0).sum())


def error_row(tested: Backtest) -> list[object]:
    errors = tested.total_error
    shown = [f"{errors[key]:.2f}" if key in errors else "failed" for key in SHOWN]
    chosen = f"{errors[tested.best_in_training]:.2f} (`{tested.best_in_training}`)"
    calendar = f"{errors['calendar']:.2f}" if "calendar" in errors else ""
    return [tested.train, tested.observed, *shown, f"{ridge_error(tested):.2f}", chosen, calendar]


def simulated_rows() -> Iterator[list[object]]:
    makers = {name: lambda seed, kind=kind: simulate_calls(seed=seed, **kind) for name, kind in KINDS.items()}
    makers["the built-in example"] = lambda seed: call_centre(seed=seed).blocks[0]
    for name, make in makers.items():
        # Without dates, the weekdays must be found from the counts.
        tests = [backtest(np.asarray(make(seed)), transform="sqrt", n_jobs=1) for seed in SEEDS]
        ratios = np.array([one.total_error[one.best_in_training] / ridge_error(one) for one in tests])
        covered = np.mean([one.summary.loc[one.best_in_training, COVERAGES[1::2]] for one in tests], axis=0)
        wins = f"{(ratios < 1).sum()} of {len(ratios)}"
        yield [name, f"{ratios.mean():.3f}", f"{ratios.max():.3f}", wins, *(f"{x:.0%}" for x in covered)]


def coverage_row(tested: Backtest) -> list[object]:
    row = tested.summary.loc[tested.best_in_training]
    return [tested.train, tested.observed, f"{row['total_error']:.2f}", *(f"{x:.1%}" for x in row[COVERAGES])]


def main() -> None:
    tables = real_data() / "tables"
    header = [
        "training days",
        "observed",
        *(FORECASTERS[key].label for key in SHOWN),
        "RidgeCV",
        "best in training",
        "Calendar model",
    ]

    def calls(train: int, observed: int, **options: Any) -> Backtest:
        return backtest(
            tables / "call_centre.csv", transform="sqrt", train=train, observed=observed, **options
        )

    print("Call centre, fixed splits\n")
    splits = [(205, 51), (150, 51), (100, 51), (75, 51), (30, 51), (150, 12), (150, 30), (150, 78)]
    print_table(header, (error_row(calls(*split)) for split in splits))
    print("Call centre, rolling origin, refitted every 5 days\n")
    rolled = [(205, 51), (150, 51), (100, 51), (75, 51), (100, 18), (100, 78)]
    print_table(
        [
            "first training days",
            "observed",
            "total error",
            "80% ranges",
            "95% ranges",
            "total, 80%",
            "total, 95%",
        ],
        (coverage_row(calls(*split, refit_every=5)) for split in rolled),
    )
    print(f"Simulated, {len(SEEDS)} seeds each: the chosen forecaster's error over RidgeCV's\n")
    print_table(["kind", "mean", "worst", "wins", "95% ranges", "total, 95%"], simulated_rows())
    print("S&P 500 returns\n")
    print_table(header, [error_row(backtest(tables / "sp500.csv.gz"))])


if __name__ == "__main__":
    main()
