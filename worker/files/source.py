"""One input file: what it holds, told from its name and its start, and then its records."""

import codecs
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any

from schemas import Reader, ReadOptions, Reason, Unreadable
from schemas.decoding import JSON_START
from schemas.limits import MAX_RECORD_BYTES
from worker.files.blocks import BLOCK_BYTES, Damaged, as_utf8, encoding_of, read_blocks
from worker.files.compression import damage, suffixes
from worker.files.containers import OLD_EXCEL_MAGIC, Entry, is_archive, workbook
from worker.files.documents import ARCHIVE_START, document_batches
from worker.files.exports import Finder, at_path, export_batches
from worker.files.header import Header, find_header, with_columns
from worker.files.lines import line_batches
from worker.files.outline import Outline, is_object, json_layout
from worker.files.records import Batch, Broken, FileError, FileOptions, NoPosts
from worker.files.tables import table_batches
from worker.terminal import printable

SUFFIXES = {
    **{".csv": "csv", ".tsv": "tsv", ".tab": "tsv"},
    **{".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"},
}
PARQUET_MAGIC = (b"PAR1\x15", b"PAR1\x00")


def tell(note: str) -> None:
    print(printable(note), file=sys.stderr)


class Source:
    """Looks at a file when made, so that one that cannot be read is refused before any work is done.

    `format` is "text", "jsonl", "json" or "table". `notes` are for the user: what was guessed or passed over.
    """

    def __init__(self, entry: Entry, read_options: ReadOptions, options: FileOptions) -> None:
        self._entry = entry
        self.name, self.stat, self.size, self.live = entry.name, entry.stat, entry.size, entry.live
        self.notes: list[str] = []
        self.header: Header | None = None
        self.cut: str | None = None  # why its archive cannot be read past it
        self._find: Finder | None = None
        self._encoding, self._is_parquet = options.encoding, False
        suffix = suffixes(entry.name)[0]
        self._declared = options.format or SUFFIXES.get(suffix)
        self._open()
        try:
            self.format = self._format(read_options, options)
            if entry.is_found and (self.format in ("json", "jsonl") or suffix == ".js"):
                self._require_posts(Reader(read_options))
        except FileError:
            self._close()
            raise
        if not (entry.is_stdin or self.live):  # opened again in its turn, as there may be thousands
            self._close()

    def batches(self, keep_types: bool = False) -> Generator[Batch]:
        if self._file.closed:
            self._open()
        cut = self.cut
        try:
            for batch in self._whole_batches(keep_types):
                yield from batch.split()
        except Damaged as error:
            cut = str(error)
        finally:
            self._close()
        if cut:
            broken = Broken(self.name, None, Unreadable(Reason.UNSUPPORTED_FORMAT, cut), is_cut=True)
            yield Batch(self.name, broken=[broken])

    def _whole_batches(self, keep_types: bool) -> Iterator[Batch]:
        blocks = chain([self._head], self._rest)
        newline = b"\r" if b"\r" in self._head and b"\n" not in self._head else b"\n"
        if self.header and self._is_parquet:
            from worker.files.parquet import parquet_batches

            return parquet_batches(self.name, self._file, self.header, keep_types)
        if self.header:
            return table_batches(self.name, blocks, newline, self.header, tell)
        if self._find:
            return export_batches(self.name, blocks, self._find)
        if self.format == "json":
            return document_batches(self.name, blocks, newline)
        return line_batches(self.name, blocks, newline, self._declared and self.format)

    def bytes_read(self) -> int:
        return 0 if self.live else self.size if self._file.closed else int(self._file.tell())

    def _open(self) -> None:
        try:
            self._file: Any = self._entry.open()
        except damage() as error:
            raise FileError(f"Cannot read {self.name}: {getattr(error, 'strerror', error)}.") from None
        try:
            raw = read_blocks(self._file, self.live)
            self._check_kind(start := next(raw))
            if self._encoding is None and not self._is_parquet:
                self._encoding, note = encoding_of(start, self.name)
                self.notes += [f"{self.name}: {note}"] if note else []
            self._rest = as_utf8(chain([start], raw), self._encoding or "utf-8")
            self._head = read_head(self._rest)
        except (Damaged, FileError) as error:
            self._close()
            raise error if isinstance(error, FileError) else FileError(f"{self.name}: {error}.") from None

    def _check_kind(self, start: bytes) -> None:
        if start.startswith(OLD_EXCEL_MAGIC):
            raise workbook(self.name)
        self._is_parquet = start.startswith(PARQUET_MAGIC)
        if is_archive(start) or (self._is_parquet and (self.live or self._entry.is_packed)):
            raise FileError(
                f"{self.name} is an archive or Parquet, which cannot be read from a pipe or from another "
                "archive. Save it as a file, and name that."
            )

    def _close(self) -> None:
        self._file.close()
        self._head, self._rest = b"", iter(())

    def _format(self, read_options: ReadOptions, options: FileOptions) -> str:
        head, declared = self._head, self._declared
        if self._is_parquet:
            from worker.files.parquet import schema_of  # its library is an extra

            types = schema_of(self.name, self._file, self._entry.is_found)
            self.header = with_columns(
                self.name, Header(tuple(types.names), 0, "", types=types), read_options
            )
            return "table"
        if declared == "text" or (not head.strip() and len(head) < BLOCK_BYTES):
            return "text" if declared in (None, "text") else "jsonl"
        if options.posts is not None:
            self._find = at_path(options.posts)
            return "json"
        if options.format not in ("csv", "tsv"):
            if ARCHIVE_START.match(head):
                return "json"
            if declared in ("json", "jsonl") or JSON_START.match(head):
                if options.format == "jsonl":
                    return "jsonl"
                layout = json_layout(head, declared)
                outline = Outline(self.name, self._read_ahead, read_options)
                self._find = outline.finder()
                self.notes += outline.notes
                return "json" if self._find else layout
        if options.format == "tsv" or (declared == "tsv" and options.columns):
            options = replace(options, delimiter=options.delimiter or "\t")
        is_table = bool(declared or options.columns or options.delimiter or read_options.text_field)
        self.header = find_header(self.name, head, read_options, options, is_table)
        if self.header and b"".join(head.splitlines()[: max(0, self.header.line - 1)]).strip():
            self.notes.append(
                f"{self.name}: the header is on line {self.header.line}; what is above is not read"
            )
        return "table" if self.header else "text"

    def _read_ahead(self) -> Iterator[bytes]:
        """From the start, to a little past what a record may have. What it gives joins the head."""
        yield self._head
        if self.live and is_object(self._head.partition(b"\n")[0].strip()):  # more may be long in coming
            return
        try:
            while len(self._head) <= MAX_RECORD_BYTES and (block := next(self._rest, None)) is not None:
                self._head += block
                yield block
        except Damaged as error:
            self.cut = str(error)

    def _require_posts(self, reader: Reader) -> None:
        """An export also has files of users, channels and settings."""
        has_no_text = self.format == "text"
        with closing(self.batches()) as batches:
            for value in (
                next((batch.values for batch in batches if batch.values), ()) if not has_no_text else ()
            ):
                try:
                    if reader.read(value):
                        return
                except Unreadable as error:
                    if error.reason != Reason.NO_TEXT:
                        return
                    has_no_text = True
        if has_no_text:
            raise NoPosts(
                f"{self.name} has no text field. If it has posts, name the field with --text-field."
            )


def read_head(blocks: Iterator[bytes]) -> bytes:
    """Enough to tell the format. From a live pipe that is one line, unless it only opens a document."""
    head = b""
    for block in blocks:
        head = (head + block).removeprefix(codecs.BOM_UTF8)
        if len(head) >= BLOCK_BYTES or head.rpartition(b"\n")[0].strip(b"[{ \t\r\n"):
            break
    return head
