"""Tokens that are certainly meant as they stand, however like noise they are."""

from normalizer.languages import Language
from normalizer.text.stretching import STRETCH
from normalizer.text.tokens import Tokens

# What may be left between the halves of a word.
_APOSTROPHE_MARKS = frozenset("'’‘?\"")
_QUOTES = ('""', "“”")


class Literals:
    def __init__(self, language: Language) -> None:
        self._pairs = {tuple(pair.split()) for (pair,) in language.rows("fragments.txt")}
        self._halves = {half for pair in self._pairs for half in pair}
        self._units = frozenset(language.settings["engine"]["units"])

    def holds(self, tokens: Tokens, token: int) -> bool:
        original = tokens.original(token)
        if _is_quoted(tokens, token) or (len(original) == 1 and _is_symbol(tokens, token)):
            return True
        if original.isdigit() and tokens.key(token + 1) in self._units:
            return True
        if not original.islower() and _is_camel_case(original):
            return True
        return tokens.key(token) in self._halves and self._is_half(tokens, token)

    def _is_half(self, tokens: Tokens, token: int) -> bool:
        """Of a word that a tokenizer or a lost apostrophe has parted: gon na, didn t, I ? m."""
        before, after = (
            tokens.key(token + step * (1 + (tokens.original(token + step) in _APOSTROPHE_MARKS)))
            for step in (-1, 1)
        )
        return (before, word := tokens.key(token)) in self._pairs or (word, after) in self._pairs


def _is_camel_case(word: str) -> bool:
    """A name or a code: iPlay, WallSt, CUs. One that is stretched is shouted: NOOooo."""
    rest = word[1:]
    return rest != rest.lower() and word != word.upper() and not STRETCH.search(word.lower())


def _is_quoted(tokens: Tokens, token: int) -> bool:
    """A word alone in quotes is being spoken of."""
    return tokens.text[tokens.starts.item(token) - 1] + tokens.text[tokens.ends.item(token)] in _QUOTES


def _is_symbol(tokens: Tokens, token: int) -> bool:
    """A character in a face or a formula: •u•, u + v."""
    start = tokens.starts.item(token)
    before, after = tokens.text[start - 1], tokens.text[start + 1]
    is_framed = before == after and not before.isspace() and before not in ".,'’"
    return is_framed or not {"=", "+"}.isdisjoint((tokens.key(token - 1), tokens.key(token + 1)))
