"""What the benchmarks share: the real data's folder, a timer and a table printer."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

OUTPUT = Path(__file__).parent / "output"
#: ``make peers`` builds it.
PEERS_PYTHON = os.environ.get("DAGSCOPE_PEERS_PYTHON", ".venv-peers/bin/python")


def real_data() -> Path:
    folder = os.environ.get("DAGSCOPE_TEST_DATA")
    if not folder:
        sys.exit("Set DAGSCOPE_TEST_DATA to the folder of real data sets.")
    return Path(folder)


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the rows arrive."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
