"""--omit, and the `config` that tells one set of options from another."""

import csv
import json
import subprocess

import jsonschema
import pytest

from normalizer import Normalizer
from schemas import ReadOptions, json_schema, parse_output
from schemas.output import ALWAYS_THERE, FIELDS
from tests.stream.rig import TWEETNORM
from tests.test_pipeline import SHAPES, records
from worker.cli.display import before_and_after
from worker.pipeline import Pipeline, config_of

SECRET = "thx ppl & my café's “secret” is under the mat"


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer()


def outputs(normalizer, values, *omit, **options):
    outcome = Pipeline(normalizer, ReadOptions(omit=frozenset(omit), **options)).process(records(values))
    assert not outcome.dead
    return list(map(parse_output, outcome.outputs))


def strings_in(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


@pytest.mark.parametrize("field", [field for field in FIELDS if field not in ALWAYS_THERE])
def test_a_record_lacks_only_that_field_and_can_still_be_checked_and_shown(normalizer, field):
    for record in outputs(normalizer, [b"thx ppl", b"a plain sentence"], field):
        assert list(record) == [name for name in FIELDS if name != field]
        jsonschema.validate(record, json_schema("output"))
        assert any(part in before_and_after(record) for part in ("thanks", "thx", "a plain sentence"))


def test_without_the_text_edits_lose_their_originals(normalizer):
    (record,) = outputs(normalizer, [b"thx all"], "text")
    assert "thx" not in json.dumps(record)
    assert [(edit["start"], edit["end"], edit["replacement"]) for edit in record["edits"]] == [
        (0, 3, "thanks")
    ]


@pytest.mark.parametrize(
    "copy",
    [
        {"raw": SECRET},
        {"preview": SECRET[:30] + "…"},
        {"payload_json": json.dumps({"t": SECRET})},
        {"html": f"<p>{SECRET.replace('&', '&amp;')}</p>"},
        {"history": [{"note": f"was: {SECRET}"}, SECRET]},
        {"quoted_status": {"full_text": "thx ppl, another secret"}},
        {"pleroma": {"content": {"text/plain": "another secret"}}},
        {"original": SECRET[8:]},
        {"before": '{"id": 1, "text": "an old secret"}'},
        {"renderedContent": "a secret, marked up"},
    ],
)
def test_no_copy_of_the_text_stays_and_other_fields_do(normalizer, copy):
    others = {"likes": 3, "user": {"name": "cafe"}, "context": "home", "retweet": "no", "is_tweet": "True"}
    others["entities"] = {"hashtags": [{"text": "tea"}]}
    (record,) = outputs(normalizer, [json.dumps({"text": SECRET} | others | copy).encode()], "text")
    assert "secret" not in json.dumps(record["extra"])
    assert others.items() <= record["extra"].items()


def test_an_earlier_version_of_a_row_is_a_copy_too(normalizer):
    event = {"op": "u", "before": {"id": 1, "body": "an old secret"}, "after": {"id": 1, "body": "u"}}
    (record,) = outputs(normalizer, [json.dumps(event).encode()], "text", text_field="after.body")
    assert (record["extra"]["before"], record["extra"]["after"]) == ({"id": 1}, {"id": 1})


def test_no_shape_keeps_a_run_of_the_texts_words(normalizer, data):
    real = [
        line for path in sorted(data.glob("records/*/*.jsonl")) for line in path.read_bytes().splitlines()
    ]
    status = (data / "records/mastodon/status.json").read_bytes()
    checked = 0
    for value in [*SHAPES, *real, status]:
        whole, omitted = (
            Pipeline(normalizer, ReadOptions(omit=frozenset(omit))).process(records([value])).outputs
            for omit in ((), ["text"])
        )
        for before, after in zip(map(json.loads, whole), map(json.loads, omitted), strict=True):
            if len(words := before["text"].split(" ")) > 5:
                checked += 1
                assert not [kept for kept in strings_in(after["extra"]) if " ".join(words[-5:]) in kept]
    assert checked > 300


def test_a_page_with_too_much_to_search_is_refused(normalizer):
    page = json.dumps({"data": [{"text": "u"}] * 200, "shared": [0] * 20_000}).encode()
    (letter,) = (
        Pipeline(normalizer, ReadOptions(omit=frozenset(["text"]))).process(records([page])).dead.values()
    )
    assert letter.reason == "too_large"


def normalize(folder, name, content, *flags):
    (folder / name).write_text(content)
    return subprocess.run([*TWEETNORM, "normalize", name, *flags], cwd=folder, capture_output=True, text=True)


def test_a_table_loses_those_columns_and_cells(tmp_path):
    table = f"id,user_id,Tweet Text,copy,likes\n1,4,{SECRET},{SECRET},3\n"
    done = normalize(tmp_path, "posts.csv", table, "--omit", "text,author_id", "--to", "csv")
    heading, row = csv.reader(done.stdout.splitlines())
    assert (heading, row[:3]) == (["id", "copy", "likes", "normalized", "status"], ["1", "", "3"])
    assert row[3].startswith("thanks people")


def test_a_table_keeps_what_only_looks_like_the_text(tmp_path):
    done = normalize(
        tmp_path, "posts.csv", "id,text,reply_to_tweet\n3,3,17\n", "--omit", "text", "--to", "csv"
    )
    assert done.stdout.splitlines() == ["id,reply_to_tweet,normalized,status", "3,17,3,unchanged"]


def test_the_command_names_what_cannot_be_left_out(tmp_path):
    misspelled = normalize(tmp_path, "posts.txt", "u\n", "--omit", "txt")
    assert (misspelled.returncode, "'txt' is not a field" in misspelled.stderr) == (2, True)
    assert "nothing to write" in normalize(tmp_path, "posts.txt", "u\n", "--omit", "normalized").stderr


def test_config_changes_with_each_option_and_with_nothing_else(normalizer):
    plain = ReadOptions()
    choices = [
        {"model": "paper"},
        {"enable": ["interjection"]},
        {"disable": ["acronym"]},
        {"keep": ["thx"]},
        {"replacements": {"thx": "cheers"}},
        {"replacements": {"thx": "ta"}},
        {"min_confidence": 0.9},
    ]
    fields = [plain, ReadOptions("body"), ReadOptions(None, "body"), ReadOptions(extra=())]
    fields.append(ReadOptions(omit=frozenset(["text"])))
    configs = [config_of(Normalizer(preload=False, **each), plain) for each in choices]
    configs += [config_of(normalizer, each) for each in fields]
    assert len(set(configs)) == len(configs)

    one = Normalizer(keep=["thx", "ppl"], preload=False)
    same = Normalizer(keep=["PPL", "thx", "thx"], enable=["acronym"], min_confidence=one.min_confidence)
    assert config_of(one, plain) == config_of(same, plain) == outputs(one, [b"u"])[0]["config"]
    one.use_lists()
    assert outputs(one, [b"u"])[0]["config"] == config_of(normalizer, plain)
