"""Builds a lexicon from a dictionary, word frequencies and unannotated posts."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log10

import numpy as np

from normalizer.bundle import pack
from normalizer.engine.index import WIDTH
from normalizer.engine.lexicon import AS_NAME, AS_WORD, FACTS, NATIVE, STAND_IN, STAND_INS, UNKNOWN
from normalizer.errors import CorpusError
from normalizer.languages import Language
from normalizer.paper.pos import INTERJECTION, PROPER_NOUN
from normalizer.text.alphabet import SMALL_LETTERS
from normalizer.text.tokens import LOWER, TITLE, UPPER, Tokens
from normalizer.training.index import build_index
from normalizer.training.mining import Clusters
from normalizer.training.progress import progress
from normalizer.training.sources import Tagged, common_words
from normalizer.training.texts import Texts, variants

WORDS_PER_LANGUAGE = 7_000
# How native an unlisted word is, and one that starts outside the alphabet.
UNLISTED_LEANS = (-4, -8)
MIN_FREQUENCY = 2e-8

_LISTABLE = re.compile(r"[\d']*+(?:[^\W\d_]|~)(?:[^\W_]|['~])*")


def _zipf(frequency: float) -> float:
    return max(log10(frequency) + 9, 0) if frequency else 0


def _frequencies(language: Language, tag: str, size: str) -> dict[str, float]:
    """By folded word, commonest first."""
    try:
        import wordfreq
    except ImportError as error:
        raise CorpusError(
            "Rebuilding the base needs more packages: pip install 'tweetnorm[train]'."
        ) from error
    listed = wordfreq.get_frequency_dict(tag, size)
    tokens = language.tokenize(list(listed))
    folded: dict[str, float] = {}
    for (word, frequency), offset in zip(listed.items(), tokens.offsets, strict=False):
        if _LISTABLE.fullmatch(key := tokens.folded[offset : offset + len(word)]) and "00" not in key:
            folded.setdefault(key, frequency)
    return folded


class Usage:
    """How often each word stands in the posts, and with which capitals."""

    def __init__(self, tokens: Tokens) -> None:
        keys, cases = tokens.folded.split(), tokens.cases().tolist()
        self.counts = Counter(key for key in keys if key[0] not in "@#")
        self.total = len(keys)
        # Only after a word in lower case does a capital say something about the word itself.
        after_lower = np.roll(np.isin(tokens.initials, list(SMALL_LETTERS)), 1).tolist()
        self.cased: dict[str, Counter[int]] = defaultdict(Counter)
        for token, key in zip(tokens.words().tolist(), keys, strict=True):
            if after_lower[token]:
                self.cased[key][cases[token]] += 1

    def share(self, word: str, case: int, prior: float) -> float:
        cased = self.cased.get(word, Counter())
        return (cased[case] + prior) / (cased.total() + 1)


def _by_company(
    clusters: Clusters, observations: Iterable[tuple[str, float]], prior: float
) -> dict[str, float]:
    """For each word, the mean of what was observed of the words used like it."""
    observed: dict[str, list[float]] = defaultdict(lambda: [prior])
    for word, value in observations:
        if word in clusters:
            observed[clusters[word][0]].append(value)
    means = {path: sum(values) / len(values) for path, values in observed.items()}
    return {word: means.get(path, prior) for word, (path, _) in clusters.items()}


def _abroad(languages: Iterable[Mapping[str, float]]) -> tuple[dict[str, float], set[str]]:
    """Each word's highest frequency in another language, and the commonest words of each."""
    highest: dict[str, float] = {}
    commonest: set[str] = set()
    for frequencies in languages:
        commonest.update(list(frequencies)[:WORDS_PER_LANGUAGE])
        for word, frequency in frequencies.items():
            highest[word] = max(highest.get(word, 0), frequency)
    return highest, commonest


