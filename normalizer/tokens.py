"""Splits a batch of posts into words and punctuation, keeping offsets and never altering the text."""

import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from normalizer.alphabet import BOUNDARY, SYMBOL, WORD_CHARACTERS, fold

Indices = NDArray[np.intp]

LOWER, TITLE, UPPER, MIXED = range(4)

# Longer words are never edited, which bounds the work that one word can cause.
MAX_WORD_LENGTH = 80
_PLAIN_WORD = re.compile(rf"(?:[a-z']|\d(?!\d)){{1,{MAX_WORD_LENGTH}}}")

# Punctuation whose meaning depends on its place, matched on folded text. It is either overwritten with
# "_", which joins it to the words beside it so that none of them is edited, or with a symbol, which
# parts them. The leading set lets the engine skip ahead, and no branch backtracks over a run.
_IN_CONTEXT = re.compile(
    rb"""[.:;,!(&<'`{] (?! (?<=[.,!])[ .] ) (?:
        (?<=:) //[^\s"\x01]*+                                  # the rest of a URL
      | (?<=[^.]\.) (?=[\w~]) (?:[\w~-]++ (?::\d++)? [/?#][^\s"\x01]++)?  # U.S., 3.5, example.com/u?r
      | (?P<parts>
            (?<=') (?: (?<![\w~]') | (?![\w~]) )             # a quote, not an apostrophe
          | (?<=&) (?:lt;3++(?!\w) | (?:amp|lt|gt|quot|nbsp|\#\d++);)
          | (?<=<) /?3++(?!\w)
          | (?<=\D[:;]) ['^-]? (?:[DPOSXBCVLdposxbcv3]{1,9}(?![\w~]) | [*/\\|$@<>](?![\w~]) | (?<=-)(?=[()]))
        )
      | (?<=[:;]) (?: (?=[\w~]) | (?<=\b[BCDbcd].) )         # 3:30, :joy:, D:
      | (?<=\d,) (?=\d)                                      # 1,000
      | (?<=[a-z]!) (?=[a-z])                                # sh!t
      | (?<=\() \w\)                                         # (c), friend(s)
      | (?<=[\w~]`) `*+ (?: (?=[\w~]) | (?<=\d`) | (?<=\d``) )  # joiners inside a word; keycaps
      | (?<=\w\{) (?=[\s"]*+(?:\x01|http))                     # the last word of a post that was cut short
    )""",
    re.VERBOSE,
)

_GAP = f" {BOUNDARY} "
_SPACE, _WORD, _PUNCTUATION = range(3)
_KINDS = bytes(
    _SPACE if chr(code) == " " else _WORD if chr(code) in WORD_CHARACTERS else _PUNCTUATION
    for code in range(256)
)
_WORDS_ONLY = bytes(ord(chr(code).lower() if chr(code) in WORD_CHARACTERS else " ") for code in range(256))
_is_word: NDArray[np.bool_] = np.frombuffer(_KINDS, np.uint8) == _WORD
_is_boundary: NDArray[np.bool_] = np.arange(256) == ord(BOUNDARY)

# The case of a token, by its first two characters read as one little-endian number.
_is_capital = np.array([chr(code) in string.ascii_uppercase for code in range(256)])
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
    folded: str  # the same with words in lower case, and spaces for all else
    offsets: list[int]  # (posts + 1) where each post starts in `text`
    starts: Indices  # (tokens) in `text`
    ends: Indices  # (tokens)
    initials: NDArray[np.uint8]  # (tokens) the first character, folded

    def cases(self) -> NDArray[np.int8]:
        """(tokens)"""
        pairs: NDArray[np.uint16] = np.ndarray(len(self.resolved) - 1, "<u2", self.resolved, strides=(1,))
        cases: NDArray[np.int8] = _CASES.take(pairs[self.starts])
        return cases

    def words(self) -> Indices:
        """The tokens that are words, in the order of `folded.split()`."""
        return _is_word.take(self.initials).nonzero()[0]

    def boundaries(self) -> Indices:
        """(posts + 1)"""
        return _is_boundary.take(self.initials).nonzero()[0]

    def key(self, token: int) -> str:
        """A word in folded lower case; the first character of anything else."""
        return self.folded[self.starts[token] : self.ends[token]].strip() or chr(self.initials[token])

    def original(self, token: int) -> str:
        return self.text[self.starts[token] : self.ends[token]]

    def posts(self) -> list[range]:
        """The tokens of each post."""
        edges = self.boundaries().tolist()
        return [range(edges[post] + 1, edges[post + 1]) for post in range(len(edges) - 1)]


def _overwrite(match: re.Match[bytes]) -> bytes:
    return (SYMBOL.encode() if match.lastindex else b"_") * len(match[0])


def _joined(texts: Iterable[str]) -> str:
    return _GAP.join(["", *texts, ""])


def tokenize(texts: Sequence[str]) -> Tokens:
    text = _joined(texts)
    offsets = list(accumulate([len(post) + len(_GAP) for post in texts], initial=len(_GAP)))
    has_stray_boundary = text.count(BOUNDARY) > len(offsets)
    safe = _joined(post.replace(BOUNDARY, "\0") for post in texts) if has_stray_boundary else text
    resolved = _IN_CONTEXT.sub(_overwrite, fold(safe))

    # A token is a run of one kind of character. The text begins and ends with a space.
    kinds = np.frombuffer((b" " + resolved).translate(_KINDS), np.uint8)
    before, own = kinds[:-1], kinds[1:]
    edges = (own != before).nonzero()[0]
    runs = own.take(edges).nonzero()[0]
    starts, ends = edges.take(runs), edges[1:].take(runs)
    initials = np.frombuffer(resolved, np.uint8).take(starts)
    return Tokens(text, resolved, resolved.translate(_WORDS_ONLY).decode(), offsets, starts, ends, initials)


def is_plain(key: str) -> bool:
    """Whether a word is of letters, apostrophes and lone digits (2, gr8), and so may be edited."""
    return _PLAIN_WORD.fullmatch(key) is not None
