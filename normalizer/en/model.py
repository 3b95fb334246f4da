"""Runs the bundle `en` over a batch."""

import functools
import gzip
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import orjson
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.en import caution
from normalizer.en.association import Association
from normalizer.en.context import Context
from normalizer.en.detector import Detector
from normalizer.en.lexicon import ENTRY, Lexicon
from normalizer.en.merges import Merger
from normalizer.en.network import Network, chances
from normalizer.en.sites import FEATURES, SiteFinder, Sites
from normalizer.en.table import Described, Shortlists
from normalizer.errors import BundleError
from normalizer.model import Evidence, Proposal
from normalizer.tokens import Tokens

if TYPE_CHECKING:
    from normalizer.en.description import Describer

# By cross-validation: the best F1 at which precision stays above 92.
THRESHOLD = 0.46


class RankedModel:
    threshold = THRESHOLD

    def __init__(self, bundle: Bundle) -> None:
        self._lexicon = lexicon = Lexicon(bundle)
        self._pairs, self._change_odds = bundle.read("pairs.json.gz"), bundle.read("change_odds.json")
        shortlists = Shortlists(bundle.lines("shortlists.txt"), bundle.arrays("shortlists.npz"), len(lexicon))
        self._context = Context(lexicon, Association(bundle.arrays("association.npz")), shortlists)
        self._detector = Detector(bundle.arrays("detector.npz"))
        self._finder = SiteFinder(self._context, self._detector, shortlists, self._describe)
        self._ranker = Network(bundle.arrays("ranker.npz"))
        if self._ranker.inputs != len(FEATURES):
            raise BundleError(
                "The bundle's ranker takes other features than this release has. Train it again."
            )
        self._merger = Merger(lexicon, orjson.loads(bundle.read("merges.json")))

    @functools.cached_property
    def _describer(self) -> Describer:
        """Only a word outside the lexicon needs this, so a short command seldom waits for it."""
        from normalizer.en.candidates import Lists
        from normalizer.en.description import Describer

        lists = Lists(orjson.loads(gzip.decompress(self._pairs)), mined={}, variants={})
        return Describer(self._lexicon, lists, orjson.loads(self._change_odds))

    def _describe(self, word: str, word_id: int) -> Described:
        return self._describer.describe(word, word_id)

    def _chances(self, sites: Sites) -> NDArray[np.float64]:
        return _rounded(chances(self._ranker.scores(sites.features), sites.firsts, sites.owners))

    def propose(self, tokens: Tokens, min_confidence: float) -> list[Proposal]:
        ids = self._lexicon.identify(tokens)
        chosen: dict[int, Proposal] = {}
        if sites := self._finder.find(tokens, ids, skip_crowds=True):
            chance = self._chances(sites)
            likely = (chance >= min_confidence).nonzero()[0]
            for row in caution.allowed(sites.features, likely):
                token, confidence = sites.tokens.item(sites.owners.item(row)), chance.item(row)
                is_best = token not in chosen or confidence >= chosen[token][3]
                if is_best and not caution.is_literal(tokens, token):
                    chosen[token] = token, token, sites.texts.item(row), confidence
        for merge in self._merger.find(tokens, ids):
            first, last, _, confidence = merge
            for token in range(first, last + 1):
                chosen.pop(token, None)
            if confidence and confidence >= min_confidence:
                chosen[first] = merge
        return sorted(chosen.values())

    def evidence(self, tokens: Tokens) -> dict[int, Evidence]:
        ids = self._lexicon.identify(tokens)
        candidates: dict[int, list[tuple[str, float]]] = defaultdict(list)
        if sites := self._finder.find(tokens, ids):
            rows = zip(
                self._chances(sites).tolist(), sites.tokens[sites.owners].tolist(), sites.texts, strict=True
            )
            for confidence, token, text in sorted(rows, reverse=True):
                candidates[token].append((text, confidence))
        words = tokens.words()
        scores = _rounded(0.5 + np.tanh(self._detector.scores(ids, words) / 2) / 2).tolist()
        in_english = self._context.survey(tokens, ids).in_english(words).tolist()
        return {
            token: Evidence(score, candidates[token], is_english)
            for token, score, is_english in zip(words.tolist(), scores, in_english, strict=True)
        }

    def outside_dictionary(self, tokens: Tokens) -> list[int]:
        ids, words = self._lexicon.identify(tokens), tokens.words()
        in_english = self._context.survey(tokens, ids).in_english(words)
        found: list[int] = words[in_english & (self._lexicon.facts[ids[words], ENTRY] == 0)].tolist()
        return found


def _rounded(chance: NDArray[np.floating]) -> NDArray[np.float64]:
    return chance.astype(np.float64).round(3)
