"""Counts which words follow which, and how often both have capitals."""

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.engine.collocations import COMMON, pair_keys
from normalizer.engine.lexicon import Lexicon
from normalizer.text.tokens import LOWER, Tokens

MIN_PAIR_COUNT = 2
# With a larger share of words in capitals, a capital is the author's habit and marks no name.
MAX_CAPITAL_SHARE = 0.6


def marked_by_case(tokens: Tokens) -> NDArray[np.bool_]:
    """(tokens) the words that have a capital although their post is mostly in lower case."""
    has_capital, boundaries = tokens.cases() != LOWER, tokens.boundaries()
    is_word = np.zeros(len(has_capital), np.intp)
    is_word[tokens.words()] = 1
    shares = np.add.reduceat(has_capital * is_word, boundaries) / np.maximum(
        np.add.reduceat(is_word, boundaries), 1
    )
    marked: NDArray[np.bool_] = has_capital & (shares <= MAX_CAPITAL_SHARE).repeat(
        np.diff(boundaries, append=len(is_word))
    )
    return marked


def count_collocations(tokens: Tokens, lexicon: Lexicon) -> Arrays:
    ids, is_marked = np.minimum(lexicon.identify(tokens), COMMON), marked_by_case(tokens)
    keys, pairs, counts = np.unique(pair_keys(ids[:-1], ids[1:]), return_inverse=True, return_counts=True)
    named = 100 * np.bincount(pairs, is_marked[:-1] & is_marked[1:]) / (counts + 0.5)
    kept = counts >= MIN_PAIR_COUNT
    # The last row is that of every pair that was not seen.
    return {
        "keys": np.append(keys[kept], ~np.uint32(0)),
        "counts": np.pad(np.minimum(counts[kept], np.iinfo(np.uint16).max), (0, 1)).astype(np.uint16),
        "named": np.pad(named[kept], (0, 1)).astype(np.int8),
        "root_counts": (np.bincount(ids, minlength=COMMON + 1) / np.sqrt(len(ids))).astype(np.float32),
    }
