"""The code of docs/recipes.md, taken from the page."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from confluent_kafka import Consumer, TopicPartition

from tests.service.tools import recipe, run
from tests.stream.rig import PATIENCE, TEXTS, edits_by_rule, wait_until


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names_after(code):
    names = {}
    exec(code, names)
    return names


@pytest.fixture
def repeated(embedded):
    """A stream whose 22 posts, two of them from one record, were each published twice; and a tombstone."""
    embedded.send_posts(range(20))
    timed = [("20", "Thx, thx", "2026-01-01T12:59:59+02:00"), ("21", "pls", "Thu Jan 01 11:00:00 +0000 2026")]
    embedded.send([json.dumps([{"id": n, "text": text, "created_at": at} for n, text, at in timed]), None])
    embedded.work()
    embedded.send([message.value() for message in embedded.scan(embedded.output)], topic=embedded.output)
    assert embedded.numbers() == sorted([*range(22)] * 2)
    return embedded


def test_duckdb_and_the_consumer_count_a_repeated_post_once(repeated):
    distinct = {record["id"]: record for record in repeated.outputs()}
    path = f"{Path(sys.executable).parent}:{repeated.environment['PATH']}"
    for heading in "Query the output with DuckDB", "Keep up with new slang":
        run("sh", "-ec", recipe(heading, "sh"), env=repeated.environment | {"PATH": path})
    assert "in 44 posts" in Path("slang.tsv").read_text()

    found = names_after(recipe("Query the output with DuckDB"))
    assert dict(found["edits_per_rule"].fetchall()) == edits_by_rule(distinct.values()) != {}
    assert found["slang_by_hour"].fetchall()[:3] == [
        (datetime(2026, 1, 1, 10), "thx", 2),
        (datetime(2026, 1, 1, 11), "pls", 1),
        (None, "thx", 8),
    ]

    ends = repeated.ends(repeated.output)
    places = [TopicPartition(repeated.output, partition) for partition in ends]
    # A job in a shell's background inherits a deafness to Ctrl-C.
    hearing = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", hearing + recipe("Drop duplicates in a consumer")]
    with (
        closing(Consumer(repeated.client | {"group.id": "posts-to-sqlite"})) as group,
        subprocess.Popen(command, env=repeated.environment) as consumer,
    ):
        try:
            wait_until(
                lambda: (
                    consumer.poll() or {c.partition: c.offset for c in group.committed(places, 30)} == ends
                ),
                "the consumer has committed everything",
            )
        finally:
            consumer.send_signal(signal.SIGINT)
        assert consumer.wait(PATIENCE) == 0
    with closing(sqlite3.connect("posts.db")) as database:
        rows = database.execute("SELECT id, normalized FROM posts").fetchall()
    assert sorted(rows) == sorted((number, record["normalized"]) for number, record in distinct.items())


def test_a_pandas_column_keeps_its_gaps_and_long_ids():
    Path("posts.csv").write_text("id,text\n1850000000000000001,thx ppl\n,\n3,a plain sentence\n")
    posts = names_after(recipe("Normalize a pandas column"))["posts"].fillna({"normalized": "-"})

    assert list(posts["normalized"]) == ["thanks people", "-", "a plain sentence"]
    assert posts["id"][0] == "1850000000000000001"


def test_a_pipeline_knows_the_slang_for_the_words_that_it_learned():
    assert list(names_after(recipe("In a scikit-learn pipeline"))["labels"]) == ["good"]


def test_a_step_for_another_stream_processor():
    normalize = names_after(recipe("Use it in another stream processor"))["normalize"]
    assert normalize(TEXTS[:3]) == ["thanks people", "please don't go", "a plain sentence"]
