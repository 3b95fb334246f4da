"""`tweetnorm normalize`. A post's cost is the whole process's, less that of the command on one post."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import texts, ways
from benchmarks.bench import CORES, Bench, columns, expect, peers_python
from benchmarks.report import Row
from tests.stream.rig import TWEETNORM

NORMALIZE = [*TWEETNORM, "normalize"]
# Its unknown word makes the command load the whole model, which the library's figure leaves out too.
ONE_POST = ["thx for the beautjiful day"]
FORMATS = {
    "text": ("posts.txt", texts.text_file),
    "JSON Lines": ("posts.jsonl", texts.jsonl_file),
    "CSV": ("posts.csv", texts.csv_file),
}


def files(bench: Bench) -> Iterator[Row]:
    """normalize on text, JSON Lines and CSV against the library."""
    paths = {
        name: (bench.write(file, make(bench.posts)), bench.write(f"one-{file}", make(ONE_POST)))
        for name, (file, make) in FORMATS.items()
    }
    yield from _against_library(bench, bench.posts, paths, bar=1.5, aim=1.2)


def records(bench: Bench) -> Iterator[Row]:
    """normalize on full-size X records and twarc pages."""
    posts, one = bench.posts[: texts.FULL_SIZE_POSTS], bench.write("one.jsonl", texts.jsonl_file(ONE_POST))
    paths = {
        name: (bench.write(f"{make.__name__}.jsonl", b"".join(make(bench.data, posts))), one)
        for name, make in texts.FULL_SIZE.items()
    }
    yield from _against_library(bench, posts, paths)


def ways_in(bench: Bench) -> Iterator[Row]:
    """normalize on compressed files, archives, exports and Parquet, each with 1,000 posts and with all."""
    for posts in bench.posts[:1000], bench.posts:
        paths = {
            name: (bench.write(file, make(posts)), bench.write(f"one-{file}", make(ONE_POST)))
            for name, (file, make) in ways.WAYS_IN.items()
        }
        yield from _against_library(bench, posts, paths)


def _against_library(
    bench: Bench,
    posts: list[str],
    paths: dict[str, tuple[Path, Path]],
    bar: float | None = None,
    aim: float | None = None,
) -> Iterator[Row]:
    def micros(full: Path, one: Path) -> float:
        is_parquet = full.suffix == ".parquet"
        command = [*NORMALIZE, "--to", "parquet"] if is_parquet else NORMALIZE
        before = bench.run([*command, one])[0].cpu
        spent, output = bench.run([*command, full])
        start_up = (before + bench.run([*command, one])[0].cpu) / 2
        expect(
            ways.rows_in(output) if is_parquet else output.count(b"\n"), len(posts), f"rows from {full.name}"
        )
        return 1e6 * (spent.cpu - start_up) / len(posts)

    library, *commands = bench.rounds(
        lambda: bench.probe("tweetnorm", posts).micros, *(partial(micros, *pair) for pair in paths.values())
    )
    for name, ours in zip(paths, commands, strict=True):
        title = f"`normalize` on {name}, over {len(posts):,} posts"
        yield Row(title, ours, peer="the library", theirs=library, figure="the time", bar=bar, aim=aim)


def start(bench: Bench) -> Iterator[Row]:
    """One post through the command, start to finish."""
    script = "from benchmarks.peers.slang import normalize; print(normalize(input()))"
    peer = [str(peers_python()), "-c", script]
    samples = [
        [bench.run(command, stdin=b"u r gr8\n")[0].wall for command in (NORMALIZE, peer)]
        for _ in range(1 + 3 * bench.runs)
    ]
    ours, theirs = columns(samples[1:])  # the first run writes the bytecode
    name = '`echo "u r gr8" | tweetnorm normalize`, wall time'
    yield Row(name, ours, "s", "ekphrasis", theirs, bar=0.5, aim=0.25)


def cores(bench: Bench) -> Iterator[Row]:
    """normalize on a large file, two cores against one."""
    path = bench.write("large.jsonl", texts.jsonl_file(bench.many_posts))

    def wall(count: int) -> float:
        spent, output = bench.run([*NORMALIZE, path], CORES[-count:])
        expect(output.count(b"\n"), len(bench.many_posts), "lines")
        return spent.wall

    two, one = bench.rounds(partial(wall, 2), partial(wall, 1))
    name = f"`normalize` on two cores, {len(bench.many_posts):,} JSON lines, wall time with start-up"
    yield Row(name, two, "s", "one core", one, "as fast")


def profile(bench: Bench) -> None:
    for name, (file, make) in FORMATS.items():
        bench.profile(name, ["-m", "worker", "normalize", bench.write(file, make(bench.posts))])
