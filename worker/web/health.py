"""Whether the worker processes are well, judged from their pulses and from where the input ends."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from worker.stream.pulse import Place, Pulse

SILENT_SECONDS = 5.0  # longer than any batch takes
DEAD_RUN_TO_WARN_OF = 3


@dataclass(frozen=True)
class Verdict:
    """`unhealthy` and `unready` are the reason, or None when all is well."""

    unhealthy: str | None = None
    unready: str | None = "starting"
    kafka_answers: bool = True
    stalled_seconds: float = 0.0
    posts_per_second: float = 0.0
    places: dict[int, list[Place]] = field(default_factory=dict)  # by process
    dead_ratio: float = 0.0
    dead_reason: str | None = None  # the commonest, while most records become dead letters


class Judge:
    """A stuck process still believes its last lag, so the ends of the input must come from elsewhere."""

    def __init__(self, processes: int, stall_timeout: float) -> None:
        self._processes, self._stall_timeout = processes, stall_timeout
        self._longest_silence = max(stall_timeout / 2, SILENT_SECONDS)
        self._waiting: dict[int, tuple[dict[int, int], float]] = {}  # by process: its offsets, and since when
        self._kafka_down_at = 0.0

    def judge(self, pulses: list[Pulse], ends: Mapping[int, int] | None, now: float) -> Verdict:
        """`ends` is None while Kafka does not answer, which no restart of ours would mend."""
        if ends is None:
            self._kafka_down_at = now
        stalls = {pulse.pid: self._stalled_seconds(pulse, ends or {}, now) for pulse in pulses}
        stuck = [pid for pid, seconds in stalls.items() if seconds > self._stall_timeout]
        silent = {pulse.pid: now - pulse.at for pulse in pulses if now - pulse.at > SILENT_SECONDS}
        lifeless = [
            pid for pid in silent if min(silent[pid], now - self._kafka_down_at) > self._longest_silence
        ]

        unhealthy = unready = None
        if stuck:
            unhealthy = unready = f"process {stuck[0]} has lag, and no progress in {stalls[stuck[0]]:.0f} s"
        elif lifeless:
            unhealthy = unready = f"process {lifeless[0]} has been silent for {silent[lifeless[0]]:.0f} s"
        elif ends is None:
            unready = "Kafka does not answer"
        elif waits := [pulse.waiting_as for pulse in pulses if pulse.waiting_as]:
            unready = waits[0]
        elif late := [pid for pid, seconds in silent.items() if seconds > 2 * SILENT_SECONDS]:
            unready = f"process {late[0]} is not reporting"
        elif sum(pulse.joined for pulse in pulses) < self._processes:
            unready = "joining the group"

        doubtful = silent.keys() | stuck
        lively = [pulse for pulse in pulses if pulse.pid not in doubtful]
        dead_run = sum((Counter(pulse.dead_run) for pulse in pulses if pulse.places), Counter[str]())
        return Verdict(
            unhealthy,
            unready,
            ends is not None,
            max(stalls.values(), default=0.0),
            sum(pulse.posts_per_second for pulse in lively),
            {
                pid: _measured(places, ends or {}) if pid in doubtful else places
                for pid, places in _held(pulses).items()
            },
            max((pulse.dead_ratio for pulse in lively), default=0.0),
            dead_run.most_common()[0][0] if dead_run.total() >= DEAD_RUN_TO_WARN_OF else None,
        )

    def _stalled_seconds(self, pulse: Pulse, ends: Mapping[int, int], now: float) -> float:
        offsets = {place.partition: place.offset for place in pulse.places}
        before, since = self._waiting.pop(pulse.pid, (None, now))
        if pulse.waiting_as or not any(
            ends.get(partition, 0) > offset for partition, offset in offsets.items()
        ):
            return 0.0
        since = since if offsets == before else now
        self._waiting[pulse.pid] = offsets, since
        return now - since


def _held(pulses: list[Pulse]) -> dict[int, list[Place]]:
    """A hung process still claims the partitions that have gone to others, so the latest claim counts."""
    by_age = sorted(pulses, key=lambda pulse: pulse.at)
    holders = {place.partition: pulse.pid for pulse in by_age for place in pulse.places}
    return {p.pid: [place for place in p.places if holders[place.partition] == p.pid] for p in pulses}


def _measured(places: list[Place], ends: Mapping[int, int]) -> list[Place]:
    return [
        place._replace(lag=max(place.lag, ends.get(place.partition, 0) - place.offset)) for place in places
    ]
