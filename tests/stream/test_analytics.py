"""Delete records, records without their text, and workers that differ."""

import json
import signal

import jsonschema
import pytest

from schemas import json_schema
from tests.stream.rig import post, wait_until

NAMELESS = json.dumps({"op": "d", "before": None, "after": None})


def notice(number):
    return json.dumps({"delete": {"status": {"id_str": str(number)}}})


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_deletes_are_published_and_counted_once_through_a_kill(real, guarantee):
    topic = f"{real.group}.deletes"
    real.environment |= {"TWEETNORM_DELETES_TOPIC": topic, "TWEETNORM_SESSION_TIMEOUT": "6"}
    real.create(topic, 3, {"cleanup.policy": "compact"})
    real.send([NAMELESS, f"[{post(0).decode()},{notice('mixed')}]", *map(notice, range(30_000))])
    first = real.worker("--guarantee", guarantee, "--batch-size", "50")
    wait_until(lambda: any(real.ends(topic).values()), "some are published")
    first.kill()
    real.work("--guarantee", guarantee)

    messages = list(real.scan(topic))
    deletes = [json.loads(message.value()) for message in messages]
    assert {record["id"] for record in deletes} == {"mixed", *map(str, range(30_000))}
    assert guarantee == "at-least-once" or len(deletes) == 30_001
    jsonschema.validate(deletes[0], json_schema("delete"))
    assert (deletes[0]["platform"], deletes[0]["id"]) == ("x", messages[0].key().decode())
    stats = real.stats()
    assert (stats["deletes"], stats["skipped"], stats["dead"]) == (30_001, 0, {"no_id": 1})
    assert set(real.numbers()) == {0}


def test_without_a_topic_for_them_deletes_are_only_counted(embedded):
    embedded.send([notice(1), NAMELESS, json.dumps({"limit": {"track": 1}})])
    embedded.work()
    stats = embedded.stats()
    assert (stats["deletes"], stats["skipped"], stats["dead"], embedded.outputs()) == (2, 1, {}, [])


def test_without_the_text_no_topic_holds_it_and_a_dead_letter_can_still_go_back(real):
    real.send([json.dumps({"id": "1", "text": "thx ppl"}), json.dumps({"id": "2", "said": "thx all"})])
    real.work("--omit", "text", "--show-posts")
    assert "thx" not in json.dumps(real.outputs())
    assert [(letter["raw"], letter["cut"]) for letter in real.letters()] == [("", True)]
    assert real.run("tail", "--no-follow").stdout == "+ thanks people  [abbreviation]\n"

    real.run("dead", "--resend")
    real.work("--omit", "text", "--text-field", "said")
    assert sorted(record["normalized"] for record in real.outputs()) == ["thanks all", "thanks people"]


def test_workers_warn_while_they_differ_even_with_no_traffic(real, tmp_path):
    (lists := tmp_path / "ours.tsv").write_text("thx\tcheers\n")
    workers = real.worker(), real.worker("--replacements", lists)
    configs = [worker.wait_for("started")["config"] for worker in workers]
    for worker, ours, theirs in zip(workers, configs, reversed(configs), strict=True):
        warning = worker.wait_for("the group's workers differ")
        assert (warning["config"], warning["others"]) == (ours, [theirs])
    wait_until(lambda: workers[0].metric("mixed_configs") == 1, "the metric shows it")

    lists.write_text("")
    workers[1].send_signal(signal.SIGHUP)
    for worker in workers:
        worker.wait_for("the group's workers agree again")
    real.send_posts(range(8))
    real.catch_up(workers[0])
    assert {record["config"] for record in real.outputs()} == {configs[0]}


def test_so_do_workers_of_which_one_would_drop_deletes(real):
    without, _ = real.worker(), real.worker("--deletes-topic", f"{real.group}.deletes")
    assert without.wait_for("the group's workers differ")["others"][0].endswith(".deletes")
