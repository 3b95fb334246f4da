"""Certificates and broker settings for a listener of each secure kind."""

import subprocess

LISTENERS = {
    "TLS": "SSL",
    "MTLS": "SSL",
    "LOGIN": "SASL_SSL",
    "CLEARLOGIN": "SASL_PLAINTEXT",
    "TOKEN": "SASL_SSL",
}
PASSWORD = "correct-horse-battery"
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


def make_certificate(folder, name, signed=True, extension="basicConstraints=critical,CA:FALSE"):
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:prime256v1",
        "-nodes",
    ]
    command += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", "-days", "2"]
    if signed:
        command += ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", extension]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def secure_properties(folder):
    """The users `admin` and `client` may do anything, as may the plaintext listener. `guest` needs grants."""
    for authority in "ca", "stranger":
        make_certificate(folder, authority, signed=False)
    make_certificate(folder, "broker", extension="subjectAltName=IP:127.0.0.1")
    make_certificate(folder, "client")
    (folder / "keystore.pem").write_text(
        (folder / "broker.key").read_text() + (folder / "broker.pem").read_text()
    )
    modules = "org.apache.kafka.common.security"
    users = f'user_admin="{PASSWORD}" user_guest="{PASSWORD}"'
    logins = {
        f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": (
            f"{modules}.plain.PlainLoginModule required {users};"
            if mechanism == "PLAIN"
            else f"{modules}.scram.ScramLoginModule required;"
        )
        for listener in ("login", "clearlogin")
        for mechanism in MECHANISMS
    }
    return logins | {
        # It checks a token's subject, scope and times, and takes only those with no signature.
        "listener.name.token.sasl.enabled.mechanisms": "OAUTHBEARER",
        "listener.name.token.oauthbearer.sasl.jaas.config": (
            f'{modules}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="admin" '
            'unsecuredValidatorRequiredScope="kafka";'
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mtls.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:admin;User:CN=client",
    }
