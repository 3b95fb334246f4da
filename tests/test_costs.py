"""No input costs out of proportion to its size. Work is counted in calls, which no busy machine changes."""

import cProfile
import random
import tracemalloc

import orjson
import pytest
from hypothesis import given, settings, target
from hypothesis import strategies as st

from normalizer import Normalizer
from schemas import ReadOptions
from schemas.records import Rows
from tests import costly
from tests.test_pipeline import records
from worker.pipeline import Pipeline

MOST_CALLS_A_BYTE, MOST_MEMORY_A_BYTE = 100, 1500
CHARS = 4000
# A word is a run of these. ? is any letter, and = is the character before it again.
PIECES = st.sampled_from(
    ["?", "??", "?=", "?==", "?=====", "u", "r", "2", "the", "ing", "in", "'", "-", ".", " ", "\n", "*", "é"]
)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Normalizer(), ReadOptions())


def word_like(pattern, chance):
    letters = [" "]
    for mark in pattern:
        letters.append(
            chance.choice("aeioustnlrhmdy") if mark == "?" else letters[-1] if mark == "=" else mark
        )
    return "".join(letters[1:])


@settings(max_examples=60)
@given(
    st.lists(PIECES, min_size=1, max_size=12).map("".join), st.sampled_from([20, 400, CHARS]), st.booleans()
)
def test_no_pattern_of_words_costs_much_more_than_its_size(pipeline, pattern, post_chars, capitals):
    chance = random.Random(pattern)
    texts = [
        costly.text_of(lambda: word_like(pattern, chance), post_chars) for _ in range(CHARS // post_chars)
    ]
    value = orjson.dumps([{"text": text.upper() if capitals else text} for text in texts])
    tracemalloc.start()
    with cProfile.Profile() as profile:
        outcome = pipeline.process(records([value]))
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    calls = sum(entry.callcount for entry in profile.getstats())
    target(calls / len(value), label="calls")
    target(memory / len(value), label="memory")
    assert len(outcome.outputs) == len(texts)
    assert calls < MOST_CALLS_A_BYTE * len(value)
    assert memory < MOST_MEMORY_A_BYTE * len(value)


@pytest.mark.parametrize("kind", [costly.stretched, costly.misspelled, costly.short_forms, costly.fan_out])
def test_a_record_past_its_allowance_is_refused_before_it_is_normalized(pipeline, monkeypatch, kind):
    seen = []
    monkeypatch.setattr(Normalizer, "changes", lambda self, texts, langs: seen.extend(texts) or [])
    outcome = pipeline.process(records([kind(random.Random(1), costly.KAFKAS_LIMIT)]))
    assert (outcome.counts().dead, seen) == ({"too_large": 1}, [])


def test_a_batch_of_large_records_is_done_in_portions_that_give_the_same(pipeline):
    chance = random.Random(1)
    values = [costly.fan_out(chance, 50_000) for _ in range(5)]
    outputs, portions, done = [], 0, 0
    while done < len(values):
        outcome = pipeline.process(records(values[done:], done))
        outputs, portions, done = outputs + outcome.outputs, portions + 1, done + outcome.size
    assert portions == 3
    assert outputs == [
        output for at, value in enumerate(values) for output in pipeline.process(records([value], at)).outputs
    ]


def test_a_table_whose_columns_have_long_names_is_done_a_few_rows_at_a_time(pipeline):
    outcome = pipeline.process(records(Rows(["text", "h" * 60_000], [["thx", "1"]] * 1500)))
    assert 0 < sum(map(len, outcome.outputs)) < 9 << 20


@pytest.mark.parametrize("name", ["tweets.txt", "offensive.txt", "finance.txt"])
def test_a_megabyte_of_real_posts_in_one_record_is_within_the_allowance(pipeline, data, name):
    posts = (data / "posts" / name).read_text()[:850_000].splitlines()
    outcome = pipeline.process(records([orjson.dumps([{"text": post} for post in posts])]))
    assert len(outcome.outputs) == len(posts)
