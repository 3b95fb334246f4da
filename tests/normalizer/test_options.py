import json
import re

import pytest

from normalizer import RULES, Normalizer, OptionError, read_replacements, read_words


def normalized(text, **options):
    return Normalizer(**options).normalize(text).normalized


def test_a_disabled_rule_stops_that_kind_of_edit_only():
    text = "omgg jk lol u have my favourite, my favouriteee"
    assert (
        normalized(text, disable=["acronym", "american"])
        == "omgg jk lol you have my favourite, my favouriteee"
    )


def test_without_elongation_no_stretched_word_loses_its_stretch():
    assert normalized("plsss i dooont know u", disable=["elongation"]) == "plsss i dooont know you"


def test_interjections_are_spelled_out_only_on_request(paper):
    text = "omg lol idk wtf that was"
    result = Normalizer(enable=["interjection"]).normalize(text)
    assert result.normalized == "oh my god laughing out loud i don't know what the fuck that was"
    assert [edit.rule for edit in result.edits] == ["interjection", "interjection", "acronym", "interjection"]
    assert normalized(text, as_annotated=True) == paper.normalize(text).normalized == result.normalized
    assert normalized(text) == "omg lol i don't know wtf that was"
    assert normalized(text, enable=["interjection"], disable=["interjection"]) == normalized(text)


def test_no_listed_acronym_is_spelled_out_as_swearing(english):
    forms = [form for form, readings in english.slang.items() if readings[0].rule == "acronym"]
    results = Normalizer(min_confidence=0).normalize_batch(
        f"well {form} then" for form in [*forms, "mf", "bs"]
    )
    swearing = re.compile(r"fuck|shit|bitch|damn|dick|piss|\bass|arse|\bhell\b")
    assert sum(bool(result.edits) for result in results) > 100
    assert [
        each.text for each in results if swearing.search(each.normalized) and not swearing.search(each.text)
    ] == []


@pytest.mark.parametrize("option", ["enable", "disable"])
def test_a_wrong_rule_name_lists_the_right_ones(option):
    with pytest.raises(OptionError, match="acronyms") as error:
        Normalizer(**{option: ["acronyms"]})
    assert all(rule in str(error.value) for rule in RULES)


def test_kept_words_stay_in_any_case():
    assert normalized("THX u, pls come", keep=["thx", "Pls"]) == "THX you, pls come"
    assert normalized("im goin' home", keep=["goin'"]) == "i'm goin' home"


def test_a_kept_phrase_stays_only_as_a_whole(en):
    text = "Thx  Ppl and thx u, ppl. thx\nppl"
    assert en.normalize(text).normalized == "Thanks  People and thanks you, people. thanks\npeople"
    assert normalized(text, keep=["thx ppl", "u, ppl"]) == "Thx  Ppl and thanks u, ppl. thanks\npeople"
    assert Normalizer(keep=["thx ppl"]).explain(text)[0].decision == "on the keep list"


def test_keep_exact_minds_the_case():
    options = {"keep_exact": ["Ppl", "Thx U"], "replacements": {"thx": "cheers"}}
    assert normalized("Ppl love ppl. Thx U, thx u", **options) == "Ppl love people. Thx U, cheers you"


def test_the_longest_phrase_is_replaced_in_one_edit_unless_a_part_is_kept():
    replacements = {"no cap": "honestly", "no cap fr": "truly", "cap": "lie", "fr u": "for you"}
    result = Normalizer(replacements=replacements).normalize("No  cap, thats cap. no cap fr u know")
    assert result.normalized == "Honestly, that's lie. truly you know"
    assert (result.edits[0].original, result.edits[0].rule) == ("No  cap", "custom")
    assert normalized("no cap", replacements=replacements, keep=["cap"]) == "no cap"


