"""The quick lookups, against a dict and a plain search."""

import random

from rapidfuzz.distance import OSA

from normalizer.engine.lexicon import FREQUENCY, STAND_INS, UNKNOWN
from normalizer.engine.spelling import Speller


def slipped(word, seeded):
    at, letter = seeded.randrange(len(word)), seeded.choice("abcdefghijklmnopqrstuvwxyz'")
    start, end = word[:at], word[at:]
    return seeded.choice(
        [start + end[1:], start + letter + end, start + letter + end[1:], start + end[1::-1] + end[2:]]
    )


def test_the_index_finds_every_word_and_no_other(lexicon):
    ids = {word: word_id for word_id, word in enumerate(lexicon.words) if word not in STAND_INS}
    seeded = random.Random(0)
    words = [*lexicon.words, *(slipped(word, seeded) for word in lexicon.words), "", "é", "a" * 500]
    assert lexicon.ids_of(words) == [ids.get(word, UNKNOWN) for word in words]


def test_a_word_is_not_taken_for_the_listed_word_that_begins_it(lexicon):
    longest = max(lexicon.words, key=len)
    assert set(lexicon.ids_of(longest + "s" * extra for extra in range(1, 9))) == {UNKNOWN}


def test_a_token_is_identified_whatever_its_case_and_neighbours(lexicon):
    ids = lexicon.identify(
        lexicon.language.tokenize(["The CAT, zorblatt 77 @you", "cat zooorblatt http://x.io"])
    )
    assert [lexicon.words[each] for each in ids] == [
        *("<boundary>", "the", "cat", "<comma>", "<unknown>", "<number>", "<mention>"),
        *("<boundary>", "cat", "<stretched>", "<protected>", "<boundary>"),
    ]


def test_the_nearest_word_is_the_one_that_a_plain_search_finds(lexicon):
    settings, speller = lexicon.language.settings["spelling"], Speller(lexicon)
    standard = [
        word for word in lexicon.standard if lexicon.facts_of(word)[FREQUENCY] >= settings["near_frequency"]
    ]
    seeded, found = random.Random(0), 0
    for meant in seeded.sample([word for word in standard if len(word) > 5], 300):
        word = slipped(slipped(meant, seeded) if len(meant) > 8 else meant, seeded)
        nearest = min(
            (text for text in standard if text[0] == word[0]),
            key=lambda text: OSA.distance(word, text),
            default="",
        )
        if OSA.distance(word, nearest) <= (1 if len(word) < settings["two_slips_from"] else 2):
            assert nearest in speller.near(word)
        found += meant in speller.near(word)
    assert found > 200


def test_a_slip_in_the_first_letter_is_found(lexicon):
    near = Speller(lexicon).near
    assert [near(word)[0] for word in ("vecause", "ecause", "vbecause", "ebcause")] == ["because"] * 4
