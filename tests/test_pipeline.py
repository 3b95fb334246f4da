from collections import Counter
from dataclasses import asdict
from pathlib import Path

import jsonschema
import orjson
import pytest

from normalizer import Normalizer
from schemas import Reader, ReadOptions, Reason, Unreadable, json_schema, parse_output
from worker.counts import Counts
from worker.pipeline import Pipeline
from worker.stream.batches import Batch

FIXTURES = Path(__file__).parent / "schemas" / "fixtures"
SHAPES = [line for path in sorted(FIXTURES.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
MIXED = [
    b"thx ppl",
    None,
    b'{"cut',
    b"",
    b'[{"text":"pls go"},{"text":"the end"}]',
    b'{"text":"u","lang":"es"}',
]


def records(values, first=0):
    count = len(values)
    envelopes = [b"key"] * count, [(("trace", b"1"),)] * count, [17] * count
    return Batch("tweets.raw", [2] * count, list(range(first, first + count)), values, *envelopes, shares=[])


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer()


@pytest.fixture
def pipeline(normalizer):
    return Pipeline(normalizer, ReadOptions())


def test_every_record_is_accounted_for_in_order(pipeline):
    outcome = pipeline.process(records(MIXED))
    normalized = [parse_output(output)["normalized"] for output in outcome.outputs]
    assert normalized == ["thanks people", "please go", "the end", "u"]
    assert (outcome.origins, outcome.tombstones, [*outcome.dead], outcome.skipped) == (
        [0, 4, 4, 5],
        [1],
        [2],
        [3],
    )
    assert parse_output(outcome.outputs[2])["source"] == {
        "topic": "tweets.raw",
        "partition": 2,
        "offset": 4,
        "index": 1,
    }
    assert outcome.counts().to_dict() == {
        "records": 6,
        "skipped": 1,
        "tombstones": 1,
        "deletes": 0,
        "posts": {"normalized": 2, "unchanged": 1, "other_language": 1},
        "dead": {"bad_json": 1},
        "rules": {"abbreviation": 3},
    }


def test_a_dead_letter_fits_its_schema_and_holds_what_sending_it_back_needs(pipeline):
    [letter] = pipeline.process(records(MIXED)).dead.values()
    jsonschema.validate(orjson.loads(letter.to_bytes()), json_schema("dead-letter"))
    source = letter.topic, letter.partition, letter.offset
    assert (*source, letter.raw, letter.key, letter.headers, letter.timestamp) == records(MIXED).record(2)


def check_outputs(pipeline, normalizer, values):
    schema = json_schema("output")
    validator = jsonschema.Draft202012Validator(schema)
    outcome = pipeline.process(records(values))
    outputs = [parse_output(output) for output in outcome.outputs]
    for output in outputs:
        validator.validate(output)
        assert list(output) == list(schema["properties"])
        result = normalizer.normalize(output["text"], output["lang"])
        assert (output["normalized"], output["status"]) == (result.normalized, result.status)
        assert output["edits"] == [asdict(edit) for edit in result.edits]
    assert outcome.counts().rules == Counter(edit["rule"] for output in outputs for edit in output["edits"])
    return outcome.counts()


def test_outputs_fit_their_schema_and_agree_with_the_library(pipeline, normalizer):
    counts = check_outputs(pipeline, normalizer, SHAPES)
    assert (counts.posts.total(), counts.dead.total()) == (22, 0)


def test_so_do_those_of_real_records(pipeline, normalizer, data):
    values = [
        line for path in sorted(data.glob("records/*/*.jsonl")) for line in path.read_bytes().splitlines()
    ]
    assert check_outputs(pipeline, normalizer, values).posts.total() > 300


def test_batching_and_replay_change_nothing(pipeline):
    values = MIXED + SHAPES
    whole = pipeline.process(records(values))
    places = [range(3), range(3, 3), range(3, 5), range(5, len(values))]
    parts = [pipeline.process(records(values[each.start : each.stop], each.start)) for each in places]
    assert [output for part in parts for output in part.outputs] == whole.outputs
    assert [part.counts() for part in parts] == [whole.counts(each) for each in places]
    assert sum((part.counts() for part in parts), Counts()) == whole.counts()


def test_counts_survive_json(pipeline):
    counts = pipeline.process(records(MIXED)).counts()
    assert Counts.from_dict(orjson.loads(orjson.dumps(counts.to_dict()))) == counts
    assert Counts.from_dict({"records": 1, "of_a_later_release": 2}) == Counts(records=1)


@pytest.mark.parametrize(("owner", "method"), [(Normalizer, "changes"), (Reader, "read")])
def test_a_bug_costs_only_the_record_that_triggers_it(pipeline, monkeypatch, owner, method):
    sound = getattr(owner, method)

    def buggy(self, *args):
        if "secret" in str(args):
            raise KeyError(args)
        return sound(self, *args)

    monkeypatch.setattr(owner, method, buggy)
    outcome = pipeline.process(
        records([b"thx", b"secret", b"thx", b'[{"text":"pls"},{"text":"secret"}]', b"thx"])
    )
    assert outcome.origins == [0, 2, 4]
    assert outcome.counts().dead == {"internal_error": 2}
    assert outcome.counts().rules.total() == 3
    assert all(
        "KeyError" in letter.detail and "secret" not in letter.detail for letter in outcome.dead.values()
    )


def test_an_output_that_is_too_large_is_a_dead_letter_and_its_edits_are_not_counted(normalizer):
    large = {"text": "pls", "pad": "x" * 1000}
    values = [orjson.dumps(large), orjson.dumps([{"text": "pls"}, large]), b"thx"]
    outcome = Pipeline(normalizer, ReadOptions(), max_output_bytes=1000).process(records(values))
    assert outcome.origins == [2]
    assert outcome.counts().dead == {"output_too_large": 2}
    assert outcome.counts().rules.total() == outcome.counts().posts.total() == 1


def test_a_page_cannot_swell_without_bound(pipeline):
    page = {"data": [{"text": ""}] * 1000, "shared": "x" * 2**20}
    assert pipeline.process(records([orjson.dumps(page)])).counts().dead == {"output_too_large": 1}


@pytest.mark.parametrize("depth", range(250, 257))
def test_the_limit_on_depth_does_not_depend_on_the_neighbours(pipeline, depth):
    value = b'{"text":"u","pad":"' + b"x" * 2000 + b'","a":' + b"[" * depth + b"]" * depth + b"}"
    assert pipeline.process(records([value])).dead == pipeline.process(records([value, b"thx"])).dead


def test_what_can_be_read_but_is_too_deep_to_write(pipeline):
    value = b'{"text":"u","a":' + b"[" * 500 + b"]" * 500 + b"}"
    assert pipeline.process(records([value])).counts().dead == {"too_deep": 1}


def test_a_record_may_be_refused_or_have_an_envelope_that_leaves_no_room(normalizer):
    pipeline = Pipeline(normalizer, ReadOptions(), max_output_bytes=1000)
    refusal = Unreadable(Reason.NO_ID, "no key")
    outcome = pipeline.process(
        records([b"thx", None, b"pls", b"ppl", b""]), {0: refusal, 1: refusal}, {2: 950}
    )
    assert (outcome.origins, outcome.tombstones, outcome.skipped) == ([3], [], [4])
    assert outcome.counts().dead == {"no_id": 2, "output_too_large": 1}
