"""The posts that are timed, and the records and files that carry them."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import orjson

FIRST_TIME = datetime(2026, 1, 1, 12)
FIRST_ID = 1850000000000000000
SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnpqrstvwxz" for vowel in "aeiou"]


def distinct_lines(*paths: Path) -> list[str]:
    lines = (line.strip() for path in paths for line in path.read_text("utf-8-sig").split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


def invented_word(number: int) -> str:
    """Another word for each number below 10**8. The multiplier, prime to that, scatters neighbours."""
    scattered = (number + 1) * 61_803_399
    return "".join(SYLLABLES[scattered // 100**place % 100] for place in range(4))


def invented_posts(count: int, unknown: int, known: int) -> list[str]:
    """Five known words are enough that the posts are not passed over as foreign."""
    english = " ".join(islice(cycle(("is", "what", "they", "would", "think")), known))
    numbers = (range(post * unknown, (post + 1) * unknown) for post in range(count))
    return [" ".join([*map(invented_word, each), english]) for each in numbers]


def long_posts(posts: list[str], length: int = 25_000) -> list[str]:
    text = " ".join(posts)
    return [text[start : start + length] for start in range(0, max(1, len(text) - length + 1), length)]


def time_of(number: int) -> str:
    return (FIRST_TIME + timedelta(milliseconds=number % 10**9)).isoformat(timespec="milliseconds") + "Z"


def flat_records(posts: Iterable[str], first: int = FIRST_ID) -> list[bytes]:
    return [
        orjson.dumps({"id": str(number), "lang": "en", "created_at": time_of(number), "text": text}) + b"\n"
        for number, text in enumerate(posts, first)
    ]


def text_file(posts: list[str]) -> bytes:
    return "".join(f"{post}\n" for post in posts).encode()


def jsonl_file(posts: list[str]) -> bytes:
    return b"".join(flat_records(posts))


def csv_file(posts: list[str]) -> bytes:
    table = io.StringIO()
    rows = [(number, "en", time_of(number), text) for number, text in enumerate(posts, FIRST_ID)]
    csv.writer(table).writerows([("id", "lang", "created_at", "text"), *rows])
    return table.getvalue().encode()


def x_records(data: Path, posts: list[str]) -> Iterator[bytes]:
    """Real v1.1 records with our posts for their text. Those that keep their text elsewhere are left out."""
    lines = (data / "records/v1.1-stream/original_format_examples.jsonl").read_bytes().splitlines()
    real = [r for r in map(orjson.loads, lines) if not r.keys() & {"retweeted_status", "extended_tweet"}]
    for (number, text), record in zip(enumerate(posts, FIRST_ID), cycle(real)):
        own = {"id": number, "id_str": str(number), "lang": "en", "text": text}
        yield orjson.dumps(record | own) + b"\n"


def twarc_pages(data: Path, posts: list[str]) -> Iterator[bytes]:
    """A real page of 100, likewise. Retweets become quotes, or each page would repeat their texts."""
    real = (data / "records/twarc2/brexit.jsonl").read_bytes()
    page = orjson.loads(real.replace(b'"retweeted"', b'"quoted"'))
    for first in range(0, len(posts), len(page["data"])):
        numbered = enumerate(posts[first : first + len(page["data"])], FIRST_ID + first)
        tweets = [
            tweet | {"id": str(number), "lang": "en", "text": text}
            for tweet, (number, text) in zip(page["data"], numbered, strict=False)
        ]
        yield orjson.dumps(page | {"data": tweets}) + b"\n"


FULL_SIZE = {"full-size X v1.1 records": x_records, "twarc pages": twarc_pages}
FULL_SIZE_POSTS = 10_000
