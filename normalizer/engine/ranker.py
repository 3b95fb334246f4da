"""The perceptron that scores each candidate against leaving the word."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.errors import BundleError
from normalizer.text.tokens import Indices

type Floats = NDArray[np.float32]

# Keeps exp() finite.
_MAX_SCORE = np.float32(30)


def chances(scores: Floats, firsts: Indices, owners: Indices) -> Floats:
    """A softmax over each site's candidates and the word itself, whose score is zero."""
    odds = np.exp(np.minimum(scores, _MAX_SCORE))
    odds /= (np.add.reduceat(odds, firsts) + np.float32(1)).take(owners)
    return odds


def row_products(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights`, a row at a time.

    The rounding of a whole-matrix product depends on the number of rows, and so would a post's result on
    its batch. BLAS would also start threads that spin.
    """
    products: Floats = np.vecmat(rows, weights)
    return products


class Ranker:
    def __init__(self, arrays: Arrays, features: Sequence[str]) -> None:
        if (trained := arrays["features"].tolist()) != list(features):
            odd = next(pair for pair in zip_longest(trained, features) if pair[0] != pair[1])
            raise BundleError(
                f"The bundle's ranker takes the feature {odd[0]} where this release computes {odd[1]}. "
                "Train it again, or use the release that trained it."
            )
        self._layers = [(arrays[f"weights{n}"], arrays[f"biases{n}"]) for n in range(len(arrays) // 2)]

    def scores(self, features: Floats) -> Floats:
        values = features
        for depth, (weights, biases) in enumerate(self._layers):
            values = row_products(np.maximum(values, np.float32(0), out=values) if depth else values, weights)
            values += biases
        return values.ravel()
