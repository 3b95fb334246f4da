"""Turns labelled posts into the choices that the ranker learns from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from normalizer.bundle import Arrays
from normalizer.en.association import Association
from normalizer.en.candidates import ROUTES
from normalizer.en.context import Context
from normalizer.en.description import Describer
from normalizer.en.detector import Detector
from normalizer.en.lexicon import STAND_INS, Lexicon
from normalizer.en.network import Network, chances
from normalizer.en.sites import FEATURES, SiteFinder
from normalizer.en.table import Rows, Shortlists
from normalizer.tokens import Tokens
from normalizer.training.detector import compile_detector
from normalizer.training.network import Choices
from normalizer.training.progress import progress

# A candidate with less chance than this, context aside, is not worth ranking in context.
MIN_CHANCE = 0.025
# Unless it was annotated several times (ten times the log of it): rt is seldom retweet, but context tells.
OFTEN_ANNOTATED = 15
# So that the few commonest words do not drown the many rare ones.
MAX_WORD_WEIGHT = 5

# How often each word was seen to stand for each text.
Outcomes = Mapping[str, Mapping[str, int]]


def outcomes_of(tokens: Tokens, gold: Mapping[int, str]) -> Outcomes:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for token, text in gold.items():
        outcomes[tokens.key(token)][text] += 1
    return outcomes


def word_choices(outcomes: Outcomes, describer: Describer) -> Choices:
    """A choice for each distinct word, without its contexts."""
    words = zip(outcomes, describer.lexicon.ids_of(outcomes), strict=True)
    described = {word: found for word, word_id in words if (found := describer.describe(word, word_id)).texts}
    seen = {word: sum(outcomes[word].values()) for word in described}
    shares = [
        outcomes[word].get(text, 0) / seen[word] for word in described for text in described[word].texts
    ]
    return Choices(
        Rows.of(described.values()).features.astype(np.float32),
        np.array(shares, np.float32),
        np.array([len(found.texts) for found in described.values()], np.intp),
        np.array([min(count, MAX_WORD_WEIGHT) for count in seen.values()], np.float32),
    )


class Compiled:
    """The arrays that a bundle holds for each word, filled in for `word_ids`, which ascend."""

    def __init__(
        self, word_ids: Sequence[int], lexicon: Lexicon, describer: Describer, prior: Network, detector: bytes
    ) -> None:
        self._lexicon, self._describer = lexicon, describer
        self.detector = compile_detector(detector, lexicon, word_ids)
        listed = progress([word_id for word_id in word_ids if word_id >= len(STAND_INS)], "candidates")
        described = {
            each: found for each in listed if (found := describer.describe(lexicon.words[each], each)).texts
        }

        rows = Rows.of(described.values())
        counts = np.array([len(found.texts) for found in described.values()], np.intp)
        owners = np.arange(len(counts)).repeat(counts)
        chance = chances(prior.scores(rows.features.astype(np.float32)), counts.cumsum() - counts, owners)
        order = np.lexsort((-chance, owners))
        is_often = rows.features[:, ROUTES.index("pair_count")] >= OFTEN_ANNOTATED
        kept = order[((chance >= MIN_CHANCE) | is_often)[order]]
        self.texts: list[str] = rows.texts[kept].tolist()
        self.shortlists: Arrays = {
            "owners": np.array(list(described), np.int32)[owners[kept]],
            "chances": (100 * chance[kept]).astype(np.int8),
            "outer_words": rows.outer_words[kept],
            "features": rows.features[kept],
        }

    def choices(self, association: Association, tokens: Tokens, gold: Mapping[int, str] | None) -> Choices:
        """A choice for each site that `gold` covers. Without `gold`, every word is right as it stands."""
        shortlists = Shortlists(self.texts, self.shortlists, len(self._lexicon))
        context = Context(self._lexicon, association, shortlists)
        finder = SiteFinder(context, Detector(self.detector), shortlists, self._describer.describe)
        sites = finder.find(tokens, self._lexicon.identify(tokens))
        if sites is None:
            return Choices.none(len(FEATURES))
        right = np.array([(gold or {}).get(token) for token in sites.tokens.tolist()], object)
        targets = (sites.texts == right[sites.owners]).astype(np.float32)
        choices = Choices(sites.features, targets, np.bincount(sites.owners), np.ones(len(right), np.float32))
        return choices if gold is None else choices.select(np.flatnonzero(right.astype(bool) | (right == "")))
