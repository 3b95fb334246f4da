import gzip
import json

import pytest

from normalizer import read_replacements
from tests.service.tools import run

# No list of slang will come to hold these.
POSTS = ["this is such a zorblat day for the qwxzvk"] * 2 + ["thx, that is a zorblat song for the 4th time"]


@pytest.fixture
def suggest(tweetnorm, tmp_path):
    (tmp_path / "posts.txt").write_text("\n".join(POSTS))
    return lambda *arguments, **options: run(tweetnorm, "suggest", *arguments, cwd=tmp_path, **options)


def listed(output):
    """The count and the word of each entry."""
    entries = [entry.splitlines() for entry in output.split("\n\n")[1:]]
    return [(int(note.split()[1]), line.removeprefix("# ").split("\t")[0]) for note, line in entries]


def test_unknown_words_come_most_frequent_first_without_edited_words_or_quantities(suggest):
    assert listed(suggest("posts.txt").stdout) == [(3, "zorblat"), (2, "qwxzvk")]


@pytest.mark.parametrize("flags", [["--top", "1"], ["--min-count", "3"], ["--keep", "qwxzvk"]])
def test_the_list_can_be_narrowed(suggest, flags):
    assert listed(suggest("posts.txt", *flags).stdout) == [(3, "zorblat")]


def test_the_output_is_a_replacements_file_and_its_words_are_not_suggested_again(
    suggest, tweetnorm, tmp_path
):
    # At this confidence the model leaves "definately" alone, though it has a candidate for it.
    post, unsure = "this is definately the qwxzvk for me\n", ["--min-confidence", "1"]
    (tmp_path / "slang.tsv").write_text(suggest("-", *unsure, input=post).stdout)
    assert read_replacements(tmp_path / "slang.tsv") == {"definately": "definitely"}

    own = [*unsure, "--replacements", tmp_path / "slang.tsv"]
    assert run(tweetnorm, "normalize", *own, input=post).stdout == "this is definitely the qwxzvk for me\n"
    assert listed(suggest("-", *own, input=post).stdout) == [(1, "qwxzvk")]


def test_names_interjections_and_words_in_use_are_left_out_and_a_likely_fix_comes_first(suggest):
    usual = "lol my bestie got a shawarma and we played tetris\n" * 9
    named = "we met Vexmoor today\nthat was vexmoor again\n" * 9
    rest = "what a zorblat day it is\n" * 4 + "this is definately for me\n" * 2
    done = suggest("-", "--min-confidence", "1", input=usual + named + rest)
    assert listed(done.stdout) == [(2, "definately"), (4, "zorblat")]


def test_records_are_read_as_normalize_reads_them(suggest, tmp_path):
    lines = [json.dumps({"body": POSTS[0], "lang": lang}) for lang in ("en", "es", "en-GB")] + ['{"cut']
    (tmp_path / "posts.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    done = suggest("posts.jsonl.gz", "--text-field", "body", status=1)

    assert listed(done.stdout) == [(2, "qwxzvk"), (2, "zorblat")]
    assert "posts.jsonl.gz:4: " in done.stderr


def test_a_missing_file_is_named(suggest):
    done = suggest("nothing.csv", status=1)
    assert ("nothing.csv" in done.stderr, done.stdout) == (True, "")
