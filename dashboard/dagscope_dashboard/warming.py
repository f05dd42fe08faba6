"""Compiling the methods before anyone waits for them, by using each on a little simulated data.

``make`` runs this module after it installs. Failing that, the server starts it beside itself.
"""

import atexit
import compileall
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import dagscope

_CORE = Path(dagscope.__file__).parent


def _graphs() -> None:
    several = dagscope.simulate("drift", variables=16, domains=8, rows=100, density=0.15).dataset
    dagscope.learn(several, "pic", n_jobs=1)
    dagscope.learn(several.blocks[0], "pic", n_jobs=1)
    for method in ("mc", "ib", "hsic"):
        dagscope.learn(several, method, n_jobs=1)


def _calls() -> None:
    calls = dagscope.examples.load("simulated-call-centre")
    dagscope.forecast_days(calls.data)
    dagscope.learn(calls.data, "cscs", n_jobs=1)
    dagscope.backtest(calls.data, n_jobs=1)


#: Each has a process of its own, and begins with what the start page leads to.
PARTS = {"graphs": _graphs, "calls": _calls}


def start() -> list[subprocess.Popen]:
    """Start each part that has not run since the source changed. They end with this process at the latest."""
    changed = max(file.stat().st_mtime for file in _CORE.rglob("*.py"))
    due = [part for part in PARTS if not _marker(part).exists() or _marker(part).stat().st_mtime < changed]
    # In a session of its own, a part does not answer Ctrl-C with a traceback.
    started = [
        subprocess.Popen([sys.executable, "-m", __spec__.name, part], start_new_session=True) for part in due
    ]
    for process in started:
        atexit.register(process.terminate)
    return started


def _marker(part: str) -> Path:
    """Beside the compiled code, so that the two are cleared together."""
    return _CORE / "__pycache__" / f"{part}.warm"


def _run(part: str) -> None:
    PARTS[part]()
    with suppress(OSError):  # In a read-only installation, the parts just run at every start.
        _marker(part).parent.mkdir(exist_ok=True)
        _marker(part).touch()


if __name__ == "__main__":
    if sys.argv[1:]:
        _run(sys.argv[1])
    else:
        print("Compiling the methods, once only…", flush=True)
        # As pip does for a wheel, but not for a checkout.
        for package in (_CORE, Path(__file__).parent):
            compileall.compile_dir(package, quiet=1)
        statuses = [process.wait() for process in start()]
        sys.exit(any(statuses))
