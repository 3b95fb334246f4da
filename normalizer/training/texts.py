"""Parts the unannotated posts into those that are counted and those that the ranker learns from.

The second kind is left out of every count, so that it is as new to training as a user's post.
"""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from normalizer.languages import Language, source_file
from normalizer.languages.base import table_rows
from normalizer.training.corpus import Marked
from normalizer.training.sources import PublicData

# One post in this many is held out.
HELD_OUT = 10

_MARK = re.compile(r"\{([^{}>]+)>([^{}]+)\}")


def training_rows(language: Language, name: str) -> list[list[str]]:
    return table_rows(source_file(language.settings["tag"], name))


def variants(language: Language) -> dict[str, str]:
    """What each of many rarer spellings stands for, which may be itself."""
    return {row[0]: row[-1] for row in training_rows(language, "variants.tsv")}


def _written(line: str, language: Language) -> Marked:
    """In a written example, every word is right but those marked {written>standard}."""
    text, changes = "", {}
    for place, piece in enumerate(pieces := _MARK.split(line)):
        if place % 3 == 1:
            changes[len(text)] = pieces[place + 1].lower()
        text += piece if place % 3 < 2 else ""
    tokens = language.tokenize([text])
    starts, ends = (
        (each[tokens.words()] - tokens.offsets[0]).tolist() for each in (tokens.starts, tokens.ends)
    )
    return Marked(text, {(start, end): changes.get(start) for start, end in zip(starts, ends, strict=True)})


def digest(post: str) -> str:
    """Labels name a post by this, since the project holds none of the posts."""
    return hashlib.sha256(post.encode()).hexdigest()[:10]


@dataclass(frozen=True, slots=True)
class Texts:
    informal: list[str]
    edited: list[str]
    held_conversation: list[str]
    held_tweets: list[str]
    held_finance: list[str]
    held_edited: list[str]
    labelled: list[Marked]
    written: list[Marked]

    @classmethod
    def of(cls, data: PublicData, language: Language) -> Self:
        labels: dict[str, dict[tuple[int, int], str | None]] = defaultdict(dict)
        for post, start, end, *text in training_rows(language, "labels.tsv"):
            labels[post][int(start), int(end)] = text[0] if text else None

        labelled: list[Marked] = []
        parts: list[tuple[list[str], list[str]]] = []
        for posts in data.conversation(), data.tweets(), data.finance(), data.edited():
            parts.append(([], []))
            for post in dict.fromkeys(posts):
                if (name := digest(post)) in labels:
                    labelled.append(Marked(post, labels.pop(name)))
                else:
                    parts[-1][int(name, 16) % HELD_OUT == 0].append(post)
        written = [_written(line, language) for (line,) in training_rows(language, "examples.txt")]
        counted, (conversation, tweets, finance, edited) = zip(*parts, strict=True)
        informal = [post for posts in counted[:-1] for post in posts]
        return cls(informal, counted[-1], conversation, tweets, finance, edited, labelled, written)
