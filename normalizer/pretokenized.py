"""Posts that come as lists of tokens."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from normalizer.results import Edit

# Tokenizers such as spaCy's part these from what they belong to: #tbt, $BAC, u/name, co-op, boi's.
_HOLDS_THE_NEXT = frozenset("#$@/-")
_HOLDS_THE_LAST = re.compile(r"[/-]|n?['’](?:s|t|d|m|re|ve|ll)", re.IGNORECASE).fullmatch


def edit_as_written(tokens: Sequence[str], edits_of: Callable[[str], Sequence[Edit]]) -> list[str]:
    """Put together what a tokenizer has parted, and leave those parts as they are."""
    is_joined = [last in _HOLDS_THE_NEXT or bool(_HOLDS_THE_LAST(token)) for last, token in pairwise(tokens)]
    pieces = [token + " " * (not joined) for token, joined in zip(tokens, [*is_joined, True], strict=False)]
    starts = list(accumulate(map(len, pieces), initial=0))[:-1]
    seams = {start for start, joined in zip(starts[1:], is_joined, strict=True) if joined}
    edits = [edit for edit in edits_of("".join(pieces)) if seams.isdisjoint(range(edit.start, edit.end + 1))]
    return edit_tokens(tokens, edits, starts)


def edit_tokens(tokens: Sequence[str], edits: Sequence[Edit], starts: Sequence[int] = ()) -> list[str]:
    """Apply edits that were made to the tokens joined by spaces, or so that they had these starts."""
    starts, outputs = starts or token_starts(tokens), list(tokens)
    for edit in reversed(edits):
        first, last = bisect_right(starts, edit.start) - 1, bisect_right(starts, edit.end - 1) - 1
        before, after = outputs[first][: edit.start - starts[first]], outputs[last][edit.end - starts[last] :]
        outputs[first : last + 1] = [before + edit.replacement + after] + [""] * (last - first)
    return outputs


def token_starts(tokens: Sequence[str]) -> list[int]:
    """Where each token starts when they are joined by spaces."""
    return list(accumulate((len(token) + 1 for token in tokens), initial=0))[:-1]
