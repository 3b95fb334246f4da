import pytest

from normalizer import RULES
from normalizer.paper.rules import Rules
from normalizer.text.stretching import unstretched

WORDS = "going chilling don't can't yes good god thank you a little labor realize center traveled hour"


@pytest.mark.parametrize(
    ("word", "candidates"),
    [
        ("ppl", ["people"]),
        ("goin", ["going"]),
        ("chilln", ["chilling"]),
        ("cabin", []),
        ("dont", ["don't"]),
        ("ca'nt", ["can't"]),
        ("don't", []),
        ("yeeeeesss", ["yes"]),
        ("gooood", ["good", "god"]),
        ("thankyou", ["thank you"]),
        ("alittle", ["a little"]),
        ("agod", []),
        ("labour", ["labor"]),
        ("realise", ["realize"]),
        ("centre", ["center"]),
        ("travelled", ["traveled"]),
        ("hour", []),
    ],
)
def test_a_rule_proposes(english, word, candidates):
    rules = Rules(english, frozenset(WORDS.split()), {"ppl": ["people"]})
    assert list(dict.fromkeys(rules.in_order(word, is_verb=True))) == candidates


def test_a_word_of_many_runs_costs_no_more_than_a_few():
    assert unstretched("aabb" * 20) == []


@pytest.mark.parametrize(
    ("word", "replacement", "rule"),
    [
        ("u", "you", "abbreviation"),
        ("tryna", "trying to", "abbreviation"),
        ("goin", "going", "participle"),
        ("dooont", "don't", "apostrophe"),
        ("sooo", "so", "elongation"),
        ("stiiiill", "still", "elongation"),
        ("untill", "until", "spelling"),
        ("alot", "a lot", "split"),
        ("favouriteee", "favorite", "american"),
        ("cancelled", "canceled", "american"),
        ("mum", "mom", "american"),
        ("mummm", "mom", "american"),
        ("lol", "laughing out loud", "interjection"),
        ("lolololol", "laughing out loud", "interjection"),
        ("idk", "i don't know", "acronym"),
        ("bruhh", "brother", "interjection"),
        ("brotha", "brother", "abbreviation"),
        ("idgaf", "i don't give a fuck", "interjection"),
        ("mfs", "motherfuckers", "interjection"),
        ("fuckin", "fucking", "participle"),
        ("ohmygod", "oh my god", "split"),
        ("whta", "what", "spelling"),
        ("l o v e", "love", "merge"),
    ],
)
def test_an_edit_is_named_for_what_it_does(english, word, replacement, rule):
    assert english.rule_of(word, replacement) == rule


def test_the_lists_name_real_rules_and_write_no_slur(english):
    readings = [reading for readings in english.slang.values() for reading in readings]
    assert len(readings) > 3000
    assert {reading.rule for reading in readings} <= set(RULES)
    assert [reading.text for reading in readings if english.has_slur(reading.text)] == []
