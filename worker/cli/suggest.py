"""`tweetnorm suggest`: the words that a team may want to add to its replacements."""

import re
import sys
from bisect import insort
from collections import Counter
from collections.abc import Iterator

import click

from normalizer import Candidate, Normalizer
from normalizer.languages.tags import is_other_language
from schemas import Reader, ReadOptions, Unreadable
from schemas.post import is_post
from worker.cli.model_options import model_options
from worker.cli.read_options import file_options, read_options
from worker.files import Broken, FileOptions, open_sources
from worker.files.destination import destination
from worker.files.records import Batch
from worker.files.report import counted
from worker.terminal import printable

HEADING = """\
# Words that were left alone in {posts} and may be worth a replacement, the most useful first.
# The candidates are guesses. Correct or delete each, then pass this file to --replacements.
"""
# No dictionary lists 4th, 90s or 7pm, and they would crowd out the slang.
QUANTITY = re.compile(r"\d+(st|nd|rd|th|'?s|am|pm|k|x)")
CAPITALIZED = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")  # inside a sentence
# A candidate below this is as good as none. It is also what a use of a word with none counts for.
LEAST_CONFIDENCE = 0.1
ONE_OFF = 0.75  # of each count: a word that was seen once seldom comes again


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-n", "--top", default=50, type=click.IntRange(1), help="How many words to list.")
@click.option("--min-count", default=1, type=click.IntRange(1), help="Leave out words seen less often.")
@read_options
@file_options
@model_options
def suggest(
    files: tuple[str, ...],
    top: int,
    min_count: int,
    read_options: ReadOptions,
    file_options: FileOptions,
    normalizer: Normalizer,
) -> None:
    """List the words that are most worth a replacement, as a file for --replacements.

    Reads any file that normalize reads, or - for standard input. Each word comes with its best candidate,
    or is commented out if it has none. Words in your --replacements or --keep are not listed again.

    \b
    Example:
      tweetnorm suggest tweets.jsonl --top 20 > slang.tsv
    """
    reader, words, posts, failed = Reader(read_options), Counter[str](), 0, False
    names = Counter[str]()
    sources = open_sources(files, read_options, file_options)
    for source in sources:
        for batch in source.batches():
            texts, broken = english_texts(batch, reader)
            words.update(normalizer.unknown_words(texts))
            names.update(map(str.lower, CAPITALIZED.findall("\n".join(texts))))
            posts += len(texts)
            for part in broken:
                click.echo(printable(str(part)), err=True)
                failed = True

    common = (word for word, count in words.items() if count >= max(min_count, names[word] + 1))
    found = most_useful(
        {word: words[word] for word in common if not QUANTITY.fullmatch(word)}, normalizer, top
    )
    lines = "".join(f"{line}\n" for word, candidate in found for line in entry(word, words[word], candidate))
    with destination(None, sources) as write:
        write((HEADING.format(posts=counted(posts, "post")) + lines).encode())
    sys.exit(1 if failed else 0)


def most_useful(
    counts: dict[str, int], normalizer: Normalizer, top: int
) -> list[tuple[str, Candidate | None]]:
    """By the right edits that each would add: its uses, times the chance that its candidate is right."""
    best: list[tuple[float, str, Candidate | None]] = []
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        uses = counts[word] - ONE_OFF
        if len(best) >= top and uses <= -best[top - 1][0]:
            break
        candidate = normalizer.best_candidate(word)
        if candidate and candidate.confidence >= LEAST_CONFIDENCE:
            insort(best, (-uses * candidate.confidence, word, candidate))
        elif not normalizer.is_familiar(word):
            insort(best, (-uses * LEAST_CONFIDENCE, word, None))
    return [(word, candidate) for _, word, candidate in best[:top]]


def english_texts(batch: Batch, reader: Reader) -> tuple[list[str], list[Broken]]:
    texts, broken = [], list(batch.broken)
    for record in batch.records():
        try:
            posts = filter(is_post, reader.read(record.value))
            texts += [post.text for post in posts if not is_other_language(post.lang)]
        except Unreadable as error:
            broken.append(batch.broken_at(record.offset, error))
    return texts, broken


def entry(word: str, count: int, candidate: Candidate | None) -> Iterator[str]:
    """The count has a line of its own, as the replacements file has only two columns."""
    yield ""
    if candidate:
        yield f"# {counted(count, 'time')}; {candidate.rule}, confidence {candidate.confidence:.2f}"
        yield f"{printable(word)}\t{printable(candidate.text)}"
    else:
        yield f"# {counted(count, 'time')}; no candidate"
        yield f"# {printable(word)}\t"
