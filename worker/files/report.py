"""What `normalize` says on standard error: broken lines, progress and the summary."""

import sys
import time
from collections.abc import Sequence
from typing import Any

from worker.counts import Counts
from worker.files.records import Converted
from worker.files.source import Source
from worker.terminal import printable

LONG_JOB_SECONDS = 1.0
LONG_JOB_POSTS = 1000


class Report:
    """`bytes_read` is kept up by whoever reads the files."""

    def __init__(self, sources: Sequence[Source], show_progress: bool) -> None:
        self.counts = Counts()
        self.bytes_read = 0
        self.is_cut = False  # an input ended before it should
        self._size = None if any(source.live for source in sources) else sum(s.size for s in sources)
        self._show_progress = show_progress
        self._started = time.monotonic()
        self._bar: Any = None

    def add(self, converted: Converted) -> None:
        self.counts += converted.counts
        if converted.broken:
            self.is_cut |= any(part.is_cut for part in converted.broken)
            if self._bar is not None:
                self._bar.clear()
            print("\n".join(printable(str(part)) for part in converted.broken), file=sys.stderr)
        if self._show_progress and time.monotonic() - self._started > LONG_JOB_SECONDS:
            self._advance_bar()

    def _advance_bar(self) -> None:
        done = self.bytes_read if self._size else self.counts.posts.total()
        if self._bar is None:
            from tqdm import tqdm  # short jobs do not pay for the import

            unit = "B" if self._size else " posts"
            self._bar = tqdm(total=self._size, initial=done, unit=unit, unit_scale=True, leave=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    @property
    def is_notable(self) -> bool:
        """A short job in which every record gave posts needs no summary."""
        long = self._bar is not None or self.counts.posts.total() >= LONG_JOB_POSTS
        return bool(long or self.counts.dead or self.counts.skipped or self.counts.deletes)

    def summary(self) -> str:
        counts, posts = self.counts, self.counts.posts
        deletes = f"{counted(counts.deletes, 'delete notice')}, " if counts.deletes else ""
        return (
            f"{counted(counts.records, 'record')} in {time.monotonic() - self._started:.1f} s: "
            f"{counted(posts.total(), 'post')} ({posts['normalized']:,} normalized, "
            f"{posts['unchanged']:,} unchanged, {posts['other_language']:,} in other languages), "
            f"{deletes}{counts.skipped:,} skipped, {counts.dead.total():,} broken; "
            f"{counted(counts.rules.total(), 'edit')}"
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
