"""Describes the surroundings of a word to the ranker: its neighbours, its post, and what fits there."""

from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from normalizer.en.association import Association
from normalizer.en.lexicon import COMMA, EDGE, MENTION, STAND_INS, STOP, UNKNOWN, Lexicon
from normalizer.en.network import Floats
from normalizer.en.table import Rows, Shortlists
from normalizer.tokens import TITLE, UPPER, Indices, Tokens

# A post whose tokens sum to less "english" than this is in another language, and is left alone.
FOREIGN_BELOW = -55
# This many different words that no list has, if they are this share of a post, are codes or another language.
MIN_CROWD, CROWD_SHARE = 5, 0.4

# A capitalized word may be a name, so "plain_noisiness" leaves it out.
TRAITS = ("english", "noisiness", "plain_noisiness", "title", "upper", "word", "break", "mention")
_ENGLISH, _NOISINESS, _PLAIN_NOISINESS, _TITLE, _UPPER, _WORD, _BREAK, _MENTION = range(len(TRAITS))
_SUMMED = _WORD + 1

SITE_FEATURES = (
    *(f"{place}_{trait}" for place in ("left", "own", "right") for trait in TRAITS),
    *(f"post_{trait}" for trait in TRAITS[:_SUMMED]),
)
# The pairs whose fit is measured, as places in (left, right, next but one, word, text's first, text's last).
# The next but one tells "your late father" from "you're late and".
_PAIRS = {
    "text_left": (0, 4),
    "text_right": (5, 1),
    "text_beyond": (5, 2),
    "word_left": (0, 3),
    "word_right": (3, 1),
    "inner": (4, 5),
}
_FIRSTS, _SECONDS = np.array(list(_PAIRS.values())).T
FIT_FEATURES = tuple(f"{level}_fit_{pair}" for level in ("pair", "class") for pair in _PAIRS)

# Sums over three words of an ordinary post. Added to every post, they keep a very short one ordinary.
TYPICAL_NOISINESS = 30
_TYPICAL = np.array([30, TYPICAL_NOISINESS, TYPICAL_NOISINESS, 0.5, 0, 3], np.float32)
_AROUND = np.array([-1, 0, 1])
_FITTED, _NEAREST = np.array([-1, 1, 2, 0]), np.array([1, 0, 0])
# (cases, TRAITS) which of a word's traits hold for it in each case.
_CASE_FACTORS = np.ones((4, len(TRAITS)), np.int8)
_CASE_FACTORS[:, [_TITLE, _UPPER]] = np.arange(4)[:, None] == [TITLE, UPPER]
_CASE_FACTORS[TITLE, _PLAIN_NOISINESS] = 0


class Survey(NamedTuple):
    traits: NDArray[np.int8]  # (tokens, TRAITS)
    sums: NDArray[np.int32]  # (posts, _SUMMED) of the traits of each
    ends: Indices  # (posts) the boundary token after each

    def in_english(self, places: Indices) -> NDArray[np.bool_]:
        return is_english(self.sums[:, _ENGLISH]).take(self.ends.searchsorted(places))

    def without_crowds(self, unlisted: dict[int, str]) -> dict[int, str]:
        """Of these words, by token, those whose posts do not have so many that they are hardly English."""
        posts = self.ends.searchsorted(list(unlisted)).tolist()
        crowds = Counter(post for post, _ in set(zip(posts, unlisted.values(), strict=True)))
        crowded = {
            post
            for post, crowd in crowds.items()
            if crowd >= MIN_CROWD and crowd >= CROWD_SHARE * self.sums.item(post, _WORD)
        }
        return dict(compress(unlisted.items(), (post not in crowded for post in posts)))

    def of_sites(self, sites: Indices) -> list[NDArray[np.generic]]:
        """The SITE_FEATURES, in pieces."""
        around = self.traits.take(sites[:, None] + _AROUND, 0)  # (sites, 3, TRAITS)
        others = self.sums.take(self.ends.searchsorted(sites), 0) - around[:, 1, :_SUMMED] + _TYPICAL
        words = others[:, _WORD:]
        return [around.reshape(len(sites), -1), others[:, :_WORD] / words, np.log(np.minimum(words, 30))]


def is_english(lean: NDArray[np.int32]) -> NDArray[np.bool_]:
    """By the sum of a post's "english"."""
    return lean >= FOREIGN_BELOW


class Context:
    def __init__(self, lexicon: Lexicon, association: Association, shortlists: Shortlists) -> None:
        self._association, self._meanings = association, shortlists.meanings.ravel()
        self._traits = np.zeros((len(lexicon), len(TRAITS)), np.int8)  # (words, TRAITS)
        self._traits[:, _ENGLISH] = lexicon.english
        self._traits[:, _NOISINESS] = self._traits[:, _PLAIN_NOISINESS] = shortlists.noisiness
        self._traits[:, _TITLE] = self._traits[:, _UPPER] = 1
        self._traits[len(STAND_INS) :, _WORD] = self._traits[UNKNOWN, _WORD] = 1
        self._traits[[EDGE, STOP, COMMA], _BREAK] = 2, 2, 1
        self._traits[MENTION, _MENTION] = 1

    def survey(self, tokens: Tokens, ids: Indices) -> Survey:
        traits, cases, boundaries = self._traits.take(ids, 0), tokens.cases(), tokens.boundaries()
        traits *= _CASE_FACTORS.take(cases, 0)
        return Survey(
            traits, np.add.reduceat(traits[:, :_SUMMED], boundaries, dtype=np.int32), boundaries[1:]
        )

    def of_rows(self, ids: Indices, sites: Indices, rows: Rows) -> list[Floats]:
        """The FIT_FEATURES, in pieces. `sites` has the site of each row."""
        around = ids.take(sites[:, None] + _FITTED, mode="clip")  # (rows, 4)
        around[:, 2][around[:, 1] == EDGE] = EDGE  # never look into the next post
        # A noisy neighbour is taken for the nearest word of what it likely means.
        neighbours = self._meanings.take(2 * around[:, :3] + _NEAREST)
        words = np.concatenate([neighbours, around[:, 3:], rows.outer_words], 1)
        return self._association.fits(words.take(_FIRSTS, 1), words.take(_SECONDS, 1))
