"""Runs a ranked bundle over a batch."""

import functools
from collections import defaultdict
from collections.abc import Container, Mapping
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.engine.detector import Detector, word_kinds
from normalizer.engine.features import Describer
from normalizer.engine.lexicon import FACTS, LAST_UNLISTED, STRETCHED, Lexicon
from normalizer.engine.literals import Literals
from normalizer.engine.merges import Merger
from normalizer.engine.proposers import Lists
from normalizer.engine.ranker import Ranker, chances
from normalizer.engine.shortlists import Described
from normalizer.engine.sites import SiteFinder, Sites, ranker_features
from normalizer.engine.spelling import Speller
from normalizer.engine.survey import Survey
from normalizer.engine.taught import Taught
from normalizer.languages import Language
from normalizer.model import Evidence, Proposal
from normalizer.text.tokens import Indices, Tokens

# Beside the ranking of one word: searching for an unlisted word's candidates, and looking for merges.
SEARCH_EFFORT, STRETCHED_EFFORT, TOKENS_TO_AN_EFFORT = 4, 8, 16
FAMILIAR_FROM = {"frequency": 14, "in_edited": 1, "like_name": 50, "like_interjection": 50}


class Engine:
    def __init__(self, bundle: Bundle, language: Language) -> None:
        self.settings: Mapping[str, Any] = language.settings["engine"]
        self._ranker = Ranker(bundle.arrays("ranker.npz"), ranker_features(language))
        self._lexicon = lexicon = Lexicon(bundle, language)
        self._lists = bundle.only("pairs.json.gz", "labels.json.gz", "change_odds.json")
        self._finder = SiteFinder(bundle, lexicon, self._describe)
        self._surveyor, shortlists = self._finder.surveyor, self._finder.shortlists
        self._detector = Detector(bundle.arrays("detector.npz"), word_kinds(lexicon, shortlists))
        self._cut = log(self.settings["detector_cut"] / (1 - self.settings["detector_cut"]))
        self._merger, self._literals = Merger(lexicon, bundle.json("merges.json")), Literals(language)
        self._taught = Taught(bundle.json("taught.json"), lexicon, shortlists)
        self.taught: Container[str] = self._taught

    @functools.cached_property
    def _describer(self) -> Describer:
        """Only a word outside the lexicon needs this, so a short command seldom waits for it."""
        lists = Lists(
            self._lists.json("pairs.json.gz"), self._lists.json("labels.json.gz"), mined={}, variants={}
        )
        return Describer(self._lexicon, Speller(self._lexicon), lists, self._lists.json("change_odds.json"))

    def _describe(self, word: str, word_id: int) -> Described:
        return self._describer.describe(word, word_id)

    def _chances(self, sites: Sites) -> NDArray[np.float64]:
        return _rounded(chances(self._ranker.scores(sites.features), sites.firsts, sites.owners))

    def _survey(self, tokens: Tokens) -> tuple[Survey, list[Proposal]]:
        """With the merges, which come first because letters that spell out a word look foreign."""
        batch = self._surveyor.survey(tokens)
        merges = list(self._merger.find(batch))
        for first, last, _, _ in merges:
            batch.discount(first, last)
        return batch, [merge for merge in merges if self._surveyor.in_language(batch, np.array(merge[0]))]

    def propose(self, tokens: Tokens, min_confidence: float) -> list[Proposal]:
        batch, merges = self._survey(tokens)
        chosen = self._ranked(batch, min_confidence)
        for token, lesson in self._taught.find(batch, chosen) if self._taught else ():
            chosen.pop(token, None)
            is_change = lesson.text != tokens.key(token) and lesson.confidence >= min_confidence
            is_free = self._surveyor.in_language(batch, np.array(token)) and not self._literals.holds(
                tokens, token
            )
            if is_change and is_free:
                chosen[token] = token, token, lesson.text, lesson.confidence
        for merge in merges:
            first, last, _, confidence = merge
            for token in range(first, last + 1):
                chosen.pop(token, None)
            if confidence and confidence >= min_confidence:
                chosen[first] = merge
        return sorted(chosen.values())

    def effort(self, tokens: Tokens) -> int:
        batch = self._surveyor.survey(tokens)
        ids = batch.ids[self._detected(batch)]
        efforts = np.select([ids == STRETCHED, ids <= LAST_UNLISTED], [STRETCHED_EFFORT, SEARCH_EFFORT], 1)
        return int(efforts.sum()) + len(batch.ids) // TOKENS_TO_AN_EFFORT

    def _detected(self, batch: Survey) -> Indices:
        places = self._finder.changeable(batch)
        if not len(places):
            return places
        return places[self._detector.scores(batch.ids, batch.cases, places) >= self._cut]

    def _ranked(self, batch: Survey, min_confidence: float) -> dict[int, Proposal]:
        chosen: dict[int, Proposal] = {}
        places = self._detected(batch)
        for sites in self._finder.describe(batch, places, skip_crowds=True) if len(places) else ():
            chance = self._chances(sites)
            rows = (chance >= min_confidence).nonzero()[0]
            columns = sites.tokens.take(sites.owners.take(rows)), sites.texts.take(rows), chance.take(rows)
            for token, text, confidence in zip(*(column.tolist() for column in columns), strict=True):
                is_best = token not in chosen or confidence >= chosen[token][3]
                if is_best and not self._literals.holds(batch.tokens, token):
                    chosen[token] = token, token, text, confidence
        return chosen

    def evidence(self, tokens: Tokens) -> dict[int, Evidence]:
        batch, words = self._survey(tokens)[0], tokens.words()
        candidates: dict[int, list[tuple[str, float]]] = defaultdict(list)
        for sites in self._finder.describe(batch, self._finder.changeable(batch)):
            rows = zip(
                self._chances(sites).tolist(), sites.tokens[sites.owners].tolist(), sites.texts, strict=True
            )
            for confidence, token, text in sorted(rows, reverse=True):
                candidates[token].append((text, confidence))
        for token, lesson in self._taught.find(batch, candidates) if self._taught else ():
            candidates[token] = [] if lesson.text == tokens.key(token) else [lesson[:2]]
        odds = self._detector.scores(batch.ids, batch.cases, words)
        columns = (
            words,
            _rounded(0.5 + np.tanh(odds / 2) / 2),
            self._surveyor.in_language(batch, words),
            odds >= self._cut,
        )
        return {
            token: Evidence(score, candidates[token], in_language, passed)
            for token, score, in_language, passed in zip(
                *(column.tolist() for column in columns), strict=True
            )
        }

    def outside_dictionary(self, tokens: Tokens) -> list[int]:
        batch, words = self._survey(tokens)[0], tokens.words()
        is_outside = self._lexicon.entries[batch.ids[words]] == 0
        found: list[int] = words[is_outside & self._surveyor.in_language(batch, words)].tolist()
        return found

    def is_familiar(self, word: str) -> bool:
        facts = dict(zip(FACTS, self._lexicon.facts_of(word), strict=True))
        return any(facts[name] >= least for name, least in FAMILIAR_FROM.items())


def _rounded(chance: NDArray[np.floating]) -> NDArray[np.float64]:
    return chance.astype(np.float64).round(3)
