"""What a worker process tells Prometheus, and its log line about dead letters.

These count work as it is done, replays included. The exact counts are in the table.
"""

import time

import structlog
from prometheus_client import Counter, Gauge, Histogram

from normalizer import RULES
from schemas import DeadLetter, Reason
from worker.counts import Counts
from worker.pipeline import Outcome
from worker.stream.batches import Batch
from worker.stream.pulse import MOSTLY, Place, Pulses

log = structlog.get_logger()

DEAD_LOG_INTERVAL = 10.0
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)


class Metrics:
    """One to a process."""

    def __init__(self, model_id: str, pulses: Pulses) -> None:
        self._pulses = pulses
        self._records = Counter("tweetnorm_records", "Input records read.")
        self._posts = Counter("tweetnorm_posts", "Posts published.", ["status"])
        self._edits = Counter("tweetnorm_edits", "Edits made.", ["rule"])
        self._skipped = Counter("tweetnorm_skipped", "Records that hold no post, such as likes.")
        self._deletes = Counter("tweetnorm_deletes", "Notices that a post was deleted.")
        self._tombstones = Counter("tweetnorm_tombstones", "Tombstones passed on.")
        self._dead = Counter("tweetnorm_dead_letters", "Records sent to the dead-letter topic.", ["reason"])
        self._deleted = Counter("tweetnorm_deleted_unread", "Input offsets deleted before they were read.")
        self._batch = Histogram("tweetnorm_batch_seconds", "Time to process one batch.", buckets=SECONDS)
        self._latency = Histogram(
            "tweetnorm_latency_seconds",
            "Age of a batch's oldest record as its output is sent.",
            buckets=SECONDS,
        )
        Gauge("tweetnorm_model_info", "The model in use.", ["model"], multiprocess_mode="livemax").labels(
            model_id
        ).set(1)
        # A series that starts at 0 shows its first increase.
        statuses = ("normalized", "unchanged", "other_language")
        for counter, labels in (self._posts, statuses), (self._edits, RULES), (self._dead, Reason):
            for label in labels:
                counter.labels(label)
        self._unreported = Counts()
        self._recent, self._recent_since = Counts(), time.monotonic() - DEAD_LOG_INTERVAL
        self._last_dead: DeadLetter | None = None

    def note_counts(self, counts: Counts) -> None:
        self._unreported += counts

    def note_batch(self, batch: Batch, outcome: Outcome, seconds: float) -> None:
        self._pulses.note_outputs(outcome.outputs)
        if outcome.dead:
            self._last_dead = outcome.dead[max(outcome.dead)]
        self._batch.observe(seconds)
        oldest = min(batch.timestamps[share.places.start] for share in batch.shares if share.places)
        if oldest > 0:
            self._latency.observe(max(0.0, time.time() - oldest / 1000))

    def note_other_configs(self, configs: list[str]) -> None:
        self._pulses.other_configs = configs

    def note_deleted(self, offsets: int) -> None:
        self._deleted.inc(offsets)

    def report(self, places: list[Place], joined: bool, last: bool = False) -> None:
        """Called twice a second, which keeps the cost of metrics out of small batches."""
        counts, self._unreported = self._unreported, Counts()
        self._records.inc(counts.records)
        self._skipped.inc(counts.skipped)
        self._deletes.inc(counts.deletes)
        self._tombstones.inc(counts.tombstones)
        for counter, amounts in (
            (self._posts, counts.posts),
            (self._edits, counts.rules),
            (self._dead, counts.dead),
        ):
            for label, amount in amounts.items():
                counter.labels(label).inc(amount)
        self._pulses.beat(joined, places, counts, time.monotonic())
        self._recent += counts
        if self._recent.records and (last or time.monotonic() - self._recent_since >= DEAD_LOG_INTERVAL):
            self._report_dead_letters()

    def _report_dead_letters(self) -> None:
        recent, self._recent, self._recent_since = self._recent, Counts(), time.monotonic()
        dead = recent.dead.total()
        if dead and (last := self._last_dead):
            facts = {
                "dead": dead,
                "records": recent.records,
                "reasons": dict(recent.dead),
                "last": f"{last.topic}:{last.partition}:{last.offset}: {last.detail}",
            }
            if dead > MOSTLY * recent.records:
                log.error(
                    "most records are dead letters; see `tweetnorm dead`, and check --text-field", **facts
                )
            else:
                log.warning("some records are dead letters", **facts)
