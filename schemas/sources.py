"""From any source record to its posts: opens envelopes and pages, and holds each record to the limits."""

from functools import partial
from typing import Any, NamedTuple

from schemas import bluesky, debezium, mastodon, packed, x
from schemas.copies import Copies
from schemas.decoding import decode, too_deep
from schemas.errors import Reason, Unreadable, no_text
from schemas.fields import (
    InexactId,
    Place,
    adopt,
    as_id,
    as_text,
    child,
    id_if_any,
    locate,
    select,
    take,
    take_lang,
    wrong_type,
)
from schemas.flat import Layout
from schemas.limits import LEAST_ALLOWANCE, MAX_ENVELOPES, MAX_POST_CHARS, MAX_RECORD_CHARS, MIB, Allowance
from schemas.output import dump_json
from schemas.post import Deletion, Fields, Post, ReadOptions, is_post
from schemas.shapes import PLATFORMS, WRAPPERS, ByKeys, Shape, shape_of

PAGE_FIELDS = ("includes", "meta", "errors", "search_metadata", "cursor", "next", "requestParameters")
MAX_PAGE_FIELDS = 32


class Walk(NamedTuple):
    """The state of a descent into one record."""

    id_field: str | None  # None once it has been found
    exact: bool = False
    depth: int = 0
    most_posts: int = LEAST_ALLOWANCE.posts
    # What the pages around this one have given so far.
    posts: int = 0
    chars: int = 0

    def deeper(self) -> Walk:
        if self.depth >= MAX_ENVELOPES:
            raise too_deep()
        return Walk(self.id_field, self.exact, self.depth + 1, self.most_posts, self.posts, self.chars)

    def by_our_ids(self, found: list[Post]) -> list[Post]:
        """A service's notice has the service's id of the post, which is of no use if outputs bear another."""
        if self.id_field and self.id_field.rpartition(".")[2] not in ("id", "id_str"):
            return [each if is_post(each) else Deletion.of(None, each.platform) for each in found]
        return found

    def past(self, found: list[Post]) -> Walk:
        """The limits are checked on the way, as every retweet makes a copy of its original's text."""
        if (posts := self.posts + len(found)) > self.most_posts:
            raise too_many(self.most_posts, "posts")
        if (chars := self.chars + sum([len(post.text) for post in found])) > MAX_RECORD_CHARS:
            raise too_many(MAX_RECORD_CHARS, "characters of text")
        return Walk(self.id_field, self.exact, self.depth, self.most_posts, posts, chars)


