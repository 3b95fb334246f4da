"""Avro values, with a stand-in for the registry that follows Confluent's REST docs."""

import io
import json
import threading
import uuid
from base64 import b64decode, b64encode
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fastavro
import pytest

from tests.service.tools import ask
from tests.stream.rig import post, wait_until

FIELDS = {
    "id": "long",
    "text": ["null", "string"],
    "at": {"type": "long", "logicalType": "timestamp-millis"},
    "blob": "bytes",
}
POST = {"type": "record", "name": "Post", "fields": [{"name": n, "type": t} for n, t in FIELDS.items()]}
GUID = uuid.UUID(int=7)
SCHEMAS = {
    "/schemas/ids/1": {"schema": json.dumps(POST)},
    "/schemas/ids/2": {"schema": 'syntax = "proto3"; message P {}', "schemaType": "PROTOBUF"},
    f"/schemas/guids/{GUID}": {"schema": '"string"', "guid": str(GUID)},
}
LOGIN = "reader:hunter2"


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = 404, {"error_code": 40403, "message": "Schema not found"}
        if self.server.trouble == "hangs up":
            return
        if self.server.trouble:
            status, body = self.server.trouble, "<h1>A proxy's page</h1>"
        elif self.headers["Authorization"] != "Basic " + b64encode(LOGIN.encode()).decode():
            status, body = 401, {"error_code": 401, "message": "Unauthorized"}
        elif (path := self.path.split("?")[0]) in SCHEMAS:
            status, body = 200, SCHEMAS[path]
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def registry(real):
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.trouble = None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        real.environment["TWEETNORM_SCHEMA_REGISTRY"] = f"http://127.0.0.1:{server.server_port}"
        real.environment["TWEETNORM_SCHEMA_REGISTRY_LOGIN"] = LOGIN
        yield server
        server.shutdown()


def avro(number, schema_id=1, text="thx ppl", at=datetime(2026, 1, 2, tzinfo=UTC)):
    fields = {"id": number, "text": text, "at": at, "blob": b"\xff"}
    fastavro.schemaless_writer(body := io.BytesIO(), POST, fields)
    return b"\0" + schema_id.to_bytes(4) + body.getvalue()


def test_avro_is_read_by_its_prefix_or_header_among_other_records(real, registry):
    by_id = {"value": avro(1)[5:], "headers": [("__value_schema_id", avro(1)[:5])]}
    by_guid = {"value": b"\x06thx", "headers": [("__value_schema_id", b"\1" + GUID.bytes)]}
    bad = [
        avro(9, schema_id=3),
        avro(9, schema_id=2),
        avro(9)[:-4],
        avro(9, text=None),
        b"\0",
        "été".encode("utf-16-be"),
    ]
    records = [avro(0), by_id, by_guid, post(2), avro(3)[:5] + post(3), None, *bad]
    real.send((each if isinstance(each, dict) else {"value": each}) | {"partition": 0} for each in records)
    worker = real.work("--log-level", "debug")

    outputs = real.outputs()
    assert [record["id"] for record in outputs] == ["0", "1", None, "2", "3"]
    assert [record["normalized"] for record in outputs[:3]] == ["thanks people", "thanks people", "thanks"]
    assert outputs[0]["extra"] == {"at": "2026-01-02T00:00:00+00:00", "blob": "/w=="}
    assert not any(message.headers() for message in real.scan(real.output))
    assert [b64decode(letter["raw"]) for letter in real.letters()] == bad
    assert "hunter2" not in worker.log


def test_a_registry_that_is_down_is_waited_for_and_a_refusal_stops_the_worker(real, registry):
    real.send({"value": value, "partition": 0} for value in (post(0), avro(1, at=2**63 - 1), post(2)))
    assert "status 401" in real.worker("--schema-registry-login", "reader:wrong").failure()

    registry.trouble = 503
    worker = real.worker("--stall-timeout", "3")
    address = worker.wait_for("started")["web"]
    for registry.trouble, sign in (
        (200, "JSONDecodeError"),
        (503, "503"),
        ("hangs up", "not answer"),
        (429, "429"),
    ):
        wait_until(lambda sign=sign: sign in ask(address, "/readyz")[1], "it says why it waits")
    assert ask(address, "/healthz")[0] == 200
    assert real.commits()[0] == 1

    registry.trouble = None
    real.catch_up(worker)
    assert (real.numbers(), real.letters()) == ([0, 1, 2], [])
    assert len(worker.events("reading")) == 1
