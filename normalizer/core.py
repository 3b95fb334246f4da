"""Text in, edits out."""

import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, compress, count
from numbers import Real
from typing import Any, overload

from normalizer.columns import as_strings
from normalizer.errors import OptionError
from normalizer.languages.tags import is_other_language
from normalizer.loading import Loaded, Source, load, load_shared
from normalizer.options import KEPT, Lists, Options, Rules
from normalizer.preparation import PREPARING_RULES, Preparation
from normalizer.preparation.placeholders import checked_placeholders
from normalizer.pretokenized import edit_as_written
from normalizer.results import Candidate, Edit, Explanation, Result, apply_edits
from normalizer.text.casing import follow_case, plain, uses_capitals
from normalizer.text.tokens import Tokens, is_plain

DEFAULT_MODEL = "en"
READS_AS_FOREIGN = "the post reads as another language"

# Posts tokenized together: enough to spread the cost of a call, few enough to stay in the CPU's cache.
SLICE_POSTS, SLICE_CHARS = 1000, 250_000
# Tokenizing this many costs, at the worst, what it costs to rank a word.
CHARS_TO_AN_EFFORT = 40


class Normalizer:
    """Turns noisy English posts into standard English.

    `model` is "en", "paper" or the folder of a trained bundle. `enable` and `disable` name rules to turn
    on and off, `keep` words and phrases never to change, `keep_exact` those to keep only in that case, and
    `replacements` those always to change. `placeholders` has the texts that the rule of that name writes.
    Edits below `min_confidence` are left out. `as_annotated` spells out interjections and lifts the slur
    guard and the corrections, and is for scoring alone. Without `preload`, what only rare words need is
    loaded when the first one comes.

    A post's result depends on nothing but the post and these options. Threads may share an instance, and
    it pickles as its options.
    """

    def __init__(
        self,
        model: Source | Loaded = DEFAULT_MODEL,
        *,
        enable: Iterable[str] = (),
        disable: Iterable[str] = (),
        keep: Iterable[str] = (),
        keep_exact: Iterable[str] = (),
        replacements: Mapping[str, str] | None = None,
        placeholders: Mapping[str, str] | None = None,
        min_confidence: float | None = None,
        as_annotated: bool = False,
        preload: bool = True,
    ) -> None:
        if min_confidence is not None and not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise OptionError(f"The minimum confidence is a number from 0 to 1, not {min_confidence!r}.")
        loaded = model if isinstance(model, Loaded) else load(model)
        self._source, self.model_id, self.language, self._model, _ = loaded
        self._rules = Rules.of(enable, disable, as_annotated)
        self._placeholders = checked_placeholders(placeholders, self.language)
        preparing = PREPARING_RULES & self._rules.enable - self._rules.disable
        self._preparation = Preparation(preparing, loaded, self._placeholders) if preparing else None
        self.use_lists(keep, replacements, keep_exact)
        self.min_confidence: float = (
            self._model.settings["threshold"] if min_confidence is None else min_confidence
        )
        if preload:
            self.preload()

    def use_lists(
        self,
        keep: Iterable[str] = (),
        replacements: Mapping[str, str] | None = None,
        keep_exact: Iterable[str] = (),
    ) -> None:
        """Take these in place of the earlier three, which stay if it raises."""
        lists = Lists.of(keep, keep_exact, replacements or {})
        self._options = Options(self.language, self._model, self._rules, lists)

    def __getstate__(self) -> dict[str, Any]:
        options = self._rules._asdict() | self._options.lists._asdict() | {"placeholders": self._placeholders}
        return {"model": self._source, "id": self.model_id, "min_confidence": self.min_confidence} | options

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded, was = load_shared(state.pop("model")), state.pop("id")
        if loaded.id != was:
            warnings.warn(
                f"This normalizer was pickled with the model {was}, and now has {loaded.id}.", stacklevel=2
            )
        Normalizer.__init__(self, loaded, preload=False, **state)

    @property
    def fingerprint(self) -> str:
        """The same for two normalizers with the same model and options."""
        prepared = self._preparation.choices if self._preparation else []
        return f"{self.model_id} {float(self.min_confidence)} {self._options.digest} {prepared}"

    def preload(self) -> None:
        """Load now what the first rare word would, so that no later call stalls."""
        self.explain("thx for the unlistedwordd")

    def normalize(self, text: str, lang: str | None = None) -> Result:
        if not isinstance(text, str):
            kind = type(text).__name__
            raise TypeError(
                f"Expected a string, not {kind}. For a column, with gaps too, use normalize_batch()."
            )
        return self._changes([text], [lang] if isinstance(lang, str) else None)[0] or Result(text, text)

    @overload
    def normalize_batch(self, texts: Iterable[str], langs: Iterable[Any] | None = None) -> list[Result]: ...
    @overload
    def normalize_batch(
        self, texts: Iterable[Any], langs: Iterable[Any] | None = None
    ) -> list[Result | None]: ...
    def normalize_batch(self, texts: Iterable[Any], langs: Iterable[Any] | None = None) -> list[Any]:
        """A result for each text, or None if it is missing. One tagged as another language is left."""
        found = self._changes(texts := as_strings(texts), langs)
        return [
            result or (None if text is None else Result(text, text))
            for text, result in zip(texts, found, strict=True)
        ]

    @overload
    def normalize_texts(self, texts: Iterable[str], langs: Iterable[Any] | None = None) -> list[str]: ...
    @overload
    def normalize_texts(
        self, texts: Iterable[Any], langs: Iterable[Any] | None = None
    ) -> list[str | None]: ...
    def normalize_texts(self, texts: Iterable[Any], langs: Iterable[Any] | None = None) -> list[Any]:
        """As `normalize_batch`, but just the strings."""
        found = self._changes(texts := as_strings(texts), langs)
        return [result.normalized if result else text for text, result in zip(texts, found, strict=True)]

    def changes(self, texts: Iterable[Any], langs: Iterable[Any] | None = None) -> list[Result | None]:
        """As `normalize_batch`, but quicker for giving None where the status is "unchanged" too."""
        return self._changes(as_strings(texts), langs)

    def _changes(self, texts: list[Any], langs: Iterable[Any] | None) -> list[Result | None]:
        english = [text or "" for text in texts]
        results: list[Result | None] = [None] * len(english)
        if langs is not None:
            if len(tags := as_strings(langs)) != len(english):
                raise ValueError(f"There are {len(english)} texts and {len(tags)} language tags.")
            others = set(filter(is_other_language, set(tags)))
            for post in compress(count(), map(others.__contains__, tags)) if others else ():
                if (text := texts[post]) is not None:
                    results[post], english[post] = Result(text, text, (), "other_language"), ""

        for first, posts in _slices(english):
            for post, edits in self._edits(posts).items():
                text = english[first + post]
                results[first + post] = Result(text, apply_edits(text, edits), tuple(edits), "normalized")
        return results

    def exceeds(self, texts: list[str], effort: int) -> bool:
        """Whether these would cost more than to rank that many words. It takes far less to tell."""
        effort -= sum(map(len, texts)) // CHARS_TO_AN_EFFORT
        if self._preparation:
            effort -= sum(map(self._preparation.effort, texts))
        for _, posts in _slices(texts):
            if effort >= 0:
                effort -= self._model.effort(self.language.tokenize(posts))
        return effort < 0

    def normalize_tokens(self, tokens: Sequence[str]) -> list[str]:
        """One output for each token of a post; "" for a token that was merged into the one before."""
        return edit_as_written(as_strings(tokens), lambda text: self.normalize(text).edits)

    def explain(self, text: str) -> list[Explanation]:
        """Each word's detector score, candidates and decision."""
        return list(self._explanations(self.language.tokenize([text]), self.normalize(text).edits))

    def unknown_words(self, texts: Iterable[str]) -> Counter[str]:
        """How often each lower-case word outside the dictionary was left alone in an English post."""
        counts: Counter[str] = Counter()
        for _, posts in _slices(list(filter(None, as_strings(texts)))):
            tokens = self.language.tokenize(posts)
            edited = {
                tokens.offsets[post] + place
                for post, edits in self._edits(posts).items()
                for edit in edits
                for place in range(edit.start, edit.end)
            }
            left = (
                token
                for token in self._model.outside_dictionary(tokens)
                if tokens.starts[token] not in edited and not self._options.keeps_at(tokens, token, token)
            )
            words = (tokens.key(token) for token in left if tokens.original(token).islower())
            counts.update(
                word
                for word in words
                if word[0].isalpha() and len(word) > 1 and is_plain(word) and not self._options.keeps(word)
            )
        return counts

    def is_familiar(self, word: str) -> bool:
        """Whether a word outside the dictionary is known as a name, an interjection or a word in use."""
        return self._model.is_familiar(word)

    def best_candidate(self, word: str) -> Candidate | None:
        """The likeliest replacement for a word on its own, however unsure, that the options allow."""
        for explained in self.explain(word)[:1]:
            for text, _, confidence in explained.candidates:
                if not isinstance(verdict := self._options.review(word, text), str):
                    return Candidate(verdict.replacement, verdict.rule, confidence)
        return None

    def _edits(self, texts: list[str]) -> dict[int, list[Edit]]:
        """By post, for the posts that have any."""
        if self._preparation:
            return self._preparation.edits(texts, self._word_edits, self._options, self.min_confidence)
        return self._word_edits(texts, self.language.tokenize(texts))

    def _word_edits(self, texts: list[str], tokens: Tokens) -> dict[int, list[Edit]]:
        proposals = self._options.with_lists(tokens, self._model.propose(tokens, self.min_confidence))
        review, offsets = self._options.review, tokens.offsets
        start_of, end_of = tokens.starts.item, tokens.ends.item
        edits: dict[int, list[Edit]] = {}
        has_capitals: dict[int, bool] = {}
        for first, last, proposed, confidence in proposals:
            start = start_of(first)
            post = bisect_right(offsets, start) - 1
            text, start, end = texts[post], start - offsets[post], end_of(last) - offsets[post]
            verdict = review(text[start:end], proposed)
            if isinstance(verdict, str):
                continue
            approved, rule, with_capitals = verdict
            replacement = follow_case(approved, text, start, end)
            if with_capitals != approved:
                if post not in has_capitals:
                    has_capitals[post] = uses_capitals(text)
                if has_capitals[post]:
                    replacement = self.language.with_capitals(replacement)
            span = self.language.with_elision(approved, text, start, end)
            if span and replacement != (original := text[span[0] : span[1]]):
                edits.setdefault(post, []).append(Edit(*span, original, replacement, rule, confidence))
        return edits

    def _explanations(self, tokens: Tokens, edits: Sequence[Edit]) -> Iterator[Explanation]:
        edit_at = {place: edit for edit in edits for place in range(edit.start, edit.end)}
        for token, (score, scored, in_language, passed) in self._model.evidence(tokens).items():
            word, start = tokens.original(token), int(tokens.starts[token]) - tokens.offsets[0]
            candidates = [
                Candidate(text, self.language.rule_of(plain(word), text), chance) for text, chance in scored
            ]
            if edit := edit_at.get(start):
                decision = "replaced"
            elif self._options.keeps_at(tokens, token, token):
                decision = KEPT
            elif not in_language:
                decision = READS_AS_FOREIGN
            elif not candidates:
                decision = "no candidate"
            elif not passed:
                decision = "passed over by the detector"
            elif candidates[0].confidence < self.min_confidence:
                decision = "below the minimum confidence"
            else:
                verdict = self._options.review(word, candidates[0].text)
                decision = verdict if isinstance(verdict, str) else "left in this context"
            yield Explanation(start, word, score, tuple(candidates), edit, decision)


def _slices(texts: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each with the place of its first post."""
    first = 0
    while posts := texts[first : first + SLICE_POSTS]:
        size = bisect_right(list(accumulate(map(len, posts))), SLICE_CHARS) or 1
        yield first, posts[:size]
        first += size
