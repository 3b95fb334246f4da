"""What the engine asks of a language, with the answers that hold for any."""

import functools
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from normalizer.text.alphabet import Alphabet
from normalizer.text.casing import is_acronym
from normalizer.text.stretching import STRETCH, unstretched
from normalizer.text.tokens import Tokens, tokenize

SETTINGS = "settings.toml"
MIN_SPLIT_LENGTH = 6

_WORD = re.compile(r"[^\W\d_]+")

# Takes a lower-case word and the standard words, and proposes replacements, best first.
type Rule = Callable[[str, Container[str]], Iterator[str]]


class Slang(NamedTuple):
    text: str
    rule: str
    sure: bool


def table_rows(content: bytes) -> list[list[str]]:
    return [line.split("\t") for line in content.decode().splitlines() if line and not line.startswith("#")]


class Language:
    def __init__(self, settings: Mapping[str, Any], lists: Mapping[str, bytes]) -> None:
        self.settings, self._lists = settings, lists
        self.alphabet = Alphabet(settings["letters"])
        self.rules: Sequence[Rule] = (self.split,)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return tokenize(texts, self.alphabet)

    def rows(self, name: str) -> list[list[str]]:
        """A list that the language does not have is empty."""
        return table_rows(self._lists.get(name, b""))

    @functools.cached_property
    def slang(self) -> dict[str, list[Slang]]:
        """The readings of each form, likeliest first."""
        readings: dict[str, list[Slang]] = {}
        for form, text, rule, certainty in self.rows("slang.tsv"):
            readings.setdefault(form, []).append(Slang(text, rule, certainty == "sure"))
        return readings

    @functools.cached_property
    def slurs(self) -> frozenset[str]:
        return frozenset(word for (word,) in self.rows("slurs.txt"))

    @functools.cached_property
    def _corrections(self) -> dict[tuple[str, str], str]:
        return {(word, wrong): right for word, wrong, right in self.rows("corrections.tsv")}

    def has_slur(self, text: str) -> bool:
        return not self.slurs.isdisjoint(_WORD.findall(text.lower()))

    def vetted(self, word: str, replacement: str) -> str:
        """Keeps out what training data should not have taught, slurs and plain mistakes, by giving `word`."""
        corrected = self._corrections.get((word, replacement), replacement)
        return word if self.has_slur(corrected) or self.has_slur(word) else corrected

    def split(self, word: str, words: Container[str]) -> Iterator[str]:
        """Part two words that were run together: thankyou. The most even split comes first."""
        if len(word) >= MIN_SPLIT_LENGTH:
            points = [at for at in range(1, len(word) - 1) if word[:at] in words and word[at:] in words]
            for at in sorted(points, key=lambda at: abs(2 * at - len(word))):
                yield f"{word[:at]} {word[at:]}"

    def stems(self, word: str) -> list[str]:
        """What the word would have been made from, if it is a regular coinage."""
        return []

    def drops_meaning(self, word: str, text: str) -> bool:
        """Whether a candidate is the word less a part that its author meant."""
        return False

    def with_capitals(self, replacement: str) -> str:
        """The replacement as one who uses capitals writes it inside a sentence."""
        return replacement

    def with_elision(self, replacement: str, text: str, start: int, end: int) -> tuple[int, int] | None:
        """Widen a span over an apostrophe that stands for the letters being restored; None if for others."""
        return start, end

    def rule_of(self, word: str, replacement: str) -> str:
        """Names an edit for what it does. A stretched word that needs a second step is named for that."""
        if " " in word:
            return "merge"
        spellings = [word, *unstretched(word)]
        if rule := self._rule_by_form(word, replacement):  # cancelled, which would pass for stretched
            return rule
        if replacement in spellings:
            is_misspelled = not STRETCH.search(word) and self._listed_rule(word, replacement) == "spelling"
            return "spelling" if is_misspelled else "elongation"
        for spelling in spellings[1:]:
            if rule := self._rule_by_form(spelling, replacement):
                return rule
        if self._is_interjection(spellings, replacement):
            return "interjection"
        if is_acronym(word, replacement):
            return "acronym"
        for spelling in spellings:
            if rule := self._listed_rule(spelling, replacement):
                return rule
        is_slip = (
            len(word) > 3 and word.isalpha() and " " not in replacement and len(replacement) - len(word) < 2
        )
        return "spelling" if is_slip else "abbreviation"

    def _rule_by_form(self, word: str, replacement: str) -> str | None:
        return "split" if " " in replacement and word == replacement.replace(" ", "") else None

    def _is_interjection(self, spellings: list[str], replacement: str) -> bool:
        return False

    def _listed_rule(self, word: str, replacement: str) -> str | None:
        return next(
            (reading.rule for reading in self.slang.get(word, ()) if reading.text == replacement), None
        )
