"""`worker.app` under Faust's own command, alone and with a user's code."""

import re
import sys
import time
from collections import Counter
from importlib.metadata import version
from pathlib import Path

import orjson
import pytest
from confluent_kafka import Consumer, TopicPartition

import worker
from tests.service.tools import ask_json
from tests.stream.kafka import free_ports
from tests.stream.kafka.security import PASSWORD
from tests.stream.rig import Worker, edits_by_rule, finish, wait_until

FAUST = str(Path(sys.executable).with_name("faust"))
MANUAL = Path(__file__).parents[2] / "docs/faust.md"
USERS_CODE = """
import asyncio, json, sys
from worker.app import app, counters, normalized, rule_counts

restored = app.topic(f"{app.conf.id}-restored", key_type=str, value_type=str, internal=True)
words = app.Table("words", default=int)
tombstones = []

@app.agent(normalized)
async def split(records):
    async for record in records:
        if record is None:
            tombstones.append(record)
        elif record["text"] == "stuck":
            await asyncio.Event().wait()
        elif record["text"] == "boom":
            raise ValueError("a bug of the user's")
        for edit in record["edits"] if record else ():
            await restored.send(key=edit["replacement"], value=edit["replacement"])

@app.agent(restored)
async def count(stream):
    async for word in stream:
        words[word] += 1

@app.page("/mine/")
async def mine(web, request):
    return web.json(rule_counts())

@app.timer(0.3)
async def show():
    state = {"words": dict(words), "rules": rule_counts(), "tombstones": len(tombstones)}
    records = sum(row["counts"]["records"] for row in counters.values())
    print(json.dumps({"event": "state", "records": records, **state}), file=sys.__stdout__, flush=True)
"""
STOCK_APP = """
import json, os, sys
import faust

group = os.environ["TWEETNORM_GROUP"]
guarantee = os.environ["TWEETNORM_GUARANTEE"].replace("-", "_")
broker = "kafka://" + os.environ["TWEETNORM_BROKER"]
app = faust.App(f"{group}-reader", broker=broker, processing_guarantee=guarantee)
{recipe}

@app.timer(0.3)
async def show():
    records = sum(row["counts"]["records"] for row in counters.values())
    print(json.dumps({"event": "state", "records": records}), file=sys.__stdout__, flush=True)
"""


@pytest.fixture
def port():
    return free_ports(1)[0]


@pytest.fixture
def start(real, tmp_path, port):
    recipe = MANUAL.read_text().split("```python\n")[-1].split("```")[0].replace("tweetnorm", real.group)
    (tmp_path / "users.py").write_text(USERS_CODE)
    (tmp_path / "stock.py").write_text(STOCK_APP.replace("{recipe}", recipe))

    def start_worker(module, *flags):
        flags = "-p", str(port), *flags
        real.workers.append(
            Worker([FAUST, "-A", module, "worker", *flags], env=real.environment, cwd=tmp_path)
        )
        return real.workers[-1]

    return start_worker


def reaches(process, **wanted):
    def is_there():
        assert process.poll() is None, process.log
        return (states := process.events("state")) and wanted.items() <= states[-1].items()

    try:
        wait_until(is_there, f"the state is {wanted}")
    except TimeoutError:
        pytest.fail(process.log[-3000:])


def restored_words(stream):
    return Counter(edit["replacement"] for record in stream.outputs() for edit in record["edits"])


def test_faust_is_the_release_whose_private_members_we_know():
    assert version("faust-streaming") == "0.15.3", (
        "read faust_transport.py against the new one, then change this"
    )
    sources = Path(worker.__file__).parent.rglob("*.py")
    inside = re.compile(r"^from faust\.transport", re.MULTILINE)
    assert [path.name for path in sources if inside.search(path.read_text())] == ["faust_transport.py"]


def test_ours_are_listed_with_no_broker_and_a_wrong_setting_is_one_line(embedded):
    embedded.environment["TWEETNORM_BROKER"] = "127.0.0.1:1"
    faust = [FAUST, "-A", "worker.app"]
    assert "normalize" in embedded.run("agents", "--local", command=faust).stdout
    assert "counters" in embedded.run("tables", command=faust).stdout
    assert "Cannot reach Kafka" in embedded.run("worker", command=faust, status=1).stderr
    embedded.environment["TWEETNORM_GUARANTEE"] = "twice"
    assert embedded.run("tables", command=faust, status=1).stderr.count("\n") == 1


def test_alone_it_is_the_same_worker_with_no_more_topics_or_files(real, start, tmp_path):
    real.send_posts(range(100))
    process = start("worker.app")
    real.catch_up(process)
    process.stop()
    real.assert_counters_match_distinct_outputs()
    topics = {name for name in real.admin.list_topics(timeout=30).topics if real.group in name}
    assert topics == {real.input, real.output, real.dead, real.changelog}
    assert {path.name for path in tmp_path.iterdir()} == {"users.py", "stock.py"}

    process = start("worker.app")
    process.wait_for("reading")
    real.delete(real.input)
    assert "was deleted" in process.failure()


