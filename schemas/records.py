"""Raw records, from a topic or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, overload

import orjson


class RawRecord(Protocol):
    """A value of None is a tombstone."""

    @property
    def topic(self) -> str: ...
    @property
    def partition(self) -> int: ...
    @property
    def offset(self) -> int: ...
    @property
    def value(self) -> bytes | None: ...


class RawRecords(Protocol):
    """Records as parallel lists, which spares making an object for each."""

    @property
    def topic(self) -> str: ...
    @property
    def partitions(self) -> Sequence[int]: ...
    @property
    def offsets(self) -> Sequence[int]: ...
    @property
    def values(self) -> Sequence[bytes | None]: ...
    def record(self, place: int) -> RawRecord: ...


@dataclass(frozen=True, slots=True)
class Rows(Sequence[bytes]):
    """The rows of a table as flat JSON records, each of which is written only if it is asked for."""

    keys: Sequence[str]
    cells: list[list[Any]]  # (rows, keys)

    def __len__(self) -> int:
        return len(self.cells)

    @overload
    def __getitem__(self, place: int) -> bytes: ...
    @overload
    def __getitem__(self, place: slice) -> Self: ...
    def __getitem__(self, place: int | slice) -> bytes | Rows:
        if isinstance(place, slice):
            return Rows(self.keys, self.cells[place])
        return orjson.dumps(dict(zip(self.keys, self.cells[place], strict=True)))
