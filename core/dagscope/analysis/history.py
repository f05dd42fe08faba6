"""Undo and redo."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

from dagscope.analysis.document import Analysis

MOST_STEPS = 200
#: Every correction of the reading keeps another copy of the data. Past this, the oldest steps go.
MOST_BYTES = 1_000_000_000
_BYTES_AN_EDGE = 100
#: The words for a change to a field, where they are not its name.
_WORDS = {
    "title": "name",
    "data": "reading of the data",
    "origin": "reading of the data",
    "settings": "method or its options",
    "lam": "λ",
    "left_out": "choice of what is left out",
    "reference": "reference graph",
    "positions": "layout",
    "comparing": "comparison",
    "learned": "saved graph",
}


@dataclass(frozen=True, eq=False)
class Step:
    """The analysis on the other side of an edit, and what that edit changed."""

    analysis: Analysis
    subject: str


@dataclass(frozen=True, eq=False)
class History:
    """In ``past`` and in ``future``, the last step is the nearest."""

    present: Analysis
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def edited(self, after: Analysis) -> "History":
        """One step on. An edit that changes nothing is no step."""
        subject = _subject(self.present, after)
        if subject is None:
            return self
        past = (*self.past, Step(self.present, subject))[-MOST_STEPS:]
        while len(past) > 1 and bytes_held(step.analysis for step in past) > MOST_BYTES:
            past = past[1:]
        return History(after, past)

    def amended(self, after: Analysis) -> "History":
        """For what is not worth a step, such as the open tab or the outcome of an edit."""
        return replace(self, present=after)

    def undone(self) -> "History":
        if not self.past:
            return self
        step = self.past[-1]
        return History(step.analysis, self.past[:-1], (*self.future, Step(self.present, step.subject)))

    def redone(self) -> "History":
        if not self.future:
            return self
        step = self.future[-1]
        return History(step.analysis, (*self.past, Step(self.present, step.subject)), self.future[:-1])

    @property
    def analyses(self) -> list[Analysis]:
        return [self.present, *(step.analysis for step in (*self.past, *self.future))]


def bytes_held(analyses: Iterable[Analysis]) -> int:
    """The size of their data, files and graphs. What they share counts once."""
    sizes: dict[int, int] = {}
    for analysis in analyses:
        for dataset in filter(None, (analysis.data, analysis.origin.numbers)):
            if id(dataset) not in sizes:
                sizes[id(dataset)] = dataset.nbytes
        if id(uploads := analysis.origin.uploads) not in sizes:
            sizes[id(uploads)] = 0
            sizes |= {id(upload): len(upload.content) for upload in uploads}
        if learned := analysis.learned:
            sizes[id(learned.result)] = _BYTES_AN_EDGE * len(learned.result.edges)
    return sum(sizes.values())


def _subject(before: Analysis, after: Analysis) -> str | None:
    if before.data is not after.data:
        return _WORDS["data"]
    if before.settings.knowledge != after.settings.knowledge:
        return "knowledge"
    for name in (one.name for one in fields(Analysis)):
        if not _is_same(getattr(before, name), getattr(after, name)):
            return _WORDS.get(name, name.replace("_", " "))
    return None


def _is_same(one: object, other: object) -> bool:
    try:
        return one is other or bool(one == other)
    except ValueError:  # Tables and arrays compare cell by cell. A new one counts as a change.
        return False
