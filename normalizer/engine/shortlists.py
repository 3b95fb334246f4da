"""Candidates as arrays, a row for each."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.engine.lexicon import FACTS
from normalizer.languages import Language
from normalizer.text.tokens import Indices

MINED_ROUTES = ("kinship", "dominance", "teacher_pair")


def route_names(language: Language) -> tuple[str, ...]:
    """The ways to find a candidate. Each has a flag, a percentage, or ten times a logarithm."""
    return (
        *("pair_count", "pair_share", "label_count", "label_share"),
        *("slang_sure", "slang_maybe", "slang_second", "variant", "variant_other", "variant_unclear"),
        *(rule.__name__ for rule in language.rules),
        *("unstretched", "near", "sounds_like", "by_reading", *MINED_ROUTES),
    )


def word_features(language: Language) -> tuple[str, ...]:
    """All that is known of a candidate without its context."""
    return (
        *route_names(language),
        *(f"word_{fact}" for fact in FACTS),
        *("word_is_standard", "word_is_name", "length", "has_digit", "stretched", "ends_doubled", "derived"),
        *("is_slang", "rivals", "pair_seen", "pair_kept_share", "label_seen", "label_kept_share"),
        *(
            "text_frequency",
            "text_in_posts",
            "text_capitalized",
            "text_is_standard",
            "text_like_interjection",
        ),
        *("frequency_gain", "times_target", "words", "acronym", "homograph", "shortest_part"),
        *("distance", "similarity", "growth", "same_start", "same_end", "change_odds", "worst_change_odds"),
    )


class Described(NamedTuple):
    """The candidates of one word: the flat form of their `Rows`."""

    texts: list[str]
    outer_words: list[int]
    features: array[int]


def spans(firsts: NDArray[np.signedinteger], counts: Indices) -> Indices:
    """The ranges that start at `firsts` and are `counts` long, end to end."""
    shifts: Indices = (firsts - counts.cumsum() + counts).repeat(counts)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True, slots=True)
class Rows:
    texts: NDArray[np.object_]  # (rows)
    outer_words: NDArray[np.int32]  # (rows, 2) the ids of each text's first and last word
    features: NDArray[np.int8]  # (rows, word features)

    @classmethod
    def of(cls, words: Iterable[Described], width: int) -> Self:
        texts, outer_words, features = Described([], [], array("b"))
        for word in words:
            texts += word.texts
            outer_words += word.outer_words
            features += word.features
        return cls(
            np.array(texts, object),
            np.array(outer_words, np.int32).reshape(-1, 2),
            np.array(features, np.int8).reshape(-1, width),
        )

    def __getitem__(self, rows: Indices) -> Rows:
        return Rows(self.texts.take(rows), self.outer_words.take(rows, 0), self.features.take(rows, 0))

    def __add__(self, other: Rows) -> Rows:
        return Rows(
            np.concatenate([self.texts, other.texts]),
            np.concatenate([self.outer_words, other.outer_words]),
            np.concatenate([self.features, other.features]),
        )


class Shortlists:
    """For the lexicon's words, the candidates that have any chance, worked out in training."""

    def __init__(self, bundle: Bundle, words: int) -> None:
        arrays, texts = bundle.arrays("shortlists.npz"), np.array(bundle.lines("shortlists.txt"), object)
        # (rows) in order of word id, and likeliest first; a chance is in percent, context aside.
        owners, self.chances = arrays["owners"], arrays["chances"]
        self.rows = Rows(texts.take(arrays["texts"]), arrays["outer_words"], arrays["features"])
        leads = np.flatnonzero(np.diff(owners, prepend=-1))
        listed, likely = owners[leads], leads[self.chances[leads] > 50]

        self.firsts = np.zeros(words, np.int32)  # (words) the first row of each
        self.firsts[listed] = leads
        self.counts = np.zeros(words, np.int8)  # (words)
        self.counts[listed] = np.diff(leads, append=len(owners))
        self.noisiness = np.zeros(words, np.int8)  # (words) the chance of any candidate
        self.noisiness[listed] = np.add.reduceat(self.chances, leads)
        # (words, 2) the ids of the first and last word that each most likely stands for.
        self.meanings = np.arange(words, dtype=np.int32).repeat(2).reshape(-1, 2)
        self.meanings[owners[likely]] = self.rows.outer_words[likely]

    def of_word(self, word_id: int) -> dict[str, int]:
        """Each candidate's chance."""
        rows = slice(first := self.firsts.item(word_id), first + self.counts.item(word_id))
        return dict(zip(self.rows.texts[rows].tolist(), self.chances[rows].tolist(), strict=True))
