"""The scores by which hashtags are split: counts from the posts, and weights from split hashtags."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from math import log

import numpy as np

from normalizer.bundle import Bundle, pack, zipped_json
from normalizer.engine.hashtags import FILES, MAX_PIECE_LENGTH, Splitter, cut_kinds, letter_triples, shape_of
from normalizer.engine.lexicon import AS_WORD, ENTRY, FACTS, FREQUENCY, Lexicon
from normalizer.training.sources import PublicData

type Features = dict[str, float]
type Pieces = tuple[str, ...]

ROUNDS, PENALTY = 4, 0.1
# Of a word's chance: general text, the tweets behind the clusters, our posts, and tags with capitals.
SHARES = (0.35, 0.35, 0.2, 0.1)
LEAST_CHANCE, LEAST_PAIR_COUNT = 2.5e-9, 2
_BY_CAPITALS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_RUN = re.compile(r"[#@$]\w+|https?://\S+|([a-z0-9 ]+)")
_CONTRACTION = re.compile(r"[a-z]+(?:n't|'m|'re|'ve|'ll|'d)|(?:it|let|that|what|he|she|there|here|who)'s")
_KINDS = [
    f"{sides} {style} {end}"
    for sides in ("aa", "aA", "a0", "Aa", "AA", "AAa", "A0", "0a", "0A")  # a number is never cut
    for style in ("camel", "shout", "a", "A", "0")
    for end in ("first", "inside", "two_left", "last")
]


class Counts:
    """Words are without their apostrophes, as in a hashtag."""

    def __init__(self, lexicon: Lexicon, data: PublicData) -> None:
        posts = list(dict.fromkeys(data.tweets() + data.conversation() + data.finance() + data.edited()))
        runs = [run.split() for post in posts for run in _RUN.findall(re.sub("['’]", "", post.lower()))]
        tags = sorted({tag for post in posts for tag in re.findall(r"#([A-Za-z0-9]+)", post)})
        marked = [parts for tag in tags if len(parts := [*map(str.lower, _BY_CAPITALS.findall(tag))]) > 1]
        self.in_posts, self.in_tags = (
            Counter(word for run in each for word in run) for each in (runs, marked)
        )
        pairs = Counter(pair for run in runs + 2 * marked for pair in pairwise(run))

        self.facts: dict[str, list[int]] = {}
        spelled = sorted(zip(lexicon.words, lexicon.facts.tolist(), strict=True), key=lambda each: each[1])
        spellings = {}
        for word, facts in spelled:  # the commonest spelling is the last
            if "'" not in word or _CONTRACTION.fullmatch(word):
                self.facts[bare := word.replace("'", "")], spellings[bare] = facts, word
        spellings = {
            bare: word for bare, word in spellings.items() if bare != word and word in lexicon.standard
        }
        self.contractions = {bare: word for bare, word in spellings.items() if bare not in lexicon.standard}
        # At a tag's start, "its" and "cant" are contractions too; "ill" and "wed" need not be.
        self.first_contractions = self.contractions | {
            bare: word for bare, word in spellings.items() if word.endswith(("'s", "n't"))
        }

        self.in_clusters: Counter[str] = Counter()
        for word, (_, count) in data.clusters().items():
            self.in_clusters[word.replace("'", "")] += count
        self._totals = [each.total() for each in (self.in_clusters, self.in_posts, self.in_tags)]
        seen = {*self.facts, *self.in_clusters, *self.in_posts, *self.in_tags}
        words = {word for word in seen if self._is_worth_a_row(word)} | set(string.ascii_lowercase)
        numbers = {str(number).zfill(width) for width in range(1, 5) for number in range(10**width)}
        self.words = dict.fromkeys(sorted(words | numbers))
        self.pairs = {
            pair: count
            for pair, count in sorted(pairs.items())
            if count >= LEAST_PAIR_COUNT and pair[0] in self.words and pair[1] in self.words
        }
        triples = Counter(triple for word in words for triple in letter_triples(word))
        twos = Counter[str]()
        for triple, count in triples.items():
            twos[triple[:2]] += count
        self.triples = {
            triple: log((count + 0.1) / (twos[triple[:2]] + 3)) for triple, count in triples.items()
        }

    def _is_worth_a_row(self, word: str) -> bool:
        if not (word.isascii() and word.isalnum()) or word.isdigit() or len(word) > MAX_PIECE_LENGTH:
            return False
        return self.chance(word) >= LEAST_CHANCE or self._fact(word, ENTRY) > 0

    def _fact(self, word: str, column: int) -> int:
        return self.facts[word][column] if word in self.facts else 0

    def chance(self, word: str) -> float:
        general = 10 ** (zipf / 10 - 9) if (zipf := self._fact(word, FREQUENCY)) else 0
        counts = self.in_clusters[word], self.in_posts[word], self.in_tags[word]
        chances = general, *(count / max(total, 1) for count, total in zip(counts, self._totals, strict=True))
        return float(sum(share * chance for share, chance in zip(SHARES, chances, strict=True)))

    def of_word(self, word: str) -> Features:
        if word.isdigit():
            return {f"number of {len(word)}": 1}
        entry, size = self._fact(word, ENTRY), len(word) / 5
        return {
            f"length {min(len(word), 7)}": 1,
            f"entry {entry}": 1,
            "chance": log(self.chance(word) + LEAST_CHANCE) / 5,
            "letters": size,
            "letters outside the dictionary": size * (not entry),
            "short word": len(word) <= 3 and entry & AS_WORD,
            "digits": not word.isalpha(),
            "not general": not self._fact(word, FREQUENCY),
            "in clusters": log(1 + self.in_clusters[word]) / 5,
            "in posts": log(1 + self.in_posts[word]) / 5,
            "in tags": log(1 + self.in_tags[word]) / 3,
            **{name: self._fact(word, FACTS.index(name)) / 100 for name in ("capitalized", "shouted")},
        }

    def of_pair(self, pair: tuple[str, str]) -> Features:
        first, second = (self.in_posts[word] + 2 * self.in_tags[word] for word in pair)
        count, expected = self.pairs[pair], first * second / self._totals[1]
        return {
            "pair": 1,
            "affinity": log((count + 0.3) / (expected + 0.3)) / 3,
            "pair count": log(count) / 3,
        }

    def of_triple(self, triple: str) -> Features:
        return {"unlisted letter": 0.2, "spelling": self.triples.get(triple, -8) / 10}

    def of_split(self, tag: str, pieces: Pieces) -> Iterator[Features]:
        """Their weighted sum is the score that the splitter gives."""
        kinds = cut_kinds(shape_of(tag))
        for end in accumulate(map(len, pieces[:-1])):
            yield _of_cut(kinds[end - 1])
        for piece in pieces:
            if piece in self.words:
                yield self.of_word(piece)
            else:
                yield {"unlisted": 1, "whole": len(pieces) == 1}
                yield from map(self.of_triple, letter_triples(piece))
        yield from (self.of_pair(pair) for pair in pairwise(pieces) if pair in self.pairs)


def _of_cut(kind: str) -> Features:
    sides, style, end = kind.split()
    return {f"cut {sides}": 1, f"cut {sides} {style}": 1, f"cut {end}": 1}


def _files(counts: Counts, weights: Mapping[str, float]) -> dict[str, bytes]:
    def score(features: Features) -> float:
        return round(sum(weights.get(name, 0) * value for name, value in features.items()), 2)

    ids = dict(zip(counts.words, range(len(counts.words)), strict=True))
    tables = {
        "words": " ".join(counts.words),
        "cuts": {kind: score(_of_cut(kind)) for kind in _KINDS},
        "triples": {triple: score(counts.of_triple(triple)) for triple in counts.triples},
        "unlisted": [score(counts.of_triple("")), score({"unlisted": 1}), score({"whole": 1})],
        "contractions": counts.contractions,
        "first_contractions": counts.first_contractions,
    }
    arrays = {
        "words": np.array([score(counts.of_word(word)) for word in counts.words], np.float16),
        "firsts": np.diff([ids[first] for first, _ in counts.pairs], prepend=0),  # small steps pack well
        "seconds": np.array([ids[second] for _, second in counts.pairs], np.int32),
        "pairs": np.array([score(counts.of_pair(pair)) for pair in counts.pairs], np.float16),
    }
    return dict(zip(FILES, (zipped_json(tables), pack(arrays, compress=True)), strict=True))


def _near(pieces: Pieces) -> Iterator[Pieces]:
    """With one cut made, undone or moved."""
    text, cuts = "".join(pieces), set(accumulate(map(len, pieces[:-1])))
    for at in range(1, len(text)):
        for changed in {at}, *({at, beside} for beside in cuts & {at - 1, at + 1}):
            if not text[at - 1 : at + 1].isdigit():
                edges = pairwise([0, *sorted(cuts ^ changed), len(text)])
                yield tuple(text[start:end] for start, end in edges)


def _fit(choices: list[list[tuple[Features, bool]]]) -> dict[str, float]:
    """The weights under which the right splits of each tag are likeliest among its choices."""
    from scipy.optimize import minimize
    from sklearn.feature_extraction import DictVectorizer

    names = DictVectorizer()
    rows = names.fit_transform(features for choice in choices for features, _ in choice)
    is_right = np.array([right for choice in choices for _, right in choice])
    sizes = list(map(len, choices))
    tags, firsts = np.arange(len(sizes)).repeat(sizes), np.cumsum([0, *sizes[:-1]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[tags])
        total, right = np.bincount(tags, odds), np.bincount(tags, odds * is_right) + 1e-300
        slope = rows.T @ (odds / total[tags] - odds * is_right / right[tags]) + 2 * PENALTY * weights
        return np.log(total / right).sum() + PENALTY * weights @ weights, slope

    found = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(names.feature_names_, found.tolist(), strict=True))


def train_splitter(counts: Counts, examples: Mapping[str, list[str]]) -> dict[str, bytes]:
    """Each round adds the splits that the last one's weights would choose, and those near them."""
    right = {
        tag: splits
        for tag, accepted in examples.items()
        if tag.isascii() and tag.isalnum()
        if (
            splits := {
                s for each in accepted if "".join(s := tuple(each.replace("'", "").split())) == tag.lower()
            }
        )
    }
    tried: dict[str, dict[Pieces, Features]] = {tag: {} for tag in right}
    chosen = {tag: min(splits) for tag, splits in right.items()}
    for _ in range(ROUNDS):
        for tag, pieces in chosen.items():
            for each in sorted({pieces, (tag.lower(),), *right[tag], *_near(pieces)} - tried[tag].keys()):
                total: Counter[str] = Counter()
                for features in counts.of_split(tag, each):
                    total.update(features)
                tried[tag][each] = {name: float(value) for name, value in total.items()}
        weights = _fit([[(tried[tag][each], each in right[tag]) for each in tried[tag]] for tag in right])
        splitter = Splitter(Bundle.of("en", files := _files(counts, weights)))
        chosen = {tag: tuple(map(str.lower, splitter.split(tag))) for tag in right}
    return files
