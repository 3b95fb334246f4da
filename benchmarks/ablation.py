"""What the detector and each kind of evidence are worth to `en`: python -m benchmarks.ablation DATA"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from normalizer import Normalizer
from normalizer.bundle import load_bundle
from normalizer.engine import collocations, context, survey
from normalizer.engine.model import Engine
from normalizer.engine.ranker import Ranker, chances
from normalizer.engine.sites import ranker_features
from normalizer.training.corpus import aligned, read_corpus
from normalizer.training.lessons import FOLDS, Base, Lessons, gather
from normalizer.training.network import Choices
from normalizer.training.ranker import fit_ranker, with_costs
from normalizer.training.sources import PublicData
from normalizer.training.texts import Texts

PARTS = 3
SCORED = ("annotated", "labelled", "written")
# Each group's features, by how their names begin.
GROUPS = {
    "nothing": (),
    "the context model": context.FEATURES,
    "collocations": collocations.FEATURES,
    "case, neighbours and post": survey.FEATURES,
    "annotated and labelled pairs": ("pair_", "label_", "times_target"),
    "the slang list and variants": ("slang_", "is_slang", "variant"),
}


def cross_validated(lessons: Lessons, base: Base, hidden: tuple[str, ...]) -> list[float]:
    """F1 over the sites of each scored kind."""
    names, threshold = ranker_features(base.language), base.language.settings["engine"]["threshold"]
    shown = np.array([not name.startswith(hidden) for name in names])
    tallies = np.zeros((len(SCORED), 2))  # right, and made plus wanted

    def folds(kind: str, chosen: set[int]) -> list[Choices]:
        return [
            replace(each, features=each.features * shown)
            for each in map(lessons.choices[kind].__getitem__, chosen)
        ]

    for part in range(PARTS):
        own = set(range(part, FOLDS, PARTS))
        others = Lessons(
            {kind: folds(kind, set(range(FOLDS)) - own) for kind in lessons.choices}, lessons.prior
        )
        ranker = Ranker(fit_ranker(others, base.language, None), names)
        for tally, kind in zip(tallies, SCORED, strict=True):
            sites = Choices.join(folds(kind, own))
            made = chances(ranker.scores(sites.features), *sites.layout()) >= threshold
            tally += sites.targets[made].sum(), made.sum() + sites.targets.sum()
    return (200 * tallies[:, 0] / tallies[:, 1]).tolist()


def detector_figures(data: PublicData) -> None:
    bundle = load_bundle("en")
    language = Normalizer(bundle).language
    engine, threshold = Engine(bundle, language), language.settings["engine"]["threshold"]
    posts = (data.folder / "posts/audit-general.txt").read_text().split("\n")[1::2]
    words = list(engine.evidence(language.tokenize(posts)).values())
    ranked = [word for word in words if word.candidates]
    edited = [word for word in ranked if word.candidates[0][1] >= threshold]
    for name, chosen in ("words", words), ("words with a candidate", ranked), ("the ranker's edits", edited):
        share = np.mean([each.passed for each in chosen])
        print(f"Of {len(chosen):,} {name} in the audit's posts, it passes {share:.2%}.")

    tokens, gold = aligned(
        [each.marked() for each in read_corpus(data.folder / "lexnorm2015/test_truth.json")], language
    )
    evidence = engine.evidence(tokens)
    noisy = [evidence[token].passed for token, text in gold.items() if text != tokens.key(token)]
    share = np.mean([each.passed for each in evidence.values()])
    print(f"Of LexNorm2015's test words it passes {share:.2%}, and of the noisy ones {np.mean(noisy):.2%}.")


def main(folder: str) -> None:
    data, base = PublicData(Path(folder)), Base(load_bundle("en"))
    detector_figures(data)
    annotated = [example.marked() for example in data.annotated()]
    lessons = with_costs(
        gather(
            annotated,
            base,
            Texts.of(data, base.language),
            {"foreign": data.foreign(), "news": data.news()},
            None,
        ),
        base.language,
    )
    print("| hidden |", " | ".join(SCORED), "|\n" + "|---" * (1 + len(SCORED)) + "|")
    for name, hidden in GROUPS.items():
        print(
            f"| {name} |",
            " | ".join(f"{f1:.1f}" for f1 in cross_validated(lessons, base, hidden)),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
