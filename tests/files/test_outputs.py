"""Parquet in and out, and what the name of an output decides."""

import bz2
import csv
import io
import json
import lzma
import subprocess
import sys
from compression import zstd
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.files.reading import save

TEN = datetime(2024, 10, 26, 10, tzinfo=UTC)
TYPED = pa.table(
    {
        "id": pa.array([1850000000000000001, 2, 3], pa.uint64()),
        "text": pa.array(["thx ppl of the mill", None, "thx all"], pa.large_string()),
        "lang": pa.array(["en", None, "es"]).dictionary_encode(),
        "created_at": pa.array([TEN, None, TEN], pa.timestamp("ns", "Europe/Paris")),
        "price": [Decimal("1.10"), None, Decimal("-2.00")],
        "day": [date(2024, 1, 2)] * 3,
        "blob": [b"\xff", b"", b"thx all"],
        "quoted": [{"text": "thx again", "likes": [1, 2]}, None, {"text": None, "likes": []}],
        "status": [1.5, float("inf"), None],
    }
)


def test_parquet_keeps_its_columns_and_types_and_gains_the_results(run):
    pq.write_table(TYPED, "in.parquet", row_group_size=2)
    assert run("in.parquet", "-o", "out.parquet")[0] == 0
    out = pq.read_table("out.parquet")
    assert out.schema.types[:9] == TYPED.schema.types
    assert out.select(TYPED.column_names).to_pylist() == TYPED.to_pylist()
    assert out.column_names[9:] == ["normalized", "status_new", "edits"]
    assert out["normalized"].to_pylist() == ["thanks people of the mill", "", "thx all"]
    assert out["status_new"].to_pylist() == ["normalized", "unchanged", "other_language"]
    assert [edit["original"] for edit in out["edits"][0].as_py()] == ["thx", "ppl"]


def test_parquet_gives_records_and_csv_too(run):
    pq.write_table(TYPED, "in.parquet")
    first = json.loads(run("in.parquet")[1].splitlines()[0])
    assert (first["id"], first["created_at"]) == ("1850000000000000001", "2024-10-26T10:00:00.000Z")
    assert (first["extra"]["price"], first["extra"]["blob"]) == ("1.10", "/w==")
    rows = list(csv.DictReader(io.StringIO(run("in.parquet", "--to", "csv")[1])))
    assert (rows[0]["id"], rows[1]["price"], rows[2]["price"]) == ("1850000000000000001", "", "-2.00")


@pytest.mark.parametrize(
    ("row", "flags"),
    [
        ({"text": "thx &amp; bye", "possibly_sensitive": False}, []),
        ({"content": "<p>thx &amp; bye</p>", "spoiler_text": ""}, []),
        ({"title": "thx", "selftext": "& bye", "key": 1}, ["--id-field", "key"]),
    ],
)
def test_a_row_gives_the_same_text_whatever_is_written(run, row, flags):
    pq.write_table(pa.Table.from_pylist([row]), "in.parquet")
    run("in.parquet", *flags, "-o", "out.parquet")
    (written,) = pq.read_table("out.parquet")["normalized"].to_pylist()
    assert written == json.loads(run("in.parquet", *flags)[1])["normalized"]
    assert written.split() == ["thanks", "&", "bye"]


def test_without_the_text_no_column_of_parquet_holds_it(run):
    pq.write_table(TYPED, "in.parquet")
    run("in.parquet", "--omit", "text,normalized", "-o", "out.parquet")
    rows = pq.read_table("out.parquet").to_pylist()
    assert "thx" not in str(rows)
    assert rows[0]["quoted"] == {"text": None, "likes": [1, 2]}


def test_nor_does_a_submissions_title_or_an_outbox(run):
    activity = {"type": "Create", "actor": "a", "object": {"content": "<p>thx</p>", "summary": "thx too"}}
    activity["object"]["contentMap"] = {"en": "<p><b>t</b>hx thx</p>"}
    for name in save("a.csv", "id,title,selftext\n1,thx,ppl\n"), save("b.jsonl", json.dumps(activity)):
        out = run(name, "--omit", "text", "--to", "csv")[1]
        assert ("thanks" in out, "thx" in out) == (True, False)


def test_a_data_set_gets_back_the_column_that_it_was_split_by(run):
    pd.DataFrame({"text": ["thx", "thx"], "lang": ["en", "es"]}).to_parquet("set", partition_cols=["lang"])
    said = run("set", "-o", "set/out.parquet")[2]
    rows = pq.ParquetFile("set/out.parquet").read(["lang", "normalized"]).to_pylist()
    assert rows == [{"lang": "en", "normalized": "thanks"}, {"lang": "es", "normalized": "thx"}]
    assert "the next run" in said


