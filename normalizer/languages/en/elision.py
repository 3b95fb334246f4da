"""Finds an apostrophe that stands for the letters being restored: goin', 'em."""

import re

# An apostrophe that stands for letters is no quotation mark.
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘](?!(?:cause|cos|cuz|em|till?|bout|round|n)\b)\w", re.IGNORECASE)
_CLOSING_QUOTE = re.compile(r"\S(?<!in)['’](?!\w)", re.IGNORECASE)
# How far to look for the other end of a quotation.
_QUOTE_REACH = 280


def with_elision(replacement: str, text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the word, with that apostrophe."""
    if replacement == "and" and text.startswith(("'", "’"), end):  # rock 'n' roll, fish n' chips
        return start - text.endswith(("'", "’", "‘"), 0, start), end + 1
    is_clipped = replacement.startswith(word := text[start:end].lower()) or (replacement[-2:], word[-1]) == (
        "ng",
        "n",
    )
    if text.startswith(("'", "’"), end) and is_clipped:  # ol', wouldn', chilln'
        is_quoted = _OPENING_QUOTE.search(text, max(start - _QUOTE_REACH, 0), end)
        return start, end if is_quoted else end + 1
    if text.endswith(("'", "’", "‘"), 0, start) and replacement[1:].endswith(text[start:end].lower()):
        is_quoted = _CLOSING_QUOTE.search(text, start, end + _QUOTE_REACH)
        return start if is_quoted or end - start == 1 else start - 1, end
    return start, end
