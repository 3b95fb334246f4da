"""Steps through JSON of any size, holding no more than the value at hand."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from schemas import Reason, Unreadable
from schemas.limits import MAX_RECORD_BYTES
from worker.files.blocks import Damaged
from worker.files.documents import find_end
from worker.files.lines import too_long

GAP = re.compile(r"[\s,:\ufeff]*")
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_FLAT = rf'(?:[^"\[\]{{}}]++|{_STRING})'
UP_TO_A_BRACKET = re.compile(rf"(?:{_FLAT}|\{{{_FLAT}*+\}})*+")  # and over objects that hold no other
PLAIN_CELL = re.compile(rf"\s*+(?:({_STRING})\s*+:\s*+)?({_STRING}|[\w.+-]++)\s*+,")
PLAIN_CELLS = re.compile(f"(?:{PLAIN_CELL.pattern})++")


def cut_short() -> Unreadable:
    return Unreadable(Reason.BAD_JSON, "the file ends before its JSON does")


def _end_of(anything: re.Pattern[str], text: str, start: int) -> int:
    return match.end() if (match := anything.match(text, start)) else start


class Cursor:
    """Whoever is given a name or an item must take its value, or skip it."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._texts = codecs.iterdecode(blocks, "utf-8", "surrogateescape")
        self._text, self._at = "", 0
        self._damage: Damaged | None = None
        self.line = 1

    def peek(self) -> str:
        """The first character of what comes next, or none at the end."""
        while True:
            self._advance(_end_of(GAP, self._text, self._at))
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def value(self, most: int = MAX_RECORD_BYTES) -> str | None:
        """The next value as it is written. If it is longer than `most`, the cursor stays before it."""
        self.peek()
        while True:
            try:
                end, failure = find_end(self._text, self._at)[1], None
            except json.JSONDecodeError as error:
                end, failure = len(self._text), error
            if end - self._at > most:
                return None
            # No token spans lines, so a fault on a whole line is one.
            is_settled = self._text.find("\n", failure.pos) >= 0 if failure else self._is_closed(end)
            length = end - self._at
            if is_settled or not self._read_on():
                if failure:
                    raise Unreadable(Reason.BAD_JSON, f"broken JSON: {failure.msg.removesuffix(' at')}")
                value = self._text[self._at : self._at + length]
                self._advance(self._at + length)
                return value

    def whole(self) -> str:
        if (value := self.value()) is None:
            raise too_long("value")
        return value

    def names(self) -> Iterator[str]:
        for _ in self.items():
            if self.peek() != '"':
                raise Unreadable(Reason.BAD_JSON, "broken JSON: a name in quotes is missing")
            yield json.loads(self.whole())

    def items(self) -> Iterator[None]:
        closing = "]" if self.peek() == "[" else "}"
        self._at += 1
        while (following := self.peek()) != closing:
            if not following:
                raise cut_short()
            yield
        self._at += 1

    def cells(self) -> Iterator[list[tuple[str, str]]]:
        """The names, if any, and the values of an object or array, as written. Plain ones come in runs."""
        is_object = self.peek() == "{"
        for _ in self.items():
            if run := PLAIN_CELLS.match(self._text, self._at):
                cells = PLAIN_CELL.findall(self._text, *run.span())
                self._advance(run.end())
                yield cells
            else:
                yield [(self.whole() if is_object else "", self.whole())]

    def skip(self) -> None:
        if self.peek() in ("{", "["):
            self._at += 1
            self.leave()
        else:
            self.whole()

    def leave(self) -> None:
        """Go past the end of the object or array that the cursor is in."""
        depth = 1
        while depth:
            self._advance(_end_of(UP_TO_A_BRACKET, self._text, self._at))
            if (bracket := self._text[self._at : self._at + 1]) in ("{", "[", "}", "]"):
                depth += 1 if bracket in "{[" else -1
                self._at += 1
            elif len(self._text) - self._at > MAX_RECORD_BYTES:
                raise too_long("value")
            elif not self._read_on():
                raise cut_short()

    def _is_closed(self, end: int) -> bool:
        """A number may go on in the next block."""
        return not self._text[end - 1].isdigit() or end + 3 < len(self._text)

    def _read_on(self) -> bool:
        """By as much again as is unread, which keeps the time for a long value linear."""
        pieces, size = [self._text[self._at :]], 0
        try:
            while size <= len(pieces[0]) and (text := next(self._texts, None)) is not None:
                pieces.append(text)
                size += len(text)
        except Damaged as error:  # what came before it is read first
            self._damage = error
        if self._damage and not size:
            raise self._damage
        self._text, self._at = "".join(pieces), 0
        return size > 0

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to
