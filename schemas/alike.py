"""Reads a whole batch by columns where its records are flat and alike, as those of one producer mostly are.

The posts are those that `Reader.read` would give, in half the time.
"""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import orjson

from schemas import debezium, packed, x
from schemas.errors import Unreadable
from schemas.fields import InexactId, as_id, select, take_lang
from schemas.flat import Layout
from schemas.limits import MAX_POST_CHARS
from schemas.post import Fields, Posts, ReadOptions
from schemas.records import Rows
from schemas.shapes import PLATFORMS, ByKeys, shape_of

# A larger record costs more to parse a second time, if the batch turns out mixed, than columns save.
MAX_BYTES = 32 << 10


class Columns(NamedTuple):
    text: str  # its key
    layout: Layout  # of the other keys


class AlikeReader:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._columns = ByKeys(self._columns_of)

    def read(self, values: Sequence[Any]) -> Posts | None:
        """The one post of each record, or None if the records have to be read one by one."""
        try:
            found = self._from_rows(values) if isinstance(values, Rows) else self._from_json(values)
            return found and self._posts(*found)
        except orjson.JSONDecodeError, Unreadable, InexactId:  # each concerns only its own record
            return None

    def _from_rows(self, rows: Rows) -> tuple[list[Fields], Columns] | None:
        columns = self._columns[tuple(rows.keys)]
        return columns and (list(map(dict, map(zip, repeat(rows.keys), rows.cells))), columns)

    def _from_json(self, values: Sequence[Any]) -> tuple[list[Fields], Columns] | None:
        if not values or not all(values) or max(map(len, values)) > MAX_BYTES:
            return None
        first = orjson.loads(values[0])
        if type(first) is not dict or not (columns := self._columns[tuple(first)]):
            return None
        records = list(map(orjson.loads, values))
        is_alike = set(map(type, records)) == {dict} and all(
            self._columns[keys] == columns for keys in set(map(tuple, records))
        )
        return (records, columns) if is_alike else None

    def _columns_of(self, keys: tuple[str, ...]) -> Columns | None:
        options, shape = self._options, shape_of(keys)
        if options.id_field or options.drops_copies or packed.MARK in keys or debezium.DELETED_MARK in keys:
            return None
        if named := options.text_field:
            is_flat = named in keys and named not in x.OWN_FIELDS and shape not in PLATFORMS
            return Columns(named, Layout([key for key in keys if key != named])) if is_flat else None
        if isinstance(shape, Layout) and len(shape.texts) == 1 and not shape.title:
            return Columns(shape.texts[0], shape)
        return None

    def _posts(self, records: list[Fields], columns: Columns) -> Posts | None:
        count, (text_key, layout) = len(records), columns

        def column(is_there: object, read: Callable[[Fields], str | None]) -> list[str | None]:
            return list(map(read, records)) if is_there else [None] * count

        texts = [record.pop(text_key) for record in records]
        if set(map(type, texts)) != {str} or max(map(len, texts)) > MAX_POST_CHARS:
            return None
        texts = list(map(x.unescape, texts)) if layout.escaped else texts
        ids = [as_id(record.pop(key)) for record in records] if (key := layout.id) else [None] * count
        langs = [take_lang(record, key) for record in records] if (key := layout.lang) else [None] * count
        platforms = column(layout.escaped or layout.platform, layout.platform_of)
        authors = column(layout.author or layout.account, layout.author_of)
        times = column(layout.time, layout.time_of)
        if (kept := self._options.kept) is not None:
            records = [select(record, kept) for record in records]
        return Posts(texts, ids, langs, records, platforms, authors, times, range(count), [0] * count)
