"""The paper's six rules, in its order."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import cast

from normalizer.languages import Language
from normalizer.languages.en import English
from normalizer.text.stretching import unstretched


class Rules:
    def __init__(
        self, language: Language, words: Container[str], abbreviations: Mapping[str, Sequence[str]]
    ) -> None:
        self.english, self.words, self.abbreviations = cast(English, language), words, abbreviations

    def elongation(self, word: str) -> Iterator[str]:
        """Strip repeated letters until a word is left: yeeeeesss."""
        return (shorter for shorter in unstretched(word) if shorter in self.words)

    def in_order(self, word: str, is_verb: bool) -> Iterator[str]:
        yield from self.abbreviations.get(word, ())
        if is_verb:
            yield from self.english.participle(word, self.words)
        yield from self.english.apostrophe(word, self.words)
        yield from self.elongation(word)
        yield from self.english.split(word, self.words)
        yield from self.english.american(word, self.words)
