"""CSV and TSV. Each row becomes a flat JSON record, keyed by the header."""

import _csv
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from schemas import Reason, Unreadable, x
from schemas.decoding import too_large
from schemas.limits import MAX_RECORD_BYTES
from schemas.records import Rows
from worker.files.header import BYTES_LITERAL, NO_DELIMITER, Header
from worker.files.lines import too_long, whole_lines
from worker.files.records import Batch, Broken

Row = list[str]

_UNDECODED = re.compile("[\udc80-\udcff]")
# A spreadsheet keeps 15 digits of a number.
_SCIENTIFIC_ID, _ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d"), re.compile(r"\d{15}0{3,}")


class Table:
    """Gives the rows of a table as its lines arrive."""

    def __init__(self, name: str, header: Header, warn: Callable[[str], None]) -> None:
        self.name = name
        self.header = header
        self.keys = header.keys
        self.line = 1  # of the first line in `pending`
        self.pending: list[str] = []  # the lines of a row whose quote is still open
        self._met_bad_bytes = False
        self._text = self.keys.index(header.text)
        self._id = self.keys.index(header.id) if header.id else None  # until it has been warned of
        self._is_twarcs = not set(self.keys).isdisjoint(x.TWARC_COLUMNS)
        self._warn = warn
        self._has_short_rows = False
        self.lacks_line_end = False  # set before its last line is fed

    def feed(self, block: bytes, final: bool = False) -> Batch:
        undecoded = block.splitlines(keepends=True)
        try:
            lines = self.pending + list(map(bytes.decode, undecoded))
        except UnicodeDecodeError:
            lines = self.pending + [line.decode(errors="surrogateescape") for line in undecoded]
            self._met_bad_bytes = True
        if (above := min(self.header.line + 1 - self.line, len(lines))) > 0:
            lines, self.line = lines[above:], self.line + above
        offsets, rows, broken = [], [], []
        width, first = len(self.keys), self.line
        text, has_escapes = self._text, self._is_twarcs or self.header.has_bytes_literals
        longest_heading = len(self.header.text) + 4  # with spaces, or a byte-order mark and quotes
        # JSON writes a character in up to six bytes.
        may_be_too_large = len(block) + sum(map(len, self.pending)) > MAX_RECORD_BYTES // 8
        for index, row in self._rows(lines, final):
            try:
                if row is None:
                    raise Unreadable(Reason.BAD_ROW, "a quote is not closed, or text follows its end")
                if not (row and row[0].strip()) and not "".join(row).strip():
                    continue
                if len(row) != width:
                    row = self._fitted(row)
                if len(row[text]) <= longest_heading and self._is_header(row):
                    continue
                if has_escapes:
                    row[text] = self._unescaped(row[text])
                if self._met_bad_bytes and _UNDECODED.search("".join(row)):
                    raise Unreadable(Reason.BAD_ENCODING, "not UTF-8")
                if may_be_too_large and (size := len(Rows(self.keys, [row])[0])) > MAX_RECORD_BYTES:
                    raise too_large(size)
                rows.append(row)
                offsets.append(first + index)
            except Unreadable as error:
                broken.append(Broken(self.name, first + index, error.with_traceback(None)))
        self.line += len(lines) - len(self.pending)
        self._check_ids(rows)
        return Batch(self.name, offsets, Rows(self.keys, rows), broken)

    def _is_header(self, row: Row) -> bool:
        """Of another file that was joined on. In a table of one column, it may be a post."""
        return len(row) > 1 and tuple(cell.strip('\ufeff" ') for cell in row) == self.header.cells

    def _unescaped(self, text: str) -> str:
        if self._is_twarcs:
            return text.replace("\\n", "\n")
        if not (literal := BYTES_LITERAL.fullmatch(text)):
            return text
        try:
            return literal[2].encode().decode("unicode_escape").encode("latin-1").decode()
        except UnicodeDecodeError:
            raise Unreadable(Reason.BAD_ROW, "the text's bytes are not UTF-8") from None

    def _check_ids(self, rows: list[Row]) -> None:
        ids = [] if self._id is None else [row[self._id] for row in rows]
        is_scientific = "+" in "".join(ids) and any(map(_SCIENTIFIC_ID.fullmatch, ids))
        if is_scientific or (len(ids) > 2 and all(map(_ROUNDED_ID.fullmatch, ids))):
            how = "are in scientific notation" if is_scientific else "all end in zeros"
            self._id = None
            self._warn(
                f"{self.name}: ids in the column {self.header.id} {how} and have lost digits, as when a "
                "spreadsheet saves them. They are kept as written. For the true ones, export them as text."
            )

    def _rows(self, lines: list[str], final: bool) -> Iterator[tuple[int, Row | None]]:
        """Each row with the index of its first line. An open quote never swallows the rows below it."""
        self.pending = []
        unread = iter(lines)
        again: list[str] = []
        start = 0
        while start < len(lines):
            base, reader = start, self._reader(chain(again, unread))
            try:
                for row in reader:
                    end = base + reader.line_num
                    if end - start > 1 and self._are_unquoted_rows(lines[start:end]):
                        yield from self._line_by_line(lines, start, end)
                    else:
                        yield start, row
                    start = end
            except csv.Error as error:
                end = base + reader.line_num
                still_open = not final and "end of data" in str(error)
                if still_open and sum(map(len, lines[start:])) <= MAX_RECORD_BYTES:
                    self.pending = lines[start:]
                    return
                resume = max(start + 1, end - 1)  # the line that showed the fault may start a good row
                yield from self._line_by_line(lines, start, resume)
                start, again = resume, lines[resume:end]

    def _reader(self, lines: Iterable[str]) -> _csv.Reader:
        header = self.header
        return csv.reader(lines, delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True)

    def _line_by_line(self, lines: list[str], start: int, end: int) -> Iterator[tuple[int, Row | None]]:
        for index in range(start, end):
            try:
                yield index, next(self._reader([lines[index]]))
            except csv.Error:
                # Many tab-separated files, and lists of posts, quote nothing: a quote there is only text.
                unquoted = self.header.delimiter in ("\t", NO_DELIMITER)
                yield index, lines[index].rstrip("\r\n").split(self.header.delimiter) if unquoted else None

    def _are_unquoted_rows(self, lines: list[str]) -> bool:
        """Whether one post opened a quote and a later one closed it, in a TSV file that quotes nothing."""
        tabs = len(self.keys) - 1
        return self.header.delimiter == "\t" and tabs > 0 and all(line.count("\t") == tabs for line in lines)

    def _fitted(self, row: Row) -> Row:
        """Cells too many mean that the text is cut or misplaced, unless they are empty."""
        width = len(self.keys)
        is_cut = self.lacks_line_end and len(row) == self._text + 1 < width and not self._has_short_rows
        if is_cut or len(row) <= self._text or "".join(row[width:]).strip():
            raise Unreadable(Reason.BAD_ROW, f"the row has {len(row)} cells and the header has {width}")
        self._has_short_rows |= len(row) < width
        return row[:width] + [""] * (width - len(row))


def table_batches(
    name: str, blocks: Iterable[bytes], newline: bytes, header: Header, warn: Callable[[str], None]
) -> Iterator[Batch]:
    csv.field_size_limit(2 * MAX_RECORD_BYTES)  # our own limits come first, and give clearer messages
    table = Table(name, header, warn)

    def watched() -> Iterator[bytes]:
        last = newline
        for block in blocks:
            yield block
            last = block[-1:] or last
        table.lacks_line_end = last != newline

    for block in whole_lines(watched(), newline):
        if block is None:
            yield table.feed(b"", final=True)
            yield Batch(name, broken=[Broken(name, table.line, too_long("line"))])
            table.line += 1
        else:
            yield table.feed(block)
    yield table.feed(b"", final=True)
