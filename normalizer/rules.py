"""The paper's six rules. Each takes a lower-case word and proposes replacements, best first."""

import functools
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from normalizer import wordlists

CLIPPED_ING = re.compile(r"(?<=\w\w)(?:[ie]n|(?<![aeiou])n|ig)$")
CONTRACTION = re.compile(r"(?<=\w)(?:(?<=n)t|s|m|d|ll|ve|re)$")
REPEATS = re.compile(r"([a-z])\1+")
STRETCH = re.compile(r"([a-z])\1\1+")

MIN_SPLIT_LENGTH = 6
# Each run doubles the spellings to try.
MAX_RUNS = 6


@dataclass(frozen=True, slots=True)
class Vocabulary:
    words: Container[str]
    abbreviations: Mapping[str, Sequence[str]]


Rule = Callable[[str, Vocabulary], Iterator[str]]


def abbreviation(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Look up a frequent abbreviation: ppl, lol."""
    yield from vocabulary.abbreviations.get(word, ())


def participle(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Restore a clipped -ing: goin, chilln."""
    if (clipped := CLIPPED_ING.search(word)) and (
        whole := word[: clipped.start()] + "ing"
    ) in vocabulary.words:
        yield whole


def apostrophe(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Put back a missing or misplaced apostrophe: dont, ca'nt."""
    bare = word.replace("'", "")
    if ending := CONTRACTION.search(bare):
        contracted = f"{bare[: ending.start()]}'{ending[0]}"
        if contracted != word and contracted in vocabulary.words:
            yield contracted


def elongation(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Strip repeated letters until a word is left: yeeeeesss."""
    return (shorter for shorter in unstretched(word) if shorter in vocabulary.words)


def split(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Part two words that were run together: thankyou. The most even split comes first."""
    if len(word) >= MIN_SPLIT_LENGTH:
        words = vocabulary.words
        points = [at for at in range(1, len(word) - 1) if word[:at] in words and word[at:] in words]
        for at in sorted(points, key=lambda at: abs(2 * at - len(word))):
            if at > 1 or word[0] in "ai":
                yield f"{word[:at]} {word[at:]}"


def american(word: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Respell a British word: labour, realise, centre."""
    if (respelled := americanized(word)) != word and respelled in vocabulary.words:
        yield respelled


IN_ORDER: tuple[Rule, ...] = (abbreviation, participle, apostrophe, elongation, split, american)


def unstretched(word: str) -> list[str]:
    """Every spelling with each run of a letter cut to two or one, longest first."""
    pieces = REPEATS.split(word)  # text, repeated letter, text, ...
    if not 0 < len(pieces) // 2 <= MAX_RUNS:
        return []
    choices = [(piece * 2, piece) if place % 2 else (piece,) for place, piece in enumerate(pieces)]
    spellings = sorted(map("".join, product(*choices)), key=len, reverse=True)
    return [spelling for spelling in spellings if spelling != word]


@functools.cache
def _british() -> tuple[re.Pattern[str], list[str]]:
    rows = wordlists.rows("american.tsv")
    # With the letters first, the engine skips the branches that cannot match. A group tells which did.
    branches = (f"{british}(?<=(?:{before}){british})(?={after})()" for before, british, after, _ in rows)
    return re.compile("|".join(branches)), ["", *(row[-1] for row in rows)]


def americanized(word: str) -> str:
    pattern, replacements = _british()
    return pattern.sub(lambda match: replacements[match.lastindex or 0], word)
