"""Finds a user's phrases among the tokens of a batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from normalizer.languages import Language
from normalizer.text.tokens import Tokens


class Phrases:
    """`spell` gives the form in which two tokens must be equal. Any spaces may stand between them."""

    def __init__(self, phrases: Iterable[str], language: Language, spell: Callable[[str], str]) -> None:
        self._spell = spell
        self._phrases: set[tuple[str, ...]] = set()
        # By token: how many stand before it in a phrase, and that phrase's length.
        self._places: dict[str, set[tuple[int, int]]] = defaultdict(set)
        if listed := list(phrases):
            tokens = language.tokenize(listed)
            for post in tokens.posts():
                self._phrases.add(parts := self._parts(tokens, post))
                for place, part in enumerate(parts):
                    self._places[part].add((place, len(parts)))

    def __bool__(self) -> bool:
        return bool(self._places)

    def around(self, tokens: Tokens, token: int) -> list[range]:
        """Each phrase that a token is part of."""
        places = self._places.get(self._spell(tokens.original(token)), ())
        spans = (range(token - before, token - before + length) for before, length in places)
        within = (span for span in spans if span.start >= 0 and span.stop <= len(tokens.starts))
        return [span for span in within if self._parts(tokens, span) in self._phrases]

    def _parts(self, tokens: Tokens, span: range) -> tuple[str, ...]:
        return tuple([self._spell(tokens.original(token)) or "\n" for token in span])