def test_tables_and_records_go_into_one_parquet_file(run):
    record = {"id_str": "7", "text": "pls", "created_at": "Sat Oct 26 10:00:00 +0000 2024", "likes": 3}
    run(
        save("a.csv", "id,text,place\n007,=thx,Leeds\n"),
        save("b.jsonl", json.dumps(record)),
        "-o",
        "out.parquet",
    )
    first, second = pq.read_table("out.parquet").to_pylist()
    assert (first["id"], first["text"], first["place"], first["platform"]) == ("007", "=thx", "Leeds", None)
    assert (second["normalized"], second["created_at"], json.loads(second["extra"])["likes"]) == (
        "please",
        TEN,
        3,
    )


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_large_file_stays_in_step_around_a_row_that_is_refused(run, jobs):
    texts = [f"thx {number} {'and so on ' * 40 * (number < 3000)}" for number in range(70_000)]
    texts[1500] = "a" * 100_001
    pq.write_table(
        pa.table({"n": range(70_000), "text": texts, "pad": ["x" * 60] * 70_000}),
        "in.parquet",
        compression="none",
        use_dictionary=False,
    )
    status, _, said = run("in.parquet", "--jobs", jobs, "-o", "out.parquet")
    out = pq.ParquetFile("out.parquet")
    assert (status, "in.parquet:1501: " in said, out.num_row_groups) == (1, True, 2)
    rows = out.read(["n", "normalized"]).to_pylist()
    assert [int(row["normalized"].split()[1]) for row in rows] == [row["n"] for row in rows]
    assert len(rows) == 69_999


def test_pandas_gets_its_index_back_and_an_empty_file_its_columns(run):
    posts = pd.DataFrame({"text": ["thx"]}, index=pd.Index(["a"], name="key"))
    for table in posts, posts[:0]:
        table.to_parquet("in.parquet")
        run("in.parquet", "-o", "out.parquet")
        out = pd.read_parquet("out.parquet")
        assert (list(out.index), list(out["normalized"])) == (list(table.index), ["thanks"] * len(table))


def test_what_cannot_be_done_with_parquet_is_explained(run):
    pq.write_table(pa.table({"said": ["u"]}), "in.parquet")
    assert "(found: said). Name it with --text-field" in run("in.parquet")[2]
    assert "from a pipe" in run(stdin=Path("in.parquet").read_bytes())[2]
    assert "cannot be read as Parquet" in run(save("cut.parquet", Path("in.parquet").read_bytes()[:-9]))[2]
    without = "import sys; sys.modules['pyarrow'] = None; from worker.cli import main; main()"
    for arguments in ["in.parquet"], [save("a.txt", "u"), "-o", "out.parquet"]:
        done = subprocess.run([sys.executable, "-c", without, "normalize", *arguments], capture_output=True)
        assert b"pip install 'tweetnorm[parquet]'" in done.stderr
    assert not Path("out.parquet").exists()


@pytest.mark.parametrize(
    ("name", "unpack", "expected"),
    [
        ("out.tsv", bytes, b"id\ttext\tnormalized\tstatus\n1\tthx\tthanks\tnormalized\n"),
        ("out.txt.xz", lzma.decompress, b"thanks\n"),
        ("out.CSV.bz2", bz2.decompress, b"id,text,normalized,status\n"),
        ("out.zst", zstd.decompress, b'{"schema":1'),
    ],
)
def test_an_output_is_what_its_name_says(run, name, unpack, expected):
    run(save("a.csv", "id,text\n1,thx\n"), "-o", name)
    assert unpack(Path(name).read_bytes()).startswith(expected)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("out.xlsx", "Use CSV"), ("out.zip", "Cannot write"), ("out.parquet.gz", "Cannot write")],
)
def test_or_it_is_refused(run, name, cause):
    status, _, said = run(save("a.txt", "thx"), "-o", name)
    assert (status, cause in said, Path(name).exists()) == (1, True, False)


def test_formulas_can_be_left_as_they_are(run):
    out = run(save("a.csv", "=id,text\n1,@cafe thx\n"), "--to", "csv", "--no-escape-formulas")[1]
    assert out == "=id,text,normalized,status\n1,@cafe thx,@cafe thanks,normalized\n"
