"""What each kind of evidence is worth to `en`: `python -m benchmarks.ablation DATA_FOLDER`.

Five-fold cross-validation of the teacher on the LexNorm2015 training set, as annotated, with one group of
features hidden at a time. The candidates stay the same, and merges are left out.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from normalizer.bundle import Bundle
from normalizer.en import caution
from normalizer.en.model import THRESHOLD
from normalizer.en.network import Network
from normalizer.en.sites import FEATURES
from normalizer.training.base import Base
from normalizer.training.corpus import Example, aligned, count_pairs, folds
from normalizer.training.en import FOLDS, Lessons, gather, labelled_words
from normalizer.training.network import Choices
from normalizer.training.sources import PublicData
from normalizer.training.teacher import Teacher, train_judge

ROUNDS = 5
# By parts of the features' names.
GROUPS = {
    "nothing": (),
    "annotated pairs": ("pair_count", "pair_share", "seen", "kept_share", "times_target"),
    "slang list": ("slang",),
    "model-labelled variants": ("variant",),
    "mined pairs and word company": ("kinship", "dominance", "teacher_pair", "like_"),
    "CRF detector": ("detector",),
    "fit with the neighbours": ("_fit_",),
    "case, neighbours and post": ("left_", "own_", "right_", "post_"),
}


def candidate_recall(examples: list[Example], base: Base) -> int:
    """How many gold changes are among the candidates, with pairs from the other folds."""
    found = 0
    for others, own in folds(examples, FOLDS):
        describer, (tokens, gold) = base.describer(count_pairs(others)), aligned(own)
        changes = ((tokens.key(token), text) for token, text in gold.items() if text != tokens.key(token))
        found += sum(
            text in describer.describe(word, base.lexicon.id_of(word)).texts for word, text in changes
        )
    return found


def edits(teacher: Teacher, seen: Choices, whole: Choices) -> np.ndarray:
    """For each edit made, whether it is right. The cautions see every feature, as they do at run time."""
    chosen = caution.allowed(whole.features, np.flatnonzero(teacher.label(seen).targets >= THRESHOLD))
    return whole.targets[chosen]


def cross_validate(lessons: Lessons, judge: Network, hidden: tuple[str, ...]) -> dict[str, np.ndarray]:
    shown = np.array([not any(part in name for part in hidden) for name in FEATURES], np.float32)

    def masked(choices: Choices) -> Choices:
        return replace(choices, features=choices.features * shown)

    made: dict[str, list[np.ndarray]] = {"annotated": [], "clean": [], "foreign": []}
    for turn in range(ROUNDS):
        others = {
            kind: [masked(each) for fold, each in enumerate(by_fold) if fold % ROUNDS != turn]
            for kind, by_fold in lessons.choices.items()
        }
        known = replace(lessons, choices=others)
        teacher = Teacher(known.joined(*made), known.joined("synthetic"), judge, forests=1)
        for kind, so_far in made.items():
            own = Choices.join(lessons.choices[kind][turn::ROUNDS])
            so_far.append(edits(teacher, masked(own), own))
    return {kind: np.concatenate(parts) for kind, parts in made.items()}


def main() -> None:
    data, base = PublicData(Path(sys.argv[1])), Base(Bundle.load("en"))
    examples = data.annotated()
    changes = sum(a.lower() != b for each in examples for a, b in zip(each.tokens, each.gold, strict=True))
    print(f"Candidate recall: {candidate_recall(examples, base) / changes:.1%}\n")
    lessons, judge = gather(examples, base, data), train_judge(labelled_words(base))
    print("| hidden | precision | F1 | edits to news posts | edits to foreign posts |\n|---|---|---|---|---|")
    for name, hidden in GROUPS.items():
        made = cross_validate(lessons, judge, hidden)
        right, count = made["annotated"].sum(), len(made["annotated"])
        scores = f"{100 * right / count:.1f} | {200 * right / (count + changes):.1f}"
        print(f"| {name} | {scores} | {len(made['clean'])} | {len(made['foreign'])} |", flush=True)


if __name__ == "__main__":
    main()
