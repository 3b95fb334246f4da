"""The four kinds of compression, told by their first bytes when reading and by their suffix when writing."""

import re
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple


class Kind(NamedTuple):
    magic: bytes  # a pattern
    module: str  # under `compression`, and imported only if it is met
    level: dict[str, int]  # quick enough not to hold up the work


KINDS = {
    ".gz": Kind(rb"\x1f\x8b", "gzip", {"compresslevel": 4}),
    ".bz2": Kind(rb"BZh[1-9](?:1AY&SY|\x17rE8P)", "bz2", {}),
    ".xz": Kind(rb"\xfd7zXZ\0", "lzma", {"preset": 1}),
    ".zst": Kind(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", "zstd", {}),
}
ZSTD_WINDOW_BITS = 31  # that of Reddit's dumps


def suffixes(name: str) -> tuple[str, str]:
    """That of the format, and that of the compression or none."""
    path = PurePath(name.lower())
    return (PurePath(path.stem).suffix, path.suffix) if path.suffix in KINDS else (path.suffix, "")


def unpacking(file: Any) -> Any:
    """What a file that can be peeked at holds."""
    start = file.peek(10)
    if not (kind := next((kind for kind in KINDS.values() if re.match(kind.magic, start)), None)):
        return file
    module = import_module(f"compression.{kind.module}")
    if kind.module == "zstd":
        return module.open(file, options={module.DecompressionParameter.window_log_max: ZSTD_WINDOW_BITS})
    return module.open(file)


def packing(file: Any, suffix: str) -> Any:
    module = import_module(f"compression.{KINDS[suffix].module}")
    if suffix == ".gz":  # with no name and no time, so that equal outputs are equal files
        return module.GzipFile("", "wb", fileobj=file, mtime=0, **KINDS[suffix].level)
    return module.open(file, "wb", **KINDS[suffix].level)


def damage() -> tuple[type[Exception], ...]:
    """What reading a damaged file can raise. An `except` clause calls this only once something has."""
    import lzma
    import tarfile
    import zipfile
    import zlib
    from compression.zstd import ZstdError

    return OSError, EOFError, zlib.error, lzma.LZMAError, ZstdError, tarfile.TarError, zipfile.BadZipFile
