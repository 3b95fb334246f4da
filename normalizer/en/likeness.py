"""Finds the standard words that a word resembles, by spelling or by sound."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

# Rarer words than these (as ten times the Zipf value) are seldom what a misspelling meant.
MIN_NEAR_FREQUENCY = 30
MIN_SOUND_FREQUENCY = 38
MAX_FOUND = 3

_SOUNDS = {"ph": "f", "ck": "k", "ght": "t", "wh": "w", "ng": "n", "x": "ks", "c": "k", "q": "k", "z": "s"}
_SOUNDS |= {"1": "n", "2": "t", "4": "fr", "8": "t"}
_SOUND = re.compile("|".join(_SOUNDS))
_SILENT = re.compile(r"(?<=.)[aeiouy'03]+|(.)(?=\1)")
# A word's shape is its first character times this, plus its length.
_LENGTHS = 64
# By character code. Characters may share a bit, and the padding of a short word has none.
_BITS = [1 << code % 32 if code else 0 for code in range(128)]


def skeleton(word: str) -> str:
    """A word's consonants as they sound, which friend shares with frnd, and later with l8r."""
    return _SILENT.sub("", _SOUND.sub(lambda match: _SOUNDS[match[0]], word))


def changes(word: str, text: str) -> Iterator[str]:
    """The character edits between two spellings, each with its place: "er>a$" for the end of neva."""
    for kind, start, end, text_start, text_end in Levenshtein.opcodes(word, text).as_list():
        if kind != "equal":
            written, meant = word[start:end], text[text_start:text_end]
            place = "^" if start == 0 else "$" if end == len(word) else ""
            beside = word[max(start - 1, 0) : start] + word[end : end + 1]
            doubled = "=" if len(written + meant) == 1 and written + meant in beside else ""
            yield f"{meant}>{written}{place}{doubled}"


class Likeness:
    def __init__(self, standard: Iterable[str], frequencies: NDArray[np.int8]) -> None:
        """Of two words that are as alike, the earlier in `standard` is preferred."""
        words = list(compress(standard, (frequencies >= MIN_NEAR_FREQUENCY).tobytes()))
        codes = np.array(words, "S").view(np.uint8).reshape(len(words), -1)  # (words, longest)
        shapes = codes[:, 0].astype(np.intp) * _LENGTHS + np.count_nonzero(codes, 1)
        order = shapes.argsort(kind="stable")
        self._by_shape = np.array(words, object)[order]
        self._letters = np.bitwise_or.reduce(np.array(_BITS, np.uint32)[codes[order]], 1)
        self._first_of_shape: list[int] = shapes[order].searchsorted(np.arange(128 * _LENGTHS)).tolist()

        words = list(compress(standard, (frequencies >= MIN_SOUND_FREQUENCY).tobytes()))
        by_skeleton: dict[str, list[str]] = defaultdict(list)
        for word, sounds in zip(words, skeleton("\n".join(words)).split("\n"), strict=True):
            by_skeleton[sounds].append(word)
        self._by_skeleton = {sounds: tuple(alike[:MAX_FOUND]) for sounds, alike in by_skeleton.items()}

    def near(self, word: str) -> list[str]:
        """Words of the same first letter and nearly the same length, one slip away or two if long."""
        if len(word) < 4 or word[0].isdigit() or word[-1].isdigit():
            return []
        slips, shape = 1 if len(word) < 8 else 2, ord(word[0]) * _LENGTHS + len(word)
        shaped = slice(self._first_of_shape[shape - 1], self._first_of_shape[shape + 2])
        # A slip takes away at most one letter and brings in at most one, which rules out nearly all.
        letters = sum({_BITS[code] for code in word.encode()})
        is_close = np.bitwise_count(self._letters[shaped] ^ letters) <= 2 * slips
        choices = self._by_shape[shaped][is_close].tolist()
        found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        # The nearest first; then those as long, longer and shorter.
        found.sort(key=lambda each: (each[1], (len(each[0]) - len(word)) % 3))
        return [text for text, _, _ in found[:MAX_FOUND]]

    def sounding_like(self, word: str) -> list[str]:
        return list(self._by_skeleton.get(skeleton(word), ())) if len(word) > 2 else []
