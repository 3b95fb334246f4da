"""Files with one record a line: plain text and JSON Lines."""

import codecs
from collections.abc import Iterable, Iterator

from schemas import Post, Reason, Unreadable, packed
from schemas.decoding import JSON_START, parse_json
from schemas.limits import MAX_RECORD_BYTES
from schemas.mastodon import STREAM_NOISE
from worker.files.records import Batch, Broken


def whole_lines(blocks: Iterable[bytes], newline: bytes) -> Iterator[bytes | None]:
    """Blocks that end where a line does. None stands for a line past the limit, which is never held."""
    rest = bytearray()
    passing_over = False
    for block in blocks:
        first = block.find(newline)
        if not passing_over and len(rest) + (len(block) if first < 0 else first) > MAX_RECORD_BYTES:
            passing_over = True
            rest.clear()
            yield None
        if first < 0:
            rest += b"" if passing_over else block
            continue
        end = block.rfind(newline) + 1
        yield block[first + 1 : end] if passing_over else bytes(rest) + block[:end]
        rest[:] = block[end:]
        passing_over = False
    if rest:
        yield bytes(rest) + newline


def too_long(what: str) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"the {what} has more than {MAX_RECORD_BYTES:,} bytes, the limit")


def line_batches(name: str, blocks: Iterable[bytes], newline: bytes, only: str | None) -> Iterator[Batch]:
    """Each line is read as it would be on a topic, unless the file is known to hold `only` text or jsonl."""
    line = 1
    for block in whole_lines(blocks, newline):
        if block is None:
            yield Batch(name, broken=[Broken(name, line, too_long("line"))])
            line += 1
            continue
        values = (block.replace(b"\r\n", b"\n") if b"\r" in block else block).split(newline)[:-1]
        batch = Batch(name, range(line, line + len(values)), values)
        line += len(values)
        if only == "text":
            batch.values = [
                as_text(value) if b"{" in value or STREAM_NOISE.match(value) else value for value in values
            ]
        elif only == "jsonl" and {value[:2] for value in values} != {b'{"'}:
            batch = only_json(batch)
        yield batch


def as_text(value: bytes) -> bytes:
    try:
        return packed.pack([Post(value.decode(), None, None, {})])
    except UnicodeDecodeError:  # to be refused by the reader
        return value


def only_json(batch: Batch) -> Batch:
    offsets, values, broken = [], [], []
    for offset, value in zip(batch.offsets, batch.values, strict=True):
        try:
            values.append(json_record(value.removeprefix(codecs.BOM_UTF8)))
            offsets.append(offset)
        except Unreadable as error:
            broken.append(Broken(batch.topic, offset, error))
    return Batch(batch.topic, offsets, values, broken)


def json_record(value: bytes) -> bytes:
    """Where JSON is expected, a string is a post's text, and nothing else may pass for plain text."""
    if JSON_START.match(value) or not value.strip():
        return value
    parsed = parse_json(value)
    if type(parsed) is str:
        return packed.pack([Post(parsed, None, None, {})])
    if parsed in (None, []):
        return b""
    raise Unreadable(Reason.WRONG_TYPE, "the JSON value is not an object or a string")
