"""Letters that are repeated for effect: sooooo."""

import re
from itertools import product

REPEATS = re.compile(r"([^\W\d])\1+")
STRETCH = re.compile(r"([^\W\d])\1\1+")

# Each run doubles the spellings to try.
MAX_RUNS = 6


def capped(word: str) -> str:
    """The spelling that stands for every length of a stretch: sooo."""
    return STRETCH.sub(r"\1\1\1", word)


def unstretched(word: str) -> list[str]:
    """Every spelling with each run of a letter cut to two or one, longest first."""
    pieces = REPEATS.split(word)  # text, repeated letter, text, ...
    if not 0 < len(pieces) // 2 <= MAX_RUNS:
        return []
    choices = [(piece * 2, piece) if place % 2 else (piece,) for place, piece in enumerate(pieces)]
    spellings = sorted(map("".join, product(*choices)), key=len, reverse=True)
    return [spelling for spelling in spellings if spelling != word]
