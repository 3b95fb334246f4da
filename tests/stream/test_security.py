"""TLS, SASL and rights, against a broker that enforces them."""

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.stream.kafka.security import PASSWORD
from tests.stream.rig import Stream, finish

TRUST = ["--tls-ca", "ca.pem"]
LOGIN = ["--sasl-username", "admin", "--sasl-password", PASSWORD]


@pytest.fixture(scope="module", autouse=True)
def scram_users(kafka):
    with Stream(kafka.address) as stream:
        for mechanism in ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512:
            user = UserScramCredentialUpsertion(
                "admin", ScramCredentialInfo(mechanism, 4096), PASSWORD.encode()
            )
            finish(stream.admin.alter_user_scram_credentials([user]))


def grant(stream, kind, name, *operations):
    prefixed, allow = ResourcePatternType.PREFIXED, AclPermissionType.ALLOW
    rights = [AclBinding(kind, name, prefixed, "User:guest", "*", each, allow) for each in operations]
    finish(stream.admin.create_acls(rights))


@pytest.mark.parametrize(
    ("listener", "flags"),
    [
        ("TLS", TRUST),
        ("MTLS", [*TRUST, "--tls-cert", "client.pem", "--tls-key", "client.key"]),
        ("LOGIN", [*TRUST, *LOGIN]),
        ("LOGIN", [*TRUST, *LOGIN, "--sasl-mechanism", "scram-sha-512"]),
        ("CLEARLOGIN", [*LOGIN, "--no-tls", "--sasl-mechanism", "SCRAM-SHA-256"]),
    ],
    ids=["tls", "mutual-tls", "plain", "scram-512", "scram-256-without-tls"],
)
def test_posts_flow_and_no_secret_is_logged(bare, kafka, listener, flags):
    flags = ["--broker", kafka.nodes[0][listener], *flags]
    bare.run("feed", "-", *flags, input="thx confidential\n", cwd=kafka.folder)
    worker = bare.work(*flags, "--log-level", "debug", cwd=kafka.folder)
    assert [record["normalized"] for record in bare.outputs()] == ["thanks confidential"]
    assert PASSWORD not in worker.log
    assert "confidential" not in worker.log


def test_a_platforms_address_and_pem_text_are_taken(bare, kafka):
    address = kafka.nodes[0]["MTLS"].replace("127.0.0.1", "localhost")  # which its certificate does not name
    ca, certificate, key = (
        (kafka.folder / name).read_text() for name in ("ca.pem", "client.pem", "client.key")
    )
    bare.environment |= {
        "TWEETNORM_BROKER": f"kafka+ssl://{address},kafka+ssl://{address}",
        "TWEETNORM_TLS_CA": ca,
        "TWEETNORM_TLS_CERT": certificate.replace("\n", "\\n"),
        "TWEETNORM_TLS_KEY": key,
        "TWEETNORM_TLS_CHECK_HOST": "false",
    }
    bare.run("feed", "-", input="thx\n")
    worker = bare.work("--processes", "2", "--log-level", "debug")
    assert [record["normalized"] for record in bare.outputs()] == ["thanks"]

    body = key.splitlines()[1]
    bare.environment["TWEETNORM_TLS_KEY"] = key.split("\n", 1)[1]
    refusal = bare.run("stats", status=2).stderr
    assert "is neither" in refusal
    assert body not in refusal + worker.log


def test_each_wrong_credential_is_one_line_with_its_cause(real, kafka):
    at, wrong = kafka.nodes[0], ["--sasl-username", "admin", "--sasl-password", "hunter2"]
    cases = [
        (at["LOGIN"], [*TRUST, *wrong], "refused the login"),
        (at["LOGIN"], [*TRUST, *wrong, "--sasl-mechanism", "SCRAM-SHA-256"], "refused the login"),
        (at["TLS"], ["--tls-ca", "stranger.pem"], "certificate verify failed"),
        (at["TLS"], ["--tls"], "certificate verify failed"),
        (at["TLS"].replace("127.0.0.1", "localhost"), TRUST, "certificate verify failed"),
        (at["TLS"], ["--tls-ca", "stranger.pem", "--no-tls-check-host"], "certificate verify failed"),
        (at["TLS"], ["--tls", "--no-tls-check-host"], "needs --tls-ca"),
        (f"kafka+ssl://{at['TLS']}", ["--no-tls"], "contradicts"),
        (at["TLS"], [], "--tls"),
        (at["MTLS"], TRUST, "--tls-cert"),
        (at["CLEARLOGIN"], LOGIN, "--no-tls"),  # a password does not travel in the clear unasked
        (at["CLEARLOGIN"], [], "SASL"),
    ]
    workers = [real.worker("--broker", broker, *flags, cwd=kafka.folder) for broker, flags, _ in cases]
    for worker, (*_, cause) in zip(workers, cases, strict=True):
        message = worker.failure()
        assert message.count("\n") == 1
        assert cause in message
        assert "hunter2" not in message


def test_the_least_rights_are_enough_and_each_missing_one_is_named(real, kafka):
    guest = ["--broker", kafka.nodes[0]["CLEARLOGIN"], "--no-tls", *LOGIN, "--sasl-username", "guest"]
    real.send_posts(range(20))
    assert f"refused to describe the topic {real.input}" in real.worker(*guest).failure()

    grant(real, ResourceType.TOPIC, real.group, AclOperation.READ)
    assert f"--create --topic {real.changelog} --partitions 4 --config" in real.worker(*guest).failure()

    for topic in real.output, real.dead, real.changelog:
        real.create(topic)
    assert f"the group {real.group}" in real.worker(*guest).failure()

    grant(real, ResourceType.GROUP, real.group, AclOperation.READ)
    assert "authorization failed" in real.worker(*guest).failure()
    assert sum(real.commits().values()) == 0

    for topic in real.output, real.dead, real.changelog:
        grant(real, ResourceType.TOPIC, topic, AclOperation.WRITE)
    assert "Transactional Id authorization" in real.worker(*guest, "--guarantee", "exactly-once").failure()

    grant(real, ResourceType.TRANSACTIONAL_ID, f"{real.group}-", AclOperation.WRITE)
    real.work(*guest, "--guarantee", "exactly-once")
    real.send_posts(range(20, 40))
    real.work(*guest)
    assert real.numbers() == list(range(40))
