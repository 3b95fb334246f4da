"""JSON documents that hold their posts deep inside, as services export them, or as a table."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from zlib import crc32

from schemas import Reason, Unreadable
from schemas.decoding import too_deep
from worker.files.blocks import Damaged
from worker.files.cursor import Cursor
from worker.files.lines import json_record, too_long
from worker.files.records import BATCH_RECORDS, Batch, Broken

ANY_KEY, LIST_STEP = "*", "[]"
MOST_BATCH_BYTES = 2**20

# Takes a document's value, and gives the JSON of each of its posts; None for one past the limit.
type Finder = Callable[[Cursor], Iterator[str | None]]
type Steps = tuple[str, ...]


class NotThere(Exception):
    """A value has no list of posts, not even an empty one."""


def at_path(path: str) -> Finder:
    """A list needs no step of its own: `chats.list[].messages` is `chats.list.messages`."""
    steps = tuple(filter(None, path.replace("[*]", ".").replace(LIST_STEP, ".").split(".")))

    def is_list(keys: Steps) -> bool:
        return len(keys) == len(steps) and all(
            step in (key, ANY_KEY) for key, step in zip(keys, steps, strict=True)
        )

    return partial(posts_in, is_list=is_list)


def posts_in(cursor: Cursor, is_list: Callable[[Steps], bool]) -> Iterator[str | None]:
    is_found = False
    for _ in _places(cursor, is_list, ()):
        is_found = True
        for _ in cursor.items() if cursor.peek() == "[" else [None]:
            yield (post := cursor.value())
            if post is None:
                cursor.skip()
    if not is_found:
        raise NotThere


def _places(cursor: Cursor, is_list: Callable[[Steps], bool], keys: Steps) -> Iterator[None]:
    """Stops before each list of posts."""
    if (opening := cursor.peek()) not in ("{", "["):
        cursor.skip()
    elif is_list(keys):
        yield
    elif opening == "[":
        for _ in cursor.items():
            yield from _places(cursor, is_list, keys)
    else:
        for key in cursor.names():
            yield from _places(cursor, is_list, (*keys, key))


def _template(names: Iterable[str]) -> str:
    return "{" + ",".join(f"{json.dumps(name).replace('%', '%%')}:%s" for name in names) + "}"


def rows_of_columns(cursor: Cursor) -> Iterator[str]:
    """pandas' default. Every column is held, in a few long strings, until the last has come."""
    columns, orders = {}, set()
    for name in cursor.names():
        if cursor.peek() not in ("{", "["):
            raise Unreadable(Reason.BAD_ROW, "a column is not an object or an array")
        runs, order = [], 0
        for cells in cursor.cells():
            labels, values = zip(*cells, strict=True)
            order = crc32("".join([label + "\0" for label in labels]).encode(errors="replace"), order)
            runs.append("\0".join(values).encode(errors="surrogateescape"))  # JSON never holds a null
        columns[name] = chain.from_iterable(run.decode(errors="surrogateescape").split("\0") for run in runs)
        orders.add(order)
    if len(orders) > 1:
        raise Unreadable(Reason.BAD_ROW, "the columns do not have the same rows")
    return map(_template(columns).__mod__, zip(*columns.values(), strict=False))


def rows_under_names(cursor: Cursor, names: list[str]) -> Iterator[str]:
    """pandas' split form."""
    template = _template(names)
    for _ in _places(cursor, lambda keys: keys == ("data",), ()):
        for _ in cursor.items():
            if cursor.peek() != "[" or len(cells := [cursor.whole() for _ in cursor.items()]) != len(names):
                raise Unreadable(Reason.BAD_ROW, f"a row does not have {len(names)} cells, as the header has")
            yield template % tuple(cells)


def export_batches(name: str, blocks: Iterable[bytes], find: Finder) -> Iterator[Batch]:
    offsets, values, broken, lines, size = [], [], [], [], 0
    for number, found in enumerate(_found(name, Cursor(blocks), find), 1):
        if isinstance(found, Broken):
            broken.append(found)
        else:
            offsets.append(number)
            lines.append(found[0])
            values.append(found[1])
            size += len(found[1])
        if len(values) + len(broken) >= BATCH_RECORDS or size > MOST_BATCH_BYTES:
            yield Batch(name, offsets, values, broken, lines)
            offsets, values, broken, lines, size = [], [], [], [], 0
    yield Batch(name, offsets, values, broken, lines)


def _found(name: str, cursor: Cursor, find: Finder) -> Iterator[tuple[int, bytes] | Broken]:
    """Each record with its line. Broken JSON ends the file, as nothing tells where its next post is."""
    try:
        while cursor.peek():
            line = cursor.line
            try:
                yield from (_as_record(name, cursor.line, post) for post in find(cursor))
            except NotThere:
                yield Broken(
                    name, line, Unreadable(Reason.NO_TEXT, "no list of posts is here; check --posts")
                )
        return
    except Unreadable as error:
        reason, detail = error.reason, f"{error.detail}; nothing was read from there on"
    except RecursionError:
        reason, detail = Reason.TOO_DEEP, f"{too_deep().detail}; nothing was read from there on"
    except Damaged as error:
        reason, detail = Reason.UNSUPPORTED_FORMAT, str(error)
    yield Broken(name, cursor.line, Unreadable(reason, detail), is_cut=True)


def _as_record(name: str, last_line: int, post: str | None) -> tuple[int, bytes] | Broken:
    if post is None:
        return Broken(name, last_line, too_long("item"))
    line = last_line - post.count("\n")
    try:
        return line, json_record(post.encode(errors="surrogateescape"))
    except Unreadable as error:
        return Broken(name, line, error)
