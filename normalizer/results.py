"""What the normalizer returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

RULES = (
    "abbreviation",
    "participle",
    "apostrophe",
    "elongation",
    "split",
    "american",
    "acronym",
    "interjection",
    "spelling",
    "merge",
    "custom",
    "repair",
    "hashtag",
    "placeholder",
    "emoji",
)

Status = Literal["normalized", "unchanged", "other_language"]


@dataclass(slots=True)
class Edit:
    """`text[start:end]`, counted in code points, was `original` and becomes `replacement`."""

    start: int
    end: int
    original: str
    replacement: str
    rule: str
    confidence: float


@dataclass(slots=True)
class Result:
    """Applying `edits`, which are in order and never overlap, to `text` gives `normalized`."""

    text: str
    normalized: str
    edits: tuple[Edit, ...] = ()
    status: Status = "unchanged"


class Candidate(NamedTuple):
    text: str
    rule: str
    confidence: float


@dataclass(slots=True)
class Explanation:
    """Why the word at `start` was replaced or left. `score` is the detector's belief in noise."""

    start: int
    word: str
    score: float
    candidates: tuple[Candidate, ...]
    edit: Edit | None
    decision: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for edit in edits:
        pieces.append(text[done : edit.start] + edit.replacement)
        done = edit.end
    return "".join(pieces) + text[done:]
