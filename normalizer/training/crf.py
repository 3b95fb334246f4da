"""Trains a linear-chain CRF with python-crfsuite."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import pycrfsuite

type Sequences = Iterable[tuple[list[list[str]], list[str]]]


def train_crf(sequences: Sequences, l1: float, l2: float, iterations: int = 120) -> bytes:
    """`sequences` holds each post's features and labels."""
    trainer = pycrfsuite.Trainer(verbose=False)
    for features, labels in sequences:
        trainer.append(features, labels)
    trainer.set_params(
        {"c1": l1, "c2": l2, "max_iterations": iterations, "feature.possible_transitions": True}
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        trainer.train(str(path))
        return path.read_bytes()
