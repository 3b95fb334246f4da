"""Parquet, in and out. pyarrow is an extra, so this is imported only when such a file is met."""

import base64
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote

import orjson

from schemas import ReadOptions, Reason, Unreadable
from schemas.copies import Copies
from schemas.fields import first_named
from schemas.flat import Layout
from schemas.records import Rows
from worker.files.destination import Sink, Write
from worker.files.header import Header
from worker.files.records import BATCH_RECORDS, Batch, Broken, Converted, FileError
from worker.files.writers import added_columns, kept_columns

try:
    import pyarrow as pa
    import pyarrow.json
    import pyarrow.parquet as pq
except ImportError:
    raise FileError("Parquet needs an extra: pip install 'tweetnorm[parquet]'.") from None

GROUP_ROWS, GROUP_BYTES = 64_000, 32 << 20
READ_BUFFER_BYTES = 1 << 20
EDIT = {"start": pa.int32(), "end": pa.int32(), "original": pa.string(), "replacement": pa.string()}
EDIT |= {"rule": pa.string(), "confidence": pa.float64()}
POST = dict.fromkeys(["id", "platform", "author_id", "created_at", "lang", "text", "extra"], pa.string())
POST["created_at"] = pa.timestamp("ms", "UTC")


def _open(name: str, file: Any) -> Any:
    try:
        return pq.ParquetFile(file, buffer_size=READ_BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise FileError(f"{name} cannot be read as Parquet: {error}") from None


def _partitions(name: str) -> dict[str, str | None]:
    """A data set that is split by a column has its value in a folder's name, as in lang=en/0.parquet."""
    named = (unquote(folder).split("=", 1) for folder in PurePath(name).parent.parts if "=" in folder)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in named}


def schema_of(name: str, file: Any, in_folder: bool) -> Any:
    schema = _open(name, file).schema_arrow
    for key in _partitions(name) if in_folder else ():
        schema = schema if key in schema.names else schema.append(pa.field(key, pa.string()))
    return schema


def parquet_batches(name: str, file: Any, header: Header, is_passed_on: bool) -> Iterator[Batch]:
    """Columns that are passed on to Parquet stay as they are, and only those that decide an edit are read."""
    keys, first = header.keys, 1
    layout = Layout(keys)
    needed = {header.text, *layout.texts, layout.lang, header.id, *({"title"} & set(keys))}
    read = [place for place, key in enumerate(keys) if key in needed or not is_passed_on]
    try:
        for typed in _open(name, file).iter_batches(BATCH_RECORDS, use_threads=False):
            for key in header.cells[typed.num_columns :]:
                typed = typed.append_column(key, pa.array([_partitions(name)[key]] * len(typed), pa.string()))
            columns = [_plain(typed.column(place), keys[place] == header.text) for place in read]
            rows = Rows([keys[place] for place in read], list(map(list, zip(*columns, strict=True))))
            yield Batch(name, range(first, first + len(rows)), rows, typed=typed if is_passed_on else None)
            first += len(rows)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        damage = Unreadable(Reason.UNSUPPORTED_FORMAT, f"the rest of the file cannot be read: {error}")
        yield Batch(name, broken=[Broken(name, first, damage, is_cut=True)])


def _plain(column: Any, is_text: bool) -> list[Any]:
    """As JSON has them. A missing text is an empty one, as in CSV."""
    kind = column.type
    if is_text and (pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_null(kind)):
        column = column.cast(kind := pa.string())
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    values = column.to_pylist()
    if is_text:
        return ["" if value is None else value for value in values] if column.null_count else values
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
        return list(values)
    return list(orjson.loads(orjson.dumps(values, _as_string, orjson.OPT_NON_STR_KEYS)))


