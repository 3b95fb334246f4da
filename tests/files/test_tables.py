import gzip

import pytest

from schemas import Post
from tests.files.reading import read_file
from worker.files import FileError

CLEAN = 'id,text,lang\n1,u r at the café,en\n2,"thx, ppl; it’s ""fine""\nreally",en\n'
POSTS = [Post("u r at the café", "1", "en", {}), Post('thx, ppl; it’s "fine"\nreally', "2", "en", {})]
QUOTED = '"thx, ppl; it’s ""fine""\nreally"'


def table(separator=",", end="\n", header=("id", "text", "lang")):
    rows = [header, ("1", "u r at the café", "en"), ("2", QUOTED, "en")]
    return "".join(separator.join(row) + end for row in rows)


FORMS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "crlf": table(end="\r\n"),
    "doubled cr": table(end="\r\r\n"),
    "cr": table(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": table(";"),
    "tabs": table("\t"),
    "bars": table("|"),
    "spaces after commas": table(", "),
    "trailing separators": table(end=",\n"),
    "empty rows": "\n" + table(end="\n\n,,\n  \n"),
    "title": "Posts of March\n\n" + CLEAN,
    "title in cells": "Tweet,,\nExported,2024-03-01,\n,,\n" + CLEAN,
    "excel's sep line": "sep=;\n" + table(";"),
    "capitals": table(header=("ID", "Text", "LANG")),
    "tweet": table(header=("tweet_id", "Tweet", "language")),
    "full_text": table(header=("id", " FULL_TEXT ", "lang")),
    "quoted header": table(header=('"id"', '"text"', '"lang"')),
    "utf-16": table("\t", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": table(";", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzipped utf-16": gzip.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("name", ["posts.CSV", "posts.txt"])
@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_as_a_clean_one(read, form, name):
    assert read(name, FORMS[form]) == (POSTS, [])


def test_other_columns_come_through_even_without_a_name_of_their_own(read):
    posts, _ = read("a.csv", ",text,tag,tag\n0,u,a,b\n")
    assert posts == [Post("u", None, None, {"column_1": "0", "tag": "a", "tag_4": "b"})]


def test_a_post_that_is_the_word_text_is_not_the_header(texts):
    assert texts("a.csv", ",text\n0,hi\n1,text\n2,tweet\n") == (["hi", "text", "tweet"], [])


def test_one_column_keeps_its_commas(texts):
    assert texts("a.csv", 'text\nhi, u there\n"a, b"\n"no" she said\n') == (
        ["hi, u there", "a, b", '"no" she said'],
        [],
    )


def test_so_does_one_column_with_no_header(texts):
    assert texts("a.csv", 'hi, u there\n"a, b"\n', columns=("text",)) == (["hi, u there", "a, b"], [])


def test_named_columns(read):
    posts, _ = read("a.csv", "Key,Body,text\n7,u,x\n", text_field="body", id_field="key")
    assert posts == [Post("u", "7", None, {"text": "x"})]


SENTIMENT = '"0","1000000001","Mon Apr 06","NO_QUERY","example_cafe","thx, ppl"\n'


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("rows", [1, 40])
def test_a_table_with_no_header_asks_for_the_columns(texts, name, rows):
    with pytest.raises(FileError, match=r"no text column.*--columns"):
        texts(name, SENTIMENT * rows)
    columns = ("polarity", "id", "date", "query", "user", "text")
    assert texts(name, SENTIMENT * rows, columns=columns) == (["thx, ppl"] * rows, [])


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_commas_in_the_first_post_do_not_hide_the_tabs(texts, name):
    content = "11\tpositive\tyes, thx, ppl\n12\tneutral\tok\n13\tnegative\tno, u\n"
    with pytest.raises(FileError, match="--columns"):
        texts(name, content)
    assert texts(name, content, columns=("id", "label", "text")) == (["yes, thx, ppl", "ok", "no, u"], [])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "id,author,body_html\n1,a,b\n",
            {},
            r"no text column \(found: id, author, body_html\). Name it with --text-field",
        ),
        ("Tweet\nid,said\n1,a\n2,b\n", {}, "no text column"),
        ("id,text\n1,a\n", {"text_field": "body"}, "no column body"),
        ("id,text\n1,a\n", {"id_field": "key"}, "no column key"),
        ("text,text\na,b\n", {}, "more than one column called text"),
        ("1,a\n", {"columns": ("id", "said")}, "--columns must call one"),
        (b"\x89PNG\x14\0\0\0\x08\0" + bytes(range(256)), {}, "is not text"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, content, options, message):
    with pytest.raises(FileError, match=message):
        read("a.csv", content, **options)


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "привет, как дела у тебя"), ("shift_jis", "こんにちは世界")]
)
def test_another_encoding_is_never_taken_for_windows_1252(texts, tmp_path, encoding, text):
    content = f'id,text\n1,"{text}"\n2,u ok\n'.encode(encoding)
    assert texts("a.csv", content) == (["u ok"], [2])
    assert "--encoding" in str(read_file(tmp_path / "a.csv")[1][0])
    assert texts("a.csv", content, encoding=encoding) == ([text, "u ok"], [])


