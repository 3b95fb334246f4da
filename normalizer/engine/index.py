"""Finds the id of every word of a batch at once, through a perfect hash that training has worked out.

A dict would need a string for each word of the text and of the lexicon, and wait on memory for each.
"""

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.text.tokens import Indices

type Hashes = NDArray[np.uint64]

# Only this many characters are hashed, so a listed word has to be shorter.
WIDTH = 24
BUCKET_BITS = 17

_PADDING, _WINDOW = bytes(WIDTH), np.dtype(f"V{WIDTH}")
# (WIDTH + 1, WIDTH / 4) for each length, the bytes that belong to the word.
_MASKS = (np.tri(WIDTH + 1, WIDTH, -1, np.uint8) * np.uint8(255)).view("<u4")
# Any odd numbers without a pattern would do, but a bundle's table is made for these.
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * n + 1, 2**64) for n in range(WIDTH // 4)], np.uint64)
_BUCKET_SHIFT, _HALF = np.array(64 - BUCKET_BITS, np.uint64), np.array(32, np.uint64)


def hash_spans(text: bytes, starts: Indices, ends: Indices) -> Hashes:
    windows = np.ndarray(len(text) + 1, _WINDOW, text + _PADDING, strides=(1,))[starts, None].view("<u4")
    windows &= _MASKS.take(ends - starts, 0, mode="clip")  # (spans, WIDTH / 4)
    hashes: Hashes = windows.dot(_MULTIPLIERS)
    return hashes


def hash_lines(lines: bytes) -> Hashes:
    """Each line ends with a line break."""
    ends = (np.frombuffer(lines, np.uint8) == ord("\n")).nonzero()[0]
    return hash_spans(lines, np.concatenate([[0], ends + 1])[:-1], ends)


def buckets_of(hashes: Hashes) -> Indices:
    return (hashes >> _BUCKET_SHIFT).view(np.intp)


def slots_of(hashes: Hashes, pilots: Hashes, size: Hashes) -> Indices:
    """The upper half of the product, scaled to `size`: quicker than a remainder."""
    return ((hashes * pilots >> _HALF) * size >> _HALF).view(np.intp)


class WordIndex:
    def __init__(self, arrays: Arrays, words: int) -> None:
        # (buckets) the factor that sends a bucket's words to free slots
        self._pilots = arrays["pilots"].astype(np.uint64)
        self._entries = arrays["entries"]  # (slots) a word's hash XOR its id
        # NumPy takes an array of no dimensions faster than a number.
        self._size, self._words = np.array(len(self._entries), np.uint64), np.array(words, np.uint64)

    def find(self, hashes: Hashes, otherwise: Indices) -> Indices:
        slots = slots_of(hashes, self._pilots.take(buckets_of(hashes)), self._size)
        # Any other hash than the slot's own leaves a number far above the ids, but for once in 10^13 words.
        found = self._entries.take(slots) ^ hashes
        return np.where(found < self._words, found.view(np.intp), otherwise)
