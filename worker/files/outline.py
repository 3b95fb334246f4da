"""Tells from the start of a JSON file how it is laid out, and where an export has its posts."""

import json
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from schemas import Reader, ReadOptions, Reason, Unreadable
from schemas.decoding import parse_json
from schemas.fields import first_named
from schemas.flat import Layout
from schemas.shapes import WRAPPERS
from worker.files.cursor import Cursor
from worker.files.documents import find_end
from worker.files.exports import (
    ANY_KEY,
    LIST_STEP,
    Finder,
    Steps,
    at_path,
    posts_in,
    rows_of_columns,
    rows_under_names,
)
from worker.files.header import SAMPLE_LINES
from worker.files.lines import json_record
from worker.files.records import NoPosts

# Of Telegram, Discord and Slack; yt-dlp; and ActivityPub.
LIST_NAMES = ("messages", "comments", "orderedItems", *WRAPPERS)
FAULTS_OF_AN_EXPORT = (Reason.NO_TEXT, Reason.WRONG_TYPE, Reason.TOO_LARGE)
TRIED_RECORDS, SAMPLED_ITEMS, SAMPLED_KEYS = 20, 50, 500

type Lists = list[tuple[Steps, list[Any]]]  # each with the way to it


class Outline:
    """`start` reads a file from its beginning, as far as a record may go."""

    def __init__(self, name: str, start: Callable[[], Iterable[bytes]], options: ReadOptions) -> None:
        self._name, self._start, self._text_field = name, start, options.text_field
        self._reader = Reader(options)
        self.notes: list[str] = []

    def finder(self) -> Finder | None:
        """None for a file of records, or one that is nothing better."""
        if self._has_records():
            return None
        cursor, holder, is_whole = Cursor(self._start()), list[Any](), False
        with suppress(Unreadable, RecursionError):
            _sample(cursor, holder, 0)
            is_whole = True
        if not holder or type(document := holder[0]) not in (dict, list):
            return None
        is_alone = not (is_whole and cursor.peek())
        if type(document) is dict and document:
            if finder := self._table_finder(document, is_whole):
                return finder
            if text := self._text_of(document):
                if is_alone:
                    self._check_own_text(document, text)
                return None
        return self._list_finder(list(_lists(document, ())), is_alone)

    def _has_records(self) -> bool:
        """The first may be an odd one. One alone, whose text has a lesser name, may be an envelope."""
        cursor = Cursor(self._start())
        with suppress(Unreadable, RecursionError):
            if is_array := cursor.peek() == "[":
                next(cursor.items(), None)
            for tried in range(TRIED_RECORDS):
                if (value := cursor.value()) is None:
                    break
                if self._fault(value) not in FAULTS_OF_AN_EXPORT:
                    return is_array or tried > 0 or not self._may_be_envelope(value) or bool(cursor.peek())
        return False

    def _may_be_envelope(self, record: str) -> bool:
        fields = json.loads(record, parse_int=len)
        layout = Layout(fields if type(fields) is dict and not self._text_field else ())
        return bool(layout.texts) and not layout.is_sure

    def _text_of(self, keys: Collection[str]) -> str | None:
        return (
            first_named(keys, [self._text_field])
            if self._text_field
            else next(iter(Layout(keys).texts), None)
        )

    def _table_finder(self, document: dict[str, Any], is_whole: bool) -> Finder | None:
        names, rows, values = (
            document.get("columns"),
            document.get("data", None if is_whole else []),
            [*document.values()],
        )
        if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
            return partial(rows_under_names, names=list(map(str, names)))
        whole_values = values if is_whole else values[:-1]
        if whole_values and all(type(value) is dict and self._text_of(value) for value in whole_values):
            return at_path(ANY_KEY) if len(values) > 1 or next(iter(document)).isdecimal() else None
        return rows_of_columns if _are_columns(values) and (self._text_of(document) or not is_whole) else None

    def _check_own_text(self, document: dict[str, Any], key: str) -> None:
        if not self._text_field and not Layout(document).is_sure:
            lists = [each for each in _lists(document, ()) if self._has_posts(each[1])]
            if flags := self._advice(lists):
                raise self._cannot_tell(f"{flags}; or for its own text, {shlex.join(['--text-field', key])}")

    def _list_finder(self, lists: Lists, is_alone: bool) -> Finder | None:
        with_posts = [(steps, items) for steps, items in lists if steps and self._has_posts(items)]
        sizes = Counter[str]()
        for steps, items in with_posts:
            if steps[-1] in LIST_NAMES:
                sizes[steps[-1]] += len(items)
        flags = self._advice(lists)
        empty = [steps[-1] for steps, items in lists if steps and steps[-1] in LIST_NAMES and not items]
        if not sizes and flags and (is_alone or with_posts):
            raise self._cannot_tell(flags)
        if not sizes and (with_posts or not empty):
            return None
        key = max(sizes, key=sizes.__getitem__) if sizes else empty[0]
        if others := dict.fromkeys(_path(steps) for steps, _ in with_posts if key not in steps):
            self.notes.append(
                f"{self._name}: {key} has the posts. For the texts in {', '.join(others)}, give --posts"
            )
        return partial(posts_in, is_list=lambda keys: keys[-1:] == (key,))

    def _has_posts(self, items: list[Any]) -> bool:
        return any(type(item) is dict and self._fault(json.dumps(item)) is None for item in items)

    def _fault(self, record: str) -> Reason | None:
        try:
            self._reader.read(json_record(record.encode(errors="replace")))
        except Unreadable as error:
            return error.reason
        return None

    def _advice(self, lists: Lists) -> str | None:
        """The flags for the field of a list that has the most words, and for that field of its siblings."""
        words: Counter[tuple[Steps, str]] = Counter()
        for steps, items in lists:
            for item in items:
                for field, text in _strings(item, ""):
                    words[steps, field] += len(text.split()) - 1
        if not (found := (+words).most_common(1)) or not found[0][0][0]:
            return None
        steps, field = found[0][0]
        for other, _ in (each for each in +words if each[1] == field and len(each[0]) == len(steps)):
            if len(differing := [at for at, step in enumerate(steps) if step != other[at]]) == 1:
                steps = tuple(ANY_KEY if at in differing else step for at, step in enumerate(steps))
        named = ["--text-field", field] if field and not self._text_of([field]) else []
        return shlex.join(["--posts", _path(steps), *named])

    def _cannot_tell(self, flags: str) -> NoPosts:
        return NoPosts(
            f"Cannot tell where {self._name} has its posts. If they are the longest texts, give {flags}"
        )


