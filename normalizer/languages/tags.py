"""Reads the language tag that a source gives a post."""

import functools
import re
import string
import unicodedata

# Besides English: undetermined, several, uncoded, no language, and the private range where X has its
# codes for posts of only hashtags, links or the like.
_MAY_BE_ENGLISH = re.compile(
    r"(eng?|english|und|mul|mis|zxx|art|unknown|none|null|nan|q[a-t][a-z]|)([-_].*)?"
)
_PADDING = string.punctuation + string.whitespace


@functools.lru_cache(maxsize=1024)
def is_other_language(tag: str | None) -> bool:
    return isinstance(tag, str) and not _MAY_BE_ENGLISH.fullmatch(
        unicodedata.normalize("NFKC", tag).strip(_PADDING).lower()
    )
