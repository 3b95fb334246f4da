"""Finds the standard words that a word resembles, by spelling or by sound."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein

from normalizer.engine.lexicon import AS_WORD, FREQUENCY, Lexicon

# A word's shape is its first letter times this, plus its length.
_LENGTHS = 64
# A word's outline has a bit for each letter in it, another if that comes twice, and one for each step
# of its length. A slip changes at most two bits. Letters may share a bit, and padding has none.
_LETTERS = 26
_LETTER_BITS = [1 << code % _LETTERS if code else 0 for code in range(256)]
_LENGTH_BITS = [(1 << min(max(length - 3, 0), 12)) - 1 << 2 * _LETTERS for length in range(_LENGTHS)]


def changes(word: str, text: str) -> Iterator[str]:
    """The character edits between two spellings, each with its place: "er>a$" for the end of neva."""
    if len(word) == len(text) and OSA.distance(word, text) == 1 < Levenshtein.distance(word, text):
        yield "swap"
        return
    for kind, start, end, text_start, text_end in Levenshtein.opcodes(word, text).as_list():
        if kind != "equal":
            written, meant = word[start:end], text[text_start:text_end]
            place = "^" if start == 0 else "$" if end == len(word) else ""
            beside = word[max(start - 1, 0) : start] + word[end : end + 1]
            doubled = "=" if len(written + meant) == 1 and written + meant in beside else ""
            yield f"{meant}>{written}{place}{doubled}"


class Speller:
    """Of two words that are as alike, the commoner in posts is preferred."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._settings = settings = lexicon.language.settings["spelling"]
        self._encode, self._ids = lexicon.language.alphabet.encode, lexicon.standard
        self._sound = re.compile("|".join(settings["sounds"]) or "$^")
        self._silent = re.compile(rf"(?<=.)[{settings['silent']}]+|(.)(?=\1)")
        frequencies = lexicon.facts[lexicon.entries & AS_WORD > 0, FREQUENCY]

        def from_frequency(least: int) -> list[str]:
            return list(compress(self._ids, (frequencies >= least).tobytes()))

        words = from_frequency(settings["near_frequency"])
        codes = np.array(self._encode(" ".join(words)).split(), "S").view(np.uint8).reshape(len(words), -1)
        shapes = codes[:, 0].astype(np.intp) * _LENGTHS + np.count_nonzero(codes, 1)
        order = shapes.argsort(kind="stable")
        self._by_shape = np.array(words, object)[order]
        once = twice = np.zeros(len(words), np.uint64)
        for bits in np.array(_LETTER_BITS, np.uint64).take(codes.T):
            once, twice = once | bits, twice | once & bits
        self._outlines = (once | twice << _LETTERS | np.array(_LENGTH_BITS, np.uint64)[shapes % _LENGTHS])[
            order
        ]
        self._first_of_shape: list[int] = shapes[order].searchsorted(np.arange(256 * _LENGTHS)).tolist()

        words = from_frequency(settings["sound_frequency"])
        self._by_rest = {word[1:]: word for word in reversed(words)}
        self._by_skeleton: dict[str, list[str]] = defaultdict(list)
        for word, sounds in zip(words, self.skeleton("\n".join(words)).split("\n"), strict=True):
            self._by_skeleton[sounds].append(word)

    def skeleton(self, word: str) -> str:
        """A word's consonants as they sound, which friend shares with frnd, and later with l8r."""
        sounds = self._settings["sounds"]
        return self._silent.sub("", self._sound.sub(lambda match: sounds.get(match[0], ""), word))

    def near(self, word: str, is_listed: bool = True) -> list[str]:
        """The nearest words: one slip away, or two if the word is long and its first letter is right."""
        if len(word) < 4 or word[0].isdigit() or word[-1].isdigit():
            return []
        codes = self._encode(word)
        slips, shape = (
            1
            if len(word) < self._settings["two_slips_from" if is_listed else "two_slips_unlisted_from"]
            else 2,
            codes[0] * _LENGTHS + len(word),
        )
        shaped = slice(self._first_of_shape[shape - slips], self._first_of_shape[shape + slips + 1])
        once = twice = 0
        for code in codes:
            once, twice = once | _LETTER_BITS[code], twice | once & _LETTER_BITS[code]
        outline = np.uint64(once | twice << _LETTERS | _LENGTH_BITS[len(word)])
        choices = self._by_shape[shaped][
            np.bitwise_count(self._outlines[shaped] ^ outline) <= 2 * slips
        ].tolist()
        ranked = [
            (distance, self._ids[text], text)
            for text in choices
            if (distance := OSA.distance(word, text)) <= slips
        ]
        ranked += [(1, self._ids[text], text) for text in self._with_another_start(word)]
        if not ranked:
            return []
        ranked.sort()
        # Behind a word that is one slip away, only the likeliest of the farther ones has a chance.
        most = min(self._settings["most_found"], 1 + sum(each[0] == ranked[0][0] for each in ranked))
        return [text for _, _, text in ranked[:most]]

    def _with_another_start(self, word: str) -> set[str]:
        texts = self._by_rest.get(word), self._by_rest.get(word[1:]), word[1:], word[1::-1] + word[2:]
        return {text for text in texts if text and text[0] != word[0] and self._by_rest.get(text[1:]) == text}

    def sounding_like(self, word: str) -> list[str]:
        alike = self._by_skeleton.get(self.skeleton(word), []) if len(word) > 2 else []
        return alike[: self._settings["most_found"] - 1]
