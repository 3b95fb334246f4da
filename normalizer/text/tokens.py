"""Splits a batch of posts into words and punctuation, keeping offsets and never altering the text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from normalizer.text.alphabet import BOUNDARY, CAPITALS, SMALL_LETTERS, WORD_BYTES, Alphabet
from normalizer.text.spans import resolve

type Indices = NDArray[np.intp]
type Cases = NDArray[np.int8]

LOWER, TITLE, UPPER, MIXED = range(4)

# Longer words are never edited, which bounds the work that one word can cause.
MAX_WORD_LENGTH = 80
_PLAIN_WORD = re.compile(rf"(?:[^\W\d_]|'|\d(?!\d)){{1,{MAX_WORD_LENGTH}}}")

_GAP = f" {BOUNDARY} "
_SPACE, _WORD, _PUNCTUATION = range(3)
_KINDS = bytes(
    _SPACE if code == ord(" ") else _WORD if code in WORD_BYTES else _PUNCTUATION for code in range(256)
)
_WORDS_ONLY = bytes(code if code in WORD_BYTES else ord(" ") for code in range(256)).translate(
    bytes.maketrans(CAPITALS, SMALL_LETTERS)
)
_is_word: NDArray[np.bool_] = np.frombuffer(_KINDS, np.uint8) == _WORD
_is_boundary: NDArray[np.bool_] = np.arange(256) == ord(BOUNDARY)

# The case of a token, by its first two characters read as one little-endian number.
_is_capital = np.array([code in CAPITALS for code in range(256)])
_CASES = np.array([[LOWER, TITLE], [MIXED, UPPER]], np.int8)[
    _is_capital[:, None].astype(int), _is_capital.astype(int)
].ravel()


@dataclass(slots=True)
class Tokens:
    """Every token of a batch, in order, with a boundary token before and after each post.

    What only some posts need is worked out on each use, as every call of NumPy weighs on a small batch.
    """

    text: str  # the posts, joined
    resolved: bytes  # as long as `text`: folded, and with punctuation resolved
    lowered: bytes  # the same with words in lower case, and spaces for all else
    folded: str  # `lowered` in the language's own letters
    offsets: list[int]  # (posts + 1) where each post starts in `text`
    starts: Indices  # (tokens) in `text`
    ends: Indices  # (tokens)
    initials: NDArray[np.uint8]  # (tokens) the first character, folded

    def cases(self) -> Cases:
        """(tokens)"""
        pairs: NDArray[np.uint16] = np.ndarray(len(self.resolved) - 1, "<u2", self.resolved, strides=(1,))
        cases: Cases = _CASES.take(pairs[self.starts])
        return cases

    def words(self) -> Indices:
        """The tokens that are words, in the order of `folded.split()`."""
        return _is_word.take(self.initials).nonzero()[0]

    def boundaries(self) -> Indices:
        """(posts + 1)"""
        return _is_boundary.take(self.initials).nonzero()[0]

    def key(self, token: int) -> str:
        """A word in folded lower case; the first character of anything else."""
        return self.folded[self.starts.item(token) : self.ends.item(token)].strip() or chr(
            self.initials[token]
        )

    def original(self, token: int) -> str:
        return self.text[self.starts.item(token) : self.ends.item(token)]

    def posts(self) -> list[range]:
        """The tokens of each post."""
        edges = self.boundaries().tolist()
        return [range(edges[post] + 1, edges[post + 1]) for post in range(len(edges) - 1)]


def _joined(texts: Iterable[str]) -> str:
    return _GAP.join(["", *texts, ""])


def tokenize(texts: Sequence[str], alphabet: Alphabet) -> Tokens:
    text = _joined(texts)
    offsets = list(accumulate([len(post) + len(_GAP) for post in texts], initial=len(_GAP)))
    has_stray_boundary = text.count(BOUNDARY) > len(offsets)
    safe = _joined(post.replace(BOUNDARY, "\0") for post in texts) if has_stray_boundary else text
    resolved = resolve(alphabet.fold(safe))

    # A token is a run of one kind of character. The text begins and ends with a space.
    kinds = np.frombuffer((b" " + resolved).translate(_KINDS), np.uint8)
    before, own = kinds[:-1], kinds[1:]
    edges = (own != before).nonzero()[0]
    runs = own.take(edges).nonzero()[0]
    starts, ends = edges.take(runs), edges[1:].take(runs)
    initials = np.frombuffer(resolved, np.uint8).take(starts)
    lowered = resolved.translate(_WORDS_ONLY)
    return Tokens(text, resolved, lowered, alphabet.decode(lowered), offsets, starts, ends, initials)


def is_plain(key: str) -> bool:
    """Whether a word is of letters, apostrophes and lone digits (2, gr8), and so may be edited."""
    return _PLAIN_WORD.fullmatch(key) is not None
