"""What every benchmark is given: the posts, a core to itself, and fresh processes to time."""

import json
import os
import pstats
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from benchmarks import texts
from tests.stream.kafka import QUICK_START, Kafka, missing_tools

ROOT = Path(__file__).parents[1]
CORES = sorted(os.sched_getaffinity(0))
TIMED_CORE, OTHER_CORE = CORES[-1], CORES[0]
# On its one core, a broker with a small heap stops for 30 ms every second to collect garbage.
BROKER_FLAGS = [*QUICK_START, "-Xms3g", "-Xmx3g", "-Xmn2500m", "-XX:+AlwaysPreTouch"]

Command = Sequence[str | Path]


class BenchError(Exception):
    """A benchmark cannot give a true figure."""


class Spent(NamedTuple):
    """Seconds."""

    cpu: float
    wall: float


class Probed(NamedTuple):
    micros: float  # CPU for a post
    load: float  # CPU seconds to import the tool and load its model


def pinned(command: Command, cores: Sequence[int] = (TIMED_CORE,)) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), *map(str, command)]


@cache
def peers_python() -> Path:
    folder, wanted = ROOT / ".venv/peers", Path(__file__).with_name("requirements.txt")
    python, installed = folder / "bin/python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing the peers in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--requirement", wanted], check=True)
        installed.write_text(wanted.read_text())
    return python


@dataclass
class Bench:
    data: Path
    file: Path
    limit: int | None
    runs: int
    model: str
    cleanup: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def scratch(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tweetnorm-bench-")))

    @cached_property
    def posts(self) -> list[str]:
        return texts.distinct_lines(self.file)[: self.limit]

    @cached_property
    def many_posts(self) -> list[str]:
        """For wall times, which need a longer run. The model has counted the words of tweets.txt."""
        return texts.distinct_lines(self.file, self.data / "posts/tweets.txt")[: self.limit]

    @cached_property
    def environment(self) -> dict[str, str]:
        """Default settings, and bytecode cached as after an install."""
        dropped = ("TWEETNORM_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "Quix__")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        return kept | {"TWEETNORM_MODEL": self.model, "PYTHONPATH": str(ROOT)}

    @cached_property
    def kafka(self) -> Kafka:
        if reason := missing_tools():
            raise BenchError(reason)
        properties = {"log.retention.check.interval.ms": 5000, "log.segment.delete.delay.ms": 1000}
        folder = tempfile.mkdtemp(dir=self.scratch)
        self.cleanup.enter_context(kafka := Kafka(folder, properties=properties, flags=BROKER_FLAGS))
        return kafka

    def write(self, name: str, content: bytes) -> Path:
        (self.scratch / name).write_bytes(content)
        return self.scratch / name

    def rounds(self, *measures: Callable[[], float]) -> list[list[float]]:
        """Each measure's samples. They take turns, so that a drift of the machine falls on all alike."""
        return columns([[measure() for measure in measures] for _ in range(self.runs)])

    def run(
        self,
        command: Command,
        cores: Sequence[int] = (TIMED_CORE,),
        stdin: bytes = b"",
        environment: dict[str, str] | None = None,
    ) -> tuple[Spent, bytes]:
        """A whole process, with its children, and what it printed."""
        with tempfile.TemporaryFile(dir=self.scratch) as output:
            before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
            done = subprocess.run(
                pinned(command, cores),
                input=stdin,
                stdout=output,
                stderr=subprocess.PIPE,
                cwd=self.scratch,
                env=environment or self.environment,
            )
            wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
            if done.returncode:
                raise BenchError(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()[-2000:]}")
            output.seek(0)
            cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            return Spent(cpu, wall), output.read()

    def probe_arguments(self, tool: str, posts: list[str], size: int = 1000, model: str = "") -> Command:
        path = self.write("posts.json", json.dumps(posts).encode())
        return ["-m", "benchmarks.probe", tool, path, str(size), model or self.model]

    def probe(self, tool: str, posts: list[str], size: int = 1000, model: str = "") -> Probed:
        python = peers_python() if tool.startswith("ekphrasis") else sys.executable
        seconds = json.loads(self.run([python, *self.probe_arguments(tool, posts, size, model)])[1])
        return Probed(1e6 * seconds["work"] / len(posts), seconds["load"])

    def profile(self, title: str, arguments: Command) -> None:
        path = self.scratch / "profile"
        self.run([sys.executable, "-m", "cProfile", "-o", path, *arguments])
        print(f"{title}: {len(self.posts):,} posts, with start-up")
        pstats.Stats(str(path)).strip_dirs().sort_stats("tottime").print_stats(35)


def columns(rows: Sequence[Sequence[float]]) -> list[list[float]]:
    return [list(column) for column in zip(*rows, strict=True)]


def expect(found: int, wanted: int, what: str) -> None:
    if found != wanted:
        raise BenchError(f"Expected {wanted:,} {what}, and found {found:,}.")
