"""Tells from the start of a JSON file whether it is an export, and where its posts are."""

import json
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from schemas import Reader, ReadOptions, Reason, Unreadable
from schemas.fields import first_named
from schemas.flat import Layout
from schemas.shapes import WRAPPERS
from worker.files.cursor import Cursor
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
from worker.files.lines import json_record
from worker.files.records import NoPosts

# Of Telegram, Discord and Slack; yt-dlp; ActivityPub; and Reddit.
LIST_NAMES = ("messages", "comments", "orderedItems", "children", *WRAPPERS)
FAULTS_OF_AN_EXPORT = (Reason.NO_TEXT, Reason.WRONG_TYPE, Reason.TOO_LARGE)
SAMPLED_ITEMS, SAMPLED_KEYS = 50, 500


def finder_for(name: str, start: Callable[[], Iterable[bytes]], options: ReadOptions) -> Finder | None:
    """None if the file's first value is a record, or nothing better. `start` reads as far as one may go."""
    reader, cursor = Reader(options), Cursor(start())
    with suppress(Unreadable, RecursionError):
        if cursor.peek() == "[":
            next(cursor.items(), None)
        if (first := cursor.value()) is not None and _fault(reader, first) not in FAULTS_OF_AN_EXPORT:
            return None
    cursor, holder = Cursor(start()), list[Any]()
    is_whole = False
    with suppress(Unreadable, RecursionError):
        _sample(cursor, holder, 0)
        is_whole = True
    if not holder or type(document := holder[0]) not in (dict, list):
        return None

    def has_text(keys: Iterable[str]) -> bool:
        return bool(
            first_named(keys, [options.text_field]) if options.text_field else Layout(list(keys)).texts
        )

    if type(document) is dict and (values := list(document.values())):
        names, rows = document.get("columns"), document.get("data", [])
        if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
            return partial(rows_under_names, names=list(map(str, names)))
        if all(type(value) is dict and has_text(value) for value in values[:-1] or values):
            return at_path(ANY_KEY)
        if _are_columns(values) and (has_text(document) or not is_whole):
            return rows_of_columns
    if type(document) is dict and has_text(document):
        return None

    lists = list(_lists(document, ()))
    known = [(steps[-1], items) for steps, items in lists if steps and steps[-1] in LIST_NAMES]
    readable = (
        key for key, items in known if any(_fault(reader, json.dumps(item)) is None for item in items)
    )
    empty = (key for key, _ in known if not any(items for _, items in known))
    if key := next(readable, None) or next(empty, None):
        return partial(posts_in, is_list=lambda keys: keys[-1:] == (key,))
    if not (is_whole and cursor.peek()) and type(document) is dict and (flags := _advice(lists, has_text)):
        raise NoPosts(f"Cannot tell where {name} has its posts. If they are the longest texts, give {flags}")
    return None


def _fault(reader: Reader, record: str) -> Reason | None:
    try:
        reader.read(json_record(record.encode(errors="replace")))
    except Unreadable as error:
        return error.reason
    return None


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


def _advice(lists: list[tuple[Steps, list[Any]]], has_text: Callable[[Iterable[str]], bool]) -> str | None:
    """The flags for the field of a list that has the most words."""
    words: Counter[tuple[Steps, str]] = Counter()
    for steps, items in lists:
        for item in items:
            for field, text in _strings(item, ""):
                words[steps, field] += len(text.split()) - 1
    if not (found := (+words).most_common(1)):
        return None
    steps, field = found[0][0]
    path = ".".join(ANY_KEY if "." in step else step for step in steps).replace(f".{LIST_STEP}", LIST_STEP)
    named = ["--text-field", field] if field and not has_text([field]) else []
    return shlex.join(["--posts", path, *named])


def _strings(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if type(value) is str:
        yield path, value
    for key, inner in value.items() if type(value) is dict else ():
        yield from _strings(inner, f"{path}.{key}" if path else key)
