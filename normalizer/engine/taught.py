"""The words that a user's own annotated posts decide, whatever the ranker would make of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from normalizer.bundle.pairs import Pairs
from normalizer.engine.lexicon import AS_WORD, EDGE, LAST_UNLISTED, STAND_IN, Lexicon
from normalizer.engine.shortlists import Shortlists
from normalizer.engine.survey import Survey
from normalizer.text.stretching import STRETCH, unstretched
from normalizer.text.tokens import LOWER, TITLE

_BEFORE_SENTENCE = (EDGE, STAND_IN["stop"], STAND_IN["question"])


class Lesson(NamedTuple):
    text: str
    confidence: float
    is_new: bool  # to the ranker, which so cannot judge the word where it has capitals


class Taught:
    def __init__(self, pairs: Pairs, lexicon: Lexicon, shortlists: Shortlists) -> None:
        self._settings = lexicon.language.settings["taught"]
        self._lessons: dict[str, Lesson] = {}
        self._may_be_taught = np.zeros(len(lexicon) if pairs else 0, np.bool_)
        for (word, counts), word_id in zip(pairs.items(), lexicon.ids_of(pairs), strict=True):
            chances = shortlists.of_word(word_id)
            chances[word] = 100 - sum(chances.values())
            known = {text for text, chance in chances.items() if chance >= self._settings["known_from"]}
            is_real = len(word) == 1 or bool(lexicon.entries[word_id] & AS_WORD)
            if lesson := self._lesson(word, counts, known, is_real):
                self._lessons[word] = lesson
                self._may_be_taught[word_id if word_id > LAST_UNLISTED else slice(LAST_UNLISTED + 1)] = True

    def _lesson(self, word: str, counts: Mapping[str, int], known: set[str], is_real: bool) -> Lesson | None:
        text, count = max(counts.items(), key=lambda each: each[1])
        seen = sum(counts.values())
        if text in known:
            # Context decides where the posts read a word in several ways, or change a real one.
            is_mixed = count < self._settings["unanimous"] * seen and len(known & counts.keys()) > 1
            if is_mixed or (is_real and (text != word or count < self._settings["cases_to_leave_a_word"])):
                return None
        if 2 * count <= seen or (count == 1 and (is_real or text == word)):
            return None
        return Lesson(text, round((count + 0.5) / (seen + 1), 3), text not in known)

    def __bool__(self) -> bool:
        return bool(self._lessons)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._of(word) is not None

    def _of(self, word: str) -> Lesson | None:
        """A stretched word goes the way of its plain spelling."""
        if word in self._lessons or not STRETCH.search(word):
            return self._lessons.get(word)
        return next(filter(None, map(self._lessons.get, unstretched(word))), None)

    def find(self, batch: Survey, ranked: Iterable[int]) -> Iterator[tuple[int, Lesson]]:
        """Stretched words are looked for only among the `ranked` tokens."""
        for token in {*self._may_be_taught.take(batch.ids).nonzero()[0].tolist(), *ranked}:
            word, case = batch.tokens.key(token), batch.cases[token]
            is_name = case == TITLE and batch.ids[token - 1] not in _BEFORE_SENTENCE
            lesson = self._of(word)
            if lesson and (case == LOWER or lesson.text == word or (lesson.is_new and not is_name)):
                yield token, lesson
