"""Annotated posts, in the JSON of the W-NUT 2015 task or the `.norm` format of MultiLexNorm."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from normalizer.errors import CorpusError
from normalizer.languages import Language
from normalizer.pretokenized import token_starts
from normalizer.text.stretching import capped
from normalizer.text.tokens import Tokens


class Marked(NamedTuple):
    """A post, and the right text for some of its spans: None where that is the word as it stands."""

    text: str
    gold: Mapping[tuple[int, int], str | None]


@dataclass(frozen=True, slots=True)
class Example:
    """A post's tokens, and the lower-case standard text of each: "" where merged into the one before."""

    tokens: list[str]
    gold: list[str]
    identity: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    def marked(self) -> Marked:
        spans = zip(self.tokens, self.gold, token_starts(self.tokens), strict=True)
        return Marked(
            self.text,
            {
                (start, start + len(token)): None if gold == token.lower() else gold
                for token, gold, start in spans
            },
        )


def read_corpus(path: Path) -> list[Example]:
    try:
        content = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CorpusError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    is_json = path.suffix.lower() == ".json" or "".join(content[:200].split()).startswith("[{")
    examples = list(_read_json(path, content) if is_json else _read_norm(path, content))
    if not examples:
        raise CorpusError(f"{path} holds no annotated posts.")
    return examples


def _read_json(path: Path, content: str) -> Iterator[Example]:
    try:
        posts = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise CorpusError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    for number, post in enumerate(posts if isinstance(posts, list) else [posts], 1):
        match post:
            case {"input": [*tokens], "output": [*gold], **identity} if len(tokens) == len(gold) and all(
                isinstance(token, str) for token in tokens + gold
            ):
                yield Example(
                    tokens, [text.lower() for text in gold], {str(k): v for k, v in identity.items()}
                )
            case _:
                raise CorpusError(
                    f'{path}, post {number}: expected "input" and "output", as many strings in each.'
                )


def _read_norm(path: Path, content: str) -> Iterator[Example]:
    lines = enumerate(content.split("\n"), 1)
    for has_text, post in groupby(lines, key=lambda numbered: bool(numbered[1].strip())):
        if has_text:
            pairs = [_norm_pair(path, number, line) for number, line in post]
            yield Example([token for token, _ in pairs], [gold for _, gold in pairs])


def _norm_pair(path: Path, number: int, line: str) -> tuple[str, str]:
    token, tab, gold = line.partition("\t")
    if not tab or "\t" in gold.rstrip():
        raise CorpusError(f"{path}, line {number}: expected a token, a tab and its standard form.")
    return token.strip(), gold.strip().lower()


def folds[T](examples: Sequence[T], count: int) -> Iterator[tuple[list[T], list[T]]]:
    """Each fold's (other posts, own posts)."""
    for fold in range(count):
        yield (
            [each for place, each in enumerate(examples) if place % count != fold],
            list(examples[fold::count]),
        )


def aligned(posts: Sequence[Marked], language: Language) -> tuple[Tokens, dict[int, str]]:
    """Tokenize as at run time, and give the right text of each word that is one marked span."""
    tokens = language.tokenize([post.text for post in posts])
    by_span = {
        (offset + start, offset + end): text
        for post, offset in zip(posts, tokens.offsets, strict=False)
        for (start, end), text in post.gold.items()
    }
    words = tokens.words()
    spans = zip(tokens.starts[words].tolist(), tokens.ends[words].tolist(), strict=True)
    return tokens, {
        token: tokens.key(token) if (text := by_span[span]) is None else text
        for token, span in zip(words.tolist(), spans, strict=True)
        if span in by_span
    }


def count_pairs(posts: Sequence[Marked], language: Language) -> dict[str, dict[str, int]]:
    """How often each word became each text, itself included, most often first. Merges are left out."""
    tokens, gold = aligned(posts, language)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for token, text in gold.items():
        if text and gold.get(token + 1) != "" and (word := tokens.key(token))[0] not in "@#":
            counts[word][text] += 1
    return {word: dict(counts[word].most_common()) for word in sorted(counts)}


def count_labels(posts: Sequence[Marked], language: Language) -> dict[str, dict[str, int]]:
    """The same, with every length of a stretch counted as one word."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, texts in count_pairs(posts, language).items():
        for text, count in texts.items():
            counts[capped(word)][capped(text)] += count
    return {word: dict(texts.most_common()) for word, texts in counts.items()}
