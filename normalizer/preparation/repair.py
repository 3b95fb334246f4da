"""Mojibake, HTML entities and literal escapes, mended with ftfy."""

import functools
import re
from collections.abc import Iterator

from ftfy import fix_encoding
from ftfy.badness import is_bad
from ftfy.fixes import decode_escapes, fix_surrogates, unescape_html

_ENTITY = r"&(?:amp;){0,3}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,24});"
# Not \t, \b or \a, with which too many ordinary words begin.
_ESCAPE = r"""\\(?:u[0-9a-fA-F]{4}|U00[01][0-9a-fA-F]{5}|x[0-9a-fA-F]{2}|r\\n|n|(?<=\w.)'(?=\w))"""
# Of mojibake's characters, only these stand alone. The space was the second byte of à.
_PIECE = rf"{_ENTITY}|{_ESCAPE}|Ã |[^\x00-\x7f]"
_SUSPECT = re.compile(rf"(?=[&\\\x80-\U0010ffff])(?:{_PIECE}){{1,400}}+")
_HINT = re.compile(r"[&\\\x80-\x9fÂÃ]|[^\x00-\x7f]{2}")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
_PATH_OR_MARKUP = re.compile(r"\\(?![nrtuUx])[A-Za-z]{2}")


def find(text: str) -> Iterator[tuple[int, int, str]]:
    if (text.isascii() and "&" not in text and "\\" not in text) or not _HINT.search(text):
        return
    has_other_backslashes = bool(_PATH_OR_MARKUP.search(text))
    for match in _SUSPECT.finditer(text):
        (start, end), run = match.span(), match[0]
        if has_other_backslashes and "\\n" in run:
            continue
        # What stands beside it helps ftfy to tell mojibake from letters that are meant.
        before, after = _context(text[start - 1 : start]), _context(text[end : end + 1])
        if (mended := _mended(before, run, after)) != run:
            yield start, end, mended


def _context(character: str) -> str:
    return "a" if character.islower() else "A" if character.isupper() else " "


@functools.lru_cache(maxsize=5000)
def _mended(before: str, run: str, after: str) -> str:
    plain = fix_surrogates(decode_escapes(run)) if "\\" in run else run
    while plain != (unescaped := unescape_html(plain)):
        plain = unescaped
    if not plain.isascii() and is_bad(framed := before + plain + after):
        fixed = fix_encoding(framed)
        plain = fixed[1:-1] if fixed[0] + fixed[-1] == before + after else plain
    is_worse = len(_UNWRITABLE.findall(plain)) > len(_UNWRITABLE.findall(run))
    return plain if plain and not is_worse else run
