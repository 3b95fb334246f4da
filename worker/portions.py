"""Reads as many records as can be processed in about a second, and refuses any that is past its allowance."""

import sys
import traceback
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, cast

import orjson

from normalizer import Normalizer
from schemas import Deletion, Post, Posts, Reader, ReadOptions, Reason, Unreadable
from schemas.alike import AlikeReader
from schemas.limits import LEAST_ALLOWANCE, MAX_POST_CHARS, MIB, Allowance
from schemas.output import dump_json
from schemas.post import is_post
from schemas.records import Rows

# A portion ends with the record that passes one of these.
PORTION_BYTES, PORTION_POSTS, PORTION_CHARS, PORTION_OUTPUT_BYTES = 2 * MIB, 5000, 200_000, 8 * MIB
DELETION_CHARS = PORTION_CHARS // PORTION_POSTS  # what one counts for
# A smaller record cannot come near its allowance.
LARGE_RECORD_BYTES = 1024

# By the place of a record in its batch.
type Failures = dict[int, Unreadable]


class TooHeavy(Exception):
    """A record gives more than `PortionReader.heaviest`, which is no fault of its own."""


class Portion(NamedTuple):
    size: int  # in records
    posts: Posts
    tombstones: list[int]
    skipped: list[int]  # the records that hold neither a post nor a deletion
    deletions: dict[int, list[Deletion]]
    failures: Failures


class PortionReader:
    def __init__(self, normalizer: Normalizer, options: ReadOptions) -> None:
        self._normalizer, self._reader, self._alike = normalizer, Reader(options), AlikeReader(options)
        self.heaviest = sys.maxsize

    def read(self, values: Sequence[bytes | None], envelopes: Mapping[int, int]) -> Portion:
        """`envelopes` has, by record, the bytes that will be added to each of its outputs."""
        if isinstance(values, Rows):
            # They come from one block of a file, but each of their outputs repeats the names of the columns.
            values = values[: PORTION_OUTPUT_BYTES // len(orjson.dumps(values.keys)) + 1]
        elif sum(map(len, filter(None, values))) > PORTION_BYTES:
            values = values[: _reaching(PORTION_BYTES, (len(value or b"") for value in values))]
        if not (posts := self._alike.read(values)):
            return self._read_each(values, envelopes)
        if sum(map(len, posts.texts)) > PORTION_CHARS:
            posts = posts[: _reaching(PORTION_CHARS, map(len, posts.texts))]
        return Portion(len(posts), posts, [], [], {}, {})

    def _read_each(self, values: Sequence[bytes | None], envelopes: Mapping[int, int]) -> Portion:
        posts: list[Post] = []
        origins, indexes, tombstones, skipped, failures = [], [], [], [], {}
        deletions: dict[int, list[Deletion]] = {}
        read, size, chars, output_bytes = self._reader.read, len(values), 0, 0
        for place, value in enumerate(values):
            if chars > PORTION_CHARS or output_bytes > PORTION_OUTPUT_BYTES or len(posts) > PORTION_POSTS:
                size = place
                break
            if value is None:
                tombstones.append(place)
                continue
            try:
                found = read(value)
                if (len(found) != 1 or type(found[0]) is Deletion) and not all(map(is_post, found)):
                    deletions[place] = [each for each in found if type(each) is Deletion]
                    chars += DELETION_CHARS * len(deletions[place])
                    found = list(filter(is_post, found))
                if len(value) > LARGE_RECORD_BYTES or place in envelopes:
                    output_bytes += self._admit(found, len(value), envelopes.get(place, 0))
            except TooHeavy:
                raise
            except Exception as error:
                failures[place] = as_unreadable(error)
                if failures[place].reason in (Reason.TOO_LARGE, Reason.OUTPUT_TOO_LARGE):
                    chars += PORTION_CHARS // 4  # to find that out is work too
                continue
            posts += found
            if len(found) == 1:
                origins.append(place)
                indexes.append(0)
                chars += len(found[0].text)
            elif found:
                origins += [place] * len(found)
                indexes += range(len(found))
                chars += sum(len(post.text) for post in found)
            elif place not in deletions:
                skipped.append(place)
        return Portion(size, Posts.of(posts, origins, indexes), tombstones, skipped, deletions, failures)

    def _admit(self, posts: list[Post], record_bytes: int, envelope: int) -> int:
        """Return the least that a record's outputs will take, or raise if it is past its allowance."""
        allowance = LEAST_ALLOWANCE if record_bytes <= MIB else Allowance.of(record_bytes)
        size = chars = 0
        for post in posts:
            # Written now, a record's objects are freed while in the CPU's cache, and serve the next.
            written = dump_json([post.extra])[1:-1]  # as deep as it would be in the output
            if post.extra:
                post.extra = cast(Any, orjson.Fragment(written))  # which can only be written
            chars += len(post.text)
            size += envelope + len(written) + len(post.text)
            check_size(size, allowance.output_bytes)
            if size > self.heaviest:
                raise TooHeavy
        # Any text is quick enough at the length of one post.
        if chars > MAX_POST_CHARS:
            texts = [text for text, _ in dict.fromkeys((post.text, post.lang) for post in posts)]
            if self._normalizer.exceeds(texts, allowance.effort):
                detail = f"the text is more work than {allowance.effort:,} doubtful words, the limit"
                raise Unreadable(Reason.TOO_LARGE, detail)
        return size


def _reaching(limit: int, sizes: Iterable[int]) -> int:
    """How many of these it takes to pass the limit."""
    return bisect_right(list(accumulate(sizes)), limit) + 1


def check_size(size: int, limit: int) -> None:
    if size > limit:
        detail = f"the output has {size:,} bytes or more; the limit is {limit:,}"
        raise Unreadable(Reason.OUTPUT_TOO_LARGE, detail)


def as_unreadable(error: Exception) -> Unreadable:
    """A bug is named by its type and place, as its message may quote the post."""
    if isinstance(error, MemoryError):  # the machine's fault, and a replay might succeed
        raise error
    if isinstance(error, Unreadable):
        return error.with_traceback(None)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return Unreadable(Reason.INTERNAL_ERROR, f"a bug in tweetnorm: {type(error).__name__} at {place}")
