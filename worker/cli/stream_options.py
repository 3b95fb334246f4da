"""The flags that say which Kafka and which topics, the same for every stream command."""

import dataclasses
import functools
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from worker.cli.model_options import READABLE_FILE, Line, setting
from worker.logs import configure_logs
from worker.stream.errors import StreamError
from worker.stream.properties import as_settings, read_properties
from worker.stream.settings import DEFAULT_NAMES, OAUTH, PASSWORD_MECHANISMS, Connection, Creation, Names, Pem
from worker.terminal import printable

Command = Callable[..., Any]


def gathered(
    name: str, kind: type[Any], *flags: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    """Add one flag for each field of the dataclass `kind`, and pass the command one value, as `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_value(**given: Any) -> Any:
            fields = {field.name: given.pop(field.name) for field in dataclasses.fields(kind)}
            return command(**given, **{name: kind(**fields)})

        decorated: Command = with_value
        for flag in reversed(flags):
            decorated = flag(decorated)
        return decorated

    return decorate


def stream_command(command: Command) -> Command:
    """Set up logs, and report a `StreamError` in one line."""

    @functools.wraps(command)
    def with_errors(**given: Any) -> Any:
        configure_logs(form="console")
        try:
            return command(**given)
        except StreamError as error:
            raise click.ClickException(printable(str(error))) from None

    return with_errors


def kafka_name(context: click.Context, parameter: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,220}", name) or name in (".", ".."):
        raise StreamSettingError(
            f"{parameter.opts[0]} takes letters, digits, '.', '_' and '-', not {name!r}."
        )
    return name


class StreamSettingError(click.ClickException):
    exit_code = 2


def name_flag(flag: str, default: str | None, description: str) -> Callable[[Command], Command]:
    def checked(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
        return None if name is None else kafka_name(context, parameter, name)

    return setting(flag, default=default, callback=checked, metavar="NAME", help=description)


def one_topic(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> str:
    if len(set(names)) > 1:
        raise StreamSettingError(
            "--input-topic takes one topic, as a group's counters are for one. "
            "Run a worker for each, with a --group of its own."
        )
    return kafka_name(context, parameter, names[0] if names else "")


def pem_flag(flag: str, description: str) -> Callable[[Command], Command]:
    return setting(flag, callback=pem, metavar="FILE|PEM", help=description)


def pem(context: click.Context, parameter: click.Parameter, value: str | None) -> Pem | None:
    if value is None:
        return None
    if "-----BEGIN " in value:
        return value.replace("\\n", "\n")  # as a file of variables has to write it
    if not os.access(value, os.R_OK) or Path(value).is_dir():
        # What is not a path may be a key that has lost its first line.
        shown = "its value" if len(value) > 60 and "." not in value else repr(value)
        raise StreamSettingError(
            f"{parameter.opts[0]} takes a readable file or PEM text, and {shown} is neither."
        )
    return Path(value)


def client_properties(command: Command) -> Command:
    """A flag or variable of ours wins over a property that says the same."""

    @setting(
        "--kafka-config", type=READABLE_FILE, help="Properties for the Kafka client, as name=value lines."
    )
    @click.option(
        "--kafka-property",
        "-X",
        envvar="TWEETNORM_KAFKA_PROPERTY",
        show_envvar=True,
        multiple=True,
        type=Line(),
        metavar="NAME=VALUE",
        help="One more.",
    )
    @functools.wraps(command)
    def with_properties(kafka_config: Path | None, kafka_property: tuple[str, ...], **given: Any) -> Any:
        source = click.get_current_context().get_parameter_source
        found = as_settings(read_properties(kafka_config, kafka_property)).items()
        unset = {name: value for name, value in found if source(name) in (None, ParameterSource.DEFAULT)}
        return command(**{"wants_login": None} | given | unset)

    return with_properties


connection_options = gathered(
    "connection",
    Connection,
    setting("--broker", default="localhost:9092", metavar="HOST:PORT,...", help="Where Kafka is."),
    setting(
        "--tls/--no-tls", default=None, help="Encrypt, and verify the broker. On with any TLS or SASL flag."
    ),
    pem_flag("--tls-ca", "The authority to trust, in place of the system's."),
    pem_flag("--tls-cert", "Our certificate, for mutual TLS."),
    pem_flag("--tls-key", "Its private key. Give its text only as the variable."),
    setting("--tls-key-password", help="If that key is encrypted. Best given as the variable."),
    setting(
        "--tls-check-host/--no-tls-check-host",
        default=True,
        help="Off, any certificate from --tls-ca will do, whatever host it names.",
    ),
    setting(
        "--sasl-mechanism",
        type=click.Choice([*PASSWORD_MECHANISMS, OAUTH], case_sensitive=False),
        help="PLAIN unless given.",
    ),
    setting("--sasl-username", help="Log in with SASL."),
    setting("--sasl-password", help="Best given as the variable."),
    setting(
        "--oauth-token-url", metavar="URL", help="Log in with OAuth's client credentials, from this server."
    ),
    setting("--oauth-client-id", help="Our name at that server."),
    setting("--oauth-client-secret", help="Best given as the variable."),
    setting("--oauth-scope", help="If that server wants one."),
    client_properties,
)

name_options = gathered(
    "names",
    Names,
    name_flag(
        "--group", DEFAULT_NAMES.group, "The workers' consumer group, which also names their counters."
    ),
    setting(
        "--input-topic",
        default=[DEFAULT_NAMES.input_topic],
        multiple=True,  # or all but the last would be dropped in silence
        callback=one_topic,
        metavar="NAME",
        help="Raw posts.",
    ),
    name_flag("--output-topic", DEFAULT_NAMES.output_topic, "Normalized records."),
    name_flag("--dead-topic", DEFAULT_NAMES.dead_topic, "Records that could not be used."),
    name_flag("--deletes-topic", None, "Where a worker publishes which posts were deleted."),
)

creation_options = gathered(
    "creation",
    Creation,
    setting("--create-topics/--no-create-topics", default=True, help="Make the topics that are missing."),
    setting("--partitions", default=12, type=click.IntRange(1), help="For an input topic that we make."),
)


def flags_given(names: Collection[str]) -> list[str]:
    """Those of the named options that were on the command line, spelled out again for a child process."""
    context, arguments = click.get_current_context(), []
    for option in context.command.params:
        name = option.name or ""
        if name in names and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            value = context.params[name]
            if isinstance(value, bool):
                arguments.append(option.opts[0] if value else option.secondary_opts[0])
            else:
                arguments += [
                    f"{option.opts[0]}={each}" for each in (value if isinstance(value, tuple) else [value])
                ]
    return arguments


class Complaints:
    """Problems with single records: each is printed, the work goes on, and the command fails at its end."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, problem: str) -> None:
        self.count += 1
        click.echo(printable(problem), err=True)

    def settle(self, what_happened: str) -> None:
        if self.count:
            raise click.ClickException(f"{self.count:,} of the records {what_happened}; see above.")
