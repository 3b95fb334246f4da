"""Statuses from Mastodon, whose text is a small, sanitized subset of HTML."""

import html
import re
from collections.abc import Callable

from schemas.errors import Reason, Unreadable
from schemas.fields import as_author, as_id, as_text, child, id_if_any, take_lang
from schemas.post import Deletion, Fields, Post
from schemas.times import as_time

PLATFORM = "mastodon"
POST_EVENTS = ("update", "status.update")
OTHER_EVENTS = (
    *("delete", "notification", "notifications_merged", "filters_changed", "conversation"),
    *("encrypted_message", "announcement", "announcement.reaction", "announcement.delete"),
)
NOTIFICATIONS = (
    *("favourite", "follow", "follow_request", "reblog", "mention", "status", "poll", "update", "quote"),
    *("quoted_update", "severed_relationships", "moderation_warning", "admin.sign_up", "admin.report"),
)

# The standard library's HTML parser takes quadratic time on unclosed tags; these patterns do not.
# In order, each with what takes its place.
MARKUP: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # The server adds a link to a quoted post, which the author did not write.
    (r'<p class="quote-inline">(?:(?!</?p\b).)*+</p>', ""),
    (r'<span class="quote-inline">(?:(?!</a>|<span class="q).)*+</a>\s*+</span>', ""),
    # Code gets the marks by which the normalizer knows to leave it.
    (r"<pre\b[^<>]*+>(?:<code\b[^<>]*+>)?", "```\n"),
    (r"(?:</code>)?</pre>", "\n```</pre>"),
    (r"</?code\b[^<>]*+>", "`"),
    (r"<br\s*+/?>\n?", "\n"),
    # Each item of a list, however deep, starts a line.
    (
        r"(?:</(?:p|li|ul|ol)>\s*+)++(?=<li\b)|(?P<kept>(?:</(?:p|li|ul|ol)>\s*+)++)",
        lambda run: run["kept"] or "\n",
    ),
    (r"(?:</(?:p|blockquote|pre|ul|ol|h[1-6])>\s*+)++", "\n\n"),
    (r"(?<=[^\n])<[uo]l\b[^<>]*+>", "\n"),
    (r"</?[a-z][^<>]*+>", ""),
]


# A line of the server-sent stream, or a whole message. Only the JSON of one that names no other event counts.
_POST, _OTHER = (
    b"|".join(re.escape(name).encode() for name in names) for names in (POST_EVENTS, OTHER_EVENTS)
)
STREAM_DATA = re.compile(rb'(?:event: (?:%b)\r?\n)?data: (?=\{")' % _POST)
# All that holds no post. On a line of its own, only a deleted status has so long an id.
STREAM_NOISE = re.compile(
    rb"(?:(?:event: delete\r?\ndata: |data: (?=\d{15}))(?P<deleted>\d++)"
    rb"|:thump|event: (?:%b)|event: (?:%b)(?:\r?\ndata: .*+)?|data: undefined)\s*+\Z" % (_POST, _OTHER)
)


def is_event(fields: Fields) -> bool:
    """Whether an object is a message of the streaming API, whose payload is JSON in a string."""
    return fields.get("event") in POST_EVENTS + OTHER_EVENTS and fields.keys() <= {
        "event",
        "payload",
        "stream",
    }


def deletions(event: Fields) -> list[Post]:
    return [Deletion.of(id_if_any(event.get("payload")), PLATFORM)] if event["event"] == "delete" else []


def is_notice(fields: Fields) -> bool:
    return "account" in fields and fields.get("type") in NOTIFICATIONS


def to_text(content: str) -> str:
    """Links are split over spans, some of them hidden. Dropping every tag joins them again."""
    for pattern, text in MARKUP:
        content = re.sub(pattern, text, content, flags=re.IGNORECASE | re.DOTALL)
    try:
        return html.unescape(content.strip("\n"))
    except ValueError:  # a character number of thousands of digits
        raise Unreadable(Reason.BAD_ENCODING, "the HTML has an impossible character reference") from None


def with_warning(warning: object, text: str) -> str:
    return f"{warning}\n\n{text}".removesuffix("\n\n") if type(warning) is str and warning else text


def read(status: Fields) -> list[Post]:
    """`content` stays among the other fields, as it holds link targets that the text does not."""
    original = child(status, "reblog") or status
    lang = take_lang(status, "language") or take_lang(original, "language")
    text = with_warning(original.get("spoiler_text"), to_text(as_text(original.get("content"))))
    author, time = as_author(child(status, "account")), as_time(status.get("created_at"))
    return [Post(text, as_id(status.pop("id", None)), lang, status, PLATFORM, author, time)]
