"""Trains the bundle `paper`."""

from collections.abc import Sequence

import orjson

from normalizer.bundle import Bundle
from normalizer.languages import Language, language_files, load_language
from normalizer.model import CLEAN, NOISY
from normalizer.paper.model import detector_features
from normalizer.paper.pos import PosTagger, pos_features
from normalizer.paper.rules import Rules
from normalizer.training.corpus import Example, Marked, aligned, count_pairs, folds
from normalizer.training.crf import Sequences, train_crf
from normalizer.training.progress import progress
from normalizer.training.sources import PublicData, common_words

FOLDS = 10


def build_base(data: PublicData, dictionary: list[str]) -> Bundle:
    """The part that needs no annotated posts: the vocabulary and the part-of-speech tagger."""
    words = common_words(dictionary)
    sequences = ((pos_features(tokens, words), tags) for tokens, tags in progress(data.tagged(), "tagger"))
    files = {
        **language_files("en"),
        "vocabulary.txt": "\n".join(sorted(words)).encode(),
        "pos.crfsuite": train_crf(sequences, 0.1, 0.3),
    }
    return Bundle.of("paper", files)


def _abbreviations(examples: Sequence[Marked], language: Language) -> dict[str, list[str]]:
    """The commonest replacement of each word in the posts; for other words, the sure slang."""
    pairs = count_pairs(examples, language)
    listed = {form: [first.text] for form, (first, *_) in language.slang.items() if first.sure}
    learned = {word: [text for text in texts if text != word][:1] for word, texts in pairs.items()}
    return {word: texts for word, texts in (listed | learned).items() if texts}


def _sequences(
    examples: Sequence[Marked], language: Language, words: frozenset[str], tagger: PosTagger
) -> Sequences:
    # A post's features use the list as other posts make it, as they will on new posts.
    for others, own in progress(folds(examples, FOLDS), "detector", FOLDS):
        rules = Rules(language, words, _abbreviations(others, language))
        tokens, gold = aligned(own, language)
        cases = tokens.cases().tolist()
        for post in filter(None, tokens.posts()):
            tags = tagger.tag([tokens.original(token) for token in post])
            labels = [
                NOISY if token in gold and gold[token] != tokens.key(token) else CLEAN for token in post
            ]
            keys = list(map(tokens.key, post))
            yield detector_features(keys, cases[post.start : post.stop], tags, rules), labels


def train(examples: Sequence[Example], base: Bundle) -> Bundle:
    words = frozenset(base.lines("vocabulary.txt"))
    tagger = PosTagger(base.read("pos.crfsuite"), words)
    language, posts = load_language(base), [example.marked() for example in examples]
    learned = {
        "abbreviations.json": orjson.dumps(_abbreviations(posts, language), option=orjson.OPT_SORT_KEYS),
        "detector.crfsuite": train_crf(_sequences(posts, language, words, tagger), 0.1, 1.0),
    }
    return base.with_files(learned)
