"""Writes Parquet."""

import io
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from schemas import ReadOptions
from schemas.copies import Copies
from schemas.records import Rows
from worker.files.destination import Sink, Write
from worker.files.header import Header
from worker.files.parquet import arrow_json, pa, plain, pq
from worker.files.records import Batch, Converted, FileError
from worker.files.source import Source
from worker.files.writers import added_columns, kept_columns

GROUP_ROWS, GROUP_BYTES = 64_000, 32 << 20
EDIT = {"start": pa.int32(), "end": pa.int32(), "original": pa.string(), "replacement": pa.string()}
EDIT |= {"rule": pa.string(), "confidence": pa.float64()}
POST = dict.fromkeys(["id", "platform", "author_id", "created_at", "lang", "text", "extra"], pa.string())
POST["created_at"] = pa.timestamp("ms", "UTC")


class ParquetSink(Sink):
    """Joins each row's results, which come as JSON lines, to the input's own columns."""

    keeps_types = True

    def __init__(self, sources: Sequence[Source], options: ReadOptions, write: Write) -> None:
        super().__init__(write)
        self._headers = {source.name: source.header for source in sources}
        headers = [source.header for source in sources]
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
        lines = arrow_json.read_json(
            io.BytesIO(converted.output),
            arrow_json.ReadOptions(use_threads=False, block_size=len(converted.output) + 1),
            arrow_json.ParseOptions(pa.schema(fields), unexpected_field_behavior="ignore"),
        )
        columns = (
            self._own_columns(batch, converted.origins) if is_table else {key: lines[key] for key in POST}
        )
        columns |= {heading: lines[name] for name, heading in self._added.items()}
        given = (columns.get(field.name) for field in self._schema)
        filled = [pa.nulls(len(lines)) if column is None else column for column in given]
        return pa.table(filled, self._schema.names).cast(self._schema)

    def _own_columns(self, batch: Batch, origins: Sequence[int]) -> dict[str, Any]:
        rows, header = batch.values, self._headers[batch.topic]
        assert header and isinstance(rows, Rows)
        table = batch.typed
        if table is None:
            table = pa.record_batch(
                [pa.array(cells, pa.string()) for cells in zip(*rows.cells, strict=True)], rows.keys
            )
        table = table if len(origins) == len(table) else table.take(list(origins))
        columns = dict(zip(header.keys, table.columns, strict=True))
        if "text" in self._options.omit:
            field = self._options.text_field
            finders = [Copies(each, field) for each in plain(columns[header.text], is_text=True)]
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
