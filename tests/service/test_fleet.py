"""Several workers on Apache Kafka, watched as an operator would watch them."""

import json
import os
import re
import signal
import socket
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import yaml

from tests.service.tools import (
    DEPLOY,
    ROOT,
    alert_rules,
    ask,
    ask_json,
    dashboard_queries,
    docker_stages,
    load_yaml,
    program,
    run,
)
from tests.stream.kafka import free_ports
from tests.stream.rig import PATIENCE, Worker, edits_by_rule, post, wait_until


@contextmanager
def running(*command, **options):
    process = Worker(list(map(str, command)), **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE)


def is_ready(address, path="/readyz"):
    with suppress(ConnectionError):
        return ask(address, path)[0] == 200


def two_ports_in_a_row():
    """honcho numbers its processes' ports from a multiple of 1000."""
    for first in range(21000, 32000, 1000):
        with suppress(OSError), ExitStack() as stack:
            for port in first, first + 1:
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
            return first, first + 1
    raise AssertionError("no free ports")


@contextmanager
def prometheus(targets, folder):
    """With the configuration that we ship, but for the addresses and the pace. Yields a way to query it."""
    configuration = load_yaml("prometheus/prometheus.yml")
    configuration["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    configuration["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in configuration["rule_files"]]
    (job,) = configuration["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": targets}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(configuration))
    address = f"127.0.0.1:{free_ports(1)[0]}"

    def query(expression, label=None):
        answer = ask_json(f"http://{address}", f"/api/v1/query?{urlencode({'query': expression})}")
        return {each["metric"].get(label): float(each["value"][1]) for each in answer["data"]["result"]}

    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with running(program("prometheus"), *flags, cwd=folder):
        wait_until(lambda: is_ready(f"http://{address}", "/-/ready"), "Prometheus is ready")
        yield query


def test_two_workers_of_the_procfile_add_up_in_prometheus(real, tmp_path):
    ports, scripts = two_ports_in_a_row(), Path(sys.executable).parent
    honcho = [scripts / "honcho", "-d", tmp_path, "-f", ROOT / "Procfile", "start", "-c", "worker=2"]
    environment = real.environment | {"PATH": f"{scripts}:{os.environ['PATH']}", "PORT": str(ports[0])}
    with (
        prometheus([f"127.0.0.1:{port}" for port in ports], tmp_path) as query,
        running(*honcho, env=environment) as fleet,
    ):
        wait_until(
            lambda: list(query("tweetnorm_partitions", "instance").values()) == [2, 2], "both hold two"
        )
        wait_until(lambda: query("sum(tweetnorm_ready)") == {None: 2}, "both are ready")
        real.send([*map(post, range(400)), b'{"text": 5}', b'{"delete": {"status": {"id": 1}}}'])
        wait_until(lambda: query("sum(tweetnorm_records_total)") == {None: 402}, "all is scraped")

        outputs = real.outputs()
        assert list(query("sum by (instance) (tweetnorm_posts_total)", "instance").values()) == [200, 200]
        assert query("sum by (rule) (tweetnorm_edits_total) > 0", "rule") == edits_by_rule(outputs)
        assert query("sum by (status) (tweetnorm_posts_total) > 0", "status") == real.stats()["posts"]
        assert query("sum by (reason) (tweetnorm_dead_letters_total) > 0", "reason") == {"wrong_type": 1}
        assert query("sum(tweetnorm_deletes_total)") == {None: 1}
        assert query("sum by (partition) (tweetnorm_lag)", "partition") == dict.fromkeys("0123", 0)
        assert query("count by (model) (tweetnorm_model_info)", "model") == {outputs[0]["model"]: 2}
        assert query('ALERTS{alertstate="firing"}') == {}
        assert_files_name_real_metrics(query)
        health_check = json.loads(dict(docker_stages()[-1])["HEALTHCHECK"].split(" CMD ")[1])
        run(sys.executable, *health_check[1:], env={"TWEETNORM_WEB_PORT": str(ports[1])})
    assert fleet.log.count('"event": "stopped"') == 2, fleet.log


def assert_files_name_real_metrics(query):
    def named(*texts):
        return set(re.findall(r"tweetnorm_[a-z_]+", " ".join(texts)))

    def families(names):
        return {re.sub("_(bucket|count|sum)$", "", name) for name in names if not name.endswith("_created")}

    served = set(query('{__name__=~"tweetnorm_.*"}', "__name__"))
    assert named(*dashboard_queries(), *(rule["expr"] for rule in alert_rules())) <= served
    assert families(named((ROOT / "docs/monitoring.md").read_text())) == families(served)
    for expression in dashboard_queries():
        label = re.match(r"\w+ by \((\w+)\)", expression)
        found = query(expression, label and label[1])
        assert found and not (label and None in found), expression


def test_a_parent_speaks_for_all_of_its_processes(real):
    worker = real.worker("--processes", "2", "--show-posts", "--stall-timeout", "3")
    address = worker.wait_for("started")["web"]

    def status():
        return ask_json(address, "/status.json")

    def holders():
        return [held["process"] for held in status()["partitions"]]

    wait_until(lambda: len(holders()) == 4 and len(set(holders())) == 2 and is_ready(address), "both work")
    real.send_posts(range(100))
    wait_until(lambda: [held["offset"] for held in status()["partitions"]] == [25] * 4, "all is read")
    assert len(status()["posts"]) == 5
    assert (worker.metric("posts_total"), worker.metric("partitions")) == (100, 4)
    rules = edits_by_rule(real.outputs())
    wait_until(lambda: ask_json(address, "/counters.json").get("rules") == rules, "the counters are whole")

    # Posts that no read-committed consumer may read yet are no sign of a stall.
    producer = real.producer({"transactional.id": real.group, "transaction.timeout.ms": 300_000})
    producer.init_transactions(PATIENCE)
    producer.begin_transaction()
    producer.produce(real.input, post(0), partition=0)
    producer.flush(PATIENCE)
    looks = len(status()["history"])
    wait_until(lambda: len(status()["history"]) >= min(60, looks + 3), "it has looked again")
    assert worker.metric("stalled_seconds") == 0
    producer.abort_transaction(PATIENCE)

    frozen = holders()[1]
    os.kill(frozen, signal.SIGSTOP)
    try:
        real.send_posts(range(100, 104))
        wait_until(lambda: f"process {frozen} has lag" in ask(address, "/healthz")[1], "it is unhealthy")
    finally:
        os.kill(frozen, signal.SIGCONT)
    wait_until(lambda: is_ready(address) and is_ready(address, "/healthz"), "it is well again")
    worker.stop()


def test_a_worker_without_kafka_is_alive_but_not_ready(real, kafka):
    worker = real.worker("--stall-timeout", "3")
    address = worker.wait_for("started")["web"]
    wait_until(lambda: is_ready(address), "it is ready")
    kafka.processes[0].send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: ask(address, "/readyz") == (503, "Kafka does not answer\n"), "it is not ready")
        assert ask(address, "/healthz")[0] == 200
    finally:
        kafka.processes[0].send_signal(signal.SIGCONT)
    with suppress(TimeoutError):
        wait_until(lambda: worker.poll() is not None or is_ready(address), "it is ready again")
    assert worker.poll() is None, worker.log
    assert ask(address, "/readyz") == (200, "ok\n"), worker.log
