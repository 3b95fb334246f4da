"""Reads a whole batch by columns where its records are flat and alike, as those of one producer mostly are.

The posts are those that `Reader.read` would give, in half the time.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import orjson

from schemas import packed, x
from schemas.fields import as_id, select, take_lang
from schemas.flat import Layout
from schemas.limits import MAX_POST_CHARS
from schemas.post import Fields, Posts, ReadOptions
from schemas.records import Rows
from schemas.shapes import ByKeys, shape_of

# A larger record costs more to parse a second time, if the batch turns out mixed, than columns save.
MAX_BYTES = 32 << 10


class Columns(NamedTuple):
    """The keys that hold a post's parts."""

    text: str
    id: str | None
    lang: str | None
    escaped: bool


class AlikeReader:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._columns = ByKeys(self._columns_of)

    def read(self, values: Sequence[Any]) -> Posts | None:
        """The one post of each record, or None if the records have to be read one by one."""
        try:
            found = self._from_rows(values) if isinstance(values, Rows) else self._from_json(values)
            return found and self._posts(*found)
        except Exception:  # a tombstone, plain text or a fault, which only concerns its own record
            return None

    def _from_rows(self, rows: Rows) -> tuple[list[Fields], Columns] | None:
        columns = self._columns[tuple(rows.keys)]
        return columns and (list(map(dict, map(zip, repeat(rows.keys), rows.cells))), columns)

    def _from_json(self, values: Sequence[Any]) -> tuple[list[Fields], Columns] | None:
        if max(map(len, values)) > MAX_BYTES:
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
        named = self._options.text_field
        if self._options.id_field or packed.MARK in keys:
            return None
        if named:
            rest = Layout([key for key in keys if key != named])
            is_flat = named in keys and named not in x.OWN_FIELDS
            return Columns(named, rest.id, rest.lang, rest.escaped) if is_flat else None
        layout = shape_of(keys)
        if not isinstance(layout, Layout) or len(layout.texts) > 1:
            return None
        return Columns(layout.texts[0], layout.id, layout.lang, layout.escaped)

    def _posts(self, records: list[Fields], columns: Columns) -> Posts | None:
        count, text_key, id_key, lang_key = len(records), columns.text, columns.id, columns.lang
        texts = [record.pop(text_key) for record in records]
        if set(map(type, texts)) != {str} or max(map(len, texts)) > MAX_POST_CHARS:
            return None
        ids = [as_id(record.pop(id_key)) for record in records] if id_key else [None] * count
        langs = [take_lang(record, lang_key) for record in records] if lang_key else [None] * count
        if (extra := self._options.extra) is not None:
            records = [select(record, extra) for record in records]
        texts = list(map(x.unescape, texts)) if columns.escaped else texts
        return Posts(texts, ids, langs, records, range(count), [0] * count)
