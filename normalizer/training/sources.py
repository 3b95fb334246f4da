"""Finds and reads the public data that the shipped bundles are built from."""

import gzip
from dataclasses import dataclass
from pathlib import Path

from normalizer.errors import CorpusError
from normalizer.training.corpus import Example, read_corpus

# Each post's tokens and part-of-speech tags.
type Tagged = list[tuple[list[str], list[str]]]

DICTIONARY = Path("/usr/share/dict/american-english-large")


def read_dictionary(path: Path) -> list[str]:
    """SCOWL's entries, with their capitals."""
    if not path.is_file():
        raise CorpusError(f"No dictionary at {path}. Install Debian's wamerican-large, or give --dictionary.")
    return [entry for entry in path.read_text(encoding="utf-8").split() if entry.isascii()]


def common_words(dictionary: list[str]) -> frozenset[str]:
    """The entries that are not names or acronyms. Of the letters, only "a" and "I" are words."""
    entries = (entry for entry in dictionary if entry.islower() or entry.partition("'")[0] == "I")
    return frozenset(entry.lower() for entry in entries if len(entry) > 1 or entry in "aI")


@dataclass(frozen=True, slots=True)
class PublicData:
    """The folder that TWEETNORM_DATA names. No method here reads a file that is kept for scoring."""

    folder: Path

    def _path(self, name: str) -> Path:
        if not (path := self.folder / name).is_file():
            raise CorpusError(f"{path} is missing. docs/training.md lists what the data folder holds.")
        return path

    def _lines(self, name: str) -> list[str]:
        return self._path(name).read_text(encoding="utf-8").removesuffix("\n").split("\n")

    def annotated(self) -> list[Example]:
        return read_corpus(self._path("lexnorm2015/train_data.json"))

    def tagged(self) -> Tagged:
        return read_tagged(self._path("twitter-pos/oct27.conll"))

    def tweets(self) -> list[str]:
        return self._lines("posts/tweets.txt") + self._lines("posts/offensive.txt")

    def conversation(self) -> list[str]:
        return self._lines("posts/reddit.txt") + self._lines("posts/chat.txt")

    def finance(self) -> list[str]:
        return self._lines("posts/finance.txt")

    def edited(self) -> list[str]:
        return self._lines("posts/edited.txt") + self.news()

    def news(self) -> list[str]:
        return self._lines("posts/clean-train.txt")

    def foreign(self) -> list[str]:
        return self._lines("posts/foreign-train.txt")

    def variant_pairs(self) -> list[tuple[str, str]]:
        pairs = map(str.split, self._lines("teachers/unimelb-pairs.txt"))
        return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]

    def hashtags(self) -> dict[str, list[str]]:
        """Each with its accepted splits."""
        return {
            tag: splits for tag, *splits in (line.split("\t") for line in self._lines("hashtags/train.tsv"))
        }

    def clusters(self) -> dict[str, tuple[str, int]]:
        """Each word's path in the cluster tree, and its count."""
        with gzip.open(self._path("teachers/brown-clusters.txt.gz"), "rt", encoding="utf-8") as lines:
            rows = [line.rstrip("\n").split("\t") for line in lines]
        return {row[1]: (row[0], int(row[2])) for row in rows if len(row) == 3}


def read_tagged(path: Path) -> Tagged:
    return [(post.tokens, [tag.upper() for tag in post.gold]) for post in read_corpus(path)]
