"""Makes labelled posts from unlabelled ones, by writing their words the way noisy authors do.

It also plants decoys: the same short forms where a number, a name, initials or a plain word stood, and
so where they are to be left. Labelled posts are too few to show how context tells the two apart.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from normalizer.bundle.pairs import Pairs
from normalizer.engine.lexicon import CAPITALIZED, IN_POSTS, SHOUTED, Lexicon
from normalizer.engine.proposers import UNCLEAR
from normalizer.languages.base import Slang
from normalizer.training.corpus import Marked
from normalizer.training.texts import variants

# The share of the words that allow it to be rewritten as each.
SLIP_RATE, VARIANT_RATE = 0.003, 0.007
NUMBER_RATE, LETTER_RATE, INITIALS_RATE, NAME_RATE, WORD_RATE, RARE_RATE = 0.8, 0.8, 0.3, 0.05, 0.012, 0.06
# A form that was labelled n times is written √n times this often in a million words.
SLANG_PER_MILLION = 25
# A word that comes this often in a million for each label that changes it is nearly always meant.
USES_PER_CHANGE = 30
# The share of short forms that get capitals inside a sentence: call U later, PLS.
CAPITALS_RATE = 0.15
# The share of posts whose author is careless, and how many times as often that author is noisy.
CARELESS_RATE, CARELESS_FACTOR = 0.1, 12
# Below this id, words are mostly grammar and not content; past the second, they are rare.
GRAMMAR_WORDS, COMMON_WORDS = 250, 8000

_WORD = re.compile(r"""(?<![^\s"“(])\$?[^\W_][\w'’]*(?=[.,!?:"”)]*(?:\s|$))""")

# A spelling, and the right text for it: None if that is the spelling itself.
type Rewrite = tuple[str, str | None]


def ambiguous_words(lexicon: Lexicon, labels: Pairs) -> set[str]:
    """The words, letters and digits that posts fairly often write for something else: its, u, 2."""

    def is_ambiguous(word: str) -> bool:
        changes = sum(count for text, count in labels.get(word, {}).items() if text != word)
        per_million = 10 ** (lexicon.facts_of(word)[IN_POSTS] / 10 - 3)
        return (changes > 3 or word in slang) and (
            len(word) == 1 or per_million < USES_PER_CHANGE * (changes + 1)
        )

    slang = lexicon.language.slang
    return {
        word
        for word in [*labels, *slang]
        if (len(word) == 1 or word in lexicon.standard) and is_ambiguous(word)
    }


class Noise:
    def __init__(self, lexicon: Lexicon, labels: Sequence[Pairs], posts: Sequence[str]) -> None:
        self._random, self._lexicon, language = random.Random(0), lexicon, lexicon.language
        self._numbers, slang = language.settings["training"]["numbers"], language.slang
        uses = Counter(word for post in posts for word in _WORD.findall(post.lower().replace("’", "'")))

        # For each standard word, its short forms and the chance of each.
        self._forms: dict[str, dict[str, float]] = defaultdict(dict)
        # The short forms that are also words in their own right, by how often they are met.
        self._decoys: dict[str, float] = {}
        ambiguous = ambiguous_words(lexicon, labels[-1])
        contractions = {
            form: [Slang(text, "apostrophe", False)]
            for form, texts in labels[-1].items()
            for text, count in texts.items()
            if text != form == text.replace("'", "") and count > 2
        }
        for form, readings in (contractions | slang).items():
            if form in lexicon.standard and form not in ambiguous:
                continue
            for text, _, sure in readings:
                weight = (0.02 * sure + sum(pairs.get(form, {}).get(text, 0) for pairs in labels)) ** 0.5
                if is_real := form in ambiguous:
                    self._decoys[form] = self._decoys.get(form, 0.1) + weight
                wanted = weight * (4 if is_real else 1) * SLANG_PER_MILLION * uses.total() / 1e6
                self._forms[text][form] = min(wanted / (uses[text] + 1), 0.5)
        self._sure = {form for form, (first, *_) in slang.items() if first.sure}
        self._letters = [form for form in slang if len(form) == 1 and form.isalpha()]
        self._digits = [
            form for form in slang if form.isdigit() and form not in self._numbers and len(form) == 1
        ]

        self._variants: dict[str, list[str]] = defaultdict(list)
        self._valid: list[str] = []
        for word, text in variants(language).items():
            if text != UNCLEAR:
                (self._valid if text == word else self._variants[text]).append(word)
        misspelled = [word for words in self._variants.values() for word in words]
        self._names = [
            word for word in [*slang, *misspelled] if word.isalpha() and not re.search(r"(.)\1(\1|$)", word)
        ]
        self._initials = [word for word in [*slang, *misspelled] if word.isalpha() and 1 < len(word) <= 4]
        self._familiar = [word for word in self._initials if word in labels[-1]]

    def _happens(self, rate: float) -> bool:
        return self._random.random() < rate

    def _pick(self, weights: dict[str, float]) -> str:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def _slip(self, word: str) -> str:
        """A typing mistake, or a stretched letter."""
        at = self._random.randrange(self._happens(0.9), len(word))
        start, end = word[:at], word[at:]
        letter = self._random.choice(self._random.choice(self._names))
        slips = [
            start + end[1:],
            start + end[1::-1] + end[2:],
            start + letter + end[1:],
            start + letter + end,
        ]
        stretches = [start + end[0] * extra + end for extra in (1, 3)] + [
            word + word[-1] * self._random.randint(2, 5)
        ]
        return self._random.choice([*slips, *slips[:2], *stretches])

    def _decoy(self, written: str, word: str, opens: bool) -> str | None:
        choose = self._random.choice
        if word in self._numbers:
            return choose(self._digits) if self._digits and self._happens(NUMBER_RATE) else None
        if written[0] == "$":
            ticker = choose(choose([self._initials, self._familiar or self._initials]))
            return ticker.upper() if word[1:].isalpha() and self._happens(INITIALS_RATE / 3) else None
        if len(word) == 1:
            is_letter = word.isalpha() and word not in self._lexicon.standard and word not in self._decoys
            return _like(written, choose(self._letters)) if is_letter and self._happens(LETTER_RATE) else None
        if written.isupper():
            is_initials = (
                len(word) <= 5
                and self._lexicon.facts_of(word)[SHOUTED] > 50
                and word not in self._lexicon.language.slang
            )
            return choose(self._initials).upper() if is_initials and self._happens(INITIALS_RATE) else None
        if written.istitle():
            is_name = (
                not opens and self._happens(NAME_RATE) and self._lexicon.facts_of(word)[CAPITALIZED] > 80
            )
            return choose(self._names).title() if is_name and len(word) > 3 else None
        rank = self._lexicon.standard.get(word, 0)
        if rank > COMMON_WORDS and self._happens(RARE_RATE):
            return choose(self._valid)
        if rank > GRAMMAR_WORDS and word.isalpha() and self._happens(WORD_RATE):
            decoy = self._pick(self._decoys)
            return decoy if decoy not in self._forms.get(word, ()) else None
        return None

    def _noisy(self, word: str, factor: int) -> str | None:
        if (forms := self._forms.get(word)) and self._happens(factor * sum(forms.values())):
            return self._pick(forms)
        if self._lexicon.standard.get(word, 0) > GRAMMAR_WORDS and len(word) > 3:
            if word in self._variants and self._happens(factor * VARIANT_RATE):
                return self._random.choice(self._variants[word])
            if (
                self._happens(factor * SLIP_RATE * len(word) / 4)
                and (slip := self._slip(word)) not in self._lexicon.standard
            ):
                return slip
        return None

    def _rewrite(self, written: str, opens: bool, factor: int) -> Rewrite | None:
        word = written.lower().replace("’", "'")
        if decoy := self._decoy(written, word, opens):
            return decoy, None
        # A capital inside a sentence would make a name of the misspelling. "I'm" has one anywhere.
        if (opens or written.islower() or "'" in word) and (form := self._noisy(word, factor)):
            if self._happens(CAPITALS_RATE / len(form)) and (len(form) == 1 or form in self._sure):
                return form.upper(), word
            return _like(written, form) if opens and self._happens(0.7) else form, word
        return None

    def spoil(self, post: str) -> Marked:
        noisy, gold, done = "", {}, 0
        factor = CARELESS_FACTOR if self._happens(CARELESS_RATE) else 1
        for match in _WORD.finditer(post):
            opens = post[max(match.start() - 2, 0) : match.start()] in ("", ". ", "! ", "? ")
            if rewritten := self._rewrite(match[0], opens, factor):
                noisy += post[done : match.start()]
                gold[len(noisy), len(noisy) + len(rewritten[0])], done = rewritten[1], match.end()
                noisy += rewritten[0]
        return Marked(noisy + post[done:], gold)

    def excerpt(self, post: str) -> str:
        """A few words of a post, often in lower case: posts can be short, and edited text never is."""
        words, length = post.split(), self._random.randint(3, 12)
        first = self._random.randint(0, max(len(words) - length, 0)) * self._happens(0.5)
        text = " ".join(words[first : first + length])
        return text.lower() if self._happens(0.5) else text


def _like(written: str, form: str) -> str:
    return form.upper() if written[1:].isupper() else form.capitalize() if written[0].isupper() else form