def test_a_few_foreign_rows_among_english_ones_are_not_garbled(texts):
    english = "".join(f"{n},we are going to the market with the people from work\n" for n in range(200))
    found, broken = texts("a.csv", f"id,text\n{english}1,dziękuję bardzo za wiadomość\n".encode("cp1250"))
    assert (len(found), broken) == (200, [202])


def test_one_bad_byte_does_not_garble_a_utf_8_file(texts):
    assert texts("a.csv", "id,text\n1,café 😀\n".encode() + b"2,caf\xe9\n3,ok\n") == (["café 😀", "ok"], [3])


def test_a_row_is_broken_if_it_is_too_long_or_ends_before_its_text(texts):
    assert texts("a.csv", "id,text,lang\n1,hi, u there,en\n2,ok,en\n3,short\n4\n") == (
        ["ok", "short"],
        [2, 5],
    )


def test_a_file_that_ends_inside_a_text_is_cut_unless_its_rows_are_ragged(texts):
    assert texts("a.csv", "id,text,lang\n1,ok,en\n2,cut in the mi") == (["ok"], [3])
    assert texts("a.csv", "id,text,lang\n1,ok\n2,fine") == (["ok", "fine"], [])


def test_an_open_quote_costs_only_its_own_row(texts):
    assert texts("a.csv", 'id,text\n1,"open\n2,two\n3,"three\nlines"\n4,"open\n5,five\n') == (
        ["two", "three\nlines", "five"],
        [2, 6],
    )


def test_quotes_in_an_unquoted_tsv_file_are_text(texts):
    posts = ['"no" she said', '"open', "plain", 'closed"']
    assert texts("a.tsv", "id\ttext\n" + "".join(f"1\t{post}\n" for post in posts)) == (posts, [])


def test_rows_that_span_blocks_keep_their_text_and_line_numbers(texts):
    text = "line\n" * 999 + "end"
    found, broken = texts("a.csv", "id,text\n" + f'1,"{text}"\n' * 500 + "2,a,b\n")
    assert (found, broken) == ([text] * 500, [500_002])


def test_a_header_too_long_to_be_read_whole_is_refused(read):
    with pytest.raises(FileError, match="64,000 bytes"):
        read("a.csv", "text," + ",".join(f"c{number}" for number in range(20_000)) + "\nthx\n")


@pytest.mark.parametrize("missing", ["NA", "N/A", "\\N", "NULL"])
def test_a_mark_for_a_missing_language_is_no_language(read, missing):
    assert read("a.csv", f"id,text,lang\n1,u,{missing}\n")[0][0].lang is None


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("author,Content,likes\na,u,1\n", ["u"]),
        ("id,title,selftext\n1,u,there\n", ["u\n\nthere"]),
        ('id,text\n1,a\n\ufeff"id","text"\n2,text\n', ["a", "text"]),
        ("text\na\ntext\n", ["a", "text"]),
        ("id,text\n1,b'it\\xe2\\x80\\x99s\\nok'\n2,b\"it's\"\n", ["it’s\nok", "it's"]),
        ("id,text\n1,b'day'\n2,plain\n", ["b'day'", "plain"]),
        ("id,text,public_metrics.like_count\n1,a\\nb &amp;amp; c,3\n", ["a\nb &amp; c"]),
        ("id,text\n1,a\\nb &amp; c\n", ["a\\nb &amp; c"]),
    ],
)
def test_tables_as_other_programs_leave_them(texts, content, expected):
    assert texts("a.csv", content) == (expected, [])


@pytest.mark.parametrize(
    ("ids", "is_told"),
    [
        (["1", "1.85E+18", "1,85E+18"], True),
        (["1850000000000010000", "1850000000000020000", "1850000000000030000"], True),
        (["1850000000000010000", "1850000000000020001", "1000"], False),
    ],
)
def test_ids_that_a_spreadsheet_has_rounded_stay_and_are_told_of_once(read, capsys, ids, is_told):
    posts, _ = read("a.csv", "tweet_id;text\n" + "".join(f"{each};u\n" for each in ids))
    assert [post.id for post in posts] == ids
    assert capsys.readouterr().err.count("column tweet_id") == is_told
