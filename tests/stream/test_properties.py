"""Users' own client properties, and OAuth."""

import json
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest

from tests.service.tools import ask
from tests.stream.kafka.security import PASSWORD
from tests.stream.rig import wait_until
from tests.stream.test_faust_app import FAUST
from worker.stream.errors import StreamError
from worker.stream.properties import as_settings, read_properties


class Tokens(BaseHTTPRequestHandler):
    """Gives the client `admin` a token of ten seconds."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        is_known = (
            self.headers["Authorization"] == "Basic " + b64encode(f"admin:{PASSWORD}".encode()).decode()
        )
        claims = {"sub": "admin", "scope": form.get("scope", []), "exp": int(time.time()) + 10}
        parts = (
            urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
            for part in ({"alg": "none"}, claims)
        )
        body = json.dumps(
            {"access_token": ".".join([*parts, ""])} if is_known else {"error": "invalid_client"}
        )
        self.server.asked += 1
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def tokens(real, kafka):
    with ThreadingHTTPServer(("127.0.0.1", 0), Tokens) as server:
        server.asked = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        real.environment |= {
            "TWEETNORM_BROKER": kafka.nodes[0]["TOKEN"],
            "TWEETNORM_TLS_CA": str(kafka.folder / "ca.pem"),
            "TWEETNORM_OAUTH_TOKEN_URL": f"http://127.0.0.1:{server.server_port}/token",
            "TWEETNORM_OAUTH_CLIENT_ID": "admin",
            "TWEETNORM_OAUTH_CLIENT_SECRET": PASSWORD,
            "TWEETNORM_OAUTH_SCOPE": "kafka",
        }
        yield server
        server.shutdown()


def test_a_worker_logs_in_with_tokens_and_renews_them(real, tokens):
    worker = real.worker("--log-level", "debug", "--guarantee", "exactly-once")
    worker.wait_for("reading")
    asked = tokens.asked
    wait_until(lambda: tokens.asked > asked + 4, "the first tokens have expired")
    real.send_posts(range(20))
    real.catch_up(worker)
    worker.stop()
    real.assert_counters_match_distinct_outputs()
    assert PASSWORD not in worker.log


def test_each_fault_of_oauth_is_one_line_with_its_cause(real, tokens):
    cases = [
        (["--oauth-client-secret", "hunter2"], "invalid_client"),
        (["--oauth-scope", "other"], "refused the login"),
        (["--oauth-token-url", "http://login.example/token"], "must be https://"),
        (["--oauth-client-id", ""], "OAuth needs"),
    ]
    for worker, cause in [(real.worker(*flags), cause) for flags, cause in cases]:
        assert cause in (message := worker.failure())
        assert message.count("\n") == 1
        assert "hunter2" not in message
    refusal = real.run("-A", "worker.samples.trends", "worker", command=[FAUST], status=1).stderr
    assert "cannot be given a login by OAUTHBEARER" in refusal


def test_a_providers_file_is_enough_and_its_secrets_stay_in_it(real, kafka, tmp_path):
    lines = [
        "# Required connection configs",
        f"bootstrap.servers={kafka.nodes[0]['LOGIN']}",
        "security.protocol = SASL_SSL",
        f"ssl.ca.location={kafka.folder / 'ca.pem'}",
        "sasl.mechanisms=PLAIN",
        "sasl.username=nobody",
        f"sasl.password={PASSWORD}",
        "",
        "session.timeout.ms=45000",
        "acks=all",
        "client.id=from the file",
    ]
    (tmp_path / "client.properties").write_text("\r\n".join(lines), "utf-8-sig")
    del real.environment["TWEETNORM_BROKER"]
    real.send_posts(range(20))
    flags = (
        "--kafka-config",
        tmp_path / "client.properties",
        "-X",
        "sasl.username=admin",
        "-X",
        "debug=conf,security",
    )
    worker = real.worker(*flags, "--processes", "2", "--log-level", "debug")
    real.catch_up(worker)
    members = real.admin.describe_consumer_groups([real.group])[real.group].result().members
    assert {member.client_id for member in members} == {"from the file"}
    assert PASSWORD not in ask(worker.wait_for("started")["web"], "/status.json")[1]
    worker.stop()
    assert real.numbers() == list(range(20))
    assert PASSWORD not in worker.log


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("enable.auto.commit=true", "only after their outputs"),
        ("topic.request.required.acks=1", "every replica"),
        ("enable.ssl.certificate.verification=false", "always verified"),
        ("security.protocol=hunter2", "takes ssl, sasl_ssl"),
        ("sasl.password hunter2", "takes name=value"),
        ("sasl.password:hunter2=", "takes name=value"),
    ],
)
def test_a_property_is_refused_with_its_reason_and_not_its_value(line, cause):
    with pytest.raises(StreamError, match=cause) as refusal:
        as_settings(read_properties(None, [line]))
    assert "hunter2" not in str(refusal.value)


def test_a_protocol_with_no_login_sends_none(embedded):
    flags = "-X", "security.protocol=PLAINTEXT", "-X", "sasl.username=me", "-X", "sasl.password=hunter2"
    assert "does not fit" in embedded.run("stats", *flags, status=1).stderr


@pytest.mark.parametrize(
    "line", ["no.such=hunter2", "sasl.jaas.config=Module password='hunter2';", "on_commit=x"]
)
def test_a_property_that_the_client_lacks_is_one_line(embedded, line):
    message = embedded.run("stats", "-X", line, status=1).stderr
    assert message.count("\n") == 1
    assert "hunter2" not in message
