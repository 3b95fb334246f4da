"""`tweetnorm suggest`: the words that a team may want to add to its replacements."""

import re
import sys
from collections import Counter
from collections.abc import Iterator

import click

from normalizer import Normalizer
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
# Unknown words that were left alone in {posts}, the most frequent first.
# The candidates are guesses. Correct or delete each, then pass this file to --replacements.
"""
# No dictionary lists 4th, 90s or 7pm, and they would crowd out the slang.
QUANTITY = re.compile(r"\d+(st|nd|rd|th|'?s|am|pm|k|x)")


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
    """List frequent unknown words, as a file for --replacements.

    Reads any file that normalize reads, or - for standard input. Each word comes with its best candidate,
    or is commented out if it has none. Words in your --replacements or --keep are not listed again.

    \b
    Example:
      tweetnorm suggest tweets.jsonl --top 20 > slang.tsv
    """
    reader, words, posts, failed = Reader(read_options), Counter[str](), 0, False
    sources = open_sources(files, read_options, file_options)
    for source in sources:
        for batch in source.batches():
            texts, broken = english_texts(batch, reader)
            words.update(normalizer.unknown_words(texts))
            posts += len(texts)
            for part in broken:
                click.echo(printable(str(part)), err=True)
                failed = True

    listed = [word for word, count in words.items() if count >= min_count and not QUANTITY.fullmatch(word)]
    listed.sort(key=lambda word: (-words[word], word))
    lines = "".join(f"{line}\n" for word in listed[:top] for line in entry(word, words[word], normalizer))
    with destination(None, sources) as write:
        write((HEADING.format(posts=counted(posts, "post")) + lines).encode())
    sys.exit(1 if failed else 0)


def english_texts(batch: Batch, reader: Reader) -> tuple[list[str], list[Broken]]:
    texts, broken = [], list(batch.broken)
    for record in batch.records():
        try:
            posts = filter(is_post, reader.read(record.value))
            texts += [post.text for post in posts if not is_other_language(post.lang)]
        except Unreadable as error:
            broken.append(batch.broken_at(record.offset, error))
    return texts, broken


def entry(word: str, count: int, normalizer: Normalizer) -> Iterator[str]:
    """The count has a line of its own, as the replacements file has only two columns."""
    yield ""
    if candidate := normalizer.best_candidate(word):
        yield f"# {counted(count, 'time')}; {candidate.rule}, confidence {candidate.confidence:.2f}"
        yield f"{printable(word)}\t{printable(candidate.text)}"
    else:
        yield f"# {counted(count, 'time')}; no candidate"
        yield f"# {printable(word)}\t"
