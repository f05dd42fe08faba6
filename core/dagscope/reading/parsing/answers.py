"""The words in which people answer: yes and no, and the steps of rating scales."""

import re

YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "si", "checked"), 1.0),
    **dict.fromkeys(("no", "n", "false", "f", "nein", "falsch", "non", "faux", "unchecked"), 0.0),
}


def _scale(*steps: str) -> dict[str, int]:
    return {word: place for place, step in enumerate(steps) for word in step.split("|")}


def _two_sided(low: str, high: str) -> dict[str, int]:
    degrees = (
        "strongly {0}|{0} strongly|completely {0}|totally {0}|extremely {0}",
        "very {0}",
        "{0}",
        "moderately {0}|mostly {0}",
        "somewhat {0}|tend to {0}|fairly {0}",
        "slightly {0}|{0} a little",
    )
    middle = f"neutral|undecided|neither|neither {high} nor {low}|neither {low} nor {high}"
    return _scale(*(one.format(low) for one in degrees), middle, *(one.format(high) for one in degrees[::-1]))


#: Each answer's place on its scale. A questionnaire uses only some of a scale's steps.
SCALES = (
    _two_sided("disagree", "agree"),
    _two_sided("dissatisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    _scale(
        *("never", "almost never", "rarely|seldom", "occasionally", "sometimes", "about half the time"),
        *(
            "fairly often",
            "often|frequently",
            "very often|usually|most of the time",
            "almost always",
            "always",
        ),
    ),
    _scale(
        "not at all", "a little|slightly", "somewhat|moderately", "quite a bit", "very|very much", "extremely"
    ),
    _scale("not at all", "several days", "more than half the days", "nearly every day"),
    _scale("very poor|very bad|terrible", "poor|bad", "fair|average", "good", "very good", "excellent"),
)
#: These are on no scale, and count as missing.
NO_ANSWER = ("don't know", "do not know", "not sure", "not applicable", "prefer not to say", "refused")
#: A step's number, perhaps with its words, as in “1. Never” and “(7) Very happy”.
NUMBERED_STEP = re.compile(r"[(\[]?(-?\d\d?)(?:[)\].:= -]+([^\d]+))?")
_WORDS = frozenset(YES_OR_NO).union(*SCALES)


def is_answer(cell: str) -> bool:
    text = cell.strip().casefold()
    numbered = NUMBERED_STEP.fullmatch(text)
    return (numbered[2] if numbered else text) in _WORDS
