"""The user's options and the guard: which of a model's proposals become edits."""

import functools
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from normalizer.errors import OptionError
from normalizer.languages import Language
from normalizer.model import Model, Proposal
from normalizer.phrases import Phrases
from normalizer.results import RULES
from normalizer.text.casing import as_typed, plain
from normalizer.text.stretching import STRETCH
from normalizer.text.tokens import Tokens

KEPT = "on the keep list"


class Approved(NamedTuple):
    replacement: str
    rule: str
    with_capitals: str  # for a post that uses them


def _listed(values: Iterable[str], option: str) -> list[str]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if wrong := [value for value in listed if not isinstance(value, str)]:
        raise OptionError(f"`{option}` takes words, as strings, not {wrong[0]!r}.")
    return listed


def _rules(names: Iterable[str], option: str) -> frozenset[str]:
    rules = frozenset(_listed(names, option))
    if unknown := sorted(rules.difference(RULES)):
        raise OptionError(f"There is no rule {unknown[0]!r}. The rules are: {', '.join(RULES)}.")
    return rules


class Rules(NamedTuple):
    enable: frozenset[str]
    disable: frozenset[str]
    as_annotated: bool

    @classmethod
    def of(cls, enable: Iterable[str], disable: Iterable[str], as_annotated: bool) -> Rules:
        return cls(_rules(enable, "enable"), _rules(disable, "disable"), as_annotated)


class Lists(NamedTuple):
    """In one form, however they were given."""

    keep: list[str]
    keep_exact: list[str]
    replacements: dict[str, str]

    @classmethod
    def of(cls, keep: Iterable[str], keep_exact: Iterable[str], replacements: Mapping[str, str]) -> Lists:
        if not isinstance(replacements, Mapping):
            raise OptionError(
                "`replacements` takes a dict from word to text. For a file, use read_replacements()."
            )
        custom = {plain(word): replacements[word] for word in _listed(replacements, "replacements")}
        return cls(
            sorted({plain(word).strip("'") for word in _listed(keep, "keep")}),
            sorted({as_typed(word).strip("'") for word in _listed(keep_exact, "keep_exact")}),
            {word: custom[word] for word in sorted(custom)},
        )


class Options:
    def __init__(self, language: Language, model: Model, rules: Rules, lists: Lists) -> None:
        self._language, self._taught, self._guarded = language, model.taught, not rules.as_annotated
        self._disabled, self.lists = rules.disable, lists
        self._off = set(model.settings["off"]) - rules.enable
        if rules.as_annotated:
            self._off.discard("interjection")
        self._kept = frozenset(lists.keep)
        kept_phrases = Phrases((each for each in lists.keep if " " in each), language, plain)
        self._kept_phrases = list(filter(None, [kept_phrases, Phrases(lists.keep_exact, language, as_typed)]))
        self._custom = dict(lists.replacements)
        self._custom_keys = frozenset(map(self._custom_key, self._custom))
        if "custom" in self._disabled:
            self._custom.clear()
        self._custom_phrases = Phrases(self._custom, language, plain)
        choices = sorted(self._disabled), sorted(self._off - self._disabled), self._guarded, lists
        self.digest = hashlib.sha256(ascii(choices).encode()).hexdigest()
        self.review = functools.lru_cache(maxsize=20_000)(self._review)

    def _custom_key(self, word: str) -> str:
        """That of its first word."""
        text, keys = self._custom[word], self._language.tokenize([word]).folded.split()
        if not word or list(map(len, keys)) != list(map(len, word.split())):
            raise OptionError(f"Cannot replace {word!r}: a replacement is for words, without punctuation.")
        if not isinstance(text, str) or not text.strip():
            raise OptionError(f"The replacement for {word!r} is empty. Give the text to write.")
        if self._language.has_slur(text):
            raise OptionError(f"The replacement for {word!r} holds a slur, which tweetnorm never writes.")
        return keys[0]

    def keeps(self, word: str) -> bool:
        return not self._kept.isdisjoint([word, *word.split()])

    def keeps_at(self, tokens: Tokens, first: int, last: int) -> bool:
        """For what is kept only in a phrase, or in one case."""
        span = range(first, last + 1)
        return any(phrases.around(tokens, token) for phrases in self._kept_phrases for token in span)

    def keeps_span(self, tokens: Tokens, start: int, end: int) -> bool:
        """For a hashtag, a mention, a link or an emoji, which is listed as it is written."""
        if not (self._kept or self._kept_phrases):
            return False
        word, token = plain(tokens.text[start:end]), int(tokens.starts.searchsorted(start, "right")) - 1
        return word in self._kept or self.keeps_at(tokens, token, token)

    def _review(self, original: str, replacement: str) -> Approved | str:
        """What to write, or the reason to leave the word."""
        word = plain(original)
        if self.keeps(word):
            return KEPT
        if word in self._custom:
            return Approved(replacement, "custom", replacement)
        if self._guarded and (replacement := self._language.vetted(word, replacement)) == word:
            return "stopped by the guard"
        if (rule := self._language.rule_of(word, replacement)) in self._disabled:
            return f"{rule} is disabled"
        if rule in self._off and word not in self._taught:
            return f"{rule} is not enabled"
        if "elongation" in self._disabled and STRETCH.search(word):
            return "elongation is disabled"
        return Approved(replacement, rule, self._language.with_capitals(replacement))

    def with_lists(self, tokens: Tokens, proposals: list[Proposal]) -> list[Proposal]:
        """Put the user's own replacements in place of the model's, and drop what touches a kept phrase."""
        if self._custom:
            own = list(self._own_proposals(tokens))
            taken = {token for first, last, _, _ in own for token in range(first, last + 1)}
            proposals = sorted(
                own + [each for each in proposals if taken.isdisjoint(range(each[0], each[1] + 1))]
            )
        if self._kept_phrases:
            return [each for each in proposals if not self.keeps_at(tokens, each[0], each[1])]
        return proposals

    def _own_proposals(self, tokens: Tokens) -> Iterator[Proposal]:
        """The first phrase wins, and of those that start together, the longest."""
        free = 0
        for token, key in zip(tokens.words().tolist(), tokens.folded.split(), strict=True):
            if key in self._custom_keys and token >= free:
                spans = [span for span in self._custom_phrases.around(tokens, token) if span.start == token]
                if span := max(spans, key=len, default=None):
                    free = span.stop
                    yield token, free - 1, self._custom[plain(" ".join(map(tokens.original, span)))], 1.0
