"""Phrases for messages."""

from collections.abc import Iterable


def listing(names: Iterable[object], most: int = 6) -> str:
    """Quoted names as a phrase: “a”, “b” and 3 more."""
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1:,} more"]
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(name: str, most: int = 24) -> str:
    """Names often differ only at one end, so the middle goes."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
