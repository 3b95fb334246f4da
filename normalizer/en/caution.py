"""Leaves names and real words alone where the ranker would not.

It learns from noisy tweets, whose annotators seldom met a well-written post: they expand the Lil of a
name, and every "cause".
"""

import functools
import re
from bisect import bisect_right
from math import exp
from typing import NamedTuple

import numpy as np

from normalizer import wordlists
from normalizer.en.context import TYPICAL_NOISINESS
from normalizer.en.network import Floats
from normalizer.en.sites import FEATURES
from normalizer.tokens import Indices, Tokens

# A post is quiet if its other words add up to less than this percent of a noisy word.
QUIET_BELOW = 30
# With a larger share of capitalized words, a capital is the author's habit and marks no name.
MAX_TITLE_SHARE = 0.62

# Ten times the log of a count of annotations. lol, omg and rt are past it.
FAMILIAR = 30

# A letter within this many characters of letters that are used as symbols is taken for one too.
SYMBOL_REACH = 40
# On folded text. "a" and "i" are words, and a third letter beside the two makes it texting: "r u and y".
_LETTERS_AS_SYMBOLS = re.compile(
    r"""[ ] (?<![ ]\w[ ]) (?P<first>[b-hj-z]) (?:
        [ ]?=[ ]? (?:-?\d|[b-hj-z]\b)                                              # x = 2
      | [ ] (?:and|or|[+*/^<>]) [ ] (?!(?P=first)) [b-hj-z] [ ] (?!\w[ ])          # u + v, vitamins d and b
    )""",
    re.VERBOSE,
)


class Row(NamedTuple):
    """Those of the ranker's features that the cautions read."""

    pair_count: float
    slang_sure: float
    apostrophe: float
    american: float
    word_capitalized: float
    word_is_standard: float
    length: float
    stretched: float
    seen: float
    acronym: float
    possessive: float
    left_title: float
    left_upper: float
    left_word: float
    left_break: float
    left_mention: float
    own_title: float
    own_upper: float
    right_title: float
    right_upper: float
    right_word: float
    right_break: float
    post_plain_noisiness: float
    post_title: float
    post_upper: float
    post_word: float
    pair_fit_text_left: float
    pair_fit_text_right: float
    pair_fit_word_right: float
    class_fit_text_left: float
    class_fit_text_right: float
    class_fit_word_right: float


_COLUMNS = np.array([FEATURES.index(name) for name in Row._fields])


def _is_quiet(row: Row) -> bool:
    return row.post_plain_noisiness * exp(row.post_word) - TYPICAL_NOISINESS < QUIET_BELOW


def _is_name(row: Row) -> bool:
    """Capitalized where a sentence does not ask for it, or before another such word."""
    if row.length == 1:  # Guns N Roses
        is_initial = row.own_title and row.left_word and row.right_title
        return bool(is_initial) and row.post_title < MAX_TITLE_SHARE and _is_quiet(row)
    # However like slang it is, if posts pair it with the next word, and grammar does not explain that.
    is_known_pair = row.pair_fit_word_right > max(row.class_fit_word_right, 0) + 1
    begins_name = row.right_title and is_known_pair and row.pair_fit_text_right <= 0 and not row.acronym
    if row.own_title and begins_name and row.post_title < MAX_TITLE_SHARE:
        return True  # Lil Wayne
    if row.slang_sure or not (row.own_title and (row.left_word or row.right_title)):
        return False
    in_a_pair = row.left_title or row.right_title
    looks_like_one = row.word_capitalized > 25 or (in_a_pair and not row.seen)
    return row.post_title < MAX_TITLE_SHARE and bool(looks_like_one or _is_quiet(row))


def _is_initialism(row: Row) -> bool:
    """A few capitals inside a quiet sentence, or before a name: an RN, 44 BC, JK Rowling."""
    is_short = row.own_upper and row.length <= (3 if row.acronym else 2)
    if not is_short or row.pair_count >= FAMILIAR:
        return False
    shouts = row.left_upper or row.right_upper or row.post_upper > 0.3
    opens = (row.left_break == 2 or row.left_mention) and not row.right_title
    closes = row.right_break == 2 and row.left_word and row.class_fit_text_left > 0
    return not (shouts or opens or closes) and _is_quiet(row)


def _is_meant_as_written(row: Row) -> bool:
    """A real word, letter or digit in a quiet post, whose replacement would not suit the words beside it."""
    is_letter = row.length == 1
    if row.american or row.slang_sure or not (is_letter or row.word_is_standard):
        return False
    jars_left = row.left_word and row.pair_fit_text_left <= 0 and row.class_fit_text_left < -0.3
    suits_right = row.pair_fit_text_right > 0 or row.class_fit_text_right > 0.2
    jars_right = (is_letter or row.right_word) and not suits_right
    return bool(jars_left or jars_right) and _is_quiet(row)


def _is_unmistakable(row: Row) -> bool:
    return bool(row.stretched or (row.apostrophe and not row.possessive))


def _is_held_back(row: Row) -> bool:
    return not _is_unmistakable(row) and (_is_name(row) or _is_initialism(row) or _is_meant_as_written(row))


def allowed(features: Floats, rows: Indices) -> list[int]:
    """Those of the chosen `rows` that no caution holds back."""
    described = map(Row._make, features.take(rows, 0).take(_COLUMNS, 1).tolist())
    return [row for row, each in zip(rows.tolist(), described, strict=True) if not _is_held_back(each)]


@functools.cache
def _beside_numbers(side: str) -> frozenset[str]:
    return frozenset(
        word for at, words in wordlists.rows("numbers.tsv") if at == side for word in words.split()
    )


def is_literal(tokens: Tokens, token: int) -> bool:
    """Whether a token is one character, meant as that: room 4, 2 more days, the letter "u", •u•, u + v."""
    if tokens.ends.item(token) - (start := tokens.starts.item(token)) > 1:
        return False
    before, character, after = tuple(tokens.text[start - 1 : start + 2])
    if character.isdigit():
        left, right = tokens.key(token - 1), tokens.key(token + 1)
        return left in _beside_numbers("before") or right in _beside_numbers("after")
    if before == after and not before.isspace() and before not in ".," and character != "n":
        return True
    offsets = tokens.offsets
    post = bisect_right(offsets, start) - 1
    nearby = max(offsets[post] - 1, start - SYMBOL_REACH), min(offsets[post + 1] - 1, start + SYMBOL_REACH)
    return bool(_LETTERS_AS_SYMBOLS.search(tokens.folded, *nearby))
