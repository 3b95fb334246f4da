"""What is known of words before any annotation: how common, how native and how name-like each is."""

import functools
import string
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.engine.index import WordIndex, hash_lines, hash_spans
from normalizer.languages import Language
from normalizer.text.alphabet import BOUNDARY, CAPITALS, ELLIPSIS, FOREIGN, SMALL_LETTERS, SYMBOL, TILDE
from normalizer.text.spans import PROTECTED
from normalizer.text.tokens import Indices, Tokens

# The first ids stand for the tokens that the lexicon does not list, most of them by their first character.
STAND_INS = {
    "<unknown>": (SMALL_LETTERS + CAPITALS).decode("latin-1"),
    "<number>": string.digits,
    "<stretched>": "",
    "<protected>": "",  # links, code and the like
    "<boundary>": BOUNDARY,
    "<stop>": ".!\n" + ELLIPSIS,
    "<question>": "?",
    "<comma>": ",",
    "<colon>": ";:",
    "<quote>": '"',
    "<open>": "(",
    "<close>": ")",
    "<symbol>": SYMBOL + TILDE,
    "<mention>": "@",
    "<hashtag>": "#",
    "<money>": "$",
    "<foreign>": FOREIGN,
    "<other>": "",
}
STAND_IN = {name.strip("<>"): place for place, name in enumerate(STAND_INS)}
UNKNOWN, NUMBER, STRETCHED, EDGE = (STAND_IN[name] for name in ("unknown", "number", "stretched", "boundary"))
# The stand-ins up to this one may be words that need an edit.
LAST_UNLISTED = STRETCHED

# The columns of `facts`. Frequencies are ten times the Zipf value; shares are percentages.
FACTS = (
    *(
        "frequency",
        "in_posts",
        "in_edited",
        "abroad",
        "as_cashtag",
        "capitalized",
        "shouted",
        "entry",
        "native",
    ),
    # Of the words that are used like this one, the share that are standard, names and interjections.
    *("like_standard", "like_name", "like_interjection"),
)
FREQUENCY, IN_POSTS, CAPITALIZED, SHOUTED, ENTRY, NATIVE, LIKE_INTERJECTION = map(
    FACTS.index, ("frequency", "in_posts", "capitalized", "shouted", "entry", "native", "like_interjection")
)
# The bits of ENTRY: how the dictionary lists a word.
AS_WORD, AS_NAME = 1, 2

_stand_in_by_initial = np.full(256, STAND_IN["other"], np.intp)
for _stand_in, _initials in enumerate(STAND_INS.values()):
    _stand_in_by_initial[list(_initials.encode("latin-1"))] = _stand_in


class Lexicon:
    """Ids are in order of frequency. Text is read through the index; the rest is unpacked on first use."""

    def __init__(self, bundle: Bundle, language: Language) -> None:
        self.language = language
        traits = bundle.arrays("traits.npz")  # (words) each: the facts that every batch needs
        self.native: NDArray[np.int8] = traits["native"]
        self.capitalized: NDArray[np.int8] = traits["capitalized"]
        self.entries: NDArray[np.int8] = traits["entry"]
        self._index = WordIndex(bundle.arrays("index.npz"), len(self))
        self._packed = bundle.only("words.txt.gz", "facts.npz")

    def __len__(self) -> int:
        return len(self.native)

    def identify(self, tokens: Tokens) -> Indices:
        """Each token's id."""
        characters = np.frombuffer(tokens.lowered, np.uint8)
        stand_ins = _stand_in_by_initial.take(tokens.initials)
        middle = characters[1:-1]
        stretches = (
            (middle == characters[:-2]) & (middle == characters[2:]) & (middle >= ord("a"))
        ).nonzero()[0]
        stretched = tokens.starts.searchsorted(stretches, "right") - 1
        stand_ins[stretched[stand_ins.take(stretched) == UNKNOWN]] = STRETCHED
        stand_ins[characters.take(tokens.ends - 1) == ord(PROTECTED)] = STAND_IN["protected"]
        return self._index.find(hash_spans(tokens.lowered, tokens.starts, tokens.ends), stand_ins)

    def ids_of(self, words: Iterable[str]) -> list[int]:
        hashes = hash_lines(self.language.alphabet.encode("".join(f"{word}\n" for word in words)))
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
        columns = self._packed.arrays("facts.npz")
        return np.stack([columns[fact] for fact in FACTS], 1)

    @functools.cached_property
    def words(self) -> list[str]:
        """Tens of megabytes, which only training needs."""
        return self._where(np.ones(len(self), np.bool_))

    @functools.cached_property
    def standard(self) -> dict[str, int]:
        """The words that a rule may write, commonest in posts first, with their ids."""
        is_word = self.entries & AS_WORD > 0
        return dict(zip(self._where(is_word), is_word.nonzero()[0].tolist(), strict=True))

    def _where(self, chosen: NDArray[np.bool_]) -> list[str]:
        """Makes no string for the other words."""
        lines = np.frombuffer(self._packed.unzipped("words.txt.gz"), np.uint8)
        lengths = np.diff((lines == ord("\n")).nonzero()[0], prepend=-1)
        return lines[chosen.repeat(lengths)].tobytes().decode().split()
