"""The user's options and the guard: which of a model's proposals become edits."""

import functools
from collections.abc import Iterable, Mapping

from normalizer import guard
from normalizer.alphabet import APOSTROPHES
from normalizer.errors import OptionError
from normalizer.model import Proposal
from normalizer.naming import rule_of
from normalizer.results import RULES
from normalizer.rules import STRETCH
from normalizer.tokens import Tokens, tokenize

_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


def plain(original: str) -> str:
    """A word as lists hold it."""
    return " ".join(original.split()).lower().translate(_APOSTROPHES)


def _listed(values: Iterable[str], option: str) -> list[str]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if wrong := [value for value in listed if not isinstance(value, str)]:
        raise OptionError(f"`{option}` takes words, as strings, not {wrong[0]!r}.")
    return listed


class Policy:
    def __init__(
        self, disable: Iterable[str], keep: Iterable[str], replacements: Mapping[str, str], guarded: bool
    ) -> None:
        self._disabled = frozenset(_listed(disable, "disable"))
        if unknown := sorted(self._disabled.difference(RULES)):
            raise OptionError(f"There is no rule {unknown[0]!r}. The rules are: {', '.join(RULES)}.")
        self._kept = frozenset(plain(word).strip("'") for word in _listed(keep, "keep"))
        self._guarded = guarded
        if not isinstance(replacements, Mapping):
            raise OptionError(
                "`replacements` takes a dict from word to text. For a file, use read_replacements()."
            )
        self._custom = {plain(word): replacements[word] for word in _listed(replacements, "replacements")}
        self._custom_keys = frozenset(map(self._custom_key, self._custom))
        if "custom" in self._disabled:
            self._custom.clear()
        self.review = functools.lru_cache(maxsize=20_000)(self._review)

    def _custom_key(self, word: str) -> str:
        text, keys = self._custom[word], tokenize([word]).folded
        if len(keys.split()) != 1 or len(keys.strip()) != len(word):
            raise OptionError(f"Cannot replace {word!r}: a replacement is for one word, without punctuation.")
        if not isinstance(text, str) or not text.strip():
            raise OptionError(f"The replacement for {word!r} is empty. Give the text to write.")
        if guard.has_slur(text):
            raise OptionError(f"The replacement for {word!r} holds a slur, which tweetnorm never writes.")
        return keys.strip()

    def keeps(self, word: str) -> bool:
        return not self._kept.isdisjoint([word, *word.split()])

    def _review(self, original: str, replacement: str) -> tuple[str, str] | str:
        """The replacement to write and its rule, or the reason to leave the word."""
        word = plain(original)
        if self.keeps(word):
            return "on the keep list"
        if word in self._custom:
            return replacement, "custom"
        if self._guarded and (replacement := guard.vetted(word, replacement)) == word:
            return "stopped by the guard"
        if (rule := rule_of(word, replacement)) in self._disabled:
            return f"{rule} is disabled"
        if "elongation" in self._disabled and STRETCH.search(word):
            return "elongation is disabled"
        return replacement, rule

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
