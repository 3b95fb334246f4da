"""The rules that prepare text for a model. Each is off unless it is enabled."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any

from normalizer.errors import OptionError
from normalizer.loading import Loaded
from normalizer.options import Options
from normalizer.preparation.layers import composed, without_overlaps
from normalizer.preparation.placeholders import finder
from normalizer.results import Edit, apply_edits
from normalizer.text.spans import PROTECTED
from normalizer.text.tokens import Tokens

PREPARING_RULES = frozenset({"repair", "hashtag", "placeholder", "emoji"})
HASHTAG_CONFIDENCE = 0.9  # about the share that are split right
# Beside the ranking of one word.
HASHTAG_EFFORT, ESCAPE_EFFORT = 6, 2
LONGEST_LINK = 300

# Also in a chain, #one#two, but not in C#, an entity or a link. One that goes on in marks, as in the
# scripts of India, is left.
_HASHTAG = r"[#＃](?<![&/#].)(?<!\b[^\W\d].)[#＃]?(?=\d*+[^\W\d])(\w++)(?!://|[\u0300-\u0dff])"

# (start, end, replacement) in a text.
type Finder = Callable[[str], Iterator[tuple[int, int, str]]]
type Edits = dict[int, list[Edit]]  # by post


class Preparation:
    def __init__(self, rules: frozenset[str], loaded: Loaded, placeholders: Mapping[str, str]) -> None:
        self._language = loaded.language
        self.choices = sorted(rules)  # all that its edits depend on, beside the model
        # Where two meet, the earlier one wins.
        self._finders: dict[str, Finder] = {}
        if "placeholder" in rules:
            self._finders["placeholder"] = finder(placeholders)
            self.choices += placeholders.values()
        if "emoji" in rules:
            self._finders["emoji"] = self._imported("emojis", "emoji").find
        if "hashtag" in rules:
            if not loaded.splitter:
                raise OptionError("The rule hashtag needs a model of the recipe en, and this is of paper.")
            self._splitter, self._finders["hashtag"] = loaded.splitter(), self._hashtags
        self._damage: Finder | None = self._imported("repair", "ftfy").find if "repair" in rules else None

    def _imported(self, module: str, library: str) -> Any:
        """Only those who use a rule wait for its library."""
        self.choices.append(f"{library} {import_module(library).__version__}")
        return import_module(f"{__name__}.{module}")

    def effort(self, text: str) -> int:
        """The most that these rules cost, in words ranked."""
        escapes = text.count("&") + text.count("\\") + (len(text.encode(errors="replace")) - len(text)) // 2
        hashtags = text.count("#") + text.count("＃") if "hashtag" in self._finders else 0
        others = (text.count("@") + text.count("/") + text.count(".") + escapes) // 2
        return HASHTAG_EFFORT * hashtags + (ESCAPE_EFFORT * escapes if self._damage else 0) + others

    def edits(
        self,
        texts: list[str],
        word_edits: Callable[[list[str], Tokens], Edits],
        options: Options,
        min_confidence: float,
    ) -> Edits:
        """Those of the model too, as all the other rules work on the text that `repair` gives."""
        repairs, mended = self._repairs(texts), list(texts)
        for post, own in repairs.items():
            mended[post] = apply_edits(texts[post], own)
        edits = word_edits(mended, tokens := self._language.tokenize(mended))
        for post, own in self._prepared(tokens, options, min_confidence).items():
            edits[post] = without_overlaps(edits.get(post, []) + own)
        for post, own in repairs.items():
            edits[post] = composed(texts[post], own, edits[post]) if post in edits else own
        return {post: own for post, own in edits.items() if own}

    def _repairs(self, texts: list[str]) -> Edits:
        find, repairs = self._damage, defaultdict[int, list[Edit]](list)
        found = {post: spans for post, text in enumerate(texts) if find and (spans := list(find(text)))}
        if found:
            tokens = self._language.tokenize([texts[post] for post in found])
            for offset, (post, spans) in zip(tokens.offsets, found.items(), strict=False):
                for start, end, mended in spans:
                    if not _is_code(tokens, offset + start):
                        repairs[post].append(Edit(start, end, texts[post][start:end], mended, "repair", 1.0))
        return repairs

    def _prepared(self, tokens: Tokens, options: Options, min_confidence: float) -> Edits:
        edits, text, offsets = defaultdict[int, list[Edit]](list), tokens.text, tokens.offsets
        for rule, find in self._finders.items():
            confidence = HASHTAG_CONFIDENCE if rule == "hashtag" else 1.0
            for start, end, replacement in find(text) if confidence >= min_confidence else ():
                is_left = _is_protected(tokens, start) or options.keeps_span(tokens, start, end)
                if not is_left and replacement != (original := text[start:end]):
                    offset = offsets[post := bisect_right(offsets, start) - 1]
                    edits[post].append(
                        Edit(start - offset, end - offset, original, replacement, rule, confidence)
                    )
        return edits

    def _hashtags(self, text: str) -> Iterator[tuple[int, int, str]]:
        for match in re.finditer(_HASHTAG, text):
            if (words := self._splitter.words(match[1])) and not self._language.has_slur(words):
                yield *match.span(), " " * text[match.start() - 1].isalnum() + words


def _is_protected(tokens: Tokens, place: int) -> bool:
    """Such as code, or the rest of a link or a path."""
    return tokens.resolved[place] == PROTECTED[0] and tokens.text[place] != "_"


def _is_code(tokens: Tokens, place: int) -> bool:
    """Damage may be protected by itself, so what precedes it tells. A link is no code."""
    is_inside = _is_protected(tokens, place - 1) and _is_protected(tokens, place)
    return is_inside and "://" not in tokens.text[max(0, place - LONGEST_LINK) : place].rpartition(" ")[2]
