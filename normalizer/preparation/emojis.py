"""Emoji, by the names that the emoji library has for them."""

import functools
import re
from collections.abc import Iterator

import emoji

_PARTS = (
    r"[\xa9\xae\u200d\u203c-\u2bff\u3030\u303d\u3297\u3299\ufe0e\ufe0f"
    r"\U0001f000-\U0001faff\U000e0020-\U000e007f]"
)
_RUN = re.compile(f"{_PARTS}{_PARTS}*+")
_KEYCAP_BASES = frozenset("#*0123456789")
# Unless it is marked as an emoji, each of these is ordinary print.
_PRINT = frozenset("©®™")
_LONGEST = max(map(len, emoji.EMOJI_DATA))


def find(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _RUN.finditer(text):
        start, end = match.span()
        start -= match[0].startswith(("\u20e3", "\ufe0f\u20e3")) and text[start - 1] in _KEYCAP_BASES
        while start < end:
            size, name = _first(text[start : min(start + _LONGEST, end)])
            if name:
                yield start, start + size, name
            start += size


@functools.lru_cache(maxsize=10_000)
def _first(run: str) -> tuple[int, str | None]:
    """The longest emoji at the start, with any selector or joiner that is left over after it."""
    size = next((size for size in range(len(run), 0, -1) if run[:size] in emoji.EMOJI_DATA), 0)
    if not size or run[:size] in _PRINT:
        return 1, None
    return len(run) - len(run[size:].lstrip("\ufe0e\ufe0f\u200d")), emoji.EMOJI_DATA[run[:size]]["en"]
