"""Makes the exercises of the context model from plain text: a word is hidden, and has to be told."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from normalizer.engine.context import KINDS, windows
from normalizer.engine.lexicon import CAPITALIZED, EDGE, NUMBER, SHOUTED, STAND_INS, Lexicon
from normalizer.text.tokens import TITLE, UPPER, Cases, Indices, Tokens
from normalizer.training.collocations import marked_by_case
from normalizer.training.mining import Clusters

OWN_ROWS = 24_000
ENDINGS = 150
# How deep in the tree of word clusters a word's wider family is taken.
FAMILY_DEPTH = 7


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """In training, a row's vector is a sum of parts, so that a rare word learns from those like it."""

    rows: NDArray[np.uint16]  # (words)
    shared_rows: Indices  # (rows) the row that each would have if it were rare
    input_parts: Indices  # (rows, 4)
    output_parts: Indices  # (rows, 4)


def build_vocabulary(lexicon: Lexicon, clusters: Clusters, ambiguous: Container[str]) -> Vocabulary:
    words, own = lexicon.words, min(OWN_ROWS, len(lexicon))
    endings = dict(Counter(word[-2:] for word in words[own // 4 : 4 * own]).most_common(ENDINGS))

    def shape(word: str, capitalized: int, shouted: int) -> str:
        if word in STAND_INS or not word[0].isalpha():
            return f"start {word if word in STAND_INS else '0' if word[0].isdigit() else word[0]}"
        if shouted > 40 or len(word) == 1:
            return f"initials {len(word) == 1}"
        return f"{capitalized > 50} {word[-2:] if word[-2:] in endings else ''}"

    names, shapes = np.unique(
        list(map(shape, words, *lexicon.facts[:, [CAPITALIZED, SHOUTED]].T.tolist(), strict=True)),
        return_inverse=True,
    )
    shared_rows = np.concatenate([own + shapes[:own], own + np.arange(len(names) + len(KINDS))])

    def parts(apart: Container[str]) -> Indices:
        paths = [clusters[word][0] if word in clusters and word not in apart else "" for word in words[:own]]
        paths += [""] * (len(shared_rows) - own)
        named = [
            (f"row {row}", f"shape {shared}", f"cluster {path or -row}", f"family {path[:FAMILY_DEPTH]}")
            for row, (shared, path) in enumerate(zip(shared_rows.tolist(), paths, strict=True))
        ]
        return np.unique(named, return_inverse=True)[1]

    rows = np.concatenate([np.arange(own), own + shapes[own:]]).astype(np.uint16)
    # The clusters know an ambiguous word by what it stands for in tweets, and not by its own sense.
    return Vocabulary(rows, shared_rows, parts(()), parts(ambiguous))


@dataclass(frozen=True, slots=True)
class Exercises:
    rows: Indices  # (tokens)
    cases: Cases  # (tokens)
    boundaries: Indices  # (posts + 1)
    sites: Indices  # (exercises) the hidden token
    answers: Indices  # (exercises) a row

    def without(self, sites: list[int]) -> Exercises:
        kept = ~np.isin(self.sites, sites)
        return replace(self, sites=self.sites[kept], answers=self.answers[kept])

    def windows(self, chosen: Indices) -> Indices:
        sites = self.sites[chosen]
        posts = self.boundaries.searchsorted(sites)
        return windows(sites, self.boundaries[posts - 1], self.boundaries[posts])


def make_exercises(tokens: Tokens, lexicon: Lexicon, vocabulary: Vocabulary, meant: Indices) -> Exercises:
    """`meant` has the id of the word that each token stands for, or EDGE where that is not known."""
    ids, cases = lexicon.identify(tokens), tokens.cases()
    lengths, numbers = (
        tokens.ends - tokens.starts,
        lexicon.ids_of(lexicon.language.settings["training"]["numbers"]),
    )
    # A capital marks a name only inside a sentence, and "I" is none.
    is_marked = marked_by_case(tokens) & np.roll(ids >= len(STAND_INS), 1) & (lengths > 1) & (ids > 100)
    letters = set(lexicon.language.alphabet.letters) - lexicon.standard.keys()
    kinds = {
        "name": is_marked & (cases == TITLE) & (lexicon.capitalized[ids] > 30),
        "initials": marked_by_case(tokens)
        & (cases == UPPER)
        & (lengths <= 5)
        & (lexicon.facts[ids, SHOUTED] > 30),
        "number": np.isin(ids, [NUMBER, *numbers]),
        "letter": np.isin(meant, lexicon.ids_of(letters)),
    }
    meant = np.where(is_marked & (meant == EDGE), ids, meant)  # ID, Lil
    sites = [np.flatnonzero(meant != EDGE), *(np.flatnonzero(kinds[kind]) for kind in KINDS)]
    answers = [
        vocabulary.rows[meant[sites[0]]].astype(np.intp),
        *(
            np.full(len(each), row)
            for row, each in enumerate(sites[1:], len(vocabulary.shared_rows) - len(KINDS))
        ),
    ]
    rows = vocabulary.rows[ids].astype(np.intp)
    return Exercises(rows, cases, tokens.boundaries(), np.concatenate(sites), np.concatenate(answers))
