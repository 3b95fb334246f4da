"""What holds for every source: shapes, envelopes, named fields, reasons and limits."""

import json

import pytest

from schemas import Post, packed
from schemas.limits import LEAST_ALLOWANCE, MAX_POST_CHARS, MAX_RECORD_BYTES
from tests.schemas.reading import BLUESKY, brief, lines, read, read_with_deletions, refusal

SKIPPED = []

# For each line of a fixture, its posts as (id, lang, text).
EXPECTED = {
    "x-v1": [
        [("1234400000000000001", "en", "thx for the tea & cake <3")],
        [("1234400000000000002", "en", "ppl keep asking when we open on Sundays")],
        SKIPPED,
        [("1234400000000000003", "en", "RT @example_cafe: ppl keep asking when we open on Sundays")],
        SKIPPED,
        SKIPPED,
        [
            ("1234400000000000004", "es", "hasta mañana"),
            ("1234400000000000005", "en", "write &lt; for less-than"),
        ],
    ],
    "x-v2": [
        [("1850000000000000001", None, "u & me")],
        [("1850000000000000002", "en", "a long one, so pls read to the end")],
        SKIPPED,
        [
            ("1850000000000000003", "en", "RT @example_cafe: the oven is goin again"),
            ("1850000000000000004", "en", "so true"),
            ("1850000000000000005", "qht", "#tea"),
        ],
        SKIPPED,
        SKIPPED,
        SKIPPED,
        [("1850000000000000006", "en", "RT @example_cafe: the oven is goin again")],
        [("1850000000000000007", None, "RT @example_cafe: a long one, so pls read to the end")],
    ],
    "bluesky": [
        [(BLUESKY("cafe", "3ka"), "en-US", "thx &amp; see example.com/menu")],
        [(BLUESKY("cafe", "3kb"), None, "")],
        *[SKIPPED] * 4,
        [(BLUESKY("mill", "3ke"), "en", "dont run out of flour")],
        SKIPPED,
        [(BLUESKY("mill", "3kf"), None, "pls knock")],
    ],
    "mastodon": [
        [
            (
                "113000000000000001",
                "en",
                "@mill thx & bye <b>\nit's #tea time\n\nhttps://www.example.com/a/very/long/path",
            )
        ],
        [("113000000000000002", "de", "bis morgen")],
        [("113000000000000003", "en", "pls bring\n\nmilk\neggs")],
        SKIPPED,
        SKIPPED,
    ],
    "connect": [
        [("1234400000000000009", "en", "u there")],
        [("1850000000000000008", None, "tea > coffee")],
        [(None, None, "thx all")],
        SKIPPED,
    ],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_shape_gives_the_whole_text_the_id_and_the_language(name):
    assert [brief(read(line)) for line in lines(name)] == EXPECTED[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_envelopes_change_nothing(name):
    for line in filter(None, lines(name)):
        assert read(b"\0\0\0\x01\x7b" + line) == read(line)
        assert read({"schema": {"type": "string"}, "payload": line.decode()}) == read(line)
        assert read(b"\xef\xbb\xbf " + json.dumps(json.loads(line), indent=2).encode()) == read(line)


@pytest.mark.parametrize("name", EXPECTED)
def test_packed_posts_read_back_the_same_under_any_fields(name):
    for line in lines(name):
        found = read_with_deletions(line)
        assert read_with_deletions(packed.pack(found), text_field="body", id_field="key") == found


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"body": "u", "action": "new"}, "u"),
        ({"rawContent": "u", "content": "no"}, "u"),
        ({"text": "", "body": "no"}, ""),
        ({"message": "ok", "data": [{"text": "u"}]}, "u"),
        ({"title": "u", "selftext": "", "action": "new"}, "u"),
        ({"title": "u", "selftext": ""}, "u"),
        ({"title": "u", "selftext": "there"}, "u\n\nthere"),
    ],
)
def test_a_lesser_name_stands_for_the_text_only_where_nothing_else_does(record, text):
    assert [post.text for post in read(record)] == [text]


def test_a_long_post_of_an_archive_is_read_from_its_note():
    note = {"noteTweet": {"noteTweetId": "5", "core": {"text": "tea &amp; more", "urls": []}}}
    assert read(note) == [Post("tea & more", "5", None, {"core": {"urls": []}}, "x")]


@pytest.mark.parametrize(
    "text",
    [
        "[breaking] u ok",
        "42",
        "hi, u there",
        "null",
        '"quoted"',
        "[1, 2]",
        "[]",
        "{hugs}",
        "  u ",
        "a &amp; b",
    ],
)
def test_text_that_only_looks_like_json_stays_text(text):
    assert read(text.encode()) == [Post(text, None, None, {})]


@pytest.mark.parametrize("key", ["text", "Text", "TWEET", "tweet", "full_text", "Full Text", "tweetText"])
def test_flat_json_is_left_as_it_is_whatever_the_text_is_called(key):
    record = {"ID": 7, key: "a &amp; b", "Language": "en", "author_id": "3"}
    assert read(record) == [Post("a &amp; b", "7", "en", {"author_id": "3"}, author_id="3")]


@pytest.mark.parametrize(("long", "expected"), [("all of it", "all of it"), ("", "all…"), (None, "all…")])
@pytest.mark.parametrize("key", ["full_text", "extended_tweet.full_text"])
def test_the_long_text_wins_where_there_is_one(key, long, expected):
    assert read({"text": "all…", key: long})[0].text == expected