class Reader:
    """Reads records under one set of options."""

    def __init__(self, options: ReadOptions) -> None:
        self._text_field = options.text_field
        self._extra, self._drops_copies = options.kept, options.drops_copies
        self._top = Walk(options.id_field)
        self._by_shape = not (options.text_field or options.id_field)
        self._shapes = ByKeys(shape_of)
        self._layouts = ByKeys(Layout)

    def read(self, value: bytes) -> list[Post]:
        """The posts and deletions in a record: none for any other notice. Raises only `Unreadable`."""
        parsed = decode(value)
        if type(parsed) is str:
            if len(parsed) > MAX_POST_CHARS:
                raise too_long(len(parsed))
            return [Post(parsed, None, None, {})]
        top = (
            self._top if len(value) <= MIB else self._top._replace(most_posts=Allowance.of(len(value)).posts)
        )
        try:
            # Most records are one post with no envelope, and save the descent.
            is_bare = self._by_shape and type(parsed) is dict and "text" in parsed
            shape = self._shapes[tuple(parsed)] if is_bare and debezium.DELETED_MARK not in parsed else None
            posts = shape(parsed) if shape else self._posts(parsed, top)
        except InexactId:
            posts = self._posts(decode(value, exact=True), top._replace(exact=True))
        for post in posts:
            if len(post.text) > MAX_POST_CHARS:
                raise too_long(len(post.text))
            if self._extra is not None:
                post.extra = select(post.extra, self._extra)
        if self._drops_copies:
            self._drop_copies(posts, Allowance.of(len(value)).searched_bytes)
        return posts

    def _drop_copies(self, posts: list[Post], most_bytes: int) -> None:
        searched = 0
        for post in (post for post in posts if post.extra):
            if (searched := searched + len(dump_json(post.extra))) > most_bytes:
                raise too_many(most_bytes, "bytes of other fields to search for the text")
            post.extra = Copies(post.text, self._text_field).without(post.extra)

    def _posts(self, parsed: Any, walk: Walk, shape: Shape | None = None) -> list[Post]:
        if type(parsed) is not dict:
            if type(parsed) is list:
                return self._page(parsed, walk.deeper())
            if parsed is None:
                return []
            raise wrong_type("an item of the record", parsed, "an object")
        if debezium.is_deleted_row(parsed):
            return self._deleted(parsed, walk)
        if shape is None and ("text" in parsed or type(parsed.get("tweet")) is not dict):
            shape = self._shapes[tuple(parsed)]
        if (self._text_field or walk.id_field) and shape is not packed.read:
            return self._named(parsed, walk, shape)
        return shape(parsed) if shape else self._unwrap(parsed, walk.deeper())

    def _named(self, fields: Fields, walk: Walk, shape: Shape | None) -> list[Post]:
        """Read by the user's paths, which start at the record or inside any of its envelopes."""
        text_place = locate(fields, self._text_field) if self._text_field else None
        id_place = locate(fields, walk.id_field) if walk.id_field else None
        post_id = as_id(id_place[0][id_place[1]]) if id_place else None
        if text_place and debezium.is_deleted_row(text_place[0]):
            posts = self._deleted(text_place[0], walk)
        elif text_place:
            posts = self._posts_at(fields, text_place, id_place)
            posts[0].platform = PLATFORMS.get(shape, posts[0].platform)
        elif shape:
            posts = walk.by_our_ids(shape(fields))
            if self._text_field and any(map(is_post, posts)):
                raise no_text(self._text_field)
        else:
            posts = self._unwrap(fields, walk._replace(id_field=None).deeper() if id_place else walk.deeper())
        if id_place:
            for post in posts:
                if not text_place and post.id not in (None, post_id):
                    post.extra.setdefault("id", post.id)
                post.id = post_id
        elif walk.id_field and (text_place or shape) and any(map(is_post, posts)):
            raise Unreadable(Reason.NO_ID, f"the record has no field {walk.id_field} (--id-field)")
        return posts

    def _posts_at(self, fields: Fields, text_place: Place, id_place: Place | None) -> list[Post]:
        text = as_text(take(text_place))
        if id_place and (id_place[0] is not text_place[0] or id_place[1] != text_place[1]):
            take(id_place)
        layout = self._layouts[tuple(fields)]
        if not layout.escaped and type(text_place[0]) is dict and not x.OWN_FIELDS.isdisjoint(text_place[0]):
            text = x.unescape(text)
        posts, holder = layout.posts(text, fields, None if id_place else layout.id), text_place[0]
        if holder is not fields and type(holder) is dict:  # these may stand beside the text
            post, beside = posts[0], self._layouts[tuple(holder)]
            if post.lang is None and (key := beside.lang):
                post.lang = take_lang({key: holder[key]}, key)
            if post.id is None and beside.id:
                post.id = id_if_any(holder[beside.id])
            post.platform = beside.platform_of(holder) or post.platform
            post.author_id = beside.author_of(holder) or post.author_id
            post.created_at = beside.time_of(holder) or post.created_at
        return posts

    def _deleted(self, row: Any, walk: Walk) -> list[Post]:
        row = decode(row.encode(), walk.exact) if type(row) is str else row
        row = row if type(row) is dict else {}
        row.pop(debezium.DELETED_MARK, None)
        by_key = debezium.deletion(row, self._layouts[tuple(row)], walk.id_field)
        try:  # a whole row gives the very ids that its outputs had
            posts = self._posts(row, walk.deeper())
        except Unreadable:
            return [by_key]
        return [Deletion.of(post.id, post.platform) for post in posts] or [by_key]

    def _unwrap(self, fields: Fields, walk: Walk) -> list[Post]:
        """Read an object that is not itself a post: an envelope, a page or a notice."""
        if mastodon.is_event(fields):
            has_post = fields["event"] in mastodon.POST_EVENTS
            return self._payload(fields, walk) if has_post else walk.by_our_ids(mastodon.deletions(fields))
        if "payload" in fields and ("schema" in fields or type(fields["payload"]) is dict):
            fields.pop("schema", None)  # Kafka Connect's description of the payload's types
            return self._payload(fields, walk)
        if bluesky.is_event(fields):
            return self._posts(fields, walk, bluesky.read_event)
        if child(fields, "thread").keys() & {"post", "notFound", "blocked"}:
            return self._contents(bluesky.thread_items(fields.pop("thread")), fields, walk)
        if debezium.is_event(fields):
            if debezium.is_delete(fields):
                return self._deleted(fields.get("before"), walk)
            return self._payload(fields, walk, "after")
        if deletions := walk.by_our_ids(x.deletions(fields)):
            walk = walk.past(deletions)
        for key in WRAPPERS:
            if type(fields.get(key)) in (dict, list):
                return self._contents(fields.pop(key), fields, walk) + deletions
        if deletions or x.is_notice(fields) or mastodon.is_notice(fields):
            return deletions
        if (layout := self._layouts[tuple(fields)]).texts:  # no envelope after all
            return self._posts(fields, walk, layout)
        raise no_text(self._text_field)

    def _payload(self, envelope: Fields, walk: Walk, key: str = "payload") -> list[Post]:
        payload = envelope.pop(key, None)
        if type(payload) is str:
            payload = decode(payload.encode(), walk.exact)
        posts = [Post(payload, None, None, {})] if type(payload) is str else self._posts(payload, walk)
        return with_envelope(posts, envelope)

    def _contents(self, contents: Any, envelope: Fields, walk: Walk) -> list[Post]:
        """Each post of a page takes only its own share of `includes`, and none of the paging fields."""
        includes = x.index_includes(envelope)
        paged = type(contents) is list
        posts = self._page(contents if paged else [contents], walk, partial(x.read, includes=includes))
        if paged:
            envelope = {key: value for key, value in envelope.items() if key not in PAGE_FIELDS}
            for post in filter(is_post, posts) if includes else ():
                post.extra["includes"] = x.own_includes(post.extra, includes)
        return with_envelope(posts, envelope)

    def _page(self, items: list[Any], walk: Walk, read_x: Shape | None = None) -> list[Post]:
        posts: list[Post] = []
        for item in items:
            found = self._posts(item, walk, read_x if type(item) is dict and x.is_post(item) else None)
            posts += found
            walk = walk.past(found)
        return posts


def with_envelope(posts: list[Post], envelope: Fields) -> list[Post]:
    if len(posts) > 1 and len(envelope) > MAX_PAGE_FIELDS:  # shared, as copies would take quadratic time
        envelope = {"envelope": envelope}
    for post in filter(is_post, posts) if envelope else ():
        adopt(post.extra, envelope)
    return posts


def too_long(chars: int) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"a post has {chars:,} characters; the limit is {MAX_POST_CHARS:,}")


def too_many(limit: int, what: str) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"the record has more than {limit:,} {what}, the limit")
