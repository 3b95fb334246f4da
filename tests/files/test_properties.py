"""Seeded properties of the readers. TWEETNORM_FUZZ_ROUNDS=100 makes a long fuzz run of the first two."""

import contextlib
import csv
import gzip
import io
import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import Reader, ReadOptions, Unreadable, packed
from tests.files.reading import read_file
from worker.files import FileError
from worker.files.documents import document_batches
from worker.files.header import Header
from worker.files.lines import line_batches
from worker.files.tables import table_batches

ROUNDS = int(os.environ.get("TWEETNORM_FUZZ_ROUNDS", "1"))
FILES = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "schemas" / "fixtures").iterdir())]
RECORDS = [json.loads(line) for file in FILES for line in file.splitlines() if line.startswith(b'{"')]
TABLES = [
    b'id,text,lang\n1,u ok,en\n2,"a, ""b""\nc",en\n',
    b"Title\n\nid\tText\n1\tcaf\xc3\xa9\n",
    b"u ok\nthx\n",
]
SPLINTERS = [
    *(bytes([byte]) for byte in b'"\\,;\t\r\n{}[]:\0\xff\xe9 '),
    b"\\ud83d",
    b"NaN",
    b"1e999",
    b"9" * 5000,
    b"&#",
]
ODD_VALUES = [
    None,
    True,
    0,
    1.5,
    2**70,
    "",
    "text",
    "1",
    "<p>&#x110000;",
    [],
    {},
    [[]],
    [None],
    [{}],
    '{"text":1.5}',
]
READERS = [
    Reader(options)
    for options in (
        ReadOptions(),
        ReadOptions("text", "id"),
        ReadOptions("data.0.text", "data.0.text", ("user.id_str",)),
        ReadOptions(None, "commit.rkey"),
    )
]


def holders(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from holders(inner)


def reshaped(rng):
    """A valid record with some values replaced, removed, or grafted from another."""
    record, donor = (json.loads(json.dumps(rng.choice(RECORDS))) for _ in range(2))
    for _ in range(rng.randint(1, 4)):
        holder, graft = rng.choice(list(holders(record))), rng.choice(list(holders(donor)))
        graft, odd = json.loads(json.dumps([graft, rng.choice(ODD_VALUES)]))
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        if isinstance(holder, dict) and isinstance(graft, dict) and rng.random() < 0.3:
            holder.update(graft)
        elif keys and rng.random() < 0.8:
            holder[rng.choice(keys)] = rng.choice([odd, odd, graft])
        elif keys:
            del holder[rng.choice(keys)]
    return json.dumps(record).encode()


def damaged(rng, content):
    for _ in range(rng.randint(0, 4)):
        at = rng.randint(0, len(content))
        insert = rng.choice([b"", rng.choice(SPLINTERS), rng.choice(SPLINTERS), rng.randbytes(3)])
        content = content[:at] + insert + content[at + rng.choice([0, 0, 1, 20, 10_000]) :]
    return content


def test_any_record_gives_posts_a_skip_or_a_reason():
    rng = random.Random(1)
    seen = set()
    for _ in range(4000 * ROUNDS):
        value = reshaped(rng) if rng.random() < 0.7 else damaged(rng, reshaped(rng))
        for reader in READERS:
            try:
                posts = reader.read(value)
            except Unreadable as error:
                seen.add(error.reason)
                continue
            seen.add("posts" if posts else "skip")
            for post in posts:
                assert isinstance(post.text, str), value
                assert all(isinstance(field, str | None) for field in (post.id, post.lang)), value
            assert [post.text for post in READERS[0].read(packed.pack(posts))] == [
                post.text for post in posts
            ]
    assert seen >= {"posts", "skip", "bad_json", "bad_encoding", "wrong_type", "no_text", "no_id"}


def test_any_file_gives_posts_broken_lines_or_a_message(tmp_path):
    rng = random.Random(2)
    with_posts = 0
    for _ in range(600 * ROUNDS):
        content = damaged(rng, rng.choice(FILES + TABLES * 3))
        if rng.random() < 0.2:
            encoded = content.decode(errors="replace").encode("utf-16")
            content = damaged(rng, rng.choice([gzip.compress(content, mtime=0), encoded]))
        path = tmp_path / rng.choice(["a.txt", "a.txt", "a.csv", "a.json", "a.jsonl"])
        path.write_bytes(content)
        options = rng.choice(
            [
                {},
                {},
                {},
                {"text_field": "text"},
                {"columns": ("id", "text")},
                {"encoding": "utf-16"},
                {"delimiter": " "},
            ]
        )
        with contextlib.suppress(FileError):
            with_posts += bool(read_file(path, **options)[0])
    assert with_posts > 100 * ROUNDS


POST_TEXTS = st.lists(st.text(st.sampled_from('ab ,;"\n\r\t{[é😀'), max_size=12), min_size=1, max_size=6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@given(
    texts=POST_TEXTS,
    delimiter=st.sampled_from(",;"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_saves_reads_back(folder, texts, delimiter, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    (folder / "a.csv").write_bytes(saved.getvalue().encode(encoding))
    posts, broken = read_file(folder / "a.csv")
    assert ([post.text for post in posts], broken) == (texts, [])


@given(texts=POST_TEXTS, indent=st.sampled_from([None, 0, 2, "\t"]))
def test_what_a_json_writer_saves_reads_back(folder, texts, indent):
    (folder / "a").write_bytes(
        json.dumps([{"text": t} for t in texts], indent=indent, ensure_ascii=False).encode()
    )
    posts, broken = read_file(folder / "a")
    assert ([post.text for post in posts], broken) == (texts, [])


@pytest.mark.parametrize(
    ("content", "batches"),
    [
        (
            TABLES[0] * 3,
            lambda blocks: table_batches(
                "a", blocks, b"\n", Header(("id", "text", "lang"), 1, ",", text="text"), print
            ),
        ),
        (FILES[0].replace(b"\n", b"\r\n"), lambda blocks: line_batches("a", blocks, b"\n", "jsonl")),
        (json.dumps(RECORDS[:4], indent=1).encode(), lambda blocks: document_batches("a", blocks, b"\n")),
    ],
    ids=["table", "lines", "document"],
)
def test_how_a_pipe_cuts_its_bytes_changes_nothing(content, batches):
    def outcome(blocks):
        parts = list(batches(blocks))
        return [r for part in parts for r in part.records()], [str(b) for part in parts for b in part.broken]

    rng = random.Random(3)
    for _ in range(150):
        whole, size = damaged(rng, content), rng.choice([1, 7, 100])
        assert outcome(whole[at : at + size] for at in range(0, len(whole), size)) == outcome([whole]), whole
