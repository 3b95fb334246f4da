"""The dead letter: a record that gave no output, and why. `json/dead-letter.schema.json` describes it."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from typing import Self

import orjson

from schemas.errors import FormatError, Unreadable
from schemas.output import load_versioned
from schemas.records import RawRecord

DEAD_LETTER_VERSION = 1


@dataclass(frozen=True, slots=True)
class DeadLetter:
    """`size` is the length of the whole value. A `cut` letter must be sent back from its source offset."""

    reason: str
    detail: str
    topic: str
    partition: int
    offset: int
    raw: bytes
    size: int
    key: bytes | None = None
    headers: tuple[tuple[str, bytes | None], ...] = ()
    timestamp: int | None = None
    cut: bool = False

    @classmethod
    def of(cls, record: RawRecord, error: Unreadable) -> Self:
        """The key, headers and timestamp are kept where the record has them, as one from Kafka does."""
        raw = record.value or b""
        return cls(
            error.reason.value,
            error.detail,
            record.topic,
            record.partition,
            record.offset,
            raw,
            len(raw),
            getattr(record, "key", None),
            tuple((name, value) for name, value in getattr(record, "headers", None) or ()),
            getattr(record, "timestamp", None),
        )

    def to_bytes(self, max_bytes: int | None = None) -> bytes:
        """Serialize, keeping as much of the value's start as fits in `max_bytes`.

        The key and headers go only if they leave no room. The reason and source are always kept,
        so a budget below some 500 bytes may be exceeded.
        """
        whole = self._dump()
        if max_bytes is None or len(whole) <= max_bytes:
            return whole
        bare = replace(self, raw=b"", cut=True)
        if len(bare._dump()) > max_bytes:
            bare = replace(bare, key=None, headers=())
        room = max(0, max_bytes - len(bare._dump())) // 4 * 3  # base64 writes 3 bytes as 4
        return replace(bare, raw=self.raw[:room])._dump()

    def _dump(self) -> bytes:
        return orjson.dumps(
            {
                "schema": DEAD_LETTER_VERSION,
                "reason": self.reason,
                "detail": self.detail,
                "source": {"topic": self.topic, "partition": self.partition, "offset": self.offset},
                "timestamp": self.timestamp,
                "key": to_base64(self.key),
                "headers": [{"name": name, "value": to_base64(value)} for name, value in self.headers],
                "size": self.size,
                "cut": self.cut,
                "raw": to_base64(self.raw),
            }
        )

    @classmethod
    def from_bytes(cls, value: bytes) -> Self:
        """Read a letter back, or raise `FormatError`."""
        fields = load_versioned(value, "dead letter", DEAD_LETTER_VERSION)
        try:
            source = fields["source"]
            return cls(
                str(fields["reason"]),
                str(fields["detail"]),
                str(source["topic"]),
                int(source["partition"]),
                int(source["offset"]),
                b64decode(fields["raw"], validate=True),
                int(fields["size"]),
                from_base64(fields["key"]),
                tuple((str(header["name"]), from_base64(header["value"])) for header in fields["headers"]),
                None if fields["timestamp"] is None else int(fields["timestamp"]),
                bool(fields["cut"]),
            )
        except KeyError, TypeError, ValueError:
            raise FormatError("not a tweetnorm dead letter") from None


def to_base64(value: bytes | None) -> str | None:
    return None if value is None else b64encode(value).decode()


def from_base64(value: str | None) -> bytes | None:
    return None if value is None else b64decode(value, validate=True)
