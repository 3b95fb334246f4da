"""The rules that prepare text for a model."""

import json
import pickle
import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from normalizer import Normalizer, OptionError
from normalizer.preparation import PREPARING_RULES
from normalizer.results import apply_edits


@pytest.fixture(scope="module")
def only():
    return {rule: Normalizer(enable=[rule], preload=False) for rule in PREPARING_RULES}


@pytest.fixture(scope="module")
def every():
    return Normalizer(enable=PREPARING_RULES)


CASES = {
    "repair": [
        ("cafÃ© au lait, voilÃ  le", "café au lait, voilà le"),
        ("Iâ€™m here ðŸ˜€", "I’m here 😀"),
        ("I‚Äôm here", "I’m here"),
        ("tea &amp;amp; cake &lt;3 &#128512; wait&#8230;", "tea & cake <3 😀 wait…"),
        (r"it\u2019s \ud83d\ude00 it\xe2\x80\x99s didn\'t\r\nend", "it’s 😀 it’s didn't\r\nend"),
        ("see http://a.com/?b=1&amp;c=2&#8221;", "see http://a.com/?b=1&c=2”"),
        *(
            (text, text)
            for text in [
                "São Paulo, NÃO, IRMÃ DE ANA, “naïve…”",
                r"C:\new\names and \\server\names, \newcommand{\alpha}, ¯\_(ツ)_/¯",
                r"half a pair \ud83d, a null &#0; \x00, R&D; Q&A",
                r"type `a &amp; b\n` there",
            ]
        ),
    ],
    "hashtag": [
        ("#blackfriday #BlackFriday #BLACKFRIDAY", "black friday Black Friday BLACK FRIDAY"),
        ("#dontworrybehappy, #its_raining #euro2024!", "don't worry be happy, it's raining euro 2024!"),
        ("so good#roadtrip#summer ##weekend", "so good road trip summer weekend"),
        ("#therapist #idtheft #München", "therapist id theft München"),
        *((text, text) for text in ["#1 in C#sharp", "a.com/b#top `#include` &#x27;", "#हिन्दी", "#faggot"]),
    ],
    "placeholder": [
        ("RT @sam_r: see https://a.com/b_(c)?d=1#top.", "RT @USER: see HTTPURL."),
        ("(www.a.de), pic.twitter.com/abc, bit.ly/x or a.co.uk!", "(HTTPURL), HTTPURL, HTTPURL or HTTPURL!"),
        (
            "[map](https://a.org/b) http://t.co/abc's http://a.com/b&#8221;so",
            "[map](HTTPURL) HTTPURL's HTTPURL&#8221;so",
        ),
        ("mail a.b+c@mill.example.org.", "mail EMAIL."),
        ("@cafe@mill.social @cafe.bsky.social. u/some_one wow!@cafe", "@USER @USER. @USER wow!@USER"),
        *((text, text) for text in ["ok.so it.is/was 3.5 e.g. 5 @ $2, @_@ c@t", "`@property` @USER HTTPURL"]),
    ],
    "emoji": [
        ("I ❤️ it ❤", "I :red_heart: it :red_heart:"),
        ("👍🏽👨‍👩‍👧 1️⃣🇬🇧", ":thumbs_up_medium_skin_tone::family_man_woman_girl: :keycap_1::United_Kingdom:"),
        ("Acme™ © → ★ :) `😀`", "Acme™ © → ★ :) `😀`"),
    ],
}


@pytest.mark.parametrize(("rule", "text", "expected"), [(r, *case) for r in CASES for case in CASES[r]])
def test_each_rule_is_off_until_enabled_and_names_its_edits(en, only, rule, text, expected):
    result = only[rule].normalize(text)
    assert result.normalized == expected
    assert {edit.rule for edit in result.edits} <= {rule}
    assert rule not in {edit.rule for edit in en.normalize(text).edits}


