"""The quick lookups, against a dict and a plain search."""

import random

import pytest
from rapidfuzz.distance import OSA

from normalizer.bundle import Bundle
from normalizer.en.lexicon import FREQUENCY, STAND_INS, UNKNOWN, Lexicon
from normalizer.en.likeness import MAX_FOUND, MIN_NEAR_FREQUENCY
from normalizer.tokens import tokenize


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon(Bundle.load("en"))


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
    ids = lexicon.identify(tokenize(["The CAT, zorblatt 77 @you", "cat"]))
    assert [lexicon.words[each] for each in ids] == [
        *("<boundary>", "the", "cat", "<comma>", "<unknown>", "<number>", "<mention>"),
        *("<boundary>", "cat", "<boundary>"),
    ]


def test_near_words_are_those_that_a_plain_search_finds(lexicon):
    standard = [word for word in lexicon.standard if lexicon.facts_of(word)[FREQUENCY] >= MIN_NEAR_FREQUENCY]
    seeded, found = random.Random(0), 0
    for meant in seeded.sample([word for word in standard if len(word) > 5], 300):
        word = slipped(slipped(meant, seeded) if len(meant) > 8 else meant, seeded)
        shaped = [text for text in standard if text[0] == word[0] and abs(len(text) - len(word)) <= 1]
        near = [text for text in shaped if OSA.distance(word, text) <= (1 if len(word) < 8 else 2)]
        near.sort(key=lambda text: (OSA.distance(word, text), len(text) != len(word), len(text) < len(word)))
        assert lexicon.likeness.near(word) == near[:MAX_FOUND]
        found += meant in near
    assert found > 150
