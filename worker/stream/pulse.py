"""What each worker process says of itself, about once a second, to whichever process serves the web port."""

import os
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

INTERVAL = 0.5
RATE_SECONDS = 5.0
RECENT_POSTS = 5
MAX_SHOWN_BYTES = 64 << 10


class Place(NamedTuple):
    partition: int
    offset: int  # the next to read
    lag: int


@dataclass(slots=True)
class Pulse:
    """`at` is on the monotonic clock, which the processes of a machine share."""

    pid: int
    at: float
    joined: bool  # it is reading its partitions, or stands by with none
    places: list[Place]
    posts_per_second: float
    recent: list[dict[str, Any]]


class Board:
    """The latest pulse of each process: in memory for a lone worker, and in a folder for children."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder
        self._own: list[Pulse] = []

    def post(self, pulse: Pulse) -> None:
        if not self.folder:
            self._own = [pulse]
            return
        draft = Path(self.folder, f"{pulse.pid}.draft")
        with suppress(OSError):  # a full disk must not stop the stream, and /readyz reports the silence
            draft.write_bytes(orjson.dumps(pulse, list))
            draft.replace(draft.with_suffix(".pulse"))

    def read(self) -> list[Pulse]:
        if not self.folder:
            return self._own
        posted = [orjson.loads(path.read_bytes()) for path in sorted(Path(self.folder).glob("*.pulse"))]
        return [Pulse(**fields | {"places": list(map(Place._make, fields["places"]))}) for fields in posted]


class Pulses:
    """Makes this process's pulses. It holds on to posts only when they are to be shown."""

    def __init__(self, board: Board, show_posts: bool) -> None:
        self._board = board
        self._outputs: deque[bytes] = deque(maxlen=RECENT_POSTS if show_posts else 0)
        self._totals = deque([(time.monotonic(), 0)])  # of posts, over the last RATE_SECONDS
        self._posts = 0

    def note_outputs(self, outputs: list[bytes]) -> None:
        if self._outputs.maxlen:
            last = outputs[-RECENT_POSTS:]
            self._outputs.extend(output for output in last if len(output) <= MAX_SHOWN_BYTES)

    def beat(self, joined: bool, places: list[Place], new_posts: int) -> None:
        now, totals = time.monotonic(), self._totals
        self._posts += new_posts
        if now - totals[-1][0] < INTERVAL:
            return
        while len(totals) > 1 and now - totals[0][0] > RATE_SECONDS:
            totals.popleft()
        since, posts_then = totals[0]
        totals.append((now, self._posts))
        records = map(orjson.loads, reversed(self._outputs))
        recent = [{name: record[name] for name in ("text", "status", "edits")} for record in records]
        rate = (self._posts - posts_then) / (now - since)
        self._board.post(Pulse(os.getpid(), now, joined, places, rate, recent))
