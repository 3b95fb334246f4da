"""Finds a table's header, and tells a table from lines of text that happen to hold commas."""

import csv
import io
import re
from dataclasses import dataclass, replace
from typing import Any

from schemas import ReadOptions
from schemas.fields import first_named, plain_name
from schemas.flat import ID_NAMES, LANG_NAMES, LESSER_TEXT_NAMES, RAW_TEXT_NAME, TEXT_NAMES, Layout
from worker.files.records import FileError, FileOptions, NoPosts

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # for a table of one column, whose commas belong to the text
SAMPLE_LINES = 30
SAMPLE_CHARS = 64_000
SNIFFED_CHARS = 1000  # of each line, as the sniffer is slow on long ones
BYTES_LITERAL = re.compile(r"""b(['"])((?:\\[\\'"nrt]|\\x[0-9a-f]{2}|(?!\1)[ -\[\]-~])*+)\1""")


@dataclass(frozen=True, slots=True)
class Header:
    """`line` is the header's line number, or 0 where the user named the columns."""

    cells: tuple[str, ...]
    line: int
    delimiter: str
    spaced: bool = False  # a space follows each delimiter
    text: str = ""  # the key of that column
    id: str | None = None
    has_bytes_literals: bool = False  # for texts, as Python 3 writes them when given bytes
    types: Any = None  # Arrow's schema, of a Parquet file

    @property
    def keys(self) -> list[str]:
        """A distinct name for each column."""
        keys: dict[str, None] = {}
        for number, cell in enumerate(self.cells, 1):
            key = cell or f"column_{number}"
            while key in keys:
                key += f"_{number}"
            keys[key] = None
        return list(keys)


def sample_lines(head: bytes) -> list[str]:
    text = head[:SAMPLE_CHARS].decode(errors="replace")
    return io.StringIO(text, newline="").readlines()[:SAMPLE_LINES]


def header_at(lines: list[str], index: int, delimiter: str | None, sniffed_lines: int = 1) -> Header:
    """Read one line as if it were the header."""
    line = lines[index].rstrip("\r\n")
    sample = "\n".join(text.rstrip("\r\n")[:SNIFFED_CHARS] for text in lines[index : index + sniffed_lines])
    try:
        dialect = csv.Sniffer().sniff(sample, delimiter or DELIMITERS)
        delimiter, spaced = dialect.delimiter, dialect.skipinitialspace
    except csv.Error:
        delimiter, spaced = delimiter or NO_DELIMITER, False
    cells = [
        cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=spaced), [])
    ]
    while cells and not cells[-1]:
        cells.pop()
    return Header(tuple(cells), index + 1, delimiter, spaced)


def rows_from(lines: list[str], header: Header) -> list[list[str]]:
    rows = csv.reader(lines[header.line - 1 :], delimiter=header.delimiter, skipinitialspace=header.spaced)
    return [row for row in rows if "".join(row).strip()]


def named_header(lines: list[str], text_names: tuple[str, ...], delimiter: str | None) -> Header | None:
    """Of the first lines that name a text column, the one with the most names. Titles have fewer."""
    candidates = [
        header
        for index, line in enumerate(lines)
        if any(plain_name(name) in plain_name(line) for name in text_names)
        and first_named((header := header_at(lines, index, delimiter)).cells, text_names) is not None
        and (index == 0 or not any(cell.isdecimal() for cell in header.cells))
    ]
    return max(candidates, key=lambda header: sum(cell[:1].isalpha() for cell in header.cells), default=None)


def first_row(lines: list[str], delimiter: str | None, start: int = 0) -> Header:
    """The first row that is not blank. It may be a post, with commas of its own, so more rows are sniffed."""
    index = next((index for index in range(start, len(lines)) if lines[index].strip()), len(lines))
    padded = [*lines, ""]
    together = header_at(padded, index, delimiter, sniffed_lines=5)
    return together if len(together.cells) > 1 else header_at(padded, index, delimiter)


def is_plainly_header(lines: list[str], header: Header) -> bool:
    """`id, text` above rows of two cells is a header; `call, text` is a post."""
    widths = [len(row) for row in rows_from(lines, header)[:4]]
    fitting = widths[1:].count(widths[0])
    if first_named(header.cells, ID_NAMES + LANG_NAMES) is not None:
        return fitting > 0 or (header.line == len(widths) == 1)  # a live pipe may have sent no row yet
    return len(header.cells) > 1 and not header.spaced and 0 < fitting == len(widths) - 1


def is_title(lines: list[str], header: Header) -> bool:
    """A lone word such as Tweet, above a table with other names."""
    return (
        len(header.cells) == 1
        and first_named(first_row(lines, None, header.line).cells, ID_NAMES) is not None
    )


