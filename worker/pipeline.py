"""Raw records in; outputs, dead letters and counts out. The worker and `normalize` share it."""

import hashlib
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from normalizer import Normalizer, Result
from schemas import DeadLetter, Deletion, Posts, RawRecords, ReadOptions, Unreadable, output_records
from schemas.deletes import DeleteRecord, delete_record
from schemas.limits import LEAST_ALLOWANCE, Allowance
from schemas.output import Maker
from worker.counts import Counts
from worker.portions import Failures, PortionReader, as_unreadable, check_size

# None for a post that is unchanged.
Results = list[Result | None]

# Takes the posts, their results, their maker and the input records, and gives an output for each post.
Render = Callable[[Posts, Results, Maker, Any], Iterator[bytes]]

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
    deleted: list[int]  # the origin of each deletion
    deletes: list[DeleteRecord]  # if they are to be published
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
        if self.skipped or self.tombstones or self.deleted or self.dead:
            counts.skipped = len(self.skipped[within(self.skipped, places)])
            counts.tombstones = len(self.tombstones[within(self.tombstones, places)])
            counts.deletes = len(self.deleted[within(self.deleted, places)])
            counts.dead.update(letter.reason for place, letter in self.dead.items() if place in places)
        return counts


def within(ascending: Sequence[int], places: range) -> slice:
    return slice(bisect_left(ascending, places.start), bisect_left(ascending, places.stop))


def config_of(normalizer: Normalizer, options: ReadOptions) -> str:
    """A short digest of all that can change an output. It changes when the lists are read again."""
    fields = options.text_field, options.id_field, options.kept and sorted(set(options.kept))
    choices = normalizer.fingerprint, fields, sorted(options.omit)
    return hashlib.sha256(ascii(choices).encode()).hexdigest()[:8]


class Pipeline:
    """A record gives all of its posts or a dead letter, so sending a dead letter back repeats nothing."""

    def __init__(
        self,
        normalizer: Normalizer,
        read_options: ReadOptions,
        max_output_bytes: int | None = None,
        render: Render | None = None,
        writes_deletes: bool = False,
    ) -> None:
        self._normalizer, self._options, self._writes_deletes = normalizer, read_options, writes_deletes
        self._render = render or partial(output_records, omit=read_options.omit)
        self.reader = PortionReader(normalizer, read_options)
        self._max_output_bytes = max_output_bytes or sys.maxsize

    def process(
        self, records: RawRecords, refused: Failures | None = None, envelopes: Mapping[int, int] | None = None
    ) -> Outcome:
        """Process the first record, and as many more as make a portion. The caller offers the rest again.

        Never raises for a bad record, and a record's outcome does not depend on the others. The `refused`
        become dead letters. `envelopes` has the bytes that will be added to each output of a record.
        """
        envelopes = envelopes or {}
        size, posts, tombstones, skipped, deletions, failures = self.reader.read(records.values, envelopes)
        has_pages = any(posts.indexes)
        results = (self._normalize_distinct if has_pages else self._normalize)(posts, failures)
        outputs = self._write(records, posts, results, envelopes, failures)
        origins = posts.origins
        if refused:
            failures |= {place: error for place, error in refused.items() if place < size}
        deletes = self._delete_records(records, deletions, failures) if self._writes_deletes else []
        deleted = [place for place, found in deletions.items() if place not in failures for _ in found]
        if failures:
            kept = [at for at, origin in enumerate(origins) if origin not in failures]
            outputs, results = [outputs[at] for at in kept], [results[at] for at in kept]
            origins = [origins[at] for at in kept]
            tombstones, skipped = (
                [at for at in each if at not in failures] for each in (tombstones, skipped)
            )
        dead = {place: DeadLetter.of(records.record(place), failures[place]) for place in sorted(failures)}
        envelope_bytes = sum(envelopes.get(place, 0) for place in (*origins, *tombstones)) if envelopes else 0
        return Outcome(
            size, outputs, results, origins, tombstones, skipped, deleted, deletes, dead, envelope_bytes
        )

    def _delete_records(
        self, records: RawRecords, deletions: dict[int, list[Deletion]], failures: Failures
    ) -> list[DeleteRecord]:
        deletes = []
        for place, found in deletions.items():
            try:
                if place not in failures:
                    deletes += [
                        delete_record(each, records, place, index) for index, each in enumerate(found)
                    ]
            except Unreadable as error:
                failures[place] = as_unreadable(error)
        return deletes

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
        maker = Maker(self._normalizer.model_id, config_of(self._normalizer, self._options))
        spent: Counter[int] = Counter()  # by record
        unremarkable = min(SMALL_OUTPUT_BYTES, self._max_output_bytes - max(envelopes.values(), default=0))
        while (done := len(outputs)) < len(posts):
            part = slice(done, done + RENDERED_AT_ONCE)
            try:
                for output in self._render(posts[part], results[part], maker, records):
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
