"""`make registry`: Avro with Apicurio Registry itself. `make test` leaves out that download of 100 MB."""

import json
import signal
import subprocess
import tarfile
from contextlib import suppress

import pytest
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient

from tests.service.tools import ask
from tests.stream.kafka import free_ports
from tests.stream.rig import wait_until
from tests.stream.test_avro import POST, avro

ARTIFACT = "io.apicurio:apicurio-registry-app:2.3.1.Final:tar.gz:all"


@pytest.fixture
def apicurio(java, tmp_path):
    fetch = ["dependency:copy", f"-Dartifact={ARTIFACT}", f"-DoutputDirectory={tmp_path}"]
    subprocess.run(["mvn", "--quiet", "--batch-mode", *fetch], check=True, cwd=tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path)
    (port,), jar = free_ports(1), next(tmp_path.glob("*runner.jar"))
    command = ["java", "-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={port}", "-jar", jar]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        try:
            yield process, f"http://127.0.0.1:{port}/apis/ccompat/v6"
        finally:
            process.kill()


def test_avro_is_read_and_a_registry_that_hangs_is_waited_for(real, apicurio):
    process, url = apicurio

    def registered():
        with suppress(Exception):  # it is still starting
            return SchemaRegistryClient({"url": url}).register_schema("posts-value", Schema(json.dumps(POST)))

    schema_id = wait_until(registered, "the registry has the schema")
    in_header = {"value": avro(1)[5:], "headers": [("__value_schema_id", avro(1, schema_id)[:5])]}
    real.send([avro(0, schema_id), in_header, avro(2, schema_id + 99)])

    process.send_signal(signal.SIGSTOP)
    worker = real.worker("--schema-registry", url)
    address = worker.wait_for("started")["web"]
    wait_until(lambda: "not answer" in ask(address, "/readyz")[1], "the worker waits")
    assert real.letters() == []

    process.send_signal(signal.SIGCONT)
    real.catch_up(worker)
    assert sorted((each["id"], each["normalized"]) for each in real.outputs()) == [
        ("0", "thanks people"),
        ("1", "thanks people"),
    ]
    assert [letter["detail"] for letter in real.letters()] == ["the schema registry lacks its schema"]
