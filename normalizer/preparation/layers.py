"""Puts edits together: those of different rules, and those made to a text that was mended first."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter

from normalizer.results import Edit, apply_edits

_START = attrgetter("start")


def without_overlaps(edits: list[Edit]) -> list[Edit]:
    """In order. Of two that overlap, the one that starts first stays, or else the earlier in the list."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=_START):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def composed(text: str, repairs: list[Edit], later: list[Edit]) -> list[Edit]:
    """Edits to `text` that give what `later` give after `repairs`. One that overlaps a repair takes it in."""
    mended = apply_edits(text, repairs)
    # How far each repair and those before it move the text, and where it stands in the mended text.
    shifts = list(accumulate((len(each.replacement) - len(each.original) for each in repairs), initial=0))
    starts = [each.start + shift for each, shift in zip(repairs, shifts, strict=False)]
    ends = [each.end + shift for each, shift in zip(repairs, shifts[1:], strict=True)]

    groups: list[tuple[int, int, list[Edit]]] = []  # the repairs from one to another, and the edits in them
    for edit in later:
        first, last = bisect_right(ends, edit.start), bisect_left(starts, edit.end)
        if groups and first < groups[-1][1]:
            first, _, members = groups.pop()
        else:
            members = []
        members.append(edit)
        groups.append((first, last, members))

    edits, done = [], 0
    for first, last, members in groups:
        start, end = members[0].start, members[-1].end
        if first < last:
            start, end = min(start, starts[first]), max(end, ends[last - 1])
        inside = [replace(each, start=each.start - start, end=each.end - start) for each in members]
        replacement, confidence = apply_edits(mended[start:end], inside), min(e.confidence for e in members)
        start, end = start - shifts[first], end - shifts[last]
        edits += repairs[done:first]
        if replacement != text[start:end]:
            edits.append(Edit(start, end, text[start:end], replacement, members[-1].rule, confidence))
        done = last
    return edits + repairs[done:]
