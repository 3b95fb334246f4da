import pytest

from normalizer.text.alphabet import Alphabet
from normalizer.text.tokens import LOWER, MIXED, TITLE, UPPER, is_plain, tokenize

ASCII = Alphabet()


def editable(text):
    tokens = tokenize([text], ASCII)
    return [tokens.original(token) for token in tokens.words() if is_plain(tokens.key(token))]


@pytest.mark.parametrize(
    "protected",
    [
        *("https://example.com/u?r=u,r", "example.com/u", "example.com?u", "www.example.org", "r/aww"),
        *("@u", "#u", "＃u", "$U", "u.r@example.com", "#ශ්\u200du", "#il·u"),
        *("👩🏽\u200d🚀", "2\ufe0f\u20e3", ":D", ";-P", "D:", "o_O", "<3", "&lt;3", "&amp;", ":joy:"),
        *("U.S.", "4.2", "2,400", "2:40", "24", "2%", "£2", "2–4", "4½", "22yr"),
        *("f*ck", "sh!t", "c++", "(c)", "<u>", "`u`", "u\u0308ber", "café", "e-mail"),
        *("didn&#39;t", "didn&#x27;t", "didn&amp;#39;t", "it&apos;s", "I&#8217;m", "goin&#39;", "R&amp;D"),
        *("Iâ€™m", "didn‚Äôt", "didn\x92t", "isn\ufffdt", "I\\'m", "I\\u2019m", "caf\\u00e9", "U. S."),
        *("`for u in r`", "```\nu r\n```", "<code>u r</code>", "C:\\new\\u", "sh**", "u_r_", "*u", "u*r*n"),
    ],
)
def test_nothing_inside_is_editable(protected):
    assert editable(f"pls {protected} thx") == ["pls", "thx"]


@pytest.mark.parametrize(
    "between",
    [
        *(",", "...", "?", "! ", "😀", "❤\ufe0f", "\n", "\u00a0", "“", ":) ", ":D ", ":-) ", "<3 ", "—"),
        *(
            "\\n",
            "\\r\\n",
            "\\\\n",
            "<br>",
            "<BR />",
            "</p><p>",
            '<a href="x">',
            "\\u002c ",
            " &amp; ",
            "&#128514;",
        ),
    ],
)
def test_what_parts_two_words(between):
    assert editable(f"pls{between}thx") == ["pls", "thx"]


def test_an_apostrophe_is_part_of_a_word_and_a_quote_is_not():
    assert editable("'we’re goin'") == ["we’re", "goin"]


def test_the_word_at_which_a_post_was_cut_is_not_editable():
    assert editable("wait… for the r… https://t.co/x") == ["wait", "for", "the"]


@pytest.mark.parametrize("mark", ["*", "**", "***", "_", "__", "~~"])
def test_emphasis_is_no_part_of_a_word(mark):
    assert editable(f"{mark}pls{mark}, {mark}u r gr8!{mark}") == ["pls", "u", "r", "gr8"]


@pytest.mark.parametrize("code", ["~~~py\nu r\n~~~", "\n\n    for u in r:\n        u\n", "`` a `u` r ``"])
def test_other_ways_to_mark_code(code):
    assert editable(f"pls {code} thx") == ["pls", "thx"]


def test_code_that_is_never_closed_ends_with_its_post():
    tokens = tokenize(["pls ```\nu r", "thx"], ASCII)
    assert [word for word in tokens.folded.split() if is_plain(word)] == ["pls", "thx"]


def test_three_dots_cut_a_word_only_where_the_post_was_cut():
    assert editable("pls... to pl... https://t.co/x") == ["pls", "to"]
    assert editable("to b.. #news https://t.co/x") == editable("to b… #news https://t.co/x") == ["to"]
    assert editable("so " * 45 + "pl...")[-1] == "so"
    assert editable("so pls...") == ["so", "pls"]


def test_a_language_has_its_own_letters_and_capitals():
    tokens = tokenize(["ÇOK Işık İyi straße привет"], Alphabet(["çÇ", "şŞ", "ıI", "iİ", "ß"]))
    keys = tokens.folded.split()
    assert (keys[:4], list(map(is_plain, keys))) == (["çok", "ışık", "iyi", "straße"], [True] * 4 + [False])
    assert tokens.cases()[tokens.words()].tolist() == [UPPER, TITLE, TITLE, LOWER, LOWER]


def test_cases():
    tokens = tokenize(["thx Thx THX tHX U"], ASCII)
    assert tokens.cases()[tokens.words()].tolist() == [LOWER, TITLE, UPPER, MIXED, TITLE]


def test_posts_do_not_run_into_each_other():
    tokens = tokenize(["a http://x", "", "b\1c\0"], ASCII)
    originals = [[tokens.original(token) for token in post] for post in tokens.posts()]
    assert originals == [["a", "http://x"], [], ["b", "\1", "c", "\0"]]
