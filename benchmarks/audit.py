"""Draws edits at random for a reader to judge: python -m benchmarks.audit POSTS odd|even [SEED]

The odd lines of a file are for development, and the even ones for reporting.
"""

import random
import sys
from pathlib import Path

from normalizer import Normalizer

MOST_EDITS = 400


def main(path: str, half: str, seed: str = "0") -> None:
    posts = Path(path).read_text(encoding="utf-8").split("\n")[("odd", "even").index(half) :: 2]
    edits = [(result.text, edit) for result in Normalizer().normalize_batch(posts) for edit in result.edits]
    print(f"{len(edits):,} edits in {len(posts):,} posts", file=sys.stderr)
    for number, (text, edit) in enumerate(random.Random(seed).sample(edits, min(MOST_EDITS, len(edits))), 1):
        print(f"{number}|{text[: edit.start]}[[{edit.original} -> {edit.replacement}]]{text[edit.end :]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