def test_a_users_agents_and_table_count_committed_outputs_once_through_a_restart(real, start):
    real.environment["TWEETNORM_GUARANTEE"] = "exactly-once"
    first = start("users")
    first.wait_for("reading")
    aborting = real.producer({"transactional.id": real.group})
    aborting.init_transactions()
    for number in range(0, 100, 10):
        real.send_posts(range(number, number + 10))
        real.catch_up(first)
        aborting.begin_transaction()
        for partition in range(4):
            aborting.produce(real.output, b'{"text": "", "edits": [{"replacement": "no"}]}', None, partition)
        aborting.flush()
        aborting.abort_transaction()
    real.send([{"value": None, "key": b"gone"}])
    rules = edits_by_rule(real.outputs())
    reaches(first, words=restored_words(real), rules=rules, records=101, tombstones=1)
    first.stop()

    real.send_posts(range(100, 150))
    second = start("users")
    real.catch_up(second)
    reaches(
        second, words=restored_words(real), rules=edits_by_rule(real.outputs()), records=151, tombstones=0
    )
    second.stop()
    assert real.numbers() == list(range(150))
    assert len(real.partitions(f"{real.group}-faust-words-changelog")) == 4


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_a_users_bug_costs_no_post_and_other_workers_counts_are_seen(real, start, port, guarantee):
    real.environment["TWEETNORM_GUARANTEE"] = guarantee
    real.send([b'{"id": "1000", "text": "boom"}'])
    users, plain, stock = start("users"), real.worker(), start("stock", "--without-web")
    wait_until(lambda: "a bug of the user's" in users.log, "the agent has failed")
    wait_until(
        lambda: all(len(each.wait_for("reading")["offsets"]) == 2 for each in (users, plain)), "both read"
    )
    real.send_posts(range(100))
    real.catch_up(plain)
    reaches(users, rules=real.stats()["rules"], records=101)
    assert ask_json(f"http://127.0.0.1:{port}", "/mine/") == real.stats()["rules"]
    reaches(stock, records=101)
    assert real.numbers() == [*range(100), 1000]


def test_a_stuck_agent_is_not_committed_past_and_does_not_hold_up_our_stop(real, start):
    process = start("users")
    process.wait_for("reading")
    records = [b'{"text": "%b", "edits": []}' % text for text in (b"", b"", b"stuck", b"")]
    real.send([{"value": value, "partition": 0} for value in (*records, b"{bad")], topic=real.output)
    with Consumer(real.client | {"group.id": f"{real.group}-faust"}) as onlooker:

        def committed():
            return onlooker.committed([TopicPartition(real.output, 0)], 30)[0].offset

        wait_until(lambda: committed() >= 2, "Faust has committed")
        process.terminate()
        wait_until(
            lambda: not finish(real.admin.describe_consumer_groups([real.group]))[0].members, "we have left"
        )
        assert committed() == 2


@pytest.mark.parametrize("listener", ["MTLS", "LOGIN"])
def test_tls_and_the_login_reach_fausts_transport(real, start, kafka, listener):
    certificate = {
        "TLS_CERT": kafka.folder / "client.pem",
        "TLS_KEY": (kafka.folder / "client.key").read_text(),
    }
    login = {"SASL_USERNAME": "admin", "SASL_PASSWORD": PASSWORD}
    settings = {"BROKER": kafka.nodes[0][listener], "TLS_CA": kafka.folder / "ca.pem"}
    settings |= certificate if listener == "MTLS" else login
    real.environment |= {f"TWEETNORM_{name}": str(value) for name, value in settings.items()}
    real.environment["BROKER_URL"] = "amqp://127.0.0.1:1"  # another program's
    real.send([b"thx"])
    process = start("users", "-l", "debug")
    reaches(process, words={"thanks": 1})
    assert PASSWORD not in process.log


def test_the_example_counts_an_hours_words_through_a_restart(real, start):
    hour, group = int(time.time()) // 3600 * 3600, f"{real.group}-faust"

    def counted():
        with Consumer(real.client | {"group.id": group}) as onlooker:
            places = [TopicPartition(f"{group}-words", partition) for partition in range(4)]
            return sum(max(0, commit.offset) for commit in onlooker.committed(places, 30))

    for total in 6, 12:
        real.send([{"value": b"thx all", "timestamp": hour * 1000 + 1}] * 6)
        process = start("worker.samples.trends")
        process.wait_for("reading")
        wait_until(lambda total=total: counted() == total, "the words are counted")
        process.stop()
    trends = [orjson.loads(message.value()) for message in real.scan(f"{group}-trending")]
    assert trends == [{"word": "thanks", "hour": hour, "uses": 10}]
