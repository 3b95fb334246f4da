"""A batch of raw records in; outputs, dead letters and counts out. The worker and `normalize` share it."""

import traceback
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import orjson

from normalizer import Normalizer, Result
from schemas import (
    DeadLetter,
    Post,
    Posts,
    RawRecords,
    Reader,
    ReadOptions,
    Reason,
    Unreadable,
    output_records,
)
from schemas.alike import AlikeReader
from schemas.limits import MAX_POSTS_PER_RECORD, MAX_RECORD_OUTPUT_BYTES
from schemas.output import dump_json
from worker.counts import Counts

# None for a post that is unchanged.
Results = list[Result | None]

# Takes the posts, their results, the model's id and the input records, and gives an output for each post.
Render = Callable[[Posts, Results, str, Any], Iterator[bytes]]

LARGE_RECORD_BYTES = 1024
RENDERED_AT_ONCE = 1000  # bounds what is copied again after each failure
# No record has enough posts to pass its limit with outputs this small, so they are not added up.
SMALL_OUTPUT_BYTES = MAX_RECORD_OUTPUT_BYTES // MAX_POSTS_PER_RECORD

# By the place of a record in its batch.
Failures = dict[int, Unreadable]


@dataclass(slots=True)
class Outcome:
    """Records are named by their places in the batch, and everything is in their order."""

    size: int  # of the batch
    outputs: list[bytes]
    results: Results  # of each output
    origins: Sequence[int]  # of each output
    tombstones: list[int]
    skipped: list[int]
    dead: dict[int, DeadLetter]

    def counts(self, places: range | None = None) -> Counts:
        places = range(self.size) if places is None else places
        results = self.results[within(self.origins, places)]
        counts = Counts(len(places))
        if changed := list(filter(None, results)):
            counts.posts.update([result.status for result in changed])
            counts.rules.update([edit.rule for result in changed for edit in result.edits])
        if unchanged := len(results) - len(changed):
            counts.posts["unchanged"] = unchanged
        if self.skipped or self.tombstones or self.dead:
            counts.skipped = len(self.skipped[within(self.skipped, places)])
            counts.tombstones = len(self.tombstones[within(self.tombstones, places)])
            counts.dead.update(letter.reason for place, letter in self.dead.items() if place in places)
        return counts


def within(ascending: Sequence[int], places: range) -> slice:
    return slice(bisect_left(ascending, places.start), bisect_left(ascending, places.stop))


class Pipeline:
    """A record gives all of its posts or a dead letter, so sending a dead letter back repeats nothing."""

    def __init__(
        self,
        normalizer: Normalizer,
        read_options: ReadOptions,
        max_output_bytes: int | None = None,
        render: Render = output_records,
    ) -> None:
        self._normalizer = normalizer
        self._reader, self._alike = Reader(read_options), AlikeReader(read_options)
        self._max_output_bytes = max_output_bytes or MAX_RECORD_OUTPUT_BYTES
        self._render = render

    def process(
        self, records: RawRecords, refused: Failures | None = None, limits: Mapping[int, int] | None = None
    ) -> Outcome:
        """Never raises for a bad record. The same records always give the same outcome.

        The `refused` become dead letters, and the outputs of those in `limits` have that limit of their own.
        """
        failures: Failures = {}
        posts, tombstones, skipped = self._read(records.values, failures)
        results = self._normalize(posts, failures)
        outputs = self._write(records, posts, results, limits or {}, failures)
        origins = posts.origins
        if failures := failures | (refused or {}):
            kept = [at for at, origin in enumerate(origins) if origin not in failures]
            outputs, results = [outputs[at] for at in kept], [results[at] for at in kept]
            origins = [origins[at] for at in kept]
            tombstones, skipped = (
                [at for at in each if at not in failures] for each in (tombstones, skipped)
            )
        dead = {place: DeadLetter.of(records.record(place), failures[place]) for place in sorted(failures)}
        return Outcome(len(records.values), outputs, results, origins, tombstones, skipped, dead)

    def _read(self, values: Sequence[bytes | None], failures: Failures) -> tuple[Posts, list[int], list[int]]:
        """The posts, the tombstones, and the records that hold no post."""
        if alike := self._alike.read(values):
            return alike, [], []
        posts: list[Post] = []
        origins, indexes, tombstones, skipped = [], [], [], []
        read = self._reader.read
        for place, value in enumerate(values):
            if value is None:
                tombstones.append(place)
                continue
            try:
                found = read(value)
                if len(value) > LARGE_RECORD_BYTES:
                    write_extras_early(found)
            except Exception as error:
                failures[place] = as_unreadable(error)
                continue
            posts += found
            if len(found) == 1:
                origins.append(place)
                indexes.append(0)
            elif found:
                origins += [place] * len(found)
                indexes += range(len(found))
            else:
                skipped.append(place)
        return Posts.of(posts, origins, indexes), tombstones, skipped

    def _normalize(self, posts: Posts, failures: Failures) -> Results:
        """A batch that fails is halved until the post at fault stands alone."""
        try:
            return self._normalizer.changes(posts.texts, posts.langs)
        except Exception as error:
            if len(posts) <= 1:
                failures.update(dict.fromkeys(posts.origins, as_unreadable(error)))
                return [None] * len(posts)
        half = len(posts) // 2
        return self._normalize(posts[:half], failures) + self._normalize(posts[half:], failures)

    def _write(
        self,
        records: RawRecords,
        posts: Posts,
        results: Results,
        limits: Mapping[int, int],
        failures: Failures,
    ) -> list[bytes]:
        """An output for each post; an empty one for the posts of a record that failed."""
        outputs: list[bytes] = []
        totals: Counter[int] = Counter()  # by record
        unremarkable = min([SMALL_OUTPUT_BYTES, self._max_output_bytes, *limits.values()])
        while (done := len(outputs)) < len(posts):
            part = slice(done, done + RENDERED_AT_ONCE)
            try:
                for output in self._render(posts[part], results[part], self._normalizer.model_id, records):
                    if len(output) > unremarkable:
                        origin = posts.origins[len(outputs)]
                        totals[origin] += len(output)
                        check_size(len(output), limits.get(origin, self._max_output_bytes))
                        check_size(totals[origin], MAX_RECORD_OUTPUT_BYTES)
                    outputs.append(output)
            except Exception as error:
                origin = posts.origins[len(outputs)]
                failures.setdefault(origin, as_unreadable(error))
                first = bisect_left(posts.origins, origin)
                outputs[first:] = [b""] * (bisect_right(posts.origins, origin) - first)
        return outputs


def write_extras_early(posts: list[Post]) -> None:
    """A large record's objects are then freed while in the CPU's cache, and their memory serves the next."""
    total = 0
    for post in posts:
        if post.extra:
            written = dump_json([post.extra])[1:-1]  # as deep as it would be in the output
            check_size(total := total + len(written), MAX_RECORD_OUTPUT_BYTES)
            post.extra = cast(Any, orjson.Fragment(written))  # which can only be written


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(Reason.OUTPUT_TOO_LARGE, f"the output has {size:,} bytes; the limit is {limit:,}")


def as_unreadable(error: Exception) -> Unreadable:
    """A bug is named by its type and place, as its message may quote the post."""
    if isinstance(error, MemoryError):  # the machine's fault, and a replay might succeed
        raise error
    if isinstance(error, Unreadable):
        return error.with_traceback(None)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return Unreadable(Reason.INTERNAL_ERROR, f"a bug in tweetnorm: {type(error).__name__} at {place}")
