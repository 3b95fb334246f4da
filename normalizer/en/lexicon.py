"""What is known of words before any annotation: how common, how English and how name-like each is."""

import functools
import gzip
import string
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from normalizer.alphabet import BOUNDARY, ELLIPSIS, FOREIGN, SYMBOL
from normalizer.bundle import Bundle, unpack
from normalizer.en.index import WordIndex, hash_lines, hash_spans
from normalizer.tokens import Indices, Tokens

if TYPE_CHECKING:
    from normalizer.en.likeness import Likeness

# The first ids stand for the tokens that the lexicon does not list, by their first character.
STAND_INS = {
    "<unknown>": string.ascii_letters,
    "<number>": string.digits,
    "<boundary>": BOUNDARY,
    "<stop>": ".!?\n" + ELLIPSIS,
    "<comma>": ",;:",
    "<symbol>": SYMBOL,
    "<mention>": "@",
    "<hashtag>": "#",
    "<foreign>": FOREIGN,
    "<other>": "",
}
UNKNOWN, NUMBER, EDGE, STOP, COMMA, _, MENTION, _, OTHER_SCRIPT, OTHER = range(len(STAND_INS))

# Words are in order of frequency in posts. Past this id, none is common enough to matter as a neighbour.
COMMON = 40_000
# Below this id, words are mostly grammar and not content.
GRAMMAR_WORDS = 250

# The columns of `facts`. Frequencies are ten times the Zipf value; shares are percentages.
FACTS = (
    *("frequency", "in_posts", "abroad", "capitalized", "shouted", "entry", "english"),
    # Of the words that are used like this one, the share that are standard, names and interjections.
    *("like_standard", "like_name", "like_interjection"),
)
FREQUENCY, IN_POSTS, CAPITALIZED, ENTRY, ENGLISH, LIKE_INTERJECTION = map(
    FACTS.index, ("frequency", "in_posts", "capitalized", "entry", "english", "like_interjection")
)
# The bits of ENTRY: how the dictionary lists a word.
AS_WORD, AS_NAME = 1, 2

_stand_in_by_initial = np.full(256, OTHER, np.intp)
for _stand_in, _initials in enumerate(STAND_INS.values()):
    _stand_in_by_initial[list(_initials.encode())] = _stand_in


class Lexicon:
    """Text is read through the index. The rest is unpacked on first use, which spares a short command."""

    def __init__(self, bundle: Bundle) -> None:
        self.english: NDArray[np.int8] = bundle.arrays("english.npz")["english"]
        self._index = WordIndex(bundle.arrays("index.npz"), len(self))
        self._packed_words, self._packed_facts = bundle.read("words.txt.gz"), bundle.read("facts.npz")

    def __len__(self) -> int:
        return len(self.english)

    def identify(self, tokens: Tokens) -> Indices:
        """Each token's id."""
        hashes = hash_spans(tokens.folded.encode(), tokens.starts, tokens.ends)
        return self._index.find(hashes, _stand_in_by_initial.take(tokens.initials))

    def ids_of(self, words: Iterable[str]) -> list[int]:
        hashes = hash_lines("".join(f"{word}\n" for word in words).encode())
        ids: list[int] = self._index.find(hashes, np.array(UNKNOWN)).tolist()
        return ids

    def id_of(self, word: str) -> int:
        return self.standard.get(word) or self.ids_of([word])[0]

    def facts_of(self, word: str) -> list[int]:
        facts: list[int] = self.facts[self.id_of(word)].tolist()
        return facts

    @functools.cached_property
    def facts(self) -> NDArray[np.int8]:
        """(words, FACTS)"""
        return np.ascontiguousarray(unpack(self._packed_facts)["facts"].T)

    @functools.cached_property
    def words(self) -> list[str]:
        """Tens of megabytes, which only training needs."""
        return self._where(np.ones(len(self), np.bool_))

    @functools.cached_property
    def standard(self) -> dict[str, int]:
        """The words that a rule may write, commonest in posts first, with their ids."""
        is_word = self.facts[:, ENTRY] & AS_WORD > 0
        return dict(zip(self._where(is_word), is_word.nonzero()[0].tolist(), strict=True))

    @functools.cached_property
    def likeness(self) -> Likeness:
        from normalizer.en.likeness import Likeness

        return Likeness(self.standard, self.facts[self.facts[:, ENTRY] & AS_WORD > 0, FREQUENCY])

    def _where(self, chosen: NDArray[np.bool_]) -> list[str]:
        """Makes no string for the other words."""
        lines = np.frombuffer(gzip.decompress(self._packed_words), np.uint8)
        lengths = np.diff((lines == ord("\n")).nonzero()[0], prepend=-1)
        return lines[chosen.repeat(lengths)].tobytes().decode().split()
