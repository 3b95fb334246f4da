"""Joins what was written apart: l o v e, my self."""

import re
import string
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from normalizer.en.context import is_english
from normalizer.en.lexicon import AS_WORD, ENTRY, FREQUENCY, UNKNOWN, Lexicon
from normalizer.model import Proposal
from normalizer.tokens import Indices, Tokens

# Annotated merges are too few to learn a confidence from.
CONFIDENCE = 0.9
# Letters that are words in texting, so that "r u a" is no spelled-out word.
TEXTING_LETTERS = frozenset("abcdiknoruy")
# Initials and grades spell rare short words by chance: A B E D.
MIN_FREQUENCY, MIN_SHORT_FREQUENCY = 25, 38
# Below this id there is only punctuation, and words such as "the" and "to".
FUNCTION_WORDS = 50

_LETTER, _BEGINS, _ENDS = 1, 2, 3
_PATTERN = re.compile(b"\1\1\1+|\2\3")


class Merger:
    def __init__(self, lexicon: Lexicon, pairs: Mapping[str, str]) -> None:
        self._lexicon, self._pairs = lexicon, pairs
        self._roles = np.zeros(len(lexicon), np.uint8)  # (words)
        halves = (zip(pair.split(), (_BEGINS, _ENDS), strict=True) for pair in pairs)
        roles = dict(chain(*halves)) | dict.fromkeys(string.ascii_lowercase, _LETTER)
        self._roles[lexicon.ids_of(roles)] = list(roles.values())
        self._roles[UNKNOWN] = 0

    def find(self, tokens: Tokens, ids: Indices) -> list[Proposal]:
        """Letters that spell out no known word are proposed as they stand, with no confidence."""
        if not (merges := list(self._in_any_language(tokens, ids))):
            return merges
        leans, boundaries = self._lexicon.english.take(ids), tokens.boundaries()
        for first, last, _, _ in merges:
            leans[first : last + 1] = 0  # single letters look foreign
        in_english = is_english(np.add.reduceat(leans, boundaries, dtype=np.int32))  # (posts)
        return [merge for merge in merges if in_english[boundaries.searchsorted(merge[0]) - 1]]

    def _in_any_language(self, tokens: Tokens, ids: Indices) -> Iterator[Proposal]:
        for match in _PATTERN.finditer(self._roles.take(ids).tobytes()):
            first = match.start()
            # A wider gap parts two spelled-out words.
            for run in re.split("  +", tokens.folded[tokens.starts[first] : tokens.ends[match.end() - 1]]):
                # Before a word of content, the second half may belong to that: my self esteem.
                if run in self._pairs and UNKNOWN < ids[first + 2] < FUNCTION_WORDS:
                    yield first, first + 1, self._pairs[run], CONFIDENCE
                elif match[0][0] == _LETTER:
                    yield from self._spelled_out(run[::2], first)
                first += run.count(" ") + 1

    def _spelled_out(self, letters: str, first: int) -> Iterator[Proposal]:
        is_texting = TEXTING_LETTERS.issuperset(letters) and letters not in string.ascii_lowercase
        # A one-letter word may stand at either end: i l o v e u.
        for start, end in (
            (0, len(letters)),
            (1, len(letters)),
            (0, len(letters) - 1),
            (1, len(letters) - 1),
        ):
            word, rest = letters[start:end], letters[:start] + letters[end:]
            shortest = 4 if is_texting or rest else 3
            if len(word) >= shortest and not rest.strip("aiu") and self._is_common(word):
                yield first + start, first + end - 1, word, CONFIDENCE
                return
        if len(letters) > 2 and not is_texting:
            yield first, first + len(letters) - 1, letters, 0.0

    def _is_common(self, word: str) -> bool:
        facts = self._lexicon.facts_of(word)
        return bool(facts[ENTRY] & AS_WORD) and facts[FREQUENCY] >= (
            MIN_FREQUENCY if len(word) > 4 else MIN_SHORT_FREQUENCY
        )
