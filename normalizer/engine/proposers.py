"""Proposes what a word could stand for, and notes how each candidate was found."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import log1p
from operator import itemgetter

from normalizer.bundle.pairs import Pairs
from normalizer.engine.lexicon import Lexicon
from normalizer.engine.shortlists import MINED_ROUTES, route_names
from normalizer.engine.spelling import Speller
from normalizer.text.stretching import STRETCH, capped, unstretched
from normalizer.text.tokens import is_plain

# For each candidate, its value for each route.
type Routes = dict[str, list[int]]
# For a word, the spellings that unannotated data ties it to, each with its values of MINED_ROUTES.
type Mined = Mapping[str, Mapping[str, Sequence[int]]]

MAX_MISSPELLED_LENGTH = 20
# Of the many that a stretched word has, the shortest. This bounds the work for one word.
MAX_SPELLINGS_FOR_RULES = 8
# The verdict on a variant that is often a slip, but has no one clear reading.
UNCLEAR = "?"


@dataclass(frozen=True, slots=True)
class Lists:
    """What is known of particular words. The last two cover only the lexicon, and so only training."""

    pairs: Pairs  # from the annotated posts
    labels: Pairs  # from the model-labelled ones, by capped spelling
    mined: Mined
    variants: Mapping[str, str]

    def outcomes(self, word: str) -> dict[str, Mapping[str, int]]:
        return {"pair": self.pairs.get(word, {}), "label": self.labels.get(capped(word), {})}


class Proposer:
    def __init__(self, lexicon: Lexicon, speller: Speller, lists: Lists) -> None:
        self._language, self._standard = lexicon.language, lexicon.standard
        self._speller, self._lists = speller, lists
        common_below = self._language.settings["spelling"]["split_unlisted_below"]
        self._common = set(takewhile(lambda word: lexicon.standard[word] < common_below, lexicon.standard))
        self._column = {name: column for column, name in enumerate(route_names(self._language))}
        firm = (
            "pair_count",
            "slang_sure",
            "slang_maybe",
            "unstretched",
            *(rule.__name__ for rule in self._language.rules),
        )
        self._firm_routes = itemgetter(*map(self._column.__getitem__, firm))

    def propose(self, word: str, is_listed: bool) -> Routes:
        if not (is_plain(word) or word in self._language.slang):
            return {}
        is_standard, stretch = word in self._standard, STRETCH.search(word)
        searched = STRETCH.sub(r"\1\1", word) if stretch else word
        is_searched = not is_standard and len(searched) <= MAX_MISSPELLED_LENGTH
        near = self._speller.near(searched, is_listed) if is_searched else []
        if not (is_listed or stretch or near or any(self._language.split(word, self._common))):
            return {}

        routes: Routes = defaultdict(lambda: [0] * len(self._column))
        self._add_listed(word, routes)
        self._add_by_rules(word, routes)

        spellings, slang = unstretched(word), self._language.slang
        for spelling in spellings:
            if spelling in self._standard or spelling in self._lists.pairs or spelling in slang:
                self._add_respelled(spelling, routes, unstretched=1)
        for spelling in () if is_standard else spellings[-MAX_SPELLINGS_FOR_RULES:]:
            if spelling not in self._standard and len(spelling) <= MAX_MISSPELLED_LENGTH:
                self._add_by_rules(spelling, routes, unstretched=1)
        for spelling, evidence in self._lists.mined.get(word, {}).items():
            self._add_respelled(spelling, routes, **dict(zip(MINED_ROUTES, evidence, strict=True)))
        for text in near:
            routes[text][self._column["near"]] = 1
        for text in self._speller.sounding_like(searched) if is_searched and is_listed else ():
            routes[text][self._column["sounds_like"]] = 1

        if (verdict := self._lists.variants.get(word)) == UNCLEAR:
            for route in routes.values():
                route[self._column["variant_unclear"]] = 1
        elif verdict:
            routes[verdict][self._column["variant"]] = 1
            for text, route in routes.items():
                route[self._column["variant_other"]] = text != verdict
        # A digit is a sound or a number, and never to be dropped: 9hours.
        for same in word, capped(word), word.strip("0123456789"):
            routes.pop(same, None)
        if is_standard:
            routes = {text: route for text, route in routes.items() if self._is_doubt(word, text, route)}
        return {text: route for text, route in routes.items() if not self._language.drops_meaning(word, text)}

    def _is_doubt(self, word: str, text: str, route: list[int]) -> bool:
        """Of a word that the dictionary has. A stray label is none, nor that it has two spellings: gray."""
        respellings = self._language.settings["spelling"]["respellings"]
        return any(self._firm_routes(route)) and self._language.rule_of(word, text) not in respellings

    def _add_listed(self, word: str, routes: Routes) -> None:
        for source, counts in self._lists.outcomes(word).items():
            seen = sum(counts.values())
            for text, count in counts.items():
                routes[text][self._column[f"{source}_count"]] = int(10 * log1p(count))
                routes[text][self._column[f"{source}_share"]] = int(100 * count / (seen + 0.5))
        for place, reading in enumerate(self._language.slang.get(word, ())):
            routes[reading.text][self._column["slang_sure" if reading.sure else "slang_maybe"]] = 1
            routes[reading.text][self._column["slang_second"]] = place > 0

    def _add_by_rules(self, spelling: str, routes: Routes, unstretched: int = 0) -> None:
        for rule in self._language.rules:
            for text in rule(spelling, self._standard):
                routes[text][self._column[rule.__name__]] = 1
                routes[text][self._column["unstretched"]] = unstretched

    def _add_respelled(self, spelling: str, routes: Routes, **how: int) -> None:
        """Add another spelling of the word if that is a word, and what it stands for if it is slang."""
        readings = self._readings(spelling)
        if spelling in self._standard or "kinship" in how:
            readings[spelling] = 0
        for text, share in readings.items():
            route = routes[text]
            for name, value in (*how.items(), ("by_reading", share)):
                route[self._column[name]] = max(route[self._column[name]], value)

    def _readings(self, spelling: str) -> dict[str, int]:
        """What a spelling often stands for, in percent. The slang list counts as one annotated case."""
        cases: dict[str, float] = dict(self._lists.pairs.get(spelling, ()))
        total = sum(cases.values()) + 1
        for reading in self._language.slang.get(spelling, ())[:1]:
            cases[reading.text] = cases.get(reading.text, 0) + (0.9 if reading.sure else 0.4)
        return {text: int(100 * count / total) for text, count in cases.items() if count > total / 5}
