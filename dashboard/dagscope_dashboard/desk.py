"""The analyses that are open on this server: who may change each, and when it is written to disk."""

import logging
import secrets
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dagscope.analysis import Analysis, History, bytes_held
from dagscope.base import InputError
from dagscope.methods import METHODS
from dagscope.publish import Packer
from dagscope_dashboard.autosaves import Autosaves, Summary

#: Edits that come this close together are written once, and never while the page is answering the first.
DELAY_SECONDS = 0.5
#: The folder is measured at most this often, unless data has been added to it.
PRUNE_SECONDS = 3600
MOST_OPEN = 200


@dataclass(frozen=True, eq=False)
class Copy:
    """A tab's copy of an analysis, as of one revision. One that nobody has worked on yet has no ``key``."""

    history: History
    key: str | None = None
    revision: str | None = None


@dataclass(eq=False)
class _Open:
    copy: Copy
    #: Every revision that this server knows of. Any other on disk is another server's.
    revisions: set[str | None]
    changed: float = field(default_factory=time.time)
    written: Analysis | None = None
    packer: Packer | None = None
    trouble: str | None = None


class Desk:
    """It keeps each analysis with its undo history, so that tabs need not. Past ``max_bytes`` the least
    recently used leave memory, and come back from ``autosaves`` without their history.
    """

    def __init__(self, autosaves: Autosaves | None, max_bytes: int) -> None:
        self.autosaves, self.max_bytes = autosaves, max_bytes
        self._open: OrderedDict[str, _Open] = OrderedDict()
        self._unwritten: set[str] = set()
        self._lock, self._writing = threading.RLock(), threading.Lock()
        self._pruned = 0.0

    def open(self, key: str) -> Copy | None:
        with self._lock:
            if entry := self._entry(key):
                self._open.move_to_end(key)
                return entry.copy
        if not (found := self.autosaves and self.autosaves.read(key)):
            return None
        analysis, summary = found
        copy = Copy(History(analysis), key, summary.revision)
        with self._lock:
            entry = self._open.setdefault(key, _Open(copy, {copy.revision}, summary.changed, analysis))
            self._trim()
            return entry.copy

    def edit(self, copy: Copy, history: History) -> Copy:
        """The next revision. A copy that is out of date goes on under a new key, and overwrites nothing."""
        with self._lock:
            key = copy.key if copy.key and self.is_latest(copy) else secrets.token_hex(16)
            edited = Copy(history, key, secrets.token_hex(8))
            entry = self._take(key, edited)
            entry.revisions |= {copy.revision, edited.revision}
            entry.changed = time.time()
            return edited

    def amend(self, copy: Copy, history: History) -> Copy:
        """The same revision, with what is not worth a conflict. Only the latest copy is saved."""
        amended = replace(copy, history=history)
        with self._lock:
            if copy.key and self.is_latest(copy):
                self._take(copy.key, amended)
        return amended

    def is_latest(self, copy: Copy) -> bool:
        summary = self.summary(copy.key) if copy.key else None
        return summary is not None and summary.revision == copy.revision

    def summary(self, key: str) -> Summary | None:
        with self._lock:
            if entry := self._entry(key):
                return _summary(entry)
        return self.autosaves.summary(key) if self.autosaves else None

    def trouble(self, key: str | None) -> str | None:
        """Why the last autosave failed, if it did."""
        entry = self._open.get(key) if key else None
        return entry.trouble if entry else None

    def forget(self, key: str) -> None:
        with self._writing, self._lock:
            self._open.pop(key, None)
            if self.autosaves and self.autosaves.summary(key):
                with self.autosaves.lock():
                    self.autosaves.forget(key)

    def flush(self) -> None:
        """Write what is waiting, and keep memory and the folder within their bounds."""
        with self._writing:
            with self._lock:
                waiting = {key: self._open[key] for key in self._unwritten if key in self._open}
                self._unwritten.clear()
            if self.autosaves:
                for key, entry in waiting.items():
                    self._write(self.autosaves, key, entry)
                self._prune(self.autosaves)
            with self._lock:
                self._trim()

    def _entry(self, key: str) -> _Open | None:
        """One that another server has overtaken is dropped."""
        entry = self._open.get(key)
        on_disk = self.autosaves.summary(key) if entry and self.autosaves else None
        if entry and on_disk and on_disk.revision not in entry.revisions:
            del self._open[key]
            return None
        return entry

    def _take(self, key: str, copy: Copy) -> _Open:
        entry = self._open.setdefault(key, _Open(copy, {copy.revision}))
        entry.copy = copy
        self._open.move_to_end(key)
        if not self._unwritten:
            # Not a daemon, so that the server waits for it before it exits.
            timer = threading.Timer(DELAY_SECONDS, self.flush)
            timer.daemon = False
            timer.start()
        self._unwritten.add(key)
        return entry

    def _write(self, autosaves: Autosaves, key: str, entry: _Open) -> None:
        with self._lock:
            analysis, summary = entry.copy.history.present, _summary(entry)
        try:
            with autosaves.lock():
                on_disk = autosaves.summary(key)
                if on_disk and on_disk.revision not in entry.revisions:
                    return
                # A packer takes its earlier parts as written, which a failure or a pruning makes untrue.
                if entry.packer is None or entry.trouble or on_disk is None:
                    entry.packer = autosaves.packer(key)
                autosaves.write(key, analysis, summary, entry.packer)
        except Exception as failure:
            # Whatever the cause, the user must learn that the work is not safe.
            entry.trouble = getattr(failure, "strerror", None) or str(failure)
            if not isinstance(failure, OSError | InputError):
                logging.getLogger(__name__).exception("An autosave failed.")
        else:
            if entry.written is None or entry.written.data is not analysis.data:
                self._pruned = 0.0
            entry.written, entry.trouble = analysis, None

    def _prune(self, autosaves: Autosaves) -> None:
        if time.time() - self._pruned > PRUNE_SECONDS and autosaves.folder.exists():
            self._pruned = time.time()
            with suppress(OSError), autosaves.lock():  # A folder that cannot be written shows as trouble.
                autosaves.prune()

    def _trim(self) -> None:
        for key in list(self._open)[:-1]:
            held = (analysis for entry in self._open.values() for analysis in entry.copy.history.analyses)
            if len(self._open) <= MOST_OPEN and bytes_held(held) <= self.max_bytes:
                return
            if key not in self._unwritten:
                del self._open[key]


def _summary(entry: _Open) -> Summary:
    analysis = entry.copy.history.present
    data, nouns = analysis.data, analysis.data.nouns
    parts = [
        nouns.variable.counted(len(data.variables)),
        nouns.domain.counted(len(data.domains))
        if len(data.domains) > 1
        else nouns.row.counted(data.sizes[0]),
    ]
    if analysis.graph is not None:
        parts.append(METHODS[analysis.settings.method].label)
    return Summary(analysis.heading, ", ".join(parts), str(entry.copy.revision), entry.changed)
