"""Runs a batch through the pipeline, within what the output topic takes."""

from dataclasses import replace

from normalizer import Normalizer
from schemas import ReadOptions, Reason, Unreadable
from worker.pipeline import Failures, Outcome, Pipeline
from worker.stream.batches import UNREADABLE_HEADERS, Batch
from worker.stream.topics import Layout

# Of a topic's limit for one message, this much is kept for Kafka's framing...
FRAMING_BYTES = 256
# ...and this much for the key and headers. A record whose own are larger gets a limit of its own.
USUAL_ENVELOPE_BYTES = 2048
HEADER_LENGTHS_BYTES = 10  # two varints


class Processor:
    def __init__(self, normalizer: Normalizer, read_options: ReadOptions, layout: Layout) -> None:
        self._room = layout.max_output_bytes - FRAMING_BYTES
        self._needs_keys = layout.output_needs_keys
        self._pipeline = Pipeline(normalizer, read_options, self._room - USUAL_ENVELOPE_BYTES)

    def process(self, batch: Batch) -> Outcome:
        refused, limits = self._check_envelopes(batch)
        outcome = self._pipeline.process(batch, refused, limits)
        for place in refused:
            # A letter cannot tell a tombstone from an empty value, so a tombstone goes back from its source.
            outcome.dead[place] = replace(outcome.dead[place], cut=batch.values[place] is None)
        return outcome

    def _check_envelopes(self, batch: Batch) -> tuple[Failures, dict[int, int]]:
        """The records that no output can be written for, and the room left by those with large envelopes."""
        refused: Failures = {}
        limits: dict[int, int] = {}
        keys = batch.keys
        longest_key = max(map(len, filter(None, keys)), default=0)
        are_usual = longest_key <= USUAL_ENVELOPE_BYTES and not (self._needs_keys and None in keys)
        if are_usual and batch.headers.count(None) == len(keys):
            return refused, limits
        for place, (key, headers) in enumerate(zip(keys, batch.headers, strict=True)):
            size = len(key) if key else 0
            for name, value in headers or ():
                size += HEADER_LENGTHS_BYTES + len(name.encode()) + len(value or b"")
            if headers is UNREADABLE_HEADERS:
                refused[place] = Unreadable(Reason.BAD_ENCODING, "the name of a header is not UTF-8")
            elif key is None and self._needs_keys:
                detail = "the record has no key, which a compacted output topic needs"
                refused[place] = Unreadable(Reason.NO_ID, detail)
            elif size >= self._room:
                detail = "the key and headers alone are too large to write"
                refused[place] = Unreadable(Reason.OUTPUT_TOO_LARGE, detail)
            elif size > USUAL_ENVELOPE_BYTES:
                limits[place] = self._room - size
        return refused, limits
