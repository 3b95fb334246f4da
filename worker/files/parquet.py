"""Reads Parquet. pyarrow is an extra, so this is imported only when such a file is met."""

import base64
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import orjson

from schemas import Reason, Unreadable
from schemas.debezium import DELETED_MARK
from schemas.flat import Layout
from schemas.records import Rows
from schemas.shapes import shape_of
from worker.files.header import Header
from worker.files.records import BATCH_RECORDS, Batch, Broken, FileError

try:
    import pyarrow as pa
    import pyarrow.json as arrow_json
    import pyarrow.parquet as pq
except ImportError:
    raise FileError("Parquet needs an extra: pip install 'tweetnorm[parquet]'.") from None

__all__ = ["arrow_json", "pa", "parquet_batches", "plain", "pq", "schema_of"]

READ_BUFFER_BYTES = 1 << 20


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
    """`is_passed_on` is for a job that writes Parquet, and so needs only the edits of each row."""
    keys, first, partitions = header.keys, 1, _partitions(name)
    layout = shape_of(keys)
    read = list(range(len(keys)))
    # In a service's own shape, other columns can change the text.
    if is_passed_on and isinstance(layout, Layout) and not layout.escaped and DELETED_MARK not in keys:
        read = [at for at in read if keys[at] in (header.text, *layout.texts, layout.title, layout.lang)]
    try:
        for typed in _open(name, file).iter_batches(BATCH_RECORDS, use_threads=False):
            for key in header.cells[typed.num_columns :]:
                typed = typed.append_column(key, pa.array([partitions[key]] * len(typed), pa.string()))
            columns = [plain(typed.column(place), keys[place] == header.text) for place in read]
            rows = Rows([keys[place] for place in read], list(map(list, zip(*columns, strict=True))))
            yield Batch(name, range(first, first + len(rows)), rows, typed=typed if is_passed_on else None)
            first += len(rows)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        damage = Unreadable(Reason.UNSUPPORTED_FORMAT, f"the rest of the file cannot be read: {error}")
        yield Batch(name, broken=[Broken(name, first, damage, is_cut=True)])


def plain(column: Any, is_text: bool) -> list[Any]:
    """As JSON has them. A missing text is an empty one, as in CSV."""
    kind = column.type
    if is_text and (pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_null(kind)):
        column = column.cast(kind := pa.string())
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    values: list[Any] = column.to_pylist()
    if is_text:
        return ["" if value is None else value for value in values] if column.null_count else values
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
        return values
    return list(orjson.loads(orjson.dumps(values, _as_string, orjson.OPT_NON_STR_KEYS)))


def _as_string(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
