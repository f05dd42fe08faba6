"""Local worker processes, which outlive a job but not the process that started them.

They are joblib's, without ``joblib.Parallel``, which kills all its workers to cancel one caller's job, and
sends the shared data again with each batch. ``benchmarks/workers.py`` times it, and joblib's own files.
"""

import mmap
import multiprocessing
import os
import pickle
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from dagscope.base.cluster import Submit
from dagscope.base.errors import WorkerError

# In seconds: what a job must save to be worth sending to running workers, and what starting them costs.
DISPATCH, START_UP = 0.05, 1.5
IDLE_SECONDS = 900
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Pool:
    """loky's processes, since the standard library's would run the main script again."""

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, threading.Lock()
        self._executor: Any = None
        self._warm_until = self._forgone = 0.0
        # Nothing is ever sent. The workers learn from the pipe's closing that this process has ended.
        self._lifeline = multiprocessing.Pipe(duplex=False)

    def gains(self, saving: float, asked_for: bool) -> bool:
        """Cold workers start once the jobs so far would have paid for them, or sooner if asked for."""
        if saving < DISPATCH:
            return False
        self._forgone += saving
        warm = time.monotonic() < self._warm_until
        return warm or self._forgone > START_UP or (asked_for and saving > 2 * DISPATCH)

    @contextmanager
    def share(self, run: Callable, shared: Any) -> Iterator[tuple[Submit, int]]:
        """Workers map one file of the shared data into memory. Removing the file cancels their tasks.

        Outcomes come back in files too: a worker killed halfway through a long message would hang the pool.
        """
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._executor is None:
                self._executor = ProcessPoolExecutor(
                    self._count,
                    timeout=IDLE_SECONDS,
                    env=_ONE_THREAD,
                    initializer=_end_with_parent,
                    initargs=self._lifeline[:1],
                )
            executor = self._executor
        with _private_folder() as folder:
            try:
                file = _save(shared, folder)
            except OSError as error:
                raise WorkerError(
                    f"Workers need room in {folder}: {error.strerror}. Use one worker."
                ) from error
            try:
                yield (
                    lambda tasks: (executor.submit(_run_local, run, tasks, file), _collect),
                    self._count,
                )
            except BrokenExecutor:
                with self._lock:
                    self._executor = None if self._executor is executor else self._executor
                raise
            finally:
                self._warm_until, self._forgone = time.monotonic() + IDLE_SECONDS, 0.0


_pools: dict[int, Pool] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pools.clear)


def pool_of(count: int) -> Pool:
    """The one pool of this size, which all threads share."""
    if count not in _pools:
        _pools.setdefault(count, Pool(count))
    return _pools[count]


@contextmanager
def _private_folder() -> Iterator[Path]:
    """A temporary folder. Should this process be killed, loky's tracker removes it."""
    from joblib.externals.loky.backend import resource_tracker

    folder = tempfile.TemporaryDirectory(prefix="dagscope-", ignore_cleanup_errors=True)
    resource_tracker.register(folder.name, "folder")
    try:
        yield Path(folder.name)
    finally:
        folder.cleanup()
        resource_tracker.unregister(folder.name, "folder")


def _end_with_parent(lifeline: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_local(run: Callable, tasks: Sequence[Any], file: Path) -> Path:
    return _save(run(tasks, _mapped(file), file.exists), file.parent)


def _save(value: Any, folder: Path) -> Path:
    """A pickle whose arrays lie outside it, on cache lines, so that they can be used where they are."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    file = folder / uuid.uuid4().hex
    with file.open("wb") as stream:
        pickle.dump((head, [buffer.raw().nbytes for buffer in buffers]), stream)
        for buffer in buffers:
            stream.write(bytes(-stream.tell() % 64))
            stream.write(buffer)
    return file


def _load(file: Path, *, mapped: bool) -> Any:
    with file.open("rb") as stream:
        head, sizes = pickle.load(stream)
        memory = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))
        buffers, end = [], stream.tell()
    for size in sizes:
        start = end + -end % 64
        end = start + size
        buffers.append(memory[start:end] if mapped else bytearray(memory[start:end]))
    return pickle.loads(head, buffers=buffers)


_mapped = lru_cache(maxsize=1)(partial(_load, mapped=True))


def _collect(file: Path) -> list[Any]:
    outcomes = _load(file, mapped=False)
    file.unlink()
    return outcomes
