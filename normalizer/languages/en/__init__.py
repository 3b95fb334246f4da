"""English: the rules of the 2015 paper, and what its edits are named."""

import functools
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any, override

from normalizer.languages.base import Language
from normalizer.languages.en.elision import with_elision
from normalizer.text.stretching import REPEATS

CLIPPED_ING = re.compile(r"(?<=\w\w)(?:[ie]n|(?<![aeiou])n|ig)$")
CONTRACTION = re.compile(r"(?<=\w)(?:(?<=n)t|s|m|d|ll|ve|re)$")
PRONOUN_I = re.compile(r"\bi\b")
PREFIX = re.compile(r"(?:un|re|de|non|pre|sub|mis|over|under|anti|co)(?=\w{4})")
SUFFIX = re.compile(r"(?<=\w{3})(?:e?s|ed|ing|[eo]rs?|est|ly|ness|less|ish|able|i[sz]ed?|is[mt]s?|e?y|ies?)$")
ENDS_IN_S_SOUND = re.compile(r"(?:[szx]|[scz]e)$")

# One who writes this many letters of a swear word has written it.
SWEARING_LETTERS = 3


class English(Language):
    def __init__(self, settings: Mapping[str, Any], lists: Mapping[str, bytes]) -> None:
        super().__init__(settings, lists)
        self.rules = (self.participle, self.apostrophe, self.split, self.american)

    def participle(self, word: str, words: Container[str]) -> Iterator[str]:
        """Restore a clipped -ing: goin, chilln."""
        if (clipped := CLIPPED_ING.search(word)) and (whole := word[: clipped.start()] + "ing") in words:
            yield whole

    def apostrophe(self, word: str, words: Container[str]) -> Iterator[str]:
        """Put back a missing or misplaced apostrophe: dont, ca'nt."""
        bare = word.replace("'", "")
        if ending := CONTRACTION.search(bare):
            contracted = f"{bare[: ending.start()]}'{ending[0]}"
            if contracted != word and contracted in words:
                yield contracted

    def american(self, word: str, words: Container[str]) -> Iterator[str]:
        """Respell a British word: labour, realise, centre."""
        if (respelled := self._americanized(word)) != word and respelled in words:
            yield respelled

    @override
    def stems(self, word: str) -> list[str]:
        stems = [word[prefix.end() :]] if (prefix := PREFIX.match(word)) else []
        return [*stems, word[: suffix.start()]] if (suffix := SUFFIX.search(word)) else stems

    @override
    def drops_meaning(self, word: str, text: str) -> bool:
        """A short word, a plural or a possessive: wasa is not was, companys not company, nor ppls people."""
        if (
            word in (f"a{text}", f"{text}a", f"{text}u")
            and not word.endswith(("aa", "uu"))
            and word[:2] != "aa"
        ):
            return True
        if word[-1] != "s" or word.endswith("ss"):
            return False
        if text == (stem := word[:-1].removesuffix("'")):
            return True
        # In pls and lols, the letter is no ending.
        return bool(self._listed_rule(stem, text)) and " " not in text and not ENDS_IN_S_SOUND.search(text)

    @override
    def with_capitals(self, replacement: str) -> str:
        return PRONOUN_I.sub("I", replacement)

    @override
    def with_elision(self, replacement: str, text: str, start: int, end: int) -> tuple[int, int] | None:
        return with_elision(replacement, text, start, end)

    @override
    def _rule_by_form(self, word: str, replacement: str) -> str | None:
        if word == replacement:
            return None
        if self._british_words.get(word) == replacement or self._americanized(word) == replacement:
            return "american"
        if word.replace("'", "") == replacement.replace("'", ""):
            return "apostrophe"
        if replacement.endswith("ing") and CLIPPED_ING.sub("ing", word) == replacement:
            return "participle"
        return super()._rule_by_form(word, replacement)

    @override
    def _is_interjection(self, spellings: list[str], replacement: str) -> bool:
        """A listed one, in any spelling, or swearing that the author only hinted at."""
        if (forms := self._interjections.get(replacement)) is not None:
            return not forms or REPEATS.sub(r"\1", spellings[0]) in forms
        oaths = re.findall(self.settings["swearing"], replacement)
        return any(not _spells_out(spellings[0], oath, replacement) for oath in oaths)

    @functools.cached_property
    def _interjections(self) -> dict[str, list[str]]:
        return {text: forms for text, *forms in self.rows("interjections.tsv")}

    @functools.cached_property
    def _british_words(self) -> dict[str, str]:
        return {row[0]: row[1] for row in self.rows("british.tsv")}

    @functools.cached_property
    def _british_patterns(self) -> tuple[re.Pattern[str], list[str]]:
        rows = self.rows("american.tsv")
        # With the letters first, the engine skips the branches that cannot match. A group tells which did.
        branches = (f"{british}(?<=(?:{before}){british})(?={after})()" for before, british, after, _ in rows)
        return re.compile("|".join(branches)), ["", *(row[-1] for row in rows)]

    def _americanized(self, word: str) -> str:
        pattern, replacements = self._british_patterns
        return pattern.sub(lambda match: replacements[match.lastindex or 0], word)


def _spells_out(word: str, oath: str, replacement: str) -> bool:
    if " " in replacement:  # initials hold any letters by chance
        return oath in word
    return sum(letter in word for letter in oath) >= SWEARING_LETTERS


LANGUAGE = English
