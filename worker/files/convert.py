"""Turns batches of a file's records into blocks of output."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from normalizer import Normalizer
from schemas import ReadOptions, Reason, Unreadable
from worker.counts import Counts
from worker.files.records import Batch, Converted, FileError
from worker.files.source import Source
from worker.files.writers import CsvWriter, post_lines, result_lines, text_lines
from worker.pipeline import Outcome, Pipeline, Render

DELIMITERS = {"csv": ",", "tsv": "\t"}


class Converter:
    """`to` is text, jsonl, csv, tsv or parquet. `heading` goes before the first block."""

    def __init__(
        self,
        normalizer: Normalizer,
        read_options: ReadOptions,
        sources: Sequence[Source],
        to: str,
        escapes_formulas: bool = True,
    ) -> None:
        self.heading = b""
        self._to = to
        render: Render | None = None
        render_table = render
        if to == "text":
            if "normalized" in read_options.omit:
                raise FileError("--omit normalized leaves nothing to write as text. Add --to jsonl.")
            render, render_table = text_lines, text_lines
            read_options = replace(read_options, extra=())
        elif to == "parquet":
            render, render_table = post_lines, result_lines
        elif delimiter := DELIMITERS.get(to):
            writer = CsvWriter(
                [source.header for source in sources], read_options, delimiter, escapes_formulas
            )
            render, render_table = writer.post_rows, writer.table_rows
            self.heading = writer.heading + b"\n"
        self._pipeline = Pipeline(normalizer, read_options, render=render)
        if to == "parquet":  # a table's ids pass on in their own column
            read_options = replace(read_options, id_field=None)
        self._table_pipeline = Pipeline(normalizer, read_options, render=render_table)

    def give_up_above(self, output_bytes: int) -> None:
        """From now on, raise `TooHeavy` for a record that gives more, before the memory is spent."""
        self._pipeline.reader.heaviest = self._table_pipeline.reader.heaviest = output_bytes

    def __call__(self, batch: Batch, source_format: str) -> Iterator[Converted]:
        pipeline = self._table_pipeline if source_format == "table" else self._pipeline
        while True:
            outcome = pipeline.process(batch)
            done, batch = batch.part(0, outcome.size), batch.part(outcome.size)
            yield self._converted(done, outcome, source_format)
            del outcome  # or two would be held at once
            if not batch.values:
                return

    def _converted(self, batch: Batch, outcome: Outcome, source_format: str) -> Converted:
        rows = outcome.outputs
        if source_format == self._to == "text" and (
            outcome.dead or outcome.skipped or outcome.deleted or batch.broken
        ):
            rows = line_for_line(batch, outcome) + [b""] * len(batch.broken)

        broken = batch.broken + [
            batch.broken_at(letter.offset, Unreadable(Reason(letter.reason), letter.detail))
            for letter in outcome.dead.values()
        ]
        broken.sort(key=lambda part: part.line or 0)
        unread = Counts(len(batch.broken), dead=Counter(part.error.reason.value for part in batch.broken))
        return Converted(
            b"\n".join([*rows, b""]), broken, outcome.counts() + unread, outcome.size, outcome.origins
        )


def line_for_line(batch: Batch, outcome: Outcome) -> list[bytes]:
    """Keep output lines level with input lines: a blank one stays, and a broken one is left empty."""
    rows: dict[int, list[bytes]] = {}
    for origin, output in zip(outcome.origins, outcome.outputs, strict=True):
        rows.setdefault(origin, []).append(output)
    return [
        row
        for place, value in enumerate(batch.values)
        for row in rows.get(place) or [value if value.isspace() else b""]
    ]
