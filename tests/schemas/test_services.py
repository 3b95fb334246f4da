"""What is particular to Debezium, X's account activity, Bluesky and Mastodon."""

import json

import pytest

from tests.schemas.reading import brief, change, read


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
