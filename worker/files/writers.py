"""The output formats of `normalize`. Each renders every post as one row, without its line end."""

import csv
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from types import SimpleNamespace
from typing import Any

from schemas import Posts, ReadOptions
from schemas.copies import Copies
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


def _normalized(posts: Posts, results: Results) -> list[str]:
    return [result.normalized if result else text for text, result in zip(posts.texts, results, strict=True)]


def text_lines(posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
    for text in _normalized(posts, results):
        yield (LINE_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text).encode()


def result_lines(posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
    """For Parquet: what is added to a table's row."""
    return map(dump_json, _results(posts, results))


def post_lines(posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
    """For Parquet: a whole row, of a post that came in no table."""
    names = "text", "id", "lang", "extra", "platform", "author_id", "created_at"
    for result, *cells in zip(_results(posts, results), *posts.columns[: len(names)], strict=True):
        row = dict(zip(names, cells, strict=True))
        yield dump_json(row | result | {"extra": dump_json(row["extra"]).decode()})


def _results(posts: Posts, results: Results) -> Iterator[dict[str, Any]]:
    for text, result in zip(posts.texts, results, strict=True):
        if result:
            yield {"normalized": result.normalized, "status": result.status, "edits": result.edits}
        else:
            yield {"normalized": text, "status": "unchanged", "edits": ()}


def kept_columns(
    headers: Sequence[Header | None], options: ReadOptions, of_posts: Sequence[str]
) -> dict[str, str]:
    """The columns of all the inputs, each with the field of an output record that it would be in.

    None is an input that is no table.
    """
    fields: dict[str, str] = {}
    for header in headers:
        fields |= _fields_of(header) if header else {name: name for name in of_posts}
    return {key: field for key, field in fields.items() if field not in options.omit}


def _fields_of(header: Header) -> dict[str, str]:
    layout = Layout(keys := header.keys)
    own = {
        header.id: "id",
        layout.lang: "lang",
        layout.time: "created_at",
        layout.author: "author_id",
        layout.platform: "platform",
    }
    texts = *layout.texts, layout.title, header.text
    return {key: "text" if key in texts else own.get(key, "extra") for key in keys}


def added_columns(names: Sequence[str], taken: Container[str], options: ReadOptions) -> dict[str, str]:
    """The heading of each result."""
    headings = {name: name for name in names if name not in options.omit}
    for name in headings:
        while headings[name] in taken:
            headings[name] += "_new"
    return headings


class CsvWriter:
    """Writes the columns of all the inputs, and then the results."""

    def __init__(
        self, headers: Sequence[Header | None], options: ReadOptions, delimiter: str, escapes_formulas: bool
    ) -> None:
        self._options, self._escapes = options, escapes_formulas
        self._fields = kept_columns(headers, options, POST_COLUMNS)
        self._has_types = any(header and header.types is not None for header in headers)
        spelled = {
            key: cell
            for each in filter(None, headers)
            for key, cell in zip(each.keys, each.cells, strict=True)
        }
        added = added_columns(["normalized", "status"], self._fields, options)
        headings = [*(spelled.get(key, key) for key in self._fields), *added.values()]
        # `writerow` returns what `write` does. It quotes line breaks only if it ends rows with them.
        self._write_row = csv.writer(
            SimpleNamespace(write=lambda row: row[:-2].encode()), delimiter=delimiter
        ).writerow
        self.heading: bytes = self._write_row(map(as_text, headings) if escapes_formulas else headings)

    def table_rows(self, posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
        table = batch.values
        assert isinstance(table, Rows)
        rows = [table.cells[origin] for origin in posts.origins]
        if "text" in self._options.omit:
            rows = [self._without_copies(*each, table.keys) for each in zip(posts.texts, rows, strict=True)]
        columns: Iterable[Iterable[str]] = zip(*rows, strict=True)
        if self._has_types:
            columns = (map(_as_cell, column) for column in columns)
        return self._rows(dict(zip(table.keys, columns, strict=True)), posts, results)

    def _without_copies(self, text: str, row: list[Any], keys: Sequence[str]) -> list[Any]:
        without = Copies(text, self._options.text_field).without
        cells = zip(keys, row, strict=True)
        return [
            without({key: cell}).get(key, "") if self._fields.get(key) == "extra" else cell
            for key, cell in cells
        ]

    def post_rows(self, posts: Posts, results: Results, maker: Maker, batch: Batch) -> Iterator[bytes]:
        ids, langs = ([cell or "" for cell in column] for column in (posts.ids, posts.langs))
        # Lazily, as one that cannot be written is to cost only its own row.
        extras = (dump_json(extra).decode() if extra else "" for extra in posts.extras)
        return self._rows(
            dict(zip(POST_COLUMNS, (ids, langs, posts.texts, extras), strict=True)), posts, results
        )

    def _rows(self, given: Mapping[str, Iterable[str]], posts: Posts, results: Results) -> Iterator[bytes]:
        columns = [given.get(key, repeat("", len(posts))) for key in self._fields]
        columns = [_shielded(column, posts.texts) for column in columns] if self._escapes else columns
        if "normalized" not in self._options.omit:
            normalized = _normalized(posts, results)
            columns.append(map(as_text, normalized) if self._escapes else normalized)
        statuses = [result.status if result else "unchanged" for result in results]
        return map(self._write_row, zip(*columns, statuses, strict=True))


def _as_cell(value: Any) -> str:
    return value if type(value) is str else "" if value is None else dump_json(value).decode()


def _shielded(cells: Iterable[str], texts: Sequence[str]) -> Iterator[str]:
    """A number in another column than the text's, such as a longitude, must stay a number."""
    return (
        cell if cell[:1].isalnum() or (cell != text and NUMBER.fullmatch(cell)) else as_text(cell)
        for text, cell in zip(texts, cells, strict=True)
    )


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if cell.lstrip()[:1] in FORMULA_STARTS else cell
