"""What the first release wrote still opens.

It trained the two bundles on `ours.norm`. They are cut down to the files that hold what the corpus taught.
Its dead letter and its counter row stand beside the tests of those formats.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from normalizer import Normalizer
from normalizer.bundle import MANIFEST, SHIPPED, Bundle, load_bundle, zipped_json
from normalizer.bundle.migration import from_format_1
from schemas import json_schema

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def ours():
    return Normalizer(HERE / "en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "Zorp at nine, then another zorp", "Meeting at nine, then another meeting", id="a new word"
        ),
        pytest.param("Mr Zorp is here", "Mr Zorp is here", id="but not a name"),
        pytest.param("thxxx for that", "cheers for that", id="stretched"),
        pytest.param("thx for that", "cheers for that", id="another reading"),
        pytest.param("omg that was close", "goodness that was close", id="an interjection"),
        pytest.param("ppl like that colour", "ppl like that colour", id="words to leave"),
        pytest.param("where is my thingy bob", "where is my thingamabob", id="a merge"),
        pytest.param(
            "ask HR, its going to rain lol", "ask HR, it's going to rain lol", id="the rest is today's"
        ),
    ],
)
def test_what_a_user_trained_applies(ours, text, expected):
    assert ours.normalize(text).normalized == expected


def test_a_migrated_bundle_has_an_id_of_its_own_and_obeys_the_options(ours):
    assert ours.model_id != Normalizer().model_id
    assert Normalizer(HERE / "en", keep=["zorp"]).normalize("the zorp").edits == ()
    assert ours.best_candidate("zorp").text == "meeting"


@pytest.mark.parametrize(
    ("pairs", "text", "expected"),
    [
        ({"pt": {"patient": 12, "point": 8}}, "the pt is stable", "the patient is stable"),
        ({"cause": {"cause": 20}}, "i left cause i was tired", "i left cause i was tired"),
        ({"ill": {"i'll": 6}}, "I felt ill after lunch", "I felt ill after lunch"),
        ({"ur": {"your": 9, "you're": 3}}, "i think ur right", "i think you're right"),
        ({"thx": {"cheers": 2}, "ppl": {"ppl": 2}}, "thx ppl lol", "cheers ppl lol"),
    ],
)
@pytest.mark.parametrize("with_public", [False, True])
def test_how_a_users_counts_are_read(pairs, text, expected, with_public):
    shipped = load_bundle("en")
    counts = shipped.json("pairs.json.gz") if with_public else {}
    for word, texts in pairs.items():
        counts[word] = Counter(counts.get(word)) + Counter(texts)
    old = Bundle.of("en", {"pairs.json.gz": zipped_json(counts), "merges.json": b"{}"})
    assert Normalizer(from_format_1(old, shipped)).normalize(text).normalized == expected


def test_a_paper_bundle_keeps_its_list_and_detector(tmp_path):
    folder = shutil.copytree(HERE / "paper", tmp_path / "paper")
    manifest, shipped = (json.loads((each / MANIFEST).read_text()) for each in (folder, SHIPPED / "paper"))
    for name in "vocabulary.txt", "pos.crfsuite":  # training copied these
        shutil.copy(SHIPPED / "paper" / name, folder)
        manifest["sha256"][name] = shipped["sha256"][name]
    (folder / MANIFEST).write_text(json.dumps(manifest))
    assert Normalizer(folder).normalize("thx for the zorp lol").normalized == "cheers for the meeting lol"


def test_output_records_fit_the_schema():
    records = list(map(json.loads, (HERE / "records.jsonl").read_text().splitlines()))
    assert len(records) == 4
    for record in records:
        jsonschema.validate(record, json_schema("output"))
