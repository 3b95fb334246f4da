import gzip
import json
from pathlib import Path

import pytest

from schemas import Post
from schemas.limits import MAX_RECORD_BYTES
from tests.files.reading import read_file
from worker.files import FileError

ARCHIVE = Path(__file__).parents[1] / "schemas" / "fixtures" / "tweets.js"
RECORDS = [{"id": 1, "text": "u [r] at the café", "tags": [{"text": "tea"}]}, {"id": 2, "text": 'a "}"\nb'}]
POSTS = [Post("u [r] at the café", "1", None, {"tags": [{"text": "tea"}]}), Post('a "}"\nb', "2", None, {})]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
PRETTY = json.dumps(RECORDS, indent=2)

JSON_FORMS = {
    "lines": "\n".join(LINES) + "\n",
    "crlf and blank lines": "\r\n\r\n".join(["", *LINES]),
    "cr": "\r".join(LINES),
    "a mark on each line": "".join(f"\ufeff{line}\n" for line in LINES),
    "commas after lines": ",\n".join([*LINES, ""]),
    "no line ends": "".join(LINES),
    "array": json.dumps(RECORDS),
    "array of lines": "[\n" + ",\n".join(LINES) + "\n]",
    "an array on each line": "".join(f"[{line}]\n" for line in LINES),
    "pretty array": PRETTY,
    "trailing comma": PRETTY[:-2] + ",\n]",
    "pretty objects": "\n".join(json.dumps(record, indent=0) for record in RECORDS),
    "pretty page": json.dumps({"posts": RECORDS}, indent=4),
    "page of lines": '{"posts": [\n' + ",\n".join(LINES) + "\n]}",
    "utf-16": PRETTY.replace("\n", "\r\n").encode("utf-16"),
    "two gzip members": b"".join(gzip.compress(f"{line}\n".encode()) for line in LINES),
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_in_any_layout_gives_the_same_posts(read, form, name):
    assert read(name, JSON_FORMS[form]) == (POSTS, [])


def test_an_archive_of_x():
    posts, broken = read_file(ARCHIVE)
    assert [(post.id, post.text) for post in posts] == [
        ("1234400000000000011", "thx & bye #tea"),
        ("1234400000000000012", "pls come back"),
    ]
    assert broken == []


@pytest.mark.parametrize(
    "lines",
    [
        ["[breaking] u ok", "42", "hi, u there"],
        ["hi, u there", "ok, thx"],
        ["yes, no, maybe", "one, two, three"],
        ["won 4,000 times, lost 3", "so, u know, it goes"],
        ["call, text", "or write"],
        ["text", "me"],
        ["like,comment", "omg,u r gr8", "yes,pls"],
        ["1,000 ppl", "2,000 ppl"],
        ['"quoted', "{hugs}", "[1, 2]"],
        ["[", "u ok"],
        ["[]"],
        ["u\tok", "thx\tppl"],
        ["a\u2028b\x0bc\x85d", "e\rf"],
        ["u ok", "my id, text, lang"],
    ],
)
def test_lines_that_only_look_structured_stay_text(texts, lines):
    assert texts("a.txt", "\n".join(lines) + "\n") == (lines, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(texts, encoding, end):
    lines = ["u r at the café", "it’s “fine” – thx"]
    assert texts("a.txt", end.join(lines).encode(encoding)) == (lines, [])


def test_a_file_declared_to_be_text_has_no_json(texts):
    lines = ['{"text": "u"}', '{"open']
    assert texts("a.json", "\n".join(lines), format="text") == (lines, [])


def test_a_json_file_has_no_plain_text_but_may_list_strings(texts):
    assert texts("a.jsonl", '{"text":"a"}\next":"b"}\n"c"\n42\n') == (["a", "c"], [2, 4])
    assert texts("a.json", '["a", "{\\"b"]') == (["a", '{"b'], [])


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.txt"])
@pytest.mark.parametrize("content", ["", "\n\n", "\ufeff"])
def test_an_empty_file_has_no_posts(read, name, content):
    assert read(name, content) == ([], [])


def test_a_broken_first_line_does_not_hide_the_rest(texts):
    assert texts("a", '{"text": "cut\n{"text": "b"}\n') == (["b"], [1])
    assert texts("a", '{"cut\nb\n') == (["b"], [1])


@pytest.mark.parametrize("garbage", [b"\xff\xfe bad", b"\0\x01\xff\xfe", b"cut \xf0\x9f\x98"])
def test_a_line_of_garbage_does_not_change_the_encoding(texts, garbage):
    assert texts("a.jsonl", b'{"text":"u r gr8"}\n%s\n{"text":"thx"}\n' % garbage) == (
        ["u r gr8", "thx"],
        [2],
    )


def test_a_comment_above_an_array_is_reported_and_the_array_is_read(read):
    assert read("a.json", "// exported in March\n" + PRETTY) == (POSTS, [1])


def test_a_broken_item_costs_only_itself_and_its_parts_are_not_posts(texts):
    assert texts("a.json", PRETTY.replace('"id": 1,', '"id": 1')) == ([POSTS[1].text], [2])


@pytest.mark.parametrize("cut", [1, 12])
def test_a_cut_array_gives_what_it_has_and_says_so(texts, cut):
    found, broken = texts("a.json", PRETTY[:-cut])
    assert found[0] == POSTS[0].text
    assert len(broken) == 1


def test_a_cut_gzip_file_gives_its_whole_lines_and_says_so(texts):
    lines = [f"post number {number}" for number in range(20_000)]
    found, broken = texts("a.txt.gz", gzip.compress("\n".join(lines).encode())[:-5000])
    assert len(found) > 10_000
    assert found == lines[: len(found)]
    assert broken == [None]


def test_an_array_may_be_larger_than_a_record(read):
    item = json.dumps({"text": "é", "pad": "x" * 9000}, ensure_ascii=False)
    posts, broken = read("a.json", "[" + ",".join([item] * 2000) + "]")
    assert ([post.text for post in posts], broken) == (["é"] * 2000, [])


@pytest.mark.parametrize(
    ("name", "layout", "line"),
    [
        ("a.txt", "a\n%s\nb\n", 2),
        ("a.jsonl", '{"text":"a"}\n{"text":"%s"}\n{"text":"b"}\n', 2),
        ("a.json", '[\n {"text":"a"},\n {"text":"%s"},\n {"text":"b"}\n]', 3),
        ("a.csv", "id,text\n1,a\n2,%s\n3,b\n", 3),
    ],
)
def test_a_record_past_the_limit_costs_only_itself(texts, name, layout, line):
    assert texts(name, layout % ("x" * (MAX_RECORD_BYTES + 2**21))) == (["a", "b"], [line])


@pytest.mark.parametrize(("name", "cause"), [("absent", "Cannot read"), (".", "holds no file")])
def test_a_file_that_cannot_be_opened(tmp_path, name, cause):
    with pytest.raises(FileError, match=cause):
        read_file(tmp_path / name)
