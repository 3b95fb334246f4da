"""The CRF detector, compiled to tables and decoded across a batch in NumPy."""

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.engine.lexicon import AS_WORD, EDGE, Lexicon
from normalizer.engine.ranker import Floats
from normalizer.engine.shortlists import Shortlists
from normalizer.text.tokens import Cases, Indices

# The words below this id have weights of their own, as the token and as its neighbours.
NAMED_WORDS = 5000
# A label's pull on another fades so fast along the chain that tokens further off than this change no
# probability by 0.002. A fixed reach makes the cost of a word independent of the length of its post.
REACH = 4
# The tokens to each side of a site, furthest first: (REACH, 2, 1).
_STEPS = np.array([[[-distance], [distance]] for distance in range(REACH, 0, -1)])

_NOISINESS_BANDS = (1, 3, 8, 20, 50, 80, 95)
CASES = 4
KINDS = (len(_NOISINESS_BANDS) + 2) * 4
# The CRF's features: the word or the kind of the token at an offset, each with its case.
TEMPLATES = {f"{table}{offset:+}": (table, offset) for table in ("word", "kind") for offset in (-1, 0, 1)}


def word_kinds(lexicon: Lexicon, shortlists: Shortlists) -> NDArray[np.uint8]:
    """(words) by how likely each is noise, whether it is standard, and whether it is usually a name."""
    bands = (
        np.searchsorted(_NOISINESS_BANDS, np.arange(128), "right").astype(np.uint8).take(shortlists.noisiness)
    )
    bands += shortlists.counts > 0
    kinds: NDArray[np.uint8] = (
        4 * bands + 2 * (lexicon.entries & AS_WORD).view(np.uint8) + (lexicon.capitalized > 50)
    )
    return kinds


class Detector:
    """Every score is the log-odds of "noisy" against "clean"."""

    def __init__(self, arrays: Arrays, kinds: NDArray[np.uint8]) -> None:
        # A row for each named word and then for each kind, in each case.
        named = np.arange(len(kinds)) < NAMED_WORDS
        self._rows = (
            CASES * np.where(named, np.arange(len(kinds)), NAMED_WORDS + kinds.astype(np.intp))
        ).astype(np.uint16)
        row_kinds = np.concatenate([np.resize(kinds, NAMED_WORDS), np.arange(KINDS)])
        row_words = np.minimum(np.arange(len(row_kinds)), NAMED_WORDS)
        # (3, rows) what a token adds to the one after it, to itself, and to the one before it.
        self._added = [
            (arrays[f"word{offset:+}"][row_words] + arrays[f"kind{offset:+}"][row_kinds]).ravel()
            for offset in (-1, 0, 1)
        ]
        # Transition weights for a message that travels forward, and one that travels back.
        forward = arrays["transitions"]  # (from, to), with 0 for clean
        weights = np.stack([forward, forward.T], axis=-1)[..., None]
        self._from_clean, self._from_noisy = weights  # (to, 2, 1) each

    def scores(self, ids: Indices, cases: Cases, sites: Indices) -> Floats:
        """The marginal log-odds at `sites`, which are places in `ids`."""
        rows, (to_next, own, to_previous) = np.add(self._rows.take(ids), cases, dtype=np.intp), self._added
        local = own.take(rows)  # (tokens)
        local[1:] += to_next.take(rows[:-1])
        local[:-1] += to_previous.take(rows[1:])

        window = sites + _STEPS  # (REACH, 2, sites)
        beliefs, in_post = local.take(window, mode="clip"), ids.take(window, mode="clip") != EDGE
        message = np.float32(0)
        for step in range(REACH):
            joint = np.logaddexp(self._from_clean, self._from_noisy + (beliefs[step] + message))
            message = (joint[1] - joint[0]) * in_post[step]  # (2, sites)
        marginal: Floats = local.take(sites) + np.add.reduce(message)
        return marginal
