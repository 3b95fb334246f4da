"""The output record: one normalized post. `json/output.schema.json` describes it."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import orjson

from schemas.decoding import too_deep
from schemas.errors import FormatError
from schemas.post import Fields, Posts
from schemas.records import RawRecords

OUTPUT_VERSION = 1
FIELDS = ("schema", "id", "lang", "status", "text", "normalized", "edits", "model", "source", "extra")


class Normalized(Protocol):
    """The normalizer's result. Its edits are dataclasses with the fields of the schema."""

    @property
    def normalized(self) -> str: ...
    @property
    def edits(self) -> Sequence[Any]: ...
    @property
    def status(self) -> str: ...


def output_records(
    posts: Posts, results: Sequence[Normalized | None], model: str, records: RawRecords
) -> Iterator[bytes]:
    """One for each post. A result of None stands for "unchanged"."""
    # Filling one object again and again costs half of making a new one.
    source: Fields = {"topic": records.topic, "partition": None, "offset": None, "index": None}
    record: Fields = dict.fromkeys(FIELDS) | {"schema": OUTPUT_VERSION, "model": model, "source": source}
    partitions, offsets = records.partitions, records.offsets
    columns = posts.texts, posts.ids, posts.langs, posts.extras, posts.origins, posts.indexes, results
    for text, post_id, lang, extra, origin, index, result in zip(*columns, strict=True):
        record["id"] = post_id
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
        yield dump_json(record)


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
    if not fields.keys() >= {"id", "status", "text", "normalized", "edits", "source"}:
        raise FormatError("not a tweetnorm output record")
    return fields
