"""The user's options and the guard: which of a model's proposals become edits."""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from normalizer.errors import OptionError
from normalizer.languages import Language
from normalizer.model import Model, Proposal
from normalizer.results import RULES
from normalizer.text.casing import plain
from normalizer.text.stretching import STRETCH
from normalizer.text.tokens import Tokens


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
    enabled: frozenset[str]
    disabled: frozenset[str]

    @classmethod
    def of(cls, enable: Iterable[str], disable: Iterable[str]) -> Rules:
        return cls(_rules(enable, "enable"), _rules(disable, "disable"))


class Options:
    def __init__(
        self,
        language: Language,
        model: Model,
        rules: Rules,
        as_annotated: bool,
        keep: Iterable[str],
        replacements: Mapping[str, str],
    ) -> None:
        self._language, self._taught, self._guarded = language, model.taught, not as_annotated
        self._disabled = rules.disabled
        self._off = set(model.settings["off"]) - rules.enabled
        if as_annotated:
            self._off.discard("interjection")
        self._kept = frozenset(plain(word).strip("'") for word in _listed(keep, "keep"))
        if not isinstance(replacements, Mapping):
            raise OptionError(
                "`replacements` takes a dict from word to text. For a file, use read_replacements()."
            )
        self._custom = {plain(word): replacements[word] for word in _listed(replacements, "replacements")}
        self._custom_keys = frozenset(map(self._custom_key, self._custom))
        if "custom" in self._disabled:
            self._custom.clear()
        rules_off = sorted(self._disabled), sorted(self._off - self._disabled)
        choices = rules_off, self._guarded, sorted(self._kept), sorted(self._custom.items())
        self.digest = hashlib.sha256(ascii(choices).encode()).hexdigest()
        self.review = functools.lru_cache(maxsize=20_000)(self._review)

    def _custom_key(self, word: str) -> str:
        text, keys = self._custom[word], self._language.tokenize([word]).folded
        if len(keys.split()) != 1 or len(keys.strip()) != len(word):
            raise OptionError(f"Cannot replace {word!r}: a replacement is for one word, without punctuation.")
        if not isinstance(text, str) or not text.strip():
            raise OptionError(f"The replacement for {word!r} is empty. Give the text to write.")
        if self._language.has_slur(text):
            raise OptionError(f"The replacement for {word!r} holds a slur, which tweetnorm never writes.")
        return keys.strip()

    def keeps(self, word: str) -> bool:
        return not self._kept.isdisjoint([word, *word.split()])

    def _review(self, original: str, replacement: str) -> Approved | str:
        """What to write, or the reason to leave the word."""
        word = plain(original)
        if self.keeps(word):
            return "on the keep list"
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

    def with_custom(self, tokens: Tokens, proposals: list[Proposal]) -> list[Proposal]:
        """Put the user's own replacements in place of whatever the model proposes for those words."""
        if not self._custom:
            return proposals
        own: dict[int, Proposal] = {}
        for token, key in zip(tokens.words().tolist(), tokens.folded.split(), strict=True):
            if key in self._custom_keys and (text := self._custom.get(plain(tokens.original(token)))):
                own[token] = (token, token, text, 1.0)
        others = [each for each in proposals if own.keys().isdisjoint(range(each[0], each[1] + 1))]
        return sorted([*others, *own.values()])
