"""Runs the paper's system one post at a time, through python-crfsuite."""

import threading
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from normalizer.bundle import Bundle
from normalizer.languages import Language
from normalizer.model import NOISY, Evidence, Proposal
from normalizer.paper.features import affix_features, word_features
from normalizer.paper.pos import VERB, PosTagger, open_tagger
from normalizer.paper.rules import Rules
from normalizer.text.tokens import TITLE, Tokens, is_plain


def detector_features(
    keys: Sequence[str], cases: Sequence[int], tags: Sequence[str], rules: Rules
) -> list[list[str]]:
    """All twelve groups of section 3.1: local context (1), part of speech (3), and those of the word."""
    words = ["<s>", *keys, "</s>"]
    features = []
    for place, (case, tag) in enumerate(zip(cases, tags, strict=True)):
        left, word, right = words[place : place + 3]
        own = word_features(word, rules)
        listed = word in rules.abbreviations
        context = [f"left={left}", f"right={right}", f"tag={tag}", f"word+tag={word}+{tag}"]
        kind = [f"{own[1]}+{tag}", f"{own[1]}+{case == TITLE}", f"listed={listed}+{own[1]}"]
        features.append(own + affix_features(word) + context + kind)
    return features


class Taggers(threading.local):
    """A tagger holds the sequence that it is working on. A lock would stay held in a forked child.

    The base class keeps the arguments, and so the weights, alive.
    """

    def __init__(self, pos_weights: bytes, detector_weights: bytes, words: frozenset[str]) -> None:
        self.pos, self.detector = PosTagger(pos_weights, words), open_tagger(detector_weights)


class PaperModel:
    def __init__(self, bundle: Bundle, language: Language) -> None:
        self.settings: Mapping[str, Any] = language.settings["paper"]
        self.taught: Container[str] = ()
        words = frozenset(bundle.lines("vocabulary.txt"))
        self._rules = Rules(language, words, bundle.json("abbreviations.json"))
        self._taggers = Taggers(bundle.read("pos.crfsuite"), bundle.read("detector.crfsuite"), words)

    def propose(self, tokens: Tokens, min_confidence: float) -> list[Proposal]:
        return [
            (token, token, *candidates[0])
            for token, tag, score in self._detect(tokens)
            if score >= min_confidence and (candidates := self._candidates(tokens.key(token), tag, score))
        ]

    def effort(self, tokens: Tokens) -> int:
        """Too low, as by the true figure this slow model could not read ordinary pages."""
        return len(tokens.starts) // 8

    def evidence(self, tokens: Tokens) -> dict[int, Evidence]:
        return {
            token: Evidence(score, self._candidates(tokens.key(token), tag, score))
            for token, tag, score in self._detect(tokens)
        }

    def outside_dictionary(self, tokens: Tokens) -> list[int]:
        return [token for token in tokens.words().tolist() if tokens.key(token) not in self._rules.words]

    def is_familiar(self, word: str) -> bool:
        return False

    def _detect(self, tokens: Tokens) -> Iterator[tuple[int, str, float]]:
        """Each word's token, part of speech and probability of being noisy."""
        words, cases = set(tokens.words().tolist()), tokens.cases().tolist()
        for post in filter(None, tokens.posts()):
            tags = self._taggers.pos.tag([tokens.original(token) for token in post])
            keys, detector = list(map(tokens.key, post)), self._taggers.detector
            detector.set(detector_features(keys, cases[post.start : post.stop], tags, self._rules))
            scores = [round(detector.marginal(NOISY, place), 3) for place in range(len(post))]
            yield from (each for each in zip(post, tags, scores, strict=True) if each[0] in words)

    def _candidates(self, word: str, tag: str, score: float) -> list[tuple[str, float]]:
        """What the rules propose, in the paper's order."""
        if not (is_plain(word) or word in self._rules.abbreviations):
            return []
        return [(text, score) for text in dict.fromkeys(self._rules.in_order(word, is_verb=tag == VERB))]
