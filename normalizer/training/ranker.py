"""Weighs the lessons against each other, and fits the ranker to them."""

from dataclasses import replace

import numpy as np

from normalizer.bundle import Arrays
from normalizer.engine.sites import ranker_features
from normalizer.languages import Language
from normalizer.training.lessons import Lessons
from normalizer.training.network import Choices, fit

WIDTHS = (128, 48)
# The weight of a site from each kind of post.
WEIGHTS = {
    "annotated": 3.0,
    "labelled": 0.6,
    "written": 2.0,
    "plain": 0.5,
    "recased": 0.2,
    "synthetic": 0.2,
    "edited": 0.3,
    "foreign": 0.5,
    "news": 2.0,
}
# A kind of edit is left by convention if it is made in less than this share of at least this many cases.
CONVENTION_SHARE, CONVENTION_CASES = 0.25, 20
# How many missed edits a needless one is worth: to a word with a capital, which may be a name; in a post
# full of figures and tickers; and in a post whose other words are right.
NAME_COST, FIGURES_COST, QUIET_COST = 3, 10, 3
# And to a post in another language.
FOREIGN_COST = 8
# By the means over a post's other words.
SHOUTED_FROM, FIGURES_FROM, QUIET_BELOW = 0.5, 0.06, 2


def with_costs(lessons: Lessons, language: Language) -> Lessons:
    """Makes the ranker err on the side of leaving a word.

    The annotated posts are there for their conventions, and the written ones lean that way already.
    """

    def costed(fold: Choices) -> Choices:
        firsts, owners = fold.layout()
        of = dict(zip(ranker_features(language), fold.features[firsts].T, strict=True))
        costs = [
            NAME_COST * ((of["own_title"] + of["own_upper"] > 0) & (of["post_upper"] < SHOUTED_FROM)),
            FIGURES_COST * (of["post_figure"] > FIGURES_FROM),
            QUIET_COST * (of["post_plain_noisiness"] < QUIET_BELOW),
        ]
        is_to_leave = np.bincount(owners, fold.targets, len(firsts)) == 0
        return replace(
            fold, weights=fold.weights * np.maximum(np.max(costs, 0) * is_to_leave, 1).astype(np.float32)
        )

    kinds = {
        kind: folds if kind in ("annotated", "written") else list(map(costed, folds))
        for kind, folds in lessons.choices.items()
    }
    kinds["foreign"] = [fold.weighted(FOREIGN_COST) for fold in kinds.get("foreign", [])]
    return replace(lessons, choices=kinds)


def _with_conventions(kinds: dict[str, list[Choices]], language: Language) -> dict[str, list[Choices]]:
    """Where the annotated posts leave a whole kind of edit, such as acronyms, our own labels give way."""
    names, annotated = ranker_features(language), Choices.join(kinds["annotated"])
    is_plain = annotated.features[:, [names.index("slang_sure"), names.index("variant")]].any(1)
    left = []
    for column in map(names.index, ("acronym", *(rule.__name__ for rule in language.rules))):
        made = annotated.targets[is_plain & (annotated.features[:, column] > 0)]
        if len(made) >= CONVENTION_CASES and made.mean() < CONVENTION_SHARE:
            left.append(column)

    def conforming(fold: Choices) -> Choices:
        return replace(fold, targets=fold.targets * ~fold.features[:, left].any(1))

    return {
        kind: folds if kind == "annotated" else list(map(conforming, folds)) for kind, folds in kinds.items()
    }


def fit_ranker(lessons: Lessons, language: Language, start: Arrays | None) -> Arrays:
    """Synthetic posts teach what context means, but not how often people write each form.

    So the ranker is told which they are, through one more input, which is then left at zero.
    """
    names, kinds = ranker_features(language), _with_conventions(lessons.choices, language)
    parts = [(kind, fold.weighted(WEIGHTS[kind])) for kind, folds in kinds.items() for fold in folds]
    choices = Choices.join([fold for _, fold in parts])
    if "synthetic" in kinds:
        is_synthetic = np.concatenate(
            [np.full(len(fold.targets), kind == "synthetic") for kind, fold in parts]
        )
        choices = replace(choices, features=np.column_stack([choices.features, is_synthetic]))
    arrays = fit(choices, names, WIDTHS, epochs=25, dropout=0.2, decay=0.45, start=start)
    return {**arrays, "weights0": arrays["weights0"][: len(names)]}
