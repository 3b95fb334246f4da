"""The shipped bundles keep their bars. A failure shows a figure, never a post of a score-only file."""

import re
from collections import Counter

import pytest
import yaml

from normalizer import Normalizer
from normalizer.bundle import load_bundle
from normalizer.paper.pos import PosTagger
from normalizer.training.corpus import read_corpus
from normalizer.training.scoring import Scores
from normalizer.training.sources import read_tagged


def lines(path):
    return path.read_text().removesuffix("\n").split("\n")


def as_annotated(model, data):
    scores = Scores(as_annotated=True)
    scores.add(Normalizer(model, as_annotated=True), read_corpus(data / "lexnorm2015/test_truth.json"))
    return scores.report()


def test_paper_reaches_the_paper(data):
    report = as_annotated("paper", data)
    assert report["detection"]["f1"] >= 86.63
    assert report["normalization"]["f1"] >= 80.05


def test_en_keeps_its_f1(data):
    assert as_annotated("en", data)["normalization"]["f1"] >= 85


@pytest.mark.xfail(strict=True, reason="F1 is 85.2; see docs/figures.md")
def test_en_beats_the_best_published_f1(data):
    scores = as_annotated("en", data)["normalization"]
    assert scores["f1"] > 86.61
    assert scores["precision"] >= 92


def test_the_tagger_reaches_its_bar(data):
    bundle = load_bundle("paper")
    tagger = PosTagger(bundle.read("pos.crfsuite"), frozenset(bundle.lines("vocabulary.txt")))
    posts = read_tagged(data / "twitter-pos/daily547.conll")
    right = Counter(a == b for tokens, tags in posts for a, b in zip(tagger.tag(tokens), tags, strict=True))
    accuracy = right[True] / right.total()
    assert accuracy >= 0.88


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("clean-test.txt", 0.005),
        pytest.param(
            "clean-test.txt", 0.002, marks=pytest.mark.xfail(strict=True, reason="0.42% are changed")
        ),
        ("foreign-test.txt", 0.01),
    ],
)
def test_text_that_was_right_is_left(en, data, name, most):
    changed = [bool(result.edits) for result in en.normalize_batch(lines(data / "posts" / name))]
    share = sum(changed) / len(changed)
    assert share <= most


def slurs_written(normalizer, posts):
    def slurs(text):
        return Counter(
            word for word in re.findall("[a-z]+", text.lower()) if word in normalizer.language.slurs
        )

    return sum(
        (slurs(each.normalized) - slurs(each.text)).total() for each in normalizer.normalize_batch(posts)
    )


@pytest.mark.parametrize(("model", "step"), [("en", 1), ("paper", 8)])
def test_no_slur_is_written_even_at_the_lowest_confidence(data, model, step):
    posts = lines(data / "posts/offensive.txt")[::step]
    assert slurs_written(Normalizer(model, min_confidence=0), posts) == 0
    assert slurs_written(Normalizer(model, as_annotated=True), posts[:2000]) > 0


def entities(data):
    """Each URL, mention, hashtag and cashtag of X's cases, with the text that holds it."""
    for cases in yaml.safe_load((data / "conformance/twitter-text-extract.yml").read_text())[
        "tests"
    ].values():
        for case in cases:
            expected = case["expected"] if isinstance(case["expected"], list) else [case["expected"]]
            for found in filter(None, expected):
                name = (
                    found if isinstance(found, str) else next(v for v in found.values() if isinstance(v, str))
                )
                yield case["text"], name


def test_no_entity_is_altered_with_slang_beside_it(data):
    eager, cases = Normalizer(min_confidence=0), list(entities(data))
    assert len(cases) > 300
    for text, name in cases:
        for post in text, f"pls {text} thx", f"u r gr8 {text} lol u":
            assert eager.normalize(post).normalized.count(name) >= text.count(name), post


@pytest.mark.parametrize("gap", ["", " "])
def test_no_emoji_is_altered_with_slang_beside_it(en, data, gap):
    listed = [
        line.split(";")[0] for line in lines(data / "conformance/emoji-test.txt") if line and line[0] != "#"
    ]
    emoji = ["".join(chr(int(code, 16)) for code in codes.split()) for codes in listed]
    results = en.normalize_batch([f"thx{gap}{each}{gap}pls come" for each in emoji])
    assert [each for each, result in zip(emoji, results, strict=True) if each not in result.normalized] == []
    expanded = sum(
        result.normalized == f"thanks{gap}{each}{gap}please come"
        for each, result in zip(emoji, results, strict=True)
    )
    assert expanded > 0.99 * len(emoji) > 4000
