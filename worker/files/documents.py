"""JSON over many lines or none: an array, objects one after another, or an X archive's script.

An array is read item by item, so only each item is held to the size limit.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from schemas import Reason, Unreadable
from schemas.decoding import too_deep
from schemas.limits import MAX_RECORD_BYTES
from worker.files.blocks import BLOCK_BYTES
from worker.files.lines import json_record, too_long
from worker.files.records import Batch, Broken

ARCHIVE_START = re.compile(rb"\s*(?:window\.YTD\.\w+\.part\d+|Grailbird\.data\.\w+)\s*=")
BETWEEN_ITEMS = re.compile(r"[\s,;\ufeff]*")
MAX_INDENT = 200

# Only finds where a value ends, so it builds as little as it can.
find_end = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len).raw_decode


class Document:
    """Gives the items of a document as its text arrives."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.text = "\n"  # what is not yet read, and some of what went before
        self.at = 1
        self.line = 1
        self.items = 0
        self.in_array = False
        self.failure: Broken | None = None  # while passing over a broken item
        self.next_item = re.compile("")

    def feed(self, text: str, final: bool = False) -> Batch:
        self._forget_what_is_read()
        self.text += text
        values, lines, broken = [], [], []
        offsets: list[int] = []
        while True:
            if self.failure:
                if not self._find_next_item(final):
                    break
                broken.append(self._close_failure(self.failure))
            try:
                item = self._item(final)
            except Unreadable as error:
                self._fail(error)
                continue
            if item is None:
                break
            self.items += 1
            try:
                values.append(json_record(item.encode(errors="surrogateescape")))
                offsets.append(self.items)
                lines.append(self.line)
            except Unreadable as error:
                broken.append(Broken(self.name, self.line, error))
            self._advance(self.at + len(item))
        if final and self.in_array:
            cut = Unreadable(Reason.BAD_JSON, "the file ends before its array does")
            broken.append(Broken(self.name, self.line, cut, is_cut=True))
        return Batch(self.name, offsets, values, broken, lines)

    def _item(self, final: bool) -> str | None:
        """The text of the next item, or None until more has arrived."""
        while True:
            gap = BETWEEN_ITEMS.match(self.text, self.at)
            self._advance(gap.end() if gap else self.at)
            if not self.text.startswith("]" if self.in_array else "[", self.at):
                break
            self.in_array = not self.in_array
            self.at += 1
        if self.at == len(self.text):
            return None
        try:
            return self.text[self.at : find_end(self.text, self.at)[1]]
        except RecursionError:
            raise too_deep() from None
        except json.JSONDecodeError as error:
            # No JSON token spans lines, so a fault on a finished line is not for want of more text.
            if final or self.text.find("\n", error.pos) >= 0:
                raise Unreadable(Reason.BAD_JSON, f"broken JSON: {error.msg.removesuffix(' at')}") from None
        if len(self.text) - self.at > MAX_RECORD_BYTES:
            raise too_long("item")
        return None

    def _fail(self, error: Unreadable) -> None:
        """Go on at the next object that is indented as the broken one is: a deeper one is a part of it."""
        before = self.text[max(0, self.at - MAX_INDENT) : self.at].rpartition("\n")[2]
        indent = before[: len(before) - len(before.lstrip(" \t"))]
        after_bracket = "| " if before.strip() == "[" else ""
        opening = "[{]" if self.in_array else r"[{\[]"
        self.next_item = re.compile(rf"\n{indent}(?:\}}, ?{after_bracket})?(?={opening})")
        self.items += 1
        self.failure = Broken(self.name, self.line, Unreadable(error.reason, error.detail))
        if self.at > 8192:  # each of the parser's errors counts the lines of all the text before it
            self._forget_what_is_read()

    def _forget_what_is_read(self) -> None:
        kept = max(0, self.at - MAX_INDENT)
        self.text, self.at = self.text[kept:], self.at - kept

    def _find_next_item(self, final: bool) -> bool:
        if found := self.next_item.search(self.text, self.at):
            self._advance(found.end())
        elif final:
            self._advance(len(self.text))
            self.in_array = False
        else:
            self._advance(max(self.at, len(self.text) - MAX_INDENT))
        return bool(found) or final

    def _close_failure(self, failure: Broken) -> Broken:
        self.failure = None
        failure.is_cut = self.at == len(self.text)
        until = "the end of the file" if failure.is_cut else f"line {self.line}"
        failure.error.detail += f"; nothing was read from there until {until}"
        return failure

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to


def document_batches(name: str, blocks: Iterable[bytes], newline: bytes) -> Iterator[Batch]:
    document = Document(name)
    decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
    waiting = bytearray()
    for number, block in enumerate(blocks):
        start = ARCHIVE_START.match(block) if number == 0 else None
        waiting += block[start.end() if start else 0 :].replace(newline, b"\n")
        # A long item is tried again only when it has doubled, which keeps the time linear.
        unread = len(document.text) - document.at
        if unread < BLOCK_BYTES or len(waiting) >= min(unread, MAX_RECORD_BYTES - unread):
            yield document.feed(decode(waiting))
            waiting.clear()
    yield document.feed(decode(waiting, final=True), final=True)
