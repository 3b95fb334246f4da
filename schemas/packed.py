"""Posts already read, as `feed` publishes them when a worker could not find them by itself."""

from schemas.errors import Reason, Unreadable
from schemas.fields import as_author, as_id, as_text, child, take_lang
from schemas.output import dump_json
from schemas.post import Deletion, Fields, Post
from schemas.times import as_time

MARK = "tweetnorm_post"
VERSION = 1


def pack(posts: list[Post]) -> bytes:
    """A record that gives these posts whatever fields the reader was told to look in."""
    items = list(map(_item, posts))
    return dump_json(items[0] if len(items) == 1 else items) if items else b""


def _item(post: Post) -> Fields:
    item = {MARK: VERSION, "id": post.id, "lang": post.lang, "text": post.text, "extra": post.extra}
    if type(post) is Deletion:
        item = {MARK: VERSION, "id": post.id, "deleted": True}
    known = {"platform": post.platform, "author_id": post.author_id, "created_at": post.created_at}
    return item | {name: value for name, value in known.items() if value}


def read(fields: Fields) -> list[Post]:
    if fields[MARK] != VERSION:
        raise Unreadable(Reason.UNSUPPORTED_FORMAT, "the record was fed by a later release of tweetnorm")
    post_id, platform = as_id(fields.get("id")), as_text(fields.get("platform") or "") or None
    if fields.get("deleted") is True:
        return [Deletion.of(post_id, platform)]
    text, lang, extra = as_text(fields.get("text")), take_lang(fields, "lang"), child(fields, "extra")
    author, time = as_author(fields.get("author_id")), as_time(fields.get("created_at"))
    return [Post(text, post_id, lang, extra, platform, author, time)]
