"""The costliest records that we can build, of each kind, at a given size in bytes.

Each takes a seeded `Random`, so that no two records share words and no cache can help.
"""

import string
from functools import cache
from itertools import count

import orjson

from normalizer.bundle import load_bundle

KAFKAS_LIMIT = 990_000
POST_CHARS = 20_000


@cache
def long_words():
    return [
        word for word in load_bundle("paper").lines("vocabulary.txt") if word.isalpha() and 6 < len(word) < 13
    ]


def text_of(make_word, chars):
    words, size = [], 0
    while size < chars:
        words.append(make_word())
        size += len(words[-1]) + 1
    return " ".join(words)[:chars]


def page_of(make_word, size):
    chars = min(size, POST_CHARS)
    return orjson.dumps([{"text": text_of(make_word, chars - 12)} for _ in range(size // chars)])


def stretched(random, size):
    def word():
        return "".join(letter * 3 for letter in random.sample("aeioustrnl", 6))

    return page_of(word, size)


def misspelled(random, size):
    def word():
        right = random.choice(long_words())
        at = random.randrange(len(right))
        return f"the {right[:at]}{random.choice(string.ascii_lowercase)}{right[at + 1 :]}"

    return page_of(word, size)


def short_text(random, chars):
    return " ".join(random.choices("uuur2", k=chars // 2))


def short_forms(random, size):
    return page_of(lambda: short_text(random, 100), size)


def one_post(random, size):
    return orjson.dumps({"text": short_text(random, min(size, 100_000))})


def fan_out(random, size):
    return orjson.dumps([{"text": random.choice("ur")} for _ in range(size // 13)])


def shared_envelope(random, size):
    return orjson.dumps({"data": [{"text": ""}] * (size // 24), "shared": random.randbytes(size // 4).hex()})


def retweets(random, size):
    retweet = {"id": "2", "text": "", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    original = {"id": "1", "text": short_text(random, min(size // 60, 100_000))}
    return orjson.dumps({"data": [retweet] * (size // 17_000), "includes": {"tweets": [original]}})


def nested_pages(random, size):
    retweet = {"id": "2", "text": "", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    original = {"id": "1", "text": "😀" + random.randbytes(min(size // 20, 49_000)).hex()}
    page, pages = {"data": [retweet] * (size // 6000), "includes": {"tweets": [original]}}, []
    for _ in range(7):
        pages = [page, pages] if pages else [page]
    return orjson.dumps(pages)


def small_objects(random, size):
    return orjson.dumps({"text": "thx", "other": [{}] * (size // 3 - 10)})


def many_fields(random, size):
    names = count(random.randrange(10**5))
    return orjson.dumps({"text": "thx"} | {f"{next(names):x}": 0 for _ in range(size // 10)})


def large_header(random, size):
    return {"value": b"thx", "headers": [("h", random.randbytes(size))]}


def copied_header(random, size):
    return {"value": fan_out(random, size // 10), "headers": [("h", random.randbytes(size // 2))]}


def many_headers(random, size):
    return {"value": b"thx", "headers": [("hh", b"hh")] * (size // 10)}


VALUES = (
    stretched,
    misspelled,
    short_forms,
    one_post,
    fan_out,
    shared_envelope,
    retweets,
    nested_pages,
    small_objects,
    many_fields,
)
# These give the arguments of `produce`.
ENVELOPES = (large_header, copied_header, many_headers)
