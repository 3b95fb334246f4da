"""A file or pipe as blocks of UTF-8, unpacked and decoded, each given as soon as it has arrived."""

import codecs
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from worker.files.compression import damage, unpacking
from worker.files.records import NoPosts

BLOCK_BYTES = 2**20

# Undecodable input becomes a byte that is never valid UTF-8, so that only its own line is refused.
MARK_BAD = "tweetnorm-mark-bad"
codecs.register_error(MARK_BAD, lambda error: ("\udcff", getattr(error, "end", 0)))

# What spreadsheets save in, around the world. The others are here so as not to be taken for Windows-1252.
LIKELY_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman"),
    *("cp932", "gb18030", "cp949", "big5"),
)


class Damaged(Exception):
    """The rest of a file cannot be read."""


def read_blocks(file: Any, live: bool) -> Iterator[bytes]:
    """From a `live` pipe, a block is whatever has been written so far."""
    block = bytearray()
    try:
        start = file.peek(2)
        stream = unpacking(file) if start else file
        while start and (piece := stream.read1(BLOCK_BYTES)):
            block += piece
            if live or len(block) >= BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    except damage() as error:
        yield bytes(block)
        raise Damaged(f"the rest of the file cannot be read: {error}") from None
    yield bytes(block)


def encoding_of(head: bytes, name: str) -> tuple[str, str | None]:
    """The encoding of a file that starts with `head`, and a note for the user where it is a guess."""
    wide = b"\0" in head[:8] or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with contextlib.suppress(UnicodeDecodeError):
        if not wide:
            codecs.getincrementaldecoder("utf-8")().decode(head)
            return "utf-8", None

    encoding = detect(head)
    if encoding is None:
        raise NoPosts(
            f"{name} is not text. Unpack it, or save it as CSV or JSON. "
            "If it is text, name its encoding with --encoding."
        )
    if encoding.startswith("utf"):
        return encoding if wide else "utf-8", None
    # A wrong guess would garble a whole file, so only the one that spreadsheets make likely is taken,
    # and only if the lines in doubt say the same by themselves and are not mostly UTF-8 with some damage.
    doubtful = b"\n".join(line for line in head.splitlines() if not line.isascii())
    as_if_utf8 = doubtful.decode(errors="replace")
    if len(doubtful) - len(as_if_utf8) >= as_if_utf8.count("\ufffd") / 4:
        return "utf-8", None
    for guess in (encoding, detect(doubtful) or encoding):
        if doubtful.decode(guess, "replace") != doubtful.decode("cp1252", "replace"):
            return "utf-8", f"not UTF-8, and its encoding cannot be told; try --encoding {guess} or cp1252"
    return "cp1252", "read as Windows-1252; if that is wrong, give --encoding"


def detect(sample: bytes) -> str | None:
    import chardet  # slow to import, and seldom needed

    encoding = chardet.detect(sample, max_bytes=len(sample), include_encodings=LIKELY_ENCODINGS)["encoding"]
    return encoding and codecs.lookup(encoding).name


def as_utf8(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    if encoding.startswith("utf-8"):
        yield from blocks
        return
    decoder = codecs.getincrementaldecoder(encoding)(MARK_BAD)
    try:
        for block in blocks:
            yield decoder.decode(block).encode(errors="surrogateescape")
        yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
    except UnicodeError as error:
        raise Damaged(f"the file is not {encoding} ({error}); check --encoding") from None
