"""Trains the context model, by noise-contrastive estimation: the hidden word against random ones."""

import numpy as np

from normalizer.bundle import Arrays
from normalizer.engine.context import OFFSETS
from normalizer.engine.ranker import Floats
from normalizer.text.tokens import Indices
from normalizer.training.cloze import Exercises, Vocabulary
from normalizer.training.network import Adam
from normalizer.training.progress import progress

WIDTH, HIDDEN, GAP_WIDTH = 48, 256, 64
BATCH, RIVALS = 1024, 512
# In an epoch, a word is the answer about this often at the most.
MOST_PER_ANSWER = 25_000
DENSE_RATE, SPARSE_RATE = 3e-3, 0.08
# The share of neighbours that are shown as if they were rare.
WORD_DROPOUT = 0.08


def _sums(keys: Indices, values: Floats) -> tuple[Indices, Floats]:
    """The distinct keys, and the sum of the values of each."""
    distinct, places = np.unique(keys, return_inverse=True)
    sums, width = np.zeros((len(distinct), values.shape[1]), np.float32), values.shape[1]
    # NumPy is quick at this only in one dimension.
    np.add.at(sums.ravel(), (places[:, None] * width + np.arange(width)).ravel(), values.ravel())
    return distinct, sums


class Embedding:
    """Each row is a sum of parts, which learn by AdaGrad."""

    def __init__(self, parts: Indices, width: int, random: np.random.Generator) -> None:
        self._parts = parts
        self._vectors = random.normal(0, 0.03, (parts.max() + 1, width)).astype(np.float32)
        self._squares = np.full(len(self._vectors), 0.05, np.float32)

    def __getitem__(self, rows: Indices) -> Floats:
        distinct, places = np.unique(rows, return_inverse=True)
        vectors: Floats = self._vectors.take(self._parts[distinct].T, 0).sum(0).take(places, 0)
        return vectors

    def step(self, rows: Indices, gradients: Floats, rate: float) -> None:
        rows, gradients = _sums(rows, gradients)
        parts, gradients = _sums(self._parts[rows].ravel(), gradients.repeat(self._parts.shape[1], 0))
        self._squares[parts] += np.square(gradients).mean(1)
        self._vectors[parts] -= gradients * (rate / np.sqrt(self._squares[parts]))[:, None]


class ContextTrainer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._random = vocabulary, np.random.default_rng(0)
        self._inputs = Embedding(vocabulary.input_parts, WIDTH, self._random)
        self._outputs = Embedding(vocabulary.output_parts, GAP_WIDTH, self._random)
        shapes = (4, WIDTH), (len(OFFSETS) * WIDTH, HIDDEN), (HIDDEN,), (HIDDEN, GAP_WIDTH), (GAP_WIDTH,)
        self._layers = [self._random.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]
        self._adam = Adam(self._layers, decay=0.05)

    def train(self, exercises: Exercises, epochs: int) -> None:
        """May be called again, to go on with better answers."""
        counts = np.bincount(exercises.answers, minlength=len(self._vocabulary.shared_rows)) + 0.1
        kept = np.minimum(counts, MOST_PER_ANSWER)
        rivalry = kept**0.75 / np.sum(kept**0.75)
        # With this added, a score learns how much the context raises a word's chance.
        offsets = np.log(kept / kept.sum() / (RIVALS * rivalry)).astype(np.float32)
        for epoch in range(epochs):
            chosen = np.flatnonzero(
                self._random.random(len(exercises.answers)) < (kept / counts)[exercises.answers]
            )
            batches = np.array_split(self._random.permutation(chosen), len(chosen) // BATCH + 1)
            rivals = self._random.choice(len(rivalry), (len(batches), RIVALS), p=rivalry)
            for place, batch in enumerate(progress(batches, f"context, epoch {epoch + 1} of {epochs}")):
                self._step(
                    exercises, batch, rivals[place], offsets, 1 - (epoch + place / len(batches)) / epochs
                )

    def _step(
        self, exercises: Exercises, batch: Indices, rivals: Indices, offsets: Floats, pace: float
    ) -> None:
        by_case, hidden_weights, hidden_biases, gap_weights, gap_biases = self._layers
        window, answers = exercises.windows(batch).ravel(), exercises.answers[batch]
        rows, cases = exercises.rows[window], np.eye(4, dtype=np.float32).take(exercises.cases[window], 0)
        rows = np.where(
            self._random.random(len(rows)) < WORD_DROPOUT, self._vocabulary.shared_rows[rows], rows
        )

        seen = (self._inputs[rows] + cases @ by_case).reshape(len(batch), -1)
        hidden = np.maximum(seen @ hidden_weights + hidden_biases, 0)
        gaps = hidden @ gap_weights + gap_biases
        right, wrong = self._outputs[answers], self._outputs[rivals]
        right_errors = (_sigmoid(np.vecdot(gaps, right) + offsets[answers]) - 1)[:, None]
        wrong_errors = _sigmoid(gaps @ wrong.T + offsets[rivals])

        gap_errors = right_errors * right + wrong_errors @ wrong
        hidden_errors = (gap_errors @ gap_weights.T) * (hidden > 0)
        seen_errors = (hidden_errors @ hidden_weights.T).reshape(-1, WIDTH)
        output_errors = np.concatenate([right_errors * gaps, wrong_errors.T @ gaps])
        self._outputs.step(np.concatenate([answers, rivals]), output_errors, SPARSE_RATE * pace**0.5)
        self._inputs.step(rows, seen_errors, SPARSE_RATE * pace**0.5)
        gradients = (
            cases.T @ seen_errors,
            seen.T @ hidden_errors,
            hidden_errors.sum(0),
            hidden.T @ gap_errors,
            gap_errors.sum(0),
        )
        self._adam.step(gradients, DENSE_RATE * pace)

    def arrays(self) -> Arrays:
        """Those of `ContextModel`. Vectors become bytes, and their scales go into the layers beside them."""
        by_case, hidden_weights, hidden_biases, gap_weights, gap_biases = self._layers
        every_row = np.arange(len(self._vocabulary.shared_rows))
        inputs, outputs = self._inputs[every_row], self._outputs[every_row]
        input_scale, output_scale = np.abs(inputs).max() / 127, np.abs(outputs).max() / 127
        return {
            "rows": self._vocabulary.rows,
            "inputs": np.round(inputs / input_scale).astype(np.int8),
            "cases": by_case / input_scale,
            "hidden_weights": hidden_weights * input_scale,
            "hidden_biases": hidden_biases,
            "gap_weights": gap_weights * output_scale,
            "gap_biases": gap_biases * output_scale,
            "outputs": np.round(outputs / output_scale).astype(np.int8),
        }


def _sigmoid(scores: Floats) -> Floats:
    halves: Floats = np.tanh(scores * np.float32(0.5), out=scores)
    halves += 1
    halves *= 0.5
    return halves