def build_lexicon(
    language: Language, texts: Texts, dictionary: list[str], clusters: Clusters, tagged: Tagged
) -> dict[str, bytes]:
    """The files of the words and their facts."""
    usage, slang = Usage(language.tokenize(texts.informal + texts.edited)), language.slang
    edited = Usage(language.tokenize(texts.edited))
    general = _frequencies(language, language.settings["tag"], "best")
    abroad, foreign = _abroad(
        _frequencies(language, tag, "small")
        for tag in progress(language.settings["training"]["neighbours"], "languages")
    )
    standard = common_words(dictionary)
    names = {entry.lower() for entry in dictionary if not entry.islower()}
    capitals = ((word, 1 - cased[LOWER] / cased.total()) for word, cased in usage.cased.items())
    name_priors = _by_company(clusters, capitals, 0.4)
    tags = sorted({(token.lower(), tag) for post in tagged for token, tag in zip(*post, strict=True)})
    companies = [
        _by_company(clusters, ((word, word in standard) for word in clusters), 0.3),
        _by_company(clusters, ((word, tag == PROPER_NOUN) for word, tag in tags), 0.2),
        _by_company(clusters, ((word, tag == INTERJECTION) for word, tag in tags), 0),
    ]

    # A possessive is worth a row only if it is in use.
    listed = {word for word in standard | names if not word.endswith("'s") or word in general}
    listed |= {word for word, frequency in general.items() if frequency >= MIN_FREQUENCY}
    listed |= {word for word, count in usage.counts.items() if count > 2 or _LISTABLE.fullmatch(word)}
    listed |= {word for word in clusters if _LISTABLE.fullmatch(word)} | foreign
    listed |= slang.keys() | variants(language).keys()
    listed = {word for word in listed if len(word) < WIDTH and not re.search(r"\d\d|_$|^\$|^http", word)}
    listed = {word for word in listed if b"?" not in language.alphabet.encode(word)}
    words = sorted(
        listed - STAND_INS.keys(), key=lambda word: (-usage.counts[word], -general.get(word, 0), word)
    )

    def facts(word: str) -> list[float]:
        in_posts = usage.counts[word] / usage.total
        at_home = _zipf(general.get(word, 0) / 2 + in_posts / 2)
        # Rare words say nothing of a post's language, and slang is no sign of another one.
        lean = np.clip(max(at_home, 2.5) - max(_zipf(abroad.get(word, 0)), 2.5), -2.5, 2.5)
        is_name = word in names and word not in standard
        return [
            10 * _zipf(general.get(word, 0)),
            # One case says nothing: it may be the very typo that is to be judged.
            10 * _zipf(in_posts * (usage.counts[word] > 1)),
            10 * _zipf(edited.counts[word] / edited.total),
            10 * _zipf(abroad.get(word, 0)),
            10 * log10(1 + usage.counts[f"${word}"]),
            100
            * usage.share(
                word, TITLE, name_priors.get(word, 0.9 if is_name else 0.1 if word in standard else 0.4)
            ),
            100 * usage.share(word, UPPER, 0),
            AS_WORD * (word in standard) + AS_NAME * (word in names),
            10 * (max(lean, 0) if word in slang else lean),
            *(100 * company.get(word, -0.3) for company in companies),
        ]

    table = np.zeros((len(STAND_INS) + len(words), len(FACTS)), np.int8)
    table[len(STAND_INS) :] = np.round([facts(word) for word in progress(words, "lexicon")])
    table[[UNKNOWN, STAND_IN["foreign"]], NATIVE] = UNLISTED_LEANS
    columns = dict(zip(FACTS, np.ascontiguousarray(table.T), strict=True))
    return {
        "words.txt.gz": gzip.compress("".join(f"{word}\n" for word in [*STAND_INS, *words]).encode()),
        "index.npz": pack(build_index(words, len(STAND_INS), language.alphabet)),
        "traits.npz": pack({fact: columns[fact] for fact in ("native", "capitalized", "entry")}),
        "facts.npz": pack(columns, compress=True),
    }