def test_mended_words_are_normalized_and_what_touches_one_word_is_one_edit(every):
    result = every.normalize(r"u&#39;re goin&#39; home\nthx &amp; bye \u2764")
    assert result.normalized == "you're going home\nthanks & bye :red_heart:"
    assert [(edit.original, edit.rule) for edit in result.edits] == [
        ("u&#39;re", "abbreviation"),
        ("goin&#39;", "participle"),
        (r"\n", "repair"),
        ("thx", "abbreviation"),
        ("&amp;", "repair"),
        (r"\u2764", "emoji"),
    ]


PIECES = [
    "u",
    "thx",
    " ",
    " ",
    "&amp;",
    "&#39;",
    "&#32;",
    "&#117;",
    r"\n",
    "\\",
    "â€™",
    "Ã ",
    "#",
    "#gr8day",
    "@",
]
PIECES += [
    "a.com",
    "http://",
    "/",
    "😀",
    "&#128512;",
    "\ufe0f",
    "\u20e3",
    "1",
    "`",
    "\x01",
    "\ud83d",
    "goin",
    "_",
    ".",
]


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=4))
def test_edits_are_in_order_true_to_the_text_and_the_same_in_any_batch(every, texts):
    for text, result in zip(texts, every.normalize_batch(texts), strict=True):
        places = [place for edit in result.edits for place in (edit.start, edit.end)]
        assert places == sorted(places)
        assert all(edit.original == text[edit.start : edit.end] != edit.replacement for edit in result.edits)
        assert result == every.normalize(text)
        # The same as doing one step after the other.
        mended = apply_edits(text, every._preparation._repairs([text])[0])
        if not every._preparation._repairs([mended]):
            assert result.normalized == every.normalize(mended).normalized


def test_the_users_options_hold_for_these_rules_too():
    options = {
        "keep": ["#tbt", "@cafe"],
        "replacements": {"#ootd": "my outfit"},
        "placeholders": {"url": "http"},
    }
    ours = Normalizer(enable=PREPARING_RULES, disable=["emoji"], **options)
    text = "#TBT #ootd #roadtrip @cafe @mill a.com 😀"
    assert (
        pickle.loads(pickle.dumps(ours)).normalize(text).normalized
        == "#TBT my outfit road trip @cafe @USER http 😀"
    )
    assert ours.normalize(text, "es").normalized == text
    assert Normalizer(enable=["hashtag"], min_confidence=0.95).normalize("#roadtrip").edits == ()
    assert (
        ours.fingerprint
        != Normalizer(enable=PREPARING_RULES, disable=["emoji"], **options | {"placeholders": {}}).fingerprint
    )


@pytest.mark.parametrize(
    "options",
    [
        {"placeholders": {"link": "x"}},
        {"placeholders": {"url": 1}},
        {"model": "paper", "enable": ["hashtag"]},
    ],
)
def test_what_cannot_be_done_is_refused(options):
    with pytest.raises(OptionError):
        Normalizer(**options)


def test_the_command_takes_them(command):
    flags = "--enable", "placeholder,hashtag", "--placeholders", "mention=<user>,url="
    record = json.loads(command("normalize", *flags, "--to", "jsonl", text="@a #roadtrip a.com\n").stdout)
    assert record["normalized"] == "<user> road trip "
    assert command("normalize", "--placeholders", "url", text="").returncode == 2


def test_every_emoji_of_unicode_that_has_a_name_gives_just_that(only, data):
    listed = re.findall(
        r"; fully-qualified +# (\S+) E(\d+)", (data / "conformance/emoji-test.txt").read_text()
    )
    results = only["emoji"].normalize_batch(each for each, version in listed if int(version) <= 16)
    assert len(results) > 3700
    assert [result.text for result in results if not re.fullmatch(r":[^:\s]+:", result.normalized)] == []


def test_hashtags_are_split_as_people_split_them(only, data):
    rows = [line.split("\t") for line in (data / "hashtags/test.tsv").read_text().splitlines()]
    found = only["hashtag"].normalize_texts(f"#{tag}" for tag, *_ in rows)
    right = sum(words.lower() in map(str.lower, row[1:]) for words, row in zip(found, rows, strict=True))
    assert right / len(rows) >= 0.87
