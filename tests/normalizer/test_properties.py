import sys
from concurrent.futures import ThreadPoolExecutor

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
