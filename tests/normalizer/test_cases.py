"""Each case stands for a kind of fault. The cases are model-written."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STILL_WRONG = ("Solve for u and r", "just u and i")
MISJUDGED = pytest.mark.xfail(strict=True, reason="the ranker cannot tell the variable u from the word here")


def cases():
    for line in (HERE / "cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        yield pytest.param(case["input"], [case["expected"]], id=case["kind"])
    for line in (HERE / "reported.jsonl").read_text().splitlines():
        case = json.loads(line)
        yield pytest.param(case["input"], case["accepted"], id=case["kind"])
    for line in (HERE / "more_cases.tsv").read_text().splitlines()[1:]:
        kind, text, *changed = line.split("\t")
        yield pytest.param(text, changed or [text], id=kind, marks=[MISJUDGED] if text in STILL_WRONG else [])


@pytest.mark.parametrize(("text", "accepted"), list(cases()))
def test_the_default_model_gives(en, text, accepted):
    assert en.normalize(text).normalized in accepted


@pytest.mark.parametrize(
    ("text", "expected", "rule"),
    [
        ("so many ppl here", "so many people here", "abbreviation"),
        ("we are goin home", "we are going home", "participle"),
        ("i dont know", "i don't know", "apostrophe"),
        ("i loooove this", "i love this", "elongation"),
        ("thankyou for the ride", "thank you for the ride", "split"),
        ("my favourite song", "my favorite song", "american"),
    ],
)
def test_both_models_apply_each_rule_of_the_paper(either, text, expected, rule):
    result = either.normalize(text)
    assert (result.normalized, [edit.rule for edit in result.edits]) == (expected, [rule])


def test_an_edit_says_where_and_what(en):
    result = en.normalize("😀 u r gr8")
    first = result.edits[0]
    assert (first.start, first.end, first.original, first.replacement) == (2, 3, "u", "you")
    assert 0.5 < first.confidence <= 1
    assert (result.status, en.normalize("you are great").status) == ("normalized", "unchanged")


def test_given_tokens_come_back_one_for_one(en):
    tokens = ["Pls", "", "say", "i", "l", "o", "v", "e", "it,thx", "btw"]
    expected = ["Please", "", "say", "i", "love", "", "", "", "it,thanks", "by the way"]
    assert en.normalize_tokens(tokens) == expected
    assert en.normalize_tokens([]) == []


def test_words_that_no_list_has_are_still_mended(en):
    assert en.normalize("that was so beautifulllllllllllll").normalized == "that was so beautiful"


def test_an_endless_word_is_left_and_the_rest_is_not(either):
    endless = "ab" * 50_000
    assert either.normalize(f"thx {endless} pls").normalized == f"thanks {endless} please"
