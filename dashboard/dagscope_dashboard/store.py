"""A bounded store of outcomes, each computed once, in a thread that outlives a page's rerun."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dagscope.base import Progress

# Long enough for a rerun to come back to the work that it interrupted.
GRACE_SECONDS = 1.5


class Abandoned(BaseException):
    """Ends work that nobody waits for. Not an ``Exception``, so no method takes it for its own failure."""


@dataclass
class Job:
    outcome: Future[Any] = field(default_factory=Future)
    share: float = 0.0
    activity: str = ""
    waiters: int = 0
    last_waited: float = field(default_factory=time.monotonic)
    fixed_bytes: int = 0
    #: Data sets and fits in the outcome, by identity: jobs share them, and fits grow with use.
    shared_parts: dict[int, Any] = field(default_factory=dict)

    def report(self, share: float, activity: str) -> None:
        if not self.waiters and time.monotonic() - self.last_waited > GRACE_SECONDS:
            raise Abandoned
        self.share, self.activity = share, activity

    def weigh(self, part: Any, seen: set[int]) -> None:
        if id(part) in seen or callable(part):
            return
        seen.add(id(part))
        if isinstance(part, np.ndarray | pd.Series | pd.Index):
            self.fixed_bytes += part.nbytes
        elif isinstance(part, pd.DataFrame):
            self.fixed_bytes += 16 * part.size
        elif isinstance(part, str | bytes):
            self.fixed_bytes += len(part)
        elif hasattr(part, "nbytes") and not isinstance(part, np.generic):
            self.shared_parts[id(part)] = part
        else:
            self.fixed_bytes += 32
            members = getattr(part, "__dict__", part)
            if isinstance(members, dict | list | tuple):
                for member in list(members.values() if isinstance(members, dict) else members):
                    self.weigh(member, seen)


class Store:
    """Past either bound, the outcomes unused for longest go. The newest always stays."""

    def __init__(self, max_bytes: int, max_entries: int) -> None:
        self.max_bytes, self.max_entries = max_bytes, max_entries
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock = threading.RLock()

    def finished(self, key: Hashable) -> Future[Any] | None:
        with self._lock:
            job = self._jobs.get(key)
            if job is None or not job.outcome.done():
                return None
            self._jobs.move_to_end(key)
            return job.outcome

    @contextmanager
    def waiting_for(self, key: Hashable, compute: Callable[[Progress], Any]) -> Iterator[Job]:
        """The job for ``key``, started if it is new. It runs for as long as someone is inside this block."""
        with self._lock:
            job = self._jobs.get(key)
            if job is None:
                job = self._jobs[key] = Job()
                threading.Thread(target=self._run, args=(key, job, compute), daemon=True).start()
            self._jobs.move_to_end(key)
            job.waiters += 1
        try:
            yield job
        finally:
            with self._lock:
                job.last_waited = time.monotonic()
                job.waiters -= 1

    @property
    def nbytes(self) -> int:
        with self._lock:
            jobs = [job for job in self._jobs.values() if job.outcome.done()]
        shared = {identity: part for job in jobs for identity, part in job.shared_parts.items()}
        return sum(job.fixed_bytes for job in jobs) + sum(part.nbytes for part in shared.values())

    def _run(self, key: Hashable, job: Job, compute: Callable[[Progress], Any]) -> None:
        try:
            value = compute(job.report)
            job.weigh(value, set())
        except BaseException as failure:
            # A refusal may pass, as when a cluster comes back, so failures are not kept.
            with self._lock:
                del self._jobs[key]
            job.outcome.set_exception(failure)
        else:
            with self._lock:
                job.outcome.set_result(value)
                self._trim(keep=key)

    def _trim(self, keep: Hashable) -> None:
        for key in [key for key, job in self._jobs.items() if job.outcome.done() and key != keep]:
            if len(self._jobs) <= self.max_entries and self.nbytes <= self.max_bytes:
                return
            del self._jobs[key]
