"""Folds text onto one byte for each code point, so that offsets carry over."""

import codecs
import string
import sys
import unicodedata
from collections.abc import Sequence

import numpy as np

BOUNDARY = "\1"  # between posts
FOREIGN = "~"  # a letter, mark or digit outside the alphabet, or what is left of a broken character
ELLIPSIS = "{"
SYMBOL = "}"  # emoji and the like
JOINER = "`"  # holds its neighbours together, in an emoji, a hashtag or a word
BACKTICK, TILDE = "[", "]"

APOSTROPHES = "’‘ʼ´＇"

# A language's own letters take the bytes above ASCII: first the small ones, then their capitals.
MAX_LETTERS = 64
_SMALL, _CAPITAL = bytes(range(128, 192)), bytes(range(192, 256))
SMALL_LETTERS = string.ascii_lowercase.encode() + _SMALL
CAPITALS = string.ascii_uppercase.encode() + _CAPITAL
# A word takes in the signs that make it something else: @name, #tag, $CASH, r/aww, f*ck, c++, o_O.
WORD_BYTES = SMALL_LETTERS + CAPITALS + (string.digits + FOREIGN + BACKTICK + "'_@#$&*+=%/\\^|<>-").encode()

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
        "`": BACKTICK,
        BOUNDARY: BOUNDARY,
        "…": ELLIPSIS,
        "~": TILDE,
        "\ufffd" + "".join(map(chr, range(0x80, 0xA0))): FOREIGN,
        # The last two stand inside an apostrophe that was decoded wrongly.
        "\ufe0e\ufe0f\u20e3·־׳״་༌〃〜～゛゜゠・™‚": JOINER,
    }.items()
    for character in characters
}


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


class Alphabet:
    """ASCII and a language's own `letters`, each given with its capital if it has one: "ñÑ", "ß", "iİ"."""

    def __init__(self, letters: Sequence[str] = ()) -> None:
        own = "".join(pair[0] for pair in letters if not pair[0].isascii())
        if len(own) > MAX_LETTERS:
            raise ValueError(f"An alphabet has at most {MAX_LETTERS} letters outside ASCII, not {len(own)}.")
        self.letters = string.ascii_lowercase + own
        self._characters = (bytes(range(128)).decode() + own).ljust(256, "\ufffe")
        self._bytes = codecs.charmap_build(self._characters)
        # Filled as characters are met; zero means not yet.
        self._folded_by_code = np.zeros(sys.maxunicode + 1, np.uint8)
        for pair in letters:
            for character, folded in zip(pair, (SMALL_LETTERS, CAPITALS), strict=False):
                self._folded_by_code[ord(character)] = folded[self.letters.index(pair[0])]

    def fold(self, text: str) -> bytes:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        folded = self._folded_by_code.take(codes)
        if 0 in (characters := folded.tobytes()):
            unmet = (folded == 0).nonzero()[0]
            for code in set(codes[unmet].tolist()):
                self._folded_by_code[code] = ord(_fold_character(chr(code)))
            folded[unmet] = self._folded_by_code.take(codes[unmet])
            return folded.tobytes()
        return characters

    def decode(self, folded: bytes) -> str:
        """Folded lower-case text in the language's own letters."""
        return codecs.charmap_decode(folded, "strict", self._characters)[0]

    def encode(self, words: str) -> bytes:
        """The reverse of `decode`. Any other character becomes a question mark, which no word holds."""
        return codecs.charmap_encode(words, "replace", self._bytes)[0]
