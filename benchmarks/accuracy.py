"""The points of the chart: F1 on LexNorm2015's test set, as annotated, and posts a CPU-second."""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks.bench import Bench, peers_python
from benchmarks.report import Row
from normalizer import Edit, Normalizer, Result
from normalizer.pretokenized import token_starts
from normalizer.results import apply_edits
from normalizer.training.corpus import read_corpus
from normalizer.training.scoring import Scores

PAPER_POSTS = 3000  # it is slow, and has no cache of words to fill


class SlangList:
    """ekphrasis's dictionary on the gold's own tokens, in lower case, in the shape that our scorer takes."""

    def __init__(self, slang: dict[str, str]) -> None:
        self._slang, self.language = slang, Normalizer().language

    def explain(self, text: str) -> list[Any]:
        return []

    def normalize(self, text: str) -> Result:
        tokens = text.split(" ")
        edits = tuple(
            Edit(start, start + len(token), token, self._slang[token.lower()], "abbreviation", 1.0)
            for start, token in zip(token_starts(tokens), tokens, strict=True)
            if token.lower() in self._slang
        )
        return Result(text, apply_edits(text, edits), edits)


def accuracy(bench: Bench) -> Iterator[Row]:
    """F1 and speed of both models and of ekphrasis, for benchmarks/chart.py."""
    examples = read_corpus(bench.data / "lexnorm2015/test_truth.json")
    slang = json.loads(bench.run([peers_python(), "-m", "benchmarks.peers.slang"])[1])
    systems: dict[str, Any] = {
        "tweetnorm en": Normalizer("en", as_annotated=True),
        "tweetnorm paper": Normalizer("paper", as_annotated=True),
        "ekphrasis": SlangList(slang),
    }
    speeds = bench.rounds(
        lambda: 1e6 / bench.probe("tweetnorm", bench.posts, model="en").micros,
        lambda: 1e6 / bench.probe("tweetnorm", bench.posts[:PAPER_POSTS], model="paper").micros,
        lambda: 1e6 / bench.probe("ekphrasis", bench.posts).micros,
    )
    for (name, system), speed in zip(systems.items(), speeds, strict=True):
        scores = Scores(as_annotated=True)
        scores.add(system, examples)
        yield Row(name, [scores.report()["normalization"]["f1"]], "F1")
        yield Row(name, speed, "posts a CPU-second")
