"""The posts of exports whose text is not in one plain field: Telegram's and ActivityPub's."""

from schemas import mastodon
from schemas.errors import no_text
from schemas.fields import as_author, as_id, as_text, child
from schemas.flat import Layout
from schemas.post import Fields, Post
from schemas.times import as_time

OTHER_ACTIVITIES = ("Announce", "Like", "Follow", "Undo", "Delete", "Add", "Remove", "Block", "Move")


def read_message(message: Fields, layout: Layout) -> list[Post]:
    """Telegram parts a text wherever it has a link or a style."""
    if message["type"] == "service":
        return []
    if type(parts := message["text"]) is list:
        message["text"] = "".join(as_text(part.get("text") if type(part) is dict else part) for part in parts)
    return layout(message)


def read_activity(activity: Fields) -> list[Post]:
    """An item of Mastodon's outbox. A boost holds only an address."""
    if activity["type"] in OTHER_ACTIVITIES:
        return []
    if "content" not in (note := child(activity, "object")):
        raise no_text()
    text = mastodon.with_warning(note.get("summary"), mastodon.to_text(as_text(note["content"])))
    lang, author = next(iter(child(note, "contentMap")), None), as_author(activity["actor"])
    time = as_time(note.get("published"))
    return [Post(text, as_id(note.get("id")), lang, activity, mastodon.PLATFORM, author, time)]
