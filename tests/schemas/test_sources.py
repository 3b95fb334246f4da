import json
from pathlib import Path

import pytest

from schemas import Post, Reader, ReadOptions, Unreadable, packed
from schemas.limits import LEAST_ALLOWANCE, MAX_POST_CHARS, MAX_RECORD_BYTES
from schemas.post import is_post

FIXTURES = Path(__file__).parent / "fixtures"
BLUESKY = "at://did:plc:example{}/app.bsky.feed.post/{}".format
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


def lines(name):
    return (FIXTURES / f"{name}.jsonl").read_bytes().splitlines()


def read(record, **options):
    return list(filter(is_post, read_with_deletions(record, **options)))


def read_with_deletions(record, **options):
    value = record if isinstance(record, bytes) else json.dumps(record).encode()
    return Reader(ReadOptions(**options)).read(value)


def brief(posts):
    return [(post.id, post.lang, post.text) for post in posts]


def refusal(record, **options):
    with pytest.raises(Unreadable) as caught:
        read(record, **options)
    return caught.value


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


def change(op, after):
    return {"before": None, "after": after, "source": {"connector": "postgresql"}, "op": op, "ts_ms": 1}


def test_a_change_event_gives_its_row_with_its_language_and_a_delete_gives_none():
    row = {"id": 5, "text": "hola", "lang": "es"}
    for record in change("c", row), change("u", json.dumps(row)), {"schema": {}, "payload": change("r", row)}:
        assert brief(read(record)) == [("5", "es", "hola")]
    named = {"text_field": "after.body", "id_field": "after.key"}
    assert brief(read(change("c", {"key": 5, "body": "hola", "lang": "es"}), **named)) == [
        ("5", "es", "hola")
    ]
    assert (
        read(change("d", None)) == read(change("d", None), **named) == read({"op": "t", "source": {}}) == []
    )


@pytest.mark.parametrize(
    "record",
    [
        {"for_user_id": "1", "block_events": [{"type": "block"}]},
        {"for_user_id": "1", "direct_message_events": [{"message_create": {}}], "users": {}, "apps": {}},
        {"user_event": {"revoke": {}}},
    ],
)
def test_account_activity_that_is_no_post_is_skipped(record):
    assert read(record) == []


def view(name, key="record", kind="app.bsky.feed.post", langs=("en",)):
    return {"uri": name, "cid": "c", key: {"$type": kind, "text": name, "langs": langs}}


@pytest.mark.parametrize(
    ("langs", "lang"), [(["de", "en"], "en"), (["de", "en-GB"], "en-GB"), (["de", "es"], "de")]
)
def test_of_several_languages_english_counts(langs, lang):
    assert read(view("a", langs=langs))[0].lang == lang


def test_a_thread_and_a_page_of_records_give_each_post_once():
    def item(name, **others):
        return {"post": view(name), **others}

    gone = {"uri": "gone", "notFound": True}
    above = item("parent", parent=item("root", parent=gone))
    thread = item("own", parent=above, replies=[item("first", replies=[item("deep"), gone]), item("second")])
    posts = read({"thread": thread})
    assert [post.id for post in posts] == ["root", "parent", "own", "first", "deep", "second"]
    assert not any(post.extra.keys() & {"parent", "replies"} for post in posts)
    assert read({"thread": gone}) == []
    page = {"records": [view("a", "value"), view("b", "value", "app.bsky.feed.like")], "cursor": "c"}
    assert brief(read(page)) == [("a", "en", "a")]


LINK = '<a href="https://a.example/1"><span class="invisible">https://</span><span>a.example/1</span></a>'


@pytest.mark.parametrize(
    ("content", "warning", "text"),
    [
        (f'<p class="quote-inline">RE: {LINK}</p><p>so true</p>', "", "so true"),
        (f'<p>so true<span class="quote-inline"><br><br>RE: {LINK}</span></p>', "", "so true"),
        ("<p>run <code>rm -r u</code> now</p>", "", "run `rm -r u` now"),
        (
            "<p>try</p><pre><code>u = 2\nr = 4</code></pre><p>ok</p>",
            "",
            "try\n\n```\nu = 2\nr = 4\n```\n\nok",
        ),
        ("<ul><li>a<ul><li>b</li><li>c</li></ul></li><li>d</li></ul><p>e</p>", "", "a\nb\nc\nd\n\ne"),
        ("<p>the end</p>", "film <3", "film <3\n\nthe end"),
    ],
)
def test_a_status_gives_what_its_author_wrote(content, warning, text):
    assert read({"id": "1", "content": content, "spoiler_text": warning})[0].text == text


def test_the_server_sent_stream_is_read_by_the_line_or_by_the_message():
    status = b'{"id":"1","content":"<p>thx</p>","spoiler_text":""}'
    for record in b"data: " + status, b"event: update\r\ndata: " + status + b"\n\n":
        assert brief(read(record)) == [("1", None, "thx")]
    notice = b'data: {"id":"2","type":"mention","account":{},"status":' + status + b"}"
    for record in (
        b":thump",
        b"event: update",
        b"data: 107214471804101576",
        b"event: delete\ndata: 1\n",
        notice,
    ):
        assert read(record) == []
    for text in ":)", "event: tonight at 8", "data: 42":
        assert read(text.encode())[0].text == text