def test_data_that_is_not_from_x_keeps_its_entities():
    assert read({"type": "comment", "data": {"text": "a &amp; b"}}) == [
        Post("a &amp; b", None, None, {"type": "comment"})
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1850000000000000001", "1850000000000000001"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("1850000000000000001.0", "1850000000000000001"),
        ("1.85e18", "1.85e18"),
        ("0", "0"),
        ('"007"', "007"),
        ('{"$numberLong": "12"}', "12"),
        ("null", None),
    ],
)
def test_an_id_keeps_its_digits(written, expected):
    assert read(f'{{"id": {written}, "text": "u"}}'.encode())[0].id == expected


def test_the_nan_that_python_writes_is_null():
    assert read(b'{"text": "u", "score": NaN}')[0].extra == {"score": None}


def test_other_fields_come_through():
    assert read(lines("x-v1")[0])[0].extra.keys() == {"created_at", "truncated", "user"}
    assert read(lines("x-v2")[1])[0].extra["matching_rules"] == [{"id": "7", "tag": "tea"}]
    assert read(lines("bluesky")[0])[0].extra["commit"]["record"]["langs"] == ["en-US", "es"]


def test_an_envelope_never_hides_a_field_of_the_post():
    record = {"source": "bus", "data": {"text": "u", "source": "phone"}}
    assert read(record)[0].extra == {"source": "phone", "envelope": {"source": "bus"}}


def test_each_post_of_a_page_gets_its_own_includes():
    retweet, _, photo = (post.extra for post in read(lines("x-v2")[3]))
    assert [user["username"] for user in retweet["includes"]["users"]] == ["example_mill", "example_cafe"]
    assert photo["includes"] == {
        "users": [{"id": "22", "username": "example_dairy"}],
        "media": [{"media_key": "3_1", "type": "photo"}],
    }
    assert "meta" not in photo


def test_extra_can_be_narrowed():
    assert read(lines("x-v1")[0], extra=("user.screen_name", "absent"))[0].extra == {
        "user.screen_name": "example_cafe"
    }
    assert read(lines("x-v1")[0], extra=())[0].extra == {}


def test_dotted_paths_name_the_text_and_the_id():
    record = {"post": {"body": "u", "key": 5, "n": 1}, "id": "outer", "lang": "en"}
    expected = [Post("u", "5", "en", {"post": {"n": 1}, "id": "outer"})]
    assert read(record, text_field="post.body", id_field="post.key") == expected
    assert read({"schema": {}, "payload": record}, text_field="post.body", id_field="post.key") == expected
    assert read({"parts": [{"t": "a"}, {"t": "b"}]}, text_field="parts.1.t")[0].text == "b"
    assert read({"a.b": "u"}, text_field="a.b")[0].text == "u"


def test_an_id_field_alone_keeps_the_whole_text():
    posts = read(lines("x-v2")[3], id_field="author_id")
    assert brief(posts)[0] == ("21", "en", "RT @example_cafe: the oven is goin again")
    assert posts[0].extra["id"] == "1850000000000000003"


def test_a_mistyped_field_is_refused_but_notices_are_still_skipped():
    assert "bdoy" in refusal({"text": "u", "body": "x"}, text_field="bdoy").detail
    assert refusal({"text": "u"}, id_field="key").reason == "no_id"
    assert read(lines("x-v1")[2], text_field="body") == read(lines("bluesky")[2], text_field="body") == []


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b'{"text": "secret', "bad_json"),
        (b'[{"text": "secret"}', "bad_json"),
        (b'{"text": "secret \\ud83d"}', "bad_json"),
        (b'{"text": "secret \\ud83d", "n": NaN}', "bad_json"),
        (b"secret \xff", "bad_encoding"),
        (b'{"text": "secret \xff"}', "bad_encoding"),
        ("secret".encode("utf-16-le"), "unsupported_format"),
        (b"\0\0\0\0\x07\x0csecret", "unsupported_format"),
        (b'{"secret": "secret"}', "no_text"),
        (b'{"limit": {"n": 5}, "said": "secret"}', "no_text"),
        (b'{"event": "comment", "payload": {"said": "secret"}}', "no_text"),
        (b'{"event": "comment", "payload": "secret"}', "no_text"),
        (b"{}", "no_text"),
        (b'{"content": "secret", "body": "secret"}', "no_text"),
        (b'{"message": "secret", "code": 429}', "no_text"),
        (b'{"body": {"said": "secret"}}', "no_text"),
        (b'{"text": ["secret"]}', "wrong_type"),
        (b'{"text": null}', "wrong_type"),
        (b'{"text": "secret", "id": true}', "wrong_type"),
        (b'{"data": [{"text": "secret"}, 3]}', "wrong_type"),
        pytest.param(b'{"text": "secret", "a":' + b"[" * 100_000, "too_deep", id="brackets"),
        pytest.param(b'{"data":' * 50 + b'{"text": "secret"}' + b"}" * 50, "too_deep", id="envelopes"),
    ],
)
def test_a_bad_record_has_a_reason_that_does_not_quote_it(value, reason):
    error = refusal(value)
    assert error.reason == reason
    assert "secret" not in error.detail


def test_avro_is_named():
    assert "Avro" in refusal(b"\0\0\0\0\x07\x02u").detail


def test_limits():
    assert len(read(b"a" * MAX_POST_CHARS)[0].text) == MAX_POST_CHARS
    original = {"id": "1", "text": "a" * MAX_POST_CHARS}
    retweet = {"id": "2", "text": "", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    for record in (
        b"a" * (MAX_POST_CHARS + 1),
        {"text": "a" * (MAX_POST_CHARS + 1)},
        {"text": "u", "other": "a" * MAX_RECORD_BYTES},
        [{"text": ""}] * (LEAST_ALLOWANCE.posts + 1),
        {"data": [retweet] * 200, "includes": {"tweets": [original]}},
    ):
        assert refusal(record).reason == "too_large"