def test_phrases_come_through_files_flags_and_variables(command, tmp_path, monkeypatch):
    (tmp_path / "ours.csv").write_text("no cap,honestly\nfor real -> truly\n")
    (tmp_path / "exact.txt").write_text("Pls Go  # a band\n")
    monkeypatch.setenv("TWEETNORM_KEEP", "thx ppl,tmrw")
    flags = "--replacements", "ours.csv", "--keep-exact-file", "exact.txt", "--keep-exact", "Idk"
    done = command("normalize", *flags, text="no cap thx ppl, thx tmrw for real\nPls Go, pls go. Idk\n")
    assert done.stdout == "honestly thx ppl, thanks tmrw truly\nPls Go, please go. Idk\n"


def test_own_replacements_win_and_follow_the_case():
    result = Normalizer(replacements={"thx": "cheers", "nyc": "New York", "café": "diner"}).normalize(
        "Thx u, nyc café cafè #nyc example.com/nyc"
    )
    assert result.normalized == "Cheers you, New York diner cafè #nyc example.com/nyc"
    assert [edit.rule for edit in result.edits] == ["custom", "abbreviation", "custom", "custom"]


def test_own_replacements_can_be_disabled():
    assert normalized("thx", replacements={"thx": "cheers"}, disable=["custom"]) == "thanks"


@pytest.mark.parametrize("replacements", [{"two, words": "x"}, {"thx": " "}, {"": "x"}, {"x": "faggots"}])
def test_a_replacement_that_cannot_be_made_is_refused(replacements):
    with pytest.raises(OptionError):
        Normalizer(replacements=replacements)


def test_a_minimum_confidence_leaves_out_exactly_the_edits_below_it(en):
    text = "c u ltr, i realise ur late 4 work"
    edits = en.normalize(text).edits
    middle = sorted(edit.confidence for edit in edits)[len(edits) // 2]
    sure = Normalizer(min_confidence=middle).normalize(text).edits
    assert sure == tuple(edit for edit in edits if edit.confidence >= middle)
    assert 0 < len(sure) < len(edits)


@pytest.mark.parametrize("value", [-0.1, 90, float("nan")])
def test_a_confidence_is_from_0_to_1(value):
    with pytest.raises(OptionError, match="0 to 1"):
        Normalizer(min_confidence=value)


@pytest.mark.parametrize(
    "tag", [None, "", "en", "EN", "en-US", "en_GB", "und", "qst", "qme", "zxx", "English"]
)
def test_a_tag_that_may_be_english(en, tag):
    assert en.normalize("thx all", tag).normalized == "thanks all"


@pytest.mark.parametrize("tag", ["es", "pt-BR", "qu", "ja"])
def test_another_language_passes_unchanged(en, tag):
    other, english = en.normalize_batch(["thx all", "thx all"], [tag, "en"])
    assert (other.normalized, other.edits, other.status) == ("thx all", (), "other_language")
    assert english.status == "normalized"


@pytest.mark.parametrize("method", ["normalize_batch", "normalize_tokens", "unknown_words"])
def test_one_text_is_not_taken_for_a_batch_of_letters(en, method):
    with pytest.raises(TypeError, match="normalize"):
        getattr(en, method)("u r gr8")


@pytest.mark.parametrize(
    "content",
    [
        b"wfh\tworking from home\nq3\tthird quarter\n",
        b"\xef\xbb\xbf# ours\r\n\r\nWFH , working from home\r\nq3,third quarter,\r\n,\r\n",
        b'"wfh";"working from home"\nq3 = third quarter',
        b"sep=,\nword,replacement\nwfh,working from home\nq3,third quarter\n",
        b'{"wfh": "working from home", "Q3": "third quarter"}',
    ],
)
def test_a_replacements_file_as_people_save_it(tmp_path, content):
    (path := tmp_path / "ours.txt").write_bytes(content)
    assert read_replacements(path) == {"wfh": "working from home", "q3": "third quarter"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\tb\nwfh\n", "line 2"),
        (b"a\tb\na\tc\n", "line 2.*already"),
        (b"caf\xe9\tb", "UTF-8"),
        (b"a,b,7", "line 1"),
    ],
)
def test_a_faulty_replacements_file_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "ours.txt").write_bytes(content)
    with pytest.raises(OptionError, match=message):
        read_replacements(path)