def is_plainly_table(lines: list[str], first: Header) -> bool:
    """Whether lines with no known text column are too regular to be posts."""
    rows = rows_from(lines, first)
    rows = rows[:-1] if len(lines) == SAMPLE_LINES else rows  # the sample may end inside the last
    if len(first.cells) < 2 or len({len(row) for row in rows}) != 1:
        return False
    if len(rows) == 1:
        return len(first.cells) > 2 and lines[first.line - 1].count(f'"{first.delimiter}"') > 1
    if first_named(first.cells, ID_NAMES) is not None:
        return True
    numbered = any(all(cell.isdecimal() for cell in column[1:]) for column in zip(*rows, strict=True))
    if first.delimiter == "\t":
        return numbered or len(first.cells) > 2
    named = all(cell.isidentifier() for cell in first.cells)
    return len(first.cells) > 2 and not first.spaced and (numbered or named)


def find_header(
    name: str, head: bytes, read: ReadOptions, options: FileOptions, is_table: bool
) -> Header | None:
    """None means that the file is text, which is only possible unless it `is_table` by name or flag."""
    lines = sample_lines(head)
    text_names = (read.text_field,) if read.text_field else TEXT_NAMES
    if options.columns:
        first = first_row(lines, options.delimiter if len(options.columns) > 1 else NO_DELIMITER)
        header: Header | None = Header(options.columns, 0, first.delimiter, first.spaced)
    else:
        header = named_header(lines, text_names, options.delimiter)
        if not header and not read.text_field:
            header = named_header(lines, (RAW_TEXT_NAME, *LESSER_TEXT_NAMES), options.delimiter)
            is_plain = header and (is_table or is_plainly_table(lines, header))
            header = header if header and is_plain and Layout(header.keys).texts else None
        if header and not is_table and not is_plainly_header(lines, header):
            header = None
        elif header and not options.delimiter and is_title(lines, header):
            raise no_text_column(name, first_row(lines, None, header.line), read.text_field, is_table)
    if header is None:
        first = first_row(lines, options.delimiter)
        if not is_table and not is_plainly_table(lines, first):
            return None
        raise no_text_column(name, first, read.text_field, is_table)
    if header.line == len(lines) and len(head) > SAMPLE_CHARS and not lines[-1].endswith(("\r", "\n")):
        raise FileError(
            f"The header of {name} does not end within its first {SAMPLE_CHARS:,} bytes, the limit."
        )
    header = with_columns(name, header, read)
    place = header.keys.index(header.text)
    rows = rows_from(lines, replace(header, line=header.line + 1))
    rows = rows[:-1] if len(lines) == SAMPLE_LINES or len(head) > SAMPLE_CHARS else rows  # it may be cut
    texts = [row[place] for row in rows if len(row) > place and row[place] not in ("", header.text)]
    return replace(header, has_bytes_literals=bool(texts) and all(map(BYTES_LITERAL.fullmatch, texts)))


def with_columns(name: str, header: Header, read: ReadOptions) -> Header:
    """The header, knowing which columns have the text and the id."""
    layout, field = Layout(keys := header.keys), read.text_field
    text = first_named(keys, [field]) if field else next(iter(layout.texts), None)
    if text is None and header.types is not None:
        missing = f"top-level column {field}" if field else "text column"
        raise NoPosts(f"{name} has no {missing} (found: {listed(header)}). Name it with --text-field.")
    if text is None:
        raise FileError(f"--columns must call one of the columns of {name} {field or 'text'}.")
    if header.cells.count(text) > 1:
        raise FileError(f"{name} has more than one column called {text}. Rename all but one.")
    id_key = first_named(keys, [read.id_field]) if read.id_field else layout.id
    if read.id_field and id_key is None:
        raise FileError(f"{name} has no column {read.id_field} (found: {listed(header)}). Check --id-field.")
    return replace(header, text=text, id=id_key)


def no_text_column(name: str, first: Header, text_field: str | None, is_table: bool) -> NoPosts:
    missing = f"column {text_field}" if text_field else "text column"
    has = "has" if is_table else "looks like a table, but has"
    names = ",".join([f"c{number}" for number in range(1, min(len(first.cells), 10))] + ["text"])
    return NoPosts(
        f"{name} {has} no {missing} (found: {listed(first)}). "
        f"Name it with --text-field. If there is no header, name the columns, as in --columns {names}. "
        "If each line is a post, give --from text."
    )


def listed(header: Header) -> str:
    return ", ".join(cell if len(cell) <= 30 else cell[:27] + "..." for cell in header.cells[:20])
