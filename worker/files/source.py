"""One input file: what it holds, told from its name and its start, and then its records."""

import codecs
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from schemas import ReadOptions, Reason, Unreadable
from schemas.decoding import JSON_START, parse_json
from worker.files.blocks import BLOCK_BYTES, Damaged, as_utf8, encoding_of, read_blocks
from worker.files.documents import ARCHIVE_START, document_batches, find_end
from worker.files.header import SAMPLE_LINES, Header, find_header
from worker.files.lines import line_batches
from worker.files.records import Batch, Broken, FileError, FileOptions
from worker.files.tables import table_batches

STDIN = "-"
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}


class Source:
    """Looks at a file when made, so that one that cannot be read is refused before any work is done.

    `format` is "text", "jsonl", "json" or "table". `notes` are for the user: what was guessed or passed over.
    """

    def __init__(self, path: str, read_options: ReadOptions, options: FileOptions) -> None:
        self.path = path
        self.name = "<stdin>" if path == STDIN else os.fsencode(path).decode(errors="replace")
        self.notes: list[str] = []
        self.header: Header | None = None
        self._encoding = options.encoding
        self._declared = options.format or SUFFIXES.get(Path(path.lower().removesuffix(".gz")).suffix)
        self._open()
        try:
            self.format = self._format(read_options, options)
        except FileError:
            self._file.close()
            raise
        if path != STDIN and not self.live:  # opened again in its turn, as there may be thousands
            self._close()

    def batches(self) -> Iterator[Batch]:
        if self._file.closed:
            self._open()
        blocks = chain([self._head], self._rest)
        newline = b"\r" if b"\r" in self._head and b"\n" not in self._head else b"\n"
        if self.header:
            batches = table_batches(self.name, blocks, newline, self.header)
        elif self.format == "json":
            batches = document_batches(self.name, blocks, newline)
        else:
            batches = line_batches(self.name, blocks, newline, self._declared and self.format)
        try:
            for batch in batches:
                yield from batch.split()
        except Damaged as error:
            damage = Unreadable(Reason.UNSUPPORTED_FORMAT, str(error))
            yield Batch(self.name, broken=[Broken(self.name, None, damage, is_cut=True)])
        finally:
            self._close()

    def bytes_read(self) -> int:
        return 0 if self.live else self.stat.st_size if self._file.closed else self._file.tell()

    def _open(self) -> None:
        try:
            if self.path == STDIN and sys.stdin is None:
                raise FileError("Standard input is closed. Name a file to read.")
            file = (
                io.FileIO(sys.stdin.fileno(), closefd=False) if self.path == STDIN else io.FileIO(self.path)
            )
        except OSError as error:
            raise FileError(f"Cannot read {self.name}: {error.strerror}.") from None
        self._file: io.BufferedReader = io.BufferedReader(file)
        self.stat = os.fstat(file.fileno())
        self.live = not stat.S_ISREG(self.stat.st_mode)
        try:
            raw = read_blocks(self._file, self.live)
            start = next(raw)
            if self._encoding is None:
                self._encoding, note = encoding_of(start, self.name)
                self.notes += [f"{self.name}: {note}"] if note else []
            self._rest = as_utf8(chain([start], raw), self._encoding)
            self._head = read_head(self._rest)
        except Damaged as error:
            raise FileError(f"{self.name}: {error}.") from None

    def _close(self) -> None:
        self._file.close()
        self._head, self._rest = b"", iter(())

    def _format(self, read_options: ReadOptions, options: FileOptions) -> str:
        head, declared = self._head, self._declared
        if declared == "text" or (not head.strip() and len(head) < BLOCK_BYTES):
            return "text" if declared in (None, "text") else "jsonl"
        if options.format not in ("csv", "tsv"):
            if ARCHIVE_START.match(head):
                return "json"
            if declared in ("json", "jsonl") or JSON_START.match(head):
                return "jsonl" if options.format == "jsonl" else json_layout(head, declared)
        if options.format == "tsv" or (declared == "tsv" and options.columns):
            options = replace(options, delimiter=options.delimiter or "\t")
        is_table = bool(declared or options.columns or options.delimiter or read_options.text_field)
        self.header = find_header(self.name, head, read_options, options, is_table)
        if self.header and b"".join(head.splitlines()[: max(0, self.header.line - 1)]).strip():
            self.notes.append(
                f"{self.name}: the header is on line {self.header.line}; what is above is not read"
            )
        return "table" if self.header else "text"


def read_head(blocks: Iterator[bytes]) -> bytes:
    """Enough to tell the format. From a live pipe that is one line, unless it only opens a document."""
    head = b""
    for block in blocks:
        head = (head + block).removeprefix(codecs.BOM_UTF8)
        if len(head) >= BLOCK_BYTES or head.rpartition(b"\n")[0].strip(b"[{ \t\r\n"):
            break
    return head


def json_layout(head: bytes, declared: str | None) -> str:
    """Files called .json often hold lines, and the reverse, so the first value decides."""
    text = head.decode(errors="replace").lstrip()
    if text.startswith("["):
        return "json"
    lines = [line for line in head.splitlines()[:SAMPLE_LINES] if line.strip()]
    if lines and is_object(lines[0].strip()):
        return "jsonl"
    try:
        find_end(text)
    except RecursionError:
        pass
    except json.JSONDecodeError as error:  # the first value is broken, or longer than the head
        if any(map(is_object, lines)):
            return "jsonl"
        if not declared and error.lineno == 1 and len(lines) > 1:
            return "text"
    return "json"


def is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and type(parse_json(line)) is dict
    except Unreadable:
        return False