def test_a_keep_file(tmp_path):
    (path := tmp_path / "keep.txt").write_bytes(b"\xef\xbb\xbfthx\r\n# brands\r\npls, luv\r\n")
    assert read_words(path) == ["thx", "pls", "luv"]


def test_the_command_takes_the_same_options(command, tmp_path, monkeypatch):
    (tmp_path / "ours.tsv").write_text("wfh\tworking from home\n")
    monkeypatch.setenv("TWEETNORM_DISABLE", "acronym,american")
    done = command(
        "normalize", "--keep", "thx", "--replacements", "ours.tsv", "--to", "jsonl", text="thx lol u wfh\n"
    )
    assert json.loads(done.stdout)["normalized"] == "thx lol you working from home"
    monkeypatch.setenv("TWEETNORM_ENABLE", "interjection")
    assert command("normalize", text="omg btw\n").stdout == "oh my god btw\n"
    refused = command("normalize", "--disable", "slang", text="")
    assert refused.returncode == 1
    assert "abbreviation, participle" in refused.stderr


def test_explain_gives_each_words_score_candidates_and_decision(command):
    rows = command("explain", "--keep", "thx", "thx ur the best \x1b[31m").stdout.splitlines()
    assert rows[1].split()[:6:2] == ["thx", "on", "keep"]
    assert "-> you're (abbreviation)" in rows[2]
    assert "your 0." in rows[2]
    assert float(rows[2].split()[1]) > 0.5 > float(rows[3].split()[1])
    assert "\x1b" not in "".join(rows)


def test_unknown_words_are_those_left_alone_that_are_no_names(en):
    posts = ["the zorblat is gr8", "we all love the zorblat at Vexmoor", "het zorblat is niet van mij hoor"]
    assert en.unknown_words(posts) == {"zorblat": 2}


@pytest.mark.parametrize(
    "options",
    [
        {"min_confidence": "0.9"},
        {"keep": [2]},
        {"disable": 5},
        {"replacements": "ours.tsv"},
        {"replacements": {2: "to"}},
    ],
)
def test_an_option_of_the_wrong_type_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options)).removeprefix("min_")):
        Normalizer(**options)


def test_british_english_stays_without_american():
    text = "mum cancelled, and i learnt it was marvellous lol"
    assert normalized(text, disable=["american", "acronym"], min_confidence=0.1) == text


def test_explain_says_that_a_post_reads_as_foreign(en):
    decisions = {each.decision for each in en.explain("ik wil met u mee naar dat feest")}
    assert decisions == {"the post reads as another language"}


def test_changes_are_the_results_that_are_not_unchanged(en):
    texts, langs = ["thx", "fine", "thx"], ["en", "en", "es"]
    first, _, last = en.normalize_batch(texts, langs)
    assert en.changes(texts, langs) == [first, None, last]
    with pytest.raises(ValueError, match="3 texts and 1 language"):
        en.changes(texts, ["en"])


def test_a_crowd_of_unknown_words_is_left_and_explained(en):
    typo, others = "beautjiful", "vorpixh glantozn mirrowkz zentaqly"
    assert "beautiful" in en.normalize(f"what a {typo} day, a {f'{typo} ' * 4}day").normalized
    crowded = en.normalize(f"thx, that is s{'o' * 40} {typo} {others}")
    assert crowded.normalized == f"thanks, that is so {typo} {others}"
    explained = {each.word: each for each in en.explain(f"what a {typo} day it is, {others}")}[typo]
    assert (explained.candidates[0].text, explained.decision) == ("beautiful", "left in this context")
