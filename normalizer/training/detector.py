"""Trains the engine's detector with python-crfsuite, and compiles its weights to tables."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Arrays
from normalizer.engine.detector import CASES, KINDS, NAMED_WORDS, TEMPLATES
from normalizer.engine.survey import Survey
from normalizer.model import CLEAN, NOISY
from normalizer.paper.pos import open_tagger
from normalizer.training.crf import train_crf


def post_features(batch: Survey, kinds: NDArray[np.uint8]) -> Iterator[tuple[range, list[list[str]]]]:
    """The tokens of each post that has any, and their features."""
    columns = {"word": np.minimum(batch.ids, NAMED_WORDS), "kind": kinds.take(batch.ids).astype(np.intp)}
    places = {table: (column * CASES + batch.cases).tolist() for table, column in columns.items()}
    for post in filter(None, batch.tokens.posts()):
        yield (
            post,
            [
                [f"{name}={places[table][token + offset]}" for name, (table, offset) in TEMPLATES.items()]
                for token in post
            ],
        )


def train_detector(batch: Survey, kinds: NDArray[np.uint8], is_noisy: NDArray[np.bool_]) -> bytes:
    labels = np.where(is_noisy, NOISY, CLEAN)
    sequences = (
        (features, labels[post.start : post.stop].tolist()) for post, features in post_features(batch, kinds)
    )
    return train_crf(sequences, 0.1, 2.0, iterations=80)


def compile_detector(model: bytes) -> Arrays:
    """The arrays of `Detector`."""
    learned, sizes = open_tagger(model).info(), {"word": NAMED_WORDS + 1, "kind": KINDS}
    tables = {name: np.zeros((sizes[table], CASES), np.float32) for name, (table, _) in TEMPLATES.items()}
    for (feature, label), weight in learned.state_features.items():
        name, place = feature.split("=")
        tables[name].flat[int(place)] += weight if label == NOISY else -weight
    labels = (CLEAN, NOISY)
    transitions = [[learned.transitions.get((first, second), 0) for second in labels] for first in labels]
    return {**tables, "transitions": np.array(transitions, np.float32)}
