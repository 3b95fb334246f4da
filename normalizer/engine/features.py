"""Describes a word's candidates to the ranker, context aside."""

from array import array
from collections import Counter
from collections.abc import Mapping
from math import log1p

from rapidfuzz.distance import OSA, JaroWinkler, Postfix, Prefix

from normalizer.engine.lexicon import (
    AS_NAME,
    AS_WORD,
    CAPITALIZED,
    ENTRY,
    FREQUENCY,
    IN_POSTS,
    LIKE_INTERJECTION,
    UNKNOWN,
    Lexicon,
)
from normalizer.engine.proposers import Lists, Proposer
from normalizer.engine.shortlists import Described
from normalizer.engine.spelling import Speller, changes
from normalizer.text.casing import is_acronym
from normalizer.text.stretching import STRETCH, capped

# For a character edit too rare to have odds of its own.
_RARE_CHANGE_ODDS = -10


class Describer:
    """The values are in the order of `shortlists.word_features`, and each fits a signed byte."""

    def __init__(
        self, lexicon: Lexicon, speller: Speller, lists: Lists, change_odds: Mapping[str, int]
    ) -> None:
        self.lexicon, self._lists, self._change_odds = lexicon, lists, change_odds
        self._proposer = Proposer(lexicon, speller, lists)
        self._targets = Counter(text for word, texts in lists.pairs.items() for text in texts if text != word)

    def describe(self, word: str, word_id: int) -> Described:
        """No texts, for a word with no candidate."""
        described = Described([], [], array("b"))
        if routes := self._proposer.propose(word, is_listed=word_id != UNKNOWN):
            facts, id_of = self.lexicon.facts[word_id].tolist(), self.lexicon.id_of
            of_word = facts + self._of_word(word, facts, len(routes))
            plain = STRETCH.sub(r"\1\1", word) if STRETCH.search(word) else word
            for text, route in routes.items():
                parts = text.split()
                ids = list(map(id_of, parts))
                described.texts.append(text)
                described.outer_words.extend((ids[0], ids[-1]))
                of_text = self._of_text(word, facts, text, parts, max(ids)) + self._of_likeness(plain, text)
                described.features.fromlist(route + of_word + of_text)
        return described

    def _of_word(self, word: str, facts: list[int], rivals: int) -> list[int]:
        standard, language = self.lexicon.standard, self.lexicon.language
        values = [
            facts[ENTRY] & AS_WORD,
            facts[ENTRY] & AS_NAME,
            min(len(word), 12),
            any(map(str.isdigit, word)),
            bool(STRETCH.search(word)),
            word[-2:-1] == word[-1],
            any(stem in standard for stem in language.stems(word)),
            word in language.slang,
            min(rivals, 8),
        ]
        for counts in self._lists.outcomes(word).values():
            seen, kept = sum(counts.values()), counts.get(word) or counts.get(capped(word), 0)
            values += min(int(10 * log1p(seen)), 100), int(100 * kept / (seen + 0.5))
        return values

    def _of_text(
        self, word: str, word_facts: list[int], text: str, parts: list[str], rarest: int
    ) -> list[int]:
        facts = self.lexicon.facts[rarest].tolist()
        return [
            facts[FREQUENCY],
            facts[IN_POSTS],
            facts[CAPITALIZED],
            facts[ENTRY] & AS_WORD,
            facts[LIKE_INTERJECTION],
            facts[FREQUENCY] - word_facts[FREQUENCY],
            min(self._targets[text] - (text in self._lists.pairs.get(word, ())), 10),
            min(len(parts), 3),
            is_acronym(word, text),
            text[-2:-1] == "'" and text.replace("'", "") in self.lexicon.standard,
            min(*map(len, parts), 5),
        ]

    def _of_likeness(self, word: str, text: str) -> list[int]:
        odds = [self._change_odds.get(change, _RARE_CHANGE_ODDS) for change in changes(word, text)] or [0]
        return [
            min(OSA.distance(word, text), 5),
            int(100 * JaroWinkler.similarity(word, text)),
            max(min(len(text) - len(word), 5), -5),
            100 * Prefix.similarity(word, text) // len(word),
            100 * Postfix.similarity(word, text) // len(word),
            max(min(sum(odds), 80), -80),
            min(odds),
        ]
