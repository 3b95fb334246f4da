"""Joins what was written apart: l o v e, my self."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from normalizer.engine.lexicon import AS_WORD, ENTRY, FREQUENCY, LAST_UNLISTED, UNKNOWN, Lexicon
from normalizer.engine.survey import Survey
from normalizer.model import Proposal

_LETTER, _BEGINS, _ENDS = 1, 2, 3
_PATTERN = re.compile(b"[\1\2](?:(?<=\1)\1\1+|(?<=\2)\3)")  # the leading set lets the engine skip ahead


class Merger:
    def __init__(self, lexicon: Lexicon, pairs: Mapping[str, str]) -> None:
        self._lexicon, self._pairs, self._letters = lexicon, pairs, lexicon.language.alphabet.letters
        self._settings = lexicon.language.settings["merges"]
        self._roles = np.zeros(len(lexicon), np.uint8)  # (words)
        halves = (zip(pair.split(), (_BEGINS, _ENDS), strict=True) for pair in pairs)
        roles = dict(chain(*halves)) | dict.fromkeys(self._letters, _LETTER)
        self._roles[lexicon.ids_of(roles)] = list(roles.values())
        self._roles[UNKNOWN] = 0

    def find(self, batch: Survey) -> Iterator[Proposal]:
        """Letters that spell out no known word are proposed as they stand, with no confidence."""
        tokens, ids = batch.tokens, batch.ids
        for match in _PATTERN.finditer(self._roles.take(ids).tobytes()):
            first = match.start()
            # A wider gap parts two spelled-out words.
            for run in re.split("  +", tokens.folded[tokens.starts[first] : tokens.ends[match.end() - 1]]):
                # Before a word of content, the second half may belong to that: my self esteem.
                if run in self._pairs and LAST_UNLISTED < ids[first + 2] < self._settings["function_words"]:
                    yield first, first + 1, self._pairs[run], self._settings["confidence"]
                elif match[0][0] == _LETTER:
                    yield from self._spelled_out(run[::2], first)
                first += run.count(" ") + 1

    def _spelled_out(self, letters: str, first: int) -> Iterator[Proposal]:
        is_texting = not letters.strip(self._settings["texting_letters"]) and letters not in self._letters
        # A one-letter word may stand at either end: i l o v e u.
        for start, end in (0, len(letters)), (1, len(letters)), (0, len(letters) - 1), (1, len(letters) - 1):
            word, rest = letters[start:end], letters[:start] + letters[end:]
            shortest = 4 if is_texting or rest else 3
            if (
                len(word) >= shortest
                and not rest.strip(self._settings["lone_letters"])
                and self._is_common(word)
            ):
                yield first + start, first + end - 1, word, self._settings["confidence"]
                return
        if len(letters) > 2 and not is_texting:
            yield first, first + len(letters) - 1, letters, 0.0

    def _is_common(self, word: str) -> bool:
        facts = self._lexicon.facts_of(word)
        least = self._settings["frequency" if len(word) > 4 else "short_frequency"]
        return bool(facts[ENTRY] & AS_WORD and facts[FREQUENCY] >= least)
