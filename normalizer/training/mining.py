"""Learns from unannotated data which spellings go together, and which character edits people make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log, log10

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from normalizer.engine.lexicon import Lexicon
from normalizer.engine.proposers import UNCLEAR, Mined
from normalizer.engine.spelling import Speller, changes
from normalizer.text.stretching import REPEATS, STRETCH
from normalizer.text.tokens import is_plain
from normalizer.training.progress import progress

# Each word's path in a tree of words that are used alike, and its count.
type Clusters = Mapping[str, tuple[str, int]]

MAX_TARGETS = 400
MIN_SIMILARITY = 0.6
PAIRS_PER_WORD = 2
# Ten times the log of how much commoner a word is than a variant of it, at the least.
MIN_DOMINANCE = 15


def _squeezed(word: str) -> str:
    return REPEATS.sub(r"\1", word)


def _within_cluster(
    members: list[str], counts: Mapping[str, int], speller: Speller
) -> Iterator[tuple[str, str]]:
    """Tie each word to the commoner ones that it looks or sounds most like. `members` is commonest first."""
    targets = members[:MAX_TARGETS]
    looks, sounds = (
        process.cdist(list(map(key, members)), list(map(key, targets)), scorer=Indel.normalized_similarity)
        for key in (_squeezed, speller.skeleton)
    )
    similarity = 0.7 * looks + 0.3 * sounds  # (members, targets)
    weights = np.log10([counts[word] for word in members])
    lead = weights[: len(targets)] - weights[:, None]
    merit = np.where((similarity >= MIN_SIMILARITY) & (lead > 0.3), similarity + 0.08 * lead, 0)
    for word, merits in zip(members, merit, strict=True):
        best = np.argsort(-merits, kind="stable")[:PAIRS_PER_WORD]
        yield from (
            (word, targets[place]) for place in best if merits[place] > max(merits[best[0]] - 0.15, 0)
        )


def _kinship(path: str, other: str) -> float:
    """1 in the same cluster, halving with each step up the tree."""
    shared = next((depth for depth, (a, b) in enumerate(zip(path, other, strict=False)) if a != b), len(path))
    return 0.5 ** (min(len(path), len(other)) - shared)


def mine_pairs(
    lexicon: Lexicon, speller: Speller, clusters: Clusters, variants: list[tuple[str, str]]
) -> Mined:
    counts = {word: count for word, (_, count) in clusters.items()}
    listed = frozenset(lexicon.words)
    members: dict[str, list[str]] = defaultdict(list)
    for word in sorted(clusters, key=lambda word: (-counts[word], word)):
        if is_plain(word) and word in listed:
            members[clusters[word][0]].append(word)
    taught = {(word, text) for word, text in variants if word in listed and text in lexicon.standard}
    tied = taught | {
        pair
        for words in progress(members.values(), "mining")
        for pair in _within_cluster(words, counts, speller)
    }
    for word in (word for words in members.values() for word in words if word not in lexicon.standard):
        alike = (text for text in speller.near(word) + speller.sounding_like(word) if text in clusters)
        tied |= {(word, text) for text in alike if _kinship(clusters[word][0], clusters[text][0]) > 0.1}

    mined: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for word, text in sorted(tied):
        both = word in clusters and text in clusters
        kinship = _kinship(clusters[word][0], clusters[text][0]) if both else 0
        dominance = int(10 * max(log10(counts[text] / counts[word]), 0)) if both else 0
        is_taught = (word, text) in taught
        if is_taught or word not in lexicon.standard or dominance >= MIN_DOMINANCE:
            mined[word][text] = [int(100 * kinship), dominance, int(is_taught)]
    return mined


def learn_change_odds(
    lexicon: Lexicon, speller: Speller, mined: Mined, labelled: Mapping[str, str]
) -> dict[str, int]:
    """Ten times the log-odds that a character edit joins a variant to its word, and not two look-alikes."""
    variants = {
        (word, text)
        for word, texts in mined.items()
        for text, (kinship, dominance, _) in texts.items()
        if kinship == 100
        and dominance >= MIN_DOMINANCE
        and text in lexicon.standard
        and word not in lexicon.standard
    }
    variants |= {
        (form, reading.text) for form, readings in lexicon.language.slang.items() for reading in readings
    }
    variants |= {(word, text) for word, text in labelled.items() if text not in (word, UNCLEAR)}
    sample = [word for word in lexicon.words[::4] if word.isalpha() and word not in lexicon.standard]
    found = ((word, text) for word in sample for text in speller.near(word) + speller.sounding_like(word))
    strangers = {(word, text) for word, text in found if (word, text) not in variants}
    strangers |= {(word, word[1:]) for word in sample if word[1:] in lexicon.standard} - variants

    meant, chance = (
        Counter(change for word, text in pairs for change in changes(STRETCH.sub(r"\1\1", word), text))
        for pairs in (variants, strangers)
    )
    scale = meant.total() / chance.total()
    return {
        change: round(10 * log((meant[change] + 1) / (scale * chance[change] + 2)))
        for change in sorted(meant | chance)
        if meant[change] + chance[change] >= 4
    }
