"""A post's platform, author and time."""

import pytest

from schemas.times import as_time
from tests.schemas.reading import lines, read

TEN = "2024-10-26T10:00:00.000Z"


def provenance(record, **options):
    return [(post.platform, post.author_id, post.created_at) for post in read(record, **options)]


@pytest.mark.parametrize(
    "written",
    [
        TEN,
        "2024-10-26T10:00:00Z",
        "2024-10-26t10:00:00.000999z",
        "2024-10-26T10:00:00.000000123Z",
        "2024-10-26T10:00:00.0+00:00",
        "2024-10-26T12:00:00+02:00",
        "2024-10-25 23:00:00-1100",
        " 2024-10-26 10:00:00 UTC ",
        "Sat Oct 26 10:00:00 +0000 2024",
        "Sat Oct 26 03:00:00 PDT 2024",
        "Sat, 26 Oct 2024 10:00:00 GMT",
        1729936800,
        1729936800.0,
        "1729936800000",
        1729936800000000,
        1729936800000000000,
        "Sat, 26 Oct 2024 10:00:00 -0000",
        {"$date": {"$numberLong": "1729936800000"}},
        {"$date": "2024-10-26T10:00:00Z"},
    ],
)
def test_every_way_to_write_a_time_gives_one(written):
    assert as_time(written) == TEN


@pytest.mark.parametrize(
    "written",
    [
        *(None, "", "soon", True, [], {}, 7, 20241026, 1e300, "9" * 5000),
        *("2024-10-26", "2024-10-26 10:00:00", "26/10/2024 10:00", "Sat Oct 26 10:00:00 IST 2024"),
        *("2024-02-30T10:00:00.000Z", "0001-01-01T00:00:00+01:00", "٢٠٢٤-10-26T10:00:00.000Z"),
    ],
)
def test_what_is_no_time_or_has_no_zone_gives_none(written):
    assert as_time(written) is None


def test_parts_of_a_second_are_kept():
    assert as_time(1729936800123) == as_time("2024-10-26T10:00:00.1239Z") == "2024-10-26T10:00:00.123Z"


STATUS = {"id": "1", "content": "<p>u</p>", "spoiler_text": "", "created_at": TEN, "account": {"id": "8"}}
VIEW = {"uri": "at://did:plc:a/app.bsky.feed.post/1", "cid": "c", "record": {"text": "u", "createdAt": TEN}}


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (lines("x-v1")[0], ("x", "11", "2020-03-02T09:15:00.000Z")),
        ({"data": {"id": "1", "text": "u", "author_id": "21", "created_at": TEN}}, ("x", "21", TEN)),
        ({"noteTweet": {"noteTweetId": "5", "createdAt": TEN, "core": {"text": "u"}}}, ("x", None, TEN)),
        (lines("bluesky")[0], ("bluesky", "did:plc:examplecafe", "2024-10-27T03:33:20.000Z")),
        (VIEW, ("bluesky", "did:plc:a", TEN)),
        (STATUS, ("mastodon", "8", TEN)),
        (STATUS | {"reblog": STATUS | {"account": {"id": "9"}, "created_at": None}}, ("mastodon", "8", TEN)),
        ({"Text": "u", "User ID": 4, "createdAt": TEN, "platform": "reddit"}, ("reddit", "4", TEN)),
        ({"op": "c", "ts_ms": 1, "after": {"text": "u", "user": {"id": 4}, "date": TEN}}, (None, "4", TEN)),
        ({"text": "u", "user": "a name", "platform": 3, "created_at": [TEN]}, (None, None, None)),
        ({"text": "u", "author_id": 1.5}, (None, None, None)),
        (b"u", (None, None, None)),
    ],
)
def test_each_source_gives_what_it_has_whatever_else_is_kept(record, expected):
    assert provenance(record) == provenance(record, extra=()) == [expected]


@pytest.mark.parametrize(
    ("record", "field"),
    [(lines("x-v1")[0], "text"), (lines("bluesky")[0], "commit.record.text"), (STATUS, "content")],
)
def test_naming_the_text_loses_none_of_it(record, field):
    assert provenance(record, text_field=field) == provenance(record)


def test_the_sources_own_fields_stay():
    assert read({"text": "u", "created_at": 1729936800, "user_id": 4})[0].extra == {
        "created_at": 1729936800,
        "user_id": 4,
    }
