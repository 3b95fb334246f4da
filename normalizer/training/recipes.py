"""Trains and cross-validates a bundle of either recipe.

A bundle has a base, which is built from public data and needs no annotated posts, and a part that is
learned from annotated posts. Training takes the base from an existing bundle.
"""

from collections.abc import Sequence

from normalizer.bundle import Bundle
from normalizer.core import Normalizer
from normalizer.errors import CorpusError
from normalizer.training import paper, ranked
from normalizer.training.base import build_base as build_en_base
from normalizer.training.corpus import Example, folds
from normalizer.training.progress import progress
from normalizer.training.scoring import Scores
from normalizer.training.sources import PublicData

FOLDS = 3


def build_base(recipe: str, data: PublicData, dictionary: list[str]) -> Bundle:
    return (paper.build_base if recipe == "paper" else build_en_base)(data, dictionary)


def train(examples: Sequence[Example], base: Bundle, data: PublicData | None = None) -> Bundle:
    """With `data`, the `en` recipe also learns from its unannotated posts."""
    if all(example.gold == [token.lower() for token in example.tokens] for example in examples):
        raise CorpusError(
            "No token of these posts is changed, so there is nothing to learn. Add noisy posts."
        )
    return paper.train(examples, base) if base.recipe == "paper" else ranked.train(examples, base, data)


def cross_validate(
    examples: Sequence[Example], base: Bundle, data: PublicData | None, scores: Scores
) -> list[list[str]]:
    """Add every fold to `scores`, and return each post's output from the model that did not see it."""
    if len(examples) < FOLDS:
        raise CorpusError(f"Cross-validation needs at least {FOLDS} posts, and there are {len(examples)}.")
    # The networks of a trained bundle may have seen these posts.
    base = Bundle.of(base.recipe, {name: file for name, file in base.files.items() if name != "ranker.npz"})
    outputs: list[list[str]] = [[]] * len(examples)
    for fold, (others, own) in enumerate(progress(folds(examples, FOLDS), "folds", FOLDS)):
        normalizer = Normalizer(train(others, base, data), as_annotated=scores.as_annotated)
        outputs[fold::FOLDS] = scores.add(normalizer, own)
    return outputs
