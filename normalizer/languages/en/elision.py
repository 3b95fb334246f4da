"""Finds an apostrophe that stands for the letters being restored: goin', 'em."""

import re

# An apostrophe that stands for letters is no quotation mark.
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘](?!(?:cause|cos|cuz|em|till?|bout|round|n)\b)\w", re.IGNORECASE)
_CLOSING_QUOTE = re.compile(r"\S(?<!in)['’](?!\w)", re.IGNORECASE)
# How far to look for the other end of a quotation.
_QUOTE_REACH = 280


def with_elision(replacement: str, text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span of the word, with that apostrophe. None if it shows that another word was meant: 'im."""
    if replacement == "and" and text.startswith(("'", "’"), end):  # rock 'n' roll, fish n' chips
        return start - text.endswith(("'", "’", "‘"), 0, start), end + 1
    word = text[start:end].lower()
    is_clipped = replacement.startswith(word) or (replacement.endswith("ng") and word.endswith("n"))
    # ol', wouldn', chilln', womens'
    if text.startswith(("'", "’"), end) and (is_clipped or replacement.endswith("'s")):
        is_quoted = _OPENING_QUOTE.search(text, max(start - _QUOTE_REACH, 0), end)
        return start, end if is_quoted else end + 1
    follows_mark = text.endswith(("'", "’", "‘"), 0, start)
    if follows_mark and not _CLOSING_QUOTE.search(text, start, end + _QUOTE_REACH):
        if replacement[1:].endswith(word):
            return start - (len(word) > 1), end
        if replacement[0] == word[0]:
            return None
    return start, end
