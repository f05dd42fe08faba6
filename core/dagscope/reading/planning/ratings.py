"""Ratings that were saved in words, such as “Strongly agree” or “5 - Always”, as numbers."""

import numpy as np
import pandas as pd

from dagscope.base.findings import Remedy
from dagscope.base.wording import listing
from dagscope.reading import vocabulary
from dagscope.reading.parsing.answers import NO_ANSWER, NUMBERED_STEP, SCALES, YES_OR_NO
from dagscope.reading.parsing.cells import MISSING, as_text
from dagscope.reading.parsing.dates import GLANCE
from dagscope.reading.planning.draft import Draft
from dagscope.reading.planning.evidence import Column

#: No rating is written in more ways than this.
MOST_SPELLINGS = 40


def number_ratings(draft: Draft) -> None:
    """Columns of one scale are numbered together, in all tables, so that an answer has one number."""
    written = {name for table in draft.tables for name, cells in table.texts.items() if cells.dtype == object}
    answers = {
        name: own
        for name in draft.named("variable", "nuisance")
        if name in written and name not in vocabulary.LABEL and (own := _answers_in(draft.column(name)))
    }
    for scale in SCALES:
        names = [name for name, own in answers.items() if len(own) > 1 and own <= scale.keys()]
        used = sorted(set().union(*map(answers.pop, names)), key=lambda word: (scale[word], word))
        places = sorted({scale[word] for word in used})
        numbers = {word: places.index(scale[word]) + 1 for word in used}
        for name in names:
            _replace(draft, name, numbers)
        if names:
            steps = ", ".join(f"{word} = {number}" for word, number in numbers.items())
            _report(draft, names, f"were read as numbers: {steps}")
    numbered = {name: numbers for name, own in answers.items() if (numbers := _own_numbers(own))}
    for name, numbers in numbered.items():
        _replace(draft, name, numbers)
    if numbered:
        _report(draft, list(numbered), "were read as the numbers that they begin with")
    for name, own in answers.items():
        unknown = min((own - scale.keys() for scale in SCALES), key=len)
        if name not in numbered and 0 < 2 * len(unknown) < len(own):
            draft.log.add(
                f"“{name}” looks like a rating, but the place of {listing(sorted(unknown))} on its scale is "
                "not known. To use it as a variable, save its answers as numbers."
            )


def _spelling(cell: object) -> str:
    return " ".join(as_text(cell).casefold().replace("’", "'").split())


def _answers_in(column: Column) -> set[str]:
    """Its distinct answers, or none if they are too many for a rating."""
    if len(pd.unique(column.first.cells(column.name)[:GLANCE])) > MOST_SPELLINGS:
        return set()
    spellings = {_spelling(cell) for table in column.tables for cell in pd.unique(table.cells(column.name))}
    # “None” may be no answer or the lowest one, so it stays, as a step whose place is not known.
    missing = {word for word in spellings if word in NO_ANSWER or MISSING.fullmatch(word)} - {"none"}
    return spellings - missing


def _own_numbers(answers: set[str]) -> dict[str, int]:
    """Where each begins with its number. “1 Single” and “2 Married” do too, and are no scale."""
    found = [match for answer in answers if (match := NUMBERED_STEP.fullmatch(answer))]
    if len(found) < len(answers):
        return {}
    numbers = {match[0]: int(match[1]) for match in found}
    worded = {match[2]: int(match[1]) for match in found if match[2]}
    names_its_ends = set(worded.values()) <= {min(numbers.values()), max(numbers.values())}
    is_scale = any(worded.keys() <= scale.keys() for scale in (*SCALES, YES_OR_NO))
    return numbers if is_scale or (names_its_ends and len(worded) < len(numbers)) else {}


def _replace(draft: Draft, name: str, numbers: dict[str, int]) -> None:
    for table in draft.column(name).tables:
        codes, distinct = pd.factorize(table.cells(name))
        own = [numbers.get(_spelling(cell), np.nan) for cell in distinct]
        table.column(name)[:] = np.array([*own, np.nan])[codes]
        table.texts.pop(name, None)
        table.worded -= {name}


def _report(draft: Draft, names: list[str], outcome: str) -> None:
    remedy = Remedy(f"leave out {listing(names, 2)}", drop=names)
    draft.log.add(f"The answers in {listing(names)} {outcome}.", remedy)
