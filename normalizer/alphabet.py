"""Folds text onto a small ASCII alphabet, one byte for each code point, so that offsets carry over."""

import string
import sys
import unicodedata

import numpy as np

BOUNDARY = "\1"  # between posts
FOREIGN = "~"  # a letter, mark or digit outside ASCII
ELLIPSIS = "{"
SYMBOL = "}"  # emoji and the like
JOINER = "`"  # holds its neighbours together, in an emoji, a hashtag or a word

APOSTROPHES = "’‘ʼ´＇"

# A word takes in the signs that make it something else: @name, #tag, $CASH, r/aww, f*ck, c++, o_O.
WORD_CHARACTERS = string.ascii_letters + string.digits + FOREIGN + "'_@#$&*+=%/\\^|<>-"

_SPECIAL = {
    character: folded
    for characters, folded in {
        "\n\r\u2028\u2029": "\n",
        APOSTROPHES: "'",
        "“”„«»‹›「」": '"',
        "[{": "(",
        "]}": ")",
        "‐‑‒–−": "-",
        "—": ",",
        "°‰×": "%",
        "`": "^",
        BOUNDARY: BOUNDARY,
        "…": ELLIPSIS,
        "~": SYMBOL,
        "\ufe0e\ufe0f\u20e3·־׳״་༌〃〜～゛゜゠・": JOINER,
    }.items()
    for character in characters
}

# Filled as characters are met; zero means not yet.
_folded_by_code = np.zeros(sys.maxunicode + 1, np.uint8)


def _fold_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isspace():
        return " "
    if character.isascii():
        return character if character.isprintable() else SYMBOL
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return FOREIGN
    if category[0] == "P" and (narrow := unicodedata.normalize("NFKC", character)[0]).isascii():
        return _fold_character(narrow)
    return {"Cf": JOINER, "Sc": "$"}.get(category, SYMBOL)


def fold(text: str) -> bytes:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    folded = _folded_by_code.take(codes)
    if 0 in (characters := folded.tobytes()):
        unmet = (folded == 0).nonzero()[0]
        for code in set(codes[unmet].tolist()):
            _folded_by_code[code] = ord(_fold_character(chr(code)))
        folded[unmet] = _folded_by_code.take(codes[unmet])
        return folded.tobytes()
    return characters
