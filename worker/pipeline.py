"""Raw records in; outputs, dead letters and counts out. The worker and `normalize` share it."""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from normalizer import Normalizer, Result
from schemas import DeadLetter, Posts, RawRecords, ReadOptions, output_records
from schemas.limits import LEAST_ALLOWANCE, Allowance
from worker.counts import Counts
from worker.portions import Failures, PortionReader, as_unreadable, check_size

# None for a post that is unchanged.
Results = list[Result | None]

# Takes the posts, their results, the model's id and the input records, and gives an output for each post.
Render = Callable[[Posts, Results, str, Any], Iterator[bytes]]

RENDERED_AT_ONCE = 1000  # bounds what is copied again after each failure
# No record has enough posts to pass its limit with outputs this small, so they are not added up.
SMALL_OUTPUT_BYTES = LEAST_ALLOWANCE.output_bytes // LEAST_ALLOWANCE.posts


@dataclass(slots=True)
class Outcome:
    """Records are named by their places in the batch, and everything is in their order."""

    size: int  # the records that were processed, from the first
    outputs: list[bytes]
    results: Results  # of each output
    origins: Sequence[int]  # of each output
    tombstones: list[int]
    skipped: list[int]
    dead: dict[int, DeadLetter]
    envelope_bytes: int  # of the large keys and headers that go with the outputs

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
        self._normalizer, self._render = normalizer, render
        self._reader = PortionReader(normalizer, read_options)
        self._max_output_bytes = max_output_bytes or sys.maxsize

    def process(
        self, records: RawRecords, refused: Failures | None = None, envelopes: Mapping[int, int] | None = None
    ) -> Outcome:
        """Process the first record, and as many more as make a portion. The caller offers the rest again.

        Never raises for a bad record, and a record's outcome does not depend on the others. The `refused`
        become dead letters. `envelopes` has the bytes that will be added to each output of a record.
        """
        envelopes = envelopes or {}
        size, posts, tombstones, skipped, failures = self._reader.read(records.values, envelopes)
        has_pages = any(posts.indexes)
        results = (self._normalize_distinct if has_pages else self._normalize)(posts, failures)
        outputs = self._write(records, posts, results, envelopes, failures)
        origins = posts.origins
        if refused:
            failures |= {place: error for place, error in refused.items() if place < size}
        if failures:
            kept = [at for at, origin in enumerate(origins) if origin not in failures]
            outputs, results = [outputs[at] for at in kept], [results[at] for at in kept]
            origins = [origins[at] for at in kept]
            tombstones, skipped = (
                [at for at in each if at not in failures] for each in (tombstones, skipped)
            )
        dead = {place: DeadLetter.of(records.record(place), failures[place]) for place in sorted(failures)}
        envelope_bytes = sum(envelopes.get(place, 0) for place in (*origins, *tombstones)) if envelopes else 0
        return Outcome(size, outputs, results, origins, tombstones, skipped, dead, envelope_bytes)

    def _normalize_distinct(self, posts: Posts, failures: Failures) -> Results:
        """The retweets of a page share one text, which may be long."""
        keys = list(zip(posts.texts, posts.langs, posts.origins, strict=True))
        places = dict(zip(keys, range(len(keys)), strict=True))
        if len(places) == len(keys):
            return self._normalize(posts, failures)
        results = dict(zip(places, self._normalize(posts.at(places.values()), failures), strict=True))
        return [results[key] for key in keys]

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
        envelopes: Mapping[int, int],
        failures: Failures,
    ) -> list[bytes]:
        """An output for each post; an empty one for the posts of a record that failed."""
        outputs: list[bytes] = []
        spent: Counter[int] = Counter()  # by record
        unremarkable = min(SMALL_OUTPUT_BYTES, self._max_output_bytes - max(envelopes.values(), default=0))
        while (done := len(outputs)) < len(posts):
            part = slice(done, done + RENDERED_AT_ONCE)
            try:
                for output in self._render(posts[part], results[part], self._normalizer.model_id, records):
                    if len(output) > unremarkable:
                        origin = posts.origins[len(outputs)]
                        check_size(size := len(output) + envelopes.get(origin, 0), self._max_output_bytes)
                        spent[origin] += size
                        if spent[origin] > LEAST_ALLOWANCE.output_bytes:
                            allowance = Allowance.of(len(records.values[origin] or b""))
                            check_size(spent[origin], allowance.output_bytes)
                    outputs.append(output)
            except Exception as error:
                origin = posts.origins[len(outputs)]
                failures.setdefault(origin, as_unreadable(error))
                first = bisect_left(posts.origins, origin)
                outputs[first:] = [b""] * (bisect_right(posts.origins, origin) - first)
        return outputs
