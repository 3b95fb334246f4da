"""Records of no known maker: an object with the text in one of its fields."""

from collections.abc import Collection
from typing import Any

from schemas import x
from schemas.fields import as_id, as_text, keys_named, take_lang
from schemas.post import Fields, Post

# In order of preference. Next to one of the first three, `text` is the cut copy.
TEXT_NAMES = ("note_tweet.text", "extended_tweet.full_text", "full_text", "text", "tweet", "tweet_text")
ID_NAMES = ("id_str", "id", "tweet_id", "status_id", "post_id")
LANG_NAMES = ("lang", "language", "langs")


class Layout:
    """Which keys hold the text, id and language. Worked out once for all records with the same keys."""

    __slots__ = ("escaped", "id", "lang", "texts")

    def __init__(self, keys: Collection[str]) -> None:
        found = keys_named(keys, TEXT_NAMES + ID_NAMES + LANG_NAMES)
        self.texts = [found[name] for name in TEXT_NAMES if name in found]
        self.id = next(filter(None, map(found.get, ID_NAMES)), None)
        self.lang = next(filter(None, map(found.get, LANG_NAMES)), None)
        self.escaped = not x.OWN_FIELDS.isdisjoint(keys)

    def __call__(self, fields: Fields) -> list[Post]:
        key = self.texts[0]
        if not fields[key]:  # in a table, the column for long texts is empty for short ones
            strings = [other for other in self.texts if type(fields[other]) is str]
            key = min(strings, key=lambda other: not fields[other], default=key)
        return self.posts(fields.pop(key), fields, self.id)

    def posts(self, text: Any, fields: Fields, id_key: str | None) -> list[Post]:
        text = x.unescape(as_text(text)) if self.escaped else as_text(text)
        post_id = as_id(fields.pop(id_key)) if id_key else None
        return [Post(text, post_id, take_lang(fields, self.lang) if self.lang else None, fields)]
