"""A post, whatever shape it came in, and the options for finding it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

Fields = dict[str, Any]


@dataclass(slots=True)
class Post:
    text: str
    id: str | None
    lang: str | None
    extra: Fields


@dataclass(slots=True)
class Posts:
    """The posts of a batch of records, as parallel lists."""

    texts: Sequence[str]
    ids: Sequence[str | None]
    langs: Sequence[str | None]
    extras: Sequence[Fields]
    origins: Sequence[int]  # the place of each post's record in the batch
    indexes: Sequence[int]  # the place of each post in its record

    @classmethod
    def of(cls, posts: Sequence[Post], origins: Sequence[int], indexes: Sequence[int]) -> Posts:
        texts, ids = [post.text for post in posts], [post.id for post in posts]
        return cls(
            texts, ids, [post.lang for post in posts], [post.extra for post in posts], origins, indexes
        )

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, part: slice) -> Posts:
        return Posts(*(getattr(self, column)[part] for column in self.__slots__))

    def at(self, places: Collection[int]) -> Posts:
        return Posts(*(list(map(getattr(self, column).__getitem__, places)) for column in self.__slots__))


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Fields are dotted paths. `extra` names the other fields to keep; None keeps them all."""

    text_field: str | None = None
    id_field: str | None = None
    extra: tuple[str, ...] | None = None
