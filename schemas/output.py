"""The output record: one normalized post. `json/output.schema.json` describes it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import orjson

from schemas.decoding import too_deep
from schemas.errors import FormatError
from schemas.post import Fields, Posts
from schemas.records import RawRecords

OUTPUT_VERSION = 1
FIELDS = (
    *("schema", "id", "platform", "author_id", "created_at", "lang", "status", "text", "normalized", "edits"),
    *("model", "config", "source", "extra"),
)
ALWAYS_THERE = ("schema", "status")
WITHOUT_ORIGINAL = ("start", "end", "replacement", "rule", "confidence")


class Maker(NamedTuple):
    """What made an output."""

    model: str
    config: str


class Normalized(Protocol):
    """The normalizer's result. Its edits are dataclasses with the fields of the schema."""

    @property
    def normalized(self) -> str: ...
    @property
    def edits(self) -> Sequence[Any]: ...
    @property
    def status(self) -> str: ...


def output_records(
    posts: Posts,
    results: Sequence[Normalized | None],
    maker: Maker,
    records: RawRecords,
    omit: frozenset[str] = frozenset(),
) -> Iterator[bytes]:
    """One for each post. A result of None stands for "unchanged"."""
    # Filling one object again and again costs half of making a new one.
    source: Fields = {"topic": records.topic, "partition": None, "offset": None, "index": None}
    record: Fields = dict.fromkeys(FIELDS) | {"schema": OUTPUT_VERSION, "source": source} | maker._asdict()
    partitions, offsets = records.partitions, records.offsets
    for text, post_id, lang, extra, platform, author, time, origin, index, result in zip(
        *posts.columns, results, strict=True
    ):
        record["id"] = post_id
        record["platform"] = platform
        record["author_id"] = author
        record["created_at"] = time
        record["lang"] = lang
        record["text"] = text
        if result is None:
            record["status"], record["normalized"], record["edits"] = "unchanged", text, ()
        else:
            record["status"], record["normalized"], record["edits"] = (
                result.status,
                result.normalized,
                result.edits,
            )
        record["extra"] = extra
        source["partition"] = partitions[origin]
        source["offset"] = offsets[origin]
        source["index"] = index
        yield dump_json(_without(omit, record) if omit else record)


def _without(omit: frozenset[str], record: Fields) -> Fields:
    kept = {name: value for name, value in record.items() if name not in omit}
    if "text" in omit and "edits" in kept:
        kept["edits"] = [{name: getattr(edit, name) for name in WITHOUT_ORIGINAL} for edit in kept["edits"]]
    return kept


def dump_json(value: Any) -> bytes:
    try:
        # orjson's result keeps its 4 kB buffer, and a batch of those costs more in page faults than the
        # JSON does. Slicing off a newline copies it to size. `float` serves the numbers of an exact parse.
        return orjson.dumps(value, float, orjson.OPT_APPEND_NEWLINE)[:-1]
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):  # orjson writes less deeply than it reads
            raise too_deep() from None
        raise


def load_versioned(value: bytes, kind: str, version: int) -> Fields:
    try:
        fields = orjson.loads(value)
    except orjson.JSONDecodeError:
        fields = None
    if type(fields) is not dict or type(fields.get("schema")) is not int:
        raise FormatError(f"not a tweetnorm {kind}")
    if fields["schema"] > version:
        raise FormatError(f"{kind} of version {fields['schema']}; upgrade tweetnorm to read it")
    return fields


def parse_output(value: bytes) -> Fields:
    """Read an output record back, or raise `FormatError`."""
    fields = load_versioned(value, "output record", OUTPUT_VERSION)
    if not fields.keys() >= set(ALWAYS_THERE):
        raise FormatError("not a tweetnorm output record")
    return fields


def as_shown(record: Fields) -> Fields:
    """The most that can be shown of a record that may lack fields: a text, and the edits to mark in it."""
    if "text" in record and "edits" in record:
        return {name: record[name] for name in ("text", "status", "edits")}
    return {"text": record.get("normalized", record.get("text", "")), "status": record["status"], "edits": []}
