"""The normalizer as a library. Imports and loading a model are timed apart; lazy set-up is not."""

from collections.abc import Iterator

from benchmarks import texts
from benchmarks.bench import Bench, columns
from benchmarks.report import Row
from normalizer.training.corpus import read_corpus

SINGLE_POSTS = 10_000


def library(bench: Bench) -> Iterator[Row]:
    """normalize_batch against ekphrasis."""
    ours, our_load, theirs, their_load = columns(
        [
            (*bench.probe("tweetnorm", bench.posts), *bench.probe("ekphrasis", bench.posts))
            for _ in range(bench.runs)
        ]
    )
    name = "`normalize_batch`, 1,000 at a time"
    yield Row(name, ours, peer="ekphrasis", theirs=theirs, figure="as fast", bar=5, aim=8)
    yield Row("importing and loading the model", our_load, "CPU s", "ekphrasis", their_load)


def single(bench: Bench) -> Iterator[Row]:
    """One normalize() call against python-crfsuite."""
    posts = bench.posts[:SINGLE_POSTS]
    ours, theirs = bench.rounds(
        lambda: bench.probe("tweetnorm", posts, size=1).micros, lambda: bench.probe("crfsuite", posts).micros
    )
    name = f"one `normalize()` call, over {len(posts):,} posts"
    yield Row(name, ours, peer="python-crfsuite", theirs=theirs, figure="as fast", bar=1, aim=3)


def unusual(bench: Bench) -> Iterator[Row]:
    """Batches of 10, long posts, noisy posts, foreign text and unknown words."""
    foreign = texts.distinct_lines(bench.data / "posts/foreign-train.txt")[: bench.limit]
    noisy = [each.text for each in read_corpus(bench.data / "lexnorm2015/train_data.json")]
    yield _against_ekphrasis(bench, "batches of 10", bench.posts[:20_000], size=10)
    yield _against_ekphrasis(bench, "25,000-character posts", texts.long_posts(bench.posts[:20_000]))
    yield _against_ekphrasis(bench, "very noisy posts, from the training set", noisy[: bench.limit])
    yield _against_ekphrasis(bench, "foreign text with no language tag", foreign)
    for unknown, known, fate in (3, 5, "searched"), (15, 25, "searched"), (15, 5, "left as a crowd"):
        posts = texts.invented_posts(2000, unknown, known)[: bench.limit]
        yield _against_ekphrasis(bench, f"{unknown} unknown words among {known} known, {fate}", posts)


def preparing(bench: Bench) -> Iterator[Row]:
    """With repair, hashtag, placeholder and emoji on, against ekphrasis doing the same."""
    counted = str(bench.data / "posts/tweets.txt")
    tags = [f"#{line.split()[0]}" for line in texts.distinct_lines(bench.data / "hashtags/test.tsv")]
    for name, posts, bar in (
        ("all four preparing rules", bench.posts, 2),
        ("posts of one new hashtag", tags, None),
    ):
        ours, theirs = bench.rounds(
            lambda posts=posts: bench.probe("tweetnorm_preparing", posts[: bench.limit]).micros,
            lambda posts=posts: (
                bench.probe("ekphrasis_preparing", posts[: bench.limit], model=counted).micros
            ),
        )
        yield Row(name, ours, peer="ekphrasis", theirs=theirs, figure="as fast", bar=bar)


def _against_ekphrasis(bench: Bench, name: str, posts: list[str], size: int = 1000) -> Row:
    ours, theirs = bench.rounds(
        lambda: bench.probe("tweetnorm", posts, size).micros, lambda: bench.probe("ekphrasis", posts).micros
    )
    return Row(f"{name}, over {len(posts):,} posts", ours, peer="ekphrasis", theirs=theirs, figure="as fast")


def profile(bench: Bench) -> None:
    bench.profile("normalize_batch", bench.probe_arguments("tweetnorm", bench.posts))


def profile_single(bench: Bench) -> None:
    bench.profile("normalize", bench.probe_arguments("tweetnorm", bench.posts, size=1))