def _as_string(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


class ParquetSink(Sink):
    """Joins each row's results, which come as JSON lines, to the input's own columns."""

    keeps_types = True

    def __init__(self, headers: Sequence[Header | None], options: ReadOptions, write: Write) -> None:
        super().__init__(write)
        self._options, self._held = options, deque[Batch]()
        self._fields = kept_columns(headers, options, list(POST))
        edit = pa.struct(
            {name: kind for name, kind in EDIT.items() if name != "original" or "text" not in options.omit}
        )
        results = {"normalized": pa.string(), "status": pa.string(), "edits": pa.list_(edit)}
        self._added = added_columns(list(results), self._fields, options)
        self._line_schema = pa.schema(POST | results)
        self._schema = self._inputs_schema(headers)
        for name, heading in self._added.items():
            self._schema = self._schema.append(pa.field(heading, results[name]))
        self._waiting: list[Any] = []
        self._rows = self._bytes = 0
        sink = SimpleNamespace(write=lambda data: self._write(bytes(data)), closed=False, flush=lambda: None)
        self._writer = pq.ParquetWriter(pa.PythonFile(sink, "w"), self._schema)

    def _inputs_schema(self, headers: Sequence[Header | None]) -> Any:
        schemas = [_schema(header) for header in headers]
        try:
            whole = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise FileError(f"The inputs cannot share one Parquet file: {error}") from None
        if len(set(map(str, schemas))) == 1 and whole.names == list(self._fields):
            return whole  # with what pandas has noted of its index
        return pa.schema([whole.field(key).with_nullable(True) for key in self._fields])

    def hold(self, batch: Batch) -> Batch:
        self._held.append(batch)
        return replace(batch, typed=None)

    def add(self, converted: Converted) -> None:
        whole = self._held.popleft()
        if converted.size < len(whole.values):
            self._held.appendleft(whole.part(converted.size))
        if converted.origins:
            self._waiting.append(table := self._table(whole.part(0, converted.size), converted))
            self._rows, self._bytes = self._rows + len(table), self._bytes + table.nbytes
            if self._rows >= GROUP_ROWS or self._bytes >= GROUP_BYTES:
                self._write_group()

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if not failure:
            self._write_group()
            self._writer.close()
        self._write = lambda _: None  # pyarrow writes a footer in any case, and a part must not look whole

    def _write_group(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting), self._rows)
        self._waiting, self._rows, self._bytes = [], 0, 0

    def _table(self, batch: Batch, converted: Converted) -> Any:
        is_table = isinstance(batch.values, Rows)
        fields = [field for field in self._line_schema if not is_table or field.name not in POST]
        lines = pyarrow.json.read_json(
            io.BytesIO(converted.output),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(converted.output) + 1),
            pyarrow.json.ParseOptions(pa.schema(fields), unexpected_field_behavior="ignore"),
        )
        columns = (
            self._own_columns(batch, converted.origins) if is_table else {key: lines[key] for key in POST}
        )
        columns |= {heading: lines[name] for name, heading in self._added.items()}
        given = (columns.get(field.name) for field in self._schema)
        filled = [pa.nulls(len(lines)) if column is None else column for column in given]
        return pa.table(filled, self._schema.names).cast(self._schema)

    def _own_columns(self, batch: Batch, origins: Sequence[int]) -> dict[str, Any]:
        rows = batch.values
        assert isinstance(rows, Rows)
        table = batch.typed
        if table is None:
            table = pa.record_batch(
                [pa.array(cells, pa.string()) for cells in zip(*rows.cells, strict=True)], rows.keys
            )
        table = table if len(origins) == len(table) else table.take(list(origins))
        columns = dict(zip(Header(tuple(table.schema.names), 0, "").keys, table.columns, strict=True))
        if "text" in self._options.omit:
            field = self._options.text_field
            text = first_named(columns, [field]) if field else Layout(columns).texts[0]
            finders = [Copies(each, field) for each in _plain(columns[str(text)], is_text=True)]
            for key, column in columns.items():
                if self._fields.get(key) == "extra" and re.search("string|binary", str(column.type)):
                    cells = zip(finders, column.to_pylist(maps_as_pydicts="lossy"), strict=True)
                    columns[key] = pa.array(
                        [copies.without({key: cell}).get(key) for copies, cell in cells], column.type
                    )
        return columns


def _schema(header: Header | None) -> Any:
    if header is None:
        return pa.schema(POST)
    if header.types is None:
        return pa.schema(dict.fromkeys(header.keys, pa.string()))
    fields = (field.with_name(key) for field, key in zip(header.types, header.keys, strict=True))
    return pa.schema(fields, header.types.metadata)
