"""Turns Avro values into JSON, with the schemas of a Schema Registry. It needs the `avro` extra."""

from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from http import HTTPStatus
from typing import Any

import orjson
from confluent_kafka.schema_registry import (
    RegisteredSchema,
    Schema,
    SchemaRegistryClient,
    SchemaRegistryError,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer
from fastavro.read import LOGICAL_READERS

from schemas import Reason, Unreadable
from schemas.decoding import JSON_START, REGISTRY_HEADER_BYTES
from worker.stream.errors import StreamError, Unavailable
from worker.stream.settings import Registry

NOT_FOUND = (40401, 40402, 40403)  # a subject, a version and a schema
MAX_DECIMAL_BYTES = 64
PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
TIMEOUT = 2  # the stream waits meanwhile


class Client(SchemaRegistryClient):
    """Tells the registry's faults from a record's, which the deserializer would mix."""

    def get_schema(self, schema_id: int, *arguments: Any, **options: Any) -> Schema:
        if not 0 <= schema_id < 2**31:  # which a registry would answer as it does a wrong address
            raise ValueError
        with _asking():
            return super().get_schema(schema_id, *arguments, **options)

    def get_schema_by_guid(self, *arguments: Any, **options: Any) -> Schema:
        with _asking():
            return super().get_schema_by_guid(*arguments, **options)

    def get_version(self, *arguments: Any, **options: Any) -> RegisteredSchema:
        """For a schema that refers to others."""
        with _asking():
            return super().get_version(*arguments, **options)


class AvroReader:
    def __init__(self, registry: Registry) -> None:
        try:
            client = Client(registry.client_settings() | {"timeout": TIMEOUT, "max.retries": 0})
        except (OSError, ValueError) as error:
            raise StreamError(f"Cannot use the settings of the schema registry: {error}") from None
        self._deserialize = AvroDeserializer(client)

    def as_json(self, value: bytes, schema_id: bytes | None) -> bytes:
        """`schema_id` is that of a header. A value that is not Avro comes back as it is."""
        body = value if schema_id else value[REGISTRY_HEADER_BYTES:]
        if not (schema_id or value[:1] == b"\0") or JSON_START.match(body.removeprefix(BOM_UTF8)):
            return value
        try:
            # A header holds what a prefix would. Given as one, a short value is not mistaken for a cut one.
            read = self._deserialize((schema_id or b"") + value)
            return orjson.dumps({"text": read} if isinstance(read, str) else read, _as_text)
        except StreamError, Unavailable, Unreadable:
            raise
        except Exception as error:  # its message may quote the post
            detail = f"not Avro, or not of the schema that it names ({type(error).__name__})"
            raise Unreadable(Reason.UNSUPPORTED_FORMAT, detail) from None


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except SchemaRegistryError as error:
        raise _meaning(error) from None
    except Exception as error:
        raise Unavailable(f"the schema registry does not answer ({type(error).__name__})") from None


def _meaning(error: SchemaRegistryError) -> Exception:
    status = error.http_status_code
    if error.error_code in NOT_FOUND:
        return Unreadable(Reason.UNSUPPORTED_FORMAT, "the schema registry lacks its schema")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in PASSING_STATUSES:
        return Unavailable(f"the schema registry answers with status {status}")
    return StreamError(
        f"The schema registry answers with status {status}. Check --schema-registry, and its login."
    )


def _or_as_written(convert: Callable[..., Any]) -> Callable[..., Any]:
    """A time past the year 9999 is no reason to lose a post, and a huge decimal would take seconds."""

    def converted(written: Any, *schemas: Any) -> Any:
        if isinstance(written, bytes) and len(written) > MAX_DECIMAL_BYTES:
            return written
        try:
            return convert(written, *schemas)
        except ArithmeticError, ValueError:
            return written

    return converted


LOGICAL_READERS.update({name: _or_as_written(convert) for name, convert in LOGICAL_READERS.items()})


def _as_text(value: object) -> str:
    """For the types that JSON lacks."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError
