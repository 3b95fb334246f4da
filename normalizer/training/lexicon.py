"""Builds the lexicon of `en` from a dictionary, word frequencies and unannotated posts."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log10

import numpy as np
from numpy.typing import NDArray

from normalizer import wordlists
from normalizer.bundle import pack
from normalizer.en.lexicon import AS_NAME, AS_WORD, ENGLISH, FACTS, OTHER_SCRIPT, STAND_INS, UNKNOWN
from normalizer.errors import CorpusError
from normalizer.paper.pos import INTERJECTION, PROPER_NOUN
from normalizer.tokens import LOWER, TITLE, UPPER, tokenize
from normalizer.training.index import build_index
from normalizer.training.mining import Clusters
from normalizer.training.progress import progress
from normalizer.training.sources import Tagged, common_words

# Those of wordfreq's languages that are written in Latin letters.
LANGUAGES = "ca cs da de es fi fil fr hu id is it lt lv nb nl pl pt ro sh sk sl sv tr vi".split()  # noqa: SIM905
WORDS_PER_LANGUAGE = 7_000
# The "english" of an unlisted word, and of one that starts outside ASCII.
UNLISTED_LEANS = (-4, -8)
MIN_ENGLISH_FREQUENCY = 2e-8

_LISTABLE = re.compile(r"[a-z0-9'~]*[a-z~][a-z0-9'~]*")


def _zipf(frequency: float) -> float:
    return max(log10(frequency) + 9, 0) if frequency else 0


def _frequencies(language: str, size: str) -> dict[str, float]:
    """By folded word, commonest first."""
    try:
        import wordfreq
    except ImportError as error:
        raise CorpusError(
            "Rebuilding the base needs more packages: pip install 'tweetnorm[train]'."
        ) from error
    listed = wordfreq.get_frequency_dict(language, size)
    tokens = tokenize(list(listed))
    folded: dict[str, float] = {}
    for (word, frequency), offset in zip(listed.items(), tokens.offsets, strict=False):
        if _LISTABLE.fullmatch(key := tokens.folded[offset : offset + len(word)]) and "00" not in key:
            folded.setdefault(key, frequency)
    return folded


class Usage:
    """How often each word stands in the posts, and with which capitals."""

    def __init__(self, posts: Sequence[str]) -> None:
        tokens = tokenize(posts)
        keys, cases = tokens.folded.split(), tokens.cases().tolist()
        self.counts = Counter(key for key in keys if key[0] not in "@#")
        self.total = len(keys)
        # Only after a word in lower case does a capital say something about the word itself.
        after_lower = np.roll((tokens.initials >= ord("a")) & (tokens.initials <= ord("z")), 1).tolist()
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
    posts: Sequence[str], dictionary: list[str], clusters: Clusters, tagged: Tagged
) -> tuple[list[str], NDArray[np.int8]]:
    """The words, and their facts."""
    usage, slang = Usage(posts), wordlists.slang()
    english = _frequencies("en", "large")
    abroad, foreign = _abroad(
        _frequencies(language, "small") for language in progress(LANGUAGES, "languages")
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
    listed = {word for word in standard | names if not word.endswith("'s") or word in english}
    listed |= {word for word, frequency in english.items() if frequency >= MIN_ENGLISH_FREQUENCY}
    listed |= {word for word, count in usage.counts.items() if count > 2 or _LISTABLE.fullmatch(word)}
    listed |= {word for word in clusters if _LISTABLE.fullmatch(word)} | foreign
    listed |= slang.keys() | wordlists.variants().keys()
    listed = {word for word in listed if len(word) <= 30 and not re.search(r"\d\d", word)}
    words = sorted(
        listed - STAND_INS.keys(), key=lambda word: (-usage.counts[word], -english.get(word, 0), word)
    )

    def facts(word: str) -> list[float]:
        in_posts = usage.counts[word] / usage.total
        at_home = _zipf(english.get(word, 0) / 2 + in_posts / 2)
        # Rare words say nothing of a post's language, and slang is no sign of another one.
        lean = np.clip(max(at_home, 2.5) - max(_zipf(abroad.get(word, 0)), 2.5), -2.5, 2.5)
        is_name = word in names and word not in standard
        return [
            10 * _zipf(english.get(word, 0)),
            10 * _zipf(in_posts),
            10 * _zipf(abroad.get(word, 0)),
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
    table[[UNKNOWN, OTHER_SCRIPT], ENGLISH] = UNLISTED_LEANS
    return [*STAND_INS, *words], table


def lexicon_files(words: Sequence[str], facts: NDArray[np.int8]) -> dict[str, bytes]:
    return {
        "words.txt.gz": gzip.compress("".join(f"{word}\n" for word in words).encode(), mtime=0),
        "index.npz": pack(build_index(words[len(STAND_INS) :], len(STAND_INS))),
        "english.npz": pack({"english": facts[:, ENGLISH]}),
        "facts.npz": pack({"facts": facts.T.copy()}, compress=True),
    }
