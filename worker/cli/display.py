"""Records and counters as a person reads them."""

import click

from schemas import DeadLetter
from schemas.output import as_shown
from schemas.post import Fields
from worker.counts import Counts
from worker.terminal import printable

PREVIEW_BYTES = 80


def before_and_after(record: Fields) -> str:
    """Two lines with the edits in colour and their rules after, or one where there is no more to show."""
    shown = as_shown(record)
    text, rules = shown["text"], dict.fromkeys(edit["rule"] for edit in record.get("edits", ()))
    legend = f"  {click.style(printable(f'[{", ".join(rules)}]'), dim=True)}" if rules else ""
    if not shown["edits"]:
        side = "+" if "normalized" in record else "-"
        return f"{side if record['status'] == 'normalized' else '='} {printable(text)}{legend}"
    before, after, at = "", "", 0
    for edit in record["edits"]:
        between, at = printable(text[at : edit["start"]]), edit["end"]
        before += between + click.style(printable(edit["original"]), fg="red", underline=True)
        after += between + click.style(printable(edit["replacement"]), fg="green", bold=True)
    rest = printable(text[at:])
    return f"- {before}{rest}\n+ {after}{rest}{legend}"


def letter_line(letter: DeadLetter) -> str:
    preview = letter.raw[:PREVIEW_BYTES].decode(errors="backslashreplace")
    is_whole = letter.size <= min(PREVIEW_BYTES, len(letter.raw))
    more = "" if is_whole else f"... ({letter.size:,} bytes{', cut' if letter.cut else ''})"
    source = f"{letter.topic}:{letter.partition}:{letter.offset}"
    return printable(f"{source}  {letter.reason}: {letter.detail}  | {preview}{more}")


def counters_table(counts: Counts) -> str:
    rows = []
    for title, parts in ("edits", counts.rules), ("posts", counts.posts), ("dead letters", counts.dead):
        rows += [(title, parts.total()), *((f"  {printable(name)}", n) for name, n in parts.most_common())]
    rows += [("deletes", counts.deletes), ("skipped", counts.skipped), ("tombstones", counts.tombstones)]
    rows += [("records read", counts.records)]
    return "\n".join(map(table_line, rows))


def table_line(row: tuple[str, int]) -> str:
    return f"{row[0]:<22}{row[1]:>14,}"
