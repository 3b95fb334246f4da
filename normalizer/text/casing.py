"""Writes a replacement the way its author wrote the word."""

import re

from normalizer.text.alphabet import APOSTROPHES

_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
_WORD_START = re.compile(r"""(?<![^\s"“(])[^\W\d_][^\W_]?""")
# How far to look for the words around a token.
_REACH = 12


def plain(original: str) -> str:
    """A word as lists hold it."""
    return as_typed(original).lower()


def as_typed(original: str) -> str:
    """The same, with its capitals."""
    return " ".join(original.split()).translate(_APOSTROPHES)


def is_acronym(word: str, replacement: str) -> bool:
    """Whether all of a word's letters, or all but one, are the initials of a phrase."""
    if " " not in replacement:
        return False
    letters = set(word)
    return len(letters - {part[0] for part in replacement.split()}) <= 1 < len(letters)


def uses_capitals(text: str) -> bool:
    """Whether the author begins any word with a capital, shouting aside."""
    return not text.islower() and any(start[0].istitle() for start in _WORD_START.finditer(text))


def follow_case(replacement: str, text: str, start: int, end: int) -> str:
    """Give `replacement` the case of `text[start:end]`. Capitals of its own stay."""
    original = text[start:end]
    if original.islower():
        return replacement
    if len(replacement) > 1 and original.lower().startswith(replacement) and not original.isupper():
        return original[: len(replacement)]  # LeBronnn
    is_upper = original.removesuffix("s").isupper()
    is_letter = sum(map(str.isalpha, original)) <= 1
    is_initials = is_letter or (is_upper and is_acronym(original.lower(), replacement))
    if is_upper and not is_initials:
        return replacement.upper()
    if is_initials:  # They do not tell how the author writes; the words around them do.
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        if (before + after).isupper() and sum(map(str.isalpha, before + after)) > 1:
            return replacement.upper()
        previous = before.split()[-1] if before.strip() and "\n" not in before[-2:] else ""
        is_in_sentence = previous[-1:].isalpha() or previous.endswith(",")
        is_in_title = previous.istitle() and not after.lstrip()[:1].islower()
        if is_in_sentence and not is_in_title and not previous.startswith("@"):
            return replacement

    is_capitalized = original[0].isupper() and replacement.islower()
    return replacement[0].upper() + replacement[1:] if is_capitalized else replacement
