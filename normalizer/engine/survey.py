"""Describes a word's neighbours and its post: how native, how noisy, and how they use capitals."""

from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from normalizer.engine.context import OFFSETS
from normalizer.engine.lexicon import (
    AS_WORD,
    EDGE,
    LAST_UNLISTED,
    NUMBER,
    STAND_IN,
    STAND_INS,
    UNKNOWN,
    Lexicon,
)
from normalizer.engine.shortlists import Shortlists
from normalizer.text.tokens import TITLE, UPPER, Cases, Indices, Tokens

# A word in capitals may be a name, so "plain_noisiness" leaves it out. Those up to "word" are summed by post.
TRAITS = (
    *("native", "noisiness", "plain_noisiness", "title", "upper", "letter", "figure", "word"),
    *("break", "mention", "usually_capitalized", "before_number", "after_number", "protected", "unknown"),
)
_NATIVE, _NOISINESS, _PLAIN_NOISINESS, _TITLE, _UPPER, _LETTER, _FIGURE, _WORD, *_ = range(len(TRAITS))
_SUMMED = _WORD + 1

FEATURES = (
    *(f"{place}_{trait}" for place in ("left", "own", "right") for trait in TRAITS),
    *(f"post_{trait}" for trait in TRAITS[:_SUMMED]),
    # Names and variables come in company: Pigs N Whistle, x and y.
    *(f"{trait}_at_{offset}" for offset in OFFSETS for trait in TRAITS[_TITLE:_FIGURE]),
)

# Sums over three words of an ordinary post. Added to every post, they keep a very short one ordinary.
_TYPICAL = np.array([30, 15, 15, 0.5, 0, 0, 0, 3], np.float32)
_AROUND = np.array([-1, 0, 1])
# (cases, _SUMMED) which of a word's traits hold for it in each case.
_CASE_FACTORS = np.ones((4, _SUMMED), np.int8)
_CASE_FACTORS[:, [_TITLE, _UPPER]] = np.arange(4)[:, None] == [TITLE, UPPER]
_CASE_FACTORS[[TITLE, UPPER], _PLAIN_NOISINESS] = 0


class Survey(NamedTuple):
    """What is known of a batch before any word of it is looked at."""

    tokens: Tokens
    ids: Indices  # (tokens)
    cases: Cases  # (tokens)
    traits: NDArray[np.int8]  # (tokens, _SUMMED)
    boundaries: Indices  # (posts + 1) the token before each post
    sums: NDArray[np.signedinteger]  # (posts + 1, _SUMMED) of the traits of each

    def plain_noisiness(self, places: Indices) -> NDArray[np.int8]:
        """The percent chance of an edit, context aside; zero for a word with a capital."""
        return self.traits.take(places, 0)[:, _PLAIN_NOISINESS]

    def discount(self, first: int, last: int) -> None:
        """Leave these tokens out of the verdict on their post's language."""
        self.sums[self.posts_of(np.array(first)), _NATIVE] -= self.traits[first : last + 1, _NATIVE].sum()

    def posts_of(self, places: Indices) -> Indices:
        return self.boundaries.searchsorted(places) - 1


class Surveyor:
    def __init__(self, lexicon: Lexicon, shortlists: Shortlists) -> None:
        self._lexicon, self._settings = lexicon, lexicon.language.settings["engine"]
        self._summed = traits = np.zeros((len(lexicon), _SUMMED), np.int8)
        traits[:, _NATIVE] = lexicon.native
        traits[:, _NOISINESS] = traits[:, _PLAIN_NOISINESS] = shortlists.noisiness
        traits[:, _TITLE] = traits[:, _UPPER] = 1
        traits[len(STAND_INS) :, _WORD] = traits[: LAST_UNLISTED + 1, _WORD] = 1
        letters = np.array(list(filter(None, lexicon.ids_of([*lexicon.language.alphabet.letters, "=", "+"]))))
        traits[letters, _LETTER] = lexicon.entries[letters] & AS_WORD == 0
        traits[[NUMBER, STAND_IN["money"]], _FIGURE] = 1
        traits[NUMBER, _WORD] = 0

        self._others = others = np.zeros((len(lexicon), len(TRAITS) - _SUMMED), np.int8)
        others[[EDGE, *(STAND_IN[name] for name in ("stop", "question", "comma", "colon"))], 0] = (
            2,
            2,
            2,
            1,
            1,
        )
        others[STAND_IN["mention"], 1] = 1
        others[:, 2] = lexicon.capitalized
        others[STAND_IN["protected"], 5] = 1
        others[len(STAND_INS) :, 6] = lexicon.entries[len(STAND_INS) :] == 0
        others[UNKNOWN, 6] = 2
        for side, words in lexicon.language.rows("numbers.tsv"):
            others[list(filter(None, lexicon.ids_of(words.split()))), 3 + (side == "after")] = 1

    def survey(self, tokens: Tokens) -> Survey:
        ids, cases, boundaries = self._lexicon.identify(tokens), tokens.cases(), tokens.boundaries()
        traits = self._summed.take(ids, 0)
        traits *= _CASE_FACTORS.take(cases, 0)
        return Survey(
            tokens,
            ids,
            cases,
            traits,
            boundaries,
            np.add.reduceat(traits.astype(np.int32), boundaries, dtype=np.int32),
        )

    def in_language(self, survey: Survey, places: Indices) -> NDArray[np.bool_]:
        native: NDArray[np.bool_] = (
            survey.sums[survey.posts_of(places), _NATIVE] >= self._settings["foreign_below"]
        )
        return native

    def without_crowds(self, survey: Survey, unlisted: dict[int, str]) -> dict[int, str]:
        """Of these words, by token, those whose posts do not have so many that they are hardly language."""
        if len(unlisted) < self._settings["crowd"]:
            return unlisted
        posts = survey.posts_of(np.array(list(unlisted))).tolist()
        crowds = Counter(post for post, _ in set(zip(posts, unlisted.values(), strict=True)))
        least, share = self._settings["crowd"], self._settings["crowd_share"]
        crowded = {
            post for post, size in crowds.items() if size >= max(least, share * survey.sums.item(post, _WORD))
        }
        return dict(compress(unlisted.items(), (post not in crowded for post in posts)))

    def features(self, survey: Survey, sites: Indices, windows: Indices) -> list[NDArray[np.generic]]:
        """The FEATURES of each site, in pieces. `windows` has the tokens at the context model's OFFSETS."""
        places = sites[:, None] + _AROUND
        summed = survey.traits.take(places, 0)  # (sites, 3, _SUMMED)
        around = np.concatenate([summed, self._others.take(survey.ids.take(places), 0)], 2)
        rest = (survey.sums.take(survey.posts_of(sites), 0) - summed[:, 1]).astype(np.float32) + _TYPICAL
        words = rest[:, _WORD:]
        return [
            around.reshape(len(sites), -1),
            rest[:, :_WORD] / words,
            np.log(np.minimum(words, 30)),
            survey.traits.take(windows, 0)[..., _TITLE:_FIGURE].reshape(len(sites), -1),
        ]
