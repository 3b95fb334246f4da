"""Trains the bundle `en`."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
import orjson

from normalizer import wordlists
from normalizer.bundle import Arrays, Bundle, pack
from normalizer.en.lexicon import COMMON, ENTRY
from normalizer.en.network import Network
from normalizer.errors import CorpusError
from normalizer.tokens import Tokens, tokenize
from normalizer.training.base import Base, split_tweets, zipped_json
from normalizer.training.corpus import Example, aligned, count_pairs, folds
from normalizer.training.detector import train_detector
from normalizer.training.network import Choices, fit
from normalizer.training.noise import synthetic
from normalizer.training.progress import progress
from normalizer.training.ranker import Compiled, outcomes_of, word_choices
from normalizer.training.sources import PublicData
from normalizer.training.teacher import Teacher, train_judge

FOLDS = 10
WIDTHS = (64, 32)
# The weight of a site from each kind of post, for the teacher.
WEIGHTS = {"annotated": 1.0, "clean": 0.25, "foreign": 0.15, "synthetic": 0.1}
READING_TRUST = np.float32(0.85)


@dataclass(frozen=True, slots=True)
class Lessons:
    """The choices of each kind of post, by fold, and the network that shortlists candidates."""

    choices: dict[str, list[Choices]]
    prior: Arrays

    def joined(self, *kinds: str) -> Choices:
        return Choices.join([fold.weighted(WEIGHTS[kind]) for kind in kinds for fold in self.choices[kind]])


def gather(
    examples: Sequence[Example], base: Base, data: PublicData | None, prior: Arrays | None = None
) -> Lessons:
    """Each fold is described by counts and a detector from the other folds.

    Otherwise every word would look familiar, and the ranker would learn to trust nothing else.
    """
    splits = list(folds(examples, FOLDS))
    describers = [base.describer(count_pairs(others)) for others, _ in splits]
    annotated = [aligned(own) for _, own in splits]
    words = Choices.join(
        [word_choices(outcomes_of(*own), each) for own, each in zip(annotated, describers, strict=True)]
    )
    if not words.targets.any() and prior is None:
        raise CorpusError(
            "No change in these posts is one that could be learned from the others. Add more posts."
        )
    prior = fit(words, widths=(32,), epochs=30, start=prior)

    tweets, clean, foreign = (split_tweets(data)[1], data.clean(), data.foreign()) if data else ([], [], [])
    choices: dict[str, list[Choices]] = defaultdict(list)
    for fold in progress(range(FOLDS), "folds"):
        posts: dict[str, tuple[Tokens, dict[int, str] | None]] = {
            "annotated": annotated[fold],
            "clean": (tokenize(clean[fold::FOLDS]), None),
            "foreign": (tokenize(foreign[fold::FOLDS]), None),
            "synthetic": synthetic(tweets[fold::FOLDS], clean[fold::FOLDS], base.lexicon, seed=fold),
        }
        ids = np.unique(
            np.concatenate([base.lexicon.identify(tokens) for tokens, _ in posts.values()])
        ).tolist()
        detector = train_detector(splits[fold][0], base.lexicon)
        compiled = Compiled(ids, base.lexicon, describers[fold], Network(prior), detector)
        for kind, (tokens, gold) in posts.items():
            choices[kind].append(compiled.choices(base.association, tokens, gold))
    return Lessons(choices, prior)


def labelled_words(base: Base) -> Choices:
    """The model-labelled variants, the sure slang, and a sample of dictionary words to leave alone."""
    slang = wordlists.slang()
    listed = list(compress(base.lexicon.words, base.lexicon.facts[:COMMON, ENTRY] > 0))
    meanings = {word: word for word in random.Random(0).sample(listed, len(listed) // 5) if word not in slang}
    meanings |= base.variants | {form: first.text for form, (first, *_) in slang.items() if first.sure}
    return word_choices(
        {word: {text: 1} for word, text in meanings.items()}, base.describer({}, with_variants=False)
    )


def _distil(lessons: Lessons, compiled: Compiled, base: Base, data: PublicData) -> Arrays:
    annotated, made_up = lessons.joined("annotated"), lessons.joined("synthetic")
    to_leave = lessons.joined("clean", "foreign")
    teacher = Teacher(Choices.join([annotated, to_leave]), made_up, train_judge(labelled_words(base)))
    tweets = data.tweets()
    # Public tweets seldom shout or drop all capitals, and users' posts do.
    tweets += [tweet.upper() for tweet in tweets[::20]] + [tweet.lower() for tweet in tweets[1::10]]
    unlabelled = compiled.choices(base.association, tokenize(tweets), None)
    pool = [
        teacher.label(unlabelled),
        teacher.label(annotated).weighted(3),
        annotated,
        _with_true_readings(made_up, teacher.label(made_up)).weighted(1 / WEIGHTS["synthetic"]),
        # Among so many tweets, these teach the ranker about news and other languages and nothing else.
        to_leave.weighted(16),
    ]
    return fit(Choices.join(pool), WIDTHS, epochs=30, dropout=0, decay=0.02)


def _with_true_readings(truth: Choices, taught: Choices) -> Choices:
    """The teacher knows best whether a word is noisy, and a synthetic post which reading fits there."""
    firsts, owners = truth.layout()
    noisy, has_reading = (np.add.reduceat(each.targets, firsts)[owners] for each in (taught, truth))
    shift = READING_TRUST * has_reading * (noisy * truth.targets - taught.targets)
    return replace(taught, targets=taught.targets + shift)


def _merges(examples: Sequence[Example]) -> dict[str, str]:
    """The listed pairs of words to join, and those that the posts join twice or more, and mostly."""
    seen: Counter[str] = Counter()
    joined: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        for (first, text), (second, rest) in pairwise(zip(example.tokens, example.gold, strict=True)):
            seen[pair := f"{first} {second}".lower()] += 1
            if text and not rest and first.isalpha() and second.isalpha() and len(pair) > 3:
                joined[pair].append(text)
    learned = {pair: texts[0] for pair, texts in joined.items() if len(texts) > max(seen[pair] / 2, 1)}
    return {pair: pair.replace(" ", "") for (pair,) in wordlists.rows("merges.txt")} | learned


def train(examples: Sequence[Example], bundle: Bundle, data: PublicData | None) -> Bundle:
    """Without `data`, the networks start from those of `bundle`, if it has any, and so keep their caution."""
    base, pairs = Base(bundle), count_pairs(examples)
    adapts = data is None and "ranker.npz" in bundle.files
    lessons = gather(examples, base, data, bundle.arrays("prior.npz") if adapts else None)
    detector = train_detector(examples, base.lexicon)
    every_word = range(len(base.lexicon))
    compiled = Compiled(every_word, base.lexicon, base.describer(pairs), Network(lessons.prior), detector)
    if data:
        ranker = _distil(lessons, compiled, base, data)
    else:
        start = bundle.arrays("ranker.npz") if adapts else None
        ranker = fit(lessons.joined("annotated"), WIDTHS, epochs=30, dropout=0.3, decay=1.5, start=start)
    learned = {
        "pairs.json.gz": zipped_json(pairs),
        "merges.json": orjson.dumps(_merges(examples)),
        "detector.npz": pack(compiled.detector),
        "shortlists.txt": "\n".join(compiled.texts).encode(),
        "shortlists.npz": pack(compiled.shortlists, compress=True),
        "prior.npz": pack(lessons.prior),
        "ranker.npz": pack(ranker),
    }
    return Bundle.of("en", {**bundle.files, **learned})
