"""Splits a hashtag into its words, by the best path through scores that training has worked out."""

import functools
import re
import string
from itertools import accumulate, pairwise, product, repeat
from operator import add, sub

from normalizer.bundle import Bundle

FILES = ("hashtags.json.gz", "hashtags.npz")
# A longer tag stays whole, and no piece of one is longer than the second.
MAX_TAG_LENGTH, MAX_PIECE_LENGTH = 100, 18

_KINDS = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", b"a" * 26 + b"A" * 26 + b"0" * 10
)
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
_NEVER = float("-inf")


def shape_of(tag: str) -> str:
    """As "Aaaa00" for Euro24."""
    return tag.encode().translate(_KINDS).decode()


def cut_kinds(kinds: str) -> list[str]:
    """For each place between two characters: their kinds, how the tag uses capitals, and a near end."""
    size = len(kinds)
    style = "camel" if "aA" in kinds or "AAaa" in kinds else "shout" if kinds.isupper() else kinds[0]
    sides = [
        kinds[at : at + 3] if kinds.startswith("AAa", at) else kinds[at : at + 2] for at in range(size - 1)
    ]
    ends = {size - 3: "two_left", 0: "first", size - 2: "last"}
    return [f"{each} {style} {ends.get(at, 'inside')}" for at, each in enumerate(sides)]


def letter_triples(piece: str) -> list[str]:
    framed = f"^^{piece.translate(_DIGITS_ALIKE)}$"
    return [framed[at : at + 3] for at in range(len(piece) + 1)]


class Splitter:
    """A piece scores as a listed word or by its letters, a cut by its kind, and a known pair extra."""

    def __init__(self, bundle: Bundle) -> None:
        tables, arrays = bundle.json(FILES[0]), bundle.arrays(FILES[1])
        words = tables["words"].split()
        # From 1, as 0 stands for any unlisted piece.
        self._ids = dict(zip(words, range(1, len(words) + 1), strict=True))
        self._scores: list[float] = [_NEVER, *arrays["words"].tolist()]
        keys = (arrays["firsts"].cumsum() + 1) * len(self._scores) + arrays["seconds"] + 1
        self._pairs: dict[int, float] = dict(zip(keys.tolist(), arrays["pairs"].tolist(), strict=True))
        self._cuts: dict[str, float] = tables["cuts"]
        self._triples: dict[str, float] = tables["triples"]
        unseen, unlisted, self._whole = tables["unlisted"]
        twos, score = list(map("".join, product(string.ascii_lowercase + "0", repeat=2))), self._triples.get
        self._openings = {
            two: unlisted + score(f"^^{two[0]}", unseen) + score(f"^{two}", unseen) for two in twos
        }
        self._closings = {two: score(f"{two}$", unseen) for two in twos}
        self._unseen = repeat(unseen)
        self._cut_scores = functools.lru_cache(maxsize=5000)(self._scores_of_cuts)
        self._contractions: dict[str, str] = tables["contractions"]
        self._first_contractions: dict[str, str] = tables["first_contractions"]
        self.words = functools.lru_cache(maxsize=50_000)(self._words)

    def _words(self, tag: str) -> str:
        """In the tag's own case."""
        parts = re.findall("[^_]+", tag) if "_" in tag else [tag]
        pieces = [piece for part in parts for piece in self.split(part)]
        for place, piece in enumerate(pieces) if len(pieces) > 1 else ():
            known = self._contractions if place else self._first_contractions
            if contraction := known.get(piece.lower()):
                at = contraction.index("'")
                pieces[place] = f"{piece[:at]}'{piece[at:]}"
        return " ".join(pieces)

    def split(self, tag: str) -> list[str]:
        if not (tag.isascii() and tag.isalnum()) or not 1 < len(tag) <= MAX_TAG_LENGTH:
            return [tag]
        lower, size = tag.lower(), len(tag)
        cuts, (opening, closing) = self._cut_scores(shape_of(tag)), self._letter_scores(lower)
        id_of, scores, pair_score, count = self._ids.get, self._scores, self._pairs.get, len(self._scores)
        # By place: the best score of all before it, the start of its last piece, and that piece's row.
        best, starts, rows = [0.0], [0], [0]
        unlisted, unlisted_start = _NEVER, 0  # the best place for an unlisted piece to have started
        for end in range(1, size + 1):
            top, top_start, top_word = unlisted + closing[end], unlisted_start, 0
            for start in range(end - MAX_PIECE_LENGTH if end > MAX_PIECE_LENGTH else 0, end):
                if word := id_of(lower[start:end]):
                    score = best[start] + scores[word] + pair_score(rows[start] + word, 0.0)
                    if score > top:
                        top, top_start, top_word = score, start, word
            if (score := best[-1] + opening[end - 1]) > unlisted:
                unlisted, unlisted_start = score, end - 1
            best.append(top + cuts[end])
            starts.append(top_start)
            rows.append(top_word * count)
        if lower not in self._ids and opening[0] + closing[size] + self._whole > best[size]:
            return [tag]
        edges = [size]
        while edges[-1]:
            edges.append(starts[edges[-1]])
        return [tag[start:end] for start, end in pairwise(reversed(edges))]

    def _scores_of_cuts(self, shape: str) -> list[float]:
        return [0.0, *[self._cuts.get(kind, _NEVER) for kind in cut_kinds(shape)], 0.0]

    def _letter_scores(self, lower: str) -> tuple[list[float], list[float]]:
        """An unlisted piece, which has two characters or more, scores `opening[start] + closing[end]`."""
        text = lower if lower.isalpha() else lower.translate(_DIGITS_ALIKE)
        twos = list(map(add, text, text[1:], strict=False))
        inner = map(self._triples.get, map(add, twos, text[2:], strict=False), self._unseen, strict=False)
        before = list(accumulate(inner, initial=0.0))
        opening = map(sub, map(self._openings.__getitem__, twos), before, strict=True)
        closing = map(add, map(self._closings.__getitem__, twos), before, strict=True)
        return [*opening, _NEVER], [_NEVER, _NEVER, *closing]
