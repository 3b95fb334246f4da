"""Fits a perceptron that picks, at each site, one candidate or the word itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from normalizer.bundle import Arrays
from normalizer.engine.ranker import Floats, chances
from normalizer.engine.shortlists import spans
from normalizer.text.tokens import Indices
from normalizer.training.progress import progress

SITES_PER_STEP = 256
LEARNING_RATE = 4e-3
ADAPTING_RATE = 3e-4


@dataclass(frozen=True, slots=True)
class Choices:
    """Sites to learn from. The rows of a site are adjacent; if none is right, the word itself is."""

    features: Floats  # (rows, features)
    targets: Floats  # (rows) the chance that each is right
    counts: Indices  # (sites) how many rows each has
    weights: Floats  # (sites)

    @classmethod
    def none(cls, features: int) -> Choices:
        empty = np.zeros(0, np.float32)
        return cls(empty.reshape(0, features), empty, np.zeros(0, np.intp), empty)

    @classmethod
    def join(cls, parts: Sequence[Choices]) -> Choices:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__slots__))

    def layout(self) -> tuple[Indices, Indices]:
        """The first row of each site, and the site of each row."""
        return np.cumsum(self.counts) - self.counts, np.repeat(np.arange(len(self.counts)), self.counts)

    def select(self, sites: Indices) -> Choices:
        rows = spans(self.layout()[0][sites], self.counts[sites])
        return Choices(self.features[rows], self.targets[rows], self.counts[sites], self.weights[sites])

    def weighted(self, factor: float) -> Choices:
        return replace(self, weights=self.weights * np.float32(factor))

    def batches(self, size: int) -> list[Choices]:
        edges = np.arange(size, len(self.counts), size)
        row_edges = np.cumsum(self.counts)[edges - 1]
        parts = (np.split(self.features, row_edges), np.split(self.targets, row_edges))
        return list(
            map(Choices, *parts, np.split(self.counts, edges), np.split(self.weights, edges), strict=True)
        )


class Adam:
    """Updates `layers` in place, with weight decay on the matrices."""

    def __init__(self, layers: list[Floats], decay: float) -> None:
        self._layers, self._decay, self._steps = layers, decay, 0
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]

    def step(self, gradients: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        for layer, gradient, (momentum, variance) in zip(self._layers, gradients, self._moments, strict=True):
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            change = momentum / (1 - 0.9**self._steps) / (np.sqrt(variance / (1 - 0.99**self._steps)) + 1e-8)
            layer -= rate * (change + self._decay * layer * (layer.ndim > 1))


def _gradients(
    layers: list[Floats], batch: Choices, dropout: float, random: np.random.Generator
) -> list[Floats]:
    """Of the cross-entropy, for weights and biases in turn."""
    inputs = [batch.features]
    for weights, biases in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        values = np.maximum(inputs[-1] @ weights + biases, 0)
        inputs.append(values * (random.random(values.shape, np.float32) >= dropout) / np.float32(1 - dropout))
    firsts, owners = batch.layout()
    guesses = chances((inputs[-1] @ layers[-2] + layers[-1]).ravel(), firsts, owners)
    error = ((guesses - batch.targets) * batch.weights[owners])[:, None] / np.float32(SITES_PER_STEP)

    gradients: list[Floats] = []
    for values, weights in zip(inputs[::-1], layers[-2::-2], strict=True):
        gradients[:0] = [np.dot(values.T, error), error.sum(0)]
        error = (error @ weights.T) * (values > 0) / np.float32(1 - dropout)
    return gradients


def fit(
    choices: Choices,
    features: Sequence[str],
    widths: Sequence[int],
    epochs: int,
    dropout: float = 0.1,
    decay: float = 0.1,
    start: Arrays | None = None,
) -> Arrays:
    """The arrays of `Ranker`, by AdamW at a falling rate. One to `start` from is only nudged."""
    if start is not None and not len(choices.counts):
        return start
    random = np.random.default_rng(0)
    mean, spread = choices.features.mean(0), np.maximum(choices.features.std(0), np.float32(0.3))
    scaled = replace(choices, features=(choices.features - mean) / spread)

    layers: list[Floats] = []
    if start is None:
        top_rate = LEARNING_RATE
        for inputs, outputs in pairwise([len(mean), *widths, 1]):
            weights = random.normal(0, inputs**-0.5, (inputs, outputs))
            layers += [weights.astype(np.float32), np.zeros(outputs, np.float32)]
    else:
        top_rate, dropout, decay = ADAPTING_RATE, 0, 0
        layers += [layer.copy() for name, layer in start.items() if name != "features"]
        layers[1] += mean @ layers[0]
        layers[0] *= spread[:, None]

    adam = Adam(layers, decay)
    for epoch in progress(range(epochs), "network"):
        batches = scaled.select(random.permutation(len(scaled.counts))).batches(SITES_PER_STEP)
        for place, batch in enumerate(batches):
            rate = top_rate * (1 - (epoch + place / len(batches)) / epochs)
            adam.step(_gradients(layers, batch, dropout, random), rate)

    # Fold the scaling into the first layer, so that the network takes features as they come.
    layers[0] /= spread[:, None]
    layers[1] -= mean @ layers[0]
    named = {f"{('weights', 'biases')[place % 2]}{place // 2}": layer for place, layer in enumerate(layers)}
    return {**named, "features": np.array(features)}
