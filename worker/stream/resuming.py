"""Where to take up a partition, given its commit, its row and what the topic still holds."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import structlog
from confluent_kafka import TIMESTAMP_CREATE_TIME, Message, TopicPartition

from worker.stream.cluster import Cluster
from worker.stream.counters import Mark, Row, last_rows, newest, row_in
from worker.stream.errors import StreamError
from worker.stream.reading import records_at
from worker.stream.settings import Names

log = structlog.get_logger()


class Start(NamedTuple):
    offset: int
    row: Row
    leader_epoch: int | None = None  # lets the broker tell us if the log was cut and has grown again
    deleted: int = 0  # offsets that went before they were read


@dataclass
class Partition:
    """What Kafka has about one input partition."""

    number: int
    held: range
    commit: TopicPartition | None
    tail: list[Row]
    # The last two are read only where the topic's id does not vouch for its offsets.
    first_created: int | None = None  # its producer's timestamp on the first record held
    counted_last: Mark | None = None  # of the record that now stands before the row's `next`

    def row(self, topic: str) -> Row | None:
        rows = [*reversed(self.tail), row_in(self.commit)]
        return newest(row for row in rows if row and row.topic in (None, topic))

    @property
    def owner(self) -> str | None:
        """The topic that its counters are for. Of two that claim new counters, the first wins."""
        claim = newest(row for row in [*self.tail, row_in(self.commit)] if row and row.topic)
        return claim.topic if claim else None


def survey(
    cluster: Cluster,
    names: Names,
    input_id: str | None,
    numbers: list[int],
    commits: dict[int, TopicPartition],
) -> list[Partition]:
    topic = names.input_topic
    tails, held = last_rows(cluster, names.changelog, numbers), cluster.bounds(topic, numbers)
    found = {n: Partition(n, held[n], commits.get(n), tails[n]) for n in numbers}
    doubtful = {
        n: row.next - 1
        for n, partition in found.items()
        if (row := partition.row(topic)) and not _is_vouched(row, input_id) and held[n].start < row.next
    }
    for n, record in records_at(
        cluster, topic, {n: at for n, at in doubtful.items() if at in held[n]}
    ).items():
        found[n].counted_last = Mark.of(record.timestamp()[1], record.value())
        if (row := found[n].row(topic)) and row.mark == found[n].counted_last:
            del doubtful[n]
    for n, record in records_at(cluster, topic, {n: held[n].start for n in doubtful if held[n]}).items():
        found[n].first_created = _created(record)
    return list(found.values())


def find_start(names: Names, input_id: str | None, partition: Partition) -> Start:
    """A commit decides the offset, whoever made it. The row decides only what is counted."""
    topic, held, commit = names.input_topic, partition.held, partition.commit
    where = {"topic": topic, "partition": partition.number}
    if partition.owner not in (None, topic):
        raise StreamError(
            f"The group {names.group} keeps the counters of {partition.owner}, and those of {topic} would be "
            "mixed with them. Give each input topic a --group of its own."
        )
    row, own = partition.row(topic) or Row(), row_in(commit)
    if not _is_vouched(row, input_id):
        row = _reconciled(names, input_id, partition, row)
    row = replace(row, topic=topic, input_id=input_id or row.input_id)
    if own and own.epoch < row.epoch:
        commit = None  # made before the offsets started over
    if not commit and not row.next:
        return Start(held.start, row)

    # Kafka forgets the offsets of a group that has been idle for a week. The row does not expire.
    offset = commit.offset if commit else row.next
    if offset > held.stop:
        evidence = f"it ends at offset {held.stop}, but the group had reached {offset}"
        raise truncated(names, partition.number, evidence)
    if row.next > held.stop:
        log.warning(
            "the input was cut short; records from here on are counted as new", offset=offset, **where
        )
        row = row.restarted(offset)
    elif commit and not own and offset != row.next:
        log.info("following an offset reset", offset=offset, counted_to=row.next, **where)
    if offset < held.start:
        log.error("input was deleted before it was read", first=offset, last=held.start - 1, **where)
        return Start(held.start, row, deleted=held.start - offset)
    # A copy of a log has leader epochs of its own.
    is_same_log = own and own.input_id == input_id
    return Start(offset, row, commit.leader_epoch if commit and is_same_log else None)


def _is_vouched(row: Row, input_id: str | None) -> bool:
    return input_id is not None and row.input_id == input_id


def _reconciled(names: Names, input_id: str | None, partition: Partition, row: Row) -> Row:
    """The row, restarted if the partition's offsets have started over. A restored topic has a new id too."""
    held, mark, commit = partition.held, partition.counted_last, partition.commit
    where = {"topic": names.input_topic, "partition": partition.number}
    if row.next <= held.start or (mark and mark == row.mark):
        return row
    has_new_id = bool(input_id and row.input_id)
    has_other_record = bool(mark and row.mark and mark.checksum != row.mark.checksum)
    # Offsets that we had counted hold records that were made after we counted them. A copy can look so too.
    is_later = bool(partition.first_created and row.written and partition.first_created > row.written)
    may_be_a_copy = mark and row.mark and not has_other_record
    is_suspect = has_new_id or has_other_record or held.stop < row.next
    if held.stop == 0 or (is_suspect and is_later and not may_be_a_copy):
        log.warning("the input topic is new; its counts are added to those of the old one", **where)
        return row.restarted(0)
    if not (has_new_id or has_other_record or is_later):
        return row
    if commit and not row_in(commit):
        log.warning(
            "the input has changed; records from here on are counted as new", offset=commit.offset, **where
        )
        return row.restarted(commit.offset)
    raise StreamError(
        f"Cannot tell whether {names.input_topic} is a new topic, or a copy of the one whose partition "
        f"{partition.number} this group has read up to offset {row.next}. Stop all workers and choose where "
        f"to go on: {_reset_command(names, names.input_topic)} with --to-earliest for a new topic, "
        "or with --to-offset or --to-datetime for a copy."
    )


def truncated(names: Names, partition: int, evidence: str) -> StreamError:
    return StreamError(
        f"Partition {partition} of {names.input_topic} has lost records from its end: {evidence}. "
        "Stop all workers and choose where to go on: "
        f"{_reset_command(names, f'{names.input_topic}:{partition}')} --to-offset N"
    )


def _reset_command(names: Names, target: str) -> str:
    return (
        f"kafka-consumer-groups.sh --bootstrap-server HOST:PORT --group {names.group} --topic {target} "
        "--reset-offsets --execute"
    )


def _created(record: Message) -> int | None:
    """A broker's own timestamp says only when a record arrived, perhaps as a copy."""
    kind, timestamp = record.timestamp()
    return timestamp if kind == TIMESTAMP_CREATE_TIME else None
