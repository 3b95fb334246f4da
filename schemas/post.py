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
    platform: str | None = None
    author_id: str | None = None
    created_at: str | None = None


class Deletion(Post):
    """A notice that a post is gone. It passes through envelopes and pages as a post does."""

    __slots__ = ()

    @classmethod
    def of(cls, post_id: str | None, platform: str | None) -> Deletion:
        return cls("", post_id, None, {}, platform)


def is_post(found: Post) -> bool:
    return type(found) is not Deletion


@dataclass(slots=True)
class Posts:
    """The posts of a batch of records, as parallel lists."""

    texts: Sequence[str]
    ids: Sequence[str | None]
    langs: Sequence[str | None]
    extras: Sequence[Fields]
    platforms: Sequence[str | None]
    authors: Sequence[str | None]
    times: Sequence[str | None]
    origins: Sequence[int]  # the place of each post's record in the batch
    indexes: Sequence[int]  # the place of each post in its record

    @classmethod
    def of(cls, posts: Sequence[Post], origins: Sequence[int], indexes: Sequence[int]) -> Posts:
        return cls(
            [post.text for post in posts],
            [post.id for post in posts],
            [post.lang for post in posts],
            [post.extra for post in posts],
            [post.platform for post in posts],
            [post.author_id for post in posts],
            [post.created_at for post in posts],
            origins,
            indexes,
        )

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def columns(self) -> list[Sequence[Any]]:
        return [getattr(self, name) for name in self.__slots__]

    def __getitem__(self, part: slice) -> Posts:
        return Posts(*(column[part] for column in self.columns))

    def at(self, places: Collection[int]) -> Posts:
        return Posts(*(list(map(column.__getitem__, places)) for column in self.columns))


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Fields are dotted paths. `extra` names the other fields to keep; None keeps them all.

    `omit` names the fields of the output record to leave out.
    """

    text_field: str | None = None
    id_field: str | None = None
    extra: tuple[str, ...] | None = None
    omit: frozenset[str] = frozenset()

    @property
    def kept(self) -> tuple[str, ...] | None:
        return () if "extra" in self.omit else self.extra

    @property
    def drops_copies(self) -> bool:
        return "text" in self.omit and self.kept != ()
