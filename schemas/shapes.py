"""The keys of an object tell whose shape it has."""

from collections.abc import Callable, Collection
from functools import partial

from schemas import bluesky, exported, mastodon, packed, x
from schemas.flat import Layout
from schemas.post import Fields, Post

Shape = Callable[[Fields], list[Post]]

# Keys under which APIs return a post or a page of them.
WRAPPERS = (
    *("data", "tweet", "post", "statuses", "tweets", "results", "posts", "feed", "records"),
    "tweet_create_events",
)
ENVELOPE_KEYS = (*WRAPPERS, "payload", "op", "event", "thread", "$type", "for_user_id", "action")

PLATFORMS: dict[Shape | None, str] = {
    mastodon.read: mastodon.PLATFORM,
    bluesky.read_event: bluesky.PLATFORM,
    bluesky.read_view: bluesky.PLATFORM,
    exported.read_activity: mastodon.PLATFORM,
    x.read: x.PLATFORM,
    x.read_note: x.PLATFORM,
}
MAX_REMEMBERED = 1024
MAX_REMEMBERED_KEY_CHARS = 4000


def shape_of(keys: Collection[str]) -> Shape | None:
    """The function that reads an object with these keys, or None for an envelope or a notice."""
    names = set(keys)
    if packed.MARK in names:
        return packed.read
    if "content" in names and names & {"reblog", "spoiler_text"}:
        return mastodon.read
    if names & {"text", "full_text"} and names & {"id", "id_str"} and names & x.OWN_FIELDS:
        return x.read
    if names & {"extended_tweet", "note_tweet", "note_post", "retweeted_status"} and "tweet_id" not in names:
        return x.read
    layout = Layout(keys)
    if names >= {"id", "type", "date", "text"} and names & {"from", "actor", "text_entities"}:
        return partial(exported.read_message, layout=layout)
    if layout.is_sure:
        return layout
    if names >= {"did", "kind"}:
        return bluesky.read_event
    if names >= {"uri", "cid"} and names & {"record", "value"}:
        return bluesky.read_view
    if "noteTweet" in names:
        return x.read_note
    if not names.isdisjoint(ENVELOPE_KEYS):
        return None
    if layout.texts:
        return layout
    return exported.read_activity if names >= {"type", "actor", "object"} else None


class ByKeys[T](dict[tuple[str, ...], T]):
    """Remembers what follows from an object's keys. A stream has few sets of keys; this bounds any other."""

    def __init__(self, work_out: Callable[[tuple[str, ...]], T]) -> None:
        self._work_out = work_out

    def __missing__(self, keys: tuple[str, ...]) -> T:
        found = self._work_out(keys)
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        if sum(map(len, keys)) <= MAX_REMEMBERED_KEY_CHARS:
            self[keys] = found
        return found
