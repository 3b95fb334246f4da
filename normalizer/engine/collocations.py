"""Which words the corpora put side by side, and which such pairs they write as names."""

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.engine.ranker import Floats
from normalizer.engine.shortlists import Shortlists
from normalizer.text.tokens import Indices

# Past this id, no word is common enough to be counted apart.
COMMON = 60_000
# Added to both the seen and the expected count of a pair, so that rare words say little.
SMOOTHING = np.float32(0.7)

# Each pair, as places in (left, word, right, left's meaning, right's meaning, text's first, text's last).
_PAIRS = {
    "word_left": (0, 1),
    "word_right": (1, 2),
    "text_left": (3, 5),
    "text_right": (6, 4),
    "inner": (5, 6),
}
_FIRSTS, _SECONDS = np.array(list(_PAIRS.values())).T
_AROUND = np.array([-1, 0, 1])
FEATURES = (*(f"{pair}_affinity" for pair in _PAIRS), "word_left_named", "word_right_named")


def pair_keys(firsts: Indices, seconds: Indices) -> NDArray[np.uint32]:
    return (firsts * (COMMON + 1) + seconds).astype(np.uint32)


class Collocations:
    def __init__(self, arrays: Arrays, shortlists: Shortlists) -> None:
        self._keys = arrays["keys"]  # (pairs) sorted, and ending above any key
        self._counts = arrays["counts"]  # (pairs)
        self._named = arrays["named"]  # (pairs) the percentage with both words in capitals
        self._root_counts = arrays["root_counts"]  # (COMMON + 1) whose products are the expected counts
        self._meanings = shortlists.meanings

    def features(self, ids: Indices, sites: Indices, texts: NDArray[np.int32]) -> list[Floats]:
        """The FEATURES of each row, in pieces. An affinity is pointwise mutual information."""
        around = ids.take(sites[:, None] + _AROUND)
        meant = self._meanings[around[:, ::2], [1, 0]]
        words = np.minimum(np.concatenate([around, meant, texts], 1), COMMON)
        firsts, seconds = words.take(_FIRSTS, 1), words.take(_SECONDS, 1)
        keys = pair_keys(firsts, seconds)
        places = self._keys.searchsorted(keys)
        places[self._keys.take(places) != keys] = -1
        expected = self._root_counts.take(firsts) * self._root_counts.take(seconds)
        affinities = np.log((self._counts.take(places) + SMOOTHING) / (expected + SMOOTHING))
        return [affinities, self._named.take(places[:, :2])]
