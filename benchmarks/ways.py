"""The same posts in each container and export that `normalize` reads."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable
from compression import zstd

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import texts


def _records(posts: list[str]) -> list[dict[str, str]]:
    return list(map(orjson.loads, texts.flat_records(posts)))


def _packed(compress: Callable[[bytes], bytes]) -> Callable[[list[str]], bytes]:
    return lambda posts: compress(texts.jsonl_file(posts))


def _zip(content: bytes) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("posts.jsonl", content)
    return packed.getvalue()


def _tar(content: bytes) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        (info := tarfile.TarInfo("posts.jsonl")).size = len(content)
        archive.addfile(info, io.BytesIO(content))
    return gzip.compress(packed.getvalue())


def _columns(posts: list[str]) -> bytes:
    records = _records(posts)
    return orjson.dumps(
        {key: {str(row): each[key] for row, each in enumerate(records)} for key in records[0]}
    )


def _parquet(posts: list[str]) -> bytes:
    pq.write_table(pa.Table.from_pylist(_records(posts)), packed := io.BytesIO())
    return packed.getvalue()


def rows_in(parquet: bytes) -> int:
    return int(pq.read_metadata(io.BytesIO(parquet)).num_rows)


WAYS_IN = {
    "JSON Lines": ("posts.jsonl", texts.jsonl_file),
    "Parquet, in and out": ("posts.parquet", _parquet),
    "Zstandard": ("posts.jsonl.zst", _packed(zstd.compress)),
    "xz": ("posts.jsonl.xz", _packed(lzma.compress)),
    "bzip2": ("posts.jsonl.bz2", _packed(bz2.compress)),
    "zip": ("posts.zip", _packed(_zip)),
    "tar.gz": ("posts.tar.gz", _packed(_tar)),
    "a nested export": ("export.json", lambda posts: orjson.dumps({"messages": _records(posts)})),
    "pandas' columns": ("columns.json", _columns),
}
