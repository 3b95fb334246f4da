"""Reads one record, as the tests of the readers do."""

import json
from pathlib import Path

import pytest

from schemas import Reader, ReadOptions, Unreadable
from schemas.post import is_post

FIXTURES = Path(__file__).parent / "fixtures"
BLUESKY = "at://did:plc:example{}/app.bsky.feed.post/{}".format


def lines(name):
    return (FIXTURES / f"{name}.jsonl").read_bytes().splitlines()


def read(record, **options):
    return list(filter(is_post, read_with_deletions(record, **options)))


def read_with_deletions(record, **options):
    value = record if isinstance(record, bytes) else json.dumps(record).encode()
    return Reader(ReadOptions(**options)).read(value)


def brief(posts):
    return [(post.id, post.lang, post.text) for post in posts]


def refusal(record, **options):
    with pytest.raises(Unreadable) as caught:
        read(record, **options)
    return caught.value


def change(op, after):
    return {"before": None, "after": after, "source": {"connector": "postgresql"}, "op": op, "ts_ms": 1}
