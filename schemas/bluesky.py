"""Posts from Bluesky: Jetstream events, and the views, threads and records of its API."""

import re

from schemas.fields import as_id, as_text, child, children, take_lang
from schemas.post import Deletion, Fields, Post
from schemas.times import as_time

PLATFORM = "bluesky"
POST = "app.bsky.feed.post"
EVENT_TYPE = "network.bsky.jetstream."
AUTHOR = re.compile(r"at://(did:[^/]+)")


def read_event(event: Fields) -> list[Post]:
    """Likes, follows, and identity and account events hold no post."""
    commit = child(event, "commit") or event  # Jetstream's later format has no inner object
    if commit.get("collection") != POST:
        return []
    uri = f"at://{as_id(event.get('did'))}/{POST}/{as_id(commit.get('rkey'))}"
    if commit.get("operation") == "delete":
        return [Deletion.of(uri if event.get("did") and commit.get("rkey") else None, PLATFORM)]
    return [post(child(commit, "record"), uri, event)]


def is_event(fields: Fields) -> bool:
    """Whether an object is an event of the later format, which names its own type."""
    return type(name := fields.get("$type")) is str and name.startswith(EVENT_TYPE)


def read_view(view: Fields) -> list[Post]:
    """Of a post, or of any record of a repository."""
    record = child(view, "record") or child(view, "value")
    return [post(record, as_id(view.pop("uri")), view)] if record.get("$type", POST) == POST else []


def thread_items(thread: Fields) -> list[Fields]:
    """Its ancestors from the root, itself, and its replies in reading order, but for posts that are gone."""
    items: list[Fields] = []
    parent = thread
    while parent := parent.pop("parent", None) if type(parent.get("parent")) is dict else {}:
        items.append(parent)
    items.reverse()
    waiting = [thread]
    while waiting:
        items.append(item := waiting.pop())
        waiting += reversed(children(item, "replies"))
        item.pop("replies", None)
    return [item for item in items if "post" in item]


def post(record: Fields, uri: str | None, extra: Fields) -> Post:
    text, lang = as_text(record.pop("text", None)), take_lang(record, "langs")
    author = AUTHOR.match(uri or "")
    return Post(text, uri, lang, extra, PLATFORM, author and author[1], as_time(record.get("createdAt")))
