import pytest

from normalizer import RULES, rules, wordlists
from normalizer.guard import has_slur
from normalizer.naming import rule_of

WORDS = "going chilling don't can't yes good god thank you a little labor realize center traveled hour"
VOCABULARY = rules.Vocabulary(frozenset(WORDS.split()), {"ppl": ["people"]})


@pytest.mark.parametrize(
    ("rule", "word", "candidates"),
    [
        (rules.abbreviation, "ppl", ["people"]),
        (rules.participle, "goin", ["going"]),
        (rules.participle, "chilln", ["chilling"]),
        (rules.participle, "cabin", []),
        (rules.apostrophe, "dont", ["don't"]),
        (rules.apostrophe, "ca'nt", ["can't"]),
        (rules.apostrophe, "don't", []),
        (rules.elongation, "yeeeeesss", ["yes"]),
        (rules.elongation, "gooood", ["good", "god"]),
        (rules.split, "thankyou", ["thank you"]),
        (rules.split, "alittle", ["a little"]),
        (rules.split, "agod", []),
        (rules.american, "labour", ["labor"]),
        (rules.american, "realise", ["realize"]),
        (rules.american, "centre", ["center"]),
        (rules.american, "travelled", ["traveled"]),
        (rules.american, "hour", []),
    ],
)
def test_a_rule_proposes(rule, word, candidates):
    assert list(rule(word, VOCABULARY)) == candidates


def test_a_word_of_many_runs_costs_no_more_than_a_few():
    assert rules.unstretched("aabb" * 20) == []


@pytest.mark.parametrize(
    ("word", "replacement", "rule"),
    [
        ("u", "you", "abbreviation"),
        ("tryna", "trying to", "abbreviation"),
        ("goin", "going", "participle"),
        ("dooont", "don't", "apostrophe"),
        ("sooo", "so", "elongation"),
        ("untill", "until", "spelling"),
        ("alot", "a lot", "split"),
        ("favouriteee", "favorite", "american"),
        ("cancelled", "canceled", "american"),
        ("mum", "mom", "american"),
        ("mummm", "mom", "american"),
        ("lol", "laughing out loud", "acronym"),
        ("lolololol", "laughing out loud", "acronym"),
        ("whta", "what", "spelling"),
        ("l o v e", "love", "merge"),
    ],
)
def test_an_edit_is_named_for_what_it_does(word, replacement, rule):
    assert rule_of(word, replacement) == rule


def test_the_lists_name_real_rules_and_write_no_slur():
    readings = [reading for readings in wordlists.slang().values() for reading in readings]
    assert len(readings) > 3000
    assert {reading.rule for reading in readings} <= set(RULES)
    assert [reading.text for reading in readings if has_slur(reading.text)] == []
