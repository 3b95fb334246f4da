"""Users' own properties for the Kafka client, as kcat takes them. No message repeats a value."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from worker.stream.errors import StreamError

# Those that say what a setting of ours says become that setting, so that they are checked and reach Faust.
SETTINGS = {
    "bootstrap.servers": "broker",
    "metadata.broker.list": "broker",
    "ssl.ca.location": "tls_ca",
    "ssl.ca.pem": "tls_ca",
    "ssl.certificate.location": "tls_cert",
    "ssl.certificate.pem": "tls_cert",
    "ssl.key.location": "tls_key",
    "ssl.key.pem": "tls_key",
    "ssl.key.password": "tls_key_password",
    "sasl.mechanism": "sasl_mechanism",
    "sasl.mechanisms": "sasl_mechanism",
    "sasl.username": "sasl_username",
    "sasl.password": "sasl_password",
    "sasl.oauthbearer.token.endpoint.url": "oauth_token_url",
    "sasl.oauthbearer.client.id": "oauth_client_id",
    "sasl.oauthbearer.client.secret": "oauth_client_secret",
    "sasl.oauthbearer.scope": "oauth_scope",
}
SWITCHES = {
    "security.protocol": (
        "tls",
        {"ssl": True, "sasl_ssl": True, "plaintext": False, "sasl_plaintext": False},
    ),
    "ssl.endpoint.identification.algorithm": ("tls_check_host", {"https": True, "none": False, "": False}),
}
# By the reason, those that only we may set. After = are the values that agree with ours, and so may stand.
OURS = {
    "--group names it": "group.id",
    "every rebalance must begin with a commit of everything": (
        "group.protocol=classic partition.assignment.strategy=roundrobin group.instance.id"
    ),
    "offsets are committed only after their outputs": (
        "enable.auto.commit=false auto.commit.enable=false enable.auto.offset.store=false offset.store.method"
    ),
    "the worker has to notice records that are gone": "auto.offset.reset=error enable.partition.eof=true",
    "aborted or damaged records must not be read": "isolation.level=read_committed check.crcs=true",
    "a write must be retried, in order, until every replica has it": (
        "acks=all,-1 request.required.acks=all,-1 enable.idempotence=true enable.gapless.guarantee retries "
        "message.send.max.retries message.timeout.ms delivery.timeout.ms delivery.report.only.error "
        "queuing.strategy=fifo queue.buffering.max.messages queue.buffering.max.kbytes"
    ),
    "--guarantee and --session-timeout decide it": "transactional.id transaction.timeout.ms",
    "a key must keep its partition": "partitioner=murmur2",
    "the topics and --max-message-bytes decide it": "message.max.bytes batch.size",
    "a topic that the broker makes would lose counters": "allow.auto.create.topics=false",
    "the broker's certificate is always verified": "enable.ssl.certificate.verification=true",
}
FIXED = {
    name: (reason, allowed.split(",") if allowed else [])
    for reason, entries in OURS.items()
    for name, _, allowed in (entry.partition("=") for entry in entries.split())
}


def read_properties(file: Path | None, given: Iterable[str]) -> dict[str, str]:
    """Those that are `given` win over the file's."""
    lines = [("-X", line) for line in given]
    if file:
        try:
            text = file.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise StreamError(f"{file} is not UTF-8. Save it as that.") from None
        lines[:0] = [(f"{file}:{number}", line) for number, line in enumerate(text.splitlines(), 1)]
    properties = {}
    for place, line in lines:
        name, equals, value = map(str.strip, line.partition("="))
        if not line.strip() or name.startswith(("#", "!")):
            continue
        if not equals or not re.fullmatch(r"[\w.]+", name):
            raise StreamError(f"{place} takes name=value, as in client.rack=east.")
        properties[name.removeprefix("topic.") if name.removeprefix("topic.") in FIXED else name] = value
    return properties


def as_settings(properties: dict[str, str]) -> dict[str, Any]:
    """For `Connection`. What is no setting of ours goes under `properties`."""
    settings: dict[str, Any] = {"properties": {}}
    for name, value in properties.items():
        if name in FIXED:
            reason, allowed = FIXED[name]
            if value.lower() not in allowed:
                raise StreamError(f"The client property {name} cannot be changed, as {reason}. Leave it out.")
        elif name in SWITCHES:
            setting, choices = SWITCHES[name]
            if value.lower() not in choices:
                raise StreamError(f"The client property {name} takes {', '.join(filter(None, choices))}.")
            settings[setting] = choices[value.lower()]
        elif name in SETTINGS:
            is_file, is_pem = name.endswith(".location"), name.endswith(".pem")
            settings[SETTINGS[name]] = (
                Path(value) if is_file else value.replace("\\n", "\n") if is_pem else value
            )
        else:
            settings["properties"][name] = value
    if "security.protocol" in properties:
        settings["wants_login"] = properties["security.protocol"].lower().startswith("sasl_")
    return settings
