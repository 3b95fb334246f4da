"""Trains the part of a ranked bundle that learns from labels: word pairs, shortlists, ranker and detector."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import orjson

from normalizer.bundle import Bundle, pack, zipped_json
from normalizer.bundle.pairs import taught_pairs
from normalizer.engine.detector import word_kinds
from normalizer.languages import Language
from normalizer.training.corpus import Example, count_labels, count_pairs
from normalizer.training.detector import compile_detector, train_detector
from normalizer.training.lessons import Base, gather
from normalizer.training.noise import Noise
from normalizer.training.ranker import fit_ranker, with_costs
from normalizer.training.shortlists import shortlist_files
from normalizer.training.sources import PublicData
from normalizer.training.texts import Texts, training_rows
from normalizer.training.verdicts import Judge

# A user's own posts count this many times the public ones, so that their conventions win.
OWN_POSTS_WEIGHT = 10
# The detector is to pass every word that the ranker gives this chance of an edit.
WORTH_A_LOOK = 0.3
DETECTOR_POSTS = 60_000


def _merges(examples: Sequence[Example], language: Language) -> dict[str, str]:
    """The listed pairs of words to join, and those that the posts join twice or more, and mostly."""
    seen: Counter[str] = Counter()
    joined: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        for (first, text), (second, rest) in pairwise(zip(example.tokens, example.gold, strict=True)):
            seen[pair := f"{first} {second}".lower()] += 1
            if text and not rest and first.isalpha() and second.isalpha() and len(pair) > 3:
                joined[pair].append(text)
    learned = {pair: texts[0] for pair, texts in joined.items() if len(texts) > max(seen[pair] / 2, 1)}
    return {pair: pair.replace(" ", "") for (pair,) in training_rows(language, "merges.txt")} | learned


def with_ranker(
    examples: Sequence[Example], bundle: Bundle, data: PublicData | None, cautious: bool = True
) -> Bundle:
    """Without `data`, the networks of `bundle` are nudged, if it has any."""
    base, is_trained = Base(bundle), "ranker.npz" in bundle.files
    language, annotated = base.language, [example.marked() for example in examples]
    texts, start = Texts.of(data, language) if data else None, bundle if is_trained and not data else None
    to_leave = {"foreign": data.foreign()} if data else {}
    if data and texts and cautious:
        labelled = {post.text for post in texts.labelled}
        to_leave["news"] = [post for post in data.news() if post not in labelled] + texts.held_edited
    lessons = gather(annotated, base, texts, to_leave, start)
    lessons = with_costs(lessons, language) if cautious else lessons

    own_pairs = count_pairs(annotated, language)
    taught = taught_pairs(own_pairs, bundle) if is_trained else {}
    if taught:
        lessons.choices["annotated"] = [
            fold.weighted(OWN_POSTS_WEIGHT) for fold in lessons.choices["annotated"]
        ]
    pairs = bundle.json("pairs.json.gz") | own_pairs if start else own_pairs
    labels = (
        count_labels(texts.labelled, language) if texts else bundle.json("labels.json.gz") if start else {}
    )
    return bundle.with_files(
        {
            "pairs.json.gz": zipped_json(pairs),
            "labels.json.gz": zipped_json(labels),
            "merges.json": orjson.dumps(_merges(examples, language)),
            "prior.npz": pack(lessons.prior),
            "ranker.npz": pack(fit_ranker(lessons, language, start.arrays("ranker.npz") if start else None)),
            **shortlist_files(range(len(base.lexicon)), base.describer(pairs, labels), lessons.prior),
            "taught.json": orjson.dumps(taught),
        }
    )


def with_detector(bundle: Bundle, data: PublicData) -> Bundle:
    """It learns from the ranker's own verdicts on posts of every kind: informal, edited and spoiled."""
    judge = Judge(bundle)
    texts = Texts.of(data, judge.language)
    held, real = texts.held_conversation + texts.held_edited, texts.informal + texts.edited[::4]
    noise = Noise(judge.lexicon, [bundle.json("labels.json.gz")], held)
    posts = [
        *real[:: max(len(real) // DETECTOR_POSTS, 1)],
        *(post.text for post in texts.labelled[::2] + texts.written),
    ]
    posts += [post.upper() for post in posts[::30]]
    posts += [noise.spoil(post).text for post in [*held, *map(noise.excerpt, held)]]

    batch, noisiness, _ = judge.verdicts(judge.language.tokenize(posts))
    model = train_detector(
        batch, word_kinds(judge.lexicon, judge.finder.shortlists), noisiness >= WORTH_A_LOOK
    )
    return bundle.with_files({"detector.npz": pack(compile_detector(model), compress=True)})


def train(examples: Sequence[Example], bundle: Bundle, data: PublicData | None) -> Bundle:
    """Without `data` the detector stays. It reads the shortlists, and so follows what they learn."""
    trained = with_ranker(examples, bundle, data)
    return with_detector(trained, data) if data else trained
