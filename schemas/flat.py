"""Records of no known maker: an object with the text in one of its fields."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from typing import Any

from schemas import x
from schemas.errors import no_text
from schemas.fields import as_author, as_id, as_text, child, keys_named, take_lang
from schemas.post import Fields, Post
from schemas.times import as_time

# In order of preference. Next to one of the first three, `text` is the cut copy.
TEXT_NAMES = ("note_tweet.text", "extended_tweet.full_text", "full_text", "text", "tweet", "tweet_text")
# These stand for the text only where none of those does, and only one of them is there.
LESSER_TEXT_NAMES = (
    *("content", "body", "selftext", "message", "comment", "caption"),
    *("tweet_content", "post_text", "comment_text", "review_text"),
)
# snscrape has this beside its `content`.
RAW_TEXT_NAME = "raw_content"
ERROR_NAMES = ("code", "error", "level", "status", "ok", "success")  # whose `message` is no post
ID_NAMES = ("id_str", "id", "tweet_id", "status_id", "post_id")
LANG_NAMES = ("lang", "language", "langs")
TIME_NAMES = ("created_at", "created_utc", "date_unixtime", "timestamp", "date", "ts")
AUTHOR_NAMES = (
    "author_id",
    "user_id_str",
    "user_id",
    "user.id_str",
    "user.id",
    "author.id",
    "did",
    "from_id",
)
ACCOUNT_NAMES = ("author", "user", "account")  # a string here is a name, and no id
PLATFORM_NAMES = ("platform",)
PARTS = ID_NAMES, LANG_NAMES, TIME_NAMES, AUTHOR_NAMES, ACCOUNT_NAMES, PLATFORM_NAMES


@dataclass(slots=True, init=False, unsafe_hash=True)
class Layout:
    """Which keys hold each part of a post. Worked out once for all records with the same keys."""

    texts: tuple[str, ...]
    title: str | None  # which goes before the text of a Reddit submission
    is_sure: bool  # that the text is under them, and not in an envelope beside them
    id: str | None
    lang: str | None
    time: str | None
    author: str | None
    account: str | None
    platform: str | None
    escaped: bool

    def __init__(self, keys: Collection[str]) -> None:
        found = keys_named(
            keys, chain(TEXT_NAMES, LESSER_TEXT_NAMES, [RAW_TEXT_NAME, "title"], ERROR_NAMES, *PARTS)
        )
        self.texts = tuple(found[name] for name in TEXT_NAMES if name in found)
        self.is_sure = bool(self.texts)
        lesser = [RAW_TEXT_NAME] if RAW_TEXT_NAME in found else [n for n in LESSER_TEXT_NAMES if n in found]
        if lesser == ["message"] and not found.keys().isdisjoint(ERROR_NAMES):
            lesser = []
        self.texts = self.texts or tuple(found[name] for name in lesser if len(lesser) == 1)
        self.title = found.get("title") if not self.is_sure and lesser == ["selftext"] else None
        self.id, self.lang, self.time, self.author, self.account, self.platform = (
            next(filter(None, map(found.get, names)), None) for names in PARTS
        )
        self.escaped = not x.OWN_FIELDS.isdisjoint(keys)

    def __call__(self, fields: Fields) -> list[Post]:
        key = self.texts[0]
        if not self.is_sure and type(fields[key]) in (dict, list):
            raise no_text()
        if self.title:
            parts = (as_text(fields.pop(each) or "") for each in (self.title, key))
            return self.posts("\n\n".join(filter(None, parts)), fields, self.id)
        if not fields[key]:  # in a table, the column for long texts is empty for short ones
            strings = [other for other in self.texts if type(fields[other]) is str]
            key = min(strings, key=lambda other: not fields[other], default=key)
        return self.posts(fields.pop(key), fields, self.id)

    def posts(self, text: Any, fields: Fields, id_key: str | None) -> list[Post]:
        text = x.unescape(as_text(text)) if self.escaped else as_text(text)
        post_id = as_id(fields.pop(id_key)) if id_key else None
        lang = take_lang(fields, self.lang) if self.lang else None
        platform, author, time = self.platform_of(fields), self.author_of(fields), self.time_of(fields)
        return [Post(text, post_id, lang, fields, platform, author, time)]

    def platform_of(self, fields: Fields) -> str | None:
        if self.escaped:
            return x.PLATFORM
        named = fields.get(self.platform) if self.platform else None
        return named if named and type(named) is str else None

    def author_of(self, fields: Fields) -> str | None:
        if self.author:
            return as_author(fields.get(self.author))
        return as_author(child(fields, self.account)) if self.account else None

    def time_of(self, fields: Fields) -> str | None:
        return as_time(fields.get(self.time)) if self.time else None
