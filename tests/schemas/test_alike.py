"""Reading record by record is the oracle for reading by columns."""

import random

import orjson
import pytest

from schemas import Posts, Reader, ReadOptions
from schemas.alike import AlikeReader
from schemas.limits import MAX_POST_CHARS
from schemas.records import Rows

KEYS = ["text", "text", "Full Text", "tweet", "body", "id", "id_str", "tweet_id", "lang", "langs", "user"]
KEYS += ["public_metrics", "tweetnorm_post", "content", "reblog", "data", "note_tweet"]
KEYS += ["created_at", "author_id", "platform", "__deleted", "title", "selftext"]
STRINGS = ["u &amp; me", "12", "en", " es ", "", "2024-10-26T10:00:00+02:00", "true"]
OTHERS = [None, 12, 1.5, ["en"], {"text": "inner", "id": 3}, True]
OPTIONS = [
    ReadOptions(),
    ReadOptions("body"),
    ReadOptions("id_str"),
    ReadOptions(extra=("user",)),
    ReadOptions("text", "user"),
    ReadOptions(omit=frozenset(["text"])),
    ReadOptions(omit=frozenset(["text", "extra"])),
]


def one_by_one(options, values):
    posts = [post for value in values for post in Reader(options).read(value)]
    return Posts.of(posts, range(len(values)), [0] * len(values))


@pytest.mark.parametrize("as_table", [False, True])
def test_columns_give_the_posts_that_single_records_do(as_table):
    seeded, taken = random.Random(0), 0

    def record(keys):
        keys = [*keys, seeded.choice(KEYS)] if seeded.random() < 0.2 else keys
        return orjson.dumps(
            {key: seeded.choice(OTHERS if seeded.random() < 0.1 else STRINGS) for key in keys}
        )

    for _ in range(9000):
        options, keys = seeded.choice(OPTIONS), list(dict.fromkeys(seeded.sample(KEYS, seeded.randint(1, 4))))
        table = Rows(keys, [seeded.choices(STRINGS, k=len(keys)) for _ in range(3)])
        values = table if as_table else [record(keys) for _ in range(3)]
        if posts := AlikeReader(options).read(values):
            taken += 1
            assert posts == one_by_one(options, values), (options, list(values))
    assert taken > 300


@pytest.mark.parametrize(
    "odd", [None, b"", b"plain text", b'{"text":', b'[{"text":"u"}]', b'"text"', b'{"text":7}']
)
def test_one_odd_record_sends_the_batch_to_be_read_one_by_one(odd):
    reader, usual = AlikeReader(ReadOptions()), b'{"text":"u"}'
    assert len(reader.read([usual, usual])) == 2
    assert reader.read([usual, odd]) is reader.read([odd, usual]) is None


def test_a_cell_past_the_limit_is_left_to_be_refused():
    assert AlikeReader(ReadOptions()).read(Rows(["text"], [["u" * (MAX_POST_CHARS + 1)]])) is None
