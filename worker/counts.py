"""What happened to a run of records."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(slots=True)
class Counts:
    """Each record gave posts or deletes, or is counted once in `skipped`, `tombstones` or `dead`."""

    records: int = 0
    skipped: int = 0
    tombstones: int = 0
    deletes: int = 0
    posts: Counter[str] = field(default_factory=Counter)  # by status
    dead: Counter[str] = field(default_factory=Counter)  # by reason
    rules: Counter[str] = field(default_factory=Counter)  # edits, by rule

    def __iadd__(self, other: Counts) -> Self:
        self.records += other.records
        self.skipped += other.skipped
        self.tombstones += other.tombstones
        self.deletes += other.deletes
        for own, more in (self.posts, other.posts), (self.dead, other.dead), (self.rules, other.rules):
            for name, count in more.items():
                own[name] = own.get(name, 0) + count
        return self

    def __add__(self, other: Counts) -> Counts:
        return Counts().__iadd__(self).__iadd__(other)

    def to_dict(self) -> dict[str, Any]:
        return {
            "records": self.records,
            "skipped": self.skipped,
            "tombstones": self.tombstones,
            "deletes": self.deletes,
            "posts": dict(self.posts),
            "dead": dict(self.dead),
            "rules": dict(self.rules),
        }

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Counts:
        """A missing count is zero and an unknown one is ignored, so rows of other releases open."""
        return cls(
            fields.get("records", 0),
            fields.get("skipped", 0),
            fields.get("tombstones", 0),
            fields.get("deletes", 0),
            Counter(fields.get("posts", {})),
            Counter(fields.get("dead", {})),
            Counter(fields.get("rules", {})),
        )
