"""Posts from X: API v1.1, API v2, twarc2 and the account archive."""

import re
from collections.abc import Iterator
from typing import Any

from schemas.fields import as_author, as_id, as_text, child, children, id_if_any, take_lang
from schemas.post import Deletion, Fields, Post
from schemas.times import as_time

PLATFORM = "x"

TWARC_COLUMNS = ("__twarc.version", "public_metrics.like_count", "referenced_tweets.replied_to.id")
# Names that only X uses. `author_id`, `full_text` and the like are too common to mark a record as X's.
# Later versions of v2 say "post" where earlier ones say "tweet".
OWN_FIELDS = frozenset(
    {
        *("id_str", "extended_tweet", "retweeted_status", "display_text_range", "possibly_sensitive"),
        *("edit_history_tweet_ids", "note_tweet", "referenced_tweets"),
        *("edit_history_post_ids", "note_post", "referenced_posts"),
        *("public_metrics", "reply_settings", "context_annotations", "matching_rules", "__twarc"),
        *TWARC_COLUMNS,
    }
)
LONG_TEXTS = (("note_tweet", "text"), ("note_post", "text"), ("extended_tweet", "full_text"))
LONG_TEXT_KEYS = [name for holder, key in LONG_TEXTS for name in (holder, f"{holder}.{key}")]

# A message with only one of these keys reports on the stream, an account or an earlier post.
NOTICES = frozenset(
    {
        *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
        *("friends", "friends_str", "control", "drop", "undrop", "withheld", "tweet_edit"),
        *("user_delete", "user_undelete", "user_protect", "user_unprotect", "user_suspend", "user_unsuspend"),
        *("user_profile_modification", "like", "follower", "following"),
        *("favorite_events", "follow_events", "tweet_delete_events", "user_event", "replay_job_status"),
    }
)

REASONS_TO_DELETE = ("deleted", "bounced", "deactivated", "protected", "suspended")

RETWEET_PREFIX = re.compile(r"RT @\w{1,50}: ")

Includes = dict[tuple[str, str], Fields]  # by kind and key: ("users", "12")


def is_notice(fields: Fields) -> bool:
    named = fields.keys() - {"for_user_id", "timestamp_ms", "__twarc"}
    return (
        (len(named) == 1 and named <= NOTICES and type(fields[min(named)]) in (dict, list))
        or ("for_user_id" in fields and any(key.endswith("_events") for key in named))  # Account Activity
        or fields.keys() >= {"id", "action", "reason"}  # batch compliance
        or fields.keys() >= {"event", "source", "target"}  # a like or a follow
        or fields.keys() >= {"title", "connection_issue"}
        or child(fields, "meta").get("result_count") == 0
        or (bool(children(fields, "errors")) and fields.keys() <= {"errors", "meta", "__twarc"})
    )


def deletions(fields: Fields) -> list[Post]:
    """Of the streams, Account Activity and batch compliance. The same notices also tell of likes."""
    notices = [child(fields, "delete"), *children(fields, "tweet_delete_events")]
    gone = [post for notice in notices for key in ("status", "tweet", "post") if (post := child(notice, key))]
    if fields.get("action") == "delete" and fields.get("reason") in REASONS_TO_DELETE and "id" in fields:
        gone.append(fields)
    return [Deletion.of(id_if_any(post.get("id_str") or post.get("id")), PLATFORM) for post in gone]


def unescape(text: str) -> str:
    """X escapes only these three. The ampersand goes last, so that nothing is decoded twice."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def whole_text(tweet: Fields) -> Any:
    if not tweet.keys().isdisjoint(LONG_TEXT_KEYS):
        for holder, key in LONG_TEXTS:
            if text := child(tweet, holder).get(key) or tweet.get(f"{holder}.{key}"):  # dotted in a table
                return text
    return tweet.get("full_text") or tweet.get("text", tweet.get("full_text"))


def referenced(tweet: Fields) -> list[Fields]:
    return children(tweet, "referenced_tweets") or children(tweet, "referenced_posts")


def retweeted(tweet: Fields, includes: Includes) -> Fields:
    """The post that this one repeats, as far as the record holds it."""
    for reference in referenced(tweet):
        if reference.get("type") in ("retweeted", "reposted") and type(key := reference.get("id")) is str:
            return includes.get(("tweets", key)) or includes.get(("posts", key)) or reference
    return child(tweet, "retweeted_status")


def read(tweet: Fields, includes: Includes | None = None) -> list[Post]:
    text = as_text(whole_text(tweet))
    original = whole_text(retweeted(tweet, includes or {}))
    if original and type(original) is str:
        prefix = RETWEET_PREFIX.match(text)
        text = prefix[0] + original if prefix else original
    number = tweet.pop("id", None)
    post_id = as_id(tweet.pop("id_str", None) or number)
    tweet.pop("text", None)
    tweet.pop("full_text", None)
    author = tweet.get("author_id") or child(tweet, "user") or tweet.get("user_id") or tweet.get("user.id")
    lang, time = take_lang(tweet, "lang"), as_time(tweet.get("created_at"))
    return [Post(unescape(text), post_id, lang, tweet, PLATFORM, as_author(author), time)]


def read_note(entry: Fields) -> list[Post]:
    """An entry of an archive's note-tweet.js, which is where the archive keeps long posts whole."""
    note = child(entry, "noteTweet")
    text = as_text((child(note, "core") or child(note, "noteTweetResults")).pop("text", None))
    post_id, time = as_id(note.pop("noteTweetId", None)), as_time(note.get("createdAt"))
    return [Post(unescape(text), post_id, None, note, PLATFORM, None, time)]


def is_post(fields: Fields) -> bool:
    """Whether an object under `data` is X's. Without optional fields, v2 gives only a numeric id and text."""
    post_id = fields.get("id")
    numeric = type(post_id) is str and post_id.isdecimal()
    return "text" in fields and (numeric or not OWN_FIELDS.isdisjoint(fields))


def index_includes(envelope: Fields) -> Includes:
    includes = child(envelope, "includes")
    return {
        (kind, item[key]): item
        for kind in includes
        for item in children(includes, kind)
        for key in ("id", "media_key", "username")
        if type(item.get(key)) is str
    }


def references(tweet: Fields) -> Iterator[tuple[str, Any]]:
    yield "users", tweet.get("author_id")
    yield "users", tweet.get("in_reply_to_user_id")
    yield "places", child(tweet, "geo").get("place_id")
    for mention in children(child(tweet, "entities"), "mentions"):
        yield "users", mention.get("username")
    for kind, field in (("media", "media_keys"), ("polls", "poll_ids")):
        if type(keys := child(tweet, "attachments").get(field)) is list:
            yield from ((kind, key) for key in keys)
    for reference in referenced(tweet):
        yield "tweets", reference.get("id")
        yield "posts", reference.get("id")


def own_includes(tweet: Fields, includes: Includes) -> dict[str, list[Fields]]:
    """The part of a page's `includes` that one post refers to, and the authors of the posts among it."""
    found: dict[str, dict[int, Fields]] = {}
    wanted = list(references(tweet))
    for kind, key in wanted:  # grows as posts are found
        if type(key) is str and (item := includes.get((kind, key))):
            found.setdefault(kind, {})[id(item)] = item
            if kind in ("tweets", "posts"):
                wanted.append(("users", item.get("author_id")))
    return {kind: list(items.values()) for kind, items in found.items()}
