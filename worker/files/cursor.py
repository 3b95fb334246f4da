"""Steps through JSON of any size, holding no more than the value at hand."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from schemas import Reason, Unreadable
from schemas.limits import MAX_RECORD_BYTES
from worker.files.blocks import BLOCK_BYTES, Damaged
from worker.files.documents import find_end
from worker.files.lines import too_long

GAP = re.compile(r"[\s,:\ufeff]*")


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
            gap = GAP.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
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
                raise Unreadable(Reason.BAD_JSON, "the file ends before its JSON does")
            yield
        self._at += 1

    def skip(self) -> None:
        if self.peek() not in ("{", "["):
            self.whole()
        elif self.value(BLOCK_BYTES) is None:
            for _ in self.items():  # a name is skipped as a value is
                self.skip()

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
