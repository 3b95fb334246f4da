"""Counter rows, and choosing where to resume from them."""

from collections import Counter

import pytest
from confluent_kafka import TopicPartition

from schemas import FormatError
from worker.counts import Counts
from worker.stream.cluster import Cluster
from worker.stream.counters import Mark, Row, last_rows
from worker.stream.errors import StreamError
from worker.stream.resuming import Partition, find_start
from worker.stream.settings import DEFAULT_NAMES, Connection

MARK, WRITTEN = Mark(1000, 7), 2000


def row(next_offset, input_id="A", epoch=0, topic="tweets.raw", mark=MARK):
    return Row(input_id, epoch, next_offset, Counts(records=next_offset), topic, mark, WRITTEN)


def commit(offset, carried=None):
    return TopicPartition("tweets.raw", 0, offset, carried.to_bytes().decode() if carried else "")


def test_a_row_of_the_first_version_opens():
    stored = b'{"schema":1,"input_id":"A","epoch":2,"next":7,"counts":{"records":7,"rules":{"split":3}}}'
    assert Row.from_bytes(stored) == Row("A", 2, 7, Counts(records=7, rules=Counter(split=3)))


@pytest.mark.parametrize("stored", [b'{"schema":2}', b'{"schema":1}', b"[]", b""])
def test_a_row_that_this_release_cannot_read_is_refused(stored):
    with pytest.raises(FormatError):
        Row.from_bytes(stored)


@pytest.mark.parametrize(
    ("committed", "tail", "offset", "counted_to"),
    [
        pytest.param(None, [], 10, 0, id="a new group"),
        pytest.param(commit(50, row(50)), [row(50), row(70)], 50, 70, id="a crash after the row"),
        pytest.param(commit(70, row(70)), [row(50)], 70, 70, id="a stale row, the newer compacted away"),
        pytest.param(commit(70, row(70)), [], 70, 70, id="a lost changelog"),
        pytest.param(commit(20), [row(70), row(50)], 20, 70, id="a reset back, after a stale row"),
        pytest.param(commit(90), [row(50)], 90, 50, id="a reset forward"),
        pytest.param(commit(50, row(50)), [row(0, epoch=1)], 10, 0, id="a commit for an earlier topic"),
        pytest.param(commit(30), [row(50, "old")], 30, 30, id="a reset on a new topic"),
        pytest.param(None, [row(50, topic=None, mark=None)], 50, 50, id="a released row"),
        pytest.param(None, [row(0), row(0, topic="other")], 10, 0, id="a later claim by another topic"),
        pytest.param(None, [row(20, "A", 1), row(90, "old")], 20, 20, id="a stale row of an earlier topic"),
    ],
)
def test_where_to_resume(committed, tail, offset, counted_to):
    start = find_start(DEFAULT_NAMES, "A", Partition(0, range(10, 100), committed, tail))
    assert (start.offset, start.row.next, start.row.topic) == (offset, counted_to, "tweets.raw")


OLD, RELEASED, NO_ID = row(50, "old"), row(50, "old", topic=None, mark=None), row(50, None)
RESTAMPED, OTHER = Mark(3000, 7), Mark(3000, 8)
ALL, FEW = range(100), range(20)


@pytest.mark.parametrize(
    ("stored", "input_id", "held", "first_created", "counted_last", "offset"),
    [
        pytest.param(OLD, "A", ALL, 900, MARK, 50, id="a restored topic"),
        pytest.param(OLD, "A", ALL, 2500, OTHER, 0, id="a new topic that has outgrown the old"),
        pytest.param(OLD, "A", FEW, 2500, None, 0, id="a new topic"),
        pytest.param(OLD, "A", range(0), None, None, 0, id="an empty one"),
        pytest.param(OLD, "A", range(50, 100), None, None, 50, id="only unread records are left"),
        pytest.param(
            OLD, "A", ALL, 2500, RESTAMPED, None, id="a copy with new timestamps, or the same file again"
        ),
        pytest.param(OLD, "A", ALL, 900, OTHER, None, id="a mirror with other offsets"),
        pytest.param(OLD, "A", ALL, 900, None, None, id="a copy that was compacted"),
        pytest.param(RELEASED, "A", ALL, 2500, OTHER, 0, id="a released row and a new topic"),
        pytest.param(RELEASED, "A", ALL, 900, MARK, None, id="a released row and a copy"),
        pytest.param(OLD, None, ALL, 900, MARK, 50, id="a broker that has stopped giving ids"),
        pytest.param(NO_ID, "A", ALL, 900, None, 50, id="one that has begun to"),
        pytest.param(
            NO_ID, None, ALL, 2500, None, None, id="no ids, and a new topic or a clock that is ahead"
        ),
        pytest.param(NO_ID, None, ALL, 2500, OTHER, 0, id="no ids, and a new topic"),
        pytest.param(NO_ID, None, ALL, 900, OTHER, None, id="no ids, and another record in its place"),
    ],
)
def test_a_partition_starts_over_only_on_proof(stored, input_id, held, first_created, counted_last, offset):
    partition = Partition(0, held, commit(50, stored), [stored], first_created, counted_last)
    if offset is None:
        with pytest.raises(StreamError, match=r"Cannot tell whether .* --reset-offsets"):
            find_start(DEFAULT_NAMES, input_id, partition)
    else:
        start = find_start(DEFAULT_NAMES, input_id, partition)
        assert (start.offset, start.row.next, start.row.counts) == (offset, offset, stored.counts)


def test_an_id_of_zeros_is_no_id():
    stored = row(50, "AAAAAAAAAAAAAAAAAAAAAA").to_bytes()
    assert Row.from_bytes(stored) == NO_ID


def test_a_row_is_found_behind_a_long_run_of_aborted_ones(bare):
    bare.create(bare.changelog, 1)
    bare.send([row(n).to_bytes() for n in range(3000)], topic=bare.changelog)
    producer = bare.producer({"transactional.id": bare.group})
    producer.init_transactions()
    producer.begin_transaction()
    for _ in range(200):
        producer.produce(bare.changelog, row(9999).to_bytes())
    producer.flush()
    producer.abort_transaction()

    tail = last_rows(Cluster(Connection(bare.broker)), bare.changelog, [0])[0]
    assert tail[-1] == row(2999)
    assert len(tail) < 3000
