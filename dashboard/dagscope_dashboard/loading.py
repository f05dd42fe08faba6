"""Where the analysis's data came from, and the user's attempts to replace or correct it.

An attempt touches the analysis only once it has been read in full, so a failure loses nothing.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from dagscope import examples
from dagscope.analysis import Analysis, Origin
from dagscope.data.dataset import Dataset
from dagscope.data.findings import DataError, Finding, counted
from dagscope.data.reader import Reading, read
from dagscope.errors import InputError
from dagscope.methods import default_method
from dagscope.parallel import Runner
from dagscope.settings import Settings
from dagscope_dashboard import cache, state

Upload = tuple[str, bytes]
_NAMED_COLUMNS = ("variables", "drop", "nuisance", "merge", "rename")
#: Options that give other domains or columns, and the choices that this makes meaningless.
_OUTDATES = {
    "domain": ("domains",),
    "windows": ("domains",),
    **dict.fromkeys(("transpose", "header", "array", "time", "count", "interval"), _NAMED_COLUMNS),
}


@dataclass(frozen=True, eq=False)
class Source:
    """Uploads, an example, or only the numbers of a reopened analysis. ``digest`` stands for the content."""

    title: str
    digest: str
    uploads: tuple[Upload, ...] = ()
    example: str | None = None
    reopened: Analysis | None = None

    @property
    def defaults(self) -> dict[str, Any]:
        return examples.EXAMPLES[self.example].options if self.example else {}

    def read(self, options: dict[str, Any], runner: Runner) -> Reading:
        if self.example:
            return examples.read_example(self.example, options, runner)
        return read(self.reopened.data if self.reopened else list(self.uploads), **options)

    def origin(self, options: dict[str, Any]) -> Origin:
        if self.reopened:
            # Its files are not here, so no code can lead from them to data that was changed since.
            return Origin() if options else self.reopened.origin
        return Origin(self.example, tuple(name for name, _ in self.uploads), options)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A source with the user's corrections, and then either its reading or why there is none."""

    source: Source
    corrections: dict[str, Any] = field(default_factory=dict)
    reading: Reading | None = None
    failure: Finding | None = None

    @property
    def options(self) -> dict[str, Any]:
        return self.source.defaults | self.corrections


def current() -> Attempt:
    """The reading behind the analysis."""
    analysis, loaded = state.analysis(), st.session_state.get("loaded")
    if loaded is None or loaded.reading.dataset is not analysis.data:
        key, data = analysis.origin.example, analysis.data
        source = Source(analysis.title, data.fingerprint, reopened=analysis)
        # A simulated example can be made again, with all its options open.
        if key in examples.EXAMPLES and analysis.simulated and not analysis.origin.options:
            again = examples.load(key).data
            source = _example(key) if again.fingerprint == data.fingerprint else source
        loaded = st.session_state.loaded = Attempt(source, reading=read(data))
        st.session_state.pop("attempt", None)
    return loaded


def pending() -> Attempt | None:
    """The attempt that has yet to be read, or that has failed."""
    current()
    return st.session_state.get("attempt")


def in_hand() -> Attempt:
    """What a correction applies to. An example that did not arrive has nothing to correct."""
    attempt = pending()
    return (
        attempt if attempt and (attempt.source.uploads or attempt.source is current().source) else current()
    )


def open_example(key: str) -> None:
    _ask(Attempt(_example(key)))


def open_uploads(uploads: Sequence[Upload]) -> None:
    digest = hashlib.sha256()
    for name, content in uploads:
        digest.update(repr((name, len(content))).encode())
        digest.update(content)
    title = uploads[0][0] + f" and {counted(len(uploads) - 1, 'more file')}" * (len(uploads) > 1)
    _ask(Attempt(Source(title, digest.hexdigest(), tuple(uploads))))


def correct(**changes: Any) -> None:
    """Read the same source again. None takes an option back."""
    attempt = in_hand()
    outdated = dict.fromkeys(name for option in changes for name in _OUTDATES.get(option, ()))
    outdated = {name: None for name in outdated if name not in attempt.source.defaults}
    defaults = attempt.source.defaults
    corrections = attempt.corrections | outdated | changes
    _ask(
        Attempt(
            attempt.source,
            {name: value for name, value in corrections.items() if value != defaults.get(name)},
        )
    )


def apply_remedy(options: dict[str, Any]) -> None:
    dropped = in_hand().options.get("drop") or []
    correct(**options | ({"drop": [*dropped, *options["drop"]]} if "drop" in options else {}))


def undo_corrections() -> None:
    _ask(Attempt(in_hand().source))


def discard() -> None:
    st.session_state.pop("attempt", None)


def carry_out() -> None:
    """Read the attempt that is waiting, if any, and put its data in the analysis."""
    attempt = pending()
    if attempt is None or attempt.failure:
        return
    source, corrections = attempt.source, attempt.corrections
    key = ("reading", source.digest, json.dumps(corrections))
    try:
        reading = cache.cached(key, lambda runner: source.read(corrections, runner), "Reading")
    except cache.Cancelled:
        cache.cancelled_work().discard(key)
        discard()
        return
    except InputError as refusal:
        failure = refusal.finding if isinstance(refusal, DataError) else Finding(str(refusal))
        st.session_state.attempt = replace(attempt, failure=failure)
        if source is current().source:
            # The control may be far below the message.
            st.toast(
                "That could not be applied. The reason is at the top of the page.", icon=":material/error:"
            )
        return
    before = current()
    fresh = _fresh_analysis(source, corrections, reading.dataset)
    state.open_analysis(_carried_over(fresh, before) if source is before.source else fresh)
    st.session_state.loaded = replace(attempt, reading=reading)
    discard()
    st.rerun()


def _ask(attempt: Attempt) -> None:
    current()
    st.session_state.attempt = attempt


def _example(key: str) -> Source:
    return Source(examples.EXAMPLES[key].title, f"example {key}", example=key)


def _fresh_analysis(source: Source, corrections: dict[str, Any], data: Dataset) -> Analysis:
    if source.example:
        return examples.analysis_of(source.example, data, corrections)
    simulated = source.reopened is not None and source.reopened.simulated
    settings = Settings(default_method(len(data.domains)))
    return Analysis(source.title, data, settings, source.origin(corrections), simulated=simulated)


def _carried_over(fresh: Analysis, before: Attempt) -> Analysis:
    """A correction keeps the user's work, as far as it still applies."""
    old, data = state.analysis(), fresh.data
    settings = replace(old.settings, knowledge=old.settings.knowledge.restricted_to(data.variables))
    lam = old.lam
    if (len(old.data.domains) > 1) != (len(data.domains) > 1):
        settings = Settings(
            default_method(len(data.domains)), knowledge=settings.knowledge, seed=settings.seed
        )
        lam = None
    given = _fresh_analysis(before.source, before.corrections, old.data).reference
    is_given = old.reference is None or (given is not None and given.equals(old.reference))
    left_out = tuple(name for name in old.left_out if name in data.domains)
    return replace(
        fresh,
        settings=settings,
        lam=lam,
        left_out=left_out if len(left_out) < len(data.domains) else (),
        reference=fresh.reference if is_given else old.reference,
        positions={name: place for name, place in old.positions.items() if name in data.variables},
    )
