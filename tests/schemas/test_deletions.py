import pytest

from schemas import Deletion
from tests.schemas.reading import BLUESKY, change, lines, read_with_deletions

ACTIVITY = {"for_user_id": "1", "tweet_delete_events": [{"status": {"id": "7"}}, {"status": {"id": "8"}}]}


def removed(row):
    return change("d", None) | {"before": row}


def deleted(record, **options):
    found = read_with_deletions(record, **options)
    return [(each.platform, each.id) for each in found if type(each) is Deletion]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (lines("x-v1")[2], [("x", "1234400000000000001")]),
        (lines("x-v2")[6], [("x", "1850000000000000001")]),
        (ACTIVITY, [("x", "7"), ("x", "8")]),
        ({"id": "7", "action": "delete", "reason": "protected"}, [("x", "7")]),
        (lines("bluesky")[4], [("bluesky", BLUESKY("cafe", "3kb"))]),
        (lines("mastodon")[3], [("mastodon", "113000000000000003")]),
        (b"event: delete\r\ndata: 12\n\n", [("mastodon", "12")]),
        (b"data: 107214471804101576", [("mastodon", "107214471804101576")]),
        (removed({"id": 5, "text": "u"}), [(None, "5")]),
        (
            {"schema": {}, "payload": removed('{"id": 123456789012345678901234}')},
            [(None, "123456789012345678901234")],
        ),
        ({"id": 5, "text": "u", "__deleted": "true"}, [(None, "5")]),
        (removed(None), [(None, None)]),
        (removed({"id": {"of": "two parts"}}), [(None, None)]),
        ({"delete": {"status": {"id": True}}}, [("x", None)]),
        (lines("bluesky")[4].replace(b"rkey", b"key"), [("bluesky", None)]),
    ],
)
@pytest.mark.parametrize("options", [{}, {"text_field": "body"}])
def test_a_notice_names_the_post_as_its_output_did(record, expected, options):
    assert deleted(record, **options) == expected
    assert len(read_with_deletions(record, **options)) == len(expected)


@pytest.mark.parametrize("field", ["key", "after.key", "payload.after.key"])
def test_the_id_of_a_deleted_row_is_where_the_flag_says(field):
    assert deleted({"schema": {}, "payload": removed({"id": 1, "key": 5})}, id_field=field) == [(None, "5")]


@pytest.mark.parametrize(
    "record",
    [
        {"delete": {"favorite": {"tweet_id": 7, "user_id": 1}}},
        {"id": "7", "action": "delete", "reason": "scrub_geo"},
        {"id": "7", "action": "delete", "reason": "an audit"},
        {"op": "d", "source": "web", "id": 3},
        {"user_delete": {"id": 7}},
        lines("bluesky")[4].replace(b"feed.post", b"feed.like"),
        {"event": "announcement.delete", "payload": "7"},
        b"event: announcement.delete\ndata: 7\n",
        {"id": 5, "text": "u", "__deleted": "false"},
        {"id": 5, "text": "u", "action": "delete", "reason": "spam"},
    ],
)
def test_nothing_else_deletes_a_post(record):
    assert deleted(record) == []


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ({"id": 5, "tweet": {"id": "99", "text": "u"}}, {}),
        ({"id": 5, "id_str": "99", "text": "u"}, {}),
        ({"id": 5, "body": "u"}, {"text_field": "after.body"}),
        ({"id": 5, "key": "k", "body": "u"}, {"text_field": "body", "id_field": "key"}),
    ],
)
def test_a_deleted_row_has_the_id_that_its_post_had(row, options):
    (post,) = read_with_deletions(change("c", row), **options)
    assert deleted(removed(row), **options) == [(post.platform, post.id)] != [(None, None)]


def test_a_flattened_row_is_no_post_even_by_a_path_from_the_top():
    record = {"schema": {}, "payload": {"key": "k", "body": "u", "__deleted": "true"}}
    assert deleted(record, text_field="payload.body", id_field="payload.key") == [(None, "k")]


@pytest.mark.parametrize("notice", [lines("x-v1")[2], lines("bluesky")[4], lines("mastodon")[3]])
def test_a_services_id_is_not_given_where_outputs_bear_another(notice):
    assert [post_id for _, post_id in deleted(notice, id_field="url")] == [None]


def test_a_record_may_hold_both_posts_and_notices():
    record = ACTIVITY | {"tweet_create_events": [{"id_str": "9", "text": "u"}]}
    assert [each.id for each in read_with_deletions(record)] == ["9", "7", "8"]
