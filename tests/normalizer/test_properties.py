import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from normalizer import Normalizer
from normalizer.engine import sites

PIECES = [
    *(
        "u",
        "r",
        "2",
        "ur",
        "thx",
        "THX",
        "Goin",
        "goin'",
        "'em",
        "dont",
        "l o v e",
        "my self",
        "sooooo",
        "colour",
    ),
    *(
        "whaaaaaaaattt",
        "beautifyl",
        "the",
        "late",
        "niet",
        "İ",
        "ß",
        "\ud83d",
        "\0",
        "\1",
        "😀",
        "\u200d",
        "\u0301",
    ),
    *(" ", " ", " ", " ", "  ", "\n", ".", ",", "'", "’", "…", ":", "/", "@", "#", "http://", "&amp;"),
    *("*", "**", "_", "`", "```", "\\n", "<br>", "<code>", "&#39;", "...", "n't", "t", "?"),
]
POSTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=4), max_size=25).map("".join)
SENTENCES = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)
TEXTS = POSTS | SENTENCES | st.text()


@settings(max_examples=400)
@given(TEXTS)
def test_edits_are_in_order_and_replay_to_the_output(either, text):
    result = either.normalize(text)
    replayed, limit = text, len(text)
    for edit in reversed(result.edits):
        assert 0 <= edit.start < edit.end <= limit
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        replayed, limit = replayed[: edit.start] + edit.replacement + replayed[edit.end :], edit.start
    assert (result.text, result.normalized) == (text, replayed)


@settings(max_examples=200)
@given(st.lists(TEXTS, max_size=8))
def test_a_result_does_not_depend_on_the_batch(en, texts):
    assert en.normalize_batch(texts) == [en.normalize(text) for text in texts]


def test_a_result_does_not_depend_on_what_came_before(en, monkeypatch):
    monkeypatch.setattr(sites, "CACHED_WORDS", 1)
    forgetful = Normalizer()
    texts = [f"u r s{'o' * extra} beautiful{'l' * (extra % 7 + 9)}" for extra in range(30, 60)] * 50
    results = en.normalize_batch(texts)
    assert results == forgetful.normalize_batch(texts[::-1])[::-1]
    assert {result.normalized for result in results} == {"you are so beautiful"}


def test_threads_may_share_a_normalizer(either):
    texts = [f"thx {'u ' * (count % 9)}r goin home" for count in range(300)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(either.normalize, texts)) == either.normalize_batch(texts)
    finally:
        sys.setswitchinterval(interval)


FORKING = """
import faulthandler, os, sys
from normalizer import Normalizer

normalizer = Normalizer(sys.argv[1], preload=False)
for _ in range(3):
    if not os.fork():
        faulthandler.dump_traceback_later(60, exit=True)
        print(normalizer.normalize("thx that was beautifulllllllllllll").normalized, flush=True)
        os._exit(0)
for _ in range(3):
    os.wait()
"""


@pytest.mark.parametrize("model", ["en", "paper"])
def test_a_normalizer_that_is_still_loading_works_after_a_fork(model):
    done = subprocess.run([sys.executable, "-c", FORKING, model], capture_output=True, text=True, check=True)
    assert done.stdout.count("thanks that was") == 3, done.stderr
