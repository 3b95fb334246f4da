"""From a record's bytes to plain text or parsed JSON."""

import codecs
import json
import re
from typing import Any

import orjson

from schemas.errors import Reason, Unreadable
from schemas.limits import MAX_RECORD_BYTES
from schemas.mastodon import STREAM_DATA, STREAM_NOISE

# Only an object, or an array of them, is JSON. `[breaking] u ok`, `{hugs}` and `42` are posts.
JSON_START = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+(?:"|\}\s*+\]?\s*+$)')
REGISTRY_HEADER_BYTES = 5  # a zero byte and the schema's id

# A value that starts with any other byte is plain text, which saves most posts the pattern above.
MAYBE_NOT_TEXT = frozenset(b"{[ \t\r\n\x0b\x0c\x00:de" + codecs.BOM_UTF8[:1])


class WrittenNumber(float):
    """A number that remembers its digits, for an id such as 12.0 or one too long for 64 bits."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __str__(self) -> str:
        return self.digits.removesuffix(".0")


def decode(value: bytes, exact: bool = False) -> Any:
    """A string for plain text, an object or array for JSON, and None for a blank keep-alive."""
    if len(value) > MAX_RECORD_BYTES:
        raise too_large(len(value))
    if not value or value[0] in MAYBE_NOT_TEXT:
        if value[:2] == b'{"':
            return parse_json(value, exact)
        if value[:1] == b"\0":
            return unframe(value, exact)
        value = value.removeprefix(codecs.BOM_UTF8)
        if not value or value.isspace():
            return None
        if noise := STREAM_NOISE.match(value):
            return noise["deleted"] and {"event": "delete", "payload": noise["deleted"].decode()}
        if data := STREAM_DATA.match(value):
            return parse_json(value[data.end() :], exact)
        if JSON_START.match(value):
            return parse_json(value, exact)
    try:
        text = value.decode()
    except UnicodeDecodeError as error:
        raise bad_encoding(error) from None
    if "\0" in text:
        raise Unreadable(Reason.UNSUPPORTED_FORMAT, "binary data or UTF-16, not UTF-8 text or JSON")
    return text


def too_large(size: int) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"the record has {size:,} bytes; the limit is {MAX_RECORD_BYTES:,}")


def bad_encoding(error: UnicodeDecodeError) -> Unreadable:
    return Unreadable(Reason.BAD_ENCODING, f"not UTF-8 at byte {error.start + 1}")


def unframe(value: bytes, exact: bool) -> Any:
    body = value[REGISTRY_HEADER_BYTES:]
    if JSON_START.match(body):
        return parse_json(body, exact)
    raise registry_binary()


def registry_binary() -> Unreadable:
    return Unreadable(
        Reason.UNSUPPORTED_FORMAT,
        "binary data of a Schema Registry; a worker reads Avro with --schema-registry",
    )


def parse_json(value: bytes, exact: bool = False) -> Any:
    """`exact` keeps the digits of every number, at several times the cost."""
    try:
        return parse_slowly(value) if exact else orjson.loads(value)
    except orjson.JSONDecodeError as error:
        failure = error
    try:
        value.decode()
    except UnicodeDecodeError as error:
        raise bad_encoding(error) from None
    if b"NaN" in value or b"Infinity" in value:  # not JSON, but what Python writes for pandas' empty cells
        return parse_slowly(value)
    if "depth" in failure.msg or "recursion" in failure.msg:
        raise too_deep()
    raise bad_json(failure)


def parse_slowly(value: bytes) -> Any:
    try:
        parsed = json.loads(
            value.decode(), parse_float=WrittenNumber, parse_int=whole_number, parse_constant=lambda _: None
        )
        json.dumps(parsed, ensure_ascii=False).encode()  # refuse a lone surrogate, as orjson does
    except json.JSONDecodeError as error:
        raise bad_json(error) from None
    except UnicodeError:
        raise Unreadable(Reason.BAD_JSON, "broken JSON: half of a surrogate pair") from None
    except RecursionError:
        raise too_deep() from None
    return parsed


def whole_number(digits: str) -> int | WrittenNumber:
    fits = len(digits) <= 20 and -(2**63) <= int(digits) < 2**64
    return int(digits) if fits else WrittenNumber(digits)


def bad_json(error: json.JSONDecodeError) -> Unreadable:
    return Unreadable(Reason.BAD_JSON, f"broken JSON at character {error.pos + 1}: {error.msg}")


def too_deep() -> Unreadable:
    return Unreadable(Reason.TOO_DEEP, "the JSON is nested too deeply")