def _path(steps: Steps) -> str:
    return ".".join(ANY_KEY if "." in step else step for step in steps).replace(f".{LIST_STEP}", LIST_STEP)


def _sample(cursor: Cursor, holder: Any, key: Any) -> None:
    """Put the first part of each array and object in `holder`, where it stays if the JSON breaks off."""
    opening = cursor.peek()
    value: Any = {} if opening == "{" else [] if opening == "[" else json.loads(cursor.whole(), parse_int=len)
    if type(holder) is list:
        holder.append(value)
    else:
        holder[key] = value
    if opening in ("{", "["):
        inner: Iterator[Any] = cursor.names() if opening == "{" else cursor.items()
        for each in islice(inner, SAMPLED_KEYS if opening == "{" else SAMPLED_ITEMS):
            _sample(cursor, value, each)
        for _ in islice(inner, 1):
            cursor.leave()


def _are_columns(values: list[Any]) -> bool:
    first = values[0]
    if type(first) is dict and all(type(value) is dict for value in values):
        is_numbered = all(label.isdecimal() for label in first)
        return (is_numbered or len(values) > 1) and all(value.keys() <= first.keys() for value in values)
    is_flat = type(first) is list and not any(type(cell) is dict for cell in first)
    return is_flat and all(type(value) is list and len(value) <= len(first) for value in values)


def _lists(value: Any, steps: Steps) -> Iterator[tuple[Steps, list[Any]]]:
    """Each with the way to it, outer ones first."""
    if type(value) is list:
        yield steps, value
    for step, inner in value.items() if type(value) is dict else ((LIST_STEP, each) for each in value):
        if type(inner) in (dict, list):
            yield from _lists(inner, (*steps, step))


def _strings(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if type(value) is str:
        yield path, value
    for key, inner in value.items() if type(value) is dict else ():
        yield from _strings(inner, f"{path}.{key}" if path else key)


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
