"""The output formats of `normalize`. Each renders every post as one row, without its line end."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from types import SimpleNamespace

from schemas import Posts, ReadOptions
from schemas.copies import Copies
from schemas.fields import first_named, keys_named
from schemas.flat import Layout
from schemas.output import Maker, dump_json
from schemas.records import Rows
from worker.files.header import Header
from worker.files.records import Batch
from worker.pipeline import Results

LINE_BREAK = re.compile(r"\r\n|[\r\n]")
FORMULA_STARTS = frozenset("=+-@＝＋－＠")
NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
POST_COLUMNS = ("id", "lang", "text", "extra")
RESULT_COLUMNS = ("normalized", "status")


def _normalized(posts: Posts, results: Results) -> list[str]:
    return [result.normalized if result else text for text, result in zip(posts.texts, results, strict=True)]


def text_lines(posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
    for text in _normalized(posts, results):
        yield (LINE_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text).encode()


class CsvWriter:
    """Writes the columns of all the inputs, and then the results. None is an input that is no table."""

    def __init__(self, headers: Sequence[Header | None], options: ReadOptions) -> None:
        self._options = options
        headings: dict[str, str] = {}
        self._fields: dict[str, str] = {}
        for header in headers:
            keys, cells = (header.keys, header.cells) if header else (POST_COLUMNS, POST_COLUMNS)
            self._fields |= (fields := _fields_of(keys, options if header else ReadOptions()))
            headings |= {
                key: cell for key, cell in zip(keys, cells, strict=True) if fields[key] not in options.omit
            }
        self._keys = list(headings)
        added = [name + "_new" * (name in headings) for name in RESULT_COLUMNS if name not in options.omit]
        # `writerow` returns what `write` does. It quotes line breaks only if it ends rows with them.
        self._write_row = csv.writer(SimpleNamespace(write=lambda row: row[:-2].encode())).writerow
        self.heading: bytes = self._write_row(map(as_text, [*headings.values(), *added]))

    def table_rows(self, posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
        table = batch.values
        assert isinstance(table, Rows)
        rows = [table.cells[origin] for origin in posts.origins]
        if "text" in self._options.omit:
            rows = [self._without_copies(*each, table.keys) for each in zip(posts.texts, rows, strict=True)]
        columns = zip(*rows, strict=True)
        return self._rows(dict(zip(table.keys, columns, strict=True)), posts, results)

    def _without_copies(self, text: str, row: list[str], keys: Sequence[str]) -> list[str]:
        is_copy = Copies(text, self._options.text_field).is_one
        cells = zip(keys, row, strict=True)
        return ["" if self._fields[key] == "extra" and is_copy(cell, key) else cell for key, cell in cells]

    def post_rows(self, posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
        ids, langs = ([cell or "" for cell in column] for column in (posts.ids, posts.langs))
        # Lazily, as one that cannot be written is to cost only its own row.
        extras = (dump_json(extra).decode() if extra else "" for extra in posts.extras)
        return self._rows(
            dict(zip(POST_COLUMNS, (ids, langs, posts.texts, extras), strict=True)), posts, results
        )

    def _rows(self, given: Mapping[str, Iterable[str]], posts: Posts, results: Results) -> Iterator[bytes]:
        columns = [_shielded(given.get(key, repeat("")), posts.texts) for key in self._keys]
        if "normalized" not in self._options.omit:
            columns.append(map(as_text, _normalized(posts, results)))
        statuses = [result.status if result else "unchanged" for result in results]
        return map(self._write_row, zip(*columns, statuses, strict=True))


def _fields_of(keys: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """The field of an output record that each column would be in."""
    layout = Layout(keys)
    own = {
        layout.lang: "lang",
        layout.time: "created_at",
        layout.author: "author_id",
        layout.platform: "platform",
    }
    own[first_named(keys, [options.id_field]) if options.id_field else layout.id] = "id"
    named = keys_named(keys, filter(None, [options.text_field])).values()
    return {key: "text" if key in (*layout.texts, *named) else own.get(key, "extra") for key in keys}


def _shielded(cells: Iterable[str], texts: Sequence[str]) -> Iterator[str]:
    """A number in another column than the text's, such as a longitude, must stay a number."""
    return (
        cell if cell[:1].isalnum() or (cell != text and NUMBER.fullmatch(cell)) else as_text(cell)
        for text, cell in zip(texts, cells, strict=False)
    )


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if cell.lstrip()[:1] in FORMULA_STARTS else cell
