"""What each worker process says of itself, twice a second, to whichever process serves the web port."""

import os
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from schemas.output import as_shown
from worker.counts import Counts

INTERVAL = 0.5
RATE_SECONDS, DEAD_RATIO_SECONDS = 5.0, 10.0
MOSTLY = 0.5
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
    dead_ratio: float = 0.0
    # By reason, the dead letters since records last mostly gave outputs.
    dead_run: dict[str, int] = field(default_factory=dict)
    waiting_as: str | None = None  # why its next record cannot be read yet, which no restart would mend
    other_configs: list[str] = field(default_factory=list)  # of the group's workers that differ from it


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
        self._started = time.monotonic()
        self._beats: deque[tuple[float, Counts]] = deque()  # each with what was done before it
        self._dead_run: Counter[str] = Counter()
        self.waiting_as: str | None = None
        self.other_configs: list[str] = []

    def note_outputs(self, outputs: list[bytes]) -> None:
        if self._outputs.maxlen:
            last = outputs[-RECENT_POSTS:]
            self._outputs.extend(output for output in last if len(output) <= MAX_SHOWN_BYTES)

    def beat(self, joined: bool, places: list[Place], done: Counts, now: float) -> None:
        self._beats.append((now, done))
        while now - self._beats[0][0] >= DEAD_RATIO_SECONDS:
            self._beats.popleft()
        posts = sum(counts.posts.total() for at, counts in self._beats if now - at < RATE_SECONDS)
        rate = posts / min(max(now - self._started, INTERVAL), RATE_SECONDS)
        dead = sum(counts.dead.total() for _, counts in self._beats)
        ratio = dead / sum(counts.records for _, counts in self._beats) if dead else 0.0
        if done.dead.total() > MOSTLY * done.records:
            self._dead_run += done.dead
        elif done.records:
            self._dead_run.clear()
        recent = [as_shown(orjson.loads(output)) for output in reversed(self._outputs)]
        waiting_as = self.waiting_as if any(place.lag for place in places) else None
        troubles = ratio, dict(self._dead_run), waiting_as, self.other_configs
        self._board.post(Pulse(os.getpid(), now, joined, places, rate, recent, *troubles))
