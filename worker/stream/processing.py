"""Runs a batch through the pipeline, within what the output topic takes."""

import time
from bisect import bisect_left
from codecs import BOM_UTF8
from dataclasses import replace

from normalizer import Normalizer
from schemas import ReadOptions, Reason, Unreadable
from schemas.decoding import JSON_START, registry_binary
from worker.pipeline import Outcome, Pipeline
from worker.portions import PORTION_BYTES, Failures
from worker.stream.batches import MAX_HEADERS, TOO_MANY_HEADERS, UNREADABLE_HEADERS, Batch
from worker.stream.errors import Unavailable
from worker.stream.settings import Registry
from worker.stream.topics import Layout

# Of a topic's limit for one message, this much is kept for Kafka's framing...
FRAMING_BYTES = 256
# ...and this much for the key and headers. Only those that are larger are counted exactly.
USUAL_ENVELOPE_BYTES = 512
HEADER_BYTES = 64  # what the client spends on one, beside its name and value
DECODING_SECONDS = 0.5
# Says how to decode the input's value, and would mislead the readers of ours.
SCHEMA_HEADER = "__value_schema_id"


class Processor:
    def __init__(
        self, normalizer: Normalizer, read_options: ReadOptions, layout: Layout, registry: Registry
    ) -> None:
        self._room = layout.max_output_bytes - FRAMING_BYTES - USUAL_ENVELOPE_BYTES
        self._needs_keys = layout.output_needs_keys
        self._keeps_text = "text" not in read_options.omit
        writes_deletes = layout.max_delete_bytes is not None
        self._pipeline = Pipeline(normalizer, read_options, self._room, writes_deletes=writes_deletes)
        self._avro = None
        if registry.schema_registry:
            from worker.stream.avro import AvroReader  # its libraries are an extra

            self._avro = AvroReader(registry)

    def process(self, batch: Batch) -> tuple[Batch, Outcome]:
        """The part of the batch that was done, with the headers of its outputs, and what it gave.

        Raises `Unavailable` if its first record has to wait.
        """
        readable, undecoded = self._decoded(batch)
        refused, envelopes, described = self._check_envelopes(readable)
        outcome = self._pipeline.process(readable, refused | undecoded, envelopes)
        for place, letter in outcome.dead.items():
            # A letter cannot tell a tombstone from an empty value, so a tombstone goes back from its source.
            value = batch.values[place]
            raw = value if self._keeps_text else None  # so does a record whose text may not be kept
            is_cut = raw is None or batch.headers[place] is TOO_MANY_HEADERS
            outcome.dead[place] = replace(letter, raw=raw or b"", size=len(value or b""), cut=is_cut)
        done = batch.part(0, outcome.size)
        for place in described[: bisect_left(described, outcome.size)]:
            done.headers[place] = [header for header in done.headers[place] if header[0] != SCHEMA_HEADER]
        return done, outcome

    def _decoded(self, batch: Batch) -> tuple[Batch, Failures]:
        """The start of the batch with JSON in place of Avro, and the records that have none."""
        if not self._avro:
            return batch, {}
        values: list[bytes | None] = []
        failures, size, deadline = {}, 0, time.monotonic() + DECODING_SECONDS
        for value, headers in zip(batch.values, batch.headers, strict=True):
            try:
                value = value and self._avro.as_json(value, dict(headers or ()).get(SCHEMA_HEADER))
            except Unreadable as error:
                failures[len(values)] = error
            except Unavailable:
                if values:
                    break
                raise
            values.append(value)
            if (size := size + len(value or b"")) > PORTION_BYTES or time.monotonic() > deadline:
                break
        return replace(batch.part(0, len(values)), values=values), failures

    def _check_envelopes(self, batch: Batch) -> tuple[Failures, dict[int, int], list[int]]:
        """The records that can give no output, the excess of large envelopes, and who has a schema's id."""
        refused: Failures = {}
        envelopes: dict[int, int] = {}
        described: list[int] = []
        keys = batch.keys
        longest_key = max(map(len, filter(None, keys)), default=0)
        are_usual = longest_key <= USUAL_ENVELOPE_BYTES and not (self._needs_keys and None in keys)
        if are_usual and batch.headers.count(None) == len(keys):
            return refused, envelopes, described
        for place, (key, headers) in enumerate(zip(keys, batch.headers, strict=True)):
            excess = len(key or b"") - USUAL_ENVELOPE_BYTES
            for name, value in headers or ():
                excess += HEADER_BYTES + len(name.encode()) + len(value or b"")
                if name == SCHEMA_HEADER:
                    described.append(place)
                    if (body := batch.values[place]) and not JSON_START.match(body.removeprefix(BOM_UTF8)):
                        refused[place] = registry_binary()
            if headers is UNREADABLE_HEADERS:
                refused[place] = Unreadable(Reason.BAD_ENCODING, "the name of a header is not UTF-8")
            elif headers is TOO_MANY_HEADERS:
                refused[place] = Unreadable(Reason.TOO_LARGE, f"the record has over {MAX_HEADERS:,} headers")
            elif key is None and self._needs_keys:
                detail = "the record has no key, which a compacted output topic needs"
                refused[place] = Unreadable(Reason.NO_ID, detail)
            elif excess >= self._room:
                detail = "the key and headers alone are too large to write"
                refused[place] = Unreadable(Reason.OUTPUT_TOO_LARGE, detail)
            if excess > 0:
                envelopes[place] = excess
        return refused, envelopes, described
