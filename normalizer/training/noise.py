"""Makes labelled posts from unlabelled ones, by writing their words the way noisy authors do.

Annotated posts are too few to show how context tells "2" from "to", "cause" from "because", or a name
from a misspelling.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from normalizer import wordlists
from normalizer.en.lexicon import AS_WORD, CAPITALIZED, ENTRY, GRAMMAR_WORDS, IN_POSTS, Lexicon
from normalizer.tokens import Tokens, tokenize

# The share of the words that allow it to be rewritten as each.
SLANG_RATE, SLIP_RATE, DECOY_RATE, NAME_RATE, DIGIT_RATE = 0.3, 0.008, 0.015, 0.06, 0.5
FRAGMENTS_PER_CLEAN_POST = 4

_WORD = re.compile(r"""(?<![^\s"“(])[A-Za-z3-9][A-Za-z'’]*(?=[.,!?"”)]*(?:\s|$))""")
_COUNTS = {"two", "three", "four", "five", "six", *"356789"}

# A noisy spelling, and the right text for it.
Rewrite = tuple[str, str]


class Noise:
    def __init__(self, lexicon: Lexicon, seed: int) -> None:
        self._random, self._lexicon = random.Random(seed), lexicon
        self._variants = list(wordlists.variants())
        # For each standard word, its slang forms and how much each is used.
        self._forms: dict[str, dict[str, float]] = defaultdict(dict)
        # The forms that are also words or letters in their own right.
        self._decoys: dict[str, float] = {}
        for form, readings in wordlists.slang().items():
            facts = lexicon.facts_of(form)
            uses = 5 + 10 ** (facts[IN_POSTS] / 20)
            for place, reading in enumerate(readings):
                self._forms[reading.text][form] = uses / (1 + place)
            if not readings[0].sure and (facts[ENTRY] & AS_WORD or len(form) == 1):
                self._decoys[form] = uses

    def _happens(self, rate: float) -> bool:
        return self._random.random() < rate

    def _pick(self, uses: dict[str, float]) -> str:
        return self._random.choices(list(uses), list(uses.values()))[0]

    def _slip(self, word: str) -> str:
        """A typing mistake, or a stretched letter."""
        at, letter = self._random.randrange(1, len(word) - 1), self._random.choice("abcdefghiklmnoprstuvwy")
        start, end = word[:at], word[at:]
        slips = [
            start + end[1:],
            start + end[1] + end[0] + end[2:],
            start + letter + end[1:],
            start + end[0] + end,
        ]
        stretches = [word + word[-1] * extra for extra in (1, 2, 4)]
        return self._random.choice([*slips, *stretches, re.sub("([aeiou])", r"\1" * 4, word, count=1)])

    def _rewrite(self, written: str) -> Rewrite | None:
        word = written.lower().replace("’", "'")
        if word in _COUNTS:
            digit = self._random.choice("24")
            return (digit, digit) if self._happens(DIGIT_RATE) else None
        if written.istitle() and self._lexicon.facts_of(word)[CAPITALIZED] > 80 and len(word) > 3:
            name = self._random.choice(self._variants)
            looks_like_one = name.isalpha() and not re.search(r"(.)\1(\1|$)|in$", name)
            return (name, name) if looks_like_one and self._happens(NAME_RATE) else None
        if word not in self._lexicon.standard:
            return None
        if self._lexicon.standard[word] > GRAMMAR_WORDS and word.isalpha() and self._happens(DECOY_RATE):
            decoy = self._pick(self._decoys)
            return (decoy, decoy) if decoy not in self._forms.get(word, ()) else None
        if len(word) > 3 and word.isalpha() and self._happens(SLIP_RATE):
            slip = self._slip(word)
            return (slip, word) if slip not in self._lexicon.standard else None
        return self._as_slang(word) if self._happens(SLANG_RATE) else None

    def _as_slang(self, word: str) -> Rewrite | None:
        is_contraction = word in ("it's", "let's") or ("'" in word and not word.endswith("'s"))
        if is_contraction and self._happens(0.6):
            return word.replace("'", ""), word
        # A word whose forms are seldom used is seldom written that way.
        if (forms := self._forms.get(word)) and self._happens(sum(forms.values()) / 300):
            return self._pick(forms), word
        return None

    def spoil(self, post: str) -> tuple[str, dict[int, str]]:
        """The noisy post, and the right text for the word at each offset that was rewritten."""
        noisy, gold, done = "", {}, 0
        for match in _WORD.finditer(post):
            if rewritten := self._rewrite(match[0]):
                form, meant = rewritten
                noisy += post[done : match.start()]
                gold[len(noisy)], done = meant, match.end()
                noisy += (
                    form.upper() if match[0][1:].isupper() else form.title() if match[0].istitle() else form
                )
        return noisy + post[done:], gold

    def fragment(self, post: str, most_words: int) -> str:
        """A few words of a post, in lower case as often as not: posts can be short, and news is never."""
        words, length = post.split(), self._random.randint(1, most_words)
        first = self._random.randint(0, max(len(words) - length, 0))
        text = " ".join(words[first : first + length])
        return text.lower() if self._happens(0.5) else text


def synthetic(
    tweets: Sequence[str], clean: Sequence[str], lexicon: Lexicon, seed: int
) -> tuple[Tokens, dict[int, str]]:
    """Noisy posts and the gold text by token. Of a tweet, only the words that were rewritten are known."""
    noise = Noise(lexicon, seed)
    spoiled = [noise.spoil(post) for post in [*tweets, *(noise.fragment(tweet, 5) for tweet in tweets)]]
    first_clean = len(spoiled)
    for post in clean:
        spoiled += [noise.spoil(post), noise.spoil(noise.fragment(post, 16))]
        spoiled += [(noise.fragment(post, 16), {}) for _ in range(FRAGMENTS_PER_CLEAN_POST)]

    tokens = tokenize([post for post, _ in spoiled])
    offsets = zip(spoiled, tokens.offsets, strict=False)
    meant = {offset + start: text for (_, gold), offset in offsets for start, text in gold.items()}
    starts, clean_from = tokens.starts.tolist(), int(tokens.boundaries()[first_clean])
    labelled = (token for token in tokens.words().tolist() if token > clean_from or starts[token] in meant)
    return tokens, {token: meant.get(starts[token]) or tokens.key(token) for token in labelled}
