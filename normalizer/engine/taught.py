"""The words that a user's own annotated posts decide, whatever the ranker would make of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from normalizer.bundle.migration import Pairs
from normalizer.engine.lexicon import AS_WORD, LAST_UNLISTED, Lexicon
from normalizer.engine.shortlists import Shortlists
from normalizer.engine.survey import Survey
from normalizer.text.tokens import LOWER, Indices

# A word is decided if the posts treat it one way this often.
FIRM_SHARE = 0.7
# In percent: from this chance on, the ranker knows a reading.
POSSIBLE = 5


class Lesson(NamedTuple):
    text: str
    confidence: float
    is_new: bool  # to the ranker, which so cannot tell whether capitals make the word a name


class Taught:
    def __init__(self, pairs: Pairs, lexicon: Lexicon, shortlists: Shortlists) -> None:
        self.lessons: dict[str, Lesson] = {}
        self._may_be_taught = np.zeros(len(lexicon) if pairs else 0, np.bool_)
        for (word, counts), word_id in zip(pairs.items(), lexicon.ids_of(pairs), strict=True):
            text, count = max(counts.items(), key=lambda each: each[1])
            seen, usual = sum(counts.values()), shortlists.of_word(word_id)
            chance = 100 - sum(usual.values()) if text == word else usual.get(text, 0)
            is_real = len(word) == 1 or bool(lexicon.entries[word_id] & AS_WORD)
            # A real word needs two cases, and if the ranker knows the reading, its context still decides.
            is_left_to_ranker = is_real and chance >= POSSIBLE
            if count >= max(FIRM_SHARE * seen, 2 if is_real or text == word else 1) and not is_left_to_ranker:
                self.lessons[word] = Lesson(text, round((count + 0.5) / (seen + 1), 3), chance < POSSIBLE)
                self._may_be_taught[word_id if word_id > LAST_UNLISTED else slice(LAST_UNLISTED + 1)] = True

    def find(self, batch: Survey) -> Iterator[tuple[int, Lesson]]:
        places: Indices = self._may_be_taught.take(batch.ids).nonzero()[0]
        for token in places.tolist():
            word = batch.tokens.key(token)
            lesson = self.lessons.get(word)
            if lesson and (lesson.is_new or lesson.text == word or batch.cases[token] == LOWER):
                yield token, lesson
