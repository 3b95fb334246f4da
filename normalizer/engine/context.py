"""The context model: a network that has learned from plain text what fits between the words around a gap."""

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.engine.ranker import Floats, row_products
from normalizer.engine.shortlists import Shortlists
from normalizer.text.tokens import Cases, Indices

SIDE = 4
OFFSETS = np.array([*range(-SIDE, 0), *range(1, SIDE + 1)])
# Kinds of token whose fit is asked at every site. They have the last rows of the model.
KINDS = ("name", "initials", "number", "letter")
FEATURES = ("text_fit", "text_gain", "word_fit", *(f"{kind}_fit" for kind in KINDS))


def windows(sites: Indices, starts: Indices, ends: Indices) -> Indices:
    """(sites, 2 * SIDE) the tokens around each site. Its post's boundaries fill what lies beyond them."""
    return np.minimum(np.maximum(sites[:, None] + OFFSETS, starts[:, None]), ends[:, None])


class ContextModel:
    """A fit is the log of how much likelier a word is in this gap than anywhere.

    Each common word has a row of its own. The others share rows by their ending and their usual case.
    """

    def __init__(self, arrays: Arrays, shortlists: Shortlists) -> None:
        self._rows: NDArray[np.uint16] = arrays["rows"]  # (words)
        # A rare neighbour is taken for what it likely means.
        is_common = self._rows == np.arange(len(self._rows))
        self._neighbour_rows = np.where(is_common, self._rows, self._rows.take(shortlists.meanings[:, 0]))
        self._inputs, self._cases = arrays["inputs"], arrays["cases"]  # (rows, width), (cases, width)
        self._hidden_weights, self._hidden_biases = arrays["hidden_weights"], arrays["hidden_biases"]
        self._gap_weights, self._gap_biases = arrays["gap_weights"], arrays["gap_biases"]
        self._outputs = arrays["outputs"]  # (rows, gap width)
        self.gap_width: int = self._outputs.shape[1]
        self._kinds = self._outputs[-len(KINDS) :].T.astype(np.float32)

    def gaps(self, ids: Indices, cases: Cases, window: Indices) -> Floats:
        """(sites, gap width) what each site's surroundings ask for."""
        words = self._inputs.take(self._neighbour_rows.take(ids.take(window)), 0)
        seen = self._cases.take(cases.take(window), 0)
        seen += words
        hidden = row_products(seen.reshape(len(window), -1), self._hidden_weights)
        hidden += self._hidden_biases
        gaps = row_products(np.maximum(hidden, np.float32(0), out=hidden), self._gap_weights)
        gaps += self._gap_biases
        return gaps

    def features(
        self, gaps: Floats, words: Indices, owners: Indices, texts: NDArray[np.int32]
    ) -> list[Floats]:
        """The FEATURES of each row, in pieces. `texts` has the ids of each one's first and last word."""
        own = np.column_stack([self._fits(gaps, words), row_products(gaps, self._kinds)]).take(owners, 0)
        # The model knows no phrases.
        text_fits = self._fits(gaps.take(owners, 0), texts[:, 0]) * (texts[:, 0] == texts[:, 1])
        return [text_fits[:, None], text_fits[:, None] - own[:, :1], own]

    def _fits(self, gaps: Floats, words: NDArray[np.signedinteger]) -> Floats:
        fits: Floats = np.vecdot(gaps, self._outputs.take(self._rows.take(words), 0).astype(np.float32))
        return fits
