import pytest

from normalizer.tokens import LOWER, MIXED, TITLE, UPPER, is_plain, tokenize


def editable(text):
    tokens = tokenize([text])
    return [tokens.original(token) for token in tokens.words() if is_plain(tokens.key(token))]


@pytest.mark.parametrize(
    "protected",
    [
        *("https://example.com/u?r=u,r", "example.com/u", "example.com?u", "www.example.org", "r/aww"),
        *("@u", "#u", "＃u", "$U", "u.r@example.com", "#ශ්\u200du", "#il·u"),
        *("👩🏽\u200d🚀", "2\ufe0f\u20e3", ":D", ";-P", "D:", "o_O", "<3", "&lt;3", "&amp;", ":joy:"),
        *("U.S.", "4.2", "2,400", "2:40", "24", "2%", "£2", "2–4", "4½", "22yr"),
        *("f*ck", "sh!t", "c++", "(c)", "<u>", "`u`", "u\u0308ber", "café", "e-mail"),
    ],
)
def test_nothing_inside_is_editable(protected):
    assert editable(f"pls {protected} thx") == ["pls", "thx"]


@pytest.mark.parametrize(
    "between", [",", "...", "?", "! ", "😀", "❤\ufe0f", "\n", "\u00a0", "“", ":) ", ":D ", ":-) ", "<3 ", "—"]
)
def test_what_parts_two_words(between):
    assert editable(f"pls{between}thx") == ["pls", "thx"]


def test_an_apostrophe_is_part_of_a_word_and_a_quote_is_not():
    assert editable("'we’re goin'") == ["we’re", "goin"]


def test_the_word_at_which_a_post_was_cut_is_not_editable():
    assert editable("wait… for the r… https://t.co/x") == ["wait", "for", "the"]


def test_cases():
    tokens = tokenize(["thx Thx THX tHX U"])
    assert tokens.cases()[tokens.words()].tolist() == [LOWER, TITLE, UPPER, MIXED, TITLE]


def test_posts_do_not_run_into_each_other():
    tokens = tokenize(["a http://x", "", "b\1c\0"])
    originals = [[tokens.original(token) for token in post] for post in tokens.posts()]
    assert originals == [["a", "http://x"], [], ["b", "\1", "c", "\0"]]
